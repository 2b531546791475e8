"""Everything that the chosen agents load from one view of a repository."""

from collections.abc import Callable, Collection, Hashable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from contextcap.agents.base import Agent
from contextcap.agents.cut_off import cut_of, overflows
from contextcap.agents.finder import FileFinder
from contextcap.agents.installed import PluginLoad, published_plugins
from contextcap.agents.linked import Pointers
from contextcap.agents.model import LINKED, STARTUP, Item, Load
from contextcap.agents.notes import Cut
from contextcap.agents.registry import AGENTS, settings_folders
from contextcap.agents.skills import SKILL_FILE, Skill, published_skills
from contextcap.agents.unread import note_unread
from contextcap.config import Budget, Config
from contextcap.config.settings import BORDERLINE, OVERSIZED, STATUSES
from contextcap.documents import Document, Library
from contextcap.repo import paths
from contextcap.repo.sources import SUBMODULE

Value = TypeVar("Value")


class ContextFile:
    """A file whose own text some agent can load, with each agent's item for it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.items: dict[str, Item] = {}

    @property
    def at_startup(self) -> dict[str, Item]:
        """By agent, for those that load it when launched at the root."""
        return {agent: item for agent, item in self.items.items() if item.when == STARTUP}


class LinkedDocument(NamedTuple):
    """A document that the context points to, and that no agent loads by itself."""

    document: Document
    item: Item
    """Its `chain` is the most direct way to it."""
    agents: tuple[str, ...]
    """Empty where only a published skill leads to it."""
    is_named_at_startup: bool
    """Whether the startup text of some launch directory names it, and not only an index."""

    @property
    def is_reference(self) -> bool:
        """Whether it lies in the folder of the skill that leads to it."""
        source = self.item.chain[0]
        is_skill = paths.basename(source) == SKILL_FILE
        return is_skill and paths.is_within(self.item.path, paths.parent(source))


class Survey:
    """The loads of the chosen agents, and the context files and skills behind them."""

    def __init__(self, library: Library, config: Config, also: Collection[str] = ()) -> None:
        """`also` names agents to survey even if this view has no files for them."""
        self.library = library
        self.repository = library.repository
        self.config = config
        self._remembered: dict[Hashable, Any] = {}
        self._finder = FileFinder(library, config)
        self.own_notes = self._finder.notes
        """What was noticed outside any agent's load."""
        self.agents = self._choose_agents(also)
        for agent in self.agents:
            # The root goes first, so that a note which many directories share names the root.
            agent.layer(paths.ROOT, paths.ROOT)
        self.loads = [load for agent in self.agents for load in agent.loads]
        self.plugins = published_plugins(self._finder)
        """What each plugin that the repository publishes adds for each agent it is offered to."""
        self.readers = [*self.agents, *(load.installed for load in self.plugins)]
        """All that took notes: the agents here, and each as it is with one plugin installed."""
        published = list(published_skills(self._finder))  # Early, so that they are parsed ahead.
        self.files = self._context_files()
        for agent in self.agents:
            note_unread(agent)
        self.skills = self._find_skills(published)
        """Every skill that is loaded or published, by its real path."""
        self.linked = self._linked_documents()
        """They are in neither `files` nor `documents`, since few rules apply to them."""
        self._note_submodules()

    def _choose_agents(self, also: Collection[str]) -> list[Agent]:
        return chosen_agents(self.library, self.config, also)

    def _context_files(self) -> dict[str, ContextFile]:
        files: dict[str, ContextFile] = {}
        for agent in self.agents:
            for item in agent.every_item:
                if not item.is_text:
                    continue
                if item.path not in files:
                    files[item.path] = ContextFile(self.library.open(item.path))
                files[item.path].items[agent.name] = item
        return files

    def _find_skills(self, published: list[Skill]) -> dict[str, Skill]:
        skills = {skill.document.path: skill for skill in published}
        for agent in self.readers:
            for reading in agent.notes.skills:
                if reading.path not in skills:
                    skills[reading.path] = Skill(reading.path, self.library.open(reading.path))
        return dict(sorted(skills.items()))

    def _linked_documents(self) -> dict[str, LinkedDocument]:
        ways: dict[str, list[Item]] = {}
        agents: dict[str, list[str]] = {}
        named_at_startup: set[str] = set()
        for agent in self.agents:
            for item in agent.every_item:
                if item.kind == LINKED:
                    ways.setdefault(item.path, []).append(item)
                    agents.setdefault(item.path, []).append(agent.name)
            for item in {item for load in agent.loads for item in load.content if item.is_text}:
                named_at_startup.update(agent.pointers.named_by(item))
        published = [Item(path, "skill", STARTUP, 0) for path in self.skills.keys() - self.files]
        for item in Pointers(self._finder).linked_from(sorted(published)):
            # Any other path in a published skill is one of the project that installs it.
            if paths.is_within(item.path, paths.parent(item.chain[0])):
                ways.setdefault(item.path, []).append(item)

        linked = {}
        for path in sorted(ways.keys() - self.documents):
            linked[path] = LinkedDocument(
                self.library.open(path),
                min(ways[path], key=lambda item: len(item.chain)),
                tuple(agents.get(path, ())),
                path in named_at_startup,
            )
        return linked

    def _note_submodules(self) -> None:
        """A submodule in the place of `.claude/` or the like is noted even with no agent in use."""
        for name in sorted(settings_folders()):
            for path in self.repository.named(name):
                if self.repository.resolve(path).kind == SUBMODULE:
                    self._finder.leads_somewhere(path)

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """For what several rules derive from this survey."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        value: Value = self._remembered[key]
        return value

    def agent(self, name: str) -> Agent:
        """Also one that is not surveyed, as when a change removes the last of its files."""
        for agent in self.agents:
            if agent.name == name:
                return agent
        make = partial(AGENTS[name], self.library, self.config, settings_folders())
        return self.remember((Agent, name), make)

    @cached_property
    def documents(self) -> dict[str, Document]:
        """Context files and skills together."""
        loaded = {path: file.document for path, file in self.files.items()}
        for load in self.plugins:
            loaded |= {i.path: self.library.open(i.path) for i in load.content if i.is_text}
        return loaded | {path: skill.document for path, skill in self.skills.items()}

    @cached_property
    def documents_and_linked(self) -> dict[str, Document]:
        return self.documents | {path: linked.document for path, linked in self.linked.items()}

    @cached_property
    def plugin_prompts(self) -> dict[str, Document]:
        """The commands and subagents of published plugins. They speak of another project."""
        texts = {item.path for load in self.plugins for item in load.on_demand if item.is_text}
        others = sorted(texts - self.documents_and_linked.keys())
        return {path: self.library.open(path) for path in others}

    def parsed_settings(self) -> dict[str, tuple[str, ...]]:
        """The settings files and manifests that were read, each with the agents that read it."""
        agents: dict[str, dict[str, None]] = {}
        for path in self._finder.parsed:
            agents[self.repository.resolve(path).path] = {}
        for agent in self.readers:
            for path in agent.finder.parsed:
                agents.setdefault(self.repository.resolve(path).path, {})[agent.name] = None
        paths_kept = [path for path in sorted(agents) if not self.config.is_excluded(path)]
        return {path: tuple(agents[path]) for path in paths_kept}

    def agents_loading(self, path: str) -> tuple[str, ...]:
        if path in self.linked:
            return self.linked[path].agents
        return tuple(self.files[path].items) if path in self.files else ()

    def import_line(self, source: str, target: str) -> int:
        for agent in self.readers:
            for reference in agent.notes.references:
                if reference.source == source and reference.target == target:
                    return reference.mention.line
        return 1

    @cached_property
    def _by_place(self) -> dict[tuple[str, str], Load]:
        return {(load.agent, load.directory): load for load in self.loads}

    def nearest_load(self, agent: str, directory: str, plugin: str = "") -> Load | None:
        """What the agent loads when launched in any directory, or None if it is not checked.

        With the name of a plugin in that directory: what installing it adds.
        """
        if plugin:
            alike = (one for one in self.plugins if (one.agent, one.name) == (agent, plugin))
            return next((one for one in alike if one.directory == directory), None)
        for above in reversed(paths.lineage(directory)):
            if load := self._by_place.get((agent, above)):
                return load
        return None

    def parent_of(self, load: Load) -> Load | None:
        """The same agent's load in the nearest launch directory above."""
        if load.directory == paths.ROOT or isinstance(load, PluginLoad):
            return None
        return self.nearest_load(load.agent, paths.parent(load.directory))

    def agent_of(self, load: Load) -> Agent:
        """The one that has the notes on this load."""
        return load.installed if isinstance(load, PluginLoad) else self.agent(load.agent)

    def budget(self, load: Load) -> Budget:
        settings = self.config.for_directory(load.directory)
        return settings.plugin if isinstance(load, PluginLoad) else settings.startup

    def budget_status(self, load: Load) -> str:
        return self.budget(load).status(load.startup_tokens)

    def cut(self, load: Load) -> Cut | None:
        return cut_of(self.agent_of(load), load)

    def overflows(self, load: Load) -> bool:
        return overflows(self.agent_of(load), load)

    def status(self, load: Load) -> str:
        """The status of its total. A total that is small because text is cut off is not healthy.

        Reports use the gate's status, which also knows the other limits.
        """
        statuses = [self.budget_status(load)]
        if cut := self.cut(load):
            statuses.append(OVERSIZED if cut.is_certain else BORDERLINE)
        if self.overflows(load):
            statuses.append(BORDERLINE)
        return max(statuses, key=STATUSES.index)


class Scope:
    """The part of a survey that a run is about: one directory, and all below it."""

    def __init__(self, survey: Survey, directory: str) -> None:
        self.survey = survey
        self.directory = directory
        self.lineage = paths.lineage(directory)
        self.loads = self._loads()
        """Each agent's load when launched in the directory, and those below it."""
        self.plugins = [load for load in survey.plugins if self._has_part_of(load)]

    def _has_part_of(self, plugin: PluginLoad) -> bool:
        return self.holds(plugin.directory) or any(self.holds(one.path) for one in plugin.content)

    def _loads(self) -> list[Load]:
        if self.is_everything:
            return self.survey.loads
        loads = []
        for agent in self.survey.agents:
            within = [load for load in agent.loads if self.holds(load.directory)]
            if not within or within[0].directory != self.directory:
                loads.append(agent.load(self.directory))
            loads += within
        return loads

    @property
    def is_everything(self) -> bool:
        return self.directory == paths.ROOT

    def holds(self, path: str) -> bool:
        return paths.is_within(path, self.directory)

    @cached_property
    def loaded_paths(self) -> set[str]:
        return {item.path for load in self.loads for item in load.items}

    @cached_property
    def startup_paths(self) -> set[str]:
        return {item.path for load in self.loads for item in load.startup}

    def heirs(self, directory: str, path: str, agents: tuple[str, ...]) -> list[Load]:
        """These agents' loads in the scope's directory that inherit `path` from `directory`."""
        if directory not in self.lineage:
            return []
        heirs = []
        for load in self.loads:
            is_launched_here = load.directory == self.directory and load.agent in agents
            if is_launched_here and any(item.path == path for item in load.startup):
                heirs.append(load)
        return heirs


def every_agent(library: Library, config: Config) -> list[Agent]:
    return [agent(library, config, settings_folders()) for agent in AGENTS.values()]


def chosen_agents(library: Library, config: Config, also: Collection[str] = ()) -> list[Agent]:
    """Those that the config names or, if it names none, those that the repository uses."""
    everyone = every_agent(library, config)
    named = {*config.agents, *also}
    if config.agents:
        return [agent for agent in everyone if agent.name in named]
    return [agent for agent in everyone if agent.name in named or agent.is_used()]
