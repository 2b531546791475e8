"""Records the questions that work asks of a `Source`, and tells later whether the answers hold.

Most questions are about a name that leads nowhere. Their answers hold until a path with that name
comes or goes, so a later run compares the lists of paths and asks none of them again.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from contextcap.errors import UnreadableFile
from contextcap.repo import paths
from contextcap.repo.cache import digest
from contextcap.repo.listing import Listing
from contextcap.repo.sources import MISSING, Source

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
        self._changes: dict[str, set[str]] = {}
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

    @cached_property
    def listing(self) -> str:
        """Every listed path. Store it with the dependencies, for `confirms`."""
        return "\0".join(self._source.listing.paths)

    def confirms(self, dependencies: Dependencies, listing: str) -> bool:
        """Whether these answers, given when the paths were those of `listing`, are still true."""
        changed = self._changed_endings(listing)
        if not changed:
            self._answers.update(dependencies.listed)
        for key, recorded in dependencies.answers.items():
            if key[0] == PENDING_CHANGE and isinstance(recorded, list):
                if self._fingerprint(key) not in recorded:
                    return False
            elif self._fingerprint(key) != recorded:
                return False
        if not changed:
            return True
        for _, subjects in dependencies.names:
            if not changed.isdisjoint(subjects.lower().split("\0")):
                return False
        return all(self._ask(key) == answer for key, answer in dependencies.listed.items())

    def _changed_endings(self, listing: str) -> set[str]:
        if listing not in self._changes:
            changed: set[str] = set()
            if listing != self.listing:
                changed = _came_or_went(Listing(listing.split("\0")), self._source.listing)
            self._changes[listing] = {one for path in changed for one in _endings(path.lower())}
        return self._changes[listing]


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
