"""What a move is, and the moves that send a section to another file."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from contextcap.documents.markdown.edit import Edit
from contextcap.documents.prose.constraints import Constraint
from contextcap.shrink.fit.homes import LOADED_HOMES, Home, Homes, Kind
from contextcap.shrink.fit.limits import Goal, Size
from contextcap.shrink.fit.need import Evidence, Need, Rank, Split
from contextcap.shrink.fit.sections import Section, Tie, ties
from contextcap.shrink.fit.sources import Source
from contextcap.shrink.links import link_to
from contextcap.shrink.pointers import (
    Pointer,
    in_a_sentence,
    is_numbered,
    pointer_with_headings,
    topic,
)

# What a reader loses, in the tokens of `Need.loss`. A name can become a link, but nothing mends a
# bare "above" or a numbered series that lacks a step.
_LOSS_OF_A_NAMED_TIE = 60
_LOSS_OF_A_GAP = 400
# A section that saves less is not worth a document of its own.
TOPIC = Size(tokens=300, lines=20, bytes=1300)
_LINES_OF_A_STUB = 4
_GAP = re.compile(r"[-*_ \t]*")
_LOSS_OF_AN_ORDER = 300
_MAX_REPEATED = 3
# An order can be read by itself if a sentence opens with it or shouts it, and it refers to nothing.
_STANDS_ALONE = re.compile(
    r"""(?!.*(?:@|\]\(\#|\b(?:[Tt]hese|above|below)\b))
    (?=(?:.*(?:[.:—-]\ |\*\*\ ?))?(?:Never|Always|Do\ NOT|Before|All\ .*\ must)\b
      | .*\b(?:MUST|NEVER|ALWAYS)\b)
    .{20,400}[^:*]\**""",
    re.VERBOSE,
)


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
    firm_rules: tuple[str, ...] = ()
    """The rules that are repeated below the pointer."""
    lost_orders: int = 0
    """How many leave without that."""
    is_shared: bool = False
    """Whether it goes, heading and all, to one document with other small sections."""

    def stub(self, link: str) -> list[str]:
        """What stands in place of the text."""
        rules = [f"- {rule}" for rule in self.firm_rules]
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
        self._claimed: set[str] = set()
        """The rules and skills that a section may get. Their names cannot be numbered."""

    def moves(self, source: Source) -> list[Move]:
        """The ways in which each section can go that is not pinned."""
        if source.path not in self._moves:
            self._moves[source.path] = list(self._find(source))
        return self._moves[source.path]

    def whole(self, source: Source, rank: Rank, held: set[int]) -> list[Move]:
        """The sections of that rank without a `held` line. Where one can go whole, no part does."""
        moves: list[Move] = []
        for move in self.moves(source):
            is_part = move.need.rank < Rank.EVERY_TASK and any(
                other.need.rank < Rank.EVERY_TASK and _takes_along(other, move) for other in moves
            )
            if held.isdisjoint(move.lines) and not is_part:
                moves.append(move)
        return [move for move in moves if move.need.rank == rank]

    def _is_shared(self, source: Source, section: Section, split: Split) -> bool:
        """Whether it is a section of the top level that is not worth a document by itself."""
        needs = self.evidence[source]
        if section.parent or section.is_preface or split.staying:
            return False
        # Where the headings alone would pass the line limit, any sections must share a file.
        top_level = sum(not one.parent for one in needs.sections)
        max_lines = self._sources.survey.config.for_path(source.path).max_lines
        if self._goal.is_forced:
            return _LINES_OF_A_STUB * top_level > max_lines
        lines = section.size.lines - _LINES_OF_A_STUB
        is_small = section.size.tokens < TOPIC.tokens and 0 < lines < TOPIC.lines
        is_plain = split.need.rank == Rank.REFERENCE and needs.only_describes(section)
        return is_small and is_plain and not is_numbered(section.title)

    def _find(self, source: Source) -> Iterator[Move]:
        references = ties(source)
        for section in self.evidence[source].sections:
            if section.blocks and not source.pins.hold(section.lines):
                for split in self.evidence[source].splits(section):
                    yield from self._move(source, section, split, references)

    def _move(
        self, source: Source, section: Section, split: Split, references: list[Tie]
    ) -> Iterator[Move]:
        needs = self.evidence[source]
        rank, loss = split.need
        leaving = _lines_to_move(source, section, split.staying)
        if not self._goal.is_forced:  # A figure that the user gave may leave no room for it.
            leaving = leaving.difference(needs.summary(section))
        pointer = self._pointer(source, section, leaving)
        ruled_out = (self.ruled_out | LOADED_HOMES) if split.staying else self.ruled_out
        home = self.homes.best(needs, section, pointer, ruled_out)
        if home and home.header and home.path in self._claimed:
            home = self.homes.best(needs, section, pointer, (*ruled_out, home.kind))
        if home is None:
            return
        if home.header:
            self._claimed.add(home.path)
        orders = [order for order in source.orders if order.lines.start in leaving]
        repeated = () if self._goal.is_forced else _repeated(source, orders)
        lost_orders = len(orders) - len(repeated)
        loss += _LOSS_OF_AN_ORDER * lost_orders
        relocation = Relocation(
            section, home, pointer, leaving, split.staying, repeated, lost_orders
        )
        left = [source.line(line) for line in section.lines if line not in leaving]
        left += ["", *relocation.stub(link_to(home.path, source.path))]
        saving = section.size.less(self._sources.measure(left))
        if home.kind == "extract" and self._is_shared(source, section, split):
            relocation = relocation._replace(is_shared=True)
            saving = section.size.plus(Size(lines=2)).less(self._sources.measure([section.title]))
        elif home.kind == "skill":  # Its description loads at startup.
            saving = saving.less(Size(self._sources.measure(home.header).tokens))
        tokens = section.size.tokens - sum(one.size.tokens for one in split.staying)
        if tokens > self.homes.room(home.path):
            if section.children:
                return
            rank = max(rank, Rank.EVERY_TASK)  # It would only be too large somewhere else.
        for tie in references:
            if (tie.line in leaving) != (tie.target in leaving or tie.target in section.heading):
                loss += _LOSS_OF_A_NAMED_TIE if tie.words else _LOSS_OF_A_GAP
        if section.parent and is_numbered(section.title):
            loss += _LOSS_OF_A_GAP
        need = Need(rank, loss)
        yield Move(home.kind, source.path, section.lines, section.title, saving, need, relocation)

    def _pointer(self, source: Source, section: Section, leaving: frozenset[int]) -> Pointer:
        needs = self.evidence[source]
        has_orders = any(order.lines.start in leaving for order in source.orders)
        pointer = pointer_with_headings(
            source.document,
            section.title,
            [block for block in section.blocks if block.first_line in leaving],
            has_rules=has_orders or needs.gives_rules(leaving),
            phrases=source.phrases,
        )
        if section.is_preface:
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


def _takes_along(outer: Move, inner: Move) -> bool:
    return outer.takes(inner.lines.start) or outer.lines == inner.lines


def _lines_to_move(source: Source, section: Section, staying: Iterable[Section]) -> frozenset[int]:
    body = frozenset(range(section.heading.stop, section.lines.stop))
    return body.difference(*(with_gap_above(source, one) for one in staying))


def with_gap_above(source: Source, section: Section) -> range:
    """Its lines, and the blank ones and the rule that set it off from the text before."""
    start = section.lines.start
    # The underline of a heading looks like a rule.
    underlines = {one.last_line for one in source.document.tree.blocks if one.kind == "heading"}
    while start > 1 and start - 1 not in underlines and _GAP.fullmatch(source.line(start - 1)):
        start -= 1
    return range(start, section.lines.stop)


def _repeated(source: Source, orders: list[Constraint]) -> tuple[str, ...]:
    """Those to repeat at startup, each whole: a second sentence may limit the first."""
    found = []
    for order in orders:
        text = order.own_text(source.line)
        is_prose = not source.line(order.lines.start).startswith(("#", "|", " "))
        needs_its_list = order.lead_in and "`" not in text
        if is_prose and not needs_its_list and _STANDS_ALONE.fullmatch(text):
            found.append(text)
    # A few out of many would pass for all.
    is_few = len(found) <= _MAX_REPEATED and len(orders) <= 2 * _MAX_REPEATED
    return tuple(dict.fromkeys(found)) if is_few else ()
