"""Reads one MCP config file into servers, and the reasons why others would be skipped."""

import json
import re
from typing import Any, NamedTuple

from contextcap.agents.finder import Finder, setting, strings
from contextcap.agents.mcp_entries import Unusable, read_endpoint
from contextcap.agents.mcp_formats import Format
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile
from contextcap.mcp.endpoint import Endpoint
from contextcap.repository import Repository, paths
from contextcap.text.data_files import MalformedData, parse_settings_json, parse_toml

_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "servers")
_PLUGIN_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin", ".plugin", ".github/plugin")
_JSON_TOKEN = r'//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|("(?:[^"\\]|\\.)*+")(\s*+:)?|[][{}\n]'
_TOML_KEY = r"""\s*+\[?\s*+(mcp_servers\s*+\.\s*+)?(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*+[].=]"""


class Skipped(NamedTuple):
    """A config, or with a `name` one of its servers, that the agent cannot use."""

    path: str
    line: int
    name: str | None
    cause: str
    advice: str


class Server(NamedTuple):
    name: str
    path: str
    line: int
    format: Format
    entry: dict[str, Any]
    endpoint: Endpoint


class ConfigFile(NamedTuple):
    path: str
    entries: dict[str, Server | Skipped]
    fault: Skipped | None = None
    switched_off: frozenset[str] = frozenset()
    """Entries with `enabled = false`, which need no other field."""


def read_config(finder: Finder, format: Format, directory: str) -> ConfigFile | None:
    """None where there is nothing about MCP to read. Other rules report links and binary files."""
    found_at = paths.join(directory, format.file)
    if not finder.leads_somewhere(found_at):
        return None
    path = finder.repository.resolve(found_at).path
    text = ""
    try:
        text = read_text(finder.repository, found_at)
        if format.is_settings and "mcp" not in text:
            return ConfigFile(path, {})
        document = parse_toml(text) if _is_toml(format) else parse_settings_json(text)
        entries = _entries(format, document)
    except UnreadableFile as error:
        fault = Skipped(path, 1, None, f"it {error}", "Make it a text file, saved as UTF-8.")
        return None if format.is_settings else ConfigFile(path, {}, fault)
    except MalformedData as error:
        fault = Skipped(path, error.line, None, f"it cannot be parsed: {error}", "Fix the syntax.")
        return ConfigFile(path, {}, fault)
    except Unusable as error:
        return ConfigFile(path, {}, Skipped(path, 1, None, error.cause, error.advice))
    lines = _toml_lines(text) if _is_toml(format) else _json_lines(text, format.key)
    servers: dict[str, Server | Skipped] = {}
    for name, entry in entries.items():
        line = lines.get(name, 1)
        try:
            endpoint = read_endpoint(format, name, entry, directory)
            servers[name] = Server(name, path, line, format, entry, endpoint)
        except Unusable as error:
            servers[name] = Skipped(path, line, name, error.cause, error.advice)
    off = (name for name, entry in entries.items() if setting(entry, "enabled") is False)
    return ConfigFile(path, servers, switched_off=frozenset(off if _is_toml(format) else ()))


def _is_toml(format: Format) -> bool:
    return format.file.endswith(".toml")


def _entries(format: Format, document: object) -> dict[str, Any]:
    advice = f"Put the servers under `{format.key}`, each by its name."
    if not isinstance(document, dict):
        raise Unusable("it does not hold a JSON object", advice)
    if format.key in document:
        servers = document[format.key]
        if not isinstance(servers, dict):
            raise Unusable(f"`{format.key}` is not a mapping", advice)
        return servers
    for key in _SERVER_KEYS:
        if document.get(key):
            raise Unusable(f"its servers are under `{key}`", f"Rename `{key}` to `{format.key}`.")
    bare = {
        name: entry
        for name, entry in document.items()
        if isinstance(entry, dict) and ("command" in entry or "url" in entry)
    }
    if format.is_settings or not bare:
        return {}
    if not format.may_be_bare:
        raise Unusable(f"it has no `{format.key}`", advice)
    return bare


def _json_lines(text: str, key: str) -> dict[str, int]:
    """The line of each name at the top level, or under `key`."""
    top: dict[str, int] = {}
    nested: dict[str, int] = {}
    line, depth, parent = 1, 0, None
    for token in re.finditer(_JSON_TOKEN, text):
        if token[2] and depth == 1:
            parent = json.loads(token[1])
            top[parent] = line
        elif token[2] and depth == 2 and parent == key:
            nested[json.loads(token[1])] = line
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        line += token[0].count("\n")
    return top | nested


def _toml_lines(text: str) -> dict[str, int]:
    lines: dict[str, int] = {}
    is_in_table = False
    for number, line in enumerate(text.split("\n"), 1):
        if key := re.match(_TOML_KEY, line):
            name = key[2] or key[3] or key[4]
            if line.lstrip().startswith("["):
                is_in_table = name == "mcp_servers"
            if key[1] or is_in_table:
                lines.setdefault(name, number)
    return lines


def is_published(repository: Repository, format: Format, directory: str) -> bool:
    """Whether the config ships in a plugin. A plugin at the root ships only its `.mcp.json`."""
    homes = paths.lineage(directory)
    if directory != paths.ROOT:
        homes = homes[1:]
    elif format.file != ".mcp.json":
        return False
    manifests = (
        paths.join(h, f"{folder}/plugin.json") for h in homes for folder in _PLUGIN_FOLDERS
    )
    return any(map(repository.is_file, manifests)) or any(
        plugin in homes for above in paths.lineage(directory) for plugin in _sold(repository, above)
    )


def _sold(repository: Repository, directory: str) -> list[str | None]:
    """The folders that a marketplace offers as plugins. They need no manifest of their own."""
    try:
        listing = read_text(repository, paths.join(directory, ".claude-plugin/marketplace.json"))
        plugins = setting(parse_settings_json(listing), "plugins")
    except (UnreadableFile, MalformedData):
        return []
    sources = [setting(plugin, "source") for plugin in plugins] if isinstance(plugins, list) else []
    return [paths.follow(directory, source) for source in strings(sources)]
