"""The parts of a page, before they become text or Markdown."""

from typing import NamedTuple

from contextcap.blocks.style import Style


class Page(NamedTuple):
    repository_name: str
    style: Style


class Name(str):
    """A path or another name from the repository."""


class Heading(NamedTuple):
    text: str
    level: int = 2


class Table(NamedTuple):
    """Numbers come first and names last, so that a long or wide name moves no column."""

    header: list[str]
    rows: list[list[str]]
    numeric_columns: int


class Tree(NamedTuple):
    rows: list[tuple[int, str, str]]
    """Depth, name and remark."""


class Bullets(NamedTuple):
    sentences: list[str]


class Advice(NamedTuple):
    rows: list[tuple[str, str, str]]
    """Place, saving and what to do."""


Block = Heading | Table | Tree | Bullets | Advice | str
