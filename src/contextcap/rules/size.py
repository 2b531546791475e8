"""What the rules that limit a size have in common."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from contextcap.agents.survey import Scope
    from contextcap.results import check as results
    from contextcap.rules.rule import Check, Context

# What a size rule measures.
ONE_FILE = "file"
TOTAL = "total"
"""Several files. Where one of them grows, its findings and the total's are reported as one."""
OTHER = "other"
"""Such as one MCP server, or a listing of skills."""
UNMEASURED = "unmeasured"
"""Bytes that the totals lack. Any growth fails, and no ceiling is lowered while there are some."""


class SizeRule(NamedTuple):
    """What the gate must know of a rule that limits a size. Its findings decide a load's status."""

    of: str
    exact: tuple[str, ...] = ()
    """The amounts that count faults, and so get no slack above their ceilings."""
    loses_text: bool = False
    """Whether the limit is an agent's own, past which it drops text."""
    every_overrun: "Check | None" = None
    """Also yields what `check` leaves out while it reports a parent directory as worse."""
    reaches: "Callable[[Scope, results.Finding], bool] | None" = None
    """Whether `check DIR` reports a finding about a launch directory outside DIR."""
    totals: "Callable[[Context, str], Iterable[Total]] | None" = None
    """What it measured in or above a directory, for the last line of a report."""


class Size(NamedTuple):
    """What a finding measured."""

    amounts: Mapping[str, int] = MappingProxyType({})
    """By unit or by agent. A baseline records each as a ceiling."""
    cost: int = 0
    """The tokens that acting on it would save. The text report leads with the costliest."""
    directory: str | None = None
    """For a total. It identifies the finding, whose `path` moves with the largest file."""
    severities: Mapping[str, str] = MappingProxyType({})
    """Of each amount by itself, where they differ."""
    plugin: str = ""
    """For the total of a published plugin, its name. `directory` is then its folder."""
    is_on_demand: bool = False
    """Whether it is held to a limit for what loads later. Its ceiling is no cover at startup."""


class Total(NamedTuple):
    """Another total with a budget, such as an MVTT workspace."""

    status: str
    """As a load has it: healthy, borderline or oversized."""
    sentence: str
    """For the last line of a report, or empty."""


def too_large(path: str) -> str:
    """The `cause` of every finding that shortening this file would cure."""
    return f"too-large:{path}"
