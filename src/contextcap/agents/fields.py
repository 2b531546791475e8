"""The fields that an agent reads from a file, and those that it does not read as they were meant.

Settings can hold secrets, so no message quotes a value.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from contextcap.agents import skill_defects
from contextcap.agents.loader import Loader
from contextcap.agents.notes import Problem
from contextcap.documents import Document
from contextcap.documents.data import setting
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.markdown.frontmatter import late_frontmatter, parse_frontmatter
from contextcap.documents.patterns import lazy_pattern

HEADER_ADVICE = "Move the frontmatter to line 1, above everything else."
GRANTS = ("allow", "allowed-tools", "defaultMode", "permission")
"""Keys that let an agent act without asking. No fix turns one on."""

_LIKENESS = 0.88
_LONGEST_KEY = 60
_COMMENT = lazy_pattern(r"(?<=\S) #")
"""After two spaces, a `#` is set apart as a comment on purpose."""
_SWITCH_WORDS = ("true", "false", "yes", "no", "on", "off", "1", "0")


class Kind(NamedTuple):
    """The values that a field takes."""

    phrase: str
    """Completes "`field` is not ..."."""
    accepts: Callable[[Any], bool]
    default: str | None = None
    """As it would be written. A key with this value does no harm by being misspelt."""


def of_type(phrase: str, *types: type) -> Kind:
    return Kind(phrase, lambda value: type(value) in types)


def one_of(*words: str) -> Kind:
    return Kind(f"one of {', '.join(words)}", lambda value: value in words)


ANY = Kind("anything", lambda value: True)
TEXT = of_type("text", str)
NUMBER = of_type("a number", int, float)
COUNT = Kind("a whole number above 0", lambda value: type(value) is int and value > 0)
SWITCH = of_type("true or false", bool)
LIST = of_type("a list", list)
OBJECT = of_type("an object", dict)
# For agents that convert a value of another simple type, and do not reject it.
SCALAR = Kind("text", lambda value: not isinstance(value, list | dict))
NAMES = Kind("text or a list", lambda value: not isinstance(value, dict))
OFF_UNLESS_SET = Kind(
    "true or false", lambda value: value is None or str(value).lower() in _SWITCH_WORDS, "false"
)
ON_UNLESS_SET = OFF_UNLESS_SET._replace(default="true")

Fields = Mapping[str, Kind]
"""By key. A dot in a key steps into a mapping."""


def wrong_types(values: object, fields: Fields) -> dict[str, str]:
    """For each key whose value is of another kind, a clause that says so."""
    wrong = {}
    for dotted, kind in fields.items():
        *above, key = dotted.split(".")
        holder = setting(values, *above)
        if isinstance(holder, dict) and key in holder and not kind.accepts(holder[key]):
            wrong[dotted] = f"`{dotted}` is not {kind.phrase}"
    return wrong


def respelled(key: str, known: Collection[str]) -> str | None:
    """The known key that differs only in letter case, separators or a plural."""
    return next((one for one in known if _bare(one) == _bare(key)), None)


def meant_key(key: str, known: Collection[str]) -> str | None:
    """The known key of which an unknown one is another spelling, or a slip of one letter."""
    if key in known or len(key) > _LONGEST_KEY:
        return None
    return _nearest_key(key, tuple(known))


@lru_cache(maxsize=1000)  # The same few unknown keys stand in file after file.
def _nearest_key(key: str, known: tuple[str, ...]) -> str | None:
    if meant := respelled(key, known):
        return meant
    from difflib import get_close_matches

    by_bare = {_bare(one): one for one in known}
    bare = _bare(key)
    # `disallowed-tools` is no slip for `allowed-tools`, nor `mode` for `model`.
    alike = [one for one in by_bare if abs(len(one) - len(bare)) <= 1 and not one.startswith(bare)]
    close = get_close_matches(bare, alike, n=1, cutoff=_LIKENESS)
    close += [one for one in alike if sorted(one) == sorted(bare)]
    return by_bare[close[0]] if close else None


def note_fields(
    agent: Loader, document: Document, fields: Fields, aliases: Mapping[str, str] | None = None
) -> None:
    """Notes the fields that the agent ignores. `aliases` maps other files' names to its own."""
    found = [late_header(document, fields), cut_at_comment(document)]
    found += misspelt_keys(document, fields, aliases or {})
    for key in wrong_types(document.frontmatter.fields, fields):
        advice = f"Write it as {fields[key].phrase}."
        line = document.frontmatter.line_of(key)
        cause = f"`{key}`: it is not {fields[key].phrase}"
        found.append(Problem(document.path, cause, advice, line, field=key))
    agent.notes.ignored |= dict.fromkeys(filter(None, found))


def misspelt_keys(
    document: Document, fields: Fields, aliases: Mapping[str, str]
) -> Iterator[Problem]:
    frontmatter = document.frontmatter
    for key in frontmatter.field_lines:
        meant = aliases.get(key) or meant_key(key, fields)
        if meant is None or meant in frontmatter.fields:
            continue
        if frontmatter.text(key).lower() == fields[meant].default:
            continue
        line = frontmatter.line_of(key)
        start = document.offset_of(line)
        edits = () if meant in GRANTS else (Edit(start, start + len(key), meant),)
        cause = f"`{key}`: the field is called `{meant}`"
        yield Problem(document.path, cause, f"Write `{meant}`.", line, edits, field=meant)


def late_header(document: Document, keys: Collection[str]) -> Problem | None:
    """Frontmatter that sets one of these keys, and that some text keeps from line 1."""
    if document.frontmatter.status != "absent" or not document.frontmatter.problem:
        return None
    span = late_frontmatter(document.text)
    if span is None:
        return None
    start, end = span
    header = document.text[start:end].removesuffix("\n") + "\n"
    if parse_frontmatter(header).fields.keys().isdisjoint(keys):
        return None
    edits = (Edit(0, end, header + document.text[:start].lstrip()),)
    cause = "the frontmatter: its `---` is not on line 1"
    return Problem(document.path, cause, HEADER_ADVICE, 1, edits, field="frontmatter")


def cut_at_comment(document: Document) -> Problem | None:
    """A description without quotes, which YAML ends at the first ` #`."""
    frontmatter = document.frontmatter
    if frontmatter.status != "valid" or " #" not in document.text[: frontmatter.length]:
        return None
    field = skill_defects.top_field(document, "description")
    if field is None or field.value.startswith(skill_defects.NOT_PLAIN):
        return None
    lines = [field.value]
    for below in document.lines[field.line :]:
        if not below.startswith(" "):
            break
        lines.append(below)
    if not _COMMENT.search(lines[-1]):
        return None
    edits = (field.quoted(),) if len(lines) == 1 else ()
    cause = "the end of `description`: YAML ends a value without quotes at ` #`"
    advice = skill_defects.QUOTE_ADVICE
    return Problem(document.path, cause, advice, field.line, edits, field="comment")


def _bare(key: str) -> str:
    return re.sub(r"[-_ ]", "", key).lower().removesuffix("s")
