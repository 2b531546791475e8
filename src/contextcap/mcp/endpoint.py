"""How to reach one server, whichever agent's config says so."""

import hashlib
import json
import posixpath
from typing import NamedTuple

from contextcap.mcp import variables
from contextcap.mcp.redaction import MASK, Masker, is_credential

STDIO, HTTP, SSE, WEBSOCKET = "stdio", "http", "sse", "ws"


class Endpoint(NamedTuple):
    """Its texts are templates (see `variables`) until it is `filled`."""

    transport: str
    words: tuple[str, ...]
    """The command and its arguments, or the URL alone."""
    values: tuple[tuple[str, str], ...] = ()
    """A command's environment, or a URL's headers."""
    project: str = "."
    """The directory that the config belongs to."""
    cwd: str = "."
    """Where a command runs, from `project`."""

    def filled(self, lookup: variables.Lookup) -> "Endpoint":
        return self._replace(
            words=tuple(variables.filled(word, lookup) for word in self.words),
            values=tuple((name, variables.filled(value, lookup)) for name, value in self.values),
            cwd=variables.filled(self.cwd, lookup),
        )

    def fingerprint(self) -> str:
        """Equal for configs that reach the same tools. A new credential changes nothing.

        Snapshots store it, so a change to the recipe makes every one of them stale.
        """
        plain = self.filled(_portable)
        masker = Masker(only_named=True)
        words = [word.removeprefix("./") for word in masker.words(plain.words)]
        is_local = self.transport == STDIO
        values = sorted(
            (name if is_local else name.lower(), MASK if is_credential(name) else masker.text(text))
            for name, text in plain.values
        )
        folder = posixpath.normpath(posixpath.join(self.project, plain.cwd)) if is_local else None
        return hashlib.sha256(json.dumps([words, values, folder]).encode()).hexdigest()[:16]


def _portable(name: str, default: str | None) -> str:
    if name == variables.PROJECT_FOLDER:
        return "."
    return f"${{{name}:-{default}}}" if default and not is_credential(name) else f"${{{name}}}"
