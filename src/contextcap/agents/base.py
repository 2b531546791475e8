"""What all agents have in common: each directory adds a layer to those above it."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple

from contextcap.agents.finder import AGENT_FOLDERS, Finder
from contextcap.agents.mcp_servers import McpServers
from contextcap.agents.model import ON_DEMAND, STARTUP, TITLES, Item, Load, distinct
from contextcap.agents.notes import Notes
from contextcap.config import Config
from contextcap.documents import Document, Library
from contextcap.repository import paths


class Layer(NamedTuple):
    startup: list[Item]
    on_demand: list[Item]

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Layer":
        layer = cls([], [])
        for item in items:
            (layer.startup if item.when == STARTUP else layer.on_demand).append(item)
        return layer


class Agent(ABC):
    name: ClassVar[str]
    own_files: ClassVar[tuple[str, ...]]
    """Any of these, in any directory, shows that the repository uses the agent."""
    main_file: ClassVar[str | None] = None
    """The name to warn about when it is written in another letter case."""
    loads_deeper_files: ClassVar[bool] = True

    def __init__(self, library: Library, config: Config) -> None:
        self.library = library
        self.repository = library.repository
        self.config = config
        self.notes = Notes()
        self.finder = Finder(library, config, self.notes)
        self._layers: dict[tuple[str, Hashable], Layer] = {}

    @abstractmethod
    def directories(self) -> set[str]:
        """Every directory that may add something."""

    @abstractmethod
    def items_in(self, directory: str, launch: str) -> Iterable[Item]:
        """What one directory adds. It may depend on `launch` only through `variant`."""

    def variant(self, launch: str) -> Hashable:
        """Equal for launch directories that see the same layers."""
        return None

    def settings(self, launch: str) -> dict[str, Any]:
        """The agent's own project settings, as they apply in a launch directory."""
        return {}

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        """The startup items that remain after the agent's own limits."""
        return distinct(items)

    def price(self, document: Document) -> int:
        return self.library.count(document.text)

    @property
    def title(self) -> str:
        return TITLES[self.name]

    def is_used(self) -> bool:
        return bool(self.finder.holders(*self.own_files) or self._miscased())

    def _miscased(self) -> list[str]:
        return self.finder.miscased(self.main_file) if self.main_file else []

    def item(self, found_at: str, document: Document, kind: str, trigger: str = "") -> Item:
        """With a `trigger`, the item is on demand."""
        link = found_at if found_at != document.path else None
        when = ON_DEMAND if trigger else STARTUP
        return Item(document.path, kind, when, self.price(document), link=link, trigger=trigger)

    def instructions(self, directory: str, *names: str) -> list[Item]:
        places = (paths.join(directory, name) for name in names)
        return distinct(
            self.item(place, document, "instructions")
            for place in places
            if (document := self.finder.open(place))
        )

    def layer(self, directory: str, launch: str) -> Layer:
        key = (directory, self.variant(launch))
        if key not in self._layers:
            has_any = directory == paths.ROOT or directory in self._directories
            self._layers[key] = Layer.of(self.items_in(directory, launch) if has_any else ())
        return self._layers[key]

    @cached_property
    def _directories(self) -> set[str]:
        return self.directories()

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        below: dict[str, list[str]] = {}
        for directory in sorted(self._directories):
            for ancestor in paths.lineage(directory)[:-1]:
                below.setdefault(ancestor, []).append(directory)
        return below

    @cached_property
    def mcp(self) -> McpServers:
        return McpServers(self)

    @cached_property
    def loads(self) -> list[Load]:
        """The root, then each directory that adds to the startup context."""
        for path in self._miscased():
            cause = f"its name is not {self.main_file}, and on Linux letter case matters"
            self.finder.shadow(path, cause, f"Rename it to {self.main_file} with `git mv`.")
        nested = filter(self._is_launch_directory, self._below.get(paths.ROOT, []))
        launches = sorted({*nested, *self.mcp.directories})
        return [self.load(directory) for directory in (paths.ROOT, *launches)]

    def _is_launch_directory(self, directory: str) -> bool:
        """Nobody starts an agent inside a skill or a settings folder."""
        folders = directory.split("/")
        is_skill = "skills" in folders and self.repository.exists(paths.join(directory, "SKILL.md"))
        return (
            AGENT_FOLDERS.isdisjoint(folders)
            and not is_skill
            and bool(self.layer(directory, directory).startup)
        )

    def load(self, launch: str) -> Load:
        layers = [self.layer(directory, launch) for directory in paths.lineage(launch)]
        startup = self.combine([item for layer in layers for item in layer.startup], launch)
        servers = self.mcp.at(launch)
        layers.append(tools := Layer.of(item for server in servers for item in server.items))
        startup = [*startup, *tools.startup]
        load = Load(self.name, launch, startup, partial(self._on_demand, launch, layers, startup))
        load.unmeasured_servers = [one.server.name for one in servers if one.recording is None]
        return load

    def _on_demand(self, launch: str, layers: list[Layer], startup: list[Item]) -> list[Item]:
        items = [item for layer in layers for item in layer.on_demand]
        for directory in self._below.get(launch, []) if self.loads_deeper_files else []:
            deeper = self.layer(directory, launch)
            trigger = f"when a file under {directory}/ is touched"
            items += [
                item._replace(when=ON_DEMAND, trigger=trigger, scope=directory)
                for item in deeper.startup
            ]
            items += deeper.on_demand
        loaded = {item.identity for item in startup}
        return [item for item in distinct(items) if item.identity not in loaded]

    @cached_property
    def every_item(self) -> list[Item]:
        """Each thing that can load, once. It is "startup" only if it loads at the root."""
        root, *nested = self.loads
        items = root.items
        for load in nested:
            own = self.layer(load.directory, load.directory)
            trigger = f"when {self.title} is launched in {load.directory}/"
            items += [item._replace(when=ON_DEMAND, trigger=trigger) for item in own.startup]
            items += own.on_demand
        return distinct(items)

    def without_identical_copies(self, items: list[Item]) -> list[Item]:
        """For agents that load instruction files with the same content once."""
        first: dict[object, Item] = {}
        for item in distinct(items):
            is_file = item.kind == "instructions"
            first.setdefault(self.library.open(item.path).text if is_file else item.identity, item)
        return list(first.values())
