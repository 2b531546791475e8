"""Finds a data file of an installed package, without importing the package."""

import os
from importlib.util import find_spec

from contextcap.errors import UnreadableFile
from contextcap.repository.files import read_bounded


def read_installed(address: str) -> bytes:
    """`address` is NAME/FILE, with the name that the package is imported or installed by."""
    name, _, file = address.partition("/")
    folders = _import_folders(name)
    for folder in folders:
        path = os.path.join(folder, file)
        if os.path.lexists(path):
            return read_bounded(path)

    from importlib import metadata  # Slow to import, and seldom needed.

    try:
        installed_files = metadata.files(name) or []
    except metadata.PackageNotFoundError:
        installed_files = []
    for installed in sorted(installed_files, key=lambda installed: len(installed.parts)):
        if f"/{installed.as_posix()}".endswith(f"/{file}"):
            return read_bounded(str(installed.locate()))
    if folders or installed_files:
        raise UnreadableFile(f"is not among the files of the package {name}")
    raise UnreadableFile(
        f"needs the package {name}, which is not installed beside contextcap. For a hook, list it "
        "under `additional_dependencies`"
    )


def _import_folders(name: str) -> list[str]:
    # Asked about a dotted name, Python would import its parents.
    top, *inner = name.replace("-", "_").split(".")
    spec = find_spec(top) if top.isidentifier() else None
    if spec is None:
        return []
    return [os.path.join(folder, *inner) for folder in spec.submodule_search_locations or []]
