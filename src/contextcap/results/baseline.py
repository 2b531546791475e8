"""The result of `contextcap.baseline`, a command that has no JSON."""

from contextcap.results.record import Record


class BaselineResult(Record):
    path: str
    changed: bool
    differences: list[str]
    warnings: list[str]
