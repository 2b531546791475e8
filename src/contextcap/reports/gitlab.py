"""GitLab's Code Quality report."""

from contextcap.blocks.style import Style
from contextcap.findings.model import ERROR, NOTE, WARNING
from contextcap.gate import Result
from contextcap.reports.details import fingerprinted, with_advice
from contextcap.wording import as_json, printable

_SEVERITIES = {ERROR: "major", WARNING: "minor", NOTE: "info"}


def render(result: Result, style: Style) -> str:
    entries = [
        {
            "description": with_advice(finding),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {"path": printable(finding.path), "lines": {"begin": finding.line}},
        }
        for finding, fingerprint in fingerprinted(result.findings)
    ]
    return as_json(entries)
