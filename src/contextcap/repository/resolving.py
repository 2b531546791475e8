"""Where a path leads, by what a source says of each step on the way."""

from __future__ import annotations

from collections.abc import Callable

from contextcap.errors import UnreadableFile
from contextcap.repository import paths
from contextcap.repository.sources import FILE, FOLDER, LINK, MISSING, SPECIAL, SUBMODULE

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any

OUTSIDE = "outside"
LOOP = "loop"
MAX_LINK_HOPS = 40


class Resolved:
    """Where a path leads once links are followed.

    `kind` is file, folder, missing, special, submodule, outside or loop. `path` is the real path,
    or the one that was sought. `link` is the symlink that led there, if any.
    """

    __slots__ = ("kind", "link", "path")

    def __init__(self, kind: str, path: str, link: str | None) -> None:
        self.kind = kind
        self.path = path
        self.link = link

    @property
    def is_file(self) -> bool:
        return self.kind == FILE

    @property
    def is_folder(self) -> bool:
        return self.kind == FOLDER


class Resolver:
    """It asks about each path once."""

    def __init__(self, observe: Callable[[str, str], Any]) -> None:
        self._observe = observe
        self._resolved: dict[str, Resolved] = {}
        self._exists: dict[str, bool] = {}
        self._children: dict[str, tuple[str, ...]] = {}
        self._real_folders: set[str] = set()

    def resolve(self, path: str) -> Resolved:
        if path not in self._resolved:
            self._resolved[path] = self._follow_links(path)
        return self._resolved[path]

    def _follow_links(self, path: str) -> Resolved:
        if paths.is_absolute(path):
            return Resolved(OUTSIDE, path, None)
        real, _, name = path.rpartition("/")
        pending = [name]
        if real not in self._real_folders:
            real = paths.ROOT
            pending = path.split("/")[::-1]
        kind = FOLDER
        link = None
        followed: list[str] = []
        while pending:
            name = pending.pop()
            if name in ("", "."):
                continue
            if kind != FOLDER:
                sought = "/".join([real, name, *pending[::-1]])
                if kind == SUBMODULE:
                    return Resolved(SUBMODULE, sought, link)
                return Resolved(MISSING, sought, link)
            if name == "..":
                if real == paths.ROOT:
                    return Resolved(OUTSIDE, path, link)
                real = paths.parent(real)
                continue
            step = paths.join(real, name)
            kind = self._observe("kind", step)
            if kind == FOLDER:
                self._real_folders.add(step)
            if kind != LINK:
                real = step
                continue
            link = step
            target = self._observe("link_target", step)
            followed.append(step)
            if isinstance(target, UnreadableFile):
                return Resolved(SPECIAL, step, link)
            if len(followed) > MAX_LINK_HOPS:
                # The same link stands for a loop, wherever it was entered.
                return Resolved(LOOP, path, min(followed[MAX_LINK_HOPS // 2 :]))
            if paths.is_absolute(target):
                return Resolved(OUTSIDE, path, link)
            pending += target.split("/")[::-1]
            kind = FOLDER
        if isinstance(kind, UnreadableFile):
            return Resolved(SPECIAL, real, link)
        return Resolved(kind, real, link)

    def exists(self, path: str) -> bool:
        if path not in self._exists:
            folder = self.resolve(paths.parent(path))
            entry = paths.join(folder.path, paths.basename(path))
            self._exists[path] = folder.is_folder and self._observe("kind", entry) != MISSING
        return self._exists[path]

    def children(self, folder: str) -> list[str]:
        if folder not in self._children:
            resolved = self.resolve(folder)
            if not resolved.is_folder:
                return []
            inside = [paths.join(folder, name) for name in self._observe("children", resolved.path)]
            self._children[folder] = tuple(filter(self.exists, inside))
        return list(self._children[folder])
