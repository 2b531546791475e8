"""One finding for a server, however many agents and files define it."""

import shlex

from contextcap.findings.model import Finding, Related
from contextcap.survey.mcp_uses import Use


def agents_of(uses: list[Use]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(use.agent for use in uses))


def about_server(uses: list[Use], severity: str, message: str, help: str) -> Finding:
    server = uses[0].priced.server
    places = dict.fromkeys((use.priced.server.path, use.priced.server.line) for use in uses)
    return Finding(
        severity,
        server.path,
        server.line,
        f"MCP server `{server.name}` {message}",
        help,
        related=tuple(Related(*place, "defines the same server") for place in list(places)[1:]),
        agents=agents_of(uses),
        subject=server.name,
    )


def snapshot_command(uses: list[Use]) -> str:
    name = uses[0].priced.server.name
    words = ["contextcap", "mcp", "snapshot"]
    if name.startswith("-"):
        words.append("--")
    return f"`{shlex.join([*words, name])}`"
