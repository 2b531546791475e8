"""Paths that a user names, kept inside the repository, and writes that are all or nothing."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import signal
import stat
import threading
from collections.abc import Iterator, Mapping

from contextcap.errors import RunError, UnreadableFile, UsageError
from contextcap.repository import paths
from contextcap.repository.disk_names import path_from_root, to_system
from contextcap.repository.files import read_bounded
from contextcap.repository.location import Location
from contextcap.repository.resolving import OUTSIDE

_LONGEST_LINK = 4096
_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


class OutsideRepository(UsageError):
    pass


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
    if not _is_under(real, location.root):
        raise OutsideRepository(f"{written} leads outside the repository ({location.root})")
    path = path_from_root(location.root, real)
    # Windows drops a name's trailing dots and spaces, and macOS ignores its case too.
    is_named_git = any(name.rstrip(". ").lower() == ".git" for name in path.split("/"))
    if is_named_git or (location.git_dir and _is_under(real, location.git_dir)):
        raise OutsideRepository(f"{written} leads outside the repository's files, into .git")
    if location.git and _could_be_link_text(location, path):
        resolved = location.work_tree(untracked=False).resolve(path)
        if resolved.kind == OUTSIDE:
            raise OutsideRepository(f"{written} leads outside the repository ({location.root})")
        if resolved.link and resolved.path != path:
            return resolve_inside(location, to_system(resolved.path))
    return path


def _is_under(real: str, folder: str) -> bool:
    return os.path.normcase(real + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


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


def write_all(location: Location, changes: Mapping[str, bytes | None]) -> None:
    """Replaces, adds or (None) removes files by repository path: all of them, or none.

    A file keeps its mode, and a symlink stays a link to its edited target. Raises RunError.
    """
    targets = _real_targets(location, changes)
    # Each step is preceded by the way to undo it, so that it may stop at any point.
    with _stop_signals_held() as received, contextlib.ExitStack() as leftovers:
        path = ""
        try:
            with contextlib.ExitStack() as undo:
                drafts: dict[str, str | None] = {}
                for path, data in targets.items():
                    if data is not None:
                        _make_folders(location, paths.parent(path), undo)
                    drafts[path] = _draft(location.on_disk(path), data, undo)
                for path, draft in drafts.items():
                    _swap_in(location.on_disk(path), draft, undo, leftovers)
                if received:
                    raise KeyboardInterrupt
                undo.pop_all()
        except OSError as error:
            cause = error.strerror or error
            raise RunError(f"cannot write {path}: {cause}. No file was changed.") from error
        except _NotRestored:
            leftovers.pop_all()
            raise


class _NotRestored(RunError):
    pass


def _real_targets(
    location: Location, changes: Mapping[str, bytes | None]
) -> dict[str, bytes | None]:
    targets: dict[str, bytes | None] = {}
    for path, data in changes.items():
        try:
            real = resolve_inside(location, to_system(path))
        except OutsideRepository as error:
            raise RunError(f"{error}. No file was changed.") from None
        if targets.setdefault(real, data) != data:
            raise RunError(f"two different edits lead to {real}. No file was changed.")
    return targets


@contextlib.contextmanager
def _stop_signals_held() -> Iterator[list[int]]:
    """Notes Ctrl-C and its like, which could otherwise cut the undoing short."""
    received: list[int] = []
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in _STOP_SIGNALS:
                if (before := signal.getsignal(number)) not in (None, signal.SIG_IGN):
                    signal.signal(number, lambda caught, _: received.append(caught))
                    restore.callback(signal.signal, number, before)
        yield received


def _make_folders(location: Location, folder: str, undo: contextlib.ExitStack) -> None:
    for step in paths.lineage(folder):
        on_disk = location.on_disk(step)
        if not os.path.lexists(on_disk):
            undo.callback(_discard, on_disk)
            os.mkdir(on_disk)
        elif not os.path.isdir(on_disk):
            raise OSError(errno.ENOTDIR, f"{step} is not a folder")


def _draft(target: str, data: bytes | None, undo: contextlib.ExitStack) -> str | None:
    """The new content under a spare name in the target's folder, ready to be renamed."""
    before = None
    if os.path.lexists(target):
        before = os.lstat(target)
    if before and not stat.S_ISREG(before.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if before and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    if data is None:
        return None
    draft = _spare_name(target)
    undo.callback(_discard, draft)
    with open(draft, "xb") as file:
        if before:
            with contextlib.suppress(OSError, AttributeError):
                os.chown(draft, before.st_uid, before.st_gid)
            os.chmod(draft, stat.S_IMODE(before.st_mode))
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _swap_in(
    target: str, draft: str | None, undo: contextlib.ExitStack, leftovers: contextlib.ExitStack
) -> None:
    if not os.path.lexists(target):
        undo.callback(_discard, target)
    else:
        original = _spare_name(target)
        leftovers.callback(_discard, original)
        try:
            os.link(target, original)
        except OSError:  # Some file systems have no hard links.
            shutil.copy2(target, original)
        undo.callback(_restore, original, target)
        if draft is None:
            os.unlink(target)
    if draft is not None:
        os.replace(draft, target)


def _restore(original: str, target: str) -> None:
    try:
        if not (os.path.exists(target) and os.path.samefile(original, target)):
            os.replace(original, target)
    except OSError as error:
        raise _NotRestored(
            f"a write failed, and {target} could not be put back: {error.strerror}. "
            f"Its old content is in {original}."
        ) from error


def _spare_name(target: str) -> str:
    return os.path.join(os.path.dirname(target), f".contextcap-{os.urandom(6).hex()}.tmp")


def _discard(name: str) -> None:
    with contextlib.suppress(OSError):
        if os.path.isdir(name):
            os.rmdir(name)
        else:
            os.unlink(name)
