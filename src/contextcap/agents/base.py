"""What an agent's folder declares. `loader.py` has the methods that say what it loads."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from contextcap.agents.folder_names import of_directory
from contextcap.agents.loader import Loader
from contextcap.agents.manifests import PluginFormat
from contextcap.agents.model import Item
from contextcap.agents.notes import Overridden
from contextcap.agents.settings_files import SettingsFile, UnreadFile
from contextcap.agents.skills import SKILL_FILE, Namespace
from contextcap.agents.triggers import Triggers
from contextcap.documents import Document
from contextcap.documents.tokens.counter import CURRENT_CLAUDE
from contextcap.repo import paths

if TYPE_CHECKING:
    from contextcap.agents.launcher import Launcher

_SHARED_FILES = ("AGENTS.md", ".agents/skills", ".mcp.json")
"""Several agents read these, so they do not say which of them a team has."""


class RuleFormat(NamedTuple):
    """How an agent's rule files say which files they are for."""

    path: str
    """Of a new rule, with `{}` for its name."""
    frontmatter: str
    """Of a new rule, with `{}` for its globs."""
    scope_field: str
    always_field: str | None = None
    """The field that makes a rule load whatever its scope."""


class Model(NamedTuple):
    """The model that an agent starts with."""

    window: int
    claude_tokenizer: str = CURRENT_CLAUDE
    """The one that the Claude estimate is for."""
    name: str = ""
    """As the repository sets it, if it does."""


class Agent(Loader):
    """A loader, and the facts that rules and commands need about its agent.

    A new agent sets `name`, `title`, `own_files` and `looks_for`, and writes `directories` and
    `items_in`. Everything else has a default.
    """

    own_files: ClassVar[tuple[str, ...]]
    """Any of these, in any directory, shows that the repository uses the agent."""
    looks_for: ClassVar[str]
    """For `why`. Completes "<title> looks for ..."."""
    instruction_files: ClassVar[tuple[str, ...]] = ("AGENTS.md",)
    """Where the root's instructions for it belong. Advice names the first."""
    settings_folders: ClassVar[tuple[str, ...]] = ()
    """Folders that hold its skills and settings. Nobody launches any agent inside one.

    The first is its own. Others may read the rest.
    """

    follows_imports: ClassVar[bool] = False
    has_claude_tokenizer: ClassVar[bool] = False
    """Whether a report gives its total by that tokenizer too."""

    rule_format: ClassVar[RuleFormat | None] = None
    skill_folder: ClassVar[str | None] = None
    """Where `fit` puts a new skill."""
    finds_nested_skills: ClassVar[bool] = False
    """Whether `skill_folder` also works below the root."""

    plugin_format: ClassVar[PluginFormat | None] = None
    """With one, its folder has an `installed.py`, whose `INSTALLED` prices a published plugin."""
    prices_collections: ClassVar[bool] = False
    """Whether it stands for all agents in pricing a bare folder of skills, which names none."""

    settings_files: ClassVar[tuple[SettingsFile, ...]] = ()
    unread_files: ClassVar[tuple[UnreadFile, ...]] = ()
    namespaces: ClassVar[tuple[Namespace, ...]] = ()
    trigger_type: ClassVar[type[Triggers]] = Triggers

    @cached_property
    def triggers(self) -> Triggers:
        return self.trigger_type(self)

    @classmethod
    def launcher(cls) -> "Launcher | None":
        """What `measure` starts it by, if its folder has a `launch.py`."""
        from importlib.util import find_spec  # No check needs it.

        module = f"contextcap.agents.{cls.name}.launch"
        if find_spec(module) is None:
            return None
        launcher: Launcher = import_module(module).LAUNCHER
        return launcher

    def is_used(self) -> bool:
        has_file = any(any(self._homes_of(name)) for name in self.own_files)
        return has_file or bool(self.miscased_files())

    @cached_property
    def is_only_in_templates(self) -> bool:
        """Whether all that shows it to be in use lies in fixtures and the like."""
        if self.name in self.config.agents:
            return False
        homes = {home for name in self.own_files for home in self._homes_of(name)}
        return bool(homes) and all(of_directory(self.repository, home) for home in homes)

    def has_own_file(self, directory: str) -> bool:
        """Whether it is known to work here: by the config, or a file for it alone here or above."""
        is_named = self.name in self.config.agents
        return is_named or not self._own_homes.isdisjoint(paths.lineage(directory))

    @cached_property
    def _own_homes(self) -> set[str]:
        own = [name for name in self.own_files if name not in _SHARED_FILES]
        return {home for name in own for home in self._homes_of(name)}

    def _homes_of(self, name: str) -> Iterator[str]:
        for home in sorted(self.finder.directories_with(name)):
            if self._shows_use(paths.join(home, name)):
                yield home

    def _shows_use(self, place: str) -> bool:
        """Whether it shows the agent in use. A folder with only a README, or no skill, does not."""
        if not self.repository.is_folder(place):
            return True
        for path in self.repository.walk(place):
            name = paths.basename(path).lower()
            if name == SKILL_FILE.lower() or not self.repository.is_file(path):
                return True
            if paths.basename(place) != "skills" and not name.startswith(("readme.", ".git")):
                return True
        return False

    def ignores_imports_in(self, item: Item) -> bool:
        """Whether the file is written for this agent, and an `@` in it is only text to it."""
        return item.kind == "instructions" and not self.follows_imports

    def model(self, launch: str) -> Model:
        return Model(self.config.context_window)

    def strict_files(self) -> tuple[str, ...]:
        """The root files for which the vendor states a limit on lines."""
        return ()

    def overridden_files(self) -> Iterable[Overridden]:
        """Files that it skips in favour of another, which could import them."""
        return ()

    def advice_on_repeat(self, copies: list[Item]) -> str:
        """What to do about a file whose text the agent loads several times at startup."""
        return "Import or link it once."

    def why_skipped(self, path: str, document: Document) -> Iterable[str]:
        """Why the agent does not load this file, where its `notes` do not say. For `why`."""
        return ()

    def why_lost(self, item: Item, launch: str) -> str | None:
        """Why a launch in a subdirectory lacks this startup item. Completes "loses it ..."."""
        return None
