from collections import Counter
from collections.abc import Iterator

from contextcap.agents.model import Item, Load
from contextcap.agents.survey import Scope, Survey
from contextcap.agents.wording import (
    at_least,
    import_chain,
    in_directory,
    overage,
    startup_figure,
    titles,
)
from contextcap.config.settings import OVERSIZED, STATUSES, Budget
from contextcap.results import check as results
from contextcap.rules.rule import (
    SEVERITY_OF_STATUS,
    WHOLE_FILE,
    Context,
    Finding,
    Related,
    Rule,
)
from contextcap.rules.size import TOTAL, Size, SizeRule, too_large
from contextcap.wording import counted

DOCUMENTATION = """\
Every conversation pays for all that an agent loads before the first prompt: instructions, imports,
unscoped rules, MCP tools, listings and framing. Long instructions are also followed less reliably.
A subdirectory is reported where its status is worse than its parent's, or where it is over `fail`
and its own files add more than `budgets.file.fail`.

`contextcap report` shows where the tokens go, and `contextcap fit` plans the cuts. The limits are
`budgets.startup`.
"""

_CONTRIBUTORS_SHOWN = 5


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    by_cause: dict[tuple[str, str], list[Load]] = {}
    for load in survey.loads:
        parent = survey.parent_of(load)
        if _has_own_cause(survey, load, parent):
            by_cause.setdefault((load.directory, _largest_own_item(load, parent).path), []).append(
                load
            )
    for (_, path), loads in by_cause.items():
        yield _finding(survey, path, sorted(loads, key=lambda load: -load.startup_tokens))


def _has_own_cause(survey: Survey, load: Load, parent: Load | None) -> bool:
    """Whether the parent's finding, or whatever covers that, cannot answer for this load."""
    status = survey.budget_status(load)
    inherited = survey.budget_status(parent) if parent else "healthy"
    if status != OVERSIZED or inherited != OVERSIZED:
        return STATUSES.index(status) > STATUSES.index(inherited)
    added = sum(item.tokens for item in _own_items(load, parent))
    return (
        survey.config.for_path(_largest_own_item(load, parent).path).file.status(added) == OVERSIZED
    )


def every_overrun(context: Context) -> Iterator[Finding]:
    """One for each load that is over a limit, whatever its parent's status."""
    survey = context.survey
    for load in survey.loads:
        if survey.budget_status(load) in SEVERITY_OF_STATUS:
            yield _finding(survey, _largest_own_item(load, survey.parent_of(load)).path, [load])


def reaches(scope: Scope, finding: results.Finding) -> bool:
    """A directory can have another budget than one above it, and need not load all its files."""
    survey = scope.survey
    heirs = scope.heirs(finding.place, finding.path, tuple(finding.agents))
    worst = survey.nearest_load(finding.agents[0], finding.place)
    if worst is None:
        return bool(heirs)
    rank = STATUSES.index
    return any(
        rank(survey.budget_status(heir)) >= rank(survey.budget_status(worst)) for heir in heirs
    )


def _largest_own_item(load: Load, parent: Load | None) -> Item:
    """The largest item that this directory adds."""
    return max(_own_items(load, parent) or load.content, key=lambda item: item.tokens)


def _own_items(load: Load, parent: Load | None) -> list[Item]:
    """An agent may load one of the parent's files once more, and that is this directory's doing."""
    inherited = Counter(item.identity for item in parent.content) if parent else Counter()
    own = []
    for item in load.content:
        inherited[item.identity] -= 1
        if inherited[item.identity] < 0:
            own.append(item)
    return own


def _finding(survey: Survey, path: str, loads: list[Load]) -> Finding:
    largest, *others = loads
    config = survey.config
    budget = config.for_directory(largest.directory).startup
    place = in_directory(largest.directory)
    size = overage(largest.startup_tokens, budget, config.tokenizer)
    size = at_least(size, largest.is_lower_bound)
    message = f"{titles([largest.agent])} starts{place} with {size}"
    message += "".join(f"; {titles([load.agent])} with {startup_figure(load)}" for load in others)
    setting = config.where(f"budgets.startup.{budget.level_passed(largest.startup_tokens)[0]}")
    return Finding(
        SEVERITY_OF_STATUS[survey.budget_status(largest)],
        path,
        WHOLE_FILE,
        message,
        f"{_advice(largest, path, budget)}, or raise {setting}.",
        related=_contributors(largest),
        agents=tuple(load.agent for load in loads),
        cause=_cause(largest, path, budget),
        size=Size(
            {load.agent: load.content_tokens for load in loads},
            cost=largest.startup_tokens - budget.warn,
            directory=largest.directory,
            severities={
                load.agent: SEVERITY_OF_STATUS[survey.budget_status(load)] for load in loads
            },
        ),
    )


def _cause(load: Load, path: str, budget: Budget) -> str:
    """The size of one file, if the load would be within its limit but for that file."""
    _, limit = budget.level_passed(load.startup_tokens)
    own = sum(item.tokens for item in load.startup if item.path == path and item.is_text)
    return too_large(path) if load.startup_tokens - own <= limit else ""


def _advice(load: Load, path: str, budget: Budget) -> str:
    _, limit = budget.level_passed(load.startup_tokens)
    # `fit` only moves text, and the rest may be over the limit by itself.
    if sum(item.tokens for item in load.startup if not item.is_text) > limit:
        tools = sum(item.tokens for item in load.startup if item.kind == "mcp")
        listed = sum(item.tokens for item in load.startup if item.is_listing)
        if tools > listed:
            return "Filter the MCP tools (`contextcap report` prices each)"
        if listed:
            return "Shorten the longest descriptions of skills, commands and subagents"
    fit = "`contextcap fit` for a plan that shrinks"
    if any(item.path == path and item.kind == "mcp" for item in load.startup):
        return f"Filter the MCP tools (`contextcap report` prices each), run {fit} the files"
    return f"Run {fit} it"


def _contributors(load: Load) -> tuple[Related, ...]:
    listings = [item for item in load.startup if item.is_listing]
    copies: dict[tuple[str, ...], list[Item]] = {}
    for item in load.content:
        if not item.is_listing:
            copies.setdefault(item.identity, []).append(item)
    sized = []
    for same in copies.values():
        role = _role(same[0]) if len(same) == 1 else f"loaded {len(same):,} times"
        sized.append((sum(item.tokens for item in same), same[0].path, role))
    if listings:
        longest = max(listings, key=lambda item: item.tokens)
        role = f"{counted(len(listings), 'listing line')}, of which this is the longest"
        sized.append((sum(item.tokens for item in listings), longest.path, role))
    sized.sort(key=lambda row: -row[0])
    return tuple(
        Related(path, 1, f"{counted(tokens, 'token')}, {role}")
        for tokens, path, role in sized[:_CONTRIBUTORS_SHOWN]
    )


def _role(item: Item) -> str:
    if item.chain:
        return f"imported: {import_chain(item)}"
    return f"MCP server {item.name}" if item.kind == "mcp" else item.kind


RULE = Rule(
    id="startup-budget",
    summary="An agent loads too much before the first prompt.",
    default="warning over 12,000 tokens, error over 25,000",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(TOTAL, every_overrun=every_overrun, reaches=reaches),
)
