"""What a move is, and the moves that send a section to another file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.documents.markdown.edit import Edit
from contextcap.repo import paths
from contextcap.shrink.fit.homes import LOADED_HOMES, Home, Homes, Kind
from contextcap.shrink.fit.limits import Goal, Size
from contextcap.shrink.fit.need import Evidence, Need, Rank, Split
from contextcap.shrink.fit.reminders import Reminders, reminders
from contextcap.shrink.fit.sections import Section, Tie, ties
from contextcap.shrink.fit.sources import Source
from contextcap.shrink.pointers import (
    Pointer,
    in_a_sentence,
    is_numbered,
    pointer_with_headings,
    topic,
)

# What a move risks besides its text, as `Need.risk` counts. A name can become a link, but nothing
# mends a bare "above" or "this file".
_RISK_OF_A_FILE = 0.1
_RISK_OF_A_SCRAP = 0.15
_RISK_OF_A_SUBSECTION = 0.08
_RISK_OF_A_PART = 0.12
_RISK_OF_A_NAMED_TIE = 0.03
_RISK_OF_A_GAP = 0.4
_RISK_OF_A_VAGUE_POINTER = 0.2
_RISK_OF_A_NAMESAKE = 0.4
# A section that saves less is not worth a document of its own.
_TOPIC = Size(tokens=300, lines=20)
# A smaller one is not worth a pointer of its own.
_LEAST = Size(tokens=150, lines=9)
_LINES_OF_A_STUB = 4
_GAP = re.compile(r"[-*_ \t]*")
# A move keeps the statements that are at least this likely to be missed, or has no room to.
_LEAST_CHANCES = (0.25, 0.5, 1)


class Rewrite(NamedTuple):
    """Replaces some lines with `text`."""

    path: str
    lines: range
    text: tuple[str, ...] = ()
    within_line: Edit | None = None
    """Changes only this much of the one line."""


class Relocation(NamedTuple):
    """A section, the file that it goes to, and the line that is left in its place."""

    section: Section
    home: Home
    pointer: Pointer
    leaving: frozenset[int]
    """The lines that go. The heading stays, and so does what more tasks need."""
    staying: tuple[Section, ...] = ()
    repeated: tuple[tuple[range, str], ...] = ()
    """The lines and the text of each rule that is repeated below the pointer."""
    is_shared: bool = False
    """Whether it goes, heading and all, to one document with other small sections."""

    def stub(self, link: str) -> list[str]:
        """What stands in place of the text."""
        rules = [f"- {rule}" for _, rule in self.repeated]
        return [self.pointer.below_heading(link), *([""] if rules else []), *rules]


class Move(NamedTuple):
    """One way to save tokens. Its lines are those of the file before any edit."""

    kind: Kind
    path: str
    lines: range
    title: str
    saving: Size
    """An estimate, for choosing. Totals are measured with the agents' loaders."""
    need: Need = Need(Rank.NO_TASK)
    relocation: Relocation | None = None
    rewrites: tuple[Rewrite, ...] = ()
    unloaded: frozenset[str] = frozenset()
    """The files that stop loading at startup."""
    original: tuple[str, range] | None = None
    """For a duplicate, the copy that stays."""

    def takes(self, line: int) -> bool:
        """Whether that line of its file goes to another."""
        return self.relocation is not None and line in self.relocation.leaving


class SectionMoves:
    """Sends a whole section to another file, and leaves a pointer."""

    def __init__(self, evidence: Evidence, homes: Homes, goal: Goal, ruled_out: set[Kind]) -> None:
        self._goal = goal
        self._sources = evidence.sources
        self.evidence = evidence
        self.homes = homes
        self.ruled_out = ruled_out
        self._moves: dict[str, list[Move]] = {}
        self._claims: dict[str, Section] = {}
        """The rules and skills that a section may get. Their names cannot be numbered."""

    def moves(self, source: Source) -> list[Move]:
        """The ways in which each section can go that is not pinned."""
        if source.path not in self._moves:
            self._moves[source.path] = list(self._find(source))
        return self._moves[source.path]

    def _is_shared(self, source: Source, section: Section, split: Split) -> bool:
        """Whether it is a section of the top level that is not worth a document by itself."""
        needs = self.evidence[source]
        if section.parent or section.is_preface or split.staying or section not in split.leaving:
            return False
        # Where the headings alone would pass the line limit, any sections must share a file.
        top_level = sum(not one.parent for one in needs.sections)
        max_lines = self._sources.survey.config.for_path(source.path).max_lines
        if self._goal.is_forced:
            return _LINES_OF_A_STUB * top_level > max_lines
        lines = section.size.lines - _LINES_OF_A_STUB
        is_small = section.size.tokens < _TOPIC.tokens and 0 < lines < _TOPIC.lines
        return is_small and not (is_numbered(section.title) or source.constraints_in(section.lines))

    def _find(self, source: Source) -> Iterator[Move]:
        needs, references = self.evidence[source], ties(source)
        # A figure that the user gave may leave no room for what stays.
        least_chances = _LEAST_CHANCES[-1:] if self._goal.is_forced else _LEAST_CHANCES
        for section in needs.sections:
            can_move = section.blocks and not source.pins.hold(section.lines)
            for split in needs.splits(section) if can_move else ():
                ways = (reminders(needs, section, split, one) for one in least_chances)
                for kept in dict.fromkeys(ways):
                    yield from self._move(source, section, split, kept, references)

    def _move(
        self, source: Source, section: Section, split: Split, kept: Reminders, references: list[Tie]
    ) -> Iterator[Move]:
        needs = self.evidence[source]
        leaving = _lines_to_move(source, section, split).difference(kept.summary)
        if not any(source.line(line).strip() for line in leaving):
            return
        pointer = self._pointer(source, section, split, leaving)
        ruled_out = (self.ruled_out | LOADED_HOMES) if split.staying else self.ruled_out
        home = self.homes.best(needs, section, pointer, ruled_out)
        if home and home.header and self._claims.setdefault(home.path, section) != section:
            home = self.homes.best(needs, section, pointer, (*ruled_out, home.kind))
        if home is None:
            return
        relocation = Relocation(section, home, pointer, leaving, split.staying, kept.repeated)
        left = [source.line(line) for line in section.lines if line not in leaving]
        left += ["", *relocation.stub(source.pointing_to(home.path))]
        saving = section.size.less(self._sources.measure(left))
        is_whole = not (kept.summary or kept.repeated)
        if home.kind == "extract" and is_whole and self._is_shared(source, section, split):
            relocation = relocation._replace(is_shared=True)
            saving = section.size.plus(Size(lines=2)).less(self._sources.measure([section.title]))
        elif home.kind == "skill":  # Its description loads at startup.
            saving = saving.less(Size(self._sources.measure(home.header).tokens))
        is_tiny = _is_under(section.size, _LEAST)
        if is_tiny and not (relocation.is_shared or self._goal.is_forced):
            return
        if section.children and self._is_too_large(split, home):
            return
        rank, risk = self._need(split, relocation)
        is_scrap = _is_under(saving, _TOPIC) and not relocation.is_shared
        risk += kept.risk + _risk_of_the_cut(source, relocation, references)
        risk += _RISK_OF_A_SCRAP * (is_scrap + is_tiny)
        risk += _RISK_OF_A_VAGUE_POINTER * (not pointer.says_when)
        risk += _RISK_OF_A_NAMESAKE * self.homes.has_namesake(home)
        need = Need(rank, risk)
        yield Move(home.kind, source.path, section.lines, section.title, saving, need, relocation)

    def _need(self, split: Split, relocation: Relocation) -> Need:
        """That of the text, given where it goes and what points to it."""
        section, home, pointer = relocation.section, relocation.home, relocation.pointer
        if home.kind == "rule" and split.need.rank < Rank.COMMANDS:  # It loads whenever it applies.
            return Need(Rank.SOME_TASKS)
        # Rules that no occasion can be named for are for every task. A series is read as one.
        has_gap = any(is_numbered(one.title) for one in (section, *split.staying) if one.parent)
        lacks_occasion = pointer.has_rules and not pointer.says_when
        if has_gap or lacks_occasion or self._is_too_large(split, home):
            return split.need._replace(rank=max(split.need.rank, Rank.EVERY_TASK))
        return split.need

    def _is_too_large(self, split: Split, home: Home) -> bool:
        """Whether it would only be over a limit somewhere else."""
        return sum(one.opening_tokens for one in split.leaving) > self.homes.room(home.path)

    def _pointer(
        self, source: Source, section: Section, split: Split, leaving: frozenset[int]
    ) -> Pointer:
        needs = self.evidence[source]
        rules = [one for one in source.constraints_in(section.lines) if one.lines.start in leaving]
        pointer = pointer_with_headings(
            source.document,
            section.title,
            [block for block in section.blocks if block.first_line in leaving],
            has_rules=source.has_order(leaving) or len(rules) > 1,
            phrases=source.phrases,
        )
        if section.is_preface and section in split.leaving:
            return pointer._replace(title="", subjects=())
        if needs.is_vague(section):
            title = f"{topic(section.outer_titles[-1])} {pointer.title}"
            subject = in_a_sentence(title, source.document, source.phrases)
            pointer = pointer._replace(subjects=(subject,))
        if needs.places.is_map(section):
            return pointer._replace(is_map=True, folders=needs.places.common_folder(section.lines))
        folders = [
            one for one in needs.places.folders_of(section.lines) if f"{one}/" not in pointer.title
        ]
        return pointer._replace(folders=tuple(folders))


def _is_under(size: Size, limit: Size) -> bool:
    return size.tokens < limit.tokens and size.lines < limit.lines


def _risk_of_the_cut(source: Source, relocation: Relocation, references: list[Tie]) -> float:
    """Of the words that no longer fit where they end up, and of one more file to keep."""
    section, leaving, staying = relocation.section, relocation.leaving, relocation.staying
    risk = _RISK_OF_A_FILE + _RISK_OF_A_SUBSECTION * len(section.outer_titles)
    loses_introduction = section.opening[-1] in leaving
    risk += _RISK_OF_A_PART * bool(staying) * (1 + loses_introduction)
    for tie in references:
        if (tie.line in leaving) != (tie.target in leaving or tie.target in section.heading):
            risk += _RISK_OF_A_NAMED_TIE if tie.words else _RISK_OF_A_GAP
    names = (paths.basename(source.path), "this file")
    names_its_file = any(name in source.line(line) for line in leaving for name in names)
    return risk + _RISK_OF_A_GAP * names_its_file


def _lines_to_move(source: Source, section: Section, split: Split) -> frozenset[int]:
    start = section.heading.stop
    if section not in split.leaving:
        start = with_gap_above(source, section.children[0]).start
    body = frozenset(range(start, section.lines.stop))
    return body.difference(*(with_gap_above(source, one) for one in split.staying))


def with_gap_above(source: Source, section: Section) -> range:
    """Its lines, and the blank ones and the rule that set it off from the text before."""
    start = section.lines.start
    # The underline of a heading looks like a rule.
    underlines = {one.last_line for one in source.document.tree.blocks if one.kind == "heading"}
    while start > 1 and start - 1 not in underlines and _GAP.fullmatch(source.line(start - 1)):
        start -= 1
    return range(start, section.lines.stop)
