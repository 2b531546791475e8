"""Fills in a server's variables from the user's environment, and describes it without them."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from contextcap.agents.mcp.config import PROJECT_FOLDER, STDIO, Endpoint, reference
from contextcap.agents.mcp.fingerprint import is_credential
from contextcap.agents.mcp.secrets import Secrets
from contextcap.documents.redacted_commands import LEFT_OUT, harmless_words
from contextcap.wording import listed


class Launch:
    """All that is needed to start or reach one server. `is_file` takes a path from `root`."""

    def __init__(
        self,
        endpoint: Endpoint,
        root: str,
        environment: Mapping[str, str],
        is_file: Callable[[str], bool],
    ) -> None:
        self._root = root
        self._is_file = is_file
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
        # A program's name is no secret, unless it is a whole command line in one string.
        given = filled.words
        if self.transport == STDIO and not re.search(r"\s", given[0]):
            given = given[1:]
        private = [word for word in given if not self._file_name(word)]
        self.secrets = Secrets(private, values, environment.items())

    def _file_name(self, word: str) -> str | None:
        """The path from the root, if the word names a file of the repository."""
        path = os.path.normpath(os.path.join(self.cwd, word))
        root = os.path.join(os.path.normpath(self._root), "")
        name = path.removeprefix(root).replace(os.sep, "/")
        return name if path.startswith(root) and self._is_file(name) else None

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

    def description(self, *, in_full: bool) -> list[str]:
        """What would run or be reached, with no value from the environment.

        `in_full` is for a person who must approve it. Without that it is fit for a public log.
        """
        shown = self._shown
        names = listed(name for name, _ in shown.values)
        if self.transport == STDIO:
            words = shown.words if in_full else harmless_words(shown.words, self._file_name)
            lines = [f"run: {' '.join(map(_quoted, words))}"]
            directory = os.path.normpath(os.path.join(shown.project, shown.cwd))
            if directory != ".":
                lines.append(f"in: {directory}")
            if names:
                lines.append(f"with the variables: {names}")
        else:
            lines = [f"connect to: {shown.words[0] if in_full else _origin(shown.words[0])}"]
            if names:
                lines.append(f"with the headers: {names}")
        if self._read:
            lines.append(f"filled in from your environment: {listed(sorted(self._read))}")
        if self._unset:
            lines.append(f"not set in your environment: {listed(sorted(self._unset))}")
        return lines


def _origin(url: str) -> str:
    """Only the scheme and the host, since a login, a path and a query can each hold a key."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return LEFT_OUT
    # A slash in a password makes the user's name look like the host.
    if not parts.netloc or "@" in parts.path + parts.query + parts.fragment:
        return LEFT_OUT
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/{LEFT_OUT}"


def _quoted(word: str) -> str:
    """Quotes a word to show where it ends. No shell ever reads it."""
    if not word or re.search(r"[\s'\"]", word):
        return shlex.quote(word)
    return word
