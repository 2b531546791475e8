"""YAML frontmatter, read as strictly and as leniently as the agents read it."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from contextcap.text.data_files import MalformedData, PastLimit, parse_yaml

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"([A-Za-z_][\w-]*)[ \t]*:(?:[ \t]+(.*)|$)")
_TRUE = ("true", "yes", "on", "1")

# "repaired" parses once its values are quoted. "broken" yields only what single lines say.
Status = Literal["absent", "valid", "repaired", "broken", "past-limit"]


class Frontmatter(NamedTuple):
    status: Status
    fields: dict[str, Any]
    field_lines: dict[str, int]
    length: int = 0
    problem: str = ""
    problem_line: int = 1

    def text(self, field: str) -> str:
        value = self.fields.get(field)
        return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""

    def is_on(self, field: str) -> bool:
        return self.text(field).lower() in _TRUE

    def globs(self, field: str) -> tuple[str, ...]:
        """A list, or one string with commas between the patterns."""
        value = self.fields.get(field)
        values = value if isinstance(value, list) else [self.text(field)]
        patterns = (p for v in values if isinstance(v, str) for p in _split_outside_braces(v))
        return tuple(filter(None, (pattern.strip().strip("\"'") for pattern in patterns)))

    def line_of(self, field: str) -> int:
        return self.field_lines.get(field, 1)


def _split_outside_braces(value: str) -> list[str]:
    parts, start, depth = [], 0, 0
    for mark in re.finditer(r"[{},]", value):
        depth = max(depth + (mark[0] == "{") - (mark[0] == "}"), 0)
        if mark[0] == "," and not depth:
            parts.append(value[start : mark.start()])
            start = mark.end()
    return [*parts, value[start:]]


def frontmatter_length(text: str) -> int:
    """Characters up to the body. Only a line that is just `---` closes frontmatter."""
    block = _BLOCK.match(text)
    return block.end() if block else 0


def parse_frontmatter(text: str) -> Frontmatter:
    block = _BLOCK.match(text)
    if block is None:
        return Frontmatter("absent", {}, {}, problem=_why_absent(text))
    lines = [line.rstrip(" \t") for line in block[1].split("\n")]
    found = ((_FIELD.match(line), number) for number, line in enumerate(lines, start=2))
    field_lines = {field[1]: number for field, number in found if field}
    try:
        return Frontmatter("valid", _mapping(lines), field_lines, block.end())
    except PastLimit as error:
        return Frontmatter("past-limit", {}, {}, block.end(), str(error), error.line + 1)
    except MalformedData as error:
        problem, line = str(error), error.line + 1
    try:
        fields = _mapping(list(_with_values_quoted(lines)))
        return Frontmatter("repaired", fields, field_lines, block.end(), problem, line)
    except MalformedData:
        return Frontmatter("broken", _by_line(lines), field_lines, block.end(), problem, line)


def _why_absent(text: str) -> str:
    if re.match(r"---[ \t]*\n", text):
        return "its opening `---` is never closed"
    return "its `---` is not on line 1" if re.match(r"\s+---[ \t]*\n", text) else ""


def _mapping(lines: list[str]) -> dict[str, Any]:
    fields = parse_yaml("\n".join(lines), as_text=True) or {}
    if not isinstance(fields, dict):
        raise MalformedData("expected `key: value` lines")
    return fields


def _with_values_quoted(lines: list[str]) -> Iterator[str]:
    block_indent: int | None = None
    for line in lines:
        entry = line.lstrip(" ")
        indent = len(line) - len(entry)
        if block_indent is not None and (not entry or indent > block_indent):
            yield line
            continue
        field = _FIELD.match(entry)
        value = field[2] or "" if field else ""
        block_indent = indent if re.fullmatch(r"[|>][-+0-9]*", value) else None
        if field and _needs_quotes(value):
            line = f"{line[:indent]}{field[1]}: {json.dumps(value, ensure_ascii=False)}"
        yield line


def _needs_quotes(value: str) -> bool:
    if not value or (value[0] in "\"'" and value[-1] == value[0]):
        return False
    if re.fullmatch(r"""\[(?:\s*+(?:"[^"]*+"|'[^']*+')\s*+,?)*+\]""", value):
        return False
    return value[0] in "*&!%@`[{\"'" or ": " in value or value.endswith(":")


def _by_line(lines: list[str]) -> dict[str, Any]:
    """Each `key: value`, with the indented lines or list items that follow it."""
    parts: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        if field := _FIELD.match(line):
            current = parts[field[1]] = [field[2]] if (field[2] or "").strip("|>+-") else []
        elif line.strip() and line[0] in " \t-":
            current.append(line.strip())
    return {
        key: [value[2:].strip("\"' ") for value in values]
        if values and all(value.startswith("- ") for value in values)
        else " ".join(values).strip("\"'")
        for key, values in parts.items()
    }
