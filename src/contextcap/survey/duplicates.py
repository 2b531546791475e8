"""Finds passages that one agent can load twice, through an index of their fingerprints."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from contextcap.agents.model import Load
from contextcap.documents import Document
from contextcap.prose.passages import word_pairs
from contextcap.survey.survey import Survey

# Shares of word pairs in common: of the longer passage, or of one that lies inside another.
_REWORDED = 0.52
_CONTAINED = 0.8
_SAME_CODE = 0.66
_MIN_SHARED_HASHES = 2
# Bounds on the work for one passage, so that boilerplate cannot make the search quadratic.
_MAX_POSTINGS = 48
_MAX_COMPARED = 8


class Place(NamedTuple):
    path: str
    first_line: int
    last_line: int
    is_code: bool = False

    def overlaps(self, other: "Place") -> bool:
        return (
            self.path == other.path
            and self.first_line <= other.last_line
            and other.first_line <= self.last_line
        )


class Duplicate(NamedTuple):
    copy: Place
    original: Place
    """It loads at startup."""
    tokens: int
    is_exact: bool
    agents: tuple[str, ...]
    is_reworded: bool = False
    """False where one holds all the words of the other, in their order."""


class DuplicateSearch:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._starts: dict[str, list[Load]] = {}
        for load in survey.loads:
            for item in load.startup:
                if item.is_text and item.path in survey.files:
                    self._starts.setdefault(item.path, []).append(load)
        self._reach: dict[Load, set[str]] = {}
        self._sharing: dict[tuple[str, str], tuple[str, ...]] = {}
        self._pairs: dict[Place, set[tuple[bytes, bytes]]] = {}
        self._places: list[Place] = []
        self._postings: dict[int, list[int]] = {}

    def run(self) -> Iterator[Duplicate]:
        """Of two copies, the one that loads earlier is the original."""
        files = self._survey.files
        order = sorted(self._starts, key=lambda path: not files[path].at_startup)
        for path in (*order, *(path for path in files if path not in self._starts)):
            yield from self._search(files[path].document)

    def _search(self, document: Document) -> Iterator[Duplicate]:
        covered_to = 0
        is_indexed = document.path in self._starts
        for passage in document.passages:
            if not is_indexed and self._postings.keys().isdisjoint(passage.sketch):
                continue
            place = Place(document.path, passage.first_line, passage.last_line, passage.is_code)
            if place.first_line <= covered_to:
                continue
            hits = [self._postings[key] for key in passage.sketch if key in self._postings]
            enough = min(_MIN_SHARED_HASHES, len(passage.sketch))
            if len(hits) >= enough and (duplicate := self._best_match(place, hits, enough)):
                covered_to = place.last_line
                yield duplicate
            if is_indexed:
                for key in passage.sketch:
                    if len(postings := self._postings.setdefault(key, [])) < _MAX_POSTINGS:
                        postings.append(len(self._places))
                self._places.append(place)

    def _best_match(self, place: Place, hits: list[list[int]], enough: int) -> Duplicate | None:
        compared = 0
        for index, shared in Counter(chain.from_iterable(hits)).most_common():
            if shared < enough or compared == _MAX_COMPARED:
                break
            other = self._places[index]
            if not place.overlaps(other) and (
                agents := self._agents_with_both(other.path, place.path)
            ):
                compared += 1
                if duplicate := self._compare(place, other, agents):
                    return duplicate
        return None

    def _compare(self, place: Place, other: Place, agents: tuple[str, ...]) -> Duplicate | None:
        pairs, other_pairs, shared = self._pair_counts(place, other)
        shorter, longer = sorted((pairs, other_pairs))
        if place.is_code or other.is_code:
            # Examples side by side differ on purpose, and most examples share their scaffolding.
            is_copy = shared >= (1 if place.path == other.path else _SAME_CODE) * longer
        else:
            is_copy = shared >= _REWORDED * longer or shared >= _CONTAINED * shorter
        if not is_copy:
            return None
        smaller = place if pairs <= other_pairs else other
        tokens = self._survey.library.count(self._text(smaller))
        if tokens < self._survey.config.min_duplicate_tokens:
            return None
        is_exact = self._text(place).split() == self._text(other).split()
        return Duplicate(place, other, tokens, is_exact, agents, is_reworded=shared < shorter)

    def _pair_counts(self, place: Place, other: Place) -> tuple[int, int, int]:
        """The word pairs in each, and those in both."""

        def count() -> tuple[int, int, int]:
            pairs, other_pairs = self._word_pairs(place), self._word_pairs(other)
            return len(pairs), len(other_pairs), len(pairs & other_pairs)

        files = self._survey.files
        lines = f"{place.first_line}-{place.last_line}:{other.first_line}-{other.last_line}"
        name = f"word-pairs:{lines}:{files[other.path].document.digest}"
        return files[place.path].document.derive(name, count)

    def _text(self, place: Place) -> str:
        return self._survey.files[place.path].document.excerpt(place.first_line, place.last_line)

    def _word_pairs(self, place: Place) -> set[tuple[bytes, bytes]]:
        if place not in self._pairs:
            self._pairs[place] = word_pairs(self._text(place))
        return self._pairs[place]

    def _agents_with_both(self, one: str, other: str) -> tuple[str, ...]:
        if (one, other) not in self._sharing:
            agents: list[str] = []
            for first, second in ((one, other), (other, one)):
                open_to = self._survey.files[second].items.keys() - agents
                for load in self._starts.get(first, ()):
                    if load.agent in open_to and second in self._reachable(load):
                        open_to.remove(load.agent)
                        agents.append(load.agent)
            self._sharing[one, other] = tuple(agents)
        return self._sharing[one, other]

    def _reachable(self, load: Load) -> set[str]:
        if load not in self._reach:
            self._reach[load] = {item.path for item in load.items if item.is_text}
        return self._reach[load]
