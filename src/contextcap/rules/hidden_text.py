import re
import unicodedata
from collections.abc import Iterator

from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.patterns import lazy_pattern
from contextcap.rules.rule import WARNING, Context, Finding, Fix, Rule
from contextcap.wording import counted, shortened

DOCUMENTATION = """\
A model reads characters that a diff does not show, so they can carry instructions past a review:
Unicode tags, bidirectional controls, and runs of eight zero-width characters. What emoji, flags and
scripts need is exempt. Linked documents and templates are checked too.

Find out where the text came from. `check --fix` removes the characters.
"""

_TAG_OFFSET = 0xE0000
_SPELLED_CHARACTERS = 120
_INVISIBLE = "\u200b-\u200d\u2060-\u2064\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef"
_SUSPECT = lazy_pattern(
    "(?P<flag>\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,4}\U000e007f)"
    "|(?P<tags>[\U000e0000-\U000e007f]+)"
    "|(?P<override>[\u202d\u202e])"
    "|(?P<right_to_left>[\u202b\u2067])"
    f"|(?P<run>[{_INVISIBLE}]{{8,}})"
)
# One set of characters is many times as quick to search for.
_SUSPECT_START = lazy_pattern(
    f"[\U0001f3f4\U000e0000-\U000e007f\u202b\u202d\u202e\u2067{_INVISIBLE}]"
)
_DIRECTION_CONTROL = lazy_pattern("[\u202a-\u202e\u2066-\u2069]")


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for document in (survey.documents_and_linked | survey.plugin_prompts).values():
        if not _has_suspects(document):
            continue
        offset = 0
        for number, line in enumerate(document.lines, 1):
            if hidden := _hidden_in(line):
                yield _finding(document, number, offset, hidden)
            offset += len(line) + 1


def _has_suspects(document: Document) -> bool:
    if document.text.isascii():
        return False
    return document.derive("has-invisible", lambda: _may_hold_suspect(document.text))


def _may_hold_suspect(text: str) -> bool:
    """No suspect has an ASCII character, and dropping those leaves little to search."""
    rest = text.encode().translate(None, bytes(range(128))).decode()
    return any(_SUSPECT.match(rest, found.start()) for found in _SUSPECT_START.finditer(rest))


def _hidden_in(line: str) -> list[re.Match[str]]:
    suspects = [found for found in _SUSPECT.finditer(line) if not found["flag"]]
    if suspects and _has_right_to_left_script(line):
        return [found for found in suspects if not found["right_to_left"]]
    return suspects


def _has_right_to_left_script(line: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in line)


def _finding(document: Document, number: int, offset: int, hidden: list[re.Match[str]]) -> Finding:
    first = hidden[0]
    return Finding(
        WARNING,
        document.path,
        number,
        _describe(hidden),
        "Find out where it came from, and remove it.",
        columns=(first.start() + 1, first.end() + 1),
        subject=first.lastgroup or "",
        fix=_removal(document.path, offset, hidden),
    )


def _describe(hidden: list[re.Match[str]]) -> str:
    if tags := "".join(found["tags"] or "" for found in hidden):
        letters = [chr(ord(tag) - _TAG_OFFSET) for tag in tags]
        spelled = shortened("".join(filter(str.isprintable, letters)), _SPELLED_CHARACTERS)
        return f'this line hides {counted(len(tags), "tag character")}, which spell "{spelled}"'
    first = hidden[0]
    if first["run"]:
        return f"this line hides {counted(len(first[0]), 'invisible character')} in a row"
    name = unicodedata.name(first[0]).lower()
    return f"U+{ord(first[0]):04X} ({name}) shows this line in another order than an agent reads it"


def _removal(path: str, offset: int, hidden: list[re.Match[str]]) -> Fix | None:
    line = hidden[0].string
    spans = {found.span() for found in hidden}
    if any(found["override"] or found["right_to_left"] for found in hidden):
        if _has_right_to_left_script(line):
            return None  # Which of the line's controls it needs is for its writer to say.
        spans.update(found.span() for found in _DIRECTION_CONTROL.finditer(line))
    edits = [Edit(start, end).shifted(offset) for start, end in sorted(spans)]
    return Fix("Remove the invisible characters", {path: edits})


RULE = Rule(
    id="hidden-text",
    summary="A context file holds characters that an agent reads and a reviewer cannot see.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
