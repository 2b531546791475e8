"""What was noticed while working out an agent's loads: files it skips, imports that fail, limits.

An agent's code only records these facts. Rules turn them into findings, and `why` into reasons.
"""

import heapq
from typing import Literal, NamedTuple

from contextcap.documents.markdown.edit import Edit
from contextcap.documents.markdown.mentions import Mention

IS_SUBMODULE = "is a submodule"
"""The cause of a "local" fault where an agent looks for files."""

_LONGEST_ENTRIES_KEPT = 10

Outcome = Literal["loaded", "missing", "doubtful", "prose", "punctuation", "local", "absolute"]


class Fault(NamedTuple):
    """A context or settings file that could not be read, by any agent."""

    path: str
    kind: Literal["dangling", "local", "unreadable", "malformed"]
    """"local" is for what only some machines have: it is ignored by Git, or lies outside."""
    cause: str
    """Completes "<path> ..."."""
    line: int = 1
    advice: str = ""


class Problem(NamedTuple):
    """Something in a file that the agent does not take as its author meant."""

    path: str
    cause: str
    advice: str
    line: int = 1
    edits: tuple[Edit, ...] = ()
    """The fix, where there is one right answer."""
    may_be_meant: bool = False
    field: str = ""
    """What it is about in the frontmatter. It tells one file's problems apart."""
    folder: str = ""
    """Set if all the files in this folder have the problem, so that they are reported as one."""


class Overridden(NamedTuple):
    """A file that the agent would read if another one were not there."""

    path: str
    by: str


class Reference(NamedTuple):
    """An `@` token and what became of it.

    "doubtful" does not load, but may not be meant as an import. "prose" is no path at all.
    "punctuation" would load without the marks around it. "local" loads on some machines only,
    and "absolute" on just one.
    """

    source: str
    mention: Mention
    outcome: Outcome
    target: str
    cause: str = ""
    """Completes "<target> ..."."""
    advice: str = ""
    respelling: tuple[str, str] | None = None
    """Where one spelling is right: the text after the `@`, and what to write in its place."""


class TooDeep(NamedTuple):
    """An import that lies past the number of hops that the agent follows."""

    reference: Reference
    chain: tuple[str, ...]
    hops: int
    directory: str


class Cycle(NamedTuple):
    """An import that leads back to one of the files that led to it."""

    reference: Reference
    files: tuple[str, ...]


class StartupHook(NamedTuple):
    """A hook whose output joins the startup context. We never run it, so cannot count it."""

    path: str
    line: int
    event: str


class Defect(NamedTuple):
    """Something in a skill's file for which an agent may drop it."""

    subject: str
    line: int
    problem: str
    advice: str
    breaks_format: bool = False
    """Whether it breaks the Agent Skills specification, and not just one agent's parser."""


class SkillReading(NamedTuple):
    """What an agent made of a skill's frontmatter."""

    path: str
    folder_name: str
    dropped_because: str = ""
    """Completes "<agent> ...". Empty where the agent offers the skill."""
    description_characters: int = 0
    description_limit: int | None = None
    defect: Defect | None = None
    """Why it is dropped. A skill with several has a reading for each."""
    is_certain: bool = False
    """Whether the repository is known to keep the dropped skill for this agent."""


class Overflow(NamedTuple):
    """A listing of skills that is past the agent's budget for it."""

    directory: str
    characters: int
    limit: int
    entries: list[tuple[str, int]]
    """Path and characters of the longest few."""
    consequence: str
    """Completes "<agent> ..."."""


class ListingSize(NamedTuple):
    """The characters of a listing's entries, and the room that the agent's own skills leave."""

    characters: int
    room: int

    @property
    def share(self) -> float:
        return self.characters / max(self.room, 1)


class MissingPath(NamedTuple):
    """A path in a plugin's manifest, or in its marketplace entry, that leads nowhere."""

    path: str
    line: int
    target: str
    field: str
    plugin: str


class Cut(NamedTuple):
    """Where a byte limit ends the instructions of a launch directory."""

    path: str
    line: int
    directory: str
    chain_bytes: int
    """The size of all the files that share the limit."""
    limit: int
    earlier: tuple[str, ...]
    """The files that are read whole."""
    later: tuple[str, ...]
    """The files that are not read at all."""
    is_certain: bool
    """Whether the repository is known to use the agent."""
    setting: str
    """The agent's own setting that raises the limit, and where it goes."""


class LoadNotes:
    """One agent's notes. The dictionaries are sets that keep their order."""

    def __init__(self) -> None:
        self.faults: dict[Fault, None] = {}
        self.unreadable_links: dict[Fault, None] = {}
        """Documents that the context points to. Unlike a context file, one may be meant as data."""
        self.skipped: dict[Problem, None] = {}
        """Files that look meant for the agent, and that it does not load."""
        self.misplaced: dict[Problem, None] = {}
        """Files that it would load from a place nearby."""
        self.ignored: dict[Problem, None] = {}
        """Frontmatter that it passes over in a file that it loads. Completes "<agent> ignores"."""
        self.unfollowed: dict[Reference, None] = {}
        """Imports in a file in which the agent follows none."""
        self.unattached: dict[Problem, None] = {}
        """Rules that are meant to load by themselves, and wait until someone names them."""
        self.unscoped: dict[Problem, None] = {}
        """Rules that are meant for some files, and load for all."""
        self.references: dict[Reference, None] = {}
        self.scoped_imports: dict[Reference, None] = {}
        """Imports in a scoped rule that load whatever its scope."""
        self.too_deep: list[TooDeep] = []
        self.cycles: list[Cycle] = []
        self.skills: dict[SkillReading, None] = {}
        self.overflows: list[Overflow] = []
        self.listing: ListingSize | None = None
        """Of the listing that was fitted last."""
        self.cuts: list[Cut] = []
        self.missing_paths: dict[MissingPath, None] = {}

    def add_overflow(
        self, launch: str, total: int, limit: int, sizes: list[tuple[str, int]], consequence: str
    ) -> None:
        """`sizes` has the path and the characters of every entry in the listing."""
        longest = heapq.nlargest(_LONGEST_ENTRIES_KEPT, sizes, key=lambda entry: entry[1])
        self.overflows.append(Overflow(launch, total, limit, longest, consequence))
