"""Reads one MCP config file into servers, and the reasons why others would be skipped."""

from typing import Any, NamedTuple

from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile
from contextcap.mcp.entries import Unusable, read_endpoint
from contextcap.mcp.formats import Format
from contextcap.mcp.key_lines import json_key_lines, toml_key_lines
from contextcap.mcp.server import Server
from contextcap.mcp.variables import input_variable
from contextcap.repository import Repository, paths
from contextcap.text.data_files import (
    MalformedData,
    PastLimit,
    parse_settings_json,
    parse_toml,
    require_strict_json,
)
from contextcap.text.decoding import BinaryFile
from contextcap.text.settings import setting

_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "servers")


class Skipped(NamedTuple):
    """A config, or with a `name` one of its servers, that the agent cannot use."""

    path: str
    line: int
    name: str | None
    cause: str
    advice: str


class ConfigFile(NamedTuple):
    path: str
    entries: dict[str, Server | Skipped]
    fault: Skipped | None = None
    switched_off: frozenset[str] = frozenset()
    """See `Format.switch_field`."""


def read_config(repository: Repository, format: Format, directory: str) -> ConfigFile | None:
    """None for a settings file that cannot be read, which its agent reports.

    Raises UnreadableFile or PastLimit for a file that an agent may well use, and we cannot measure.
    """
    found_at = paths.join(directory, format.file)
    path = repository.resolve(found_at).path
    try:
        return _parse(read_text(repository, found_at), path, format, directory)
    except UnreadableFile as error:
        if format.is_settings:
            return None
        if repository.is_file(found_at) and not isinstance(error, BinaryFile):
            raise
        fault = Skipped(path, 1, None, f"it {error}", "Make it a text file, saved as UTF-8.")
    except PastLimit:
        raise
    except MalformedData as error:
        fault = Skipped(path, error.line, None, f"it cannot be parsed: {error}", "Fix the syntax.")
    except Unusable as error:
        fault = Skipped(path, 1, None, error.cause, error.advice)
    return ConfigFile(path, {}, fault)


def _parse(text: str, path: str, format: Format, directory: str) -> ConfigFile:
    if format.is_settings and "mcp" not in text:
        return ConfigFile(path, {})
    if format.is_toml:
        document = parse_toml(text)
        lines = toml_key_lines(text, format.key)
    else:
        document = parse_settings_json(text)
        if format.is_strict_json:
            require_strict_json(text)
        lines = json_key_lines(text, format.key)
    entries = _entries(format, document)
    defaults = _input_defaults(document)

    servers: dict[str, Server | Skipped] = {}
    switched_off = set()
    for name, entry in entries.items():
        line = lines.get(name, 1)
        try:
            endpoint = read_endpoint(format, name, entry, directory)._replace(defaults=defaults)
            servers[name] = Server(name, path, line, format, entry, endpoint)
        except Unusable as error:
            servers[name] = Skipped(path, line, name, error.cause, error.advice)
        if format.switch_field and setting(entry, format.switch_field) is False:
            switched_off.add(name)
    return ConfigFile(path, servers, switched_off=frozenset(switched_off))


def _input_defaults(document: object) -> tuple[tuple[str, str], ...]:
    """What VS Code offers as it asks. A password's is left out, since a default is shown."""
    inputs = setting(document, "inputs")
    if not isinstance(inputs, list):
        return ()
    defaults = {}
    for declared in inputs:
        input_id, default = setting(declared, "id"), setting(declared, "default")
        is_usable = isinstance(input_id, str) and isinstance(default, str)
        if is_usable and not setting(declared, "password"):
            defaults[input_variable(input_id)] = default
    return tuple(defaults.items())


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
