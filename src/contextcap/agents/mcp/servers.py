"""One agent's MCP servers, by launch directory.

Most repositories have none, so the modules that read and price them are imported on first use.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from contextcap.agents.finder import FileFinder
from contextcap.agents.manifests import is_in_plugin
from contextcap.agents.mcp.conventions import Format, Policy, Server
from contextcap.agents.notes import Fault
from contextcap.documents.data import PastLimit
from contextcap.errors import UnreadableFile
from contextcap.repo import paths

if TYPE_CHECKING:
    from contextcap.agents.base import Agent
    from contextcap.agents.loader import Loader
    from contextcap.agents.mcp.config import ConfigFile, Skipped
    from contextcap.agents.mcp.pricing import Priced
    from contextcap.agents.mcp.snapshot import Snapshot


class McpServers:
    def __init__(
        self, agent: Loader, formats: Sequence[Format], settings_folders: frozenset[str]
    ) -> None:
        """A config inside one of `settings_folders` is not read, since nobody launches there."""
        self._agent = agent
        self._finder = agent.finder
        self.skipped: dict[Skipped, None] = {}
        self._priced: dict[Hashable, list[Priced]] = {}
        self._files: dict[str, list[ConfigFile]] = {}
        """By the directory that they belong to."""
        for format in formats:
            for directory in sorted(agent.finder.directories_with(format.file)):
                can_launch = settings_folders.isdisjoint(directory.split("/"))
                if directory == paths.ROOT or (format.is_nested and can_launch):
                    self._read(format, directory)

    def _read(self, format: Format, directory: str) -> None:
        from contextcap.agents.mcp.config import read_config

        # A plugin's config is for those who install it. One at the root ships only `.mcp.json`.
        may_be_shipped = directory != paths.ROOT or format.file == ".mcp.json"
        if may_be_shipped and is_in_plugin(self._finder, directory):
            return
        path = paths.join(directory, format.file)
        if not self._finder.leads_somewhere(path):
            return
        try:
            if file := read_config(self._finder.repository, format, directory):
                self._files.setdefault(directory, []).append(file)
                self._finder.parsed.add(path)
        except UnreadableFile as error:
            self._finder.fault(Fault(path, "unreadable", str(error)))
        except PastLimit as error:
            self._finder.fault(Fault(path, "unreadable", f"is past a limit: {error}", error.line))

    @cached_property
    def _snapshot(self) -> Snapshot:
        from contextcap.agents.mcp.snapshot import read_snapshot

        return read_snapshot(self._finder.library)

    @property
    def directories(self) -> set[str]:
        """The directories below the root that have a config of their own."""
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
        if not homes and not self._agent.plugin_servers(launch):
            return []
        key = (homes, self._agent.layer_key(launch))
        if key not in self._priced:
            self._priced[key] = self.priced_with(self._snapshot, launch)
        return self._priced[key]

    def priced_with(self, snapshot: Snapshot, launch: str) -> list[Priced]:
        from contextcap.agents.mcp.pricing import Pricing

        policy = self._agent.mcp_policy(self._agent.config, self._agent.settings(launch))
        servers = {server.name: server for server in self._agent.plugin_servers(launch)}
        for home in paths.lineage(launch) if policy.inherits_servers else [launch]:
            for file in self._files.get(home, []):
                servers |= self._enabled_in(file, policy)
        in_order = [servers[name] for name in sorted(servers)]
        return Pricing(policy, self._finder.library.count).price(in_order, snapshot)

    def _enabled_in(self, file: ConfigFile, policy: Policy) -> dict[str, Server]:
        if file.fault:
            self._skip_file(file.fault)
        servers = {}
        for name, found in file.entries.items():
            if name in file.switched_off:
                continue
            if isinstance(found, Server):
                if policy.is_enabled(name, found.entry):
                    servers[name] = found
            elif policy.is_enabled(name, {}):
                self.skipped[found] = None
        return servers

    def _skip_file(self, skipped: Skipped) -> None:
        """Drops any fault noted for the same file as settings, so one cause gives one finding."""
        self.skipped[skipped] = None
        faults = self._finder.notes.faults
        for fault in list(faults):
            if self._finder.repository.resolve(fault.path).path == skipped.path:
                del faults[fault]


def servers_of_plugin(
    finder: FileFinder,
    format: Format,
    folder: str,
    configs: Iterable[tuple[str, dict[str, Any]]],
    prefix: str = "",
) -> list[Server]:
    """`configs` has each file that defines some, with its entries by name."""
    servers = []
    for path, entries in configs:
        from contextcap.agents.mcp.config import plugin_server

        for name, entry in entries.items():
            line = finder.line_of(path, f'"{name}"')
            if server := plugin_server(format, folder, path, line, prefix + name, entry):
                servers.append(server)
    return servers


class Use(NamedTuple):
    """A server as one agent loads it."""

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
