"""`Repository`: a read-only view of files that follows symlinks and records what it was asked."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import takewhile

from contextcap.errors import RunError, UnreadableFile
from contextcap.repo import paths
from contextcap.repo.observer import PENDING_CHANGE, Dependencies, Observer
from contextcap.repo.sources import (
    FILE,
    FOLDER,
    LINK,
    MISSING,
    SPECIAL,
    SUBMODULE,
    EditedSource,
    Source,
)

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from contextcap.repo.gitignore import Ignores

    Value = TypeVar("Value")


OUTSIDE = "outside"
LOOP = "loop"
MAX_LINK_HOPS = 40
MAX_FOLDER_DEPTH = 64
_WHY_NOT_A_FILE = {
    MISSING: "does not exist",
    FOLDER: "is a folder",
    SPECIAL: "is not a regular file",
    SUBMODULE: "is in a submodule",
    OUTSIDE: "leads outside the repository",
    LOOP: "is a loop of symlinks",
}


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


class Repository:
    """Files by repository path.

    Every question put to the source is kept in `observations`. A result that was derived from
    this view alone stays true for as long as those questions get the same answers.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self.observer = Observer(source)
        self.observe = self.observer.observe
        self._resolver = _Resolver(self.observe)
        self._ignores: Ignores | None = None

    @property
    def observations(self) -> dict[tuple[str, str], Any]:
        return self.observer.observations()

    def listed_paths(self) -> list[str]:
        """This is not recorded, so use it only to save work, never to decide a result."""
        return self._source.listing.paths

    def record(self, work: Callable[[], Value]) -> tuple[Value, Dependencies]:
        """The work's result, and the answers that it rests on, even those given before."""
        # The current resolver would answer from its memory, and so record nothing.
        resolver = self._resolver
        self._resolver = _Resolver(self.observe)
        try:
            return self.observer.record(work)
        finally:
            self._resolver = resolver

    def resolve(self, path: str) -> Resolved:
        return self._resolver.resolve(path)

    def is_file(self, path: str) -> bool:
        return self.resolve(path).is_file

    def is_folder(self, path: str) -> bool:
        return self.resolve(path).is_folder

    def exists(self, path: str) -> bool:
        """Whether anything has this name, even a dangling link."""
        return self._resolver.exists(path)

    def may_start_in(self, folders: Iterable[str], written: str) -> Iterable[str]:
        """The folders that have a relative path's first name. For most, one question says no."""
        first = written.removeprefix("./").partition("/")[0]
        if ".." in written or first in ("", "."):
            return folders
        if not self.observe("has_name", first):
            return ()
        resolve = self._resolver.resolve
        return (one for one in folders if resolve(paths.join(one, first)).kind != MISSING)

    def read(self, path: str) -> bytes:
        """Raises UnreadableFile."""
        resolved = self.resolve(path)
        if not resolved.is_file:
            raise UnreadableFile(_WHY_NOT_A_FILE[resolved.kind])
        data: bytes | UnreadableFile = self.observe("read", resolved.path)
        if isinstance(data, UnreadableFile):
            raise data
        return data

    def read_if_present(self, path: str) -> bytes | None:
        try:
            return self.read(path) if self.is_file(path) else None
        except UnreadableFile:
            return None

    def read_external(self, question: str, subject: str) -> bytes:
        """A config file from a package or from outside the repository. Raises UnreadableFile."""
        data: bytes | UnreadableFile = self.observe(question, subject)
        if isinstance(data, UnreadableFile):
            raise data
        return data

    def committed_bytes(self, path: str) -> bytes:
        """The file as Git would store it, so that byte limits agree on Windows and Linux."""
        data = self.read(path)
        if b"\r\n" in data and self.observe("commits_as_lf", self.resolve(path).path):
            return data.replace(b"\r\n", b"\n")
        return data

    def size(self, path: str) -> int | None:
        """In bytes, also of a file that cannot be read. None where even that is unknown."""
        resolved = self.resolve(path)
        if not resolved.is_file:
            return None
        try:
            return len(self.committed_bytes(path))
        except UnreadableFile:
            size: int | None = self.observe("size", resolved.path)
            return size

    def lacks_execute_bit(self, path: str) -> bool:
        """By the mode that Git has, which is the same on every machine. False if it has none."""
        resolved = self.resolve(path)
        return resolved.is_file and bool(self.observe("lacks_execute_bit", resolved.path))

    def named(self, name: str) -> list[str]:
        """Every file, folder and link with this name in any letter case. Follows no links."""
        return [path for path in self.observe("named", name) if self.exists(path)]

    def has_match(self, folder: str, pattern: str) -> bool:
        """Whether a path at any depth in the folder matches, in any case. Follows no links."""
        return bool(self.observe("has_match", f"{folder}\0{pattern}"))

    def path_groups(
        self, folder: str, patterns: Iterable[str], *, ignore_case: bool = False
    ) -> dict[str, list[int]]:
        """The files in a folder, at any depth, grouped as `path_groups.group` does."""
        subject = "\0".join([folder, "any" if ignore_case else "exact", *patterns])
        return dict(self.observe("path_groups", subject))

    def children(self, folder: str) -> list[str]:
        """The paths directly in a folder, spelled through `folder` even if it is a link."""
        return self._resolver.children(folder)

    def walk(self, folder: str) -> Iterator[str]:
        """Everything below a folder that is not a folder, nearest first, through links."""
        pending = deque([(folder, 1)])
        entered = {self.resolve(folder).path}
        while pending:
            current, depth = pending.popleft()
            if depth > MAX_FOLDER_DEPTH:
                raise RunError(f"{folder} nests folders more than {MAX_FOLDER_DEPTH} deep")
            for path in self.children(current):
                resolved = self.resolve(path)
                if not resolved.is_folder:
                    yield path
                elif resolved.path not in entered:
                    entered.add(resolved.path)
                    pending.append((path, depth + 1))

    def is_ignored(self, path: str) -> bool:
        if self._ignores is None:
            from contextcap.repo.gitignore import Ignores

            self._ignores = Ignores(self.read_if_present)
        self.ignore_files(path)  # Records them: `_ignores` reads each one only once.
        return self._ignores.covers(path)

    def ignore_files(self, path: str) -> list[bytes | None]:
        """The .gitignore of each folder above a path, as far down as those exist."""
        directory = paths.parent(path)
        known = self._resolver.ignore_files
        if directory not in known:
            folders = takewhile(self.is_folder, paths.lineage(directory))
            files = (paths.join(folder, ".gitignore") for folder in folders)
            known[directory] = list(map(self.read_if_present, files))
        return known[directory]

    def is_unlisted_on_disk(self, path: str) -> bool:
        """Whether the work tree has this path although the view does not."""
        # Many paths lie in one missing folder, and a cached run then checks only that folder.
        gap = next((step for step in paths.lineage(path)[1:] if not self.exists(step)), path)
        return all(self.observe("is_unlisted_on_disk", step) for step in (gap, path))

    def read_unlisted(self, path: str) -> bytes | None:
        """A file that is on disk and not in the view, only to tell the user that it is left out."""
        data: bytes | None = None if self.exists(path) else self.observe("read_unlisted", path)
        return data

    def checkouts(self, folder: str) -> list[str]:
        """The Git repositories in a folder that is outside Git, or holds nothing else."""
        return list(self.observe("checkouts", folder))

    def head_commit(self) -> str | None:
        """None before the first commit. After this call, a cached result holds only at HEAD."""
        commit: str | None = self.observe("head_commit", paths.ROOT)
        return commit

    def paths_read(self) -> list[str]:
        """The real path of each file that has been asked for so far, readable or not."""
        return self.observer.paths_read()

    def is_read_from_git(self, path: str) -> bool:
        """Whether `read` gives what Git stores, and not what is on disk."""
        return bool(self.observe("is_read_from_git", path))

    def filters(self, files: Iterable[str]) -> dict[str, str]:
        """The name of the clean or smudge filter for each of these files that has one."""
        folders = []
        for attributes in self.named(".gitattributes"):
            if b"filter=" in (self.read_if_present(attributes) or b""):
                folders.append(paths.parent(attributes))
        candidates = [path for path in files if any(paths.is_within(path, f) for f in folders)]
        if not candidates:  # Most repositories name no filter, and are spared asking Git.
            return {}
        return dict(self.observe("filters", "\0".join(candidates)))

    def is_staged(self, path: str) -> bool:
        """Whether the next commit changes this path or, for `.`, any path."""
        return bool(self.observe("is_staged", path))

    def parents_if_changing(self, watched: Iterable[str], names: Iterable[str]) -> list[str]:
        """The next commit's parents, if it removes any path or changes one of those watched.

        It is also enough that it takes one of the names out of a file's code. Other commits all get
        the same empty answer, so a cached result stays valid across them.
        """
        subject = "\0".join(watched) + "\0\0" + " ".join(names)
        answer: bytes = self.observe(PENDING_CHANGE, subject)
        return answer.partition(b"\n")[0].decode().split()

    def every_path(self) -> set[str]:
        """This is not recorded. A cached check must call `parents_if_changing` as well."""
        return self._source.every_path()

    def changed_since(self, earlier: Repository) -> set[str]:
        """Which of a commit's paths may differ here. As with `every_path`, this is not recorded."""
        return self._source.changed_since(earlier._source)

    def for_searching(self) -> Repository:
        """The same files, for a search of too many to record or to keep in memory.

        What the run finds out about a pending change is then never replayed for that change.
        """
        self.observer.has_searched = True
        return self.fresh()

    def stages_any(self, watched: Iterable[str]) -> bool:
        """This is not recorded, so use it only to save work, never to decide a result."""
        return not self._source.staged().keys().isdisjoint(watched)

    def fresh(self) -> Repository:
        """The same files, with no question asked yet."""
        return Repository(self._source)

    def edited(self, changes: Mapping[str, bytes | None]) -> Repository:
        """A preview with these real paths replaced, added or (None) removed."""
        return Repository(EditedSource(self._source, changes))


class _Resolver:
    """Follows symlinks within the repository, and keeps each result."""

    def __init__(self, observe: Callable[[str, str], Any]) -> None:
        self._observe = observe
        self._resolved: dict[str, Resolved] = {}
        self._exists: dict[str, bool] = {}
        self._children: dict[str, tuple[str, ...]] = {}
        self._real_folders: set[str] = set()
        self.ignore_files: dict[str, list[bytes | None]] = {}
        """By directory. They are kept here so that a recording starts without them too."""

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
                # Name the same link for a loop, wherever it was entered.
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
