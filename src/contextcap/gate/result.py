"""The outcome of a check, and how its sizes stand. Every report takes both from here."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.comparison import Comparison, LoadChange, TriggerChange
from contextcap.agents.installed import PluginLoad
from contextcap.agents.model import Load
from contextcap.agents.survey import Survey
from contextcap.config.settings import BORDERLINE, HEALTHY, OVERSIZED, STATUSES
from contextcap.gate.findings import size_of
from contextcap.gate.options import Options
from contextcap.gate.templates import is_real_launch
from contextcap.repo import paths
from contextcap.results.check import Finding
from contextcap.rules.registry import RULES
from contextcap.rules.rule import ERROR, RUNS, WARNING, Context, Rule
from contextcap.rules.size import TOTAL, UNMEASURED, Total


class Result(NamedTuple):
    context: Context
    options: Options
    rules: list[Rule]
    """Those that ran."""
    findings: list[Finding]
    """The most severe first."""
    baselined: Sequence[Finding] = ()
    suppressed: Sequence[Finding] = ()
    inherited: Sequence[Finding] = ()
    """With --new-only: those that the base has too, and no smaller."""
    loads: Sequence[Load] = ()
    plugins: Sequence[PluginLoad] = ()
    scope: str = paths.ROOT

    @property
    def survey(self) -> Survey:
        return self.context.survey

    @property
    def comparison(self) -> Comparison | None:
        return self.context.comparison

    @property
    def tokenizer(self) -> str:
        return self.survey.config.tokenizer

    def verdict(self) -> "Verdict":
        return Verdict(self)

    @property
    def other_totals(self) -> list[Total]:
        totals: list[Total] = []
        for rule in self.rules:
            if rule.size and rule.size.totals:
                totals += rule.size.totals(self.context, self.scope)
        return totals

    @property
    def top_loads(self) -> list[Load]:
        """One for each agent: launched at the root, or in the directory that was asked about."""
        return [load for load in self.loads if load.directory == self.scope]

    @property
    def changes(self) -> list[LoadChange]:
        """With a base: the top loads, and each other that changed differently from its parent."""
        if self.comparison is None:
            return []
        changes = []
        for load in self.loads:
            change = self.comparison.change(load)
            parent = self.comparison.head_with_earlier_agents.parent_of(load) or load
            if load.directory == self.scope or change.files != self.comparison.change(parent).files:
                changes.append(change)
        return changes

    @property
    def trigger_changes(self) -> list[TriggerChange]:
        """With a base: the top loads whose costliest step grew."""
        if self.comparison is None:
            return []
        return list(filter(None, map(self.comparison.trigger_change, self.top_loads)))

    @property
    def plugin_changes(self) -> list[LoadChange]:
        """With a base: the plugins whose cost changed, the most grown first."""
        if self.comparison is None:
            return []
        changes = [change for change in map(self.comparison.change, self.plugins) if change.files]
        return sorted(changes, key=lambda change: -change.own_growth)

    @property
    def real_plugins(self) -> list[PluginLoad]:
        """Without templates and samples, the costliest first."""
        real = [load for load in self.plugins if is_real_launch(self.survey, load, self.scope)]
        return sorted(real, key=lambda load: -load.startup_tokens)

    @property
    def every_finding(self) -> list[Finding]:
        """For programs, which look for a rule's id: each finding, then those joined to it."""
        findings = []
        for finding in self.findings:
            findings += [finding, *finding.joined]
        return findings

    @property
    def excused(self) -> dict[str, Sequence[Finding]]:
        """The findings that do not count, by the reason."""
        return {
            "in the baseline": self.baselined,
            "already in the base": self.inherited,
            "suppressed": self.suppressed,
        }

    def number_of(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def fails(self, finding: Finding) -> bool:
        return finding.severity == ERROR or (self.options.strict and finding.severity == WARNING)

    @property
    def passed(self) -> bool:
        return not any(map(self.fails, self.findings))


INVALID = "invalid"
"""The status of a check that could not measure something."""
_RANK = (*STATUSES, INVALID).index


class Breach(NamedTuple):
    """A finding about a size."""

    finding: Finding
    fails: bool
    excuse: str = ""
    """Why it does not count, as `Result.excused` has it."""

    @property
    def status(self) -> str:
        """A warning that does not fail the check has no effect on the status."""
        if not self.fails and self.finding.severity != ERROR:
            return HEALTHY
        if size_of(self.finding.rule) == UNMEASURED:
            return INVALID
        return OVERSIZED if self.finding.severity == ERROR else BORDERLINE


class Standing(NamedTuple):
    """How one load stands."""

    status: str
    is_accepted: bool
    """Whether it is over a limit, and each such finding is baselined, inherited or suppressed."""
    label: str
    """The status, for people."""
    breaches: list[Breach]


class Verdict:
    def __init__(self, result: Result) -> None:
        self._result = result
        self.passed = result.passed
        self.breaches = list(_breaches(result))
        """Those that count come first, the most severe leading."""
        self.fails_on_size = any(breach.fails for breach in self.breaches)

    @cached_property
    def status(self) -> str:
        """The worst of the loads, the other totals and the findings about sizes."""
        result, survey = self._result, self._result.survey
        loads = [load for load in result.loads if is_real_launch(survey, load, result.scope)]
        statuses = [survey.status(load) for load in (*loads, *result.real_plugins)]
        statuses += [total.status for total in result.other_totals]
        statuses += [breach.status for breach in self.breaches]
        return max(statuses, key=_RANK, default=HEALTHY)

    @property
    def is_accepted(self) -> bool:
        return not self.fails_on_size and _is_accepted(self.status, self.breaches)

    def of(self, load: Load) -> Standing:
        own = self._result.survey.status(load)
        breaches = list(self._breaches_in(load, own)) if self.breaches else []
        # A load is never invalid: it has a total even if one of its files cannot be measured.
        statuses = [BORDERLINE if one.status == INVALID else one.status for one in breaches]
        status = max([own, *statuses], key=_RANK)
        is_accepted = _is_accepted(status, breaches)
        label = status
        if is_accepted:
            label += ", accepted"
        elif status == HEALTHY and self.fails_on_size:
            label = "within budget"
        return Standing(status, is_accepted, label, breaches)

    def _breaches_in(self, load: Load, own_status: str) -> Iterator[Breach]:
        if isinstance(load, PluginLoad):
            yield from self._breaches_of_plugin(load)
            return
        survey = self._result.survey
        at_startup = {item.path for item in load.content}
        if cut := survey.cut(load):
            at_startup.add(cut.path)
        on_demand = {item.path for item in load.on_demand}
        for breach in self.breaches:
            finding = breach.finding
            if finding.plugin or (finding.agents and load.agent not in finding.agents):
                continue
            if finding.directory:
                is_its_own = finding.directory == load.directory and bool(finding.agents)
                is_alike = own_status != HEALTHY or _inherits_budget(
                    survey, load, finding.directory
                )
                applies = is_its_own or (finding.path in at_startup and is_alike)
            elif size_of(finding.rule) == UNMEASURED:
                would_load = paths.is_within(load.directory, paths.home(finding.path))
                applies = would_load and bool(finding.agents)
            else:
                is_later = size_of(finding.rule) != TOTAL and finding.path in on_demand
                applies = is_later or finding.path in at_startup
            if applies:
                yield breach

    def _breaches_of_plugin(self, load: PluginLoad) -> Iterator[Breach]:
        """One finding speaks for several agents, and can be milder for some."""
        for finding, fails, excuse in self.breaches:
            is_its_own = (finding.place, finding.plugin) == (load.directory, load.name)
            if is_its_own and load.agent in finding.agents:
                own = finding.rated_by(load.agent)
                yield Breach(own, fails and self._result.fails(own), excuse)


def _inherits_budget(survey: Survey, load: Load, directory: str) -> bool:
    """Then a finding about that directory's total stands for this load too."""
    if not paths.is_within(load.directory, directory):
        return False
    return survey.budget(load) == survey.config.for_directory(directory).startup


def _breaches(result: Result) -> Iterator[Breach]:
    for excuse, findings in ({"": result.every_finding} | result.excused).items():
        for finding in filter(is_about_size, findings):
            yield Breach(finding, not excuse and result.fails(finding), excuse)


def is_about_size(finding: Finding) -> bool:
    rule = RULES[finding.rule]
    return rule.size is not None and rule.judges != RUNS


def _is_accepted(status: str, breaches: list[Breach]) -> bool:
    if status == HEALTHY or any(breach.fails for breach in breaches):
        return False
    if status == BORDERLINE:
        return bool(breaches) and all(breach.excuse for breach in breaches)
    return any(breach.status != HEALTHY for breach in breaches)
