from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.rules.notes import at_import, references, respelled

DOCUMENTATION = """\
Only whitespace ends an import's path. In `Follow @style.md, then test.` Gemini CLI looks for a file
named `style.md,` and loads nothing. Claude Code forgives `. , : ; ? ! ) ] }` at the very end, but
not quotes, `'s`, a dash, `:12` or Chinese and Japanese punctuation. The target is not counted.

Leave a space after the path, or give the import a line of its own. `check --fix` adds the space,
or removes quotes around the path.
"""


def check(context: Context) -> Iterator[Finding]:
    for reference, agents in references(context.survey, "punctuation"):
        message = f"{reference.target} does not load: the punctuation is read as part of its path"
        finding = at_import(reference, agents, WARNING, message, reference.advice, "medium")
        yield finding._replace(fix=respelled(context.survey, reference))


RULE = Rule(
    id="import-punctuation",
    summary="Punctuation next to an import stops it from loading.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    groups=("imports",),
)
