"""Changes that would save tokens, from the rules' findings and from the loads themselves."""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.cut_off import unread_tokens
from contextcap.agents.model import ON_DEMAND, SERVER_INSTRUCTIONS, STARTUP, Item, Load
from contextcap.agents.survey import Survey
from contextcap.gate.options import Options
from contextcap.gate.result import Result
from contextcap.gate.run import run_gate
from contextcap.repo import paths
from contextcap.results.check import Finding
from contextcap.results.report import Recommendation
from contextcap.wording import counted, listed

# Advice that no rule backs is a matter of judgement, and worth a reader's time only from here up.
_MIN_SAVING = 200
_LISTING_ENTRY_TOKENS = 100
"""What the Agent Skills specification allows for a name and description."""
_TOOLS_NAMED = 3
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_MOST_IMPORTS_TRIED = 25
"""Pricing the removal of one import takes a walk over all of them."""

_Imports = dict[str, dict[str, int]]
"""By importer, the line on which it names each file that it imports."""


class Saving(NamedTuple):
    id: str
    """The kind of recommendation, as the JSON names it."""
    tokens: int
    message: str


def _shrink_file(survey: Survey, finding: Finding) -> Saving | None:
    if finding.path not in survey.files:
        return None  # A published skill or a linked document, which no agent here has to load.
    budget = finding.sizes["tokens"] - finding.cost
    message = (
        f"Cut it to its budget of {budget:,} tokens; `contextcap extract` moves details to "
        "files that are read when needed."
    )
    return Saving("shrink-file", finding.cost, message)


def _scope_rule(survey: Survey, finding: Finding) -> Saving | None:
    if finding.columns:
        return None  # A scoped rule's import, which `_imports` advises on.
    message = f"This rule is meant for some files, but always loads. {finding.help}"
    return Saving("scope-rule", survey.files[finding.path].items[finding.agents[0]].tokens, message)


def _move_to_skill(survey: Survey, finding: Finding) -> Saving:
    message = "Move this procedure to a skill, unless every task uses it."
    return Saving("move-to-skill", finding.cost, message)


def _remove_duplicate(survey: Survey, finding: Finding) -> Saving:
    return Saving("remove-duplicate", finding.cost, f"Keep one copy: {finding.message}.")


SAVINGS: dict[str, Callable[[Survey, Finding], Saving | None]] = {
    "file-budget": _shrink_file,
    "rule-unscoped": _scope_rule,
    "passive-has-actions": _move_to_skill,
    "duplicate-content": _remove_duplicate,
}
"""By rule: what to recommend for one of its findings."""


def recommend(survey: Survey, scope: str) -> list[Recommendation]:
    """Those that save at startup first, and then by the size of the saving."""
    # A finding in the baseline still costs its tokens.
    result = run_gate(survey, Options(select=list(SAVINGS), no_baseline=True), scope=scope)
    found = list(_from_findings(result))
    unscoped = {advice.path for advice in found if advice.id == "scope-rule"}
    for advice in _from_loads(result):
        if advice.id != "scope-rule" or advice.path not in unscoped:
            found.append(advice)

    # Nobody should shorten a README for the sake of an import that can go.
    dropped = {advice.subject for advice in found if advice.id == "drop-import"}
    launches = _deeper_launches(result)
    worthwhile = []
    for advice in found:
        is_needless = advice.id == "shrink-file" and advice.path in dropped
        if advice.tokens_saved > 0 and not is_needless:
            advice.launch_directory = launches.get(advice.path, paths.ROOT)
            worthwhile.append(advice)
    return sorted(worthwhile, key=_rank)


def _deeper_launches(result: Result) -> dict[str, str]:
    """For each file that is at startup only below the scope, the outermost such directory."""
    launches: dict[str, str] = {}
    for load in sorted(result.loads, key=lambda load: _depth(load.directory)):
        for item in load.startup:
            launches.setdefault(item.path, load.directory)
    return {path: launch for path, launch in launches.items() if launch != result.scope}


def _rank(advice: Recommendation) -> tuple[bool, int, str, int]:
    return advice.when != STARTUP, -advice.tokens_saved, advice.path, advice.line


def _advice(
    id: str, tokens: int, path: str, line: int, message: str, subject: str = ""
) -> Recommendation:
    """A saving at startup, whose agents the caller fills in."""
    return Recommendation(
        id=id,
        tokens_saved=tokens,
        path=path,
        line=line,
        message=message,
        agents=[],
        when=STARTUP,
        subject=subject,
    )


def _from_findings(result: Result) -> Iterator[Recommendation]:
    at_startup = set()
    for load in result.loads:
        at_startup |= {item.path for item in load.startup if item.is_text}
    for finding in result.findings:
        if saving := SAVINGS[finding.rule](result.survey, finding):
            advice = _advice(saving.id, saving.tokens, finding.path, finding.line, saving.message)
            advice.agents = list(finding.agents)
            advice.when = STARTUP if finding.path in at_startup else ON_DEMAND
            yield from _allowing_for_cuts(result, advice)


def _allowing_for_cuts(result: Result, advice: Recommendation) -> Iterator[Recommendation]:
    """An agent that cuts a file off does not pay for all of it, and so saves less.

    Taking out one passage saves it nothing, since what was cut off moves up.
    """
    survey = result.survey
    agents = advice.agents or survey.agents_loading(advice.path)
    cutting = {agent: load for agent in agents if (load := _cut_load(result, agent, advice.path))}
    others = [agent for agent in agents if agent not in cutting]
    if others or not cutting:
        uncut = copy(advice)
        if cutting:
            uncut.agents = others
        if advice.id == "shrink-file":
            uncut.tokens_kept = _tokens_kept(survey, advice, others)
        yield uncut
    if advice.id != "shrink-file":
        return
    for agent, load in cutting.items():
        read = sum(item.tokens for item in load.content if item.path == advice.path)
        unread = unread_tokens(survey.agent(agent), load)
        moving_up = sum(unread.values()) - unread[advice.path]
        own = copy(advice)
        own.agents = [agent]
        own.tokens_kept = _tokens_kept(survey, advice, agents)
        own.tokens_saved = read - own.tokens_kept - moving_up
        yield own


def _tokens_kept(survey: Survey, advice: Recommendation, agents: Collection[str]) -> int:
    """The most that any of these agents would still load of the file."""
    items = survey.files[advice.path].items
    return max(items[agent].tokens for agent in agents) - advice.tokens_saved


def _cut_load(result: Result, agent: str, path: str) -> Load | None:
    """The outermost load in the report that is meant to have the file, if it is cut off."""
    survey = result.survey
    load = survey.nearest_load(agent, max(result.scope, paths.parent(path), key=_depth))
    cut = load and survey.cut(load)
    return load if cut and path in (*cut.earlier, cut.path, *cut.later) else None


def _depth(directory: str) -> int:
    return len(paths.lineage(directory))


def _from_loads(result: Result) -> Iterator[Recommendation]:
    """One for each cause, with the largest saving among the loads that share it."""
    survey = result.survey
    agents = {agent.name: (agent, _import_lines(agent)) for agent in survey.agents}
    by_cause: dict[tuple[str, str, int, str], list[tuple[Recommendation, str]]] = {}
    inherited: dict[Load | None, set[tuple[str, ...]]] = {None: set()}
    for load in result.loads:
        parent = None if load.directory == result.scope else survey.parent_of(load)
        if parent and parent not in inherited:
            inherited[parent] = {item.identity for item in parent.startup}
        known = inherited[parent]
        own = [item for item in load.startup if item.identity not in known]
        agent, import_lines = agents[load.agent]
        candidates = [*_imports(survey, import_lines, load, own), *_rules(agent, own)]
        if not survey.overflows(load):  # Otherwise the cut-off entries would take the freed room.
            candidates += _listing(survey, own)
        for advice in (*candidates, *_servers(agent, load, own)):
            if advice.tokens_saved >= _MIN_SAVING:
                cause = (advice.id, advice.path, advice.line, advice.subject)
                by_cause.setdefault(cause, []).append((advice, load.agent))
    for shared in by_cause.values():
        largest = max((advice for advice, _ in shared), key=lambda advice: advice.tokens_saved)
        largest.agents = list(dict.fromkeys(name for _, name in shared))
        yield largest


def _rules(agent: Agent, own: list[Item]) -> Iterator[Recommendation]:
    rules = agent.rule_format
    if rules is None:
        return
    message = f"If this rule is about some files only, scope it with `{rules.scope_field}:`"
    if rules.always_field:
        message += f" in place of `{rules.always_field}:`"
    for item in own:
        if item.kind == "rule":
            yield _advice("scope-rule", item.tokens, item.path, 1, f"{message}.")


def _listing(survey: Survey, own: list[Item]) -> Iterator[Recommendation]:
    long = [item for item in own if item.is_listing and item.tokens > _LISTING_ENTRY_TOKENS]
    if long:
        path = max(long, key=lambda item: item.tokens).path
        others = f" and {counted(len(long) - 1, 'other')}" if len(long) > 1 else ""
        yield _advice(
            "shorten-descriptions",
            sum(item.tokens - _LISTING_ENTRY_TOKENS for item in long),
            path,
            survey.library.open(path).frontmatter.line_of("description"),
            f"Shorten this description{others} to about {_LISTING_ENTRY_TOKENS} tokens.",
        )


def _servers(agent: Agent, load: Load, own: list[Item]) -> Iterator[Recommendation]:
    lines = {one.server.name: one.server.line for one in agent.mcp.at(load.directory)}
    for item in (item for item in own if item.kind == "mcp"):
        tools = [part for part in item.parts if part[0] != SERVER_INSTRUCTIONS][:_TOOLS_NAMED]
        names = listed(name for name, _ in tools)
        message = (
            f"Turn off the tools of the MCP server {item.name} that go unused. This saving is for "
            f"its heaviest: {names}."
        )
        saving = sum(tokens for _, tokens in tools)
        yield _advice(
            "filter-tools", saving, item.path, lines[item.name], message, subject=item.name
        )


def _import_lines(agent: Agent) -> _Imports:
    """An item records only one way to its file. The agent's notes hold the others."""
    imports: _Imports = {}
    for reference in agent.notes.references:
        if reference.outcome == "loaded":
            lines = imports.setdefault(reference.source, {})
            lines.setdefault(reference.target, reference.mention.line)
    return imports


def _imports(
    survey: Survey, import_lines: _Imports, load: Load, own: list[Item]
) -> Iterator[Recommendation]:
    """To drop an import saves its tokens, and those of the files that nothing else reaches."""
    files = [item for item in load.startup if item.is_text]
    imports = {item.path: dict(import_lines.get(item.path, {})) for item in files}
    for item in files:
        if item.via in imports:  # The notes leave out what code and data files import.
            imports[item.via].setdefault(item.path, 1)
    roots = {item.path for item in files if not item.chain}
    for target in _largest_imports(survey, imports, own):
        remaining = _reachable(imports, roots, target)
        importers = [path for path in imports if path in remaining and target in imports[path]]
        if not importers:
            continue
        first, *others = importers
        elsewhere = f" here and in {listed(others)}" if others else ""
        message = f"Name {target} without the `@`{elsewhere}, so that it is read only when needed."
        tokens = sum(item.tokens for item in files if item.path not in remaining)
        yield _advice("drop-import", tokens, first, imports[first][target], message, subject=target)


def _largest_imports(survey: Survey, imports: _Imports, own: list[Item]) -> list[str]:
    """Leaves out the instructions themselves, and what a file of one import only forwards to."""
    forwarding = set()
    for path, targets in imports.items():
        if targets and len(survey.library.open(path).body_without_comments.split(maxsplit=1)) == 1:
            forwarding.add(path)
    sizes = {}
    for item in own:
        is_optional = item.via in imports and item.via not in forwarding
        if is_optional and paths.basename(item.path) not in _INSTRUCTION_FILES:
            sizes[item.path] = item.tokens
    return sorted(sizes, key=lambda path: -sizes[path])[:_MOST_IMPORTS_TRIED]


def _reachable(imports: _Imports, roots: set[str], dropped: str) -> set[str]:
    reached = set(roots)
    pending = list(roots)
    while pending:
        importer = pending.pop()
        for path in imports[importer]:
            if path in imports and path not in reached and path != dropped:
                reached.add(path)
                pending.append(path)
    return reached
