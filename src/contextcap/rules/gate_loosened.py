import re
from collections.abc import Iterator

from contextcap.agents.comparison import Comparison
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
        line = _line_of(description, path, context.comparison) if context.comparison else 1
        yield Finding(
            WARNING, path, line, message, advice, is_about_line=False, subject=description
        )


def _line_of(description: str, path: str, comparison: Comparison) -> int:
    """The added line that has most words in common with the description."""
    words = _words(description)
    shared = {n: len(words & _words(line)) for n, line in comparison.added_lines(path)}
    return max((n for n in shared if shared[n]), key=shared.__getitem__, default=1)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text.replace(",", "")))


RULE = Rule(
    id="gate-loosened",
    summary="A change relaxes the config or the baseline.",
    default="with --base, warning",
    documentation=DOCUMENTATION,
    check=check,
    needs_base=True,
)
