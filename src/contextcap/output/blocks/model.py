"""The parts of a report. They hold text as it is: escaping it is the job of a renderer."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from contextcap.output.style import Colour


class Code(NamedTuple):
    """A path, or another name from the repository."""

    text: str


class Message(NamedTuple):
    """Sentences of our own, in which backticks enclose code."""

    text: str


class Strong(NamedTuple):
    text: str


class Highlight(NamedTuple):
    """Stands out in a terminal, and is ordinary text where there is no colour."""

    text: str
    colour: Colour | None = None


Span = str | Code | Message | Strong | Highlight
Text = Span | int | list["Text"]
"""What fits on a line. A number gets thousands separators, and a list is joined with nothing."""


def spans(text: Text) -> list[Span]:
    if isinstance(text, int):
        return [f"{text:,}"]
    if not isinstance(text, list):
        return [text]
    found = []
    for part in text:
        found += spans(part)
    return found


def plain(text: Text) -> str:
    """The words alone, neither marked up nor escaped."""
    words = []
    for span in spans(text):
        if isinstance(span, str):
            words.append(span)
        else:
            words.append(span.text)
    return "".join(words)


class Heading(NamedTuple):
    text: Text
    level: int = 2


class Paragraph(NamedTuple):
    text: Text


class Quote(NamedTuple):
    """A paragraph that is set off from the rest."""

    text: Text


class Numbers(NamedTuple):
    """The title of a column that is aligned to the right."""

    title: Text
    min_width: int = 0
    """In a terminal, where it lines up the columns of separate tables."""
    has_bars: bool = False
    """Whether a page draws each figure too."""


class Table(NamedTuple):
    header: Sequence[Text | Numbers]
    """A terminal leaves it out if every title is empty."""
    rows: Sequence[Sequence[Text]]
    names_last: bool = False
    """A terminal moves the first column to the end, so that a long name shifts no figure."""
    indent: int = 4
    """In a terminal."""


class Bullets(NamedTuple):
    items: Sequence[Text]
    is_numbered: bool = False


class Node(NamedTuple):
    depth: int
    text: Text


class Tree(NamedTuple):
    nodes: Sequence[Node]
    """Each is followed by its children."""
    child_mark: str = ""
    """What a terminal puts before each node that has a parent."""


class Entry(NamedTuple):
    name: str
    claim: str
    explanation: Text


class Ranking(NamedTuple):
    """Numbered entries, each with room for an explanation."""

    entries: Sequence[Entry]

    @property
    def bullets(self) -> Bullets:
        """For the formats that have lists of their own."""
        items: list[Text] = []
        for name, claim, explanation in self.entries:
            items.append([Code(name), ": ", Strong(f"{claim}."), " ", explanation])
        return Bullets(items, is_numbered=True)


class Layer(NamedTuple):
    source: str
    """Its name in page.css, which gives each source one colour for all pages."""
    title: str
    values: Sequence[int]


class Sparkline(NamedTuple):
    """A series on one line, drawn from zero. In a long one, a bar is the largest that it covers."""

    values: Sequence[int]
    caption: Text = ""
    breaks: Collection[int] = ()
    """The indexes of the values before which a mark is drawn."""
    width: int = 60
    """The most bars, apart from one more at a break."""

    # A page draws a whole chart, and has room for the rest.
    layers: Sequence[Layer] = ()
    """Series that add up to `values`, the lowest first."""
    labels: Sequence[str] = ()
    """One for each value."""
    ends: tuple[str, str] = ("", "")
    """What the axis says at its start and its end."""
    break_name: str = ""
    scale: int = 0
    """The least that the axis reaches, so that charts can be compared."""


class Share(NamedTuple):
    source: str
    """As in `Layer`."""
    title: str
    tokens: int


class Shares(NamedTuple):
    """The parts of a whole."""

    parts: Sequence[Share]

    @property
    def table(self) -> Table:
        """For the formats that cannot draw."""
        return Table([Numbers(""), ""], [(part.tokens, part.title) for part in self.parts])


class Group(NamedTuple):
    """Blocks that a terminal shows with no blank line between them."""

    blocks: Sequence["Block"]
    indent: int = 0


class Fold(NamedTuple):
    """Blocks that stay closed until the reader opens them, where the format can do that."""

    summary: str
    blocks: Sequence["Block"]


Block = (
    Heading
    | Paragraph
    | Quote
    | Table
    | Bullets
    | Tree
    | Ranking
    | Sparkline
    | Shares
    | Group
    | Fold
)


def unless_empty(heading: Heading, table: Table, *closing: Block) -> list[Block]:
    """A section around a table, or nothing if that has no rows."""
    return [heading, table, *closing] if table.rows else []


def rest_in_json(total: int, shown: int) -> list[Block]:
    if total <= shown:
        return []
    return [Quote(Message(f"`--format json` has the other {total - shown:,}."))]
