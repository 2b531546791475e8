"""Appends to a list or a mapping in a YAML file, and leaves every other byte as it is."""

import contextlib
import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from contextcap.documents.data import MalformedData, mappings, parse_yaml
from contextcap.documents.markdown.edit import Edit, edited

_LINE = re.compile(r"[^\n]*+\n|[^\n]++")


class _Layout(NamedTuple):
    """How a file indents its blocks."""

    step: int = 2
    """Of a mapping, from its key."""
    list_indent: int = 2
    """Of a list, from its key."""
    dash_width: int = 2
    """With the spaces after it."""


def inline(value: object) -> str:
    """A string or a list of them on one line, quoted only where YAML needs it."""
    return yaml.safe_dump([value], default_flow_style=True, width=1_000_000).strip()[1:-1]


def _scalar(value: object) -> str:
    """The same for a block, where a URL needs no quotes."""
    if isinstance(value, str) and re.fullmatch(r"[a-z/][\w@/.+-]*:[\w@/.:+-]*\w", value):
        return value
    return inline(value)


def parse(text: str) -> Any:
    """Raises MalformedData."""
    return parse_yaml(_without_trailing_tabs(text))


def extended(text: str, keys: Sequence[str], more: list[Any] | dict[str, Any]) -> str:
    """`more` at the end of what `keys` lead to, which is added if it is missing.

    Raises MalformedData, also where the edited text would not parse as it is meant to.
    """
    try:
        expected = _joined(parse(text), _nested(keys, more))
    except TypeError:
        shape = "list" if isinstance(more, list) else "mapping"
        raise MalformedData(f"expected a {shape} under `{'.'.join(keys)}:`") from None
    with contextlib.suppress(yaml.YAMLError, MalformedData):
        result = edited(text, [_addition(_without_trailing_tabs(text), keys, more)])
        if parse(result) == expected:
            return result
    raise MalformedData(f"`{keys[0]}` is laid out in a way that contextcap cannot add to safely")


def _nested(keys: Sequence[str], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def _joined(old: Any, new: Any) -> Any:
    """Raises TypeError where the two have different shapes."""
    if not old:
        return new
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _joined(old.get(key), value) for key, value in new.items()}
    return old + new


def _addition(text: str, keys: Sequence[str], more: Any) -> Edit:
    node, name, missing = _find(text, keys)
    more = _nested(missing, more)
    layout = _layout(text, node)
    if node is None or (name is None and node.id == "scalar"):  # Nothing but comments or `---`.
        return _on_new_lines(text, len(text), _lines(more, 0, layout))
    is_flow = node.id != "scalar" and node.flow_style
    is_in_json = is_flow and text.lstrip().startswith("{")
    if node.id == "scalar" or not (node.value or is_in_json or name is None):
        column = name.start_mark.column + layout.step
        return _in_place_of_empty(text, node, _lines(more, column, layout))
    if is_flow and node.id == "mapping":
        raise MalformedData("it is written in braces")
    if is_flow:
        items = json.dumps(more)[1:-1]
        if not node.value:
            return Edit(node.end_mark.index - 1, node.end_mark.index - 1, items)
        end = node.value[-1].end_mark.index
        return Edit(end, end, f", {items}")
    column = _column(text, node)
    end = _end(text, node, column)
    lines = _lines(more, column, layout)
    # It stands apart where the others do, and at the top level after a nested block.
    is_parted = "\n\n" in text[node.start_mark.index : end]
    if is_parted or (name is None and "\n " in text[:end]):
        lines.insert(0, "")
    return _on_new_lines(text, end, lines)


def _lines(value: list[Any] | dict[str, Any], column: int, layout: _Layout) -> list[str]:
    margin = " " * column
    lines = []
    if isinstance(value, list):
        for item in value:
            first, *others = _lines(item, column + layout.dash_width, layout)
            lines += [f"{margin}-{first[column + 1 :]}", *others]
        return lines
    for key, inner in value.items():
        if isinstance(inner, dict):
            lines += [f"{margin}{key}:", *_lines(inner, column + layout.step, layout)]
        elif mappings(inner):
            lines += [f"{margin}{key}:", *_lines(inner, column + layout.list_indent, layout)]
        else:
            lines.append(f"{margin}{key}: {_scalar(inner)}")
    return lines


def replaced(text: str, key: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`new` in place of `old` in the list under `key`, if that is still as `extended` wrote it."""
    try:
        node, _, _ = _find(_without_trailing_tabs(text), [key])
    except yaml.YAMLError:
        return text
    if old not in parse(text)[key]:
        return text
    if node.flow_style:
        return text.replace(json.dumps(old), json.dumps(new), 1)
    column, layout = _column(text, node), _layout(text, node)
    before, after = ("\n".join(_lines([item], column, layout)) + "\n" for item in (old, new))
    return text.replace(before, after, 1)


def _find(text: str, keys: Sequence[str]) -> tuple[Any, Any, Sequence[str]]:
    """The deepest node that the keys lead to, the node of its key, and the keys that are left."""
    # Only the pure-Python loader counts positions in characters, and it takes no tab as a space.
    node: Any = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    name = None
    while keys and node and node.id == "mapping":
        pairs = [pair for pair in node.value if pair[0].value == keys[0]]
        if not pairs:
            break
        name, node = pairs[-1]  # Of two equal keys, the last counts.
        keys = keys[1:]
    return node, name, keys


def _without_trailing_tabs(text: str) -> str:
    """PyYAML rejects them. Spaces in their place keep every position."""
    return re.sub(r"(?<![ \t])[ \t]++(?=[\r\n]|\Z)", lambda found: " " * len(found[0]), text)


def _end(text: str, block: Any, column: int) -> int:
    """Where a block's last line ends. Blank lines and outer comments introduce what follows."""
    lines = _LINE.findall(text[: block.end_mark.index])
    while re.fullmatch(rf"\s*| {{0,{column}}}#.*\s*", lines[-1]):
        lines.pop()
    return sum(map(len, lines))


def _in_place_of_empty(text: str, node: Any, lines: list[str]) -> Edit:
    """`[]` or `null` gives way to a block. Comments inside it and after it stay."""
    start, end = node.start_mark.index, node.end_mark.index
    rest = text[end:].partition("\n")[0]
    first, *later = (text[start:end].partition("[")[2].removesuffix("]") + rest).split("\n")
    kept = [first.rstrip(), *(line for line in later if line.strip())]
    return Edit(len(text[:start].rstrip(" ")), end + len(rest), "\n".join(kept + lines))


def _on_new_lines(text: str, at: int, lines: list[str]) -> Edit:
    addition = "".join(f"{line}\n" for line in lines)
    if at > 0 and text[at - 1] != "\n":
        addition = f"\n{addition}"
    return Edit(at, at, addition)


def _column(text: str, block: Any) -> int:
    """The column of a block's keys or dashes. Its node starts earlier if it has an anchor."""
    if block.id == "mapping":
        return int(block.value[0][0].start_mark.column)
    line_start = block.start_mark.index - block.start_mark.column
    dash = re.search(r"(?m)^( *)-(?:\s|\Z)", text[line_start:])
    return len(dash[1]) if dash else 0


def _layout(text: str, node: Any) -> _Layout:
    """The indents of a list's first item, or else of the file's first indented line."""
    first = node.value[0] if node and node.id == "sequence" and node.value else None
    if first is None or first.id != "mapping" or first.flow_style:
        indent = re.search(r"(?m)^ +(?=[^\s#])", text)
        return _Layout(len(indent[0]), len(indent[0])) if indent and not first else _Layout()
    column = _column(text, first)
    layout = _Layout(dash_width=max(column - _column(text, node), 2))
    for _, inner in first.value:
        if inner.id == "sequence" and not inner.flow_style:
            return layout._replace(list_indent=max(_column(text, inner) - column, 0))
    return layout
