"""An agent's settings file, reduced to the keys that affect loading."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from contextcap.agents.launcher import Launcher
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile
from contextcap.repository import Repository
from contextcap.text.data_files import (
    MalformedData,
    parse_json,
    parse_settings_json,
    parse_toml,
    parse_yaml,
)
from contextcap.text.settings import setting


def kept_values(
    repository: Repository, launcher: Launcher, path: str, keys: Iterable[str]
) -> dict[str, Any]:
    """By dotted key. A file that the agent could not parse has none."""
    try:
        values = _parser(launcher, path)(read_text(repository, path))
    except (UnreadableFile, MalformedData):
        return {}
    kept = {}
    for key in keys:
        value = setting(values, *key.split("."))
        if value is not None:
            value = launcher.inert_value(key, value)
        if value is not None:
            kept[key] = value
    return kept


def _parser(launcher: Launcher, path: str) -> Callable[[str], Any]:
    if path.endswith(".yaml"):
        return parse_yaml
    if path.endswith(".toml"):
        return parse_toml
    return parse_json if launcher.has_strict_json else parse_settings_json


def serialised(path: str, kept: dict[str, Any]) -> bytes:
    if path.endswith(".toml"):
        # The kept keys hold strings, numbers and lists, which TOML writes as JSON does.
        text = "".join(f"{key} = {_json(value)}\n" for key, value in kept.items())
    else:
        text = _json(_nested(kept))  # JSON is also YAML.
    return text.encode("utf-8", "replace")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _nested(kept: dict[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in kept.items():
        *parents, last = key.split(".")
        table = nested
        for parent in parents:
            table = table.setdefault(parent, {})
        table[last] = value
    return nested
