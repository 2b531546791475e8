"""Which tasks need a text, and what is risked by moving it.

The repository's activity tells which commands and folders matter. For the rest, the chance of an
objection is estimated from the text itself.
"""

import math
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

from contextcap.documents.prose import statements
from contextcap.documents.prose.constraints import binds
from contextcap.documents.prose.procedures import is_for_every_task
from contextcap.repo import paths
from contextcap.shrink.fit import objections
from contextcap.shrink.fit.activity import Activity
from contextcap.shrink.fit.commands import Commands
from contextcap.shrink.fit.objections import Statement, as_chance, log_odds
from contextcap.shrink.fit.places import UNKNOWN_SHARE, Places
from contextcap.shrink.fit.sections import Section, outline
from contextcap.shrink.fit.sources import Source, Sources, is_changelog_or_licence, is_main_file
from contextcap.shrink.pointers import is_about_all_code, says_nothing, topic

_MARKER = re.compile(r"<!--\W*(\w+[-:][\w:-]+)")
_ASSERTED = re.compile(
    r"""(?i)(?:assert|expect|contain)[^\n"']{0,200}+["'](?P<phrase>[^\n"']{12,200}+)["']"""
)
_STRESS = re.compile(
    r"\b(?:CRITICAL|IMPORTANTE?|BLOCKING|MANDATORY|REQUIRED|WICHTIG|ВАЖНО|ОБЯЗАТЕЛЬНО)\b"
    r"|重要|중요|🚨|⛔"
)
_BEFORE_EVERY_CHANGE = re.compile(
    r"(?i)\bfor (?:every|each|all) (?:task|change)s?, "
    r"|\bbefore\s+(?:(?:every|each|any|you)\s+(?:commit|push|PR|pull request)"
    r"|committing|pushing)\b"
)

# A text is an index if it names a document this often.
_TOKENS_PER_ENTRY = 80
# From this chance of an objection, a text counts as one that every task needs.
_NEEDED = 0.5
# Of the labelled statements that say must or never, this share should stay.
_CHANCE_OF_AN_ORDER = 0.35
# Below this, commands that another section gives too are only part of an example.
_CHANCE_OF_AN_EXAMPLE = 0.12
_RISK_OF_A_CITATION = 0.4
# In log odds, between a text about the busiest folder and one about the quietest.
_WEIGHT_OF_WORK = 2
# Other things being equal, the smaller text moves.
_RISK_OF_A_TOKEN = 0.00003
# A section may leave without the parts that are at least this likely to be missed.
_CAUTIONS = (_NEEDED, 0.25, 0.1)


class Rank(IntEnum):
    """Who needs a text. All that can go of one rank goes before any of the next."""

    NO_TASK = 0
    """A copy, a changelog, or a rule that was meant to be scoped."""
    SOME_TASKS = 1
    EVERY_TASK = 2
    COMMANDS = 3
    """How to build, run, test and lint."""


class Need(NamedTuple):
    rank: Rank
    risk: float = 0
    """About how many objections to expect if the text leaves."""


class Split(NamedTuple):
    """One way for a section to leave."""

    need: Need
    leaving: tuple[Section, ...]
    """The sections whose own text goes: its subsections at any level, and perhaps itself."""
    staying: tuple[Section, ...] = ()
    """Its subsections that more tasks need."""


class Evidence:
    """Gives the `Needs` of each file."""

    def __init__(self, sources: Sources, activity: Activity) -> None:
        self.sources = sources
        self.activity = activity
        self._needs: dict[str, Needs] = {}

    def __getitem__(self, source: Source) -> "Needs":
        if source.path not in self._needs:
            self._needs[source.path] = Needs(source, self.sources, self.activity)
        return self._needs[source.path]


class Needs:
    """The evidence in one file."""

    def __init__(self, source: Source, sources: Sources, activity: Activity) -> None:
        self.source = source
        self._activity = activity
        self.sections = outline(source)
        self._by_line = {section.lines.start: section for section in self.sections}
        self._commands = Commands(source, self.sections, sources, activity)
        self.places = Places(source, self._commands.lines, sources.survey.repository, activity)
        self._need_at = cache(self._find_need)
        self._statements_at = cache(self._find_statements)

    def need(self, section: Section) -> Need:
        """Of its own text. Its subsections have theirs."""
        return self._need_at(section.lines.start)

    def rank(self, section: Section) -> Rank:
        """The highest among it and its subsections."""
        return max(self.need(one).rank for one in section.with_subsections())

    def statements(self, section: Section) -> list[tuple[Statement, float]]:
        """Those of its own text, each with the chance that it should stay if the rest leaves."""
        return self._statements_at(section.lines.start)

    def splits(self, section: Section) -> Iterator[Split]:
        """The whole of it, and what is left without the parts that are most needed."""
        ways = [self._split(section, leaves_itself=True, leaving=section.children)]
        # Parts that lie deep, such as a "Do" and a "Don't", are read together.
        for caution in () if section.outer_titles[1:] else _CAUTIONS:
            children = [one for one in section.children if self._is_below(one, caution)]
            may_leave = self._is_below(section._replace(children=[]), caution)
            for leaves_itself in (may_leave, may_leave and not section.has_text):
                way = self._split(section, leaves_itself=leaves_itself, leaving=children)
                # A lone subsection goes under its own name.
                if way not in ways and len(children) + (leaves_itself and section.has_text) > 1:
                    ways.append(way)
        yield from ways

    def of_file(self) -> Need:
        """For an import. Any manual has some rules, so it takes more than one section of them."""
        source = self.source
        if is_changelog_or_licence(source.path):
            return Need(Rank.NO_TASK)
        if is_main_file(source.path) and self._activity.is_package(paths.home(source.path)):
            return Need(Rank.SOME_TASKS)  # A package's instructions are for work in it.
        size = source.size(source.every_line).tokens
        needs = [(self.need(one), one.opening_tokens) for one in self.sections]
        risk = sum(need.risk for need, _ in needs) or _RISK_OF_A_TOKEN * size
        if source.why_protected:  # A document for people binds no agent.
            return Need(Rank.SOME_TASKS, risk)
        if self._commands.sections:
            return Need(Rank.COMMANDS, risk)
        needed = sum(tokens for need, tokens in needs if need.rank >= Rank.EVERY_TASK)
        if not needs:
            needed = sum(source.size(one.lines).tokens for one in source.constraints)
        return Need(Rank.EVERY_TASK if 2 * needed > size else Rank.SOME_TASKS, risk)

    def is_vague(self, section: Section) -> bool:
        """Whether its title needs the one above, as "Structure" does beside "File structure"."""
        title = topic(section.title).casefold()
        others = [topic(one.title).casefold() for one in self.sections if one is not section]
        is_shared = any(f" {other}".endswith(f" {title}") for other in others)
        is_one_word = title.isascii() and " " not in title and bool(section.outer_titles[1:])
        return bool(section.parent) and (is_shared or says_nothing(title) or is_one_word)

    def _is_below(self, section: Section, caution: float) -> bool:
        needs = map(self.need, section.with_subsections())
        return all(need.rank < Rank.EVERY_TASK and need.risk < _risk(caution) for need in needs)

    def _split(self, section: Section, *, leaves_itself: bool, leaving: list[Section]) -> Split:
        parts = [section] * leaves_itself
        parts += [part for child in leaving for part in child.with_subsections()]
        needs = [self.need(part) for part in parts]
        rank = max((need.rank for need in needs), default=Rank.SOME_TASKS)
        staying = tuple(child for child in section.children if child not in leaving)
        return Split(Need(rank, sum(need.risk for need in needs)), tuple(parts), staying)

    def _find_need(self, line: int) -> Need:
        section = self._by_line[line]
        chance = self._chance(section) if section.has_text else 0
        rank = Rank.EVERY_TASK if chance >= _NEEDED or self._is_held(section) else Rank.SOME_TASKS
        is_main = self._commands.sections.get(section.opening)
        if is_main or (is_main is not None and chance >= _CHANCE_OF_AN_EXAMPLE):
            rank = Rank.COMMANDS
        risk = _risk(chance) + _RISK_OF_A_TOKEN * section.opening_tokens
        return Need(rank, risk + _RISK_OF_A_CITATION * self._is_cited(section))

    def _chance(self, section: Section) -> float:
        """That its maintainer wants it to stay."""
        features = objections.of_section(self.source, section)
        work = self.places.share_of_work(section.opening) - UNKNOWN_SHARE
        chance = as_chance(log_odds("section", features) + _WEIGHT_OF_WORK * work)
        if any(map(is_about_all_code, section.outer_titles[-1:])):
            return max(chance, _NEEDED * (1 - features["listing"]) / 2)
        return chance

    def _find_statements(self, line: int) -> list[tuple[Statement, float]]:
        found = []
        for statement, features in objections.of_statements(self.source, self._by_line[line]):
            lines = statement.block.lines
            chance = as_chance(log_odds("statement", features))
            if self.source.has_order(lines) or _STRESS.search(self.source.text(lines)):
                chance = max(chance, _CHANCE_OF_AN_ORDER)
            found.append((statement, chance))
        return found

    def _is_held(self, section: Section) -> bool:
        """What keeps a section at startup, however its text reads."""
        is_marked = _is_stressed(section) or is_for_every_task(section.title)
        return (
            section.is_preface
            or (is_marked and not section.outer_titles[1:])
            or (is_about_all_code(section.title) and section.has_text)
            or any(_STRESS.search(title) or binds(title) for title in section.outer_titles)
            or self._is_index(section)
            or self._is_read_by_a_program(section)
            or self._has_step_for_every_change(section)
        )

    def _has_step_for_every_change(self, section: Section) -> bool:
        lines = map(self.source.line, section.opening)
        steps = (line for line in lines if _BEFORE_EVERY_CHANGE.search(line))
        return any(
            line.startswith(("#", "For ")) or statements.is_action(line) or binds(line)
            for line in steps
        )

    def _is_read_by_a_program(self, section: Section) -> bool:
        """Whether a test or a script looks for its title, a marker in it, or a sentence of it."""
        code = self._activity.code_naming(paths.basename(self.source.path))
        title, text = section.title, self.source.text(section.opening)
        signs = [f'("{title}"', f"('{title}'", f'## {title}"', *_MARKER.findall(text)]
        return any(sign in code for sign in signs) or any(one in text for one in self._expected)

    @cached_property
    def _expected(self) -> list[str]:
        """The phrases that stand once in the file, and that a test which names the file asserts."""
        code = self._activity.code_naming(paths.basename(self.source.path))
        phrases = {found["phrase"] for found in _ASSERTED.finditer(code)}
        return [one for one in phrases if " " in one and self.source.document.text.count(one) == 1]

    def _is_cited(self, section: Section) -> bool:
        """Whether a line elsewhere names the file, and the section by its title or its number."""
        lines = self._activity.lines_naming(self.source.path)
        title, number = topic(section.title), section.title.partition(" ")[0].rstrip(".")
        is_telling = " " in title or not title.isascii()
        return (is_telling and title in lines) or f"§{number}" in lines

    def _is_index(self, section: Section) -> bool:
        """Whether it is the list by which an agent finds the other documents."""
        named = {path for line, path in self.places.documents if line in section.opening}
        return len(named) > max(2, section.opening_tokens / _TOKENS_PER_ENTRY)


def _risk(chance: float) -> float:
    """Unlike chances, these add up."""
    return -math.log1p(-min(chance, 0.99))


def _is_stressed(section: Section) -> bool:
    """A bare "Do not" or "Important" stresses only a part of the subject above it."""
    title = section.title
    is_bare = bool(section.parent) and says_nothing(title)
    return bool(binds(title) or _STRESS.search(title.upper())) and not is_bare
