"""What becomes of a finding in a template, a sample or a generated file."""

from contextcap.agents import Load
from contextcap.findings.model import Finding, Related
from contextcap.repository import paths
from contextcap.rules import RULES
from contextcap.survey import Survey
from contextcap.survey.provenance import by_place, is_bystander, provenance


def about_context(survey: Survey, findings: list[Finding], scope: str) -> list[Finding]:
    """Less those about bystanders, unless the run was asked about their folder."""
    kept = []
    for finding in findings:
        rule = RULES[finding.rule]
        is_exempt = rule.covers_bystanders or rule.guards_gate
        if is_exempt or not _is_passed_over(survey, finding.path, scope):
            kept.append(finding)
    return kept


def is_real_launch(survey: Survey, load: Load, scope: str) -> bool:
    """Whether it is not just an agent started inside a template or the like."""
    found = by_place(survey.repository, paths.join(load.directory, "AGENTS.md"))
    return found is None or found.folder is None or paths.is_within(scope, found.folder)


def pointed_at_source(survey: Survey, finding: Finding) -> Finding:
    """An edit to a generated file would be overwritten, so it gets no fix."""
    found = provenance(survey, finding.path)
    if found is None or found.kind != "generated" or found.source is None:
        return finding
    source = Related(found.source, 1, f"{finding.path} is generated from this")
    return finding._replace(
        help=f"{finding.help} Edit its source, {found.source}, and generate it again.",
        related=(source, *finding.related),
        fix=None,
    )


def _is_passed_over(survey: Survey, path: str, scope: str) -> bool:
    found = provenance(survey, path)
    if found is None or not is_bystander(survey, path):
        return False
    return not paths.is_within(scope, found.folder or paths.parent(path))
