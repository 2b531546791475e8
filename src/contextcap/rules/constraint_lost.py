from collections.abc import Iterator, Sequence

from contextcap.agents.comparison import Comparison
from contextcap.agents.constraint_changes import (
    DROPPED,
    MOVED,
    REVERSED,
    REWORDED,
    WEAKENED,
    ConstraintChange,
    constraint_changes,
)
from contextcap.agents.model import Load
from contextcap.results import check as results
from contextcap.rules.rule import CHANGE, NOTE, Anchor, Context, Finding, Related, Rule
from contextcap.wording import shortened

DOCUMENTATION = """\
A sentence that says must, never or always was dropped, weakened, reversed or moved out of startup.
That is often intended, and easy to miss in a large diff. Sentences are matched by shared words, so
a wholly new wording counts as dropped.
"""

_QUOTED_CHARACTERS = 160
_WHAT_HAPPENED = {
    DROPPED: "was dropped",
    WEAKENED: "was reworded, and no longer binds",
    REVERSED: "was reworded, and may now say the opposite",
    MOVED: "moved out of startup",
}


def check(context: Context) -> Iterator[Finding]:
    assert context.comparison
    for change in constraint_changes(context.comparison):
        if change.fate != REWORDED:
            yield _finding(change, context.comparison)


def _finding(change: ConstraintChange, comparison: Comparison) -> Finding:
    before, after = change.before, change.after
    happened = _WHAT_HAPPENED[change.fate]
    advice = "Put it back, unless that is what the change means to do."
    related = []
    if after:
        related.append(Related(after.path, after.line, shortened(after.text, _QUOTED_CHARACTERS)))
    if after and change.fate == MOVED:
        happened += f", to {after.path}"
        advice = "If it applies to every task, keep it in a file that loads at startup."

    new_names = {old: new for new, old in comparison.renames.items()}
    path = new_names.get(before.path, before.path)
    document = comparison.head.library.find(path)
    last_line = max(len(document.lines), 1) if document else 1
    return Finding(
        NOTE,
        path,
        Anchor(min(before.line, last_line)),
        f'this rule {happened}: "{shortened(before.text, _QUOTED_CHARACTERS)}"',
        advice,
        confidence="medium",
        related=tuple(related),
        subject=before.wording,
    )


def is_about_constraint(finding: results.Finding) -> bool:
    return finding.rule == RULE.id


def reviewed_constraints(
    comparison: Comparison,
    rules: Sequence[Rule],
    loads: Sequence[Load],
    findings: Sequence[results.Finding],
) -> Iterator[ConstraintChange]:
    """For the pull request summary: those that are reported, and those that were only reworded."""
    if RULE not in rules:
        return
    reported = {finding.subject for finding in findings if is_about_constraint(finding)}
    loaded = {item.path for load in loads for item in load.startup}
    for change in constraint_changes(comparison):
        if change.fate == REWORDED and change.after:
            severities = comparison.head.config.for_path(change.after.path).rules
            if change.after.path in loaded and severities.get(RULE.id) != "off":
                yield change
        elif change.before.wording in reported:
            yield change


RULE = Rule(
    id="constraint-lost",
    summary="A must or never rule no longer loads at startup.",
    default="in a change, note",
    documentation=DOCUMENTATION,
    check=check,
    judges=CHANGE,
)
