"""The pieces of a file that could move: sections, parts of one, and several at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from contextcap.markdown.headings import heading_title
from contextcap.markdown.tree import Block
from contextcap.shrink.fit.guidance import Guidance
from contextcap.shrink.fit.model import Piece
from contextcap.shrink.fit.source import Source, Sources
from contextcap.shrink.fit.stretches import PART_LINES, PART_TOKENS, Stretch, stretches
from contextcap.shrink.summaries import bold_label, label, shortened

DETAIL_TOKENS = 2500
"""Above this, an agent that follows a pointer reads much that it did not come for."""
_OPENING_TOKENS = 200
_SECTIONS_AT_ONCE = 10
_MIN_PART_TOKENS = 150


@dataclass
class _Section:
    heading: Stretch | None
    title: str = ""
    own: list[Stretch] = field(default_factory=list)
    body: list[Stretch] = field(default_factory=list)
    """`own`, then all that is in `children`."""
    children: list["_Section"] = field(default_factory=list)

    @property
    def whole(self) -> list[Stretch]:
        return [self.heading, *self.body] if self.heading else self.body


def _span(run: list[Stretch]) -> range:
    return range(run[0].lines.start, run[-1].lines.stop)


def _blocks(run: list[Stretch]) -> list[Block]:
    return [block for stretch in run for block in stretch.blocks]


def _runs(run: list[Stretch], keeps: Callable[[Stretch], bool]) -> list[list[Stretch]]:
    return [list(group) for is_kept, group in groupby(run, keeps) if is_kept]


def _unpinned(run: list[Stretch]) -> list[list[Stretch]]:
    return _runs(run, lambda stretch: not stretch.is_pinned)


class Outline:
    def __init__(self, source: Source, sources: Sources) -> None:
        self._source = source
        self._sections = self._nest(stretches(source, sources))
        root = self._sections[0]
        # One heading above all others is the file's title, not a section.
        self._top = root.children[0] if len(root.children) == 1 and not root.own else root
        if self._top.heading and self._top.heading.level > 1:
            self._top = root
        first = next((section.own[0] for section in self._sections[:2] if section.own), None)
        is_short = first and source.size(first.lines).tokens <= _OPENING_TOKENS
        is_opening = first in (*root.own[:1], *self._top.own[:1]) and is_short
        self._opening = first if is_opening and first and first.blocks[0].kind != "item" else None
        self.guidance = Guidance(
            source,
            [
                (
                    section.title,
                    _span(section.body),
                    _span(section.own) if section.own else range(0),
                )
                for section in self._sections
                if section.body and section is not self._top
            ],
        )

    def _nest(self, found: list[Stretch]) -> list[_Section]:
        sections = [_Section(None)]
        trail = sections[:]
        for stretch in found:
            while stretch.level and (above := trail[-1].heading) and above.level >= stretch.level:
                trail.pop()
            for section in trail:
                section.body.append(stretch)
            if stretch.level:
                title = heading_title(self._source.document.structure.source(stretch.blocks[0]))
                sections.append(_Section(stretch, title))
                trail[-1].children.append(sections[-1])
                trail.append(sections[-1])
            else:
                trail[-1].own.append(stretch)
        # A closing tag, or the comment that opens a tool's region, is no part of what precedes it.
        for run in (run for section in sections[1:] for run in (section.own, section.body)):
            while run and run[-1].is_pinned and run[-1].blocks[0].kind == "html":
                run.pop()
        return sections

    def pieces(self) -> list[Piece]:
        found: dict[range, Piece] = {}
        for section in self._sections:
            for piece in filter(None, self._pieces_of(section)):
                found.setdefault(piece.lines, piece)
        return list(found.values())

    def around(self, lines: range) -> Piece | None:
        """The section that is mostly these lines or, failing that, their own stretches."""
        section = next(
            section
            for section in reversed(self._sections)
            if section.heading is None
            or (lines.start in (span := _span(section.whole)) and lines[-1] in span)
        )
        run = [s for s in section.body if s.lines.start < lines.stop and lines.start < s.lines.stop]
        size = self._source.size
        is_most = section.body and 2 * size(lines).tokens >= size(_span(section.body)).tokens
        if is_most and section is not self._top and not any(s.is_pinned for s in section.body):
            return self._piece(section, section.body)
        piece = None if any(stretch.is_pinned for stretch in run) else self._piece(section, run)
        is_named_above = piece and piece.shape == "several" and section is not self._top
        return piece._replace(title=section.title) if piece and is_named_above else piece

    def _pieces_of(self, section: _Section) -> Iterator[Piece | None]:
        is_top = section is self._top or section.heading is None
        if not is_top and not any(stretch.is_pinned for stretch in section.body):
            piece = self._piece(section, section.body)
            is_large = piece and self._source.size(piece.lines).tokens > DETAIL_TOKENS
            yield self._with_entries(piece, section) if piece and is_large else piece
        for run in _unpinned([stretch for stretch in section.own if stretch is not self._opening]):
            yield self._piece(section, run)
            yield from (self._piece(section, part) for part in self._parts(run))
        for run in self._several(section):
            piece = self._piece(section, run)
            # All that is under a file's title is not one section.
            yield piece._replace(shape="several") if piece and is_top else piece
        if section is self._top:
            for run in _unpinned([s for s in section.body if s is not self._opening]):
                piece = self._piece(section, run)
                yield piece and piece._replace(shape="everything")

    def _with_entries(self, piece: Piece, section: _Section) -> Piece:
        children = [c for c in section.children if _span(c.whole).start in piece.lines]
        starts = [_span(child.whole).start for child in children]
        entries = [
            Piece(range(start, end), _blocks(child.body), child.title, range(0), "entry")
            for child, start, end in zip(
                children, starts, [*starts[1:], piece.lines.stop], strict=False
            )
        ]
        if entries and piece.lines.start < starts[0]:
            lines = range(piece.lines.start, starts[0])
            entries.insert(
                0, Piece(lines, _blocks(section.own), piece.title, piece.heading, "entry")
            )
        return piece._replace(entries=tuple(entries))

    def _parts(self, run: list[Stretch]) -> Iterator[list[Stretch]]:
        size, guidance = self._source.size, self.guidance
        if guidance.is_guidance(_span(run)):
            for part in _runs(run, lambda stretch: not self._source.constraints_in(stretch.lines)):
                if size(_span(part)).tokens >= _MIN_PART_TOKENS:
                    yield part
        whole = size(_span(run))
        if whole.tokens <= 2 * PART_TOKENS and whole.lines <= 2 * PART_LINES:
            return
        part = run[:1]
        for stretch in run[1:]:
            so_far = size(_span(part))
            has_label = bold_label(self._source.document.structure, stretch.blocks[0])
            share = max(so_far.tokens / PART_TOKENS, so_far.lines / PART_LINES)
            if share >= (0.5 if has_label else 1):
                yield part
                part = []
            part.append(stretch)
        yield part

    def _several(self, section: _Section) -> Iterator[list[Stretch]]:
        """Neighbours of one sort, for a file where a pointer to each would still be too much."""

        def sort(child: _Section) -> bool | None:
            is_pinned = any(stretch.is_pinned for stretch in child.whole)
            lines = _span(child.whole)
            is_large = self._source.size(lines).tokens > PART_TOKENS
            return None if is_pinned or is_large else self.guidance.is_guidance(lines)

        for kind, group in groupby(section.children, sort):
            children = [] if kind is None else list(group)
            for at in range(0, len(children) - 1, _SECTIONS_AT_ONCE):
                yield [s for child in children[at : at + _SECTIONS_AT_ONCE] for s in child.whole]

    def _piece(self, section: _Section, run: list[Stretch]) -> Piece | None:
        is_section = len(run) == len(section.body)
        content = [at for at, stretch in enumerate(run) if stretch.blocks[0].kind != "rule"]
        if not content:
            return None
        run = run[content[0] : content[-1] + 1]
        blocks = _blocks(run)
        heading = section.heading.lines if section.heading else range(0)
        structure = self._source.document.structure
        if is_section and section.heading:
            return Piece(_span(run), blocks, section.title, heading, "section")
        if not run[0].level:
            is_all_own = len(run) >= len(section.own)
            title = "" if is_all_own else bold_label(structure, blocks[0])
            return Piece(_span(run), blocks, title or section.title, heading, "part")
        peers = [stretch.blocks[0] for stretch in run if 0 < stretch.level <= run[0].level]
        first, last = (heading_title(structure.source(peers[at])) for at in (0, -1))
        ends = (shortened(first, 40), shortened(last, 40))
        title = first if len(peers) == 1 else (", " if len(peers) == 2 else " ... ").join(ends)
        new_heading = f"{'#' * run[0].level} {label(title)}"
        return Piece(_span(run), blocks, title, heading, "several", new_heading)
