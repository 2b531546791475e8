"""Finds the rules in a document: what an agent must, or must never, do."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.markdown.tree import Block
from contextcap.prose.obligations import (
    MAX_WHOLE_CHARACTERS,
    Brevity,
    advises,
    binding_sentences,
    binds,
)

_MARKERS = re.compile(r"(?:[ \t>]++|(?:[-*+]|\d{1,9}[.)]|#{1,6})(?=[ \t]))*+")
_FENCE = re.compile(r"```|~~~")
_MAX_LEAD_IN_CHARACTERS = 100
_MAX_CODE_LINES = 5
_MIN_RULES_TO_NEST = 3


class Constraint(NamedTuple):
    """A paragraph, list item or table row, whole: half of one may not say what it forbids."""

    lines: range
    is_binding: bool
    """Whether it says must, never or the like, and does not merely advise."""
    lead_in: range = range(0)
    """The lines that introduce its list, such as "When you edit a migration:"."""

    def text(self, line_at: Callable[[int], str], brevity: Brevity | None = None) -> str:
        """On one line."""
        lead_in = _joined([line_at(line) for line in self.lead_in])
        own = _joined([line_at(line) for line in self.lines])
        if brevity and len(own) > brevity.max_whole_characters and not binds(lead_in):
            own = binding_sentences(own, brevity.keeps)
        if not lead_in:
            return own
        return f"{lead_in} {own}" if _ends_in_colon(lead_in) else f"{lead_in}: {own}"


def as_list(
    rules: Iterable[Constraint], line_at: Callable[[int], str], brevity: Brevity | None
) -> Iterator[str]:
    """Markdown list items. A lead-in that several rules share stands once, above them."""
    for lead_in, group in groupby(rules, lambda rule: rule.lead_in):
        sharing = list(group)
        title = _joined([line_at(line) for line in lead_in])
        if title and len(sharing) >= _MIN_RULES_TO_NEST and not binds(title):
            yield f"- {title}" if _ends_in_colon(title) else f"- {title}:"
            alone = (rule._replace(lead_in=range(0)) for rule in sharing)
            yield from (f"  - {rule.text(line_at, brevity)}" for rule in alone)
        else:
            yield from (f"- {rule.text(line_at, brevity)}" for rule in sharing)


def constraints(document: Document) -> list[Constraint]:
    """In the order of their lines."""
    return sorted(_Search(document).run(), key=lambda constraint: constraint.lines.start)


def _joined(lines: list[str]) -> str:
    parts, in_code = [], False
    for line in lines:
        text = line[found.end() if (found := _MARKERS.match(line)) else 0 :].strip()
        if _FENCE.match(text):
            in_code = not in_code
        elif in_code and line.strip():
            parts.append(f"`{line.strip()}`")
        elif text.strip("=-"):
            parts.append(" ".join(text.strip("|").split()) if text[0] == "|" else text)
    return " ".join(parts)


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("*_ \t").endswith((":", "："))


class _LeadIn(NamedTuple):
    lines: range
    binds: bool
    """After "Never:", every item is a rule."""


_NO_LEAD_IN = _LeadIn(range(0), False)


class _Search:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._pending = [(document.structure.blocks, _NO_LEAD_IN)]

    def run(self) -> Iterator[Constraint]:
        while self._pending:  # Not recursive: lists and quotes can nest to any depth.
            yield from self._among(*self._pending.pop())

    def _among(self, siblings: list[Block], outer: _LeadIn) -> Iterator[Constraint]:
        previous = outer
        for block, following in zip_longest(siblings, siblings[1:]):
            constraint, handed = None, _NO_LEAD_IN
            if block.kind in ("list", "quote"):
                self._pending.append((block.children, previous))
            elif block.kind in ("table", "html"):
                yield from self._line_by_line(block)
            elif block.kind == "item":
                lines, rest = self._own_lines(block)
                constraint, inner = self._judged(block, lines, next(iter(rest), None), outer)
                self._pending.append((rest, inner))
            elif block.kind in ("paragraph", "heading"):
                lines = range(block.first_line, block.last_line + 1)
                constraint, handed = self._judged(block, lines, following, _NO_LEAD_IN)
            if constraint:
                yield from self._split(constraint) if block.kind == "paragraph" else [constraint]
            previous = handed

    def _split(self, paragraph: Constraint) -> Iterator[Constraint]:
        """A very long paragraph is judged by its lines, where those end sentences."""
        if len(self._text(paragraph.lines)) <= MAX_WHOLE_CHARACTERS:
            yield paragraph
            return
        start = paragraph.lines.start
        for line in paragraph.lines:
            is_end = self._document.lines[line - 1].rstrip().endswith((".", "!", "。"))
            if is_end or line == paragraph.lines[-1]:
                text = self._text(lines := range(start, line + 1))
                if binds(text) or advises(text):
                    yield Constraint(lines, binds(text))
                start = line + 1

    def _own_lines(self, block: Block) -> tuple[range, list[Block]]:
        """A list item's opening text, and the blocks that it holds after that."""
        rest = block.children
        if rest and rest[0].kind == "paragraph":
            rest = rest[1:]
        return range(block.first_line, rest[0].first_line if rest else block.last_line + 1), rest

    def _text(self, lines: range) -> str:
        return _joined(self._document.lines[lines.start - 1 : lines.stop - 1])

    def _judged(
        self, block: Block, lines: range, following: Block | None, lead_in: _LeadIn
    ) -> tuple[Constraint | None, _LeadIn]:
        """The block as a constraint, and what it hands to a list below it."""
        text = self._text(lines)
        is_binding = lead_in.binds or binds(text)
        is_label = (
            is_binding if block.kind == "heading" else text.startswith("**") and text.endswith("**")
        )
        handed = _NO_LEAD_IN
        if following and (is_label or _ends_in_colon(text)):
            if following.kind == "list":
                is_short = len(text) <= _MAX_LEAD_IN_CHARACTERS
                handed = _LeadIn(lines if is_short else range(0), is_binding)
                if is_short and not lead_in.lines:
                    return None, handed
            elif (
                following.kind == "code"
                and following.last_line - following.first_line < _MAX_CODE_LINES
            ):
                lines = range(lines.start, following.last_line + 1)
        is_rule = is_binding or (block.kind != "heading" and advises(text))
        return Constraint(lines, is_binding, lead_in.lines) if text and is_rule else None, handed

    def _line_by_line(self, block: Block) -> Iterator[Constraint]:
        if self._document.lines[block.first_line - 1].lstrip().startswith("<!--"):
            return
        for line in range(block.first_line, block.last_line + 1):
            if binds(self._document.lines[line - 1]):
                yield Constraint(range(line, line + 1), True)
