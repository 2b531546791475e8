"""Caches what follows from a file's content, such as its token count or its parsed structure."""

import json
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import TypeVar, cast

from contextcap.repo.cache import MAX_CACHE_FILE_BYTES, CacheFiles
from contextcap.repo.result_cache import ResultCache

Plain = TypeVar("Plain")

FACTS_FILE = "facts"
_RECENT_FILE = "recent facts"
_SPARE_BYTES = 200_000

_decode = json.JSONDecoder().raw_decode  # For a short value, `json.loads` takes thrice as long.
_encode = json.JSONEncoder(separators=(",", ":")).encode


class FactCache:
    """Values by key, kept between runs as JSON. Without `files`, it lasts for one run."""

    def __init__(self, files: CacheFiles | None = None) -> None:
        self._files = files
        # Values stay encoded until they are asked for.
        self._recent = _load(files, _RECENT_FILE)
        self._stored = _load(files, FACTS_FILE)
        self._stored.update(self._recent)
        self._offered: dict[str, str] = {}
        self._used: dict[str, object] = {}
        self.is_warm = bool(self._stored)
        """Whether an earlier run left facts."""
        self.results = ResultCache(files, "results")
        """For what also depends on other files."""

    def blob(self, name: str, derive: Callable[[], bytes]) -> bytes:
        """Something large that few runs need, in a file of its own."""
        if self._files is None:
            return derive()
        data = self._files.load(name)
        if data is None:
            data = derive()
            self._files.store(name, data)
        return data

    def get(self, key: str, derive: Callable[[], Plain]) -> Plain:
        """`derive` returns what JSON can hold. From a later run, its tuples come back as lists."""
        if key not in self._used:
            if encoded := self._stored.get(key) or self._offered.get(key):
                self._used[key] = _decode(encoded)[0]
            else:
                self._used[key] = derive()
        return cast(Plain, self._used[key])

    def offer(self, encoded: dict[str, str]) -> None:
        """Takes the facts of another process, in any thread. Only those that get used are saved."""
        self._offered.update(encoded)

    def encoded(self) -> dict[str, str]:
        """The facts that this run has used, and that no earlier run stored."""
        new = [key for key in self._used if key not in self._stored]
        return {key: self._offered.get(key) or _encode(self._used[key]) for key in new}

    def __contains__(self, key: str) -> bool:
        return key in self._used or key in self._stored

    def save(self) -> None:
        self.results.save()
        new = self.encoded() if self._files else {}
        if self._files is None or not new:
            return
        # An edit adds few facts. They have a file of their own, so the rest is seldom rewritten.
        recent = "".join(_lines(new | self._recent))
        if len(recent) > _SPARE_BYTES or not self.is_warm:
            self._files.store(FACTS_FILE, self._worth_keeping(new | self._recent | self._stored))
            recent = ""
        if recent or self._recent:
            self._files.store(_RECENT_FILE, recent.encode())

    def _worth_keeping(self, newest_first: dict[str, str]) -> bytes:
        # A key ends in a digest. A fact about content that is in use may be needed after any edit.
        in_use = {key.rpartition(":")[2] for key in self._used}
        current: list[str] = []
        older: list[str] = []
        for key, line in zip(newest_first, _lines(newest_first), strict=True):
            lines = current if key.rpartition(":")[2] in in_use else older
            lines.append(line)
        # Older facts serve other branches, but must not outweigh the ones in use.
        room = min(2 * sum(map(len, current)) + _SPARE_BYTES, MAX_CACHE_FILE_BYTES)
        lines = current + older
        fitting = bisect_right(list(accumulate(map(len, lines))), room)
        return "".join(lines[:fitting]).encode()


def _lines(facts: dict[str, str]) -> list[str]:
    return [f"{key}\n{value}\n" for key, value in facts.items()]


def _load(files: CacheFiles | None, name: str) -> dict[str, str]:
    payload = files.load(name) if files else None
    lines = (payload or b"").decode().split("\n")
    return dict(zip(lines[:-1:2], lines[1::2], strict=True))
