"""The names of a repository's files, indexed for a few questions about very many paths."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice

from contextcap.repository.git import decode, encode
from contextcap.repository.paths import prefix as folder_prefix

_MARKDOWN = (".md", ".MD", ".Md", ".mD")
# Indexing the paths by name takes about as long as this many searches.
_SEARCHES_BEFORE_INDEX = 25


class Listing:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)
        self._searches: dict[bool, _NameSearch] = {}

    def has_folder(self, path: str) -> bool:
        prefix = f"{path}/"
        at = bisect_left(self.paths, prefix)
        return at < len(self.paths) and self.paths[at].startswith(prefix)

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
        from contextcap.repository import globs

        pattern = pattern.lower()
        prefix = folder_prefix(folder)
        # Few paths hold the pattern's plain parts, and that is far quicker to test.
        plain_parts = re.split(r"\[[^\]]*\]|[*?\\]", f"/{pattern}/")
        longest = max(plain_parts, key=len)
        # A folder's name in brackets, as web frameworks have, is mostly meant as it is written.
        spellings = {pattern, re.sub(r"(?<!\\)\[", r"\\[", pattern)}
        widened = [f"**/{one}{rest}" for one in spellings for rest in ("", "/**")]
        for path in islice(self.paths, bisect_left(self.paths, prefix), None):
            if not path.startswith(prefix):
                break
            lowered = path.lower()
            enclosed = f"/{lowered}/"
            if longest not in enclosed or not all(part in enclosed for part in plain_parts):
                continue
            if globs.matches(lowered, widened):
                return True
        return False

    def named(self, name: str) -> list[str]:
        """Every path with this name, in any ASCII letter case. A Markdown name means a file."""
        # Agents' files are hidden or Markdown, and those are few among a repository's paths.
        is_usual = name.startswith(".") or name.endswith(_MARKDOWN)
        if is_usual not in self._searches:
            searched = self.paths
            if is_usual:
                searched = [
                    p for p in searched if p.endswith(_MARKDOWN) or "/." in p or p[0] == "."
                ]
            self._searches[is_usual] = _NameSearch(searched)
        return self._searches[is_usual].find(name)


class _NameSearch:
    """The paths as one string, `/a/b/<NUL>/c/<NUL>`, which is far quicker to search than a list."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._joined = encode("/" + "/\0/".join(paths) + "/\0")
        self._folded = self._joined.lower()
        self._searches = 0
        self._by_name: dict[bytes, list[bytes]] | None = None

    def find(self, name: str) -> list[str]:
        needle = encode(f"/{name}/").lower()
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEX:
            return sorted(map(decode, self._look_up(needle[:-1])))
        return sorted(map(decode, self._search(needle)))

    def _look_up(self, ending: bytes) -> list[bytes]:
        if self._by_name is None:
            self._by_name = _by_name(self._joined.split(b"/\0"))
        namesakes = self._by_name.get(ending.rpartition(b"/")[2], [])
        return [path[1:] for path in namesakes if path.lower().endswith(ending)]

    def _search(self, needle: bytes) -> set[bytes]:
        found = set()
        at = self._folded.find(needle)
        while at >= 0:
            end = at + len(needle) - 1
            start = self._joined.rfind(b"\0", 0, at) + 2
            found.add(self._joined[start:end])
            at = self._folded.find(needle, at + 1)
        return found


def _by_name(files: list[bytes]) -> dict[bytes, list[bytes]]:
    """The files and the folders above them, by their last name in lower case."""
    index: dict[bytes, list[bytes]] = {}
    seen = {b""}
    for path in files:
        while path not in seen:
            seen.add(path)
            folder, _, name = path.rpartition(b"/")
            index.setdefault(name.lower(), []).append(path)
            path = folder
    return index
