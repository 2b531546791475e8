"""One agent's MCP servers, by launch directory.

Most repositories have none, so the modules that read and price them are imported on first use.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from contextcap.agents.finder import AGENT_FOLDERS
from contextcap.agents.mcp_formats import FORMATS, Format
from contextcap.repository import paths

if TYPE_CHECKING:
    from contextcap.agents.base import Agent
    from contextcap.agents.mcp_files import ConfigFile, Server, Skipped
    from contextcap.agents.mcp_policies import Policy
    from contextcap.agents.mcp_pricing import Priced
    from contextcap.mcp.snapshot import Snapshot


class McpServers:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.skipped: dict[Skipped, None] = {}
        self._priced: dict[Hashable, list[Priced]] = {}
        self._files: dict[str, list[ConfigFile]] = {}
        """By the directory that they belong to."""
        for format in FORMATS[agent.name]:
            for directory in sorted(agent.finder.holders(format.file)):
                is_nested = format.is_nested and AGENT_FOLDERS.isdisjoint(directory.split("/"))
                if is_nested or directory == paths.ROOT:
                    self._read(format, directory)

    def _read(self, format: Format, directory: str) -> None:
        from contextcap.agents.mcp_files import is_published, read_config

        if not is_published(self._agent.repository, format, directory) and (
            file := read_config(self._agent.finder, format, directory)
        ):
            self._files.setdefault(directory, []).append(file)

    @cached_property
    def _snapshot(self) -> Snapshot:
        from contextcap.mcp.snapshot import read_snapshot

        return read_snapshot(self._agent.library)

    @property
    def directories(self) -> set[str]:
        """Those below the root that have a config of their own."""
        return self._files.keys() - {paths.ROOT}

    @property
    def every_file(self) -> list[ConfigFile]:
        return [file for files in self._files.values() for file in files]

    @property
    def everywhere(self) -> list[Priced]:
        """Each server as it is priced in each launch directory so far, the root first."""
        return [one for priced in self._priced.values() for one in priced]

    def at(self, launch: str) -> list[Priced]:
        homes = tuple(home for home in paths.lineage(launch) if home in self._files)
        if not homes:
            return []
        key = (homes, self._agent.variant(launch))
        if key not in self._priced:
            self._priced[key] = self.priced_with(self._snapshot, launch)
        return self._priced[key]

    def priced_with(self, snapshot: Snapshot, launch: str) -> list[Priced]:
        from contextcap.agents.mcp_policies import POLICIES
        from contextcap.agents.mcp_pricing import price

        policy = POLICIES[self._agent.name](self._agent.config, self._agent.settings(launch))
        files = [file for home in paths.lineage(launch) for file in self._files.get(home, [])]
        return price(self._servers(files, policy), snapshot, policy, self._agent.library.count)

    def _servers(self, files: list[ConfigFile], policy: Policy) -> list[Server]:
        from contextcap.agents.mcp_files import Server

        servers = {}
        for file in files:
            if file.fault:
                self._skip_file(file.fault)
            for name, found in file.entries.items():
                entry = found.entry if isinstance(found, Server) else {}
                if name in file.switched_off or not policy.is_enabled(name, entry):
                    continue
                if isinstance(found, Server):
                    servers[name] = found
                else:
                    self.skipped[found] = None
        return [servers[name] for name in sorted(servers)]

    def _skip_file(self, skipped: Skipped) -> None:
        """Takes over what was noted about the same file as settings: one cause, one finding."""
        self.skipped[skipped] = None
        faults = self._agent.notes.faults
        for fault in list(faults):
            if self._agent.repository.resolve(fault.path).path == skipped.path:
                del faults[fault]


class Use(NamedTuple):
    agent: str
    priced: Priced


def distinct_servers(agents: Iterable[Agent]) -> list[list[Use]]:
    """The uses of each server. A name that configs define in two ways is two servers."""
    servers: dict[tuple[str, str], list[Use]] = {}
    for agent in agents:
        for priced in agent.mcp.everywhere:
            key = (priced.server.name, priced.fingerprint)
            servers.setdefault(key, []).append(Use(agent.name, priced))
    return list(servers.values())
