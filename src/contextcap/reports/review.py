"""What the reviewer of a change should see, and in what order."""

from typing import NamedTuple

from contextcap.findings.model import ERROR, SEVERITIES, Finding
from contextcap.gate import Result
from contextcap.reports.summary import tally
from contextcap.rules.startup_growth import by_cause, describe
from contextcap.survey.comparison import Cause, FileChange, LoadChange


class Growth(NamedTuple):
    """An edit that adds startup tokens. Not a finding: it is shown whatever the limits are."""

    cause: Cause
    sentence: str
    largest: LoadChange


def growths(result: Result) -> list[Growth]:
    if result.comparison is None:
        return []
    grown = [change for change in result.changes if change.growth > 0]
    return [
        Growth(cause, describe(changes, cause), changes[0])
        for cause, changes in by_cause(result.comparison, grown).items()
    ]


def by_importance(result: Result) -> list[Finding]:
    """Within a severity: what is new, then files that grew, then whole loads and sure findings."""
    grown = {file.path for change in result.changes for file in change.files if file.growth > 0}
    return sorted(
        result.findings,
        key=lambda finding: (
            SEVERITIES.index(finding.severity),
            not finding.is_new,
            finding.path not in grown,
            finding.directory is None,
            finding.confidence != "high",
        ),
    )


def origin(file: FileChange) -> list[tuple[str, str]]:
    """How a changed file comes to load, as pairs of a phrase and a path."""
    pairs = (("renamed from", file.renamed_from), ("imported by", file.chain and file.chain[-1]))
    return [(phrase, path) for phrase, path in pairs if path]


def named(file: FileChange) -> str:
    return ", ".join([file.path, *map(" ".join, origin(file))])


def verdict(result: Result) -> str:
    """`Failed: 2 errors, 1 warning`."""
    failed = "Failed" if result.number_of(ERROR) else "Failed under --strict"
    return ": ".join(filter(None, ["Passed" if result.passed else failed, tally(result)]))
