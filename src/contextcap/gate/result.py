"""The outcome of a check, which feeds every report."""

from typing import NamedTuple

from contextcap.agents import Load
from contextcap.config.settings import STATUSES
from contextcap.findings.model import ERROR, WARNING, Finding, Rule
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.rules.workspaces import workspaces
from contextcap.repository import paths
from contextcap.survey import Survey
from contextcap.survey.comparison import Comparison, LoadChange


class Result(NamedTuple):
    survey: Survey
    loads: list[Load]
    rules: list[Rule]
    """Those that ran."""
    findings: list[Finding]
    """The most severe first."""
    baselined: list[Finding]
    suppressed: list[Finding]
    is_strict: bool
    scope: str
    comparison: Comparison | None = None

    @property
    def tokenizer(self) -> str:
        return self.survey.config.tokenizer

    @property
    def status(self) -> str:
        """The worst of the loads and the MVTT workspaces."""
        statuses = [*map(self.survey.status, self.loads)]
        statuses += ["invalid" if w.faults else w.status for w in self.workspaces]
        return max(statuses, key=(*STATUSES, "invalid").index, default="healthy")

    @property
    def workspaces(self) -> list[Workspace]:
        if not any(rule.id == "mvtt-total-budget" for rule in self.rules):
            return []
        return [
            workspace
            for home, workspace in workspaces(self.survey).items()
            if paths.is_within(home, self.scope) or paths.is_within(self.scope, home)
        ]

    @property
    def top_loads(self) -> list[Load]:
        """One for each agent: launched at the root, or in the directory that was asked about."""
        return [load for load in self.loads if load.directory == self.scope]

    @property
    def changes(self) -> list[LoadChange]:
        """With a base: the top loads, and each other that changed differently from its parent."""
        if self.comparison is None:
            return []
        change = self.comparison.change
        return [
            change(load)
            for load in self.loads
            if load.directory == self.scope
            or change(load).files != change(self.survey.parent_of(load) or load).files
        ]

    def number_of(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def fails(self, finding: Finding) -> bool:
        return finding.severity == ERROR or (self.is_strict and finding.severity == WARNING)

    @property
    def passed(self) -> bool:
        return not any(map(self.fails, self.findings))
