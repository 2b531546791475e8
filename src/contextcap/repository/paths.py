"""Repository paths: relative to the root, separated by `/`, with `.` for the root itself."""

from __future__ import annotations

import posixpath
from itertools import takewhile

ROOT = "."


def join(directory: str, name: str) -> str:
    return name if directory == ROOT else f"{directory}/{name}"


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
    parts = [] if directory == ROOT else directory.split("/")
    return [ROOT, *("/".join(parts[: depth + 1]) for depth in range(len(parts)))]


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
    return None if path == ".." or path.startswith("../") else path


def is_absolute(written: str) -> bool:
    return written.startswith(("/", "\\\\")) or written[1:3] in (":/", ":\\")
