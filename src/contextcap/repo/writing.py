"""The one writer of the repository's files, and the paths that a user names for it."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import signal
import stat
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from contextcap.errors import RunError, UnreadableFile, UsageError
from contextcap.repo import paths
from contextcap.repo.files import read_bounded
from contextcap.repo.location import Location, is_under
from contextcap.repo.paths import to_system
from contextcap.repo.tracking import HIDDEN, Tracking
from contextcap.repo.view import OUTSIDE

_LONGEST_LINK = 4096
_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


class OutsideRepository(UsageError):
    pass


class Change(NamedTuple):
    """With `after` equal to `before`, the file is only checked: the other changes rely on it."""

    before: bytes | None
    """The bytes that the command read, or None if it found no file."""
    after: bytes
    sources: Sequence[str] = ()
    """The real paths of the files whose text it takes."""
    is_executable: bool = False
    """For a new file."""


def resolve_inside(location: Location, written: str, base: str | None = None) -> str:
    """The real repository path, which need not exist, for a path as a user wrote it.

    A relative path starts at `base`, a directory on disk, or else at the repository's root.
    """
    if not written or "\0" in written:
        raise OutsideRepository(f"`{written}` is not a path")
    real = os.path.realpath(os.path.join(location.root, base or "", written))
    # realpath gives up at a loop of links, and takes the rest of the path by its spelling.
    if os.path.realpath(real) != real:
        raise OutsideRepository(f"{written} leads through a loop of symlinks")
    path = location.path_of(real)
    if path is None:
        raise OutsideRepository(f"{written} leads outside the repository ({location.root})")
    # Windows drops a name's trailing dots and spaces, and macOS ignores its case too.
    is_named_git = any(name.rstrip(". ").lower() == ".git" for name in path.split("/"))
    if is_named_git or (location.git_dir and is_under(real, location.git_dir)):
        raise OutsideRepository(f"{written} leads outside the repository's files, into .git")
    if location.git and _could_be_link_text(location, path):
        resolved = location.work_tree(untracked=False).resolve(path)
        if resolved.kind == OUTSIDE:
            raise OutsideRepository(f"{written} leads outside the repository ({location.root})")
        if resolved.link and resolved.path != path:
            return resolve_inside(location, to_system(resolved.path))
    return path


def _could_be_link_text(location: Location, path: str) -> bool:
    """With core.symlinks=false, Git checks a link out as a file that holds only its target."""
    on_disk = location.on_disk(path)
    try:
        return os.path.getsize(on_disk) < _LONGEST_LINK and b"\n" not in read_bounded(on_disk)
    except (OSError, UnreadableFile):
        return False


def read_inside(location: Location, path: str) -> bytes:
    """A regular file's bytes on disk, even if Git ignores it. Raises UnreadableFile."""
    try:
        real = resolve_inside(location, to_system(path))
    except OutsideRepository:
        raise UnreadableFile("leads outside the repository") from None
    return read_bounded(location.on_disk(real), follow_link=False)


def read_before(location: Location, path: str) -> bytes | None:
    """A `Change.before` for a file that is replaced whole. Take it before the work starts."""
    try:
        return _content(location.on_disk(resolve_inside(location, to_system(path))))
    except (OutsideRepository, OSError):
        return None  # The write names the cause.


def write_all(location: Location, changes: Mapping[str, Change]) -> None:
    """Replaces or adds files by repository path: all of them, or none.

    A file keeps its mode, and a symlink stays a link to its edited target. Raises RunError.
    """
    try:
        targets = _real_targets(location, changes)
        _require_safe(Tracking(location), targets)
        with _stop_signals_held() as received:
            _Transaction(location).run(targets, received)
    except (OutsideRepository, _Refusal) as error:
        raise RunError(f"{error}. No file was changed.") from error.__cause__


class _Refusal(Exception):
    pass


def _real_targets(location: Location, changes: Mapping[str, Change]) -> dict[str, Change]:
    """In the order of writing: text is in its new place before it leaves the old one."""
    targets: dict[str, Change] = {}
    for path, change in changes.items():
        real = resolve_inside(location, to_system(path))
        if targets.setdefault(real, change) != change:
            raise _Refusal(f"two different edits lead to {real}")
    sources = {source for change in targets.values() for source in change.sources}
    order = sorted(targets, key=lambda path: (path in sources, targets[path].before is not None))
    return {path: targets[path] for path in order}


def _require_safe(tracking: Tracking, targets: dict[str, Change]) -> None:
    for path, change in targets.items():
        if tracking.is_hidden(path):
            raise _Refusal(f"{path} {HIDDEN}")
        for source in change.sources:
            if tracking.is_private(source) and not tracking.is_private(path):
                raise _Refusal(
                    f"Git ignores {source}, and would commit its text in {path}. Choose a place "
                    "that Git ignores too"
                )
            if source in targets and tracking.is_private(path) and not tracking.is_private(source):
                raise _Refusal(
                    f"Git ignores {path}, so other checkouts would lose the text that leaves "
                    f"{source}. Choose a place that Git commits"
                )


@contextlib.contextmanager
def _stop_signals_held() -> Iterator[list[int]]:
    """Holds back Ctrl-C and other stop signals, which could interrupt a rollback."""
    received: list[int] = []
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in _STOP_SIGNALS:
                if (before := signal.getsignal(number)) not in (None, signal.SIG_IGN):
                    signal.signal(number, lambda caught, _: received.append(caught))
                    restore.callback(signal.signal, number, before)
        yield received


class _Swap(NamedTuple):
    path: str
    change: Change
    target: str
    draft: str
    original: str
    """A hard link to the file that is replaced, or a copy of it, for a rollback."""


class _Transaction:
    def __init__(self, location: Location) -> None:
        self._location = location
        self._new_folders: list[str] = []
        self._scratch_folders: dict[str, str] = {}
        self._begun: list[_Swap] = []

    def run(self, targets: dict[str, Change], stop_signals: list[int]) -> None:
        try:
            self._apply(targets)
            if stop_signals:
                raise KeyboardInterrupt
        except BaseException:
            # If one fails, the rest stay: a file that is still cut needs those that took its text.
            for swap in reversed(self._begun):
                _undo(swap)
            self._remove_scratch()
            for folder in reversed(self._new_folders):
                with contextlib.suppress(OSError):
                    os.rmdir(folder)
            raise
        self._remove_scratch()

    def _apply(self, targets: dict[str, Change]) -> None:
        path = ""
        try:
            swaps = {}
            for path, change in targets.items():
                _require_as_read(path, self._location.on_disk(path), change)
                if change.after != change.before:
                    swaps[path] = self._prepare(path, change)
            for path in swaps:
                self._begun.append(swaps[path])
                _swap_in(swaps[path])
            # An editor that had a file open saves into the old one, even after the rename.
            for path, change in targets.items():
                old = swaps[path].original if path in swaps else self._location.on_disk(path)
                _require_as_read(path, old, change)
        except OSError as error:
            raise _Refusal(f"cannot write {path}: {error.strerror or error}") from error

    def _prepare(self, path: str, change: Change) -> _Swap:
        target = self._location.on_disk(path)
        if change.before is not None and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        name = os.path.join(self._scratch_in(paths.parent(path)), os.urandom(6).hex())
        swap = _Swap(path, change, target, f"{name}.new", f"{name}.old")
        with open(swap.draft, "xb") as file:
            if change.before is not None:
                status = os.lstat(target)
                with contextlib.suppress(OSError, AttributeError):
                    os.chown(swap.draft, status.st_uid, status.st_gid)
                os.chmod(swap.draft, stat.S_IMODE(status.st_mode))
            elif change.is_executable:
                os.chmod(swap.draft, 0o755)
            file.write(change.after)
            file.flush()
            os.fsync(file.fileno())
        return swap

    def _scratch_in(self, folder: str) -> str:
        """A temporary folder beside the target. Git ignores it, in case a kill leaves it."""
        if folder not in self._scratch_folders:
            self._make_folders(folder)
            name = paths.join(folder, f".contextcap-{os.urandom(6).hex()}.tmp")
            scratch = self._scratch_folders[folder] = self._location.on_disk(name)
            os.mkdir(scratch)
            Path(scratch, ".gitignore").write_bytes(b"*\n")
        return self._scratch_folders[folder]

    def _make_folders(self, folder: str) -> None:
        for step in paths.lineage(folder):
            on_disk = self._location.on_disk(step)
            if not os.path.lexists(on_disk):
                os.mkdir(on_disk)
                self._new_folders.append(on_disk)
            elif not os.path.isdir(on_disk):
                raise OSError(errno.ENOTDIR, f"{step} is not a folder")

    def _remove_scratch(self) -> None:
        for scratch in self._scratch_folders.values():
            with contextlib.suppress(OSError):
                for name in sorted(os.listdir(scratch), key=".gitignore".__eq__):  # That goes last.
                    os.unlink(os.path.join(scratch, name))
                os.rmdir(scratch)


def _content(file: str) -> bytes | None:
    try:
        mode = os.lstat(file).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    return Path(file).read_bytes()


def _require_as_read(path: str, file: str, change: Change) -> None:
    content = _content(file)
    if content == change.before:
        return
    if change.before is None:
        raise _Refusal(
            f"{path} exists, and contextcap has not read it: it is new, or Git ignores it"
        )
    what = "was deleted" if content is None else "has changed"
    raise _Refusal(f"{path} {what} since contextcap read it. Run the command again")


def _swap_in(swap: _Swap) -> None:
    # Unlike a rename, a link fails if a file has taken the name.
    if swap.change.before is None and _is_linked(swap.draft, swap.target):
        return
    if swap.change.before is not None and not _is_linked(swap.target, swap.original):
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(swap.target, swap.original)
    _require_as_read(swap.path, swap.target, swap.change)
    os.replace(swap.draft, swap.target)


def _is_linked(file: str, new_name: str) -> bool:
    try:
        os.link(file, new_name)
    except OSError:  # Some file systems have no hard links.
        return False
    return True


def _undo(swap: _Swap) -> None:
    is_new = swap.change.before is None
    try:
        if os.path.exists(swap.draft) and not _is_same_file(swap.draft, swap.target):
            return  # It never took the target's place.
        if _content(swap.target) != swap.change.after:
            raise OSError(errno.EBUSY, "it has been saved again")
        if is_new:
            os.unlink(swap.target)
        else:
            os.replace(swap.original, swap.target)
    except OSError as error:
        if not is_new:
            raise RunError(
                f"the write was stopped, and {swap.path} could not be put back: {error.strerror}. "
                f"Its old content is in {swap.original}."
            ) from error


def _is_same_file(one: str, other: str) -> bool:
    return os.path.exists(other) and os.path.samefile(one, other)
