from collections import Counter
from collections.abc import Iterator

from contextcap.agents.model import Item, Load
from contextcap.agents.survey import Scope, Survey
from contextcap.agents.wording import at_least, import_chain, in_directory, startup_figure
from contextcap.config.settings import HEALTHY, OVERSIZED, STATUSES
from contextcap.results import check as results
from contextcap.rules.rule import WHOLE_FILE, Context, Finding, Related, Rule, grouped
from contextcap.rules.size import TOTAL, BudgetUse, SizeRule, size_of_loads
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
    loads = [load for load in survey.loads if _needs_own_finding(survey, load)]
    for group in grouped(loads, lambda load: (load.directory, _blamed(survey, load))).values():
        yield _finding(survey, sorted(group, key=lambda load: -load.startup_tokens))


def _needs_own_finding(survey: Survey, load: Load) -> bool:
    """Whether it is worse than the parent directory's load, or adds more than a file may."""
    parent = survey.parent_of(load)
    status = survey.budget_status(load)
    inherited = survey.budget_status(parent) if parent else HEALTHY
    if status != OVERSIZED or inherited != OVERSIZED:
        return STATUSES.index(status) > STATUSES.index(inherited)
    added = sum(item.tokens for item in _own_items(survey, load))
    return survey.config.for_path(_blamed(survey, load)).file.status(added) == OVERSIZED


def every_overrun(context: Context) -> Iterator[Finding]:
    """One for each load that is over a limit, whatever its parent's status."""
    for load in context.survey.loads:
        if context.survey.budget_status(load) != HEALTHY:
            yield _finding(context.survey, [load])


def reaches(scope: Scope, finding: results.Finding) -> bool:
    """Only if a load in the scope has the file too, and is as far over its own budget."""
    survey = scope.survey
    heirs = scope.heirs(finding.place, finding.path, tuple(finding.agents))
    worst = survey.nearest_load(finding.agents[0], finding.place)
    if worst is None:
        return bool(heirs)
    rank = STATUSES.index
    return any(
        rank(survey.budget_status(heir)) >= rank(survey.budget_status(worst)) for heir in heirs
    )


def _blamed(survey: Survey, load: Load) -> str:
    """The largest file that this directory adds."""
    return max(_own_items(survey, load) or load.content, key=lambda item: item.tokens).path


def _own_items(survey: Survey, load: Load) -> list[Item]:
    """Those that the parent directory's load lacks. A second copy of a file is one of them."""
    parent = survey.parent_of(load)
    inherited = Counter(item.identity for item in parent.content) if parent else Counter()
    own = []
    for item in load.content:
        inherited[item.identity] -= 1
        if inherited[item.identity] < 0:
            own.append(item)
    return own


def _finding(survey: Survey, loads: list[Load]) -> Finding:
    largest, *others = loads
    path = _blamed(survey, largest)
    use = BudgetUse(survey.config, "startup", survey.budget(largest), largest.startup_tokens)
    size = at_least(use.overage, largest.is_lower_bound)
    message = f"{largest.agent_title} starts{in_directory(largest.directory)} with {size}"
    message += "".join(f"; {load.agent_title} with {startup_figure(load)}" for load in others)
    in_file = sum(item.tokens for item in largest.startup if item.path == path and item.is_text)
    return Finding(
        use.severity,
        path,
        WHOLE_FILE,
        message,
        f"{_advice(largest, path, use.limit)}, or raise {use.setting}.",
        related=_contributors(largest),
        agents=tuple(load.agent for load in loads),
        cause=use.cause(path, in_file),
        size=size_of_loads(survey, loads),
    )


def _advice(load: Load, path: str, limit: int) -> str:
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
    files = [item for item in load.content if not item.is_listing]
    sized = []
    for same in grouped(files, lambda item: item.identity).values():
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
