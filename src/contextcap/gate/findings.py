"""Runs rules, and settles each finding's severity."""

from collections.abc import Sequence
from typing import NamedTuple

from contextcap.config import Config
from contextcap.errors import ContextcapError, RunError
from contextcap.findings.model import ERROR, SEVERITIES, Context, Finding, Related, Rule
from contextcap.repository import paths
from contextcap.survey import Survey
from contextcap.wording import listed

_EXAMPLES = 3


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
        reported = {finding.cause for finding in findings.active if finding.severity == ERROR}
        for finding in _run(rule, context):
            if finding.cause and finding.cause in reported:
                continue
            severity = config.for_path(finding.path).rules.get(rule.id, finding.severity)
            if severity != "off":
                finding = finding._replace(
                    rule=rule.id, severity=severity, source=_source(survey, finding)
                )
                (
                    findings.suppressed if _is_suppressed(survey, finding) else findings.active
                ).append(finding)
    findings.active.sort(key=report_order)
    return findings


def report_order(finding: Finding) -> tuple[int, str, int, tuple[int, int], str]:
    severity = SEVERITIES.index(finding.severity)
    return severity, finding.path, finding.line, finding.columns or (0, 0), finding.rule


def one_per_cause(findings: list[Finding]) -> list[Finding]:
    """Joins the loads that one file takes over a limit. The baseline needs them apart till then."""
    groups: dict[object, list[Finding]] = {}
    for at, finding in enumerate(findings):
        is_load = finding.rule in ("startup-budget", "listing-overflow")
        groups.setdefault((finding.rule, finding.path) if is_load else at, []).append(finding)
    return sorted(map(_joined, groups.values()), key=report_order)


def _joined(group: list[Finding]) -> Finding:
    first, *others = sorted(
        group, key=lambda f: (SEVERITIES.index(f.severity), not f.is_new, f.identity)
    )
    if not others:
        return first
    places = sorted({other.identity[1] for other in others} - {first.directory})
    names = ["the root" if place == paths.ROOT else f"{place}/" for place in places]
    details = (Related(other.path, other.line, other.message) for other in others[:_EXAMPLES])
    return first._replace(
        message=first.message + (f"; likewise in {some(names)}" if names else ""),
        related=(*first.related, *details),
        agents=tuple(dict.fromkeys(agent for f in (first, *others) for agent in f.agents)),
    )


def some(names: list[str]) -> str:
    rest = len(names) - _EXAMPLES
    return listed([*names[:_EXAMPLES], *[f"{rest:,} more"] * (rest > 0)])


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
    if finding.rule == "gate-loosened":  # Or a comment could hide the news of itself.
        return False
    document = survey.documents.get(finding.path)
    if document is None and finding.path.endswith((".md", ".mdc")):
        document = survey.library.find(finding.path)
    # Line 0 lies in no block, so a finding about a whole file takes `ignore-file`.
    line = finding.line if finding.is_about_line else 0
    return document is not None and document.suppresses(finding.rule, line)
