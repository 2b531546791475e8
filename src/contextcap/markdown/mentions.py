"""The `@` tokens that an agent would try to import."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.markdown.tree import Structure

MAX_MENTIONS = 10_000
"""Readers stop at one more than this."""

_IN_PROSE = re.compile(r"(?<!\S)@((?:\\ |[^\s\\]|\\(?!\s))++)")
_ANYWHERE = re.compile(r"(?<![^ \t\n])@([./A-Za-z][^ \t\n]*)")
_LINE_MARKERS = " \t-*+>.0123456789"


class Mention(NamedTuple):
    written: str
    """Without the `@`."""
    line: int
    column: int
    stands_alone: bool


def mentions_in_prose(structure: Structure) -> list[Mention]:
    """Claude Code's reading: after whitespace or at the start of a text node, never in code."""
    data = structure.data
    positions = []
    offset = characters = 0
    for start, end in structure.prose:
        if data.find(b"@", start, end) < 0:
            continue
        characters += len(data[offset:start].decode())
        offset = start
        is_escaped = data[start - 1 : start] == b"\\"
        for found in _IN_PROSE.finditer(data[start:end].decode()):
            if found.start() or not is_escaped:
                positions.append((characters + found.start(), found[1]))
    return list(_located(data.decode(), positions))


def mentions_outside_backticks(text: str) -> list[Mention]:
    """Gemini CLI's reading: anywhere but between matching runs of backticks."""
    edges = _backtick_edges(text)
    positions = [
        (found.start(), found[1])
        for found in _ANYWHERE.finditer(text)
        if bisect_right(edges, found.start()) % 2 == 0
    ]
    return list(_located(text, positions))


def _backtick_edges(text: str) -> list[int]:
    """Where each shielded region starts and ends, alternately."""
    runs = [found.span() for found in re.finditer("`+", text)]
    partner: dict[int, int] = {}
    latest: dict[int, int] = {}
    for index in reversed(range(len(runs))):
        length = runs[index][1] - runs[index][0]
        if length in latest:
            partner[index] = latest[length]
        latest[length] = index
    edges: list[int] = []
    index = 0
    while index < len(runs):
        if index in partner:
            edges += [runs[index][0], runs[partner[index]][1]]
        index = partner.get(index, index) + 1
    return edges


def _located(text: str, positions: list[tuple[int, str]]) -> Iterator[Mention]:
    number, line_start, line_end, content = 0, 0, -1, ""
    for position, written in positions[: MAX_MENTIONS + 1]:
        if position > line_end:
            number += text.count("\n", line_end + 1, position) + 1
            line_start = text.rfind("\n", 0, position) + 1
            line_end = text.find("\n", position)
            line_end = len(text) if line_end < 0 else line_end
            content = text[line_start:line_end].lstrip(_LINE_MARKERS).rstrip()
        yield Mention(written, number, position - line_start + 1, content == f"@{written}")
