from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.rules.notes import at_import, references

DOCUMENTATION = """\
Only whitespace ends an import's path. In `Follow @style.md, then test.` the agent looks for a file
named `style.md,` and loads nothing. Quotes around the path stop it too. The target is not counted.

Leave a space after the path, or give the import a line of its own.
"""


def check(context: Context) -> Iterator[Finding]:
    for reference, agents in references(context.survey, "punctuation"):
        message = f"{reference.target} does not load: the punctuation is read as part of its path"
        yield at_import(reference, agents, WARNING, message, reference.advice, "medium")


RULE = Rule(
    id="import-punctuation",
    summary="Punctuation next to an import stops it from loading.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    groups=("imports",),
)
