"""HTML comments: the ones that Claude Code strips, and the ones addressed to contextcap."""

import re
from bisect import bisect_left
from typing import NamedTuple

from contextcap.markdown.tree import Structure

_COMMENT = re.compile(rb"<!--.*?(-->|\Z)", re.DOTALL)
_DIRECTIVE = re.compile(rb"<!--\s*+contextcap:\s*+(ignore-file|ignore)(?![\w-])([^<>]*?)-->")


class Suppression(NamedTuple):
    rules: list[str]
    """Empty means every rule."""
    line: int
    first_line: int
    last_line: int

    def covers(self, rule: str, line: int) -> bool:
        return self.first_line <= line <= self.last_line and (not self.rules or rule in self.rules)


def block_comments(structure: Structure) -> list[list[int]]:
    """UTF-8 spans of the top-level comments. One that fills its lines takes its newline along."""
    data, spans = structure.data, []
    for block in structure.blocks:
        if block.kind != "html" or not data[block.start : block.end].lstrip().startswith(b"<!--"):
            continue
        comments = _COMMENT.finditer(data, block.start, block.end)
        spans += [list(comment.span()) for comment in comments if comment[1]]
        if spans and spans[-1][1] == block.end:
            line_end = structure.line_starts[block.last_line]
            spans[-1][1] = min(line_end, len(data))
    return spans


def suppressions(structure: Structure) -> list[Suppression]:
    """`ignore` covers the next block or, at the end of a line of text, that line."""
    blocks = [block for block in structure.every_block if block.kind != "html"]
    starts = [block.start for block in blocks]
    standing = [(b.start, b.end, True) for b in structure.every_block if b.kind == "html"]
    found = []
    for start, end, is_block in [*standing, *((*span, False) for span in structure.inline_html)]:
        for directive in _DIRECTIVE.finditer(structure.data, start, end):
            names = directive[2].decode().partition(" -- ")[0]
            line = first = last = structure.line_at(directive.start())
            if directive[1] == b"ignore-file":
                first, last = 0, len(structure.line_starts)
            elif is_block and (following := bisect_left(starts, end)) < len(blocks):
                last = blocks[following].last_line
            found.append(Suppression(re.findall(r"[^\s,]+", names), line, first, last))
    return found
