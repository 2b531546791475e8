"""Keeps the results of work that reads a repository, for as long as all that it read is the same.

The work may be a whole check, or one document's part of it. A check that has to be done again so
repeats only the parts that an edit touched.
"""

from __future__ import annotations

import json
import marshal
from collections.abc import Callable

from contextcap.repo.cache import MAX_CACHE_FILE_BYTES, CacheFiles
from contextcap.repo.observer import Dependencies
from contextcap.repo.view import Repository

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Plain = TypeVar("Plain")

_OVERHEAD_BYTES = 16
"""What `marshal` adds to a pair of values, at most."""


class ResultCache:
    """Results by key, in one file. Without `files`, nothing is kept.

    Any view can use them. Those of the first view that asks are the ones that are saved.
    """

    def __init__(self, files: CacheFiles | None, name: str) -> None:
        self._files = files
        self._name = name
        self._own_view: Repository | None = None
        # Entries stay encoded until they are asked for.
        self._listing = b""
        self._stored: dict[str, bytes] = {}
        self._used: dict[str, bytes] = {}
        self._known: dict[str, tuple[Any, Dependencies]] = {}

    def get(self, key: str, repository: Repository, derive: Callable[[], Plain]) -> Plain:
        """`key` must cover all that `derive` does not ask `repository` during this very call.

        `derive` returns what JSON can hold. From a later run, its tuples come back as lists.
        """
        if self._own_view is None:
            self._own_view = repository
            if self._files and (payload := self._files.load(self._name)):
                self._listing, self._stored = marshal.loads(payload)
        known = self._known if repository is self._own_view else {}
        if key not in known:
            known[key] = self._find(key, repository, derive)
        result: Plain
        result, dependencies = known[key]
        repository.observer.rely_on(dependencies)
        return result

    def _find(
        self, key: str, repository: Repository, derive: Callable[[], object]
    ) -> tuple[object, Dependencies]:
        if self._files is None:
            return derive(), Dependencies({}, {}, [])
        if confirmed := self._confirmed(key, repository):
            encoded, dependencies = confirmed
            result, entry = json.loads(encoded), self._stored[key]
        else:
            result, dependencies = repository.record(derive)
            entry = marshal.dumps((json.dumps(result, separators=(",", ":")), vars(dependencies)))
        if repository is self._own_view:
            self._used[key] = entry
        return result, dependencies

    def _confirmed(self, key: str, repository: Repository) -> tuple[str, Dependencies] | None:
        if key not in self._stored:
            return None
        encoded, fields = marshal.loads(self._stored[key])
        dependencies = Dependencies(**fields)
        if not repository.observer.confirms(dependencies, self._listing):
            return None
        return encoded, dependencies

    def save(self) -> None:
        """What this run had no use for is kept too, if it is still true."""
        view = self._own_view
        if self._files is None or view is None or self._used.items() <= self._stored.items():
            return
        listing = view.observer.listing()
        others = [key for key in self._stored if key not in self._used]
        still_true = {key: self._stored[key] for key in others if self._confirmed(key, view)}
        entries = {}
        room = MAX_CACHE_FILE_BYTES - len(listing) - _OVERHEAD_BYTES
        for key, entry in (self._used | still_true).items():
            size = len(key) + len(entry) + _OVERHEAD_BYTES
            if size <= room:
                entries[key] = entry
                room -= size
        self._files.store(self._name, marshal.dumps((listing, entries)))


def cached(
    files: CacheFiles, key: str, repository: Repository, derive: Callable[[], Plain]
) -> Plain:
    """One result in a file of its own, so that a run which needs no other reads no other."""
    cache = ResultCache(files, key)
    result = cache.get("", repository, derive)
    cache.save()
    return result
