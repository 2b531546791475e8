"""What a published plugin costs: the load of an agent that has nothing but that plugin.

Each agent that takes plugins has a subclass of `Installed`, in its folder's `installed.py`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar

from contextcap.agents.base import Agent
from contextcap.agents.finder import FileFinder
from contextcap.agents.manifests import Published, configs_of, find_plugins
from contextcap.agents.mcp.conventions import Format, Server
from contextcap.agents.mcp.servers import McpServers, servers_of_plugin
from contextcap.agents.model import Load, Uncounted
from contextcap.agents.notes import ListingSize, StartupHook
from contextcap.agents.registry import AGENTS
from contextcap.agents.skills import COLLECTION, collected_skills
from contextcap.config import Config
from contextcap.documents import Document, Library
from contextcap.repo import paths


class Installed(Agent):
    """Launched in an empty project. A subclass gives the plugin's items in `items_in`."""

    server_format: ClassVar[Format]
    """How the plugin's MCP servers are written."""
    server_files: ClassVar[tuple[str, ...]] = (".mcp.json",)
    hook_files: ClassVar[tuple[str, ...]] = ("hooks/hooks.json",)
    printing_events: ClassVar[tuple[str, ...]] = ("SessionStart", "UserPromptSubmit")

    def __init__(self, library: Library, config: Config, plugin: Published) -> None:
        super().__init__(library, config, frozenset())
        self.plugin = plugin

    @property
    def marketplace_name(self) -> str:
        """What it is installed from. Only where that reaches the request does the name matter."""
        return "local"

    def directories(self) -> set[str]:
        return set()

    def layer_key(self, launch: str) -> Any:
        return None

    def settings(self, launch: str) -> dict[str, Any]:
        return {}

    def _cost(self, document: Document) -> Uncounted:
        """Most reports give only what a plugin adds at startup."""
        return Uncounted(self.text_sent(document), self.library.count)

    def startup_hooks(self, launch: str) -> Iterator[StartupHook]:
        for path, hooks in self._configs("hooks", self.hook_files):
            for event in filter(hooks.get, self.printing_events):
                yield StartupHook(path, self.finder.line_of(path, f'"{event}"'), event)

    @cached_property
    def mcp(self) -> McpServers:
        """It reads none of the repository's own configs."""
        return McpServers(self, (), frozenset())

    def plugin_servers(self, launch: str) -> list[Server]:
        configs = self._configs("mcpServers", self.server_files)
        return servers_of_plugin(self.finder, self.server_format, self.plugin.folder, configs)

    def _configs(self, field: str, defaults: tuple[str, ...]) -> list[tuple[str, dict[str, Any]]]:
        """A field of the manifest takes the place of the default files."""
        if field in self.plugin.manifest:
            defaults = ()
        return list(configs_of(self.finder, self.plugin, field, *defaults))

    @cached_property
    def cost(self) -> PluginLoad:
        return PluginLoad(self, self.load(paths.ROOT))


class PluginLoad(Load):
    """What installing one plugin adds to each session of one agent. `directory` is its folder."""

    def __init__(self, installed: Installed, load: Load) -> None:
        folder = installed.plugin.folder
        super().__init__(
            load.agent,
            load.agent_title,
            folder,
            load.content,
            load.framing_tokens,
            lambda: load.deferred,
            installed.pointers.linked_from,
        )
        self.launch = load.launch
        self.installed = installed
        self.name = installed.plugin.name
        self.startup_hooks = load.startup_hooks
        self.unmeasured_servers = load.unmeasured_servers

    @property
    def is_lower_bound(self) -> bool:
        return super().is_lower_bound or self.installed.plugin.is_partial

    @property
    def listing(self) -> ListingSize | None:
        """None where the agent has no budget for its listing."""
        return self.installed.notes.listing

    @property
    def subject(self) -> str:
        """`the plugin kit`."""
        if self.installed.plugin.is_collection:
            return f"the collection {self.name}/"
        return f"the plugin {self.name}"

    @property
    def title(self) -> str:
        return f"{self.name} for {self.agent_title}"


def published_plugins(finder: FileFinder) -> list[PluginLoad]:
    """The cost of each plugin for each agent that it is offered to, in use here or not."""
    offers: list[tuple[type[Agent], Published]] = []
    for agent in AGENTS.values():
        if agent.plugin_format and _is_wanted(agent, finder.config):
            offers += [(agent, one) for one in find_plugins(finder, agent.plugin_format)]
    if _has_collection(finder, [plugin.folder for _, plugin in offers]):
        for agent in AGENTS.values():
            if agent.prices_collections and _is_wanted(agent, finder.config):
                offers.append((agent, Published(COLLECTION, COLLECTION)))

    loads = []
    for agent, plugin in offers:
        module = import_module(f"contextcap.agents.{agent.name}.installed")
        installed: Installed = module.INSTALLED(finder.library, finder.config, plugin)
        loads.append(installed.cost)
    _forget_skips_of_loaded_files(loads)
    return loads


def _is_wanted(agent: type[Agent], config: Config) -> bool:
    return not config.agents or agent.name in config.agents


def _has_collection(finder: FileFinder, plugin_folders: list[str]) -> bool:
    """Whether skills/ holds skills that no manifest speaks for, and that are not just for here."""
    if not finder.repository.is_folder(COLLECTION):
        return False
    if any(paths.is_within(one, COLLECTION) or one == paths.ROOT for one in plugin_folders):
        return False
    own_folders = [agent.skill_folder for agent in AGENTS.values() if agent.skill_folder]
    for skill in collected_skills(finder):
        links = [f"{folder}/{skill.folder_name}/SKILL.md" for folder in own_folders]
        if all(finder.repository.resolve(link).path != skill.document.path for link in links):
            return True
    return False


def _forget_skips_of_loaded_files(loads: list[PluginLoad]) -> None:
    """A skill that one plugin passes over is not lost if another has it."""
    loaded = {(load.agent, item.path) for load in loads for item in load.items}
    for load in loads:
        skipped = load.installed.notes.skipped
        for note in [note for note in skipped if (load.agent, note.path) in loaded]:
            del skipped[note]
