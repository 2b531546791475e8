"""Reads one MCP config file: its servers, and the reason for each entry that an agent would skip.

Each agent writes variables its own way, so text is converted to one form, a template. In it a
variable is `${NAME}` or `${NAME:-default}`, and a plain dollar sign is `$$`.
"""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from contextcap.agents.mcp.conventions import BRACED_VARIABLES, Format, Server
from contextcap.documents.data import (
    MalformedData,
    PastLimit,
    mappings,
    parse_settings_json,
    parse_toml,
    require_strict_json,
    setting,
    strings,
)
from contextcap.documents.library import read_text
from contextcap.documents.text import BinaryFile
from contextcap.errors import UnreadableFile
from contextcap.repo import Repository, paths
from contextcap.wording import listed

STDIO, HTTP, SSE, WEBSOCKET = "stdio", "http", "sse", "ws"
PROJECT_FOLDER = "workspaceFolder"

_TRANSPORTS = {
    "stdio": STDIO,
    "local": STDIO,
    "http": HTTP,
    "streamable-http": HTTP,
    "remote": HTTP,
    "sse": SSE,
    "ws": WEBSOCKET,
}
_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "servers")
_SYNONYMS = {"CLAUDE_PROJECT_DIR": PROJECT_FOLDER, "/": "pathSeparator"}
_PLUGIN_FOLDER = r"\$\{(?:(?:CLAUDE_)?PLUGIN_ROOT|extensionPath)\}"
_NEEDS_ADDRESS = "Give it a `command` to start or a `url` to reach."
_JSON_TOKEN = re.compile(
    r"""//[^\n]* | /\*(?s:.*?)(?:\*/|\Z)          # a comment
    | (?P<text>"(?:[^"\\]|\\.)*+")(?P<colon>\s*+:)?
    | [][{}\n]""",
    re.VERBOSE,
)
_TOML_NAME = r"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[\w-]+))"""

Lookup = Callable[[str, str | None], str]
"""From a variable's name and default to the text that stands for it."""


class Endpoint(NamedTuple):
    """How to reach a server, in the same form for every agent. Its texts are templates."""

    transport: str
    words: tuple[str, ...]
    """The command and its arguments, or the URL alone."""
    values: tuple[tuple[str, str], ...] = ()
    """A command's environment, or a URL's headers."""
    project: str = "."
    """The directory that the config belongs to."""
    cwd: str = "."
    """Where a command runs, from `project`."""
    defaults: tuple[tuple[str, str], ...] = ()
    """Defaults that the file declares outside the entry. They are no part of the fingerprint."""

    def filled(self, lookup: Lookup) -> "Endpoint":
        words = [_filled(word, lookup) for word in self.words]
        values = [(name, _filled(value, lookup)) for name, value in self.values]
        cwd = _filled(self.cwd, lookup)
        return self._replace(words=tuple(words), values=tuple(values), cwd=cwd)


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


class _Invalid(Exception):
    """Why an agent would skip an entry or a file. It quotes no value, since any can be a secret."""

    def __init__(self, cause: str, advice: str) -> None:
        self.cause = cause
        self.advice = advice


def read_config(repository: Repository, format: Format, directory: str) -> ConfigFile | None:
    """Returns None for an unreadable settings file, since the agent's model reports that itself.

    Raises UnreadableFile or PastLimit for a file that the agent may accept but we cannot read.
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
    except _Invalid as error:
        fault = Skipped(path, 1, None, error.cause, error.advice)
    return ConfigFile(path, {}, fault)


def _parse(text: str, path: str, format: Format, directory: str) -> ConfigFile:
    if format.is_settings and "mcp" not in text:
        return ConfigFile(path, {})
    if format.is_toml:
        document = parse_toml(text)
        lines = _toml_key_lines(text, format.key)
    else:
        document = parse_settings_json(text)
        if format.is_strict_json:
            require_strict_json(text)
        lines = _json_key_lines(text, format.key)
    entries = _entries(format, document)
    defaults = _input_defaults(document)

    servers: dict[str, Server | Skipped] = {}
    switched_off = set()
    for name, entry in entries.items():
        line = lines.get(name, 1)
        try:
            endpoint = read_endpoint(format, name, entry, directory)._replace(defaults=defaults)
            servers[name] = Server(name, path, line, format, entry, endpoint)
        except _Invalid as error:
            servers[name] = Skipped(path, line, name, error.cause, error.advice)
        if format.switch_field and setting(entry, format.switch_field) is False:
            switched_off.add(name)
    return ConfigFile(path, servers, switched_off=frozenset(switched_off))


def plugin_server(
    format: Format, folder: str, path: str, line: int, name: str, entry: Any
) -> Server | None:
    """One that a plugin brings along, or None if the agent would skip it.

    It is started in the plugin's folder, which each agent has its own variable for.
    """
    text = re.sub(_PLUGIN_FOLDER, f"${{{PROJECT_FOLDER}}}", json.dumps(entry))
    try:
        endpoint = read_endpoint(format, name, json.loads(text.replace("${/}", "/")), folder)
    except _Invalid:
        return None
    return Server(name, path, line, format, entry, endpoint)


def _entries(format: Format, document: object) -> dict[str, Any]:
    advice = f"Put the servers under `{format.key}`, each by its name."
    if not isinstance(document, dict):
        raise _Invalid("it does not hold a JSON object", advice)
    if format.key in document:
        servers = document[format.key]
        if not isinstance(servers, dict):
            raise _Invalid(f"`{format.key}` is not a mapping", advice)
        return servers
    for key in _SERVER_KEYS:
        if document.get(key):
            raise _Invalid(f"its servers are under `{key}`", f"Rename `{key}` to `{format.key}`.")
    bare = {
        name: entry
        for name, entry in document.items()
        if isinstance(entry, dict) and ("command" in entry or "url" in entry)
    }
    if format.is_settings or not bare:
        return {}
    if not format.may_be_bare:
        raise _Invalid(f"it has no `{format.key}`", advice)
    return bare


def _input_defaults(document: object) -> tuple[tuple[str, str], ...]:
    """The defaults of VS Code's `inputs`. A password's is left out, since defaults are printed."""
    defaults = {}
    for declared in mappings(setting(document, "inputs")):
        input_id, default = declared.get("id"), declared.get("default")
        if isinstance(input_id, str) and isinstance(default, str) and not declared.get("password"):
            defaults[_input_variable(input_id)] = default
    return tuple(defaults.items())


def read_endpoint(format: Format, name: str, entry: object, project: str) -> Endpoint:
    if name in format.reserved:
        raise _Invalid("its name is reserved", "Rename it.")
    if not isinstance(entry, dict):
        raise _Invalid("its entry is not a mapping", _NEEDS_ADDRESS)
    url_fields = [field for field in format.url_fields if field in entry]
    url_field = url_fields[0] if url_fields else "url"
    transport = _transport(format, entry, url_field)
    if transport == STDIO:
        return _local_endpoint(format, entry, project)
    url = _required_template(format, entry, url_field)
    if "://" not in entry[url_field] and "${" not in url:
        raise _Invalid(f"its `{url_field}` is not a URL", "Begin it with https:// or http://.")
    return Endpoint(transport, (url,), tuple(_headers(format, entry).items()), project)


def _transport(format: Format, entry: dict[str, Any], url_field: str) -> str:
    declared = entry.get("type")
    if format.types and declared is not None:
        if declared not in format.types:
            raise _Invalid("its `type` is unknown", f"Use {listed(format.types, 'or')}.")
        return _TRANSPORTS[declared]
    if url_field not in entry:
        return STDIO
    if "command" in entry and format.with_command_and_url == "neither":
        raise _Invalid("it has both `command` and `url`", "Keep one of them.")
    if "command" in entry and format.with_command_and_url == "command":
        return STDIO
    if format.url_needs_type:
        raise _Invalid("it has a `url` but no `type`", 'Add "type": "http".')
    return SSE if declared == "sse" else HTTP


def _local_endpoint(format: Format, entry: dict[str, Any], project: str) -> Endpoint:
    command = _command_line(format, entry)
    environment = {}
    for name in strings(entry.get(format.passed_variables_field)):
        environment[name] = f"${{{name}:-}}"
    environment |= _templates(format, entry, format.environment_field, dict)
    folders = strings(entry.get("cwd")) or ["."]
    cwd = _template(folders[0], format.variables)
    return Endpoint(STDIO, command, tuple(environment.items()), project, cwd)


def _command_line(format: Format, entry: dict[str, Any]) -> tuple[str, ...]:
    if not format.command_holds_arguments:
        program = _required_template(format, entry, "command")
        return (program, *_templates(format, entry, "args", list).values())
    words = tuple(_templates(format, entry, "command", list).values())
    if not words:
        raise _Invalid("it has no `command`", _NEEDS_ADDRESS)
    return words


def _headers(format: Format, entry: dict[str, Any]) -> dict[str, str]:
    headers = _templates(format, entry, format.headers_field, dict)
    for header, variable in _templates(format, entry, format.header_variables_field, dict).items():
        headers[header] = f"${{{variable}:-}}"
    for variable in strings(entry.get(format.token_variable_field)):
        headers["Authorization"] = f"Bearer ${{{variable}}}"
    return headers


def _required_template(format: Format, entry: dict[str, Any], field: str) -> str:
    if field not in entry:
        raise _Invalid(f"it has no `{field}`", _NEEDS_ADDRESS)
    value = entry[field]
    if not isinstance(value, str) or not value.strip():
        raise _Invalid(f"its `{field}` is empty or not a string", f"Make `{field}` one string.")
    return _template(value, format.variables)


def _templates(format: Format, entry: dict[str, Any], field: str, shape: type) -> dict[Any, str]:
    """A list's texts by position, or a mapping's by name."""
    found = entry.get(field)
    if found is None:
        return {}
    wanted = f"a {'list' if shape is list else 'mapping'} of strings"
    allowed = str if format.needs_strings else str | int | float | None
    pairs = dict(enumerate(found)) if isinstance(found, list) else found
    if not isinstance(found, shape) or not all(isinstance(v, allowed) for v in pairs.values()):
        raise _Invalid(f"its `{field}` is not {wanted}", f"Write `{field}` as {wanted}, in quotes.")
    return {
        key: _template(_as_text(value), format.variables)
        for key, value in pairs.items()
        if value is not None
    }


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def reference(name: str, default: str | None = None) -> str:
    """A variable as a template spells it."""
    if default is None:
        return "${" + name + "}"
    return "${" + name + ":-" + default + "}"


def _input_variable(input_id: str) -> str:
    """VS Code prompts for an input. We read it from this environment variable instead."""
    return "MCP_INPUT_" + re.sub(r"\W", "_", input_id).upper()


def _template(text: str, syntax: str) -> str:
    return re.sub(rf"{syntax}|\$", _template_variable, text)


def _template_variable(found: re.Match[str]) -> str:
    parts = found.groupdict()
    name = parts.get("name") or parts.get("bare")
    if input_id := parts.get("input"):
        name = _input_variable(input_id)
    if not name:
        return "$$"
    name = _SYNONYMS.get(name, name)
    return reference(name, parts.get("default"))


def _filled(text: str, lookup: Lookup) -> str:
    def value_of(found: re.Match[str]) -> str:
        if found[0] == "$$":
            return "$"
        return lookup(found["name"], found["default"])

    return re.sub(rf"\$\$|{BRACED_VARIABLES}", value_of, text)


def _json_key_lines(text: str, parent_key: str) -> dict[str, int]:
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


def _toml_key_lines(text: str, table: str) -> dict[str, int]:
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
