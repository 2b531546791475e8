"""What `init` needs to know of a hook manager, and of the hooks that Git runs in this clone."""

import os
import re
from abc import ABC, abstractmethod
from typing import Any, Self

from contextcap.commands.init import yaml_list
from contextcap.commands.init.files import Step, read_existing
from contextcap.commands.init.origin import Origin
from contextcap.documents.data import MalformedData, parse_settings_json, parse_toml
from contextcap.documents.text import decode
from contextcap.errors import UnreadableFile
from contextcap.repo import Location, paths
from contextcap.repo.files import read_if_on_disk
from contextcap.repo.paths import to_system

# A merge without conflicts runs only the second.
COMMIT, MERGE = HOOKS = ("pre-commit", "pre-merge-commit")


class GitHooks:
    def __init__(self, location: Location) -> None:
        self.location = location
        self.git = location.require_git("a hook")
        self.setting = self.git.ask("config", "core.hooksPath")
        named = self.git.run("rev-parse", "--git-path", "hooks").removesuffix("\n")
        self._on_disk = os.path.realpath(os.path.join(location.root, to_system(named)))
        self.folder: str | None = None
        """The one that `core.hooksPath` names, if it is among the repository's files."""
        inside = location.path_of(self._on_disk) if self.setting else None
        if inside and inside.split("/")[0] not in (".git", paths.ROOT):
            self.folder = inside

    def script(self, hook: str) -> str:
        """Empty if Git has none to run."""
        file = os.path.realpath(os.path.join(self._on_disk, hook))
        if not os.access(file, os.X_OK):
            return ""
        return (read_if_on_disk(file) or b"").decode(errors="replace")


class Manager(ABC):
    name: str
    config_files: tuple[str, ...] = ()
    """In the order that it looks for them."""
    signature = ""
    """A pattern for the script through which Git starts it."""
    needs_hook_script = True
    """Whether its entry is `hook_script.COMMAND`. Otherwise it installs contextcap itself."""

    def __init__(self, hooks: GitHooks, path: str) -> None:
        self.hooks = hooks
        self.location = hooks.location
        self.path = path
        """Its config file, or its folder of scripts."""

    @classmethod
    def find(cls, hooks: GitHooks) -> Self | None:
        for path in cls.config_files:
            if read_existing(hooks.location, path) is not None:
                return cls(hooks, path)
        return None

    def parse(self, text: str) -> Any:
        """Parses text in the format of the config file. Raises MalformedData."""
        if self.path.endswith(".toml"):
            return parse_toml(text)
        if self.path.endswith((".json", ".jsonc")):
            return parse_settings_json(text)
        return yaml_list.parse(text)

    def config(self) -> Any:
        """None if it cannot be read, which the edit reports."""
        try:
            return self.parse(decode(read_existing(self.location, self.path) or b"").text)
        except (MalformedData, UnreadableFile):
            return None

    def is_installed(self, hook: str) -> bool:
        """Whether Git starts it for this hook."""
        return bool(re.search(self.signature, self.hooks.script(hook)))

    @abstractmethod
    def steps(self, origin: Origin, extras: str) -> list[Step]:
        """Adds the gate to both hooks."""

    @abstractmethod
    def install_commands(self) -> list[str]:
        """What makes Git start it for both hooks."""

    def conditions(self) -> list[str]:
        """Its settings under which it may skip the gate."""
        return []
