"""The MCP servers of all agents together."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from contextcap.agents.base import Agent

if TYPE_CHECKING:  # A repository with no server never imports it.
    from contextcap.agents.mcp_pricing import Priced


class Use(NamedTuple):
    agent: str
    priced: "Priced"


def distinct_servers(agents: Iterable[Agent]) -> list[list[Use]]:
    """The uses of each server. A name that configs define in two ways is two servers."""
    servers: dict[tuple[str, str], list[Use]] = {}
    for agent in agents:
        for priced in agent.mcp.everywhere:
            key = (priced.server.name, priced.fingerprint)
            servers.setdefault(key, []).append(Use(agent.name, priced))
    return list(servers.values())
