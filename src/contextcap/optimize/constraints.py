"""Finds the rules in a document: what an agent must, or must never, do."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.documents.markdown import Block

_OBLIGATION = re.compile(
    r"""\b(?: must(?:n['’]t)? | shall | do\ not | don['’]t | should(?:\ not|n['’]t)
        | never | always | forbidden | prohibited | mandatory | not\ allowed
        | niemals | müssen | muss | jamais | toujours | doit | doivent | nunca | siempre | sempre
        | никогда | всегда | нельзя | должны? )\b(?!-)
    | 必须|必須|禁止|严禁|嚴禁|不得|不要|不允许|务必|切勿|始终|永远
    | 必ず|絶対に|てはいけ|てはなら|ないこと|なければな | 반드시|절대|금지""",
    re.IGNORECASE | re.VERBOSE,
)
_IN_PASSING = re.compile(r"(?<=[a-z`),] )(?<!should )(?:never|always|do not|don['’]t)\b")
_ADVICE = re.compile(
    r"""^\W*+(?:prefer|use|keep|avoid|no|only|ensure|make\ sure|follow|favou?r|treat|let)\b
    | \bshould\b | 应该|应当|避免|优先|すること|べき""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_SPAN = re.compile(r"`[^`\n]*+`")
_MARKERS = re.compile(r"(?:[ \t>]++|(?:[-*+]|\d{1,9}[.)]|#{1,6})(?=[ \t]))*+")
_FENCE = re.compile(r"```|~~~")
_MAX_LEAD_IN_CHARACTERS = 100
_MAX_CODE_LINES = 5


class Constraint(NamedTuple):
    """A paragraph, list item or table row, whole: half of one may not say what it forbids."""

    lines: range
    is_binding: bool
    """Whether it says must, never or the like, and does not merely advise."""
    lead_in: range = range(0)
    """The lines that introduce its list, such as "When you edit a migration:"."""

    def text(self, line_at: Callable[[int], str]) -> str:
        """On one line."""
        lead_in = _joined([line_at(line) for line in self.lead_in])
        own = _joined([line_at(line) for line in self.lines])
        if not lead_in:
            return own
        return f"{lead_in} {own}" if _ends_in_colon(lead_in) else f"{lead_in}: {own}"


def constraints(document: Document) -> list[Constraint]:
    """In the order of their lines."""
    return sorted(_Search(document).run(), key=lambda constraint: constraint.lines.start)


def is_emphatic(rule: str) -> bool:
    """Whether a rule commands, unlike "the list never holds secrets", which may only describe."""
    return _binds(_IN_PASSING.sub("", rule))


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


def _binds(text: str) -> bool:
    return bool(_OBLIGATION.search(_CODE_SPAN.sub("", text).replace("_", " ")))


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
                yield constraint
            previous = handed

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
        binds = lead_in.binds or _binds(text)
        is_label = (
            binds if block.kind == "heading" else text.startswith("**") and text.endswith("**")
        )
        handed = _NO_LEAD_IN
        if following and (is_label or _ends_in_colon(text)):
            if following.kind == "list":
                is_short = len(text) <= _MAX_LEAD_IN_CHARACTERS
                handed = _LeadIn(lines if is_short else range(0), binds)
                if is_short and not lead_in.lines:
                    return None, handed
            elif (
                following.kind == "code"
                and following.last_line - following.first_line < _MAX_CODE_LINES
            ):
                lines = range(lines.start, following.last_line + 1)
        is_rule = binds or (block.kind != "heading" and _ADVICE.search(text))
        return Constraint(lines, binds, lead_in.lines) if text and is_rule else None, handed

    def _line_by_line(self, block: Block) -> Iterator[Constraint]:
        if self._document.lines[block.first_line - 1].lstrip().startswith("<!--"):
            return
        for line in range(block.first_line, block.last_line + 1):
            if _binds(self._document.lines[line - 1]):
                yield Constraint(range(line, line + 1), True)
