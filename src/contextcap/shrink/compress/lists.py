"""Compact lists. Every item keeps its own line, marker and indentation."""

import re
from collections.abc import Iterator
from itertools import pairwise

from contextcap.markdown.edit import Edit
from contextcap.shrink.compress.edits import Change, Draft
from contextcap.shrink.compress.prose import masked

# Code or a link, a dash, then words: "`make` - builds it", but not "`a` - `b`" or "`n` - 1".
_DASH_AFTER_TERM = re.compile(r"\0[\0, ]*?(?<=\0)( [-–—])(?= [^\W\d_]\w)")


def close_up_items(draft: Draft) -> Iterator[Change]:
    """Blank lines between items, and between an item and the list inside it."""
    tree = draft.tree
    for parent in tree.of_kind("List", "Item"):
        for block, following in pairwise(parent.children):
            last = block.children[-1] if block.kind == "Item" and block.children else block
            # Only a list that starts at 1, or has no numbers, can interrupt a paragraph.
            is_item = following.kind in ("Item", "List") and following.detail in (None, 1)
            if is_item and last.kind in ("Paragraph", "List"):
                end = tree.content_end(block)
                if tree.text[end : tree.line_start(following.start)] == "\n\n":
                    yield [Edit(end, end + 1)]


def colon_after_terms(draft: Draft) -> Iterator[Change]:
    tree = draft.tree
    for listing in tree.of_kind("List"):
        change = []
        for item in listing.children:
            if item.children and (first := item.children[0]).kind == "Paragraph":
                dash = _DASH_AFTER_TERM.match(masked(tree, first))
                if dash and tree.text[first.start] in "`[":
                    change.append(Edit(first.start + dash.start(1), first.start + dash.end(), ":"))
        if draft.saving(*change) > 0:
            yield change
