"""The cache's files on disk. Any trouble with them costs only time."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import sys

import contextcap

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.repo.location import Location


MAX_CACHE_FILE_BYTES = 16 * 1024 * 1024
MAX_CACHE_FILES = 16
MAX_CACHE_BYTES = 64 * 1024 * 1024


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


class CacheFiles:
    """Named files of plain data, each with a checksum. Each installation has its own."""

    def __init__(self, location: Location) -> None:
        self._folder = _cache_folder(location)
        self._owner = location.root
        self._code = _code_fingerprint() + sys.version.encode()

    def _path(self, name: str) -> str:
        identity = self._code + ascii((self._owner, name)).encode()
        return os.path.join(self._folder, digest(identity))

    def load(self, name: str) -> bytes | None:
        path = self._path(name)
        try:
            if not os.path.isfile(path):
                return None
            with open(path, "rb") as file:
                checksum = file.readline(64)
                payload = file.read(MAX_CACHE_FILE_BYTES)
        except OSError:
            return None
        if checksum != _checksum_line(payload):
            return None
        return payload

    def store(self, name: str, payload: bytes) -> None:
        if len(payload) > MAX_CACHE_FILE_BYTES:
            return
        path = self._path(name)
        draft = f"{path}.{os.urandom(8).hex()}"
        with contextlib.suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            with open(draft, "xb") as file:
                file.writelines([_checksum_line(payload), payload])
            os.replace(draft, path)  # Atomic, so a parallel run sees all of it or none.
            self._evict()
        with contextlib.suppress(OSError):
            os.unlink(draft)

    def _evict(self) -> None:
        newest_first = sorted(os.scandir(self._folder), key=lambda entry: -entry.stat().st_mtime_ns)
        size = 0
        for rank, entry in enumerate(newest_first):
            size += entry.stat().st_size
            if rank >= MAX_CACHE_FILES or size > MAX_CACHE_BYTES:
                os.unlink(entry.path)


def _checksum_line(payload: bytes) -> bytes:
    return f"{digest(payload)}\n".encode()


def _cache_folder(location: Location) -> str:
    if location.git_dir:
        return os.path.join(location.git_dir, "contextcap")
    from platformdirs import user_cache_dir

    return user_cache_dir("contextcap", appauthor=False)


@functools.cache
def _code_fingerprint() -> bytes:
    """Changes with the installed code: two commits can share one version number."""
    package = os.path.dirname(contextcap.__file__)
    # The folder above the package changes whenever a dependency is installed or removed.
    above = os.path.dirname(package)
    stamps = [contextcap.__version__, package, os.stat(above).st_mtime_ns]
    if os.path.basename(above) == "site-packages":
        # Only an installer writes here, and it replaces the package's metadata folder too.
        return repr(stamps).encode()
    pending = [package]
    while pending:
        for entry in os.scandir(pending.pop()):
            if entry.name.endswith((".py", ".json")):
                stamps.append(entry.stat().st_mtime_ns)
            elif entry.name != "__pycache__" and entry.is_dir():
                pending.append(entry.path)
    return repr(stamps).encode()
