"""What the repository held when a line was written, by a change or by Git's history."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from contextcap.agents.comparison import Comparison
from contextcap.documents.patterns import lazy_pattern
from contextcap.documents.text import decode
from contextcap.errors import UnreadableFile
from contextcap.repo import Repository
from contextcap.repo.code import may_be_code
from contextcap.rules.rule import Context
from contextcap.rules.stale.moves import Step
from contextcap.rules.stale.places import Place

if TYPE_CHECKING:
    from contextcap.repo.history import Commit, History

# A word that is no part of a path, a name or a version. Other scripts count letter by letter.
_PLAIN_WORD = lazy_pattern(r"(?<![\w`/.-])[A-Za-z]++(?![\w`/(-]|\.\w)|[^\W\x00-\x7f]")
_VERSIONS = 6
_NAME = lazy_pattern(r"\w[\w-]*+", re.ASCII)
_TOKEN = lazy_pattern(r"[A-Za-z_]++|[0-9]++")


class Then(NamedTuple):
    """When a line was written."""

    files: Repository
    path: str
    """Of the document that had the line."""
    commit: str


class Past(ABC):
    @abstractmethod
    def when_written(self, place: Place, line: int, mention: str) -> Then | None:
        """None for a line that is new. Correcting another mention does not make it new."""

    @abstractmethod
    def steps(self, places: Collection[str]) -> Iterator[Step]:
        """The steps that may have changed these files or folders, the newest first."""

    @abstractmethod
    def may_have_changed(self, name: str) -> bool:
        """A quick test of whether a file or folder of this name has changed or gone."""

    @abstractmethod
    def changed_code(self, commits: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        """The path and content of each file of code that has changed since these commits."""

    @abstractmethod
    def some_versions(self, documents: list[str], names: Iterable[str]) -> list[Repository]:
        """The files at a few times in these documents' lives, if a file of these names changed."""

    def ending(self, places: Collection[str], holds: Callable[[Repository], object]) -> Step | None:
        """The last step at which something about these files ceased to hold."""
        for step in self.steps(places):
            if holds(step.before) and not holds(step.after):
                return step
        return None


def pasts(context: Context) -> list[Past]:
    """The evidence that this check has. What a change does is told as that change's doing."""
    found: list[Past] = []
    if context.comparison:
        found.append(in_change(context.comparison))
    if history := context.history:
        found.append(context.survey.remember("history", lambda: InHistory(history)))
    return found


def in_change(comparison: Comparison) -> "InChange":
    return comparison.head.remember(("change", comparison.commit), lambda: InChange(comparison))


class InChange(Past):
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self.before = comparison.base_files
        self._after = comparison.head.repository
        self._old_lines = cache(lambda path: set(_text(self.before, path).split("\n")))
        self._lines: dict[str, _Lines] = {}

    def when_written(self, place: Place, line: int, mention: str) -> Then | None:
        path = self._comparison.renames.get(place.path, place.path)
        text = place.document.line(line)
        # Most lines are as they were, and need no search for a similar one.
        if mention in text and text in self._old_lines(path):
            return Then(self.before, path, self._comparison.commit)
        if path not in self._lines:
            self._lines[path] = _Lines()
            self._lines[path].add(_text(self.before, path), self._comparison.commit)
        _, commit = self._lines[path].first_with(text, mention)
        return Then(self.before, path, commit) if commit else None

    @cached_property
    def _step(self) -> Step:
        old, new = self.before.every_path(), self._after.every_path()
        return Step(self.before, self._after, sorted(old - new), sorted(new - old))

    def steps(self, places: Collection[str]) -> Iterator[Step]:
        yield self._step

    @cached_property
    def _changed_names(self) -> set[str]:
        return set("/".join([*self._step.removed, *self._changed]).split("/"))

    def may_have_changed(self, name: str) -> bool:
        return name in self._changed_names

    def some_versions(self, documents: list[str], names: Iterable[str]) -> list[Repository]:
        return [self.before] if any(map(self.may_have_changed, names)) else []

    @cached_property
    def _changed(self) -> set[str]:
        return self._after.changed_since(self.before)

    def changed_code(self, commits: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        for path in sorted(filter(may_be_code, self._changed)):
            yield path, self.before.fresh().read_if_present(path)


class InHistory(Past):
    def __init__(self, history: "History") -> None:
        self._history = history
        self._lines: dict[str, _Lines] = {}
        self._views: dict[str, Repository] = {}
        self._steps: dict[str, Step] = {}
        self._prose: dict[str, dict[str, list[str]]] = {}

    def when_written(self, place: Place, line: int, mention: str) -> Then | None:
        """The first commit that has the line, in this document or in one that it came from."""
        origin = self._first_version(place.path, place.document.line(line), mention)
        while origin and (source := self._source(origin, mention)):
            origin = source
        return Then(self._at(origin.commit.id), origin.path, origin.commit.id) if origin else None

    def some_versions(self, documents: list[str], names: Iterable[str]) -> list[Repository]:
        commits = self._history.touching(documents)[::-1]
        return [
            self._at(one.id) for one in commits[:: len(commits) // _VERSIONS + 1] + commits[-1:]
        ]

    def ever_named(self, ending: str) -> list[str]:
        """The files and folders of any commit whose last names are these."""
        return [path for path in self._history.listing.named(ending) if path.endswith(ending)]

    def when_first_named(self, then: Then, name: str) -> Then:
        """A list that is reworded often takes its names along unchecked."""
        commit = self._lines[then.path].first_with_name.get(name, then.commit)
        return Then(self._at(commit), then.path, commit)

    def _first_version(self, path: str, line: str, mention: str) -> "_Version | None":
        if path not in self._lines:
            self._lines[path] = _Lines()
            versions = self._history.touching([path])[::-1]
            for done, commit in enumerate(versions):
                self._history.progress(done, len(versions))
                self._lines[path].add(_text(self._history.at(commit.id), path), commit.id)
        old_line, commit_id = self._lines[path].first_with(line, mention)
        return _Version(path, old_line, self._history.commits[commit_id]) if commit_id else None

    def _source(self, version: "_Version", mention: str) -> "_Version | None":
        """The commit may only have renamed the document, or moved the line from another."""
        path, line, commit = version
        for other in self._prose_before(commit).get(line.strip(), ()):
            earlier = self._first_version(other, line, mention) if other != path else None
            if earlier and earlier.commit.age > commit.age:
                return earlier
        return None

    def _prose_before(self, commit: "Commit") -> dict[str, list[str]]:
        """For each line, the documents that had it until the commit changed or removed them."""
        if commit.id not in self._prose:
            by_line = self._prose[commit.id] = {}
            for path, letter in commit.changes.items():
                if commit.parents and letter != "A" and not may_be_code(path):
                    text = _text(self._history.at(commit.parents[0]), path)
                    for line in set(map(str.strip, text.split("\n"))):
                        by_line.setdefault(line, []).append(path)
        return self._prose[commit.id]

    def _at(self, commit_id: str) -> Repository:
        if commit_id not in self._views:
            self._views[commit_id] = self._history.at(commit_id)
        return self._views[commit_id]

    def steps(self, places: Collection[str]) -> Iterator[Step]:
        for commit in self._history.touching(places):
            if commit.parents and commit.id not in self._steps:
                before, after = self._history.at(commit.parents[0]), self._history.at(commit.id)
                removed = [path for path, letter in commit.changes.items() if letter == "D"]
                added = [path for path, letter in commit.changes.items() if letter == "A"]
                self._steps[commit.id] = Step(before, after, removed, added, commit)
            if commit.parents:
                yield self._steps[commit.id]

    def may_have_changed(self, name: str) -> bool:
        return self._history.listing.has_name(name)

    def changed_code(self, commits: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        files = [file for file in self._history.earlier_files(commits) if may_be_code(file[0])]
        for done, (path, object_id) in enumerate(files):
            self._history.progress(done, len(files))
            yield path, self._history.read(object_id)


class _Version(NamedTuple):
    """A line, as a commit spelled it."""

    path: str
    line: str
    commit: "Commit"


class _Lines:
    """The lines of a document's versions. A line stays the same one while its plain words do."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self.first_with_name: dict[str, str] = {}
        self._by_words: dict[tuple[str, str], list[tuple[str, str]]] = {}

    def add(self, text: str, commit: str) -> None:
        """Add the oldest version first."""
        for line in set(text.split("\n")) - self._seen:
            self._seen.add(line)
            words = _words(line)
            for name in _NAME.findall(line):
                self.first_with_name.setdefault(name, commit)
            for token in {"", *_TOKEN.findall(line)}:
                self._by_words.setdefault((words, token), []).append((line, commit))

    def first_with(self, line: str, mention: str) -> tuple[str, str]:
        """The line as it was then, and the commit. Both are empty if there is none."""
        words = _words(line)
        alike = [
            self._by_words.get((words, token), []) for token in _TOKEN.findall(mention) or [""]
        ]
        return next((found for found in min(alike, key=len) if mention in found[0]), ("", ""))


@lru_cache(maxsize=1)  # A long line is asked about once for each of its many mentions.
def _words(line: str) -> str:
    return " ".join(_PLAIN_WORD.findall(line))


def _text(files: Repository, path: str) -> str:
    try:
        return decode(files.read(path)).text
    except UnreadableFile:
        return ""
