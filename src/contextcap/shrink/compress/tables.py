"""Tables without their padding. They stay Markdown tables, so each cell keeps its column."""

import re
from collections.abc import Iterator

from contextcap.markdown.edit import Edit
from contextcap.shrink.compress.edits import Change, Draft, applied
from contextcap.shrink.compress.tree import Node, Tree

_DIVIDER = re.compile(r"(?<!\\)\|")
_ALIGNMENT_ROW = re.compile(r"[ \t>]*+([|:-][|: \t-]*+)")
# What can start a line without starting a list, a heading, a fence or another block.
_HARMLESS_START = re.compile(r"[^\W\d_]|`(?!``)|\d++(?![.)])|\[(?![^\]]*+\]:)")


def strip_tables(draft: Draft) -> Iterator[Change]:
    """A space before a word is often part of its token, so each style is priced."""
    tree = draft.tree
    for table in tree.of_kind("Table"):
        rows = {row: _cells(tree.text[row.start : tree.content_end(row)]) for row in table.children}
        edges = ("|", "") if _needs_no_edges(tree, table, rows) else ("|",)
        options = [[], *(_restyled(tree, rows, pad, edge) for edge in edges for pad in ("", " "))]
        shifted = ([Edit(s - table.start, e - table.start, t) for s, e, t in o] for o in options)
        prices = [draft.count(applied(tree.source(table), [change])) for change in shifted]
        if cheapest := options[prices.index(min(prices))]:
            yield cheapest


def _cells(row: str) -> list[str]:
    cells = [cell.strip(" \t") for cell in _DIVIDER.split(row)]
    return cells[not cells[0] : -1 if not cells[-1] else None]


def _is_sound(cells: list[str], columns: int) -> bool:
    """A `|` inside code splits the cell for the parser, but not for an agent that reads it."""
    return len(cells) <= columns and not any(cell.count("`") % 2 for cell in cells)


def _needs_no_edges(tree: Tree, table: Node, rows: dict[Node, list[str]]) -> bool:
    """The outer pipes are what shows an empty cell, and what ends a paragraph above."""
    columns = len(table.children[0].children)
    stands_apart = table.start == 0 or tree.text[table.start - 2 : table.start] == "\n\n"
    return stands_apart and all(
        1 < len(cells) == columns
        and all(cells)
        and _is_sound(cells, columns)
        and _HARMLESS_START.match(cells[0])
        for cells in rows.values()
    )


def _restyled(tree: Tree, rows: dict[Node, list[str]], pad: str, edge: str) -> Change:
    head = next(iter(rows))
    columns = len(head.children)
    change = []
    if alignment := _ALIGNMENT_ROW.match(tree.text, head.end):
        change.append(Edit(*alignment.span(1), edge + "|".join("-" * columns) + edge))
    for row, cells in rows.items():
        if _is_sound(cells, columns):
            line = edge + "|".join(_padded(cell, pad) for cell in cells) + edge
            change.append(Edit(row.start, tree.content_end(row), line.strip(" ")))
    return change


def _padded(cell: str, pad: str) -> str:
    """A `|` would become part of an import or a URL, and a backslash would escape it."""
    last_word = cell.rpartition(" ")[2]
    is_bare = not last_word.endswith("`") and any(m in last_word for m in ("@", "://", "www."))
    before = " " if cell.startswith("@") else pad
    after = " " if is_bare or cell.endswith("\\") else pad
    return before + cell + after if cell else pad
