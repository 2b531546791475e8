"""What the report says as text and as Markdown. The page borrows some of its sections."""

from collections.abc import Iterator
from functools import partial

from contextcap.agents.model import LINKED, STARTUP
from contextcap.agents.registry import AGENTS, title_of
from contextcap.agents.wording import at_least, in_directory, step, titles
from contextcap.commands.report import plugins
from contextcap.commands.report.screen import Section, whole
from contextcap.config.settings import HEALTHY, STATUSES
from contextcap.output.blocks.model import (
    Block,
    Bullets,
    Code,
    Entry,
    Heading,
    Highlight,
    Message,
    Node,
    Numbers,
    Paragraph,
    Ranking,
    Table,
    Text,
    Tree,
    unless_empty,
)
from contextcap.output.style import STATUS_COLOURS
from contextcap.results.report import CATEGORIES, Branch, Load, Reason, Recommendation, ReportResult
from contextcap.wording import counted, listed

OVERLAP = "Savings can overlap. `contextcap fit` plans a set of edits and can make them."

_RECOMMENDATIONS_SHOWN = 10
_REASONS_SHOWN = 5
_TRIGGERS_SHOWN = 3
_LINKED_SHOWN = 5
_MAX_DEPTH = 12
_COST_COLUMNS = (Numbers("Startup"), Numbers("On demand"))


def sections(result: ReportResult) -> list[Section]:
    opening = Section("the verdict", [Heading(title(result), 1), *_outcome(result)])
    published = Section("the plugins", plugins.outline(result.plugins), rank=1)
    unseen = Section("what it cannot see", not_counted(result), rank=3, rows=3)
    if result.why_empty:
        nothing = Section("the totals", [Paragraph(Message(result.why_empty))])
        return [opening, nothing, published, unseen]
    top = [load for load in result.loads if load.directory == result.directory]
    return [
        opening,
        Section("the totals", [Paragraph(method(result)), _summary(result, top)]),
        published,
        Section("the agents' own prompts", _with_overhead(top), rank=6),
        Section("the costliest steps", _triggers(top), rank=4, rows=3),
        Section("linked documents", _linked(top), rank=5, rows=3),
        *_each_agent(result, top),
        Section("the largest files", largest_files(result), rank=2),
        Section("recommendations", _recommendations(result), rank=1, rows=3),
        unseen,
    ]


def _each_agent(result: ReportResult, top: list[Load]) -> Iterator[Section]:
    """The worst load gets room first. The others mostly repeat it."""
    worst = max(top, key=partial(_worst_last, result), default=None)
    for load in top:
        details = [
            Section("the sources", _sources(result, load)),
            Section("the import tree", _imports(load), rank=4, rows=5),
            Section("MCP servers", _servers(load), rank=4, rows=5),
            Section("subdirectories", _subdirectories(result, load), rank=4, rows=3),
        ]
        if load is worst:
            yield from details
        else:
            yield Section(f"{title_of(load.agent)} in detail", whole(details), rank=7)


def title(result: ReportResult) -> str:
    return f"Where the tokens go in {result.repository_name}"


def _outcome(result: ReportResult) -> list[Block]:
    """Whether `check` passes, with what fails it and the sizes that it lets through."""
    sentence = Paragraph(Message(result.outcome))
    return [sentence, Bullets(reason_lines(result.reasons))] if result.reasons else [sentence]


def reason_lines(reasons: list[Reason]) -> list[Text]:
    lines: list[Text] = []
    for reason in reasons[:_REASONS_SHOWN]:
        place: Text = [f" ({reason.remark}) at ", Code(reason.place), ": "]
        # The place has just named the file.
        path = reason.place.rpartition(":")[0]
        message = reason.message
        if message.startswith((f"{path} is ", f"{path} has ")):
            message = f"it{message.removeprefix(path)}"
        lines.append([Code(reason.rule), place, Message(message)])
    if rest := len(reasons) - len(lines):
        lines.append(Message(f"and {rest:,} more: see `contextcap check`"))
    return lines


def severity(result: ReportResult, load: Load) -> tuple[int, ...]:
    """Sorts the worst load last. It is empty for a load that is healthy."""
    if HEALTHY in (load.status, result.status):
        return ()
    return (
        any(result.breaches[index].fails for index in load.breaches),
        STATUSES.index(load.status),
        not load.accepted,
        load.cut is not None,
        load.startup_tokens > load.budget.fail,
        load.startup_tokens > load.budget.warn,
    )


def _worst_last(result: ReportResult, load: Load) -> tuple[tuple[int, ...], int]:
    return severity(result, load), load.startup_tokens


def method(result: ReportResult) -> str:
    if not result.has_estimate:
        return "Counts come from ctok, an unofficial reconstruction of Claude's tokenizer."
    sentences = (
        f"Counts and budgets are in {result.tokenizer} tokens. The Claude estimate is what "
        "current Claude models would count for the same text."
    )
    models = {load.model: load.agent for load in result.loads if load.model}
    if models:
        agents = titles(tuple(dict.fromkeys(models.values())))
        sentences += f" For {agents} it follows the model that is set here: {listed(models)}."
    return sentences


def largest_files(result: ReportResult) -> list[Block]:
    rows: list[list[Text]] = []
    for file in result.largest_files:
        rows.append([Code(file.path), file.tokens, _when(file.when), titles(file.agents)])
    table = Table(["File", Numbers("Tokens"), "Loads", "For"], rows, names_last=True)
    return unless_empty(Heading("Largest files"), table)


def not_counted(result: ReportResult) -> list[Block]:
    sentences = Bullets([Message(sentence) for sentence in result.not_counted])
    return [Heading("What this report cannot see"), sentences]


def _summary(result: ReportResult, top: list[Load]) -> Table:
    header: list[Text | Numbers] = ["Agent", Numbers("Startup"), Numbers("Of its window")]
    if result.has_estimate:
        header.append(Numbers("Claude estimate"))
    header += [Numbers("On demand"), "Status"]
    rows = []
    for load in _with_worse_launches(result, top):
        name = title_of(load.agent) + in_directory(load.directory)
        share = f"{_share(load, load.startup_tokens)} of {load.context_window:,}"
        row: list[Text] = [name, _startup(load), share]
        if result.has_estimate:
            estimate = load.claude_estimate.startup_tokens
            row.append(f"{_figure(load, estimate)} ({_share(load, estimate)})")
        rows.append([*row, load.on_demand_tokens, _status(load)])
    return Table(header, rows, names_last=True)


def _with_worse_launches(result: ReportResult, top: list[Load]) -> Iterator[Load]:
    """Each top load, followed by its agent's worst launch where that is worse."""
    for load in top:
        yield load
        own = [other for other in result.loads if other.agent == load.agent]
        worst = max(own, key=partial(_worst_last, result))
        if severity(result, worst) > severity(result, load):
            yield worst


def _with_overhead(top: list[Load]) -> list[Block]:
    rows: list[list[Text]] = []
    for load in top:
        if overhead := AGENTS[load.agent].overhead:
            total = _figure(load, load.startup_tokens + overhead.tokens)
            measured = f"{overhead.version}, {overhead.model}"
            rows.append([title_of(load.agent), _startup(load), overhead.tokens, total, measured])
    figures = map(Numbers, ("Repository", "Overhead", "Together"))
    return unless_empty(
        Heading("With the agent's own prompt and tools"),
        Table(["Agent", *figures, "Measured with"], rows, names_last=True),
        Paragraph("Overhead is in cl100k_base tokens. Budgets count only the repository's share."),
    )


def _triggers(top: list[Load]) -> list[Block]:
    rows: list[list[Text]] = []
    steps = [(load.agent, one) for load in top for one in load.triggers[:_TRIGGERS_SHOWN]]
    for agent, trigger in sorted(steps, key=lambda pair: -pair[1].tokens):
        name: Text = [f"{title_of(agent)}, {step(trigger.kind, '')}", Code(trigger.name)]
        if trigger.cuts:
            name = [name, ", cut off"]
        rows.append([name, trigger.tokens, len(trigger.paths)])
    return unless_empty(
        Heading("On demand: the costliest steps"),
        Table(["Step", Numbers("Tokens"), Numbers("Files")], rows, names_last=True),
        Paragraph("No conversation loads all that is on demand. This is what one step adds."),
    )


def _linked(top: list[Load]) -> list[Block]:
    items = {item.path: item for load in top for item in load.items if item.kind == LINKED}
    rows: list[list[Text]] = []
    for item in sorted(items.values(), key=lambda item: -item.tokens)[:_LINKED_SHOWN]:
        rows.append([[Code(item.path), ", from ", Code(item.via or "")], item.tokens])
    table = Table(["Document", Numbers("Tokens")], rows, names_last=True)
    return unless_empty(Heading("On demand: the largest linked documents"), table)


def _sources(result: ReportResult, load: Load) -> list[Block]:
    rows: list[list[Text]] = []
    for category in _categories_used([load]):
        cost = load.categories[category]
        rows.append([CATEGORIES[category], cost.startup_tokens, cost.on_demand_tokens])
    total = f"Total: {load.label} ({_limits(result, load)})"
    rows.append([total, _startup(load), load.on_demand_tokens])
    place = in_directory(load.directory) or " at the root"
    return [
        Heading(f"{title_of(load.agent)}, launched{place}"),
        Table(["Source", *_COST_COLUMNS], rows, names_last=True),
    ]


def _limits(result: ReportResult, load: Load) -> str:
    parts = []
    if broken := dict.fromkeys(result.breaches[index].rule for index in load.breaches):
        parts.append(", ".join(broken))
    if load.cut:
        parts.append(f"cut off at {load.cut.limit:,} of {load.cut.chain_bytes:,} bytes")
    parts.append(f"warning over {load.budget.warn:,}, error over {load.budget.fail:,}")
    return "; ".join(parts)


def _imports(load: Load) -> list[Block]:
    nodes = [_import_node(branch) for branch in load.import_tree]
    if not nodes:
        return []
    return [Heading("Import tree", 3), Tree(nodes, child_mark="@")]


def _import_node(branch: Branch) -> Node:
    remark = counted(branch.tokens, "token")
    if branch.total_tokens != branch.tokens:
        remark += f", {branch.total_tokens:,} with its imports"
    if branch.depth == 0:
        remark += f", {_when(branch.when)}"
    return Node(min(branch.depth, _MAX_DEPTH), [Code(branch.path), ": ", remark])


def _servers(load: Load) -> list[Block]:
    rows: list[list[Text]] = []
    for server in load.mcp_servers:
        rows.append([Code(server.name), server.startup_tokens, server.on_demand_tokens])
        for tool in server.tools:
            name = f"{server.name}: {tool.name}"
            rows.append([Code(name), tool.startup_tokens, tool.on_demand_tokens])
    for name in load.unmeasured_servers:
        rows.append([Code(name), "no snapshot", ""])
    table = Table(["Server and tool", *_COST_COLUMNS], rows, names_last=True)
    return unless_empty(Heading("MCP servers", 3), table)


def _subdirectories(result: ReportResult, top: Load) -> list[Block]:
    nested = [load for load in result.loads if load.agent == top.agent and load is not top]
    categories = _categories_used(nested)
    short_titles = [CATEGORIES[category].partition(",")[0] for category in categories]
    figures = map(Numbers, (*short_titles, "Total", "Window"))
    rows = []
    for load in sorted(nested, key=partial(_worst_last, result), reverse=True):
        row: list[Text] = [Code(f"{load.directory}/")]
        for category in categories:
            cost = load.categories[category]
            row.append(f"{cost.startup_tokens:,} / {cost.on_demand_tokens:,}")
        row.append(f"{_startup(load)} / {load.on_demand_tokens:,}")
        rows.append([*row, _share(load, load.startup_tokens), _status(load)])
    table = Table(["Directory", *figures, "Status"], rows, names_last=True)
    return unless_empty(Heading("Launched in a subdirectory: startup / on demand", 3), table)


def _categories_used(loads: list[Load]) -> list[str]:
    used = []
    for category in CATEGORIES:
        costs = (load.categories[category] for load in loads)
        if any(cost.startup_tokens or cost.on_demand_tokens for cost in costs):
            used.append(category)
    return used


def _recommendations(result: ReportResult) -> list[Block]:
    heading = Heading("Recommendations")
    if not result.recommendations:
        return [heading, Paragraph("Nothing stands out.")]
    entries = []
    for advice in result.recommendations[:_RECOMMENDATIONS_SHOWN]:
        place = f"{advice.path}:{advice.line}"
        entries.append(Entry(place, _saving(advice), Message(advice.message)))
    closing = OVERLAP
    if len(result.recommendations) > len(entries):
        closing = f"The JSON and HTML reports have all {len(result.recommendations):,}. {closing}"
    return [heading, Ranking(entries), Paragraph(Message(closing))]


def _saving(advice: Recommendation) -> str:
    phrase = f"saves {counted(advice.tokens_saved, 'token')} {_when(advice.when)}"
    if advice.when == STARTUP:
        phrase += in_directory(advice.launch_directory)
    if advice.agents:
        phrase += f" for {titles(advice.agents)}"
    return phrase


def _startup(load: Load) -> str:
    return _figure(load, load.startup_tokens)


def _figure(load: Load, tokens: int) -> str:
    """A figure that rests on the startup total, with "at least" if that is a lower bound."""
    return at_least(f"{tokens:,}", load.is_lower_bound)


def _share(load: Load, tokens: int) -> str:
    share = tokens / load.context_window
    if load.is_lower_bound:
        return f"{share:.1%}+"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def _status(load: Load) -> Highlight:
    return Highlight(load.label, STATUS_COLOURS[load.status])


def _when(when: str) -> str:
    return "at startup" if when == STARTUP else "on demand"
