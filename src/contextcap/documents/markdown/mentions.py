"""The `@` tokens that an agent would try to import."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from contextcap.documents.markdown.tree import Tree
from contextcap.documents.patterns import lazy_pattern

MAX_MENTIONS = 10_000
"""Readers stop at one more than this."""

_IN_PROSE = lazy_pattern(r"@(?<!\S@)((?:\\ |[^\s\\]|\\(?!\s))++)")
_ANYWHERE = lazy_pattern(r"@(?<![^ \t\n]@)([^ \t\n]+)")
_CODE_OR_MENTION = lazy_pattern(r"(?P<code>`++[^`]*+`++)|(?<![^\s*_])@[^\s`*]++")
_LINE_MARKERS = " \t-*+>.0123456789"


class Mention(NamedTuple):
    written: str
    """Without the `@`."""
    line: int
    column: int
    stands_alone: bool


def mentions_in_prose(tree: Tree) -> list[Mention]:
    """Claude Code's reading: after whitespace or at the start of a text node, never in code."""
    return list(_located(tree.text, _in_text_runs(tree)))


def _in_text_runs(tree: Tree) -> Iterator[tuple[int, str]]:
    text = tree.text
    for start, end in tree.text_runs:
        if text.find("@", start, end) < 0:
            continue
        is_escaped = text[start - 1 : start] == "\\"
        for found in _IN_PROSE.finditer(text[start:end]):
            if found.start() or not is_escaped:
                yield start + found.start(), found[1]


def mentions_in_list_items(tree: Tree) -> list[Mention]:
    """Those after whitespace in a code span, a comment or a tag in the text of a list item."""
    lines: set[int] = set()
    for block in tree.every_block:
        if block.kind == "item":
            lines.update(block.lines)
        elif block.kind in ("code", "html", "quote", "table"):
            lines.difference_update(block.lines)
    in_prose = {(mention.line, mention.column) for mention in mentions_in_prose(tree)}
    positions = ((found.start(), found[1]) for found in _IN_PROSE.finditer(tree.text))
    return [
        mention
        for mention in _located(tree.text, positions)
        if mention.line in lines and (mention.line, mention.column) not in in_prose
    ]


def mentions_outside_backticks(text: str) -> list[Mention]:
    """Gemini CLI's reading: anywhere but between matching runs of backticks."""
    edges = _backtick_edges(text)
    # An odd number of edges before it puts a mention between backticks.
    outside = (one for one in _ANYWHERE.finditer(text) if bisect_right(edges, one.start()) % 2 == 0)
    return list(_located(text, ((found.start(), found[1]) for found in outside)))


def without_imports(text: str) -> str:
    """With each `@path` in backticks, where no agent follows it."""
    return _CODE_OR_MENTION.sub(lambda found: found["code"] or f"`{found[0]}`", text)


def _backtick_edges(text: str) -> list[int]:
    """Where each shielded region starts and ends, alternately."""
    runs = list(re.finditer("`+", text))
    next_alike: dict[int, int] = {}
    latest: dict[str, int] = {}
    for index, run in enumerate(runs):
        if run[0] in latest:
            next_alike[latest[run[0]]] = index
        latest[run[0]] = index
    edges = []
    index = 0
    while index < len(runs):
        if index in next_alike:
            edges.append(runs[index].start())
            index = next_alike[index]
            edges.append(runs[index].end())
        index += 1
    return edges


def _located(text: str, positions: Iterable[tuple[int, str]]) -> Iterator[Mention]:
    line = line_start = 0
    line_end = -1
    content = ""
    for position, written in islice(positions, MAX_MENTIONS + 1):
        if position > line_end:
            line += text.count("\n", line_end + 1, position) + 1
            line_start = text.rfind("\n", 0, position) + 1
            line_end = text.find("\n", position)
            if line_end < 0:
                line_end = len(text)
            content = text[line_start:line_end].lstrip(_LINE_MARKERS).rstrip()
        column = position - line_start + 1
        yield Mention(written, line, column, stands_alone=content == f"@{written}")
