"""HTML comments: the ones that Claude Code strips, and the ones addressed to contextcap."""

import re
from bisect import bisect_left
from typing import NamedTuple

from contextcap.documents.markdown.tree import Tree
from contextcap.documents.patterns import lazy_pattern

_COMMENT = lazy_pattern(r"<!--.*?(?P<closing>-->|\Z)", re.DOTALL)
_DIRECTIVE = lazy_pattern(r"<!--\s*+contextcap:\s*+(ignore-file|ignore)(?![\w-])([^<>]*?)-->")


class Suppression(NamedTuple):
    rules: list[str]
    """Empty means every rule."""
    line: int
    first_line: int
    last_line: int


def lines_covered(comments: list[Suppression], rule: str) -> set[int]:
    """Takes each line once, however many comments cover it."""
    spans = []
    for comment in comments:
        if not comment.rules or rule in comment.rules:
            spans.append((comment.first_line, comment.last_line))
    covered: set[int] = set()
    next_line = 0
    for first_line, last_line in sorted(spans):
        covered.update(range(max(first_line, next_line), last_line + 1))
        next_line = max(next_line, last_line + 1)
    return covered


def block_comments(tree: Tree) -> list[list[int]]:
    """The spans of the top-level comments. One that fills its lines takes its newline along."""
    text = tree.text
    spans = []
    for block in tree.blocks:
        if block.kind != "html" or not tree.source(block).lstrip().startswith("<!--"):
            continue
        for comment in _COMMENT.finditer(text, block.start, block.end):
            if not comment["closing"]:
                continue
            start, end = comment.span()
            if end == block.end:
                end = min(tree.line_starts[block.last_line], len(text))
            spans.append([start, end])
    return spans


def suppressions(tree: Tree) -> list[Suppression]:
    """`ignore` covers the next block or, at the end of a line of text, that line."""
    other_blocks = [block for block in tree.every_block if block.kind != "html"]
    found = []
    for html in tree.of_kind("html"):
        following = bisect_left(other_blocks, html.end, key=lambda block: block.start)
        last_line = None
        if following < len(other_blocks):
            last_line = other_blocks[following].last_line
        for directive in _DIRECTIVE.finditer(tree.text, html.start, html.end):
            found.append(_suppression(tree, directive, last_line))
    for html in tree.of_kind("inline_html"):
        for directive in _DIRECTIVE.finditer(tree.text, html.start, html.end):
            found.append(_suppression(tree, directive, None))
    return found


def _suppression(tree: Tree, directive: re.Match[str], last_line: int | None) -> Suppression:
    names, _, _reason = directive[2].partition(" -- ")
    rules = re.findall(r"[^\s,]+", names)
    line = tree.line_at(directive.start())
    if directive[1] == "ignore-file":
        return Suppression(rules, line, 0, len(tree.line_starts))
    return Suppression(rules, line, line, last_line or line)
