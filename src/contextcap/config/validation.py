"""Parses one config file, and turns every fault in it into a message with a file and a line."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from contextcap.config.schema import Fault, fault_against, load_schema, nearest
from contextcap.config.settings import Limit
from contextcap.documents.data import MalformedData, parse_toml, parse_yaml
from contextcap.errors import UsageError
from contextcap.repo import globs

Values = dict[str, Any]


class KnownNames(NamedTuple):
    """The rules and agents that a config may name."""

    rules: Collection[str]
    agents: Mapping[str, Mapping[str, Limit]]
    """Each agent's limits."""

    def config_schema(self) -> dict[str, Any]:
        """The shipped schema, with the agents that are registered now."""
        limits_by_agent = {}
        for agent, limits in self.agents.items():
            if limits:
                limits_by_agent[agent] = {
                    "type": "object",
                    "additionalProperties": False,
                    "properties": {name: limit.schema() for name, limit in limits.items()},
                }
        schema = load_schema("config")
        schema["properties"]["agents"]["items"]["enum"] = list(self.agents)
        schema["properties"]["limits"]["properties"] = limits_by_agent
        return schema


def is_pyproject(path: str) -> bool:
    return os.path.basename(path) == "pyproject.toml"


def validated(path: str, text: str, known: KnownNames) -> Values | None:
    """None for a pyproject.toml that does not configure contextcap."""
    try:
        parsed = _parse(path, _without_trailing_blanks(text))
    except MalformedData as error:
        raise UsageError(f"{path}:{error.line}: {error}") from None
    if parsed is None:
        return None
    schema = known.config_schema()
    values: Values = _with_empty_collections(parsed, schema, schema["$defs"])
    fault = fault_against(schema, values) or next(_other_faults(values, known), None)
    if fault:
        raise error_at(fault, path, text)
    return values


def error_at(fault: Fault, path: str, text: str) -> UsageError:
    line = _line_of(fault, path, _without_trailing_blanks(text))
    return UsageError(f"{path}:{line}: {fault.problem}")


def _without_trailing_blanks(text: str) -> str:
    """YAML rejects some tabs."""
    return "\n".join(line.rstrip(" \t") for line in text.split("\n"))


def _with_empty_collections(value: Any, schema: Values, definitions: Values) -> Any:
    """A key whose entries are all commented out has no value in YAML. It means none."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if value is None and schema.get("type") == "object":
        return {}
    if value is None and "array" in schema.get("type", ()):
        return []
    if isinstance(value, list):
        return [_with_empty_collections(one, schema.get("items", {}), definitions) for one in value]
    if not isinstance(value, dict):
        return value
    filled = {}
    for key, inner in value.items():
        inner_schema = schema.get("properties", {}).get(key, {})
        if inner is not None or "minItems" not in inner_schema:
            filled[key] = _with_empty_collections(inner, inner_schema, definitions)
    return filled


def _parse(path: str, text: str) -> Any:
    if not path.endswith(".toml"):
        values = parse_yaml(text, unique_keys=True)
        return {} if values is None else values
    document = parse_toml(text)
    tools = document.get("tool")
    if isinstance(tools, dict) and "contextcap" in tools:
        return tools["contextcap"]
    if is_pyproject(path):
        return None
    return document


def _other_faults(values: Values, known: KnownNames) -> Iterator[Fault]:
    """The checks that JSON Schema cannot express."""
    yield from _faults_in_layer((), values, known)
    for number, override in enumerate(values.get("overrides", [])):
        yield from _faults_in_layer(("overrides", number), override, known)


def _faults_in_layer(keys: tuple[Any, ...], layer: Values, known: KnownNames) -> Iterator[Fault]:
    for rule in map(str, layer.get("rules", {})):
        if rule not in known.rules:
            problem = f"unknown rule `{rule}`; did you mean `{nearest(rule, known.rules)}`?"
            yield Fault((*keys, "rules", rule), problem)
    for name, budget in layer.get("budgets", {}).items():
        if budget.get("warn", 0) > budget.get("fail", float("inf")):
            yield Fault((*keys, "budgets", name), f"`budgets.{name}` has `warn` above `fail`")
    for key in ("exclude", "files"):
        for pattern in layer.get(key, []):
            try:
                globs.check_size(pattern)
            except globs.GlobTooLarge as error:
                yield Fault((*keys, key), f"a pattern in `{key}` {error}")


def _line_of(fault: Fault, path: str, text: str) -> int:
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
