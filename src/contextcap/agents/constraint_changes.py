"""What a change does to the must and never rules that loaded at startup."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from contextcap.agents.comparison import Comparison
from contextcap.agents.survey import Survey
from contextcap.documents import Document
from contextcap.documents.patterns import lazy_pattern, may_hold_cjk
from contextcap.repo import paths

DROPPED, WEAKENED, REVERSED, MOVED, REWORDED = FATES = (
    "dropped",
    "weakened",
    "reversed",
    "moved",
    "reworded",
)
"""The gravest first. A reworded rule still binds at startup."""

_MIN_SIMILARITY = 0.55
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = lazy_pattern(r"[぀-鿿]|[^\W_぀-鿿]+")
_NEGATION = lazy_pattern(
    r"(?i)\b(?:never|not|no|avoid|forbidden|prohibited|without)\b|n['’]t\b|[不禁勿]|ない|いけ|ならな"
)
# Any two rules share these, so they say nothing about whether one is the other.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a all always an and any are be by do don every for in is it must never not of on or s "
        "should t that the to with you your",
    )
)


class Statement(NamedTuple):
    path: str
    line: int
    text: str

    @property
    def wording(self) -> str:
        """Without case, punctuation and markup."""
        text = self.text.casefold()
        if not may_hold_cjk(text):
            return " ".join(re.findall(r"[^\W_]+", text))
        return " ".join(_WORD.findall(text))

    @property
    def topic(self) -> set[str]:
        return set(self.wording.split()) - _FILLER


class ConstraintChange(NamedTuple):
    fate: str
    before: Statement
    after: Statement | None = None


def constraint_changes(comparison: Comparison) -> list[ConstraintChange]:
    """The gravest first. A rule that any agent still loads, in the same words, is left out."""
    key = (ConstraintChange, comparison.commit)
    return comparison.head.remember(key, partial(_find_changes, comparison))


def _find_changes(comparison: Comparison) -> list[ConstraintChange]:
    base, head = comparison.base, comparison.head
    if base is head:
        return []
    new_names = {comparison.old_directory(load.directory): load.directory for load in head.loads}
    changes: list[ConstraintChange] = []
    seen: set[str] = set()
    for old_directory in sorted({load.directory for load in base.loads}, key=_depth):
        before = _startup_documents(base, old_directory)
        own = [document for document in before if document.path not in seen]
        seen.update(document.path for document in own)
        directory = new_names.get(old_directory, old_directory)
        if head.repository.is_folder(directory):  # Otherwise the rules went with their subject.
            changes += _Launch(comparison, before, directory).changes(own)
    return sorted(changes, key=lambda change: FATES.index(change.fate))


def _depth(directory: str) -> tuple[int, str]:
    return len(paths.lineage(directory)), directory


def _startup_documents(survey: Survey, directory: str) -> list[Document]:
    documents = {}
    for agent in survey.agents:
        load = survey.nearest_load(agent.name, directory)
        for item in load.startup if load else ():
            if item.is_text:
                documents[item.path] = survey.library.open(item.path)
    return list(documents.values())


def _rules(documents: Iterable[Document]) -> Iterator[Statement]:
    # Only a check against a base gets here.
    from contextcap.documents.prose.constraints import binding_statements

    for document in documents:
        for line, text in binding_statements(document):
            yield Statement(document.path, line, text)


class _Candidates:
    """Statements among which to find the closest one, indexed by word for speed."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self._statements = list(statements)
        self._topics = [statement.topic for statement in self._statements]
        self._by_word: dict[str, list[int]] = {}
        for index, topic in enumerate(self._topics):
            for word in topic:
                self._by_word.setdefault(word, []).append(index)

    def closest(self, rule: Statement) -> Statement | None:
        topic = rule.topic
        shared: Counter[int] = Counter()
        for word in topic:
            shared.update(self._by_word.get(word, ()))
        best, best_similarity = None, _MIN_SIMILARITY
        for index, count in sorted(shared.items()):
            similarity = 2 * count / (len(topic) + len(self._topics[index]))
            if similarity > best_similarity:
                best, best_similarity = self._statements[index], similarity
        return best


class _Launch:
    """The startup text of one launch directory, before and after."""

    def __init__(self, comparison: Comparison, before: list[Document], directory: str) -> None:
        self._comparison = comparison
        self._before = before
        self._after = _startup_documents(comparison.head, directory)

    def changes(self, documents: list[Document]) -> Iterator[ConstraintChange]:
        unchanged = {document.text for document in self._after}
        reported = set()
        for rule in _rules(one for one in documents if one.text not in unchanged):
            if rule.wording not in self._kept and rule.wording not in reported:
                reported.add(rule.wording)
                yield self._fate(rule)

    def _fate(self, rule: Statement) -> ConstraintChange:
        if same := self._elsewhere.get(rule.wording):
            return ConstraintChange(MOVED, rule, same)
        if similar := self._new_rules.closest(rule):
            if bool(_NEGATION.search(similar.text)) != bool(_NEGATION.search(rule.text)):
                return ConstraintChange(REVERSED, rule, similar)
            return ConstraintChange(REWORDED, rule, similar)
        if similar := self._new_rules_elsewhere.closest(rule):
            return ConstraintChange(MOVED, rule, similar)
        if similar := self._new_sentences.closest(rule):
            return ConstraintChange(WEAKENED, rule, similar)
        return ConstraintChange(DROPPED, rule)

    @cached_property
    def _kept(self) -> set[str]:
        return {rule.wording for rule in _rules(self._after)}

    @cached_property
    def _new_rules(self) -> _Candidates:
        """The rules that the change adds. An old rule is no rewording, however alike it is."""
        old = {rule.wording for rule in _rules(self._before)}
        return _Candidates(rule for rule in _rules(self._after) if rule.wording not in old)

    @cached_property
    def _new_sentences(self) -> _Candidates:
        from contextcap.documents.prose.constraints import split_sentences

        found = []
        for document in self._after:
            for number, line in self._comparison.added_lines(document.path):
                for sentence in split_sentences(line.lstrip(" \t>*+-#")):
                    found.append(Statement(document.path, number, sentence.strip()))
        known = self._kept | {rule.wording for rule in _rules(self._before)}
        return _Candidates(sentence for sentence in found if sentence.wording not in known)

    @cached_property
    def _elsewhere(self) -> dict[str, Statement]:
        """The rules in files that load on demand, that the startup text names, or that loaded."""
        head = self._comparison.head
        others = [document.path for document in self._before]
        for document in self._after:
            others += _named_in(document)
        others += head.documents
        at_startup = {document.path for document in self._after}
        found: dict[str, Statement] = {}
        for path in dict.fromkeys(others):
            other = head.library.find(path)
            if other and other.path not in at_startup:
                for rule in _rules([other]):
                    found.setdefault(rule.wording, rule)
        return found

    @cached_property
    def _new_rules_elsewhere(self) -> _Candidates:
        base = self._comparison.base.library
        old: set[str] = set()
        for path in {rule.path for rule in self._elsewhere.values()}:
            if document := base.find(path):
                old.update(rule.wording for rule in _rules([document]))
        return _Candidates(rule for wording, rule in self._elsewhere.items() if wording not in old)


def _named_in(document: Document) -> Iterator[str]:
    """The Markdown files that a text may point to, from its own folder or from the root."""
    for name in re.findall(r"(?<![\w./-])[\w./-]{1,200}\.mdc?\b", document.text):
        for folder in (paths.parent(document.path), paths.ROOT):
            if path := paths.follow(folder, name):
                yield path
