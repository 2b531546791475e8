"""Joins the lines of a paragraph that was wrapped to a width. A deliberate break stays."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.markdown.edit import Edit
from contextcap.shrink.compress.commands import command_spans
from contextcap.shrink.compress.edits import Change, Draft
from contextcap.shrink.compress.prose import unquoted
from contextcap.shrink.compress.tree import Node

# Editors wrap somewhere between these columns.
_NARROWEST, _WIDEST = 50, 125
_RAGGEDNESS = 8

_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t>]*+")
# Commands that lack a fence have neither a capital nor punctuation.
_SENTENCE_LIKE = re.compile(r"\A[^a-z.$]|\S[.,:;!?](?:\s|\Z)")
_CAN_CONTINUE = re.compile(r"""[*_("'“]*+[A-Za-zÀ-ɏͰ-ԯ`\[\d]|[—–]""")
_OWN_LINE = re.compile(r"[*_]*+[A-Z][\w ]{0,30}+[*_]*+:|[\w.-]++ ?=|\w{1,3}[.)] |\[[ xX^!]")
_FIELD = re.compile(r"[\w.-]++: ")
_CLAUSE_GOES_ON = re.compile(
    r"(?:,| (?:a|an|the|and|or|of|to|in|for|with|is|are|by|as|from|that|via|see))\Z"
)


class _Break(NamedTuple):
    start: int
    end: int
    line: str
    """From its first column."""
    following: str
    """From its first word."""

    @property
    def width_with_next_word(self) -> int:
        return len(self.line) + 1 + len(self.following.partition(" ")[0])

    @property
    def is_mid_sentence(self) -> bool:
        starts_small = self.following[0].islower() and not _FIELD.match(self.following)
        if starts_small and self.line[-1] not in ".!?:":
            return True
        return bool(_CLAUSE_GOES_ON.search(self.line[-6:]))


def unwrap(draft: Draft) -> Iterator[Change]:
    for paragraph in draft.tree.of_kind("Paragraph"):
        breaks = [found for found in _breaks(draft, paragraph) if _could_be_a_wrap(found)]
        if not any(found.is_mid_sentence for found in breaks):
            continue
        width = max(len(found.line) for found in breaks)
        length, joined_until = 0, -1
        for found in breaks:
            if not found.is_mid_sentence and found.width_with_next_word < width - _RAGGEDNESS:
                continue
            length = (length if found.start == joined_until else len(found.line)) + 1
            length += len(found.following)
            if length <= draft.max_line_length:
                joined_until = found.end + len(found.following)
                yield [Edit(found.start, found.end, " ")]


def _breaks(draft: Draft, paragraph: Node) -> Iterator[_Break]:
    tree = draft.tree
    if not any(inline.kind in ("SoftBreak", "HardBreak") for inline in paragraph.children):
        return
    if not _SENTENCE_LIKE.search(tree.source(paragraph)):
        return
    prose = unquoted(tree, paragraph)
    command_lines = {prose.rfind("\n", 0, start) + 1 for start, _ in command_spans(prose)}
    for found in _BREAK.finditer(prose, 0, tree.content_end(paragraph) - paragraph.start):
        newline = prose.index("\n", found.start())
        if command_lines & {prose.rfind("\n", 0, newline) + 1, newline + 1}:
            continue
        start, end = paragraph.start + found.start(), paragraph.start + found.end()
        line_end = tree.text.find("\n", end)
        following = tree.text[end : line_end if line_end >= 0 else None].rstrip(" \t")
        yield _Break(start, end, tree.text[tree.line_start(start) : start], following)


def _could_be_a_wrap(found: _Break) -> bool:
    return (
        found.width_with_next_word >= _NARROWEST
        and len(found.line) <= _WIDEST
        and " " in found.line.strip()
        and not found.line.endswith("\\")
        # Chinese and Japanese join without a space.
        and found.line[-1] < "\u2600"
        and "<!--" not in found.line + found.following
        and bool(_CAN_CONTINUE.match(found.following))
        and (found.is_mid_sentence or not _OWN_LINE.match(found.following))
    )
