"""What can be wrong with a skill's file. Each agent picks the defects that make it drop a skill.

A function that returns `Defect | None` returns None where the skill is free of that defect.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from contextcap.agents.loader import Loader
from contextcap.agents.notes import Defect, SkillReading
from contextcap.agents.skills import MAX_NAME_CHARACTERS, Skill
from contextcap.documents import Document
from contextcap.documents.data import MalformedData, parse_yaml
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.patterns import lazy_pattern

_FIELD = lazy_pattern(r"( *)([A-Za-z_][\w-]*)[ \t]*:(?:[ \t]+|$)(.*)")
_BLOCK_SCALAR = lazy_pattern(r"[|>][-+0-9]*(?:\s+#.*)?")
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = lazy_pattern(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
NOT_PLAIN = ("'", '"', "|", ">", "[", "{")
"""How a YAML value starts if it is quoted, a block or a collection."""

NAME_ADVICE = "Use at most 64 lowercase letters, digits and single hyphens, the same as the folder."
DESCRIPTION_ADVICE = "Say what the skill does and when to use it, and move the rest to its body."
QUOTE_ADVICE = "To fix it, quote the value."

_ADD_FIELDS = "Start the file with `---`, a `name:` line, a `description:` line and `---`."
_TYPE_NAMES: dict[type, str] = {list: "a list", dict: "a mapping"}
_SHARED_FOLDER = "/.agents/skills/"


class Field(NamedTuple):
    """A `key: value` line."""

    line: int
    indent: int
    key: str
    value: str
    """As written."""
    start: int
    """The offset of the value in the text."""

    def quoted(self) -> Edit:
        return Edit(self.start, self.start + len(self.value), _in_quotes(self.value))


def is_dropped(
    agent: Loader, skill: Skill, defects: Iterable[Defect | None], own_folder: str
) -> bool:
    """Whether there is a defect. Each one is noted as a reason that the agent rejects the skill.

    No other agent reads `own_folder`, so it shows that the team keeps skills for this one.
    """
    found = [defect for defect in defects if defect]
    for defect in found:
        reading = SkillReading(
            skill.document.path,
            skill.folder_name,
            dropped_because=f"rejects it because {defect.problem}",
            defect=defect,
            is_certain=_is_meant_for(agent, skill, defect, own_folder),
        )
        agent.notes.skills[reading] = None
    return bool(found)


def missing(document: Document, *fields: str) -> Defect | None:
    """No frontmatter, or none with all these fields."""
    frontmatter = document.frontmatter
    lacking = [f"`{field}`" for field in fields if not _has(document, field)]
    if frontmatter.status == "absent" and frontmatter.problem:
        lack = f"no frontmatter ({frontmatter.problem})"
    elif frontmatter.status == "absent":
        lack = "no frontmatter"
    elif lacking:
        lack = f"no {' and no '.join(lacking)}"
    else:
        return None
    return Defect("missing", 1, f"this skill has {lack}", _ADD_FIELDS, breaks_format=True)


def invalid_yaml(
    document: Document, repairs: Callable[[Field], bool] = lambda field: False
) -> Defect | None:
    frontmatter = document.frontmatter
    if frontmatter.status == "absent" or parses(document, repairs):
        return None
    problem = f"the frontmatter is not valid YAML ({frontmatter.problem})"
    if frontmatter.status == "repaired":
        return Defect("yaml", frontmatter.problem_line, problem, QUOTE_ADVICE)
    advice = "Fix the YAML: quote the value, or indent the lines that continue it."
    return Defect("yaml", frontmatter.problem_line, problem, advice, breaks_format=True)


def repeated_field(document: Document, *only: str) -> Defect | None:
    for field in repeated_fields(document):
        if field.key in only or not only:
            problem = f"`{field.key}` is set a second time"
            return Defect("repeated", field.line, problem, "Keep one of the two.")
    return None


def not_text(document: Document, key: str) -> Defect | None:
    """A field that is there, and that YAML reads as something other than a string."""
    if key not in document.frontmatter.fields or is_text(document, key):
        return None
    value = document.frontmatter.fields[key]
    line = document.frontmatter.line_of(key)
    if value == "":
        return Defect(f"type:{key}", line, f"`{key}` has no value", "Remove it.")
    reading = _TYPE_NAMES.get(type(value), "a number or a switch")
    problem = f"YAML reads `{key}` as {reading}, not as text"
    return Defect(f"type:{key}", line, problem, QUOTE_ADVICE)


def not_scalar(document: Document, key: str) -> Defect | None:
    """As `not_text`, for an agent that makes text of a number."""
    if isinstance(document.frontmatter.fields.get(key), list | dict):
        return not_text(document, key)
    return None


def bad_name(skill: Skill, problem: str) -> Defect:
    problem = f"the name `{skill.name[:80]}` {problem}"
    line = skill.document.frontmatter.line_of("name")
    return Defect("name", line, problem, NAME_ADVICE, breaks_format=True)


def long_name(skill: Skill) -> Defect | None:
    if len(skill.name) <= MAX_NAME_CHARACTERS:
        return None
    return bad_name(skill, f"is longer than {MAX_NAME_CHARACTERS} characters")


def long_description(skill: Skill, limit: int) -> Defect | None:
    length = len(skill.description)
    if length <= limit:
        return None
    problem = f"the description has {length:,} characters, over the limit of {limit:,}"
    line = skill.document.frontmatter.line_of("description")
    return Defect("description", line, problem, DESCRIPTION_ADVICE)


def unreadable_encoding(encoding: str) -> Defect:
    problem = f"this skill is saved as {encoding}"
    return Defect("encoding", 1, problem, "Save it as UTF-8, without a byte order mark.")


def wide_encoding(document: Document) -> Defect | None:
    encoding = document.decoded.encoding.upper()
    if encoding.startswith(("UTF-16", "UTF-32")):
        return unreadable_encoding(encoding[: len("UTF-16")])
    return None


def written_fields(document: Document) -> Iterator[Field]:
    """The `key: value` lines of the frontmatter at any depth, even where it is not valid YAML."""
    offset = 0
    block_indent = None
    for number, line in enumerate(document.text[: document.frontmatter.length].split("\n"), 1):
        start, offset = offset, offset + len(line) + 1
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is not None and (indent > block_indent or not line.strip()):
            continue
        block_indent = None
        if found := _FIELD.match(line):
            field = Field(number, indent, found[2], found[3].rstrip(" \t"), start + found.start(3))
            if _BLOCK_SCALAR.fullmatch(field.value):
                block_indent = indent
            yield field


def top_field(document: Document, key: str) -> Field | None:
    for field in written_fields(document):
        if field.key == key and not field.indent:
            return field
    return None


def is_text(document: Document, key: str) -> bool:
    """Whether YAML reads a field as a string: no list, mapping, number, switch or null."""
    return isinstance(_typed(document, key), str)


def typed_values(document: Document) -> dict[str, Any]:
    """The frontmatter, with the numbers, switches and nulls among its top-level values."""
    return {key: _typed(document, key) for key in document.frontmatter.fields}


def _typed(document: Document, key: str) -> object:
    """By YAML 1.2, as the agents read it: `yes` is text, and `1e-1` a number."""
    value = document.frontmatter.fields.get(key)
    if not isinstance(value, str) or not (value.lower() in _CONSTANTS or _NUMBER.fullmatch(value)):
        return value
    field = top_field(document, key)
    if field is None or field.value.startswith(NOT_PLAIN):
        return value
    if value.lower() in _CONSTANTS:
        return _CONSTANTS[value.lower()]
    number = float(value)
    return int(number) if number.is_integer() else number


def repeated_fields(document: Document) -> Iterator[Field]:
    seen = set()
    for field in written_fields(document):
        if field.indent:
            continue
        if field.key in seen:
            yield field
        seen.add(field.key)


def unquoted_fields(document: Document) -> list[Field]:
    """The fields whose value makes the frontmatter invalid until it is in quotes."""
    if document.frontmatter.status != "repaired":
        return []
    rows = document.derive("unquoted-fields", lambda: _unquoted_fields(document))
    return [Field._make(row) for row in rows]


def parses(document: Document, repairs: Callable[[Field], bool] = lambda field: False) -> bool:
    """Whether the frontmatter is valid once an agent has quoted the values that it `repairs`."""
    if document.frontmatter.status == "valid":
        return True
    unquoted = unquoted_fields(document)
    return bool(unquoted) and all(map(repairs, unquoted))


def _in_quotes(value: str) -> str:
    if '"' in value and "'" not in value:
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False)


def _unquoted_fields(document: Document) -> list[Field]:
    found = []
    for field in written_fields(document):
        try:
            parse_yaml(f"key: {field.value}", as_text=True)
        except MalformedData:
            found.append(field)
    return found


def _has(document: Document, field: str) -> bool:
    value = document.frontmatter.fields.get(field)
    return isinstance(value, list | dict) or bool(document.frontmatter.text(field))


def _is_meant_for(agent: Loader, skill: Skill, defect: Defect, own_folder: str) -> bool:
    """Whether the team would miss the skill in this agent, and not only keeps it for another."""
    place = f"/{skill.found_at}"
    if agent.name in agent.config.agents or f"/{own_folder}/" in place:
        return True
    if _SHARED_FOLDER not in place:
        return False
    return defect.breaks_format or bool(agent.finder.directories_with(own_folder))
