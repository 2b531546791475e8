"""One server's entry in an MCP config, and what makes it usable."""

from typing import Any

from contextcap.agents.finder import strings
from contextcap.agents.mcp_formats import CODEX, GEMINI, Format
from contextcap.mcp import variables
from contextcap.mcp.endpoint import HTTP, SSE, STDIO, WEBSOCKET, Endpoint
from contextcap.wording import listed

_TRANSPORTS = {
    "stdio": STDIO,
    "local": STDIO,
    "http": HTTP,
    "streamable-http": HTTP,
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
    url_field = next((field for field in format.url_fields if field in entry), "url")
    transport = _transport(format, entry, url_field)
    field = "command" if transport == STDIO else url_field
    target = entry.get(field)
    if not isinstance(target, str) or not target.strip():
        if field not in entry:
            raise Unusable(f"it has no `{field}`", _EXAMPLE)
        raise Unusable(f"its `{field}` is empty or not a string", f"Make `{field}` one string.")
    words = (variables.template(target, format.variables),)
    if transport != STDIO:
        if "://" not in target and "${" not in words[0]:
            raise Unusable(f"its `{field}` is not a URL", "Begin it with https:// or http://.")
        return Endpoint(transport, words, tuple(_headers(format, entry).items()), project)
    arguments = _templates(format, entry, "args", list).values()
    environment = _templates(format, entry, "env", dict)
    if format is CODEX:
        environment = {n: f"${{{n}:-}}" for n in strings(entry.get("env_vars"))} | environment
    cwd = variables.template(next(iter(strings(entry.get("cwd"))), "."), format.variables)
    return Endpoint(STDIO, (*words, *arguments), tuple(environment.items()), project, cwd)


def _transport(format: Format, entry: dict[str, Any], url_field: str) -> str:
    declared = entry.get("type")
    if format.types and declared is not None:
        if declared not in format.types:
            raise Unusable("its `type` is unknown", f"Use {listed(format.types, 'or')}.")
        return _TRANSPORTS[declared]
    if format is CODEX and "command" in entry and "url" in entry:
        raise Unusable("it has both `command` and `url`", "Keep one of them.")
    if url_field not in entry or ("command" in entry and format is not GEMINI):
        return STDIO
    if format.url_needs_type:
        raise Unusable("it has a `url` but no `type`", 'Add "type": "http".')
    return SSE if declared == "sse" else HTTP


def _headers(format: Format, entry: dict[str, Any]) -> dict[str, str]:
    if format is not CODEX:
        return _templates(format, entry, "headers", dict)
    headers = _templates(format, entry, "http_headers", dict)
    for header, variable in _templates(format, entry, "env_http_headers", dict).items():
        headers[header] = f"${{{variable}:-}}"
    for variable in strings(entry.get("bearer_token_env_var")):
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
