from collections.abc import Iterator

from contextcap.agents.comparison import Comparison
from contextcap.agents.mirrors import mirrors, text_digest
from contextcap.agents.provenance import provenance
from contextcap.agents.wording import some, titles
from contextcap.documents import Document
from contextcap.repo import paths
from contextcap.rules.rule import CHANGE, WARNING, WHOLE_FILE, Context, Finding, Related, Rule

DOCUMENTATION = """\
Two files held the same text for different agents, such as CLAUDE.md and AGENTS.md, and the change
edits only one.

Edit the copy too, or keep one file and import or link it. Copies that already differ are left
alone.
"""


def check(context: Context) -> Iterator[Finding]:
    comparison = context.comparison
    assert comparison is not None
    survey, base = context.survey, comparison.base
    reported: set[str] = set()
    for path, document in survey.documents.items():
        old_path = comparison.renames.get(path, path)
        before = base.documents.get(old_path)
        if before is None or before.text == document.text:
            continue
        if text_digest(before) == text_digest(document):
            continue
        left = [one for one in _left_behind(comparison, old_path) if one not in reported]
        # A file that now imports its copy, or only points to it, has stopped being one.
        if left and not any(_now_names(before, document, one) for one in left):
            reported.update(left)
            yield _finding(comparison, path, left)


def _left_behind(comparison: Comparison, old_path: str) -> Iterator[str]:
    """The file's mirrors in the base that are still there, with the text that they had."""
    new_paths = {old: new for new, old in comparison.renames.items()}
    for mirror in mirrors(comparison.base, old_path):
        document = comparison.head.documents.get(new_paths.get(mirror, mirror))
        if document and text_digest(document) == text_digest(comparison.base.documents[mirror]):
            yield document.path


def _now_names(before: Document, after: Document, mirror: str) -> bool:
    name = paths.basename(mirror)
    is_new_mention = name in after.text and name not in before.text
    is_new_import = f"@{name}" in after.text and f"@{name}" not in before.text
    return is_new_import or (is_new_mention and len(after.text) < len(before.text))


def _finding(comparison: Comparison, path: str, left: list[str]) -> Finding:
    survey = comparison.head
    readers: dict[str, None] = {}
    for mirror in left:
        readers |= dict.fromkeys(survey.agents_loading(mirror))
    agents = [agent for agent in readers if agent not in survey.agents_loading(path)]
    message = f"this file was edited, and its copy in {some(left)} was not"
    if agents:
        message += f", which leaves {titles(agents)} with the old text"
    advice = "Make the same edit there, or keep one file and import or link it."
    origins = [provenance(survey, mirror) for mirror in left]
    if all(origin and origin.kind == "generated" for origin in origins):
        advice = "Generate the copy again."
    added = comparison.added_lines(path)
    return Finding(
        WARNING,
        path,
        added[0][0] if added else WHOLE_FILE,
        message,
        advice,
        related=tuple(Related(mirror, 1, "had the same text") for mirror in left),
        agents=tuple(agents),
        subject=left[0],
    )


RULE = Rule(
    id="mirror-drift",
    summary="A change edits one of two agents' copies of a text.",
    default="warning, in a change",
    documentation=DOCUMENTATION,
    check=check,
    judges=CHANGE,
)
