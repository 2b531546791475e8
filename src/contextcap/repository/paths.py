"""Repository paths: relative to the root, separated by `/`, with `.` for the root itself."""

from __future__ import annotations

import posixpath
from itertools import accumulate, takewhile

ROOT = "."


def prefix(directory: str) -> str:
    """What every path inside the directory starts with."""
    if directory == ROOT:
        return ""
    return f"{directory}/"


def join(directory: str, name: str) -> str:
    if directory == ROOT:
        return name
    return f"{directory}/{name}"


def parent(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def home(path: str) -> str:
    """The directory that a file belongs to: for `a/.claude/rules/x.md`, that is `a`."""
    folders = takewhile(lambda name: not name.startswith("."), path.split("/")[:-1])
    return "/".join(folders) or ROOT


def lineage(directory: str) -> list[str]:
    """The root, then each folder down to `directory`."""
    folders = [ROOT]
    if directory != ROOT:
        folders += accumulate(directory.split("/"), "{}/{}".format)
    return folders


def is_within(path: str, directory: str) -> bool:
    return directory in (ROOT, path) or path.startswith(f"{directory}/")


def relative(path: str, directory: str) -> str:
    """How a file in `directory` spells `path`."""
    return posixpath.relpath(f"/{path}", f"/{directory}")


def follow(directory: str, written: str) -> str | None:
    """Where a relative path leads by its spelling alone, or None if that is outside."""
    if is_absolute(written):
        return None
    path = posixpath.normpath(join(directory, written))
    if path == ".." or path.startswith("../"):
        return None
    return path


def is_absolute(written: str) -> bool:
    return written.startswith(("/", "\\\\")) or written[1:3] in (":/", ":\\")
