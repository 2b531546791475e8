"""What an agent declares about its settings files and its names, so that rules can check them."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple


class SettingsFile(NamedTuple):
    """A JSON or TOML file that the agent reads. Its hooks are under the key `hooks`."""

    path: str
    """Relative to a project's directory. The last name may be a pattern."""
    keys: tuple[str, ...] = ()
    """Top-level keys that are worth telling from a misspelling. It has others too."""
    misplaced: Mapping[str, str] = MappingProxyType({})
    """Top-level keys that do nothing here, each with where it belongs."""
    events: tuple[str, ...] = ()
    """Everything that may stand directly under `hooks`."""
    groups_hooks: bool = False
    """Whether an event lists groups, each with `hooks` of its own, and not the commands."""
    tools: tuple[str, ...] = ()
    """Names that the `matcher` of a tool's event has to spell exactly."""

    @property
    def holds_only_hooks(self) -> bool:
        return self.keys == ("hooks",)


class UnreadFile(NamedTuple):
    """A likely place for some settings, where the agent does not look."""

    path: str
    key: str
    """The top-level key that shows what it is meant for."""
    belongs_in: str


class Shelf(NamedTuple):
    folder: str
    kind: Literal["skill", "command", "subagent"]
    named_by: Literal["frontmatter", "path"] = "frontmatter"
    depth: int = 1
    """How many folders down a skill is found."""


class Namespace(NamedTuple):
    """Places whose files share one set of names. Of two places, the earlier wins."""

    shelves: tuple[Shelf, ...]
    consequence: str = "offers only one of them"
    """Completes "<agent> ..."."""
    is_ordered: bool = True
    """False where it is not known which place wins."""


class Conventions(NamedTuple):
    settings_files: tuple[SettingsFile, ...] = ()
    unread_files: tuple[UnreadFile, ...] = ()
    namespaces: tuple[Namespace, ...] = ()
