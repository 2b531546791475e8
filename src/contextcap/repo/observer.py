"""Records the questions that work asks of a `Source`, and tells later whether the answers hold.

Most questions are about a name that leads nowhere. Their answers hold until a path with that name
comes or goes, so a later run compares the lists of paths and asks hardly any of them again.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable

from contextcap.errors import UnreadableFile
from contextcap.repo import paths
from contextcap.repo.cache import digest
from contextcap.repo.git import decode, encode
from contextcap.repo.listing import Listing
from contextcap.repo.sources import MISSING, UNTRACKED, Source

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Value = TypeVar("Value")

Question = tuple[str, str]
"""The name of a method of `Source`, and its argument."""

PENDING_CHANGE = "parents_if_changing"
ABOUT_A_NAME = ("named", "has_name")
_ABOUT_THE_LISTING = ("children", "has_match", "path_groups")


class Dependencies:
    """What some work asked, as plain data."""

    def __init__(
        self,
        answers: dict[Question, object],
        listed: dict[Question, object],
        names: list[tuple[str, str]],
    ) -> None:
        self.answers = answers
        """In the order of asking, so a path is read only once it is known to be a regular file."""
        self.listed = listed
        """Answers that follow from the list of paths alone."""
        self.names = names
        """Questions about a name. Each has all its subjects in one string, which loads quickly."""


class Observer:
    """Asks the source each question once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._answers: dict[Question, Any] = {}
        self._fingerprints: dict[Question, object] = {}
        self._listing: bytes | None = None
        self._earlier: dict[bytes, _EarlierPaths | None] = {}
        # What the innermost recording relies on.
        self._asked: dict[Question, object] = {}
        self._names: dict[tuple[str, str], None] = {}
        self.holds_once_committed = False
        """Whether the result also holds where `parents_if_changing` finds no change."""
        self.has_searched = False
        """Whether the result rests on more of the pending change than was recorded."""

    def observe(self, question: str, subject: str) -> Any:
        """The source's answer, or the UnreadableFile that it raised."""
        key = (question, subject)
        self._asked[key] = None
        if key in self._answers:
            return self._answers[key]
        return self._ask(key)

    def _ask(self, key: Question) -> Any:
        if key not in self._answers:
            question, subject = key
            try:
                self._answers[key] = getattr(self._source, question)(subject)
            except UnreadableFile as error:
                self._answers[key] = error
        return self._answers[key]

    def observations(self) -> dict[Question, Any]:
        """All that the work so far relies on, be it done now or taken from the cache."""
        keys = list(self._asked)
        for question, subjects in self._names:
            keys += [(question, subject) for subject in subjects.split("\0")]
        return {key: self._ask(key) for key in keys}

    def paths_read(self) -> list[str]:
        return sorted(path for question, path in self._asked if question == "read")

    def record(self, work: Callable[[], Value]) -> tuple[Value, Dependencies]:
        """What the work asks also counts for any recording around this one."""
        outer = self._asked, self._names
        self._asked, self._names = {}, {}
        try:
            result = work()
        finally:
            dependencies = self.dependencies()
            self._asked, self._names = outer
            self.rely_on(dependencies)
        return result, dependencies

    def dependencies(self) -> Dependencies:
        """Of the work so far."""
        dependencies = Dependencies({}, {}, list(self._names))
        by_name: dict[str, list[str]] = {}
        for key in self._asked:
            question, subject = key
            if question in ABOUT_A_NAME or (question == "kind" and self._is_unlisted(key)):
                by_name.setdefault(question, []).append(subject)
            elif question in _ABOUT_THE_LISTING:
                dependencies.listed[key] = self._ask(key)
            elif question == PENDING_CHANGE:
                dependencies.answers[key] = self._harmless_changes(key)
            else:
                dependencies.answers[key] = self._fingerprint(key)
        for question, subjects in by_name.items():
            dependencies.names.append((question, "\0".join(subjects)))
        return dependencies

    def _is_unlisted(self, key: Question) -> bool:
        """A file that was only deleted from the disk can come back with no change to the list."""
        return self._ask(key) == MISSING and self._source.listed_kind(key[1]) == MISSING

    def _harmless_changes(self, key: Question) -> list[object]:
        """The answers about the pending change under which the result holds."""
        harmless = [] if self.has_searched else [self._fingerprint(key)]
        if self.holds_once_committed:
            harmless.append(digest(b""))
        return harmless

    def _fingerprint(self, key: Question) -> object:
        """Files are compared by content, never by timestamp."""
        if key not in self._fingerprints:
            answer = self._ask(key)
            if isinstance(answer, bytes):
                answer = digest(answer)
            elif isinstance(answer, Exception):
                answer = f"!{answer}"
            self._fingerprints[key] = answer
        return self._fingerprints[key]

    def rely_on(self, dependencies: Dependencies) -> None:
        self._asked.update(dependencies.answers)
        self._asked.update(dependencies.listed)
        self._names.update(dict.fromkeys(dependencies.names))

    def listing(self) -> bytes:
        """Every listed path, compressed. Store it with the dependencies, for `confirms`."""
        if self._listing is None:
            joined = "\0".join(self._source.listing.paths)
            self._listing = zlib.compress(encode(joined), zlib.Z_BEST_SPEED)
        return self._listing

    def confirms(self, dependencies: Dependencies, listing: bytes) -> bool:
        """Whether these answers, given when the paths were those of `listing`, are still true."""
        earlier = self._if_different(listing)
        if earlier is None:
            self._answers.update(dependencies.listed)
        for key, recorded in dependencies.answers.items():
            if key[0] == PENDING_CHANGE and isinstance(recorded, list):
                if self._fingerprint(key) not in recorded:
                    return False
            elif self._fingerprint(key) != recorded:
                return False
        if earlier is None:
            return True
        in_doubt = dependencies.listed | earlier.answers_in_doubt(dependencies.names)
        return all(self._ask(key) == answer for key, answer in in_doubt.items())

    def _if_different(self, listing: bytes) -> _EarlierPaths | None:
        if listing not in self._earlier:
            joined = decode(zlib.decompress(listing))
            before = joined.split("\0") if joined else []
            if before == self._source.listing.paths:
                self._listing = listing
                self._earlier[listing] = None
            else:
                self._earlier[listing] = _EarlierPaths(before, self._source.listing)
        return self._earlier[listing]


class _EarlierPaths:
    """The paths as an earlier run listed them."""

    def __init__(self, listed: list[str], now: Listing) -> None:
        self._source = Source(dict.fromkeys(listed, UNTRACKED), None)
        changed = _came_or_went(self._source.listing, now)
        self._changed_endings = {one for path in changed for one in _endings(path.lower())}

    def answers_in_doubt(self, names: list[tuple[str, str]]) -> dict[Question, object]:
        """What that run was told about the names of the paths that have since come or gone."""
        answers = {}
        for question, subjects in names:
            if self._changed_endings.isdisjoint(subjects.lower().split("\0")):
                continue
            for subject in subjects.split("\0"):
                if subject.lower() in self._changed_endings:
                    answers[question, subject] = getattr(self._source, question)(subject)
        return answers


def _came_or_went(before: Listing, now: Listing) -> set[str]:
    """Files and folders."""
    files = set(before.paths).symmetric_difference(now.paths)
    parents = set(map(paths.parent, files))
    folders = {folder for parent in parents for folder in paths.lineage(parent)}
    return files | {one for one in folders if before.has_folder(one) != now.has_folder(one)}


def _endings(path: str) -> list[str]:
    """`a/b` and `b`."""
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names))]
