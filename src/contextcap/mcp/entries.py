"""One server's entry in an MCP config, and what makes it usable."""

from typing import Any

from contextcap.mcp import variables
from contextcap.mcp.endpoint import HTTP, SSE, STDIO, WEBSOCKET, Endpoint
from contextcap.mcp.formats import Format
from contextcap.text.settings import strings
from contextcap.wording import listed

_TRANSPORTS = {
    "stdio": STDIO,
    "local": STDIO,
    "http": HTTP,
    "streamable-http": HTTP,
    "remote": HTTP,
    "sse": SSE,
    "ws": WEBSOCKET,
}
_EXAMPLE = "Give it a `command` to start or a `url` to reach."


class Unusable(Exception):
    """Never quotes a value: any of them can be a secret."""

    def __init__(self, cause: str, advice: str) -> None:
        self.cause = cause
        self.advice = advice


def read_endpoint(format: Format, name: str, entry: object, project: str) -> Endpoint:
    """Raises Unusable."""
    if name in format.reserved:
        raise Unusable("its name is reserved", "Rename it.")
    if not isinstance(entry, dict):
        raise Unusable("its entry is not a mapping", _EXAMPLE)
    url_fields = [field for field in format.url_fields if field in entry]
    url_field = url_fields[0] if url_fields else "url"
    transport = _transport(format, entry, url_field)
    if transport == STDIO:
        return _local_endpoint(format, entry, project)
    url = _required_template(format, entry, url_field)
    if "://" not in entry[url_field] and "${" not in url:
        raise Unusable(f"its `{url_field}` is not a URL", "Begin it with https:// or http://.")
    return Endpoint(transport, (url,), tuple(_headers(format, entry).items()), project)


def _local_endpoint(format: Format, entry: dict[str, Any], project: str) -> Endpoint:
    command = _command_line(format, entry)
    environment = {}
    for name in _variable_names(entry, format.passed_variables_field):
        environment[name] = f"${{{name}:-}}"
    environment |= _templates(format, entry, format.environment_field, dict)
    folders = strings(entry.get("cwd")) or ["."]
    cwd = variables.template(folders[0], format.variables)
    return Endpoint(STDIO, command, tuple(environment.items()), project, cwd)


def _command_line(format: Format, entry: dict[str, Any]) -> tuple[str, ...]:
    if not format.command_holds_arguments:
        program = _required_template(format, entry, "command")
        return (program, *_templates(format, entry, "args", list).values())
    words = tuple(_templates(format, entry, "command", list).values())
    if not words:
        raise Unusable("it has no `command`", _EXAMPLE)
    return words


def _required_template(format: Format, entry: dict[str, Any], field: str) -> str:
    if field not in entry:
        raise Unusable(f"it has no `{field}`", _EXAMPLE)
    value = entry[field]
    if not isinstance(value, str) or not value.strip():
        raise Unusable(f"its `{field}` is empty or not a string", f"Make `{field}` one string.")
    return variables.template(value, format.variables)


def _variable_names(entry: dict[str, Any], field: str | None) -> list[str]:
    if field is None:
        return []
    return strings(entry.get(field))


def _transport(format: Format, entry: dict[str, Any], url_field: str) -> str:
    declared = entry.get("type")
    if format.types and declared is not None:
        if declared not in format.types:
            raise Unusable("its `type` is unknown", f"Use {listed(format.types, 'or')}.")
        return _TRANSPORTS[declared]
    if url_field not in entry:
        return STDIO
    if "command" in entry and format.with_command_and_url == "neither":
        raise Unusable("it has both `command` and `url`", "Keep one of them.")
    if "command" in entry and format.with_command_and_url == "command":
        return STDIO
    if format.url_needs_type:
        raise Unusable("it has a `url` but no `type`", 'Add "type": "http".')
    return SSE if declared == "sse" else HTTP


def _headers(format: Format, entry: dict[str, Any]) -> dict[str, str]:
    headers = _templates(format, entry, format.headers_field, dict)
    if format.header_variables_field:
        by_header = _templates(format, entry, format.header_variables_field, dict)
        for header, variable in by_header.items():
            headers[header] = f"${{{variable}:-}}"
    for variable in _variable_names(entry, format.token_variable_field):
        headers["Authorization"] = f"Bearer ${{{variable}}}"
    return headers


def _templates(format: Format, entry: dict[str, Any], field: str, shape: type) -> dict[Any, str]:
    """A list's texts by position, or a mapping's by name."""
    found = entry.get(field)
    if found is None:
        return {}
    wanted = f"a {'list' if shape is list else 'mapping'} of strings"
    allowed = str if format.needs_strings else str | int | float | None
    pairs = dict(enumerate(found)) if isinstance(found, list) else found
    if not isinstance(found, shape) or not all(isinstance(v, allowed) for v in pairs.values()):
        raise Unusable(f"its `{field}` is not {wanted}", f"Write `{field}` as {wanted}, in quotes.")
    return {
        key: variables.template(_as_text(value), format.variables)
        for key, value in pairs.items()
        if value is not None
    }


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
