"""Between repository paths and the names that this system has for them.

A repository path is Git's bytes read as UTF-8, whatever the locale. Python spells a name on disk
in the locale's encoding, and macOS and Windows accept it in any letter case.
"""

from __future__ import annotations

import os
import sys

_LOCALE_IS_UTF_8 = sys.getfilesystemencoding() == "utf-8"


def to_system(path: str) -> str:
    if _LOCALE_IS_UTF_8:
        return path
    return os.fsdecode(path.encode("utf-8", "surrogateescape"))


def from_system(name: str) -> str:
    name = name.replace(os.sep, "/")
    if _LOCALE_IS_UTF_8:
        return name
    return os.fsencode(name).decode("utf-8", "surrogateescape")


def path_from_root(root: str, real: str) -> str:
    """The repository path of a real path under `root`, in the letter case that the disk stores."""
    folder = root
    names = []
    for typed in os.path.relpath(real, root).split(os.sep):
        names.append(_stored_name(folder, typed))
        folder = os.path.join(folder, typed)
    return from_system("/".join(names))


def _stored_name(folder: str, typed: str) -> str:
    if typed == os.curdir or not os.path.lexists(os.path.join(folder, typed)):
        return typed
    try:
        stored = os.listdir(folder)
    except OSError:  # A folder may let us through and still refuse a listing.
        return typed
    if typed in stored:
        return typed
    return next((name for name in stored if name.lower() == typed.lower()), typed)
