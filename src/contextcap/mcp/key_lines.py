"""The line on which a config file names each server. The parsers keep no positions."""

import json
import re

_JSON_TOKEN = re.compile(
    r"""//[^\n]* | /\*(?s:.*?)(?:\*/|\Z)          # a comment
    | (?P<text>"(?:[^"\\]|\\.)*+")(?P<colon>\s*+:)?
    | [][{}\n]""",
    re.VERBOSE,
)
_TOML_NAME = r"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[\w-]+))"""


def json_key_lines(text: str, parent_key: str) -> dict[str, int]:
    """The line of each name under `parent_key`, or else at the top level."""
    top: dict[str, int] = {}
    nested: dict[str, int] = {}
    line, depth, parent = 1, 0, None
    for token in _JSON_TOKEN.finditer(text):
        if token["colon"] and depth == 1:
            parent = json.loads(token["text"])
            top[parent] = line
        elif token["colon"] and depth == 2 and parent == parent_key:
            nested[json.loads(token["text"])] = line
        elif token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        line += token[0].count("\n")
    return top | nested


def toml_key_lines(text: str, table: str) -> dict[str, int]:
    """The line of each name in `table`, as a header, a dotted key or a key of that table."""
    key_pattern = re.compile(rf"\s*+\[?\s*+(?P<dotted>{table}\s*+\.\s*+)?{_TOML_NAME}\s*+[].=]")
    lines: dict[str, int] = {}
    is_in_table = False
    for number, line in enumerate(text.split("\n"), 1):
        key = key_pattern.match(line)
        if key is None:
            continue
        name = key["double"] or key["single"] or key["bare"]
        if line.lstrip().startswith("["):
            is_in_table = name == table
        if key["dotted"] or is_in_table:
            lines.setdefault(name, number)
    return lines
