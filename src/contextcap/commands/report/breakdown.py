"""Builds the result of `report`: the outcome of the check, and each load added up."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, repeat

from contextcap.agents.base import Model
from contextcap.agents.cut_off import unread_tokens
from contextcap.agents.item_texts import ItemTexts
from contextcap.agents.model import ON_DEMAND, STARTUP, Item, Load
from contextcap.agents.survey import Survey
from contextcap.commands.report.recommendations import recommend
from contextcap.config.settings import HEALTHY
from contextcap.errors import UsageError
from contextcap.gate.options import Options
from contextcap.gate.result import Breach, Result, Verdict, is_about_size
from contextcap.gate.run import run_gate
from contextcap.output.details import place
from contextcap.output.json_report import item_fields, plugin_record, trigger_records
from contextcap.output.summary import tally
from contextcap.repo import Location
from contextcap.results import check as checked
from contextcap.results import report
from contextcap.results.check import Finding
from contextcap.rules.mvtt import roots
from contextcap.rules.registry import RULES
from contextcap.rules.rule import NOTE
from contextcap.wording import counted, listed

SCHEMA_VERSION = 1

_LARGEST_FILES = 5
_NEVER_SEEN = (
    "The agent's system prompt and built-in tools in any version or model but the one measured.",
    "Personal and managed instructions, memory, skills, plugins and MCP servers, such as those in "
    "a home directory, and files that Git ignores.",
    "The conversation: prompts, replies, hook output, and the files that the agent chooses to "
    "read.",
)


def break_down(survey: Survey, location: Location, format_name: str) -> report.ReportResult:
    """Two parts are slow in a monorepo, and are made only for the format that shows them.

    They are the items of the loads in subdirectories (JSON), and the sections of files (HTML).
    """
    check, obstacle = _check(survey, location)
    verdict = check.verdict()
    failures = [finding for finding in check.every_finding if check.fails(finding)]
    reasons = [Breach(finding, fails=True) for finding in failures]
    reasons += [one for one in verdict.breaches if not one.fails and one.finding.severity != NOTE]

    sums = _LoadTotals(survey, verdict, with_sections=format_name == "html")
    loads = []
    for _, agents_loads in groupby(check.loads, key=lambda load: load.agent):
        for load, figures in sums.add_up(agents_loads):
            if format_name == "json" or load.directory == location.scope:
                sums.itemize(load, figures)
            if format_name in ("json", "html") or load.directory == location.scope:
                figures.triggers = trigger_records(survey, load)
            loads.append(figures)
    loaded = [(load.agent, item) for load in loads for item, _ in load.changes]
    is_empty = not loaded and not any(load.unmeasured_servers for load in loads)
    windows = {load.context_window for load in loads}

    result = report.ReportResult(
        schema_version=SCHEMA_VERSION,
        tokenizer=survey.config.tokenizer,
        context_window=windows.pop() if len(windows) == 1 else survey.config.context_window,
        directory=location.scope,
        status=verdict.status,
        passed=verdict.passed and not obstacle,
        failures=[_failure(finding) for finding in failures],
        loads=loads,
        plugins=list(_plugins(check, verdict)),
        largest_files=_largest_files(loaded),
        recommendations=recommend(survey, location.scope),
        not_counted=[*_unmeasured(check, {item.path for _, item in loaded}), *_NEVER_SEEN],
        repository_name=os.path.basename(location.root),
        outcome=_outcome(check, verdict, obstacle),
        reasons=[_reason(breach) for breach in reasons],
        breaches=[_reason(breach) for breach in sums.breaches],
        why_empty=_why_empty(survey) if is_empty else None,
    )
    if verdict.is_accepted:
        result.accepted = True
    return result


def _plugins(check: Result, verdict: Verdict) -> Iterator[checked.Plugin]:
    for load in check.plugins:
        standing = verdict.of(load)
        plugin = plugin_record(check, load, standing)
        plugin.label = standing.label
        plugin.items = [checked.Item(**item_fields(item)) for item in load.items]
        yield plugin


def _check(survey: Survey, location: Location) -> tuple[Result, str]:
    """What `check` finds with the same flags, and why it would give up, if it would."""
    scope = location.scope
    try:
        return run_gate(survey, Options(), location, scope=scope), ""
    except UsageError as error:  # A baseline in another tokenizer must not withhold the figures.
        return run_gate(survey, Options(no_baseline=True), location, scope=scope), str(error)


def _outcome(check: Result, verdict: Verdict, obstacle: str) -> str:
    if obstacle:
        return f"The check cannot finish: {obstacle.rstrip('.')}."
    sentence = "The check passes" if verdict.passed else "The check fails"
    if counts := tally(check):
        sentence += f": {counts}"
    if verdict.is_accepted:
        sentence += ". The context is over a limit, but that is accepted"
    return f"{sentence}."


def _failure(finding: Finding) -> report.Failure:
    return report.Failure(
        rule=finding.rule,
        severity=finding.severity,
        path=finding.path,
        line=finding.line,
        message=finding.message,
    )


def _reason(breach: Breach) -> report.Reason:
    finding = breach.finding
    return report.Reason(
        rule=finding.rule,
        place=place(finding),
        # Other findings can quote a file's text, which stays out of a page that is passed around.
        message=finding.message if is_about_size(finding) else RULES[finding.rule].summary,
        help=finding.help,
        remark=breach.excuse or finding.severity,
        fails=breach.fails,
        status=breach.status,
    )


def _why_empty(survey: Survey) -> str:
    published = survey.skills.keys() - survey.files.keys()
    if published:
        return (
            f"Nothing loads here. Found {counted(len(published), 'skill')} that no agent loads "
            "from its place."
        )
    if roots(survey):
        return "Nothing loads here. `contextcap mvtt` measures the MVTT workspace."
    if survey.files or any(agent.notes.faults for agent in survey.agents):
        return "Nothing loads here."
    return "No context files found."


def _unmeasured(check: Result, loaded: set[str]) -> list[str]:
    """What this repository points to, and that could not be measured."""
    servers: list[str] = []
    hook_files: list[str] = []
    for load in check.loads:
        servers += load.unmeasured_servers
        hook_files += [hook.path for hook in load.startup_hooks]
    sentences = []
    if servers:
        names = listed(dict.fromkeys(servers))
        sentences.append(
            f"MCP servers with no snapshot, which make a total a lower bound: {names}. "
            "Record them with `contextcap mcp snapshot`."
        )
    if hook_files:
        files = listed(dict.fromkeys(hook_files))
        sentences.append(
            f"What hooks print at startup, which makes a total a lower bound: {files}."
        )
    if elsewhere := {name: None for load in check.loads for name in load.unmeasured_plugins}:
        sentences.append(
            f"Plugins from elsewhere, which make a total a lower bound: {listed(elsewhere)}."
        )
    if any(load.is_lower_bound for load in check.plugins):
        sentences.append(
            "Where a published plugin's figure is a lower bound: what its hooks print, parts that "
            "Git does not have, and its MCP servers until `contextcap mcp snapshot` records them."
        )
    for agent in check.survey.agents:
        for reference in agent.notes.references:
            if reference.outcome == "local" and reference.source in loaded:
                sentences.append(
                    f"{reference.target}, which {reference.source} imports: it {reference.cause}."
                )
        sentences += [f"{fault.path}: it {fault.cause}." for fault in agent.notes.faults]
    return list(dict.fromkeys(sentences))


class _LoadTotals:
    """Adds up loads. Neighbouring loads share most of their items, so each is priced once."""

    def __init__(self, survey: Survey, verdict: Verdict, *, with_sections: bool) -> None:
        self._survey = survey
        self._verdict = verdict
        self._with_sections = with_sections
        self._texts = ItemTexts(survey)
        self._priced: dict[tuple[Item, str], report.PricedItem] = {}
        """By item, and by the tokenizer that its Claude estimate is for."""
        self.breaches = [breach for breach in verdict.breaches if breach.status != HEALTHY]
        self._indexes = {id(breach): index for index, breach in enumerate(self.breaches)}

    def add_up(self, loads: Iterable[Load]) -> Iterator[tuple[Load, report.Load]]:
        """Sums up one agent's loads, each from the sums of the last and the items that differ."""
        sums: dict[str, Counter[str]] = {name: Counter() for name in report.CATEGORIES}
        for_claude: Counter[str] = Counter()
        before: Counter[tuple[Item, str]] = Counter()
        for load in loads:
            now = Counter(zip(load.items, repeat(self._model(load).claude_tokenizer)))
            differing = {key for key, _ in now.items() ^ before.items()}
            changes = []
            # A set has no order, and the same files must give the same report.
            for key in sorted(differing, key=repr):
                priced, copies = self._price(*key), now[key] - before[key]
                sums[priced.category][priced.when] += copies * priced.tokens
                for_claude[priced.when] += copies * priced.claude_estimate
                changes.append((priced, copies))
            before = now
            yield load, self._figures(load, sums, for_claude, changes)

    def itemize(self, load: Load, figures: report.Load) -> None:
        tokenizer = self._model(load).claude_tokenizer
        figures.items = [self._priced[item, tokenizer] for item in load.items]
        figures.largest_files = _largest_files((load.agent, item) for item in figures.items)
        figures.import_tree = _import_tree(load)
        figures.mcp_servers = _servers(load)

    def _model(self, load: Load) -> Model:
        return self._survey.agent(load.agent).model(load.directory)

    def _price(self, item: Item, tokenizer: str) -> report.PricedItem:
        if (item, tokenizer) not in self._priced:
            parts = list(item.parts)
            if self._with_sections and not parts:
                parts += self._texts.sections(item)
            self._priced[item, tokenizer] = report.PricedItem(
                **item_fields(item),
                category=report.category_of(item.kind),
                claude_estimate=self._texts.claude_tokens(item, tokenizer),
                trigger=item.trigger or None,
                link=item.link,
                is_text=item.is_text,
                parts=parts,
            )
        return self._priced[item, tokenizer]

    def _figures(
        self,
        load: Load,
        sums: dict[str, Counter[str]],
        for_claude: Counter[str],
        changes: list[tuple[report.PricedItem, int]],
    ) -> report.Load:
        model = self._model(load)
        budget = self._survey.config.for_directory(load.directory).startup
        standing = self._verdict.of(load)
        breaches = [breach for breach in standing.breaches if breach.status != HEALTHY]
        figures = report.Load(
            agent=load.agent,
            directory=load.directory,
            startup_tokens=load.startup_tokens,
            on_demand_tokens=sum(tokens[ON_DEMAND] for tokens in sums.values()),
            overhead_tokens=load.overhead_tokens,
            status=standing.status,
            budget=report.Budget(**budget._asdict()),
            model=model.name or None,
            context_window=model.window,
            window_share=round(load.startup_tokens / model.window, 6),
            claude_estimate=report.ClaudeEstimate(
                **_cost(for_claude),
                window_share=round(for_claude[STARTUP] / model.window, 6),
            ),
            categories={name: report.Cost(**_cost(tokens)) for name, tokens in sums.items()},
            unmeasured_servers=list(load.unmeasured_servers),
            mcp_servers=[],
            import_tree=[],
            largest_files=[],
            triggers=[],
            items=[],
            label=standing.label,
            is_lower_bound=load.is_lower_bound,
            overflows=self._survey.overflows(load),
            cut=self._cut(load),
            breaches=[self._indexes[id(breach)] for breach in breaches],
            changes=changes,
        )
        if standing.is_accepted:
            figures.accepted = True
        return figures

    def _cut(self, load: Load) -> report.Cut | None:
        cut = self._survey.cut(load)
        if cut is None:
            return None
        return report.Cut(
            place=f"{cut.path}:{cut.line}",
            limit=cut.limit,
            chain_bytes=cut.chain_bytes,
            setting=cut.setting,
            unread_tokens=unread_tokens(self._survey.agent(load.agent), load),
        )


def _cost(tokens_by_when: Counter[str]) -> dict[str, int]:
    return {
        "startup_tokens": tokens_by_when[STARTUP],
        "on_demand_tokens": tokens_by_when[ON_DEMAND],
    }


def _servers(load: Load) -> list[report.Server]:
    """The measured ones, and the tools of each, the heaviest first."""
    items_by_server: dict[tuple[str, str], list[Item]] = {}
    for item in load.items:
        if item.kind == "mcp":
            items_by_server.setdefault((item.name, item.path), []).append(item)
    servers = []
    for (name, path), items in items_by_server.items():
        total: Counter[str] = Counter()
        by_tool: dict[str, Counter[str]] = {}
        for item in items:
            total[item.when] += item.tokens
            for tool, tokens in item.parts:
                by_tool.setdefault(tool, Counter())[item.when] += tokens
        tools = [report.Tool(name=tool, **_cost(tokens)) for tool, tokens in by_tool.items()]
        tools.sort(key=_heaviest_first)
        servers.append(report.Server(name=name, path=path, **_cost(total), tools=tools))
    return sorted(servers, key=_heaviest_first)


def _heaviest_first(cost: report.Server | report.Tool) -> int:
    return -(cost.startup_tokens + cost.on_demand_tokens)


def _largest_files(loaded: Iterable[tuple[str, report.PricedItem]]) -> list[report.LargeFile]:
    """From pairs of an agent and an item. Each agent's first item for a file is what counts."""
    by_path: dict[str, dict[str, report.PricedItem]] = {}
    for agent, item in loaded:
        if item.is_text:
            by_path.setdefault(item.path, {}).setdefault(agent, item)
    sizes = {path: max(item.tokens for item in by_path[path].values()) for path in by_path}
    files = []
    for path in sorted(sizes, key=lambda path: (-sizes[path], path))[:_LARGEST_FILES]:
        by_agent = by_path[path]
        when = STARTUP if any(item.when == STARTUP for item in by_agent.values()) else ON_DEMAND
        files.append(report.LargeFile(path=path, tokens=sizes[path], when=when, agents=[*by_agent]))
    return files


def _import_tree(load: Load) -> list[report.Branch]:
    """Each file that imports, followed by what it imports. Flat, because a chain has no limit."""
    items = [item for item in load.items if item.is_text]
    if not any(item.chain for item in items):
        return []
    roots, children = _roots_and_children(items)
    totals = [item.tokens for item in items]
    for index in reversed(range(len(items))):
        totals[index] += sum(totals[child] for child in children[index])
    branches = []
    pending = [(root, 0) for root in reversed(roots) if children[root]]
    while pending:
        index, depth = pending.pop()
        fields = item_fields(items[index])
        branches.append(report.Branch(**fields, depth=depth, total_tokens=totals[index]))
        pending += [(child, depth + 1) for child in reversed(children[index])]
    return branches


def _roots_and_children(items: list[Item]) -> tuple[list[int], list[list[int]]]:
    """As indexes into `items`, in which an importer comes before what it imports."""
    roots = []
    children: list[list[int]] = [[] for _ in items]
    by_chain: dict[tuple[str, ...], int] = {}
    by_path: dict[str | None, int] = {}
    for index, item in enumerate(items):
        importer = by_chain.get(item.chain)
        if importer is None:
            # An importer that had loaded already is in the list by another chain.
            importer = by_path.get(item.via)
        if importer is None:
            roots.append(index)
        else:
            children[importer].append(index)
        by_chain[(*item.chain, item.path)] = index
        by_path.setdefault(item.path, index)
    return roots, children
