"""What a plan is made of."""

from typing import Literal, NamedTuple

from contextcap.agents import Load
from contextcap.markdown.edit import Edit
from contextcap.markdown.tree import Block
from contextcap.repository import paths

Kind = Literal["duplicate", "scope", "import", "skill", "extract"]
Unit = Literal["token", "line", "byte"]


class Goal(NamedTuple):
    budget: int | None = None
    """By default, each directory's warning level."""
    scope: str = paths.ROOT
    is_strict: bool = False
    """Whether the size warnings of startup files must go too."""
    detail_folder: str | None = None


class Size(NamedTuple):
    tokens: int = 0
    lines: int = 0
    bytes: int = 0

    def of(self, unit: Unit) -> int:
        return {"token": self.tokens, "line": self.lines, "byte": self.bytes}[unit]

    def less(self, other: "Size") -> "Size":
        return Size(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


class Need(NamedTuple):
    """One limit that is exceeded."""

    subject: str
    """A file's path, or a load's title."""
    unit: Unit
    size: int
    limit: int
    files: tuple[str, ...]
    """Those whose text counts towards it."""
    load: Load | None = None
    """For a startup budget."""

    @property
    def key(self) -> tuple[str, str, bool]:
        return self.subject, self.unit, self.load is None


class Piece(NamedTuple):
    """Whole blocks that can go to a file of their own."""

    lines: range
    blocks: list[Block]
    title: str
    heading: range
    """The lines of the heading above it. That stays, and the new file opens with a copy."""
    shape: Literal["section", "part", "several", "everything", "entry"]
    new_heading: str = ""
    """For several sections, whose own headings leave with them."""
    entries: tuple["Piece", ...] = ()
    """For a large section: its subsections, which get a file and one line of a list each."""


class Rewrite(NamedTuple):
    """Lines give way to `text`. With no lines, it goes before the line `lines.start`."""

    path: str
    lines: range
    text: tuple[str, ...] = ()
    within_line: Edit | None = None
    """Changes only this much of the one line."""


class Move(NamedTuple):
    """One edit. Its lines are those of the file before any edit."""

    kind: Kind
    path: str
    lines: range
    title: str
    saving: Size
    """An estimate, for choosing. Results are measured with the agents' loaders."""
    cost: float = 0
    """How much guidance it takes out of sight."""
    piece: Piece | None = None
    rewrites: tuple[Rewrite, ...] = ()
    moves_constraints: bool = False
    repeats_constraints: bool = False
    """Whether its must/never rules stay behind. If it also moves some, only commands stay."""
    departing: frozenset[str] = frozenset()
    """Files that stop loading at startup."""
    original: tuple[str, range] | None = None
    """For a duplicate, the copy that stays."""


class Outcome(NamedTuple):
    """The files as some moves leave them."""

    files: dict[str, bytes]
    new_files: dict[tuple[str, range], list[str]]
    """By the old path and lines of the piece that they hold."""
    destinations: dict[tuple[str, int], str]
    """The new file for each line that moved, by the line's old path and number."""
