"""A server's config with its variables filled in: once to use, and once to show."""

import os
import re
import shlex
from collections.abc import Mapping

from contextcap.mcp.endpoint import STDIO, Endpoint
from contextcap.mcp.redaction import Masker, is_credential
from contextcap.mcp.secrets import Secrets
from contextcap.mcp.variables import PROJECT_FOLDER, reference
from contextcap.wording import listed


class Launch:
    def __init__(self, endpoint: Endpoint, root: str, environment: Mapping[str, str]) -> None:
        project = os.path.normpath(os.path.join(root, endpoint.project))
        self._environment = environment
        self._built_in = {
            PROJECT_FOLDER: project,
            "workspaceFolderBasename": os.path.basename(project),
            "userHome": os.path.expanduser("~"),
            "pathSeparator": os.sep,
        }
        self._defaults = dict(endpoint.defaults)
        self._read: dict[str, str] = {}
        self._unset: set[str] = set()
        self._shown = endpoint.filled(self._value_to_show)
        filled = endpoint.filled(self._value_to_use)
        self.transport = endpoint.transport
        self.words = filled.words
        self.cwd = os.path.join(project, filled.cwd)
        self.headers = {name: value.strip() for name, value in filled.values if value.strip()}
        self.environment = {**environment, **dict(filled.values)}
        """A command inherits the user's environment, as it does from an agent."""
        values = [*filled.values, *self._read.items()]
        self.secrets = Secrets(filled.words, values, environment.items())

    def _value_to_use(self, name: str, default: str | None) -> str:
        if name in self._built_in:
            return self._built_in[name]
        default = self._defaults.get(name, default)
        value = self._environment.get(name)
        if not value and default is not None:
            return default
        if value is None:
            self._unset.add(name)
            return reference(name)
        self._read[name] = value
        return value

    def _value_to_show(self, name: str, default: str | None) -> str:
        if name in self._built_in:
            return self._built_in[name]
        default = self._defaults.get(name, default)
        if not default or self._environment.get(name) or is_credential(name):
            return reference(name)
        return default

    def description(self) -> list[str]:
        """What would run or be reached, with no secret and no value from the environment."""
        shown = self._shown
        words = Masker().words(shown.words)
        names = listed(name for name, _ in shown.values)
        if self.transport == STDIO:
            lines = [f"run: {' '.join(map(_quoted, words))}"]
            directory = os.path.normpath(os.path.join(shown.project, shown.cwd))
            if directory != ".":
                lines.append(f"in: {directory}")
            if names:
                lines.append(f"with the variables: {names}")
        else:
            lines = [f"connect to: {words[0]}"]
            if names:
                lines.append(f"with the headers: {names}")
        if self._read:
            lines.append(f"filled in from your environment: {listed(sorted(self._read))}")
        if self._unset:
            lines.append(f"not set in your environment: {listed(sorted(self._unset))}")
        return lines


def _quoted(word: str) -> str:
    """Only to show where an argument ends: no shell ever reads it."""
    if not word or re.search(r"[\s'\"]", word):
        return shlex.quote(word)
    return word
