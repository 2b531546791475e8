"""Findings that are true, and that a maintainer seldom acts on."""

from contextcap.findings.model import NOTE, WARNING, Finding
from contextcap.findings.rule import Context


def as_advice(context: Context, finding: Finding) -> Finding:
    """A note, except for `compliance` and its hook, which hold it as a warning."""
    if context.is_compliance:
        return finding._replace(severity=WARNING, is_promoted=True)
    return finding._replace(severity=NOTE, is_promoted=True)
