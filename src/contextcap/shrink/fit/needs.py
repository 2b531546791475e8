"""The limits that a view of the repository exceeds."""

from collections.abc import Iterator

from contextcap.agents import Load
from contextcap.findings.model import ERROR, Finding
from contextcap.findings.phrases import in_directory
from contextcap.gate import Options, run_gate
from contextcap.shrink.fit.model import Goal, Need
from contextcap.survey import Survey

SIZE_RULES = ("file-budget", "line-count", "instructions-truncated")


def budget_of(load: Load, survey: Survey, goal: Goal) -> int:
    configured = survey.config.for_directory(load.directory).startup
    usual = configured.warn if configured.fail is None else min(configured.warn, configured.fail)
    return usual if goal.budget is None else goal.budget


def needs(survey: Survey, goal: Goal) -> list[Need]:
    """Files first: what they must lose anyway may be all that the budget takes."""
    result = run_gate(survey, Options(SIZE_RULES, uses_baseline=False, scope=goal.scope))
    at_startup = {item.path for load in result.loads for item in load.startup if item.is_text}
    found = [
        need
        for finding in result.findings
        if finding.severity == ERROR or (goal.is_strict and finding.path in at_startup)
        for need in _needs_of(finding, survey, goal)
    ]
    loads = sorted(result.loads, key=lambda x: (x.directory != goal.scope, -x.startup_tokens))
    for load in loads:
        if load.startup_tokens > (budget := budget_of(load, survey, goal)):
            files = tuple(dict.fromkeys(item.path for item in load.startup if item.is_text))
            found.append(Need(load.title, "token", load.startup_tokens, budget, files, load))
    return found


def _needs_of(finding: Finding, survey: Survey, goal: Goal) -> Iterator[Need]:
    path, settings = finding.path, survey.config.for_path(finding.path)
    if finding.rule == "file-budget":
        is_startup = path in survey.files and survey.files[path].at_startup
        budget, tokens = (
            settings.file if is_startup else settings.on_demand,
            finding.sizes["tokens"],
        )
        limit = budget.level_passed(tokens)[1]
        yield Need(
            path, "token", tokens, min(limit, budget.warn) if goal.is_strict else limit, (path,)
        )
    elif finding.rule == "line-count":
        limit = settings.max_skill_lines if path in survey.skills else settings.max_lines
        yield Need(path, "line", finding.sizes["lines"], int(limit), (path,))
    else:
        cuts = (cut for agent in survey.agents for cut in agent.notes.cuts if cut.path == path)
        for cut in cuts:
            place = in_directory(cut.directory)
            files = (*cut.earlier, cut.path, *cut.later)
            yield Need(f"Codex{place}", "byte", cut.chain_bytes, cut.limit, files)
