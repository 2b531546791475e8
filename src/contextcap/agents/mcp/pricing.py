"""Turns recorded tools into the items that one agent loads."""

import json
from collections.abc import Callable
from typing import NamedTuple

from contextcap.agents.mcp.conventions import Policy, Server
from contextcap.agents.mcp.fingerprint import MASK, fingerprint_of
from contextcap.agents.mcp.snapshot import Recording, Snapshot, Tool
from contextcap.agents.model import SERVER_INSTRUCTIONS, STARTUP, Item


class Priced(NamedTuple):
    """A server with what it adds to a load. Without a recording it has no items."""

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


class Pricing:
    def __init__(self, policy: Policy, count: Callable[[str], int]) -> None:
        self._policy = policy
        self._count = count

    def price(self, servers: list[Server], snapshot: Snapshot) -> list[Priced]:
        unpriced = []
        for server in servers:
            fingerprint = fingerprint_of(server.endpoint)
            recording = snapshot.find(server.name, fingerprint, server.path)
            unpriced.append(Priced(server, fingerprint, recording, []))
        defers = self._defers(unpriced)
        priced = []
        for one in unpriced:
            if one.recording:
                one = one._replace(items=self._items(one.server, one.recording, defers))
            priced.append(one)
        return priced

    def _defers(self, servers: list[Priced]) -> bool:
        choice = self._policy.config.mcp_schemas
        if choice != "auto":
            return choice == "deferred"
        sizes = []
        for server, _, recording, _ in servers:
            if recording and not server.format.trigger:
                sizes += [self._size(server, tool) for tool in self._offered(server, recording)]
        return self._policy.defers(len(sizes), sum(sizes))

    def _offered(self, server: Server, recording: Recording) -> list[Tool]:
        offered = []
        for tool in recording.tools:
            # No list of allowed tools has a masked name, and that must not make the tool free.
            if MASK in tool["name"] or self._policy.offers(server, tool["name"]):
                offered.append(tool)
        return offered

    def _size(self, server: Server, tool: Tool) -> int:
        """Tokens of the three fields that reach the model, without the vendor's framing."""
        fields = {
            "name": self._policy.qualified(server.name, tool["name"]),
            "description": self._policy.cut(tool.get("description", "")),
            "input_schema": tool.get("inputSchema", {}),
        }
        return self._count(json.dumps(fields, ensure_ascii=False, separators=(",", ":")))

    def _items(self, server: Server, recording: Recording, defers: bool) -> list[Item]:
        policy = self._policy
        loads_on_trigger = bool(server.format.trigger) and policy.config.mcp_schemas == "auto"
        introduction = policy.introduction(server, recording.instructions)
        upfront = [(SERVER_INSTRUCTIONS, self._count(introduction))]
        later = []
        for tool in self._offered(server, recording):
            name, tokens = tool["name"], self._size(server, tool)
            if defers and not loads_on_trigger and not policy.always_loads(server, tool):
                listed = 0
                if policy.names_deferred_tools:
                    listed = self._count(policy.qualified(server.name, name) + "\n")
                upfront.append((name, listed))
                later.append((name, tokens - listed))
            else:
                upfront.append((name, tokens))

        first = _item(server, upfront)
        if loads_on_trigger:
            return [first.deferred(server.format.trigger)]
        rest = _item(server, later).deferred("when the model looks a tool up")
        if rest.tokens:
            return [first, rest]
        return [first]


def _item(server: Server, parts: list[tuple[str, int]]) -> Item:
    kept = [(name, tokens) for name, tokens in parts if tokens > 0]
    kept.sort(key=lambda part: (-part[1], part[0]))
    total = sum(tokens for _, tokens in kept)
    return Item(server.path, "mcp", STARTUP, total, name=server.name, parts=tuple(kept))
