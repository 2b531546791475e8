"""Facts derived from content, kept between runs as JSON."""

import json
from collections.abc import Callable
from typing import TypeVar, cast

from contextcap.cache.files import MAX_CACHE_FILE_BYTES, CacheFiles

Plain = TypeVar("Plain")


class FactCache:
    """Without `files`, it lasts for one run."""

    def __init__(self, files: CacheFiles | None = None) -> None:
        self._files = files
        payload = files.load("facts") if files else None
        lines = payload.decode().split("\n") if payload else []
        # Values stay encoded until they are asked for.
        self._stored = dict(line.split("\t") for line in lines)
        self._used: dict[str, object] = {}

    def get(self, key: str, derive: Callable[[], Plain]) -> Plain:
        """`derive` returns what JSON can hold. From a later run, its tuples come back as lists."""
        if key not in self._used:
            stored = self._stored.get(key)
            self._used[key] = derive() if stored is None else json.loads(stored)
        return cast(Plain, self._used[key])

    def save(self) -> None:
        if self._files is None or self._used.keys() <= self._stored.keys():
            return
        encode = json.JSONEncoder(separators=(",", ":")).encode
        newest_first = {
            key: self._stored.get(key) or encode(fact) for key, fact in self._used.items()
        }
        newest_first |= self._stored
        lines, room = [], MAX_CACHE_FILE_BYTES
        # Older facts serve other branches, but must not outweigh the ones in use.
        for key, value in list(newest_first.items())[: 2 * len(self._used) + 2000]:
            room -= len(key) + len(value) + 2
            if room < 0:
                break
            lines.append(f"{key}\t{value}")
        self._files.store("facts", "\n".join(lines).encode())
