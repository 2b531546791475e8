from collections.abc import Iterator

from contextcap.rules.model import WARNING, Context, Finding, Rule

DOCUMENTATION = """\
With `--base`, the change itself makes the gate easier to pass: it raises a limit, lowers a rule's
severity, excludes files, drops an agent, changes the tokenizer, or adds to the baseline. That can
be right, and a reviewer should know.

This rule takes its severity from the base commit's config, so a change cannot hide its own
loosening. A team that runs `--strict` and wants such changes to merge sets it to `note`.
"""


def check(context: Context) -> Iterator[Finding]:
    for path, description in context.loosenings:
        message = f"this change loosens the gate: {description}"
        advice = "Make sure that a reviewer agrees, or undo it."
        yield Finding(WARNING, path, 1, message, advice, is_about_line=False, subject=description)


RULE = Rule(
    id="gate-loosened",
    summary="A change relaxes the config or the baseline.",
    default="with --base, warning",
    documentation=DOCUMENTATION,
    check=check,
    needs_base=True,
)
