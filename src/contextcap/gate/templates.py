"""What becomes of a finding in a template, a sample or a generated file.

That a file is one of those is a guess, so it never quiets a token budget's error.
"""

import re
from functools import cache, partial

from contextcap.agents.folder_names import Provenance, of_directory
from contextcap.agents.model import Load
from contextcap.agents.provenance import is_outside_context, provenance
from contextcap.agents.skills import SKILL_FILE
from contextcap.agents.survey import Survey
from contextcap.config.settings import OVERSIZED
from contextcap.gate.findings import size_of
from contextcap.repo import paths
from contextcap.results.check import Finding, Related
from contextcap.rules.registry import ALSO_IN_TEMPLATES, limits_tokens
from contextcap.rules.rule import ERROR
from contextcap.rules.size import UNMEASURED


def about_context(survey: Survey, findings: list[Finding], scope: str) -> list[Finding]:
    """Without those about templates and samples, unless the run was asked about their folder."""
    kept = []
    is_left_out = cache(partial(_is_left_out, survey, scope))  # One file may have thousands.
    for finding in findings:
        is_exempt = finding.rule in ALSO_IN_TEMPLATES or _is_over_budget(survey, finding)
        agents = () if finding.plugin else tuple(finding.agents)
        if is_exempt or not is_left_out(finding.path, agents):
            kept.append(finding)
    return kept


def is_real_launch(survey: Survey, load: Load, scope: str) -> bool:
    """False for a load inside a template, unless it is oversized or that folder is checked."""
    found = of_directory(survey.repository, load.directory)
    if found is None or found.folder is None or survey.status(load) == OVERSIZED:
        return True
    return paths.is_within(scope, found.folder)


def with_source_named(survey: Survey, finding: Finding) -> Finding:
    """With advice to exclude what seems to be a template, or to edit a generated file's source."""
    if guess := _guess(survey, finding):
        advice = (
            f"It seems to be {guess.phrase}: if no agent works there, add "
            f"`{exclusion(survey, finding)}` to {survey.config.where('exclude')}."
        )
        finding = finding.replace(help=f"{finding.help} {advice}")
    found = provenance(survey, finding.path)
    if found is None or found.kind != "generated" or found.source is None:
        return finding
    # A fix to another file, such as the baseline, still holds.
    if finding.fix and all(edit.path != finding.path for edit in finding.fix.edits):
        return finding
    source = Related(path=found.source, line=1, message=f"{finding.path} is generated from this")
    return finding.replace(
        help=f"{finding.help} Edit its source, {found.source}, and generate it again.",
        related=[source, *finding.related],
        fix=None,  # The edit would be overwritten.
    )


def exclusion(survey: Survey, finding: Finding) -> str | None:
    """For a budget's error in what seems to be no context: the `exclude` pattern that ends it."""
    guess = _guess(survey, finding)
    if guess is None:
        return None
    place = guess.folder
    # A skill that holds a sample is context itself.
    if place is None or paths.join(place, SKILL_FILE) in survey.skills:
        place = finding.place
    return re.sub(r"[][*?{}\\]", r"\\\g<0>", place)


def _guess(survey: Survey, finding: Finding) -> Provenance | None:
    """What the subject of a budget's error seems to be, if not this repository's own context."""
    if not _is_over_budget(survey, finding):
        return None
    if finding.directory:
        return of_directory(survey.repository, finding.directory)
    return provenance(survey, finding.path) if is_outside_context(survey, finding.path) else None


def _is_over_budget(survey: Survey, finding: Finding) -> bool:
    if finding.severity != ERROR or not limits_tokens(finding.rule):
        return False
    if size_of(finding.rule) == UNMEASURED:
        # Only its bytes are known, and it cannot have more tokens than bytes.
        budget = survey.config.for_path(finding.path).startup
        return budget.status(finding.sizes.get("bytes", 0)) == OVERSIZED
    return True


def _is_left_out(survey: Survey, scope: str, path: str, agents: tuple[str, ...]) -> bool:
    found = provenance(survey, path)
    if found is None:
        # Its agents may be checked only because a template has files for them.
        return bool(agents) and all(survey.agent(name).is_only_in_templates for name in agents)
    is_asked_about = paths.is_within(scope, found.folder or paths.parent(path))
    return is_outside_context(survey, path) and not is_asked_about
