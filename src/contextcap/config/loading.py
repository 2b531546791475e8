"""Finds the config, and turns every fault in it into a message with a file and a line."""

import os
import re
from collections.abc import Iterator
from typing import Any

from contextcap.cache.facts import FactCache
from contextcap.cache.files import digest
from contextcap.config.names import KnownNames
from contextcap.config.positions import line_of
from contextcap.config.schema import Fault, fault_against, nearest
from contextcap.config.settings import Config
from contextcap.errors import UnreadableFile, UsageError
from contextcap.repository import Repository, globs
from contextcap.text.data_files import MalformedData, parse_toml, parse_yaml
from contextcap.text.decoding import decode

CONFIG_FILE = ".contextcap.yaml"
_CONFIG_FILES = (CONFIG_FILE, ".contextcap.yml", "pyproject.toml")
_MAY_HAVE_OUR_TABLE = re.compile(r"tool\W+contextcap|^\s*\[tool\]", re.MULTILINE)

Values = dict[str, Any]


def load_config(
    repository: Repository,
    cache: FactCache,
    known: KnownNames,
    chosen: tuple[str, bytes] | None = None,
) -> Config:
    """`chosen` is the name and content of a file that replaces the repository's own."""
    if chosen:
        path, data = chosen
        values = _values_in(path, data, cache, known)
        if values is None:
            raise UsageError(f"{path} has no [tool.contextcap] table")
        return Config(values, path, is_chosen=True)

    for path in filter(repository.exists, _CONFIG_FILES):
        try:
            data = repository.read(path)
        except UnreadableFile as error:
            raise UsageError(f"{path} {error}") from None
        values = _values_in(path, data, cache, known)
        if values is not None:
            return Config(values, path)
    return Config()


def _values_in(path: str, data: bytes, cache: FactCache, known: KnownNames) -> Values | None:
    """None for a pyproject.toml that does not configure contextcap."""
    try:
        text = decode(data).text
    except UnreadableFile as error:
        raise UsageError(f"{path} {error}") from None
    if _is_pyproject(path) and not _MAY_HAVE_OUR_TABLE.search(text):
        return None
    key = f"config:{digest(ascii((path, text)).encode())}"
    return cache.get(key, lambda: _validated(path, text, known))


def _is_pyproject(path: str) -> bool:
    return os.path.basename(path) == "pyproject.toml"


def _validated(path: str, text: str, known: KnownNames) -> Values | None:
    text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))  # YAML rejects some tabs.
    try:
        values: Values | None = _parse(path, text)
    except MalformedData as error:
        raise UsageError(f"{path}:{error.line}: {error}") from None
    if values is None:
        return None
    fault = fault_against(known.config_schema(), values) or next(_other_faults(values, known), None)
    if fault:
        raise UsageError(f"{path}:{line_of(fault, path, text)}: {fault.problem}")
    return values


def _parse(path: str, text: str) -> Any:
    if not path.endswith(".toml"):
        values = parse_yaml(text, unique_keys=True)
        return {} if values is None else values
    document = parse_toml(text)
    tools = document.get("tool")
    if isinstance(tools, dict) and "contextcap" in tools:
        return tools["contextcap"]
    if _is_pyproject(path):
        return None
    return document


def _other_faults(values: Values, known: KnownNames) -> Iterator[Fault]:
    """What a schema cannot say."""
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
