"""What the rules that limit a size have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from contextcap.agents.model import Load
from contextcap.agents.survey import Scope, Survey
from contextcap.agents.wording import overage
from contextcap.config import Budget, Config
from contextcap.config.settings import BORDERLINE, OVERSIZED

if TYPE_CHECKING:
    from contextcap.results import check as results
    from contextcap.rules.rule import Check, Context

SEVERITY_OF_STATUS = {OVERSIZED: "error", BORDERLINE: "warning"}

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
    """Also yields what `check` leaves out in favour of a parent directory or a costlier step."""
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


class BudgetUse(NamedTuple):
    """Some tokens, held to one of the config's `budgets`."""

    config: Config
    name: str
    budget: Budget
    tokens: int

    @classmethod
    def at(cls, path: str, config: Config, name: str, tokens: int) -> "BudgetUse":
        return cls(config, name, getattr(config.for_path(path), name), tokens)

    @property
    def severity(self) -> str:
        """Empty within the budget."""
        return SEVERITY_OF_STATUS.get(self.budget.status(self.tokens), "")

    @property
    def limit(self) -> int:
        """`fail` where that is passed, and otherwise `warn`."""
        return self.budget.level_passed(self.tokens)[1]

    @property
    def cost(self) -> int:
        return self.tokens - self.budget.warn

    @property
    def overage(self) -> str:
        return overage(self.tokens, self.budget, self.config.tokenizer)

    @property
    def setting(self) -> str:
        """Where to raise the limit."""
        level, _ = self.budget.level_passed(self.tokens)
        return self.config.where(f"budgets.{self.name}.{level}")

    def cause(self, path: str, tokens: int) -> str:
        """The size of one file, if the total would be within its limit without that file."""
        return too_large(path) if self.tokens - tokens <= self.limit else ""


def size_of_loads(survey: Survey, loads: Sequence[Load], plugin: str = "") -> Size:
    """For several agents' loads in one directory that are over their budget, the largest first."""
    largest = loads[0]
    return Size(
        {load.agent: load.content_tokens for load in loads},
        cost=largest.startup_tokens - survey.budget(largest).warn,
        directory=largest.directory,
        severities={load.agent: SEVERITY_OF_STATUS[survey.budget_status(load)] for load in loads},
        plugin=plugin,
    )


def allowance(setting: int | str, size: int) -> int:
    """A setting that is a number of tokens, or a percentage of `size` such as "5%"."""
    if isinstance(setting, str):
        from fractions import Fraction

        return int(size * Fraction(setting.removesuffix("%")) / 100)
    return int(setting)


def too_large(path: str) -> str:
    """The `cause` of every finding that shortening this file would cure."""
    return f"too-large:{path}"
