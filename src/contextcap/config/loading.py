"""Finds the config, and turns every fault in it into a message with a file and a line."""

import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from contextcap.cache.facts import FactCache
from contextcap.cache.files import digest
from contextcap.config.schema import Fault, first_fault, nearest
from contextcap.config.settings import Config
from contextcap.errors import UnreadableFile, UsageError
from contextcap.repository import Repository, globs
from contextcap.text.data_files import MalformedData, parse_toml, parse_yaml
from contextcap.text.decoding import decode

CONFIG_FILE = ".contextcap.yaml"
_CONFIG_FILES = (CONFIG_FILE, ".contextcap.yml", "pyproject.toml")


def load_config(
    repository: Repository,
    cache: FactCache,
    rule_ids: Collection[str],
    chosen: tuple[str, bytes] | None = None,
) -> Config:
    """`chosen` is the name and content of a file that replaces the repository's own."""
    for path in [chosen[0]] if chosen else filter(repository.exists, _CONFIG_FILES):
        try:
            data = chosen[1] if chosen else repository.read(path)
            text = decode(data).text
        except UnreadableFile as error:
            raise UsageError(f"{path} {error}") from None
        is_pyproject = os.path.basename(path) == "pyproject.toml"
        if is_pyproject and not re.search(r"tool\W+contextcap|^\s*\[tool\]", text, re.MULTILINE):
            continue
        values = _cached_values(path, text, cache, rule_ids)
        if values is not None:
            return Config(values, path, is_chosen=chosen is not None)
    if chosen:
        raise UsageError(f"{chosen[0]} has no [tool.contextcap] table")
    return Config()


def _cached_values(
    path: str, text: str, cache: FactCache, rule_ids: Collection[str]
) -> dict[str, Any] | None:
    key = f"config:{digest(ascii((path, text)).encode())}"
    return cache.get(key, lambda: _validated(path, text, rule_ids))


def _validated(path: str, text: str, rule_ids: Collection[str]) -> dict[str, Any] | None:
    text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))  # YAML rejects some tabs.
    try:
        values = _parse(path, text)
    except MalformedData as error:
        raise UsageError(f"{path}:{error.line}: {error}") from None
    if values is None:
        return None
    fault = first_fault("config", values) or next(_other_faults(values, rule_ids), None)
    if fault:
        raise UsageError(f"{path}:{_line_of(fault, path, text)}: {fault.problem}")
    checked: dict[str, Any] = values
    return checked


def _parse(path: str, text: str) -> Any:
    if not path.endswith(".toml"):
        values = parse_yaml(text, unique_keys=True)
        return {} if values is None else values
    table = parse_toml(text)
    tools = table.get("tool")
    own = tools.get("contextcap") if isinstance(tools, dict) else None
    return table if own is None and os.path.basename(path) != "pyproject.toml" else own


def _other_faults(values: dict[str, Any], rule_ids: Collection[str]) -> Iterator[Fault]:
    """What a schema cannot say."""
    overrides = enumerate(values.get("overrides", []))
    for keys, layer in [((), values), *((("overrides", at), entry) for at, entry in overrides)]:
        for rule in map(str, layer.get("rules", {})):
            if rule not in rule_ids:
                problem = f"unknown rule `{rule}`; did you mean `{nearest(rule, rule_ids)}`?"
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
    import yaml

    node: Any = yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    line = 0
    for key in fault.keys:
        if isinstance(node, yaml.SequenceNode):
            steps = [(item, item) for item in node.value[key : key + 1]]
        else:
            steps = [pair for pair in node.value if pair[0].value == str(key)]
        if not steps:
            break
        line, node = steps[0][0].start_mark.line, steps[0][1]
    return line + 1


def _toml_line(fault: Fault, text: str) -> int:
    """tomllib keeps no positions, so follow the keys through the text."""
    start = re.search(r"tool\W+contextcap", text)
    position = start.start() if start else 0
    for key in fault.keys:
        name = re.compile(rf"""(?<![\w-]){re.escape(str(key))}["']?\s*[=.\]]""")
        if isinstance(key, str) and (found := name.search(text, position)):
            position = found.start()
    return text.count("\n", 0, position) + 1
