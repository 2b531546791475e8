"""Measures and grades an MVTT workspace. It writes nothing, not even the cache."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from contextcap.cache.facts import FactCache
from contextcap.commands.surveying import locate_directory
from contextcap.documents import Library
from contextcap.errors import UsageError
from contextcap.mvtt import layout
from contextcap.mvtt.advice import Advice, advise
from contextcap.mvtt.measure import measure
from contextcap.mvtt.model import Remark, Workspace
from contextcap.repository import Location, Repository, locate, paths
from contextcap.tokens.counter import TokenCounter
from contextcap.wording import listed


class InvalidWorkspace(UsageError):
    def __init__(self, faults: list[str]) -> None:
        super().__init__(faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(self.faults)


class Graded(NamedTuple):
    workspace: Workspace
    advice: Advice


def mvtt(path: str | None, tokenizer: str) -> Graded | None:
    """None where there is no workspace."""
    location = _locate(path)
    repository = location.work_tree()
    root = _choose_root(repository, location.scope)
    if root is None:
        _require_none_hidden(repository, location.scope)
        return None
    workspace = measure(Library(repository, TokenCounter(tokenizer), FactCache()), root)
    if workspace.faults:
        raise InvalidWorkspace(
            [f"{one.path}:{one.line}: {one.message}. {one.help}" for one in workspace.faults]
        )
    if path is not None and location.scope != paths.parent(root):
        note = Remark("not-narrowed", location.scope, {})
        workspace = workspace._replace(notes=[note, *workspace.notes])
    return Graded(workspace, advise(workspace, datetime.now(UTC)))


def _locate(path: str | None) -> Location:
    """Accepts a file too. Outside Git, a path in a workspace means the folder that holds that."""
    start = Path(os.path.abspath(path or os.curdir))
    directory = str(start.parent) if start.is_file() else path
    location = locate_directory(directory)
    if location.git is None:
        for folder in (start, *start.parents):
            if folder.name in layout.ROOTS:
                location = locate(str(folder.parent))
                location.scope = start.relative_to(folder.parent).as_posix()
                return location
    if start.is_file():
        location.scope = paths.join(location.scope, start.name)
    return location


def _choose_root(repository: Repository, scope: str) -> str | None:
    """The nearest workspace at or above `scope`, or else the only one below it."""
    found = layout.find_workspaces(repository)
    for directory in reversed(paths.lineage(scope)):
        if directory in found:
            return found[directory]
    below = [home for home in found if paths.is_within(home, scope)]
    if len(below) > 1:
        raise UsageError(f"there are MVTT workspaces in {listed(below)}; name one of these as DIR")
    if below:
        return found[below[0]]
    return None


def _require_none_hidden(repository: Repository, scope: str) -> None:
    for directory in paths.lineage(scope):
        for name in layout.ROOTS:
            root = paths.join(directory, name)
            if repository.resolve(root).kind == "outside":
                raise UsageError(f"{root} leads outside the repository, so it is not measured")
            if repository.is_unlisted_on_disk(f"{root}/{layout.REGISTRY}"):
                raise UsageError(
                    f"{root} is ignored by Git or in a submodule, so it is not measured. "
                    "Add it to the repository, or measure a copy of it in an empty folder."
                )
