from typing import NamedTuple

from contextcap.agents.wording import EXAMPLES
from contextcap.rules.rule import WARNING, WHOLE_FILE, Context, Finding, Fix, Related, Rule
from contextcap.wording import counted

DOCUMENTATION = """\
The change takes a size more than a tenth below its ceiling, or back within its limit, so the text
could grow back.

`--fix` lowers those ceilings, and `contextcap baseline --tighten` lowers all. The rule is silent
with `--agent`.
"""


class Reductions(NamedTuple):
    """The sizes that a change takes well below their ceilings in the baseline."""

    descriptions: list[str]
    path: str
    """The file that lost most. The change may have deleted it."""
    fix: Fix


def check(context: Context) -> list[Finding]:
    return [_finding(context, reductions) for reductions in context.noted(Reductions)]


def _finding(context: Context, reductions: Reductions) -> Finding:
    (first, *others), path, fix = reductions
    (baseline,) = fix.edits
    related = [Related(baseline, 1, other) for other in others[:EXAMPLES]]
    if not context.survey.repository.is_file(path):
        related.insert(0, Related(path, 1, "is deleted"))
        path = baseline
    message = f"this change leaves the baseline too loose for {first}"
    if others:
        message += f"; likewise for {counted(len(others), 'more finding')}"
    return Finding(
        WARNING,
        path,
        WHOLE_FILE,
        message,
        "Lock in the gain with `--fix` or `contextcap baseline --tighten`, and commit that.",
        related=tuple(related),
        fix=fix,
    )


RULE = Rule(
    id="baseline-loose",
    summary="A change takes a size well below its ceiling in the baseline.",
    default="in a change, warning",
    documentation=DOCUMENTATION,
    check=check,
)
