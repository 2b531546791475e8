"""What in a file's frontmatter a strict YAML loader objects to. Agents forgive different parts."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.markdown.edit import Edit
from contextcap.text.data_files import MalformedData, parse_yaml
from contextcap.text.patterns import lazy_pattern

_FIELD = lazy_pattern(r"( *)([A-Za-z_][\w-]*)[ \t]*:(?:[ \t]+|$)(.*)")
_BLOCK_SCALAR = lazy_pattern(r"[|>][-+0-9]*(?:\s+#.*)?")
_NOT_TEXT = lazy_pattern(r"[-+]?\d+(?:\.\d*)?|true|false|null|~|", re.IGNORECASE)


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


def _in_quotes(value: str) -> str:
    if '"' in value and "'" not in value:
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False)


def written_fields(document: Document) -> Iterator[Field]:
    """Those at any depth, outside block scalars."""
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
    value = document.frontmatter.fields.get(key)
    if not isinstance(value, str):
        return False
    if not _NOT_TEXT.fullmatch(value):
        return True
    field = top_field(document, key)
    return field is None or field.value.startswith(("'", '"', "|", ">"))


def repeated_fields(document: Document) -> Iterator[Field]:
    seen = set()
    for field in written_fields(document):
        if field.indent:
            continue
        if field.key in seen:
            yield field
        seen.add(field.key)


def unquoted_fields(document: Document) -> list[Field]:
    """Those whose value makes the frontmatter invalid until it is in quotes."""
    if document.frontmatter.status != "repaired":
        return []
    rows = document.derive("unquoted-fields", lambda: _unquoted_fields(document))
    return [Field._make(row) for row in rows]


def _unquoted_fields(document: Document) -> list[Field]:
    found = []
    for field in written_fields(document):
        try:
            parse_yaml(f"key: {field.value}", as_text=True)
        except MalformedData:
            found.append(field)
    return found


def parses(document: Document, repairs: Callable[[Field], bool] = lambda field: False) -> bool:
    """Whether the frontmatter is valid once an agent has quoted the values that it `repairs`."""
    if document.frontmatter.status == "valid":
        return True
    unquoted = unquoted_fields(document)
    return bool(unquoted) and all(map(repairs, unquoted))
