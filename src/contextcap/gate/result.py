"""The outcome of a check, which feeds every report."""

from typing import NamedTuple

from contextcap.agents import Load, Survey
from contextcap.agents.comparison import Comparison, LoadChange
from contextcap.rules.model import ERROR, WARNING, Finding, Rule

_STATUSES = ("healthy", "borderline", "oversized")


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
        return max(map(self.survey.status, self.loads), key=_STATUSES.index, default="healthy")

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
