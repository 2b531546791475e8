"""Where a `Repository` gets its files: a commit, the index, the disk, or a preview of an edit.

`Repository.observe` calls these methods by name, each with one string, and records the answers.
`Repository` has the description of each method that it passes on.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Mapping

from contextcap.errors import UnreadableFile
from contextcap.repo.code import may_be_code, names_in
from contextcap.repo.files import read_bounded, read_if_on_disk, read_installed
from contextcap.repo.filters import unfiltered
from contextcap.repo.git import Git, decode, encode
from contextcap.repo.listing import Listing
from contextcap.repo.paths import ROOT, from_system, to_system

FILE = "file"
FOLDER = "folder"
LINK = "link"
SUBMODULE = "submodule"
SPECIAL = "special"
MISSING = "missing"

# An entry starts with Git's "TAG MODE OBJECT". A file that Git does not track has no object.
UNTRACKED = "? 100644"
NESTED_CHECKOUT = "? 160000"
_MODE = slice(2, 8)
_FROM_OBJECT = slice(9, None)
_OBJECT = slice(9, 49)  # Of a SHA-256 id, that is enough to tell files apart.
_EMPTY_BLOBS = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # In SHA-1 and in SHA-256.
_MAX_LINK_BYTES = 4096
KIND_OF_MODE = {"120000": LINK, "160000": SUBMODULE}


class Source:
    """Files as Git stores them in a commit. The other sources build on this one."""

    def __init__(
        self, entries: Mapping[str, str], git: Git | None, staged: dict[str, str] | None = None
    ) -> None:
        self.entries = entries
        self.git = git
        self.listing = Listing(entries)
        self._staged = staged

    def kind(self, path: str) -> str:
        return self.listed_kind(path)

    def listed_kind(self, path: str) -> str:
        if entry := self.entries.get(path):
            return KIND_OF_MODE.get(entry[_MODE], FILE)
        if self.listing.has_folder(path):
            return FOLDER
        return MISSING

    def children(self, folder: str) -> list[str]:
        return self.listing.children(folder)

    def named(self, name: str) -> list[str]:
        return self.listing.named(name)

    def has_name(self, name: str) -> bool:
        return self.listing.has_name(name)

    def has_match(self, folder_and_pattern: str) -> bool:
        folder, _, pattern = folder_and_pattern.partition("\0")
        return self.listing.has_match(folder, pattern)

    def path_groups(self, subject: str) -> dict[str, list[int]]:
        from contextcap.repo.path_groups import group

        folder, case, *patterns = subject.split("\0")
        return group(self.listing.below(folder), patterns, ignore_case=case == "any")

    def read(self, path: str) -> bytes:
        assert self.git
        tag, _, object_id, *_ = self.entries[path].split()
        if tag == "M":
            raise UnreadableFile("has an unresolved merge conflict")
        return self.git.blob(object_id)

    def size(self, path: str) -> int | None:
        """In bytes, without reading the file."""
        if self.git is None or self.entries[path] == UNTRACKED:
            return None
        tag, _, object_id, *_ = self.entries[path].split()
        answer = self.git.ask("cat-file", "-s", object_id)
        if tag == "M" or answer is None:
            return None
        return int(answer)

    def lacks_execute_bit(self, path: str) -> bool:
        entry = self.entries.get(path, UNTRACKED)
        return entry != UNTRACKED and entry[_MODE] == "100644"

    def link_target(self, path: str) -> str:
        return decode(self.read(path))

    def read_installed(self, address: str) -> bytes:
        return read_installed(address)

    def read_elsewhere(self, path: str) -> bytes:
        return read_bounded(path)

    def is_unlisted_on_disk(self, path: str) -> bool:
        return False

    def read_unlisted(self, path: str) -> bytes | None:
        return None

    def checkouts(self, folder: str) -> list[str]:
        return []

    def commits_as_lf(self, path: str) -> bool:
        return False

    def head_commit(self, _: str) -> str | None:
        if self.git is None:
            return None
        return self.git.ask("rev-parse", "--verify", "--quiet", "HEAD")

    def is_read_from_git(self, path: str) -> bool:
        return True

    def filters(self, paths: str) -> dict[str, str]:
        if self.git is None:
            return {}
        return self.git.filters(paths)

    def is_staged(self, path: str) -> bool:
        """Whether the next commit changes this path or, for `.`, any path."""
        if path == ROOT:
            return bool(self.staged())
        return path in self.staged()

    def staged(self) -> dict[str, str]:
        """Git's "MODE MODE OBJECT OBJECT LETTER" for each path that the next commit changes."""
        if self.git is None:
            return {}
        if self._staged is None:
            self._staged = begin_staged(self.git)()
        return self._staged

    def parents_if_changing(self, watched: str) -> bytes:
        """`watched` has the paths, then an empty field, then the names.

        A second line has every path and the changed ones, since what the commit does follows from
        those and its parents.
        """
        staged = self.staged()
        if self.git is None or not staged:
            return b""
        files, _, names = watched.partition("\0\0")
        removes_path = any(change.endswith("D") for change in staged.values())
        changes_watched = not staged.keys().isdisjoint(files.split("\0"))
        if not (removes_path or changes_watched or self._drops_any(set(encode(names).split()))):
            return b""
        parents = " ".join(self.git.next_parents())
        if not parents:
            return b""
        return encode(parents + "\n" + "\0".join([*sorted(self.every_path()), "", *staged]))

    def _drops_any(self, names: set[bytes]) -> bool:
        """Whether the next commit takes one of these out of some file's code."""
        assert self.git
        if not names:
            return False
        for path, change in self.staged().items():
            _, mode, old, new, letter = change.split()
            if letter != "M" or mode in KIND_OF_MODE or not may_be_code(path):
                continue
            try:
                had = names_in(self.git.blob(old), names)
                if had and had != names_in(self.git.blob(new), had):
                    return True
            except UnreadableFile:
                continue
        return False

    def changed_since(self, earlier: Source) -> set[str]:
        """Which of an earlier commit's paths may be different here, or are gone."""
        changed = set(self.touched_on_disk()).intersection(earlier.entries)
        for path, entry in earlier.entries.items():
            if self.entries.get(path, "")[_OBJECT] != entry[_OBJECT]:
                changed.add(path)
        return changed

    def touched_on_disk(self) -> list[str]:
        return []

    def every_path(self) -> set[str]:
        return set(self.entries)


class IndexSource(Source):
    """What the next commit holds. Git lists a file from `git add -N` as empty, but omits it."""

    _intended: set[str] | None = None

    def __init__(
        self, entries: Mapping[str, str], git: Git, root: str, staged: dict[str, str]
    ) -> None:
        super().__init__(entries, git, staged)
        self._root = root

    def read(self, path: str) -> bytes:
        assert self.git
        stored = super().read(path)
        if self.is_read_from_git(path):
            return stored
        return unfiltered(self.git, self._root, path, stored)

    def is_read_from_git(self, path: str) -> bool:
        """No filter changes a link, and a sparse checkout has no copy to read instead."""
        return self.listed_kind(path) != FILE or self.entries[path].startswith("S")

    def read_unlisted(self, path: str) -> bytes | None:
        return read_if_on_disk(os.path.join(self._root, to_system(path)))

    def kind(self, path: str) -> str:
        if self.git and self.entries.get(path, "")[_FROM_OBJECT].startswith(_EMPTY_BLOBS):
            if self._intended is None:
                self._intended = _intended_to_add(self.git)
            if path in self._intended:
                return MISSING
        return super().kind(path)


class DiskSource(Source):
    """Listed paths with the bytes that the work tree, or a plain folder, holds."""

    def __init__(
        self,
        entries: Mapping[str, str],
        git: Git | None,
        root: str,
        staged: dict[str, str] | None = None,
    ) -> None:
        super().__init__(entries, git, staged)
        self._prefix = os.path.join(root, "")
        self._deleted: str | None = None
        self._is_for_commit = staged is not None

    def touched_on_disk(self) -> list[str]:
        """A hook judges the next commit, which an edit that is not staged is no part of."""
        if self.git is None or self._is_for_commit:
            return []
        return self.git.touched_on_disk()

    def every_path(self) -> set[str]:
        if self._deleted is None:
            self._deleted = self.git.run("ls-files", "-z", "--deleted") if self.git else ""
        return set(self.entries).difference(self._deleted.split("\0"))

    def _on_disk(self, path: str) -> str:
        return self._prefix + to_system(path)

    def _is_sparse(self, path: str) -> bool:
        return self.entries.get(path, "").startswith("S")

    def kind(self, path: str) -> str:
        listed = self.listed_kind(path)
        if listed in (MISSING, SUBMODULE):
            return listed
        try:
            status = os.lstat(self._on_disk(path))
        except (FileNotFoundError, NotADirectoryError):
            if self._is_sparse(path) or any(map(self._is_sparse, self.listing.below(path))):
                return listed
            return MISSING
        except OSError:
            return listed  # Reading it will name the cause.
        if stat.S_ISLNK(status.st_mode):
            return LINK
        if stat.S_ISDIR(status.st_mode):
            return FOLDER
        if not stat.S_ISREG(status.st_mode):
            return SPECIAL
        if listed == FOLDER:  # A file has taken the place of a tracked folder.
            return MISSING
        could_be_link = listed == LINK and status.st_size < _MAX_LINK_BYTES
        if could_be_link and self._is_link_written_as_file(path):
            return LINK
        return FILE

    def is_read_from_git(self, path: str) -> bool:
        return self._is_sparse(path) and not os.path.lexists(self._on_disk(path))

    def _is_link_written_as_file(self, path: str) -> bool:
        """With core.symlinks=false, Git writes a link as a file that holds only its target."""
        # The setting may have held for one command only, so the content decides first.
        if self.git is None or self.read(path) == super().read(path):
            return True
        return self.git.ask("config", "--bool", "core.symlinks") == "false"

    def read(self, path: str) -> bytes:
        try:
            return read_bounded(self._on_disk(path), follow_link=False)
        except UnreadableFile:
            if self.is_read_from_git(path):
                return super().read(path)
            raise

    def size(self, path: str) -> int | None:
        try:
            return os.lstat(self._on_disk(path)).st_size
        except OSError:
            return super().size(path)

    def link_target(self, path: str) -> str:
        try:
            return from_system(os.readlink(self._on_disk(path)))
        except OSError:
            return super().link_target(path)

    def is_unlisted_on_disk(self, path: str) -> bool:
        return path not in self.entries and os.path.lexists(self._on_disk(path))

    def read_unlisted(self, path: str) -> bytes | None:
        return read_if_on_disk(self._on_disk(path))

    def checkouts(self, folder: str) -> list[str]:
        found = []
        for path in self.listing.below(folder):
            if self.listed_kind(path) == SUBMODULE:
                found.append(path)
            elif self.git:
                return []
        return found

    def commits_as_lf(self, path: str) -> bool:
        if self.git is None:
            return False
        endings = self.git.run("ls-files", "--eol", "-z", "-c", "-o", "--", to_system(path))
        in_index, _, rest = endings.partition("\t")[0].partition(" ")
        attribute = rest.partition("attr/")[2].strip()
        if attribute and not attribute.startswith("text=auto"):
            return attribute != "-text"
        if in_index in ("i/crlf", "i/mixed"):
            return False
        setting = (self.git.ask("config", "core.autocrlf") or "").lower()
        return bool(attribute) or setting in ("true", "input", "yes", "on", "1")


class EditedSource(Source):
    """Another source with some files replaced, added or (None) removed."""

    def __init__(self, original: Source, changes: Mapping[str, bytes | None]) -> None:
        kept = {path: entry for path, entry in original.entries.items() if path not in changes}
        added = {path: UNTRACKED for path, data in changes.items() if data is not None}
        super().__init__(kept | added, original.git)
        self._original = original
        self._changes = dict(changes)

    def every_path(self) -> set[str]:
        listed = self._original.every_path() | self._changes.keys()
        return listed & self.entries.keys()

    def touched_on_disk(self) -> list[str]:
        return self._original.touched_on_disk()

    def kind(self, path: str) -> str:
        if path in self._changes or path not in self.entries:
            return super().kind(path)
        return self._original.kind(path)

    def read(self, path: str) -> bytes:
        changed = self._changes.get(path)
        if changed is None:
            return self._original.read(path)
        return changed

    def size(self, path: str) -> int | None:
        changed = self._changes.get(path)
        if changed is None:
            return self._original.size(path)
        return len(changed)

    def lacks_execute_bit(self, path: str) -> bool:
        return self._original.lacks_execute_bit(path)

    def link_target(self, path: str) -> str:
        return self._original.link_target(path)

    def is_read_from_git(self, path: str) -> bool:
        return self._original.is_read_from_git(path)

    def commits_as_lf(self, path: str) -> bool:
        return self._original.commits_as_lf(path)


def begin_staged(git: Git, *flags: str) -> Callable[[], dict[str, str]]:
    """Starts to list the staged changes. Calling the result gives what `Source.staged` does."""
    wait = git.begin("diff", "--cached", "--raw", "--no-abbrev", "--no-renames", "-z", *flags)

    def finish() -> dict[str, str]:
        fields = wait().split("\0")[:-1]
        return dict(zip(fields[1::2], fields[::2], strict=True))

    return finish


def _intended_to_add(git: Git) -> set[str]:
    """From the index alone. To compare it with the work tree, Git would run clean filters."""
    visible = begin_staged(git, "--ita-visible-in-index")()
    invisible = begin_staged(git, "--ita-invisible-in-index")()
    return {path for path, _ in visible.items() ^ invisible.items()}
