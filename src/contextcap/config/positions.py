"""Finds the line of a config file that a fault is about."""

import re
from typing import Any

from contextcap.config.schema import Fault


def line_of(fault: Fault, path: str, text: str) -> int:
    if path.endswith(".toml"):
        return _toml_line(fault, text)
    return _yaml_line(fault, text)


def _yaml_line(fault: Fault, text: str) -> int:
    import yaml

    node: Any = yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    line = 0
    for key in fault.keys:
        if isinstance(node, yaml.SequenceNode):
            entries = [(item, item) for item in node.value[key : key + 1]]
        else:
            entries = [entry for entry in node.value if entry[0].value == str(key)]
        if not entries:
            break
        key_node, node = entries[0]
        line = key_node.start_mark.line
    return line + 1


def _toml_line(fault: Fault, text: str) -> int:
    """tomllib keeps no positions, so follow the keys through the text."""
    position = 0
    if table := re.search(r"tool\W+contextcap", text):
        position = table.start()
    for key in fault.keys:
        if not isinstance(key, str):
            continue
        name = re.compile(rf"""(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""")
        if found := name.search(text, position):
            position = found.start()
    return text.count("\n", 0, position) + 1
