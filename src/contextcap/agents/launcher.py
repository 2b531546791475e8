"""What an agent's `launch.py` declares: how to start the real program, and to read its request."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from contextcap.agents.model import NOMINAL_CHECKOUT


class Installation(NamedTuple):
    """A plugin for the agent to install before it is launched."""

    name: str
    folder: Path
    marketplace: str
    marketplace_folder: Path
    is_collection: bool = False

    def commands(self, verb: str) -> list[list[str]]:
        """The arguments by which an agent with marketplaces installs it."""
        return [
            ["plugin", "marketplace", "add", str(self.marketplace_folder)],
            ["plugin", verb, f"{self.name}@{self.marketplace}"],
        ]


class Stage(NamedTuple):
    """Where one run takes place."""

    url: str
    """Of the stand-in API, with no path."""
    key: str
    home: Path
    root: Path
    """The repository, which the agent is to trust."""
    prompt: str
    model: str | None
    plugin: Installation | None = None

    def write(self, name: str, content: object) -> None:
        """Puts text, or anything else as JSON, in a file below the home."""
        if not isinstance(content, str):
            content = json.dumps(content)
        file = self.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, "utf-8")


class Invocation(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]
    preparations: Sequence[list[str]] = ()
    """The arguments of other runs of the program, which come first."""


class ListingForm(NamedTuple):
    """Patterns for one list of skills or the like in a request."""

    block: str
    """Its group `entries` spans them all."""
    entry: str
    """Matches where an entry begins. Its group `name` is a name or a path."""
    ending: str = ""
    """The text that closes an entry. Without one, it reaches to the next."""
    wrapper: str = ""
    """Matches what the model counts as framing within an entry."""


INDENT_AND_CHECKOUT = rf"(?m)^ +(?=<)|{NOMINAL_CHECKOUT}/"
"""The `wrapper` of a skill that is listed as XML, with its absolute path."""


class Launcher(ABC):
    """`measure` runs an agent in a copy of the repository that holds nothing it could run."""

    program: ClassVar[str]
    package: ClassVar[str]
    """On npm."""
    settings: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """By a glob for the file, the dotted keys that affect loading and can run nothing."""
    named_files: ClassVar[Mapping[str, tuple[str, ...] | None]] = {}
    """The keys in `settings`, at any depth, that hold a path from their file's folder.

    Each has the keys to keep of the TOML file that it names, or None if that file is text.
    """
    has_strict_json: ClassVar[bool] = False
    """Whether a comment or a trailing comma makes it ignore a settings file."""
    acts_on: ClassVar[tuple[str, ...]] = ()
    """Globs for where it finds things to run. Only prose is copied from there, even if imported."""
    only_lists: ClassVar[tuple[str, ...]] = ()
    """Globs for scripts among those that it reads at startup, and runs only on a tool call."""
    only_lists_in_plugin: ClassVar[tuple[str, ...]] = ()
    own_prompt: ClassVar[str | None] = None
    """A pattern for the part of its prompt that a repository can replace."""
    ambient: ClassVar[str | None] = None
    """A pattern for text that depends on the checkout and not on its instructions."""
    ambient_name: ClassVar[str] = ""
    listings: ClassVar[tuple[ListingForm, ...]] = ()

    @abstractmethod
    def prepare(self, stage: Stage) -> Invocation:
        """Sets up the home for one headless turn, with telemetry and updates switched off."""

    def is_inert(self, path: str, text: str) -> bool:
        """Whether a Markdown file can be present at startup without anything being run."""
        return True

    def inert_value(self, key: str, value: Any) -> Any:
        """The part of one of `settings` that is safe to pass on. None leaves it out."""
        return value
