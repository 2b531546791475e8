from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from contextcap.agents.model import Load
from contextcap.agents.provenance import is_outside_context
from contextcap.agents.survey import Survey
from contextcap.agents.wording import import_chain, verb
from contextcap.documents import Document
from contextcap.documents.prose.passages import word_pairs
from contextcap.mvtt.layout import is_mvtts_own
from contextcap.repo import paths
from contextcap.rules.rule import ADVICE, SOFT, WARNING, WHOLE_FILE, Context, Finding, Related, Rule
from contextcap.rules.size import Size
from contextcap.wording import counted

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
            items = (*load.content, *load.deferred)
            self._reach[load] = {item.path for item in items if item.is_text}
        return self._reach[load]


DOCUMENTATION = """\
One agent loads a passage of `min_duplicate_tokens` or more twice, exact or lightly reworded, and at
least once at startup. The copies waste tokens and drift apart. Short code or paraphrases, and a
README's rewording, are notes outside `compliance`. A copy amid boilerplate can be missed.

Keep the copy that loads at startup; `contextcap fit` removes exact ones. Copilot CLI loads
AGENTS.md again where CLAUDE.md imports it: write `@../AGENTS.md` in `.claude/CLAUDE.md` instead.
"""

_ID = "duplicate-content"
_PLACES_SHOWN = 5
_SLIGHT_TOKENS = 100
_SOFT_TOKENS = 500
"""Nobody merges two texts to save less. The time to say so is when one of them is written."""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    by_files: dict[tuple[str, str], list[Duplicate]] = {}
    for duplicate in DuplicateSearch(survey).run():
        copy, original = duplicate.copy, duplicate.original
        is_suppressed = any(
            survey.documents[place.path].suppresses(_ID, place.first_line)
            for place in (copy, original)
        )
        is_mvtts = is_mvtts_own(survey.repository, copy.path)
        # The gate passes over a copy in a template, and cannot see that the original is in one.
        is_copy_context = not is_outside_context(survey, copy.path)
        is_apart = is_copy_context and is_outside_context(survey, original.path)
        if not (is_suppressed or is_mvtts or is_apart):
            by_files.setdefault((copy.path, original.path), []).append(duplicate)
    for (copy_path, original_path), duplicates in by_files.items():
        advice = _advice(survey, copy_path, original_path)
        if advice is None:
            continue
        finding = _finding(duplicates, advice)
        yield finding._replace(severity=ADVICE) if _is_slight(duplicates) else finding
    yield from _loaded_repeatedly(survey)


def _advice(survey: Survey, copy: str, original: str) -> str | None:
    """Which copy can go. None where each is there for an agent of its own."""
    copy_readers = set(survey.agents_loading(copy))
    original_readers = set(survey.agents_loading(original))
    if _are_for_different_agents(survey, copy, original):
        return None
    if copy_readers == original_readers:
        return "Keep one copy and delete the other."
    if copy_readers < original_readers:
        needing = sorted(original_readers - copy_readers)
        return f"Delete it from {copy}. Keep it in {original}, which {verb(needing, 'need')}."
    if original_readers < copy_readers and original_readers <= survey.files[copy].at_startup.keys():
        needing = sorted(copy_readers - original_readers)
        return f"Delete it from {original}. Keep it in {copy}, which {verb(needing, 'need')}."
    return None


def _are_for_different_agents(survey: Survey, one: str, other: str) -> bool:
    """An agent may read another's file as well, but not in each of its editors and services."""
    owners, other_owners = _owners(survey, one), _owners(survey, other)
    return bool(owners and other_owners) and owners.isdisjoint(other_owners)


def _owners(survey: Survey, path: str) -> set[str]:
    """The agents that have a place of their own where the file is found."""
    owners = set()
    for name, item in survey.files[path].items.items():
        place = paths.relative(item.found_at, paths.home(item.found_at))
        if any(paths.is_within(place, own) for own in survey.agent(name).own_files):
            owners.add(name)
    return owners


def _is_slight(duplicates: list[Duplicate]) -> bool:
    """A short example or paraphrase, or a README's summary, lets its page be read alone."""
    first = duplicates[0]
    is_reworded = any(duplicate.is_reworded for duplicate in duplicates)
    is_code = all(duplicate.copy.is_code for duplicate in duplicates)
    names = [paths.basename(place.path).lower() for place in (first.copy, first.original)]
    if is_reworded and any(name.startswith("readme") for name in names):
        return True
    is_short = sum(duplicate.tokens for duplicate in duplicates) < _SLIGHT_TOKENS
    return is_short and (is_code or is_reworded)


def _finding(duplicates: list[Duplicate], advice: str) -> Finding:
    first = duplicates[0]
    tokens = sum(duplicate.tokens for duplicate in duplicates)
    is_exact = all(duplicate.is_exact for duplicate in duplicates)
    if len(duplicates) == 1:
        repeat = f"this passage repeats {first.original.path}:{first.original.first_line}"
    elif first.copy.path == first.original.path:
        repeat = f"{len(duplicates)} passages repeat others in this file"
    else:
        repeat = f"{len(duplicates)} passages repeat {first.original.path}"
    if not is_exact:
        repeat += ", reworded or in part"
    return Finding(
        SOFT if tokens < _SOFT_TOKENS else WARNING,
        first.copy.path,
        first.copy.first_line,
        f"{repeat}; {verb(first.agents, 'load')} both, which wastes {counted(tokens, 'token')}",
        advice,
        "high" if is_exact else "medium",
        related=tuple(map(_original, duplicates[:_PLACES_SHOWN])),
        agents=first.agents,
        subject=first.original.path,
        size=Size({"tokens": tokens}, cost=tokens),
    )


def _original(duplicate: Duplicate) -> Related:
    message = f"{counted(duplicate.tokens, 'token')}, repeated at line {duplicate.copy.first_line}"
    return Related(duplicate.original.path, duplicate.original.first_line, message)


def _loaded_repeatedly(survey: Survey) -> Iterator[Finding]:
    reported = set()
    for load in survey.loads:
        for path, times in Counter(item.path for item in load.startup if item.is_text).items():
            if times == 1 or path in reported:
                continue
            copies = [item for item in load.startup if item.path == path and item.is_text]
            if copies[0].tokens < survey.config.min_duplicate_tokens:
                continue
            reported.add(path)
            wasted = sum(item.tokens for item in copies[1:])
            # Where the agent also finds the file by itself, the import is there for another agent.
            is_bridge = not all(item.via for item in copies)
            yield Finding(
                SOFT if is_bridge else WARNING,
                path,
                WHOLE_FILE,
                f"{load.title} loads {path} {times} times, which wastes {counted(wasted, 'token')}",
                survey.agent(load.agent).advice_on_repeat(copies),
                related=tuple(
                    Related(item.via, survey.import_line(item.via, path), import_chain(item))
                    for item in copies[:_PLACES_SHOWN]
                    if item.via
                ),
                agents=(load.agent,),
                size=Size({"tokens": wasted}, cost=wasted),
            )


RULE = Rule(
    id=_ID,
    summary="An agent loads the same passage twice.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
