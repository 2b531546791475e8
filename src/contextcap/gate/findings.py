"""Runs rules, and settles each finding's severity."""

from collections.abc import Sequence
from typing import NamedTuple

from contextcap.agents import Survey
from contextcap.config import Config
from contextcap.errors import ContextcapError, RunError
from contextcap.rules.model import SEVERITIES, Context, Finding, Rule


class Findings(NamedTuple):
    active: list[Finding]
    suppressed: list[Finding]
    """By an inline comment."""


def collect(context: Context, rules: Sequence[Rule], base_config: Config | None = None) -> Findings:
    """Sorted: the most severe first, then by place."""
    survey = context.survey
    findings = Findings([], [])
    for rule in rules:
        config = base_config if base_config and rule.id == "gate-loosened" else survey.config
        if config.defaults.rules.get(rule.id) == "off" and not config.overrides:
            continue
        for finding in _run(rule, context):
            severity = config.for_path(finding.path).rules.get(rule.id, finding.severity)
            if severity != "off":
                finding = finding._replace(
                    rule=rule.id, severity=severity, source=_source(survey, finding)
                )
                (
                    findings.suppressed if _is_suppressed(survey, finding) else findings.active
                ).append(finding)
    findings.active.sort(
        key=lambda f: (SEVERITIES.index(f.severity), f.path, f.line, f.columns or (0, 0), f.rule)
    )
    return findings


def _run(rule: Rule, context: Context) -> list[Finding]:
    try:
        return list(rule.check(context))
    except ContextcapError:
        raise
    except Exception as error:
        raise RunError(
            f"the rule {rule.id} crashed: {type(error).__name__}: {error}. This is a bug in "
            f"contextcap; `--ignore {rule.id}` runs the other rules."
        ) from error


def _source(survey: Survey, finding: Finding) -> str:
    """Only Markdown is quoted: a line of an agent's settings can hold a secret."""
    document = survey.documents.get(finding.path) if finding.is_about_line else None
    return document.excerpt(finding.line, finding.line) if document else ""


def _is_suppressed(survey: Survey, finding: Finding) -> bool:
    document = survey.documents.get(finding.path)
    if document is None and finding.path.endswith((".md", ".mdc")):
        document = survey.library.find(finding.path)
    # Line 0 lies in no block, so a finding about a whole file takes `ignore-file`.
    line = finding.line if finding.is_about_line else 0
    return document is not None and document.suppresses(finding.rule, line)
