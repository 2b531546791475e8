"""Blank space that costs tokens and says nothing."""

import re
from collections.abc import Iterator
from itertools import pairwise

from contextcap.markdown.edit import Edit
from contextcap.shrink.compress.edits import Change, Draft
from contextcap.shrink.compress.prose import masked
from contextcap.shrink.compress.tree import Tree

_LINE_ENDS = re.compile(r"(?<![ \t\n])(?:[ \t\n]*\n|[ \t]++\Z)")
_GAP = re.compile(r"(?<=[^\s>])(?:[ \t]{2,}+|\t)(?=\S)")
_MARKER_GAP = re.compile(r"[ \t]*+(?:[-+*]|\d++[.)])([ \t]{2,}+|\t)")


def trim_line_ends(draft: Draft) -> Iterator[Change]:
    """Spaces at the end of a line, and all but one of several blank lines."""
    text = draft.tree.text
    verbatim = _verbatim(draft.tree)
    for found in _LINE_ENDS.finditer(text):
        start, end = found.span()
        most = 0 if start == 0 else 1 if end == len(text) else 2
        kept = "\n" * min(found[0].count("\n"), most)
        # Without its space, a backslash would escape the end of the line.
        if kept != found[0] and text[start - 1 : start] != "\\" and 1 not in verbatim[start:end]:
            yield [Edit(start, end, kept)]


def _verbatim(tree: Tree) -> bytearray:
    """1 for each character of frontmatter, code and HTML, short of their last newline."""
    flags = bytearray(len(tree.text))
    spans = [(n.start, n.end) for n in tree.of_kind("CodeBlock", "HtmlBlock", "Code", "InlineHtml")]
    for start, end in [(0, tree.body_start), *spans]:
        end -= tree.text[end - 1 : end] == "\n"
        flags[start:end] = b"\1" * (end - start)
    return flags


def close_gaps(draft: Draft) -> Iterator[Change]:
    """Runs of spaces between words, and after a list marker."""
    tree = draft.tree
    for leaf in tree.of_kind("Paragraph", "Heading"):
        if not _has_columns(tree.source(leaf)):
            for gap in _GAP.finditer(masked(tree, leaf)):
                yield [Edit(leaf.start + gap.start(), leaf.start + gap.end(), " ")]
    for item in tree.of_kind("Item"):
        marker = _MARKER_GAP.match(tree.text, item.start)
        # The lines that follow in an item are indented to match its first.
        is_one_line = marker and tree.text.find("\n", item.start, tree.content_end(item)) < 0
        if marker and is_one_line and [child.kind for child in item.children] == ["Paragraph"]:
            yield [Edit(*marker.span(1), " ")]


def close_up_code(draft: Draft) -> Iterator[Change]:
    """Without its space, the comma between two code spans makes one token with their ticks."""
    tree = draft.tree
    for leaf in tree.of_kind("Paragraph", "TableCell"):
        spans = [inline for inline in leaf.children if inline.kind == "Code"]
        prose = masked(tree, leaf) if len(spans) > 1 else ""
        for span, following in pairwise(spans):
            edit = Edit(span.end + 1, following.start)
            is_series = prose[span.end - leaf.start : following.start - leaf.start] == ", "
            if is_series and draft.saving(edit) > 0:
                yield [edit]


def _has_columns(source: str) -> bool:
    """Whether spaces or tabs line up the words of two lines."""
    lines = source.split("\n")
    stops = [0 if "\t" in gap[0] else gap.end() for line in lines for gap in _GAP.finditer(line)]
    return len(source.strip().split("\n")) > 1 and len(set(stops)) < len(stops)
