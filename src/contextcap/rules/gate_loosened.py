import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contextcap.agents.comparison import Comparison
from contextcap.agents.wording import some
from contextcap.results import check as results
from contextcap.rules.rule import POLICY, WARNING, Anchor, Context, Finding, Related, Rule

DOCUMENTATION = """\
The change relaxes the policy: the config, baseline, inline comments, MCP snapshot, `.gitignore`,
the files that show which agents are in use, or MVTT's settings. Each error that only the base's
policy gives is named beside the edit that hides it, so that a reviewer can agree.

An edit that hides nothing yet is named too, unless it is plainly stricter. A lower `context_window`
or `limits` value is not, since it cuts what is counted. The severity comes from the base's config,
and no comment suppresses it; set it to `note` to merge such changes under `--strict`.
"""


class Loosening(NamedTuple):
    """Something that a change does to make the gate easier to pass."""

    path: str
    description: str
    is_certain: bool = True
    """If not, it is named only where it hides a failure."""
    hidden: Sequence[results.Finding] = ()
    """What would fail without it."""


def check(context: Context) -> Iterator[Finding]:
    for loosening in context.noted(Loosening):
        path, description = loosening.path, loosening.description
        message = f"this change loosens the gate: {description}"
        if hidden := dict.fromkeys(f"{one.rule} in {one.path}" for one in loosening.hidden):
            message += f", which hides {some(list(hidden))}"
        yield Finding(
            WARNING,
            path,
            Anchor(_line_of(description, path, context.comparison) if context.comparison else 1),
            message,
            "Make sure that a reviewer agrees, or undo it.",
            related=tuple(Related(one.path, one.line, one.message) for one in loosening.hidden),
            subject=description,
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
    summary="A change relaxes the policy that it is judged by.",
    default="with --base, warning",
    documentation=DOCUMENTATION,
    check=check,
    judges=POLICY,
)
