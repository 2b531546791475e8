"""YAML frontmatter, read as strictly and as leniently as the agents read it."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from contextcap.documents.data import MalformedData, PastLimit, parse_yaml
from contextcap.documents.patterns import lazy_pattern

_BLOCK = lazy_pattern(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_COMMENTS = r"(?:\s++|<!--.*?-->)*+"
_ABOVE_LATE_BLOCK = lazy_pattern(rf"{_COMMENTS}(?:(?!---|```|~~~)[^\n]*+\n{_COMMENTS})?", re.DOTALL)
_FIELD = lazy_pattern(r"([A-Za-z_][\w-]*)[ \t]*:(?:[ \t]+(.*)|$)")
_BLOCK_SCALAR = lazy_pattern(r"[|>][-+0-9]*")
_QUOTED_LIST = lazy_pattern(r"""\[(?:\s*+(?:"[^"]*+"|'[^']*+')\s*+,?)*+\]""")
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
        if not isinstance(value, str) or value in ("null", "~"):
            return ""
        return value.strip()

    def is_on(self, field: str) -> bool:
        return self.text(field).lower() in _TRUE

    def globs(self, field: str) -> tuple[str, ...]:
        """A list, or one string with commas between the patterns."""
        values = self.fields.get(field)
        if not isinstance(values, list):
            values = [self.text(field)]
        written = []
        for value in values:
            if isinstance(value, str):
                written += _split_outside_braces(value)
        patterns = [pattern.strip().strip("\"'") for pattern in written]
        return tuple(pattern for pattern in patterns if pattern)

    def line_of(self, field: str) -> int:
        return self.field_lines.get(field, 1)


def frontmatter_length(text: str) -> int:
    """Characters up to the body. Only a line that is just `---` closes frontmatter."""
    block = _BLOCK.match(text)
    return block.end() if block else 0


def parse_frontmatter(text: str) -> Frontmatter:
    block = _BLOCK.match(text)
    if block is None:
        return Frontmatter("absent", {}, {}, problem=_why_absent(text))
    lines = [line.rstrip(" \t") for line in block[1].split("\n")]
    field_lines = {}
    for number, text_line in enumerate(lines, start=2):
        if field := _FIELD.match(text_line):
            field_lines[field[1]] = number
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


def late_frontmatter(text: str) -> tuple[int, int] | None:
    """The span of what would be frontmatter, but for comments or one other line above it."""
    start = _ABOVE_LATE_BLOCK.match(text)
    block = _BLOCK.match(text, start.end()) if start and start.end() else None
    if block is None:
        return None
    # Prose between two rules has no lower-case key on its first line.
    field = _FIELD.match(block[1].partition("\n")[0])
    return block.span() if field and field[1][0].islower() else None


def _split_outside_braces(value: str) -> list[str]:
    parts = []
    start = depth = 0
    for mark in re.finditer(r"[{},]", value):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth = max(depth - 1, 0)
        elif depth == 0:
            parts.append(value[start : mark.start()])
            start = mark.end()
    return [*parts, value[start:]]


def _why_absent(text: str) -> str:
    if re.match(r"---[ \t]*\n", text):
        return "its opening `---` is never closed"
    if re.match(r"\s+---[ \t]*\n", text) or late_frontmatter(text):
        return "its `---` is not on line 1"
    return ""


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
        block_indent = None
        if field := _FIELD.match(entry):
            key, value = field.groups(default="")
            if _BLOCK_SCALAR.fullmatch(value):
                block_indent = indent
            elif _needs_quotes(value):
                line = f"{line[:indent]}{key}: {json.dumps(value, ensure_ascii=False)}"
        yield line


def _needs_quotes(value: str) -> bool:
    if not value or (value[0] in "\"'" and value[-1] == value[0]):
        return False
    if _QUOTED_LIST.fullmatch(value):
        return False
    return value[0] in "*&!%@`[{\"'" or ": " in value or value.endswith(":")


def _by_line(lines: list[str]) -> dict[str, Any]:
    """Each `key: value`, with the indented lines or list items that follow it."""
    parts: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        if field := _FIELD.match(line):
            key, value = field.groups(default="")
            current = []
            parts[key] = current
            if value.strip("|>+-"):
                current.append(value)
        elif line.strip() and line[0] in " \t-":
            current.append(line.strip())
    return {key: _list_or_text(values) for key, values in parts.items()}


def _list_or_text(lines: list[str]) -> list[str] | str:
    if lines and all(line.startswith("- ") for line in lines):
        return [line.removeprefix("- ").strip("\"' ") for line in lines]
    return " ".join(lines).strip("\"'")
