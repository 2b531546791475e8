"""Claude Code's project settings."""

from collections.abc import Sequence
from typing import Any

from contextcap.agents import rule_files
from contextcap.agents.finder import Finder
from contextcap.repository import globs, paths
from contextcap.text.settings import strings

_FILES = (".claude/settings.json", ".claude/settings.local.json")

Settings = dict[str, Any]


def read_settings(finder: Finder) -> dict[str, Settings]:
    """By the directory that holds them."""
    by_directory = {}
    for directory in sorted(finder.holders(*_FILES)):
        layers = []
        for name in _FILES:
            path = paths.join(directory, name)
            values = finder.settings(path)
            rule_files.within_limits(finder, strings(values.get("claudeMdExcludes")), path)
            layers.append(values)
        by_directory[directory] = merged(layers)
    return by_directory


def merged(layers: Sequence[Settings]) -> Settings:
    """Lists and mappings are joined, and otherwise the later value wins."""
    settings: Settings = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = settings.get(key)
            if isinstance(value, list) and isinstance(earlier, list):
                value = earlier + value
            elif isinstance(value, dict) and isinstance(earlier, dict):
                value = earlier | value
            settings[key] = value
    return settings


def is_excluded(settings: Settings, *spellings: str) -> bool:
    """`claudeMdExcludes` sees absolute paths, so only `**` patterns match in every checkout."""
    patterns = [pattern.removeprefix("/") for pattern in strings(settings.get("claudeMdExcludes"))]
    portable = [pattern for pattern in patterns if pattern.startswith("**")]
    return any(globs.matches(f"checkout/{path}", portable) for path in spellings)
