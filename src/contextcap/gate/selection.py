"""Which rules run, and which part of their findings is reported."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from contextcap.agents import Load
from contextcap.config.schema import nearest
from contextcap.config.settings import STATUSES
from contextcap.errors import UsageError
from contextcap.findings.model import Finding, Rule
from contextcap.repository import paths
from contextcap.rules import RULES
from contextcap.survey import Survey


def matching_rules(patterns: Sequence[str]) -> set[str]:
    """Rule ids, or patterns such as `import-*`."""
    found: set[str] = set()
    for pattern in patterns:
        matches = {rule for rule in RULES if fnmatchcase(rule, pattern)}
        if not matches:
            raise UsageError(f"unknown rule `{pattern}`; did you mean `{nearest(pattern, RULES)}`?")
        found |= matches
    return found


def choose_rules(group: str | None, select: Sequence[str], ignore: Sequence[str]) -> list[Rule]:
    wanted = (matching_rules(select) or set(RULES)) - matching_rules(ignore)
    return [r for r in RULES.values() if r.id in wanted and (group is None or group in r.groups)]


def loads_within(survey: Survey, scope: str) -> list[Load]:
    """Each agent's load when launched in `scope`, and those below it."""
    if scope == paths.ROOT:
        return survey.loads
    loads = []
    for agent in survey.agents:
        within = [load for load in agent.loads if paths.is_within(load.directory, scope)]
        loads += within if within and within[0].directory == scope else [agent.load(scope), *within]
    return loads


def concerns(survey: Survey, scope: str, loads: list[Load]) -> Callable[[Finding], bool]:
    """Whether a finding is about something that lies under `scope` or loads there."""
    if scope == paths.ROOT:
        return lambda finding: True
    loaded = {item.path for load in loads for item in load.items}
    at_startup = {item.path for load in loads for item in load.startup}
    launched = [load for load in loads if load.directory == scope]
    above = paths.lineage(scope)

    def test(finding: Finding) -> bool:
        if finding.directory is None:
            if finding.path in loaded or paths.is_within(finding.path, scope):
                return True
            # A broken link or a settings file loads nowhere, but would have loaded here.
            return finding.path not in survey.documents and paths.home(finding.path) in above
        if paths.is_within(finding.directory, scope):
            return True
        if finding.rule == "startup-growth":  # One finding stands for every load that grew.
            return finding.path in at_startup
        return finding.directory in above and (
            not finding.agents or any(_inherits(survey, load, finding) for load in launched)
        )

    return test


def _inherits(survey: Survey, load: Load, finding: Finding) -> bool:
    """A directory can have another budget than one above it, and need not load all its files."""
    if load.agent not in finding.agents or all(item.path != finding.path for item in load.startup):
        return False
    worst = survey.nearest_load(finding.agents[0], finding.identity[1])
    if finding.rule != "startup-budget" or worst is None:
        return True
    return STATUSES.index(survey.status(load)) >= STATUSES.index(survey.status(worst))
