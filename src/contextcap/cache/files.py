"""Where cached data lives. Any trouble with it costs only time."""

from __future__ import annotations

import contextlib
import hashlib
import os
import sys

import contextcap
from contextcap.repository.location import Location

MAX_CACHE_FILE_BYTES = 16 * 1024 * 1024
MAX_CACHE_FILES = 16
MAX_CACHE_BYTES = 64 * 1024 * 1024


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


class CacheFiles:
    """Named blobs of plain data, sealed with a checksum. Each installation has its own."""

    def __init__(self, location: Location) -> None:
        base = location.git_dir or _user_cache_folder()
        self._folder = os.path.join(base, "contextcap")
        self._owner = location.root
        self._code = _code_fingerprint()

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, digest(self._code + ascii((self._owner, name)).encode()))

    def _seal(self, payload: bytes) -> bytes:
        return digest(payload).encode()

    def load(self, name: str) -> bytes | None:
        path = self._path(name)
        try:
            if not os.path.isfile(path):
                return None
            with open(path, "rb") as file:
                seal, payload = file.readline(64), file.read(MAX_CACHE_FILE_BYTES)
        except OSError:
            return None
        return payload if seal[:-1] == self._seal(payload) else None

    def store(self, name: str, payload: bytes) -> None:
        if len(payload) > MAX_CACHE_FILE_BYTES:
            return
        path = self._path(name)
        draft = f"{path}.{os.urandom(8).hex()}"
        with contextlib.suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            with open(draft, "xb") as file:
                file.write(self._seal(payload) + b"\n" + payload)
            os.replace(draft, path)  # Atomic, so a parallel run sees all of it or none.
            self._evict()
        with contextlib.suppress(OSError):
            os.unlink(draft)

    def _evict(self) -> None:
        entries = sorted(os.scandir(self._folder), key=lambda entry: -entry.stat().st_mtime_ns)
        size = 0
        for rank, entry in enumerate(entries):
            size += entry.stat().st_size
            if rank >= MAX_CACHE_FILES or size > MAX_CACHE_BYTES:
                os.unlink(entry.path)


def _user_cache_folder() -> str:
    chosen = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return chosen or os.path.expanduser("~/.cache")


def _code_fingerprint() -> bytes:
    """Changes with the installed code: two commits can share one version number."""
    package = os.path.dirname(contextcap.__file__)
    # The folder above the package changes whenever a dependency is installed or removed.
    stamps = [contextcap.__version__, sys.version, os.stat(os.path.dirname(package)).st_mtime_ns]
    pending = [package]
    while pending:
        for entry in os.scandir(pending.pop()):
            if entry.name.endswith((".py", ".json")):
                stamps.append(entry.stat().st_mtime_ns)
            elif entry.name != "__pycache__" and entry.is_dir():
                pending.append(entry.path)
    return repr(stamps).encode()
