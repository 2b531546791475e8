"""A planned change to one file, and the reading that plans start from.

Files are read from the disk and not through Git's view, so that an ignored one is not overwritten.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from contextcap.documents.data import MalformedData
from contextcap.documents.markdown.edit import Edit, SavedText
from contextcap.documents.text import decode
from contextcap.errors import UnreadableFile, UsageError
from contextcap.repo import Location, Repository
from contextcap.repo.writing import read_inside


class Step(NamedTuple):
    """What `init` does with one file."""

    path: str
    before: bytes | None = None
    after: bytes | None = None
    """None where the file stays as it is."""
    remarks: Sequence[str] = ()
    """Why it stays, or what is left to do once it is written."""
    summary: Sequence[str] = ()
    """Shown in place of the content."""
    addition: str = ""
    """What an existing file gains. Nothing else of it is shown, since it may hold credentials."""
    obstacle: str = ""
    """Why the addition has to be made by hand."""
    is_executable: bool = False
    """For a new file."""
    is_personal: bool = False
    """Whether Git should ignore it."""


def edit_step(
    location: Location,
    path: str,
    edit: Callable[[str], str],
    addition: str,
    remarks: Sequence[str] = (),
) -> Step:
    """Adds a hook to a file. `edit` gets text with LF endings, and may raise MalformedData."""
    before = read_existing(location, path)
    try:
        after = edited_bytes(before or b"", edit)
    except (MalformedData, UnreadableFile) as error:
        problem = f"it {error}"
        if isinstance(error, MalformedData):
            problem = f"line {error.line}: {error}" if error.line > 1 else str(error)
        obstacle = f"contextcap cannot edit {path} safely ({problem})"
        return Step(path, before, addition=addition, obstacle=obstacle)
    if after == before:
        return Step(path, before, remarks=["already has a contextcap hook"])
    return Step(path, before, after, remarks, addition=addition)


def edited_bytes(data: bytes, edit: Callable[[str], str]) -> bytes:
    """The encoding stays, and so does the ending of each line that was there."""
    decoded = decode(data)
    if decoded.is_lossy:
        raise UnreadableFile("is not valid UTF-8")
    return SavedText(decoded, data).with_edits([Edit(0, len(decoded.text), edit(decoded.text))])


def is_on_disk(location: Location, path: str) -> bool:
    return os.path.lexists(location.on_disk(path))


def read_existing(location: Location, path: str) -> bytes | None:
    """None if there is no such file. One that a sparse checkout hides is read from Git."""
    if not is_on_disk(location, path):
        # Most files that are asked for do not exist, and listing a large work tree is slow.
        if path.partition("/")[0] not in _tracked_at_root(location):
            return None
        return location.work_tree(untracked=False).read_if_present(path)
    try:
        return read_inside(location, path)
    except UnreadableFile as error:
        raise UsageError(f"{path} {error}") from None


@lru_cache(maxsize=1)
def _tracked_at_root(location: Location) -> set[str]:
    """The names of the files and folders. `init` stages nothing, so they hold for its whole run."""
    if location.git is None:
        return set()
    tracked = location.git.run("ls-files", "-z").split("\0")
    return {path.partition("/")[0] for path in tracked}


def view_with(location: Location, names: Iterable[str]) -> Repository:
    """The work tree, with these files even if Git ignores them."""
    view = location.work_tree()
    unlisted = [name for name in names if view.is_unlisted_on_disk(name)]
    return view.edited({name: read_existing(location, name) for name in unlisted})


def ignored(location: Location, names: Iterable[str]) -> list[str]:
    """The files that Git ignores, so that no check would see them."""
    view = location.work_tree()
    return [name for name in names if not view.exists(name) and view.is_ignored(name)]


def ignore_warnings(location: Location, names: Iterable[str]) -> list[str]:
    if location.git is None:
        return []
    return [
        f"Git ignores {name}, so it has no effect until: git add -f {name}"
        for name in ignored(location, names)
    ]


def runs_gate(commands: str) -> bool:
    """Whether a hook's or a workflow's commands already run the check, outside a comment."""
    return bool(re.search(r"(?m)^(?![ \t]*#).*\bcontextcap(-hook| +check)\b", commands))
