"""What a rule declares, what it is given, and what it yields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from contextcap.agents.comparison import Comparison
from contextcap.agents.survey import Survey
from contextcap.documents.markdown.edit import Edit
from contextcap.rules.size import Size, SizeRule

if TYPE_CHECKING:
    from contextcap.repo.history import History
    from contextcap.results.trace import Run

Value = TypeVar("Value")
Key = TypeVar("Key")

ERROR, WARNING, NOTE = "error", "warning", "note"
SEVERITIES = (ERROR, WARNING, NOTE)
"""The worst first."""

# A rule may also give one of two grades between a warning and a note.
SOFT = "soft"
"""A warning that is seldom urgent. Reports sum these up until a change adds to one."""
ADVICE = "advice"
"""A note that the `compliance` command and hook count as a warning."""

# What a rule judges, which decides when it runs. A baseline holds those of FILES and PAST.
FILES = "files"
PAST = "past"
"""Always runs, and also looks at earlier commits in a change or with --history."""
CHANGE = "change"
"""With --base, or against HEAD in a commit that removes something or edits the context."""
BRANCH = "branch"
"""Only with --base."""
POLICY = "policy"
"""With --base. It runs last, by the base's config, and no inline comment suppresses it."""
RUNS = "runs"
"""Transcripts, for `trace`."""


class Rule(NamedTuple):
    id: str
    summary: str
    default: str
    """When it fires, in a phrase that names each severity that it gives."""
    documentation: str
    """Markdown: what it finds, why that matters, and the way out."""
    check: "Check"
    judges: str = FILES
    size: SizeRule | None = None
    """For a rule that limits a size."""

    @property
    def severities(self) -> list[str]:
        """The worst first. A config that sets a milder one loosens the gate."""
        return [severity for severity in SEVERITIES if severity in self.default]


class Context(NamedTuple):
    survey: Survey
    comparison: Comparison | None = None
    """In a change. A rule that judges a CHANGE or a BRANCH always has one."""
    history: "History | None" = None
    """With --history."""
    runs: Sequence["Run"] = ()
    is_for_baseline: bool = False
    """Whether a baseline exists or is being recorded. Sizes then keep the unit that it stores."""
    gate_notes: Sequence[object] = ()
    """What the gate noticed about its baseline and policy. Each type has a rule that reports it."""

    def noted(self, kind: type[Value]) -> list[Value]:
        return [note for note in self.gate_notes if isinstance(note, kind)]


class Related(NamedTuple):
    path: str
    line: int
    message: str


class Fix(NamedTuple):
    """The one right answer to a finding."""

    description: str
    edits: Mapping[str, Sequence[Edit]]
    """By path."""


class Anchor(int):
    """The line at which to show a finding about a whole file. Reports do not quote that line."""


WHOLE_FILE = Anchor(1)


class Finding(NamedTuple):
    """What a rule yields. The gate makes a `results.check.Finding` of it."""

    severity: str
    path: str
    line: int
    """Counted from 1, or `WHOLE_FILE`."""
    message: str
    help: str
    confidence: str = "high"
    """High, medium or low. It is reported, and decides nothing."""
    related: tuple[Related, ...] = ()
    """Other places that the reader should look at."""
    agents: tuple[str, ...] = ()
    """The names of the agents that it concerns."""
    columns: tuple[int, int] | None = None
    """The first character and the one after the last, counted from 1."""
    subject: str = ""
    """Tells it from others of its rule in its file. It must survive edits elsewhere."""
    cause: str = ""
    """The same text for all findings that one edit would cure. See gate/grouping.py."""
    fix: Fix | None = None
    commit: str | None = None
    """With --history: the commit that made the line untrue."""
    size: Size = Size()


Check = Callable[[Context], Iterable[Finding]]


def grouped(values: Iterable[Value], key: Callable[[Value], Key]) -> dict[Key, list[Value]]:
    groups: dict[Key, list[Value]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups


def worst(severities: Iterable[str]) -> str:
    return min(severities, key=SEVERITIES.index)


def is_worse(severity: str, than: str) -> bool:
    return SEVERITIES.index(severity) < SEVERITIES.index(than)
