from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.rules.notes import at_import, gathered

DOCUMENTATION = """\
A file imports one that leads back to it. The agent stops at the repeat, so the last import does
nothing there, but it ties the files together: whatever loads one of them loads them all.

Remove the import. To mention a file without loading it, put its path in backticks.
"""


def check(context: Context) -> Iterator[Finding]:
    cycles = gathered(context.survey, lambda notes: notes.cycles, lambda c: frozenset(c.files))
    for cycle, agents in cycles:
        message = f"this import closes a cycle: {' -> '.join((*cycle.files, cycle.files[0]))}"
        advice = "Remove it, or put the path in backticks to mention the file without loading it."
        yield at_import(cycle.reference, agents, WARNING, message, advice)


RULE = Rule(
    id="import-cycle",
    summary="Imports lead back to where they started.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    groups=("imports",),
)
