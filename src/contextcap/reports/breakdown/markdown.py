"""The report for a pull request, a job summary or a wiki."""

from contextcap.blocks import markup
from contextcap.blocks.model import (
    Advice,
    Block,
    Bullets,
    Heading,
    Name,
    Page,
    Table,
    Tree,
)
from contextcap.breakdown.model import Breakdown
from contextcap.reports.breakdown.outline import outline


def render(breakdown: Breakdown, page: Page) -> str:
    blocks = outline(breakdown, page.repository_name)
    return "\n\n".join("\n".join(_lines(block)) for block in blocks) + "\n"


def _lines(block: Block) -> list[str]:
    match block:
        case Heading(text, level):
            return [f"{'#' * level} {markup.escape(text)}"]
        case Table():
            return _table(block)
        case Tree(rows):
            return [
                f"{'  ' * depth}- {markup.code(name)}: {remark}" for depth, name, remark in rows
            ]
        case Bullets(sentences):
            return [f"- {markup.prose(sentence)}" for sentence in sentences]
        case Advice(rows):
            return [
                f"{rank}. {markup.code(place)}: **{saving}.** {markup.prose(message)}"
                for rank, (place, saving, message) in enumerate(rows, 1)
            ]
        case str():
            return [markup.prose(block)]


def _table(table: Table) -> list[str]:
    """A renderer aligns the columns, so the last one, which names the row, can come first."""
    header, *rows = (
        [markup.code(cell) if isinstance(cell, Name) else markup.escape(cell) for cell in row]
        for row in ([row[-1], *row[:-1]] for row in (table.header, *table.rows))
    )
    return markup.table(header, rows, range(1, table.numeric_columns + 1))
