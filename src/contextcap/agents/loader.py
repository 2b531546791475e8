"""Works out what one agent loads in each launch directory.

All agents work alike in this: each directory from the root down to the launch directory adds a
layer of items, and the directories below it add theirs when a file in them is touched.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple

from contextcap.agents.finder import FileFinder
from contextcap.agents.linked import Pointers
from contextcap.agents.mcp.conventions import Format, Policy, Server
from contextcap.agents.mcp.servers import McpServers
from contextcap.agents.model import STARTUP, Item, Load, Overhead, Uncounted, distinct
from contextcap.agents.notes import StartupHook
from contextcap.config import Config, Limit
from contextcap.documents import Document, Library
from contextcap.repo import paths


class Layer(NamedTuple):
    """What one directory adds."""

    startup: list[Item]
    on_demand: list[Item]

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Layer":
        layer = cls([], [])
        for item in items:
            if item.when == STARTUP:
                layer.startup.append(item)
            else:
                layer.on_demand.append(item)
        return layer


class Loader(ABC):
    name: ClassVar[str]
    """As in `--agent`, the config and JSON. It is also the name of the agent's folder."""
    title: ClassVar[str]
    main_file: ClassVar[str | None] = None
    """The name to warn about when it is written in another letter case."""
    overhead: ClassVar[Overhead | None] = None
    limits: ClassVar[Mapping[str, Limit]] = {}
    """What the config can set under `limits.<name>`."""
    loads_deeper_files: ClassVar[bool] = True
    """Whether touching a file loads the instructions of the directories above that file."""
    mcp_formats: ClassVar[tuple[Format, ...]] = ()
    """Where two of these files define a name, the later one wins."""
    mcp_policy: ClassVar[type[Policy]] = Policy

    def __init__(self, library: Library, config: Config, settings_folders: frozenset[str]) -> None:
        """`settings_folders` has those of all agents. They hold no launch directories."""
        self.library = library
        self.repository = library.repository
        self.config = config
        self.finder = FileFinder(library, config)
        self.notes = self.finder.notes
        self.pointers = Pointers(self.finder)
        self._all_settings_folders = settings_folders
        self._layers: dict[tuple[str, Hashable], Layer] = {}

    # What an agent writes or overrides.

    @abstractmethod
    def directories(self) -> set[str]:
        """Every directory that may add something."""

    @abstractmethod
    def items_in(self, directory: str, launch: str) -> Iterable[Item]:
        """What one directory adds. It may depend on `launch` only through `layer_key`."""

    def layer_key(self, launch: str) -> Hashable:
        """Launch directories with equal keys share their layers, so each is worked out once."""
        return None

    def items_on_touch(self, directory: str, launch: str) -> Iterable[Item]:
        """What a directory below the launch directory adds once a file in it is touched."""
        layer = self.layer(directory, launch)
        return layer.startup + layer.on_demand

    def settings(self, launch: str) -> dict[str, Any]:
        """The agent's own project settings, as they apply in a launch directory."""
        return {}

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        """Of the startup items of all layers, those that remain after the agent's own limits."""
        return distinct(items)

    def framing(self, items: list[Item], launch: str) -> int:
        """The tokens that it wraps around these startup items, of which there is at least one.

        Use measured figures, and `self.library.count(absolute(path))` for a path that it names.
        """
        return 0

    def startup_hooks(self, launch: str) -> Iterable[StartupHook]:
        """The hooks that can print into its first request."""
        return ()

    def plugin_servers(self, launch: str) -> list[Server]:
        """The MCP servers that its plugins bring along."""
        return []

    def text_sent(self, document: Document) -> str:
        """As much of a file as the agent sends."""
        return document.text

    # What an agent builds with.

    def limit(self, name: str, own_setting: int | None = None) -> int:
        """Our config wins over the agent's own setting, and that over the default."""
        if own_setting is None:
            own_setting = self.limits[name].default_for(self.config)
        return self.config.limit(self.name, name, own_setting)

    def price(self, document: Document) -> int:
        return self.library.count(self.text_sent(document))

    def item(self, found_at: str, document: Document, kind: str, name: str = "") -> Item:
        """The whole file, at startup."""
        link = found_at if found_at != document.path else None
        cost = self._cost(document)
        return Item(document.path, kind, STARTUP, cost, link=link, name=name)

    def _cost(self, document: Document) -> int | Uncounted:
        return self.price(document)

    def instructions(self, directory: str, *names: str) -> list[Item]:
        """An item for each of these files that the directory has."""
        items = []
        for name in names:
            path = paths.join(directory, name)
            if document := self.finder.open(path):
                items.append(self.item(path, document, "instructions"))
        return distinct(items)

    def explain_identical_copy(self, document: Document) -> Iterator[str]:
        """For `why`, from an agent that loads only one of several files with the same text."""
        for item in self.every_item:
            if item.kind == "instructions" and self.library.open(item.path).text == document.text:
                yield f"It has the same text as {item.path}, which {self.title} loads once."

    # What the rest of the program asks.

    @cached_property
    def loads(self) -> list[Load]:
        """The root, then each directory that adds to the startup context."""
        for path in self.miscased_files():
            cause = f"its name is not {self.main_file}, and on Linux letter case matters"
            self.finder.skip(path, cause, f"Rename it to {self.main_file} with `git mv`.")
        nested = filter(self._is_launch_directory, self.directories_below(paths.ROOT))
        launches = sorted({*nested, *self.mcp.directories})
        return [self.load(directory) for directory in (paths.ROOT, *launches)]

    def load(self, launch: str) -> Load:
        layers = [self.layer(directory, launch) for directory in paths.lineage(launch)]
        startup = []
        for layer in layers:
            startup += layer.startup
        startup = self.combine(startup, launch)

        servers = self.mcp.at(launch)
        for server in servers:
            tools = Layer.of(server.items)
            layers.append(tools)
            startup += tools.startup

        find_deferred = partial(self._deferred, launch, layers, startup)
        find_linked = self.pointers.linked_from
        framing = self.framing(startup, launch) if startup else 0
        load = Load(self.name, self.title, launch, startup, framing, find_deferred, find_linked)
        load.overhead = self.overhead
        load.startup_hooks = list(self.startup_hooks(launch))
        load.unmeasured_servers = [one.server.name for one in servers if one.recording is None]
        return load

    def layer(self, directory: str, launch: str) -> Layer:
        key = (directory, self.layer_key(launch))
        if key not in self._layers:
            items: Iterable[Item] = ()
            if directory == paths.ROOT or directory in self._directories:
                items = self.items_in(directory, launch)
            self._layers[key] = Layer.of(items)
        return self._layers[key]

    def directories_below(self, launch: str) -> list[str]:
        """Those that may add something, each before those inside it."""
        return self._below.get(launch, [])

    def deferred_in(self, directory: str, launch: str) -> list[Item]:
        """What a directory below the launch directory adds, all of it on demand."""
        layer = Layer.of(self.items_on_touch(directory, launch))
        return [item.waiting_under(directory) for item in layer.startup] + layer.on_demand

    @cached_property
    def every_item(self) -> list[Item]:
        """Each thing that can load, once. It is "startup" only if it loads at the root."""
        root, *nested = self.loads
        items = [*root.content, *root.deferred]
        for load in nested:
            own = self.layer(load.directory, load.directory)
            trigger = f"when {self.title} is launched in {load.directory}/"
            items += [item.deferred(trigger) for item in own.startup]
            items += own.on_demand
        items = distinct(items)
        return items + self.pointers.linked_from(items)

    @cached_property
    def mcp(self) -> McpServers:
        return McpServers(self, self.mcp_formats, self._all_settings_folders)

    def miscased_files(self) -> list[str]:
        """Files that would be the main file, but for their letter case."""
        return self.finder.miscased(self.main_file) if self.main_file else []

    @cached_property
    def _directories(self) -> set[str]:
        return self.directories()

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        """For each directory, those beneath it that may add something."""
        below: dict[str, list[str]] = {}
        for directory in sorted(self._directories):
            for ancestor in paths.lineage(directory)[:-1]:
                below.setdefault(ancestor, []).append(directory)
        return below

    def _is_launch_directory(self, directory: str) -> bool:
        """Nobody starts an agent inside a skill or a settings folder."""
        folders = directory.split("/")
        if not self._all_settings_folders.isdisjoint(folders):
            return False
        if "skills" in folders and self.repository.exists(paths.join(directory, "SKILL.md")):
            return False
        return bool(self.layer(directory, directory).startup)

    def _deferred(self, launch: str, layers: list[Layer], startup: list[Item]) -> list[Item]:
        items = []
        for layer in layers:
            items += layer.on_demand
        if self.loads_deeper_files:
            for directory in self.directories_below(launch):
                items += self.deferred_in(directory, launch)
        loaded = {item.identity for item in startup}
        return [item for item in distinct(items) if item.identity not in loaded]
