"""Everything that the chosen agents load from one view of a repository."""

from collections.abc import Collection
from functools import cached_property

from contextcap.agents.base import Agent
from contextcap.agents.claude import Claude
from contextcap.agents.codex import Codex
from contextcap.agents.copilot import Copilot
from contextcap.agents.cursor import Cursor
from contextcap.agents.finder import Finder
from contextcap.agents.gemini import Gemini
from contextcap.agents.model import STARTUP, Item, Load
from contextcap.agents.notes import Notes
from contextcap.agents.skills import Skill, published_skills
from contextcap.config import Config
from contextcap.documents import Document, Library
from contextcap.repository import paths

AGENTS: tuple[type[Agent], ...] = (Claude, Codex, Gemini, Cursor, Copilot)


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


class Survey:
    def __init__(self, library: Library, config: Config, also: Collection[str] = ()) -> None:
        """`also` names agents to survey even if this view has no files for them."""
        self.library = library
        self.repository = library.repository
        self.config = config
        everyone = [agent(library, config) for agent in AGENTS]
        self.agents = [
            agent
            for agent in everyone
            if agent.name in (*config.agents, *also) or (not config.agents and agent.is_used())
        ]
        for agent in self.agents:
            agent.layer(paths.ROOT, paths.ROOT)  # So that a shared cause is told from the root.
        self.loads = [load for agent in self.agents for load in agent.loads]
        self.files = self._context_files()
        self.own_notes = Notes()
        """What was noticed outside any agent's load."""
        self.skills = self._skills()
        """Every skill that is loaded or published, by its real path."""

    def _context_files(self) -> dict[str, ContextFile]:
        files: dict[str, ContextFile] = {}
        for agent in self.agents:
            for item in agent.every_item:
                if item.is_text:
                    if item.path not in files:
                        files[item.path] = ContextFile(self.library.open(item.path))
                    files[item.path].items[agent.name] = item
        return files

    def _skills(self) -> dict[str, Skill]:
        finder = Finder(self.library, self.config, self.own_notes)
        skills = {skill.document.path: skill for skill in published_skills(finder)}
        for reading in (reading for agent in self.agents for reading in agent.notes.skills):
            skills.setdefault(reading.path, Skill(reading.path, self.library.open(reading.path)))
        return dict(sorted(skills.items()))

    @cached_property
    def documents(self) -> dict[str, Document]:
        """Context files and skills together."""
        loaded = {path: file.document for path, file in self.files.items()}
        return loaded | {path: skill.document for path, skill in self.skills.items()}

    def agents_loading(self, path: str) -> tuple[str, ...]:
        return tuple(self.files[path].items) if path in self.files else ()

    def import_line(self, source: str, target: str) -> int:
        references = (r for agent in self.agents for r in agent.notes.references)
        matching = (r.mention.line for r in references if (r.source, r.target) == (source, target))
        return next(matching, 1)

    def is_vendored(self, path: str) -> bool:
        """MVTT installs and updates its own skills, so advice on their style helps nobody."""
        return paths.basename(paths.parent(path)).startswith("mvt-") and any(
            self.repository.is_folder(root) for root in (".mvtt", ".ai-agents")
        )

    @cached_property
    def _by_place(self) -> dict[tuple[str, str], Load]:
        return {(load.agent, load.directory): load for load in self.loads}

    def nearest_load(self, agent: str, directory: str) -> Load | None:
        """What the agent loads when launched in any directory, or None if it is not checked."""
        places = ((agent, above) for above in reversed(paths.lineage(directory)))
        return next(filter(None, map(self._by_place.get, places)), None)

    def parent_of(self, load: Load) -> Load | None:
        if load.directory == paths.ROOT:
            return None
        return self.nearest_load(load.agent, paths.parent(load.directory))

    def status(self, load: Load) -> str:
        return self.config.for_directory(load.directory).startup.status(load.startup_tokens)
