"""Applies .gitignore files without Git, so that it works on any view and outside a repository."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from contextcap.repo import paths
from contextcap.repo.git import decode


class Ignores:
    def __init__(self, read_if_present: Callable[[str], bytes | None]) -> None:
        self._read = read_if_present
        self._by_directory: dict[str, list[_Pattern]] = {}
        self._folders: dict[str, bool] = {}

    def _patterns_in(self, directory: str) -> list[_Pattern]:
        if directory not in self._by_directory:
            text = decode(self._read(paths.join(directory, ".gitignore")) or b"")
            lines = text.removeprefix("\ufeff").splitlines()
            patterns = [_Pattern(line) for line in lines if line and not line.startswith("#")]
            self._by_directory[directory] = patterns
        return self._by_directory[directory]

    def matches(self, path: str, *, is_folder: bool) -> bool:
        """Whether this very path is ignored. The last pattern of the nearest file decides."""
        for directory in reversed(paths.lineage(paths.parent(path))):
            inside = path.removeprefix(paths.prefix(directory))
            for pattern in reversed(self._patterns_in(directory)):
                if pattern.literal in inside and pattern.matches(inside, is_folder):
                    return pattern.ignores
        return False

    def covers(self, path: str) -> bool:
        """Whether the file, or a folder above it, is ignored."""
        folders = paths.lineage(paths.parent(path))[1:]
        is_in_ignored_folder = any(map(self._ignores_folder, folders))
        return is_in_ignored_folder or self.matches(path, is_folder=False)

    def _ignores_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            self._folders[folder] = self.matches(folder, is_folder=True)
        return self._folders[folder]


class _Pattern:
    def __init__(self, line: str) -> None:
        self.ignores = not line.startswith("!")
        self._needs_folder = line.rstrip(" ").endswith("/")
        self._line = line.rstrip(" ").removesuffix("/") if self._needs_folder else line
        plain_start = line.partition("[")[0].partition("\\")[0]
        self.literal = max(re.split("[*?/!]", plain_start), key=len).strip()
        """Every match holds it. Few paths do, so few patterns are ever compiled."""

    def matches(self, path: str, is_folder: bool) -> bool:
        if (self._needs_folder and not is_folder) or self._expression is None:
            return False
        # pathspec also matches what lies inside a named folder, and marks that with a group.
        found = self._expression.search(path)
        return found is not None and not any(found.groupdict().values())

    @cached_property
    def _expression(self) -> re.Pattern[str] | None:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        try:
            expression, _ = GitIgnoreSpecPattern.pattern_to_regex(self._line)
            return None if expression is None else re.compile(expression)
        except (ValueError, re.error):  # Git skips a malformed pattern too.
            return None
