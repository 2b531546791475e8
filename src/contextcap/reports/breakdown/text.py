"""The report for a terminal."""

from collections.abc import Iterable, Iterator

from contextcap.blocks.model import Advice, Block, Bullets, Heading, Page, Table, Tree
from contextcap.blocks.style import Colour, Style
from contextcap.breakdown.model import Breakdown
from contextcap.reports.breakdown.outline import outline
from contextcap.wording import printable

_COLOURS: dict[str, Colour] = {"healthy": "green", "borderline": "yellow", "oversized": "red"}


def render(breakdown: Breakdown, page: Page) -> str:
    return lay_out(outline(breakdown, page.repository_name), page.style)


def lay_out(blocks: Iterable[Block], style: Style) -> str:
    lines: list[str] = []
    follows_heading = True
    for block in blocks:
        lines += [""] * (not follows_heading)
        lines += _lines(block, style)
        follows_heading = isinstance(block, Heading)
    return "\n".join(lines) + "\n"


def _lines(block: Block, style: Style) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield "  " * (level > 2) + style.paint(printable(text))
        case Table():
            yield from _table(block, style)
        case Tree(rows):
            for depth, name, remark in rows:
                yield printable(f"{'  ' * (depth + 2)}{'@' * bool(depth)}{name}: {remark}")
        case Bullets(sentences):
            yield from (f"  - {printable(sentence)}" for sentence in sentences)
        case Advice(rows):
            for rank, (place, saving, message) in enumerate(rows, 1):
                yield f"{rank:>3}. {style.paint(printable(place))}: {saving}"
                yield f"     {printable(message)}"
        case str():
            yield printable(block)


def _table(table: Table, style: Style) -> Iterator[str]:
    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for at, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padded = cell.rjust(width) if at < table.numeric_columns else cell.ljust(width)
            is_status = table.header[at] == "Status" and cell in _COLOURS
            cells.append(style.paint(padded, _COLOURS[cell]) if is_status else padded)
        yield f"    {'  '.join(cells)}".rstrip()
