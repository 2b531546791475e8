"""Lists a folder outside Git the way Git would list it."""

from __future__ import annotations

import os

from contextcap.errors import RunError
from contextcap.repository import paths
from contextcap.repository.disk_names import from_system, to_system
from contextcap.repository.disk_source import DiskSource
from contextcap.repository.ignores import Ignores
from contextcap.repository.sources import FILE, NESTED_CHECKOUT, UNTRACKED


def list_folder(root: str) -> dict[str, str]:
    def read_if_present(path: str) -> bytes | None:
        source = DiskSource({path: UNTRACKED}, None, root)
        if source.kind(path) != FILE:
            return None
        return source.read(path)

    ignores = Ignores(read_if_present)
    entries = {}
    pending = [paths.ROOT]
    while pending:
        folder = pending.pop()
        try:
            children = list(os.scandir(os.path.join(root, to_system(folder))))
        except OSError as error:
            raise RunError(f"cannot list {folder}: {error.strerror}") from error
        for child in children:
            path = paths.join(folder, from_system(child.name))
            is_folder = child.is_dir(follow_symlinks=False)
            if child.name == ".git" or ignores.names(path, is_folder=is_folder):
                continue
            if not is_folder:
                entries[path] = UNTRACKED
            elif os.path.lexists(os.path.join(child.path, ".git")):
                entries[path] = NESTED_CHECKOUT
            else:
                pending.append(path)
    return entries
