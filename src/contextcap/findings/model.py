"""Findings, and the rules that yield them."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from contextcap.agents import TITLES, Item
from contextcap.repository import paths
from contextcap.survey import Survey
from contextcap.survey.comparison import Comparison
from contextcap.wording import listed

ERROR, WARNING, NOTE = "error", "warning", "note"
SEVERITIES = (ERROR, WARNING, NOTE)
"""The worst first."""
SEVERITY_OF_STATUS = {"oversized": ERROR, "borderline": WARNING}


class Related(NamedTuple):
    path: str
    line: int
    message: str


class Finding(NamedTuple):
    severity: str
    path: str
    line: int
    message: str
    help: str
    confidence: str = "high"
    related: tuple[Related, ...] = ()
    agents: tuple[str, ...] = ()
    columns: tuple[int, int] | None = None
    """The first character and the one after the last, counted from 1."""
    is_about_line: bool = True
    """False where the line is only an anchor for a finding about the whole file."""
    subject: str = ""
    """Tells it from others of its rule in its file. It must survive edits elsewhere."""
    directory: str | None = None
    """For a finding about a whole load: identifies it in place of `path`."""
    sizes: Mapping[str, int] = MappingProxyType({})
    """Measures that a baseline holds as ceilings."""
    cause: str = ""
    """A broken file that several rules notice. The first rule to report it speaks for the rest."""

    # The gate fills in the rest.
    rule: str = ""
    source: str = ""
    """The text of the line."""
    is_new: bool | None = None
    """With --base: whether the base lacks it, or has it at a milder severity."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.rule, self.directory or self.path, self.subject


class Loosening(NamedTuple):
    path: str
    description: str


class Context(NamedTuple):
    survey: Survey
    is_compliance: bool = False
    comparison: Comparison | None = None
    loosenings: tuple[Loosening, ...] = ()


class Rule(NamedTuple):
    id: str
    summary: str
    default: str
    """When it fires and how severely, in a phrase."""
    documentation: str
    """Markdown: what it finds, why that matters, and the way out."""
    check: Callable[[Context], Iterable[Finding]]
    groups: tuple[str, ...] = ()
    """The hooks that run it: compliance, line-length, imports, duplicates, tokens."""
    needs_base: bool = False


def worst(severities: Iterable[str]) -> str:
    return min(severities, key=SEVERITIES.index)


def titles(agents: Iterable[str]) -> str:
    return listed(TITLES[agent] for agent in agents)


def verb(agents: tuple[str, ...] | list[str], plural: str) -> str:
    """`Claude loads`, `Claude and Codex load`."""
    return f"{titles(agents)} {plural}{'s' * (len(agents) == 1)}"


def in_directory(directory: str) -> str:
    """` in pkg/`, or nothing for the root."""
    return "" if directory == paths.ROOT else f" in {directory}/"


def import_chain(item: Item) -> str:
    return " -> ".join((*item.chain, item.path))
