"""Turns recorded tools into the items that one agent loads."""

import json
from collections.abc import Callable
from typing import NamedTuple

from contextcap.agents.mcp_files import Server
from contextcap.agents.mcp_formats import VS_CODE
from contextcap.agents.mcp_policies import Policy
from contextcap.agents.model import ON_DEMAND, SERVER_INSTRUCTIONS, STARTUP, Item
from contextcap.mcp.snapshot import Recording, Snapshot, Tool


class Priced(NamedTuple):
    server: Server
    fingerprint: str
    recording: Recording | None
    items: list[Item]

    @property
    def is_stale(self) -> bool:
        return self.recording is not None and self.recording.fingerprint != self.fingerprint

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.items)


def price(
    servers: list[Server], snapshot: Snapshot, policy: Policy, count: Callable[[str], int]
) -> list[Priced]:
    measured = []
    for server in servers:
        fingerprint = server.endpoint.fingerprint()
        recording = snapshot.find(server.name, fingerprint, server.path)
        tools = [
            (tool, count(_definition(server, tool, policy)))
            for tool in (recording.tools if recording else [])
            if policy.offers(server, tool["name"])
        ]
        measured.append((Priced(server, fingerprint, recording, []), tools))
    sizes = [n for one, tools in measured if one.server.format is not VS_CODE for _, n in tools]
    choice = policy.config.mcp_schemas
    defers = policy.defers(len(sizes), sum(sizes)) if choice == "auto" else choice == "deferred"
    return [
        one._replace(items=_items(one.server, one.recording, tools, policy, defers, count))
        if one.recording
        else one
        for one, tools in measured
    ]


def _definition(server: Server, tool: Tool, policy: Policy) -> str:
    """The three fields that reach the model. Each vendor adds a little framing of its own."""
    fields = {
        "name": policy.qualified(server.name, tool["name"]),
        "description": policy.cut(tool.get("description", "")),
        "input_schema": tool.get("inputSchema", {}),
    }
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _items(
    server: Server,
    recording: Recording,
    tools: list[tuple[Tool, int]],
    policy: Policy,
    defers: bool,
    count: Callable[[str], int],
) -> list[Item]:
    upfront = [(SERVER_INSTRUCTIONS, count(policy.cut(recording.instructions)))]
    later = []
    for tool, tokens in tools:
        listed = tokens
        if defers and not policy.always_loads(server, tool):
            listed = count(policy.qualified(server.name, tool["name"]) + "\n")
        upfront.append((tool["name"], listed))
        later.append((tool["name"], tokens - listed))
    if server.format is VS_CODE and policy.config.mcp_schemas == "auto":
        whole = [upfront[0], *((tool["name"], tokens) for tool, tokens in tools)]
        return [_item(server, whole, "when Copilot runs in VS Code")]
    rest = _item(server, later, "when the model looks a tool up")
    return [_item(server, upfront), rest] if rest.tokens else [_item(server, upfront)]


def _item(server: Server, parts: list[tuple[str, int]], trigger: str = "") -> Item:
    kept = tuple(sorted((part for part in parts if part[1] > 0), key=lambda p: (-p[1], p[0])))
    when = ON_DEMAND if trigger else STARTUP
    tokens = sum(tokens for _, tokens in kept)
    return Item(server.path, "mcp", when, tokens, name=server.name, trigger=trigger, parts=kept)
