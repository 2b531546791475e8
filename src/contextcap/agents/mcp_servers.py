"""One agent's MCP servers, by launch directory.

Most repositories have none, so the modules that read and price them are imported on first use.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from contextcap.agents.finder import Finder
from contextcap.agents.notes import Fault
from contextcap.errors import UnreadableFile
from contextcap.mcp.formats import Format
from contextcap.mcp.policy import Policy
from contextcap.mcp.server import Server
from contextcap.repository import paths
from contextcap.text.data_files import PastLimit

if TYPE_CHECKING:
    from contextcap.agents.mcp_pricing import Priced
    from contextcap.mcp.config_files import ConfigFile, Skipped
    from contextcap.mcp.snapshot import Snapshot


class McpServers:
    def __init__(
        self,
        finder: Finder,
        formats: Sequence[Format],
        unlaunched: frozenset[str],
        policy_at: Callable[[str], Policy],
        variant: Callable[[str], Hashable],
    ) -> None:
        """The two functions take a launch directory. See `Agent` for the rest."""
        self._finder = finder
        self._policy_at = policy_at
        self._variant = variant
        self.skipped: dict[Skipped, None] = {}
        self._priced: dict[Hashable, list[Priced]] = {}
        self._files: dict[str, list[ConfigFile]] = {}
        """By the directory that they belong to."""
        for format in formats:
            for directory in sorted(finder.holders(format.file)):
                is_read_there = format.is_nested and unlaunched.isdisjoint(directory.split("/"))
                if is_read_there or directory == paths.ROOT:
                    self._read(format, directory)

    def _read(self, format: Format, directory: str) -> None:
        from contextcap.mcp.config_files import read_config
        from contextcap.mcp.plugins import is_published

        repository = self._finder.repository
        if is_published(repository, directory, format.file):
            return
        path = paths.join(directory, format.file)
        if not self._finder.leads_somewhere(path):
            return
        try:
            if file := read_config(repository, format, directory):
                self._files.setdefault(directory, []).append(file)
        except UnreadableFile as error:
            self._finder.fault(Fault(path, "unreadable", str(error)))
        except PastLimit as error:
            self._finder.fault(Fault(path, "unreadable", f"is past a limit: {error}", error.line))

    @cached_property
    def _snapshot(self) -> Snapshot:
        from contextcap.mcp.snapshot import read_snapshot

        return read_snapshot(self._finder.library)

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
        key = (homes, self._variant(launch))
        if key not in self._priced:
            self._priced[key] = self.priced_with(self._snapshot, launch)
        return self._priced[key]

    def priced_with(self, snapshot: Snapshot, launch: str) -> list[Priced]:
        from contextcap.agents.mcp_pricing import Pricing

        policy = self._policy_at(launch)
        servers: dict[str, Server] = {}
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
        """Takes over what was noted about the same file as settings: one cause, one finding."""
        self.skipped[skipped] = None
        faults = self._finder.notes.faults
        for fault in list(faults):
            if self._finder.repository.resolve(fault.path).path == skipped.path:
                del faults[fault]
