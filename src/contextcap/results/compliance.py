"""The result of `contextcap.check_compliance`."""

from contextcap.results.record import Record


class Entry(Record):
    check: str
    severity: str
    message: str
    recommendation: str
    rule: str
    path: str
    line: int


class Summary(Record):
    total_checks: int
    passed: int
    failed: int
    warnings: int


class ComplianceResult(Record):
    timestamp: str
    path: str
    claudeMdPath: str
    violations: list[Entry]
    warnings: list[Entry]
    recommendations: list[str]
    summary: Summary
