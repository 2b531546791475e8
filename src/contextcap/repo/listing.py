"""A sorted list of a repository's paths, for quick look-ups by folder and by name."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from contextcap.repo.paths import ROOT
from contextcap.repo.paths import prefix as folder_prefix


class Listing:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)

    def has_folder(self, path: str) -> bool:
        prefix = f"{path}/"
        at = bisect_left(self.paths, prefix)
        return at < len(self.paths) and self.paths[at].startswith(prefix)

    def below(self, folder: str) -> list[str]:
        if folder == ROOT:
            return self.paths
        first = bisect_left(self.paths, f"{folder}/")
        return self.paths[first : bisect_left(self.paths, f"{folder}0", first)]  # "0" follows "/".

    def children(self, folder: str) -> list[str]:
        prefix = folder_prefix(folder)
        names = set()
        at = bisect_left(self.paths, prefix)
        while at < len(self.paths) and self.paths[at].startswith(prefix):
            name, slash, _ = self.paths[at][len(prefix) :].partition("/")
            names.add(name)
            if slash:
                # "0" follows "/", so this steps over everything inside a subfolder.
                at = bisect_left(self.paths, f"{prefix}{name}0", at)
            else:
                at += 1
        return sorted(names)

    def has_match(self, folder: str, pattern: str) -> bool:
        """Whether a file or folder fits a pattern: at any depth, and in any letter case."""
        from contextcap.repo import globs

        pattern = pattern.lower()
        # Few paths hold the pattern's plain parts, and that is far quicker to test.
        plain_parts = re.split(r"\[[^\]]*\]|[*?\\]", f"/{pattern}/")
        longest = max(plain_parts, key=len)
        # Brackets may be a character class, or part of a name such as Next.js's `[id]`.
        spellings = {pattern, re.sub(r"(?<!\\)\[", r"\\[", pattern)}
        widened = [f"**/{one}{rest}" for one in spellings for rest in ("", "/**")]
        for path in self.below(folder):
            lowered = path.lower()
            enclosed = f"/{lowered}/"
            if longest not in enclosed or not all(part in enclosed for part in plain_parts):
                continue
            if globs.matches(lowered, widened):
                return True
        return False

    def has_name(self, name: str) -> bool:
        return name.lower() in self._by_name

    def named(self, ending: str) -> list[str]:
        """Every file and folder whose last names are these, in any letter case."""
        ending = f"/{ending.lower()}"
        same_name = self._by_name.get(ending.rpartition("/")[2], ())
        return sorted({path for path in same_name if f"/{path.lower()}".endswith(ending)})

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The files and the folders above them, by their last name in lower case."""
        index = defaultdict(list)
        seen = {""}
        level: Collection[str] = self.paths
        while level:
            folders = set()
            for path in level:
                folder, _, name = path.rpartition("/")
                index[name.lower()].append(path)
                folders.add(folder)
            level = folders - seen
            seen |= folders
        return index
