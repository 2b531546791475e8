"""Appends to a list in a YAML file, and leaves every other byte as it is."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from contextcap.text.data_files import MalformedData, parse_yaml

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++")


def inline(value: object) -> str:
    """A string or a list of them on one line, quoted only where YAML needs it."""
    return yaml.safe_dump([value], default_flow_style=True, width=1_000_000).strip()[1:-1]


def scalar(value: str) -> str:
    """The same for a block, where a URL needs no quotes."""
    return value if re.fullmatch(r"[a-z/][\w@/.+-]*:[\w@/.:+-]*\w", value) else inline(value)


def parse(text: str) -> Any:
    """Raises MalformedData."""
    return parse_yaml(_without_trailing_tabs(text))


def appended(text: str, key: str, item: dict[str, Any], newline: str) -> str:
    """`item` at the end of the list under the top-level `key`. Raises MalformedData."""
    before = parse(text)
    before = {} if before is None else before
    if not isinstance(before, dict) or not isinstance(before.get(key) or [], list):
        raise MalformedData(f"expected a list under `{key}:` at the top level")
    try:
        start, end, addition = _edit(_without_trailing_tabs(text), key, item)
        edited = text[:start] + addition.replace("\n", newline) + text[end:]
        is_exact = parse(edited) == before | {key: [*(before.get(key) or []), item]}
    except (yaml.YAMLError, MalformedData):
        is_exact = False
    if not is_exact:
        raise MalformedData(f"`{key}` is laid out in a way that contextcap cannot add to safely")
    return edited


def replaced(text: str, key: str, old: dict[str, Any], new: dict[str, Any], newline: str) -> str:
    """`new` in place of `old`, if that still stands as `appended` wrote it."""
    try:
        _, _, node = _find(text, key)
    except yaml.YAMLError:
        return text
    if node is None or node.id != "sequence" or not node.value:
        return text
    if node.flow_style:
        return text.replace(json.dumps(old), json.dumps(new), 1)
    was, now = (newline.join(_block(item, *_style(text, node))) + newline for item in (old, new))
    return text.replace(was, now, 1) if old in parse(text)[key] else text


def _find(text: str, key: str) -> tuple[Any, Any, Any]:
    """The nodes of the document, of a top-level key and of its value."""
    # Only the pure-Python loader counts positions in characters, and it takes no tab as a space.
    root: Any = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    pairs = root.value if root is not None and root.id == "mapping" else []
    return root, *next((pair for pair in reversed(pairs) if pair[0].value == key), (None, None))


def _without_trailing_tabs(text: str) -> str:
    """PyYAML rejects them. Spaces in their place keep every position."""
    return re.sub(r"(?<![ \t])[ \t]++(?=[\r\n]|\Z)", lambda found: " " * len(found[0]), text)


def _edit(text: str, key: str, item: dict[str, Any]) -> tuple[int, int, str]:
    """The span to replace, and its replacement."""
    root, name, node = _find(text, key)
    if node is None:
        end = root.end_mark.index if root else len(text)
        return _on_new_lines(text, end, [f"{key}:", *_block(item, 2, 2, 2)])
    if node.id == "sequence" and node.flow_style and (node.value or root.flow_style):
        end = node.value[-1].end_mark.index if node.value else node.end_mark.index - 1
        return end, end, ", " * bool(node.value) + json.dumps(item)
    if node.id != "sequence" or not node.value:
        # `[]` or `null` gives way to a block; a comment after it stays on its line.
        start, end = node.start_mark.index, node.end_mark.index
        rest = re.split(r"[\r\n]", text[end:], maxsplit=1)[0]
        lines = [rest, *_block(item, name.start_mark.column + 2, 2, 2)]
        return len(text[:start].rstrip(" ")), end + len(rest), "\n".join(lines)
    dash, gap, step = _style(text, node)
    lines = _LINE.findall(text[: node.end_mark.index])
    # Blank lines and outer comments at the end introduce whatever follows.
    while re.fullmatch(rf"\s*| {{0,{dash}}}#.*\s*", lines[-1]):
        lines.pop()
    return _on_new_lines(text, sum(map(len, lines)), list(_block(item, dash, gap, step)))


def _on_new_lines(text: str, at: int, lines: list[str]) -> tuple[int, int, str]:
    opening = "\n" * (at > 0 and text[at - 1] not in "\r\n")
    return at, at, opening + "".join(f"{line}\n" for line in lines)


def _style(text: str, sequence: Any) -> tuple[int, int, int]:
    """The column of a list's dashes, the width of one, and the indent of an inner list."""
    # A list that has an anchor starts at the anchor, and not at its first dash.
    start = sequence.start_mark.index - sequence.start_mark.column
    found = re.search(r"(?:^|[\r\n])( *)-(?:\s|\Z)", text[start:])
    dash = len(found[1]) if found else 0
    first = sequence.value[0]
    if first.id != "mapping" or first.flow_style or not first.value:
        return dash, 2, 2
    column = first.value[0][0].start_mark.column
    inner = (v for _, v in first.value if v.id == "sequence" and not v.flow_style)
    step = next((v.start_mark.column - column for v in inner), 2)
    return dash, max(column - dash, 2), step if 0 <= step <= 4 else 2


def _block(item: dict[str, Any], dash: int, gap: int, step: int) -> Iterator[str]:
    for at, (key, value) in enumerate(item.items()):
        opening = f"{' ' * dash}{' ' if at else '-':<{gap}}{key}:"
        if isinstance(value, list) and isinstance(value[0], dict):
            yield opening
            for inner in value:
                yield from _block(inner, dash + gap + step, gap, step)
        else:
            yield f"{opening} {scalar(value) if isinstance(value, str) else inline(value)}"
