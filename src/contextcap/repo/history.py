"""The commits behind HEAD, from one `git log`, and their files, from one `git cat-file`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from contextcap.errors import UnreadableFile
from contextcap.repo import paths
from contextcap.repo.git import NOT_FETCHED, Git, GitError, decode
from contextcap.repo.listing import Listing
from contextcap.repo.sources import FILE, FOLDER, KIND_OF_MODE, MISSING, Source
from contextcap.repo.view import Repository

Progress = Callable[[int, int], None]
"""Takes how many are done, and of how many."""

# With `-c`, a merge lists what differs from all its parents, which is the work that it did itself.
# The other flags undo settings that would change the output.
_LOG = (
    "log", "--format=/%H %T %cs %P", "--date-order", "--name-status", "-z", "-c", "--root",
    "--no-renames", "--no-show-signature", "--no-relative", "--no-color", "HEAD", "--",
)  # fmt: skip
_FOLDER_MODE = "40000"
_TREES_KEPT = 4096


class Commit(NamedTuple):
    id: str
    tree: str
    date: str
    parents: list[str]
    changes: dict[str, str]
    """Git's letter for what it does to each path."""
    age: int
    """Its place in the log. A commit is always older than its children."""


class _Entry(NamedTuple):
    kind: str
    object_id: str


class History:
    """It never fetches, not even for a caller that lets `Git` do so."""

    def __init__(self, git: Git, progress: Progress | None = None) -> None:
        self._git = git
        self.progress = progress or (lambda done, total: None)
        self._lacks_objects = False
        self.entries = lru_cache(_TREES_KEPT)(self._read_tree)
        self.commits = {commit.id: commit for commit in self._log()}
        """The newest first."""
        self._by_path: dict[str, list[Commit]] = {}
        for commit in self.commits.values():
            for path in commit.changes:
                self._by_path.setdefault(path, []).append(commit)
        self.listing = Listing(self._by_path)
        """Every path that any commit has."""

    @property
    def limit(self) -> str:
        """A sentence on what this clone could not show so far. Empty if it showed everything."""
        if self._lacks_objects:
            return "This partial clone lacks earlier files, so --history missed some lines."
        if not self._is_shallow or not self.commits:
            return ""
        oldest = next(reversed(self.commits.values()))
        return (
            f"This clone is shallow, so --history saw no further back than {oldest.id[:7]} "
            f"({oldest.date}). For the rest, run `git fetch --unshallow`."
        )

    @cached_property
    def _is_shallow(self) -> bool:
        return self._git.is_shallow()

    def touching(self, places: Iterable[str]) -> list[Commit]:
        """The commits that change these files, or any in these folders. The newest first."""
        found = {}
        for place in places:
            for path in (place, *self.listing.below(place)):
                found.update({commit.age: commit for commit in self._by_path.get(path, ())})
        return [found[age] for age in sorted(found)]

    def at(self, commit_id: str) -> Repository:
        """A commit's files, which are looked up only as they are asked for."""
        return Repository(_Snapshot(self, self.commits[commit_id].tree))

    def earlier_files(self, commit_ids: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The path and object of each file that these commits have and HEAD has not, once."""
        head = next(iter(self.commits.values())).tree
        seen = set()
        pending = [(paths.ROOT, self.commits[one].tree, head) for one in commit_ids]
        while pending:
            folder, tree, todays_tree = pending.pop()
            todays = self.entries(todays_tree) if todays_tree else {}
            for name, entry in self.entries(tree).items():
                today = todays.get(name)
                if entry == today or (folder, name, entry) in seen:
                    continue
                seen.add((folder, name, entry))
                if entry.kind == FILE:
                    yield paths.join(folder, name), entry.object_id
                elif entry.kind == FOLDER:
                    twin = today.object_id if today and today.kind == FOLDER else ""
                    pending.append((paths.join(folder, name), entry.object_id, twin))

    def read(self, object_id: str) -> bytes | None:
        """None for an object that is too large, or is not in this clone."""
        if object_id in self._missing:
            self._lacks_objects = True
            return None
        try:
            return self._git.blob_if_present(object_id)
        except UnreadableFile:
            return None

    @cached_property
    def _missing(self) -> set[str]:
        """Asking for one of these would end `git cat-file`, and cost a new process each time."""
        if not self._git.ask("config", "--get-regexp", r"promisor$|^extensions\.partialclone$"):
            return set()
        objects = self._git.run("rev-list", "--objects", "--missing=print", "--quiet", "HEAD", "--")
        return {line[1:] for line in objects.split() if line.startswith("?")}

    def _log(self) -> Iterator[Commit]:
        if not self._git.ask("rev-parse", "--verify", "--quiet", "HEAD"):
            return
        try:
            output = self._git.run(*_LOG)
        except GitError:
            if not self._missing:
                raise
            self._lacks_objects = True  # A clone without trees cannot say what a commit changed.
            return
        # No path starts with a slash, so one after a NUL starts a commit.
        for age, record in enumerate(f"\0{output}".split("\0/")[1:]):
            header, *fields = filter(None, record.split("\0"))
            commit_id, tree, date, *parents = header.split()
            letters = [status.strip()[0] for status in fields[::2]]
            changes = dict(zip(fields[1::2], letters, strict=True))
            yield Commit(commit_id, tree, date, parents, changes, age)

    def _read_tree(self, tree: str) -> dict[str, _Entry]:
        record = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        entries = {}
        for mode, name, object_id in re.findall(record, self.read(tree) or b""):
            kind = KIND_OF_MODE.get(decode(mode), FILE)
            if decode(mode) == _FOLDER_MODE:
                kind = FOLDER
            entries[decode(name)] = _Entry(kind, object_id.hex())
        return entries


class _Snapshot(Source):
    """Its listing has every path of the history. `Repository` keeps those that `kind` confirms."""

    def __init__(self, history: History, tree: str) -> None:
        super().__init__({}, None)
        self.listing = history.listing
        self._history = history
        self._root = _Entry(FOLDER, tree)

    def _entry(self, path: str) -> _Entry:
        absent = _Entry(MISSING, "")
        entry = self._root
        for name in path.split("/"):
            if entry.kind != FOLDER:
                return absent
            entry = self._history.entries(entry.object_id).get(name, absent)
        return entry

    def listed_kind(self, path: str) -> str:
        return self._entry(path).kind

    def read(self, path: str) -> bytes:
        data = self._history.read(self._entry(path).object_id)
        if data is None:
            raise UnreadableFile(NOT_FETCHED)
        return data
