"""The report for a terminal."""

from collections.abc import Iterator

from contextcap.mvtt.advice import Advice
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.report.sections import Report, Table
from contextcap.wording import cell_width, printable


def render(workspace: Workspace, advice: Advice) -> str:
    report = Report(workspace, advice, printable)
    lines = [report.summary(), *report.remarks()]
    for title, body in report.sections():
        content = _aligned(body) if isinstance(body, Table) else body
        lines += ["", title, *(f"  {line}".rstrip() for line in content)]
    return "\n".join(lines) + "\n"


def _aligned(table: Table) -> Iterator[str]:
    """By terminal cells: a Chinese character or an emoji fills two."""
    rows = [table.header, *table.rows]
    widths = [max(map(cell_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for index, cell in enumerate(row):
            padding = " " * (widths[index] - cell_width(cell))
            cells.append(padding + cell if index in table.numeric else cell + padding)
        yield "  ".join(cells)
