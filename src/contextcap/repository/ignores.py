"""The repository's own .gitignore files. Personal excludes would differ between machines."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from contextcap.repository import paths
from contextcap.repository.git import decode


class Ignores:
    def __init__(self, read_if_present: Callable[[str], bytes | None]) -> None:
        self._read = read_if_present
        self._specs: dict[str, GitIgnoreSpec] = {}

    def _spec(self, directory: str) -> GitIgnoreSpec:
        if directory not in self._specs:
            text = decode(self._read(paths.join(directory, ".gitignore")) or b"")
            patterns: list[GitIgnoreSpecPattern] = []
            for line in text.removeprefix("\ufeff").splitlines():
                # Git skips a malformed pattern too.
                with contextlib.suppress(ValueError, re.error):
                    patterns += GitIgnoreSpec.from_lines([line]).patterns
            self._specs[directory] = GitIgnoreSpec(patterns)
        return self._specs[directory]

    def names(self, path: str, *, is_folder: bool) -> bool:
        """Whether a pattern names this very path. The nearest file decides."""
        for directory in reversed(paths.lineage(paths.parent(path))):
            inside = path if directory == paths.ROOT else path[len(directory) + 1 :]
            verdict = self._spec(directory).check_file(inside + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False

    def covers(self, path: str) -> bool:
        folders = paths.lineage(paths.parent(path))[1:]
        return any(self.names(folder, is_folder=True) for folder in folders) or self.names(
            path, is_folder=False
        )
