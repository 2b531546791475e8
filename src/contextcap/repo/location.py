"""Finds the repository that holds a directory, and opens views of it."""

from __future__ import annotations

import os
from collections.abc import Callable

from contextcap.errors import RunError, UsageError
from contextcap.repo.git import Git, GitError
from contextcap.repo.paths import ROOT, from_system, join, path_from_root, to_system
from contextcap.repo.sources import (
    FILE,
    NESTED_CHECKOUT,
    UNTRACKED,
    DiskSource,
    IndexSource,
    Source,
    begin_staged,
)
from contextcap.repo.view import Repository

# Git sets these for hooks. They describe the repository being committed to, and no other.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class Location:
    """A Git work tree or a plain folder. `scope` is the part that the user asked about."""

    def __init__(self, root: str, scope: str, git: Git | None, git_dir: str | None) -> None:
        self.root = root
        self.scope = scope
        self.git = git
        self.git_dir = git_dir

    def on_disk(self, path: str) -> str:
        """What the system calls a repository path, in any locale."""
        return os.path.join(self.root, to_system(path))

    def path_of(self, file: str) -> str | None:
        """The repository path of an absolute one, or None if that is outside. Follows no link."""
        return path_from_root(self.root, file) if is_under(file, self.root) else None

    def work_tree(
        self, *, untracked: bool = True, meanwhile: Callable[[], object] | None = None
    ) -> Repository:
        """Work-tree bytes of the tracked paths, and by default of those not ignored.

        `meanwhile` is other work to do, if there is a wait for Git's walk of the tree.
        """
        if self.git is None:
            return Repository(DiskSource(_list_folder(self.root), None, self.root))
        if untracked:
            entries = _list_with_untracked(self.git, meanwhile)
            return Repository(DiskSource(entries, self.git, self.root))
        entries, staged = _list_for_commit(self.git)
        return Repository(DiskSource(entries, self.git, self.root, staged))

    def index(self) -> Repository:
        git = self.require_git("--staged")
        entries, staged = _list_for_commit(git)
        return Repository(IndexSource(entries, git, self.root, staged))

    def commit(self, commit_id: str) -> Repository:
        return Repository(Source(self.entries_of(commit_id), self.git))

    def entries_of(self, commit_id: str) -> dict[str, str]:
        git = self.require_git("--base")
        entries = {}
        for record in git.run("ls-tree", "-r", "-z", "--full-tree", commit_id).split("\0")[:-1]:
            details, _, path = record.partition("\t")
            mode, _, object_id = details.split()
            entries[path] = f"H {mode} {object_id}"
        return entries

    def require_git(self, feature: str) -> Git:
        if self.git is None:
            raise UsageError(f"{feature} needs a Git repository, and {self.root} is not in one")
        return self.git


def is_under(file: str, folder: str) -> bool:
    return os.path.normcase(file + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def locate(directory: str | None = None) -> Location:
    start = os.path.realpath(directory or os.curdir)
    if not os.path.exists(start):
        raise UsageError(f"{directory} does not exist")
    if not os.path.isdir(start):
        raise UsageError(f"{directory} is not a directory")
    environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    found = _discover(start, environment)
    if found is None and directory is None and "GIT_DIR" in os.environ:
        found = _discover(start, dict(os.environ))
        if found:
            environment["GIT_WORK_TREE"], environment["GIT_DIR"] = found
    if found is None:
        return Location(start, ROOT, None, None)
    root, git_dir = found
    if index := os.environ.get("GIT_INDEX_FILE"):
        index = os.path.realpath(os.path.join(root, index))
        if directory is None or os.path.dirname(index) == git_dir:
            environment["GIT_INDEX_FILE"] = index
    scope = path_from_root(root, start)
    return Location(root, scope, Git(root, environment), git_dir)


def locate_file(file: str) -> Location:
    """The whole repository that holds a file, which need not exist."""
    folder = os.path.dirname(os.path.realpath(file))
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    location = locate(folder)
    location.scope = ROOT
    return location


def _discover(start: str, environment: dict[str, str]) -> tuple[str, str] | None:
    """The work tree's root and its Git directory."""
    if "GIT_DIR" not in environment and not _has_git_above(start):
        return None
    git = Git(start, environment)
    try:
        answer = git.run("rev-parse", "--show-cdup", "--absolute-git-dir")
    except GitError as error:
        if "not a git repository (or any" in str(error):
            return None
        raise
    upwards, _, git_dir = to_system(answer).removesuffix("\n").partition("\n")
    if not git_dir:
        raise UsageError(f"{start} is inside a Git directory; run contextcap in the work tree")
    return os.path.realpath(os.path.join(start, upwards)), os.path.realpath(git_dir)


def _has_git_above(directory: str) -> bool:
    while not os.path.lexists(os.path.join(directory, ".git")):
        directory, name = os.path.split(directory)
        if not name:
            return False
    return True


def _list_index(git: Git) -> dict[str, str]:
    records = git.run("ls-files", "-z", "-t", "--stage").split("\0")[:-1]
    if not records:
        return {}
    width = records[0].index("\t")  # The same in every record.
    return {record[width + 1 :]: record for record in records}


def _list_for_commit(git: Git) -> tuple[dict[str, str], dict[str, str]]:
    """The index, and what it changes. Git works on both at once."""
    finish_staged = begin_staged(git)
    try:
        entries = _list_index(git)
    finally:
        staged = finish_staged()
    return entries, staged


def _list_with_untracked(git: Git, meanwhile: Callable[[], object] | None) -> dict[str, str]:
    # Walking the work tree takes longest, so Git does it while the index is parsed.
    walk = git.begin("ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")
    try:
        entries = _list_index(git)
        if meanwhile:
            meanwhile()
    finally:
        untracked = walk().split("\0")[:-1]
    for path in untracked:
        if path.endswith("/"):
            entries[path.removesuffix("/")] = NESTED_CHECKOUT
        else:
            entries[path] = UNTRACKED
    return entries


def _list_folder(root: str) -> dict[str, str]:
    """What Git would list, for a folder that is outside any repository."""
    from contextcap.repo.gitignore import Ignores  # Slow to import.

    def read_if_present(path: str) -> bytes | None:
        source = DiskSource({path: UNTRACKED}, None, root)
        if source.kind(path) != FILE:
            return None
        return source.read(path)

    ignores = Ignores(read_if_present)
    entries = {}
    pending = [ROOT]
    while pending:
        folder = pending.pop()
        try:
            children = list(os.scandir(os.path.join(root, to_system(folder))))
        except OSError as error:
            raise RunError(f"cannot list {folder}: {error.strerror}") from error
        for child in children:
            path = join(folder, from_system(child.name))
            is_folder = child.is_dir(follow_symlinks=False)
            if child.name == ".git" or ignores.matches(path, is_folder=is_folder):
                continue
            if not is_folder:
                entries[path] = UNTRACKED
            elif os.path.lexists(os.path.join(child.path, ".git")):
                entries[path] = NESTED_CHECKOUT
            else:
                pending.append(path)
    return entries
