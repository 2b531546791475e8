import re
from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.survey.comparison import Comparison

DOCUMENTATION = """\
With `--base`, the change itself makes the gate easier to pass: it raises a limit (MVTT's included),
lowers a rule's severity, excludes files, drops an agent, changes the tokenizer, adds to the
baseline or to `baseline_slack`, or hides a finding with an inline comment. In an MVTT workspace, so
does raising `mvtt_version` to one that leaves artifacts out, or marking a change active that was
settled or is over a limit. That can be right, and a reviewer should know.

This rule takes its severity from the base commit's config, and no inline comment suppresses it, so
a change cannot hide its own loosening. A team that runs `--strict` and wants such changes to merge
sets it to `note`.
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
    lines = comparison.added_lines(path)
    if path.endswith((".md", ".mdc")) and (document := comparison.head.library.find(path)):
        comments = [(s.line, document.lines[s.line - 1]) for s in document.suppressions]
        lines = sorted(set(comments) & set(lines)) or comments
    best_line, most_shared = 1, 0
    for number, line in lines:
        shared = len(words & _words(line))
        if shared > most_shared:
            best_line, most_shared = number, shared
    return best_line


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text.replace(",", "")))


RULE = Rule(
    id="gate-loosened",
    summary="A change relaxes the config or the baseline, or hides a finding.",
    default="with --base, warning",
    documentation=DOCUMENTATION,
    check=check,
    needs_base=True,
    guards_gate=True,
)
