"""The names of a repository's files, indexed for a few questions about very many paths."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable

from contextcap.repository.git import decode, encode
from contextcap.repository.paths import ROOT


class Listing:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)
        self._joined = encode("/" + "/\0/".join(self.paths) + "/\0")
        self._folded = self._joined.lower()

    def has_folder(self, path: str) -> bool:
        prefix = f"{path}/"
        at = bisect_left(self.paths, prefix)
        return at < len(self.paths) and self.paths[at].startswith(prefix)

    def children(self, folder: str) -> list[str]:
        prefix = "" if folder == ROOT else f"{folder}/"
        names = set()
        at = bisect_left(self.paths, prefix)
        while at < len(self.paths) and self.paths[at].startswith(prefix):
            name, slash, _ = self.paths[at][len(prefix) :].partition("/")
            names.add(name)
            # "0" follows "/", so this steps over everything inside a subfolder.
            at = bisect_left(self.paths, f"{prefix}{name}0", at) if slash else at + 1
        return sorted(names)

    def named(self, name: str) -> list[str]:
        """Every file and folder with this name, in any ASCII letter case."""
        needle = encode(f"/{name}/").lower()
        found = set()
        at = self._folded.find(needle)
        while at >= 0:
            end = at + len(needle) - 1
            found.add(self._joined[self._joined.rfind(b"\0", 0, at) + 2 : end])
            at = self._folded.find(needle, end)
        return sorted(map(decode, found))
