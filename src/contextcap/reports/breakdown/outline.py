"""What the text and Markdown reports say, and in what order."""

from collections.abc import Iterator

from contextcap.agents import TITLES
from contextcap.blocks.model import Advice, Block, Bullets, Heading, Name, Table, Tree
from contextcap.breakdown.import_tree import Branch, import_tree
from contextcap.breakdown.load_costs import CATEGORIES, Bill, Cost, servers
from contextcap.breakdown.model import Breakdown
from contextcap.findings.model import titles
from contextcap.reports.breakdown import phrases
from contextcap.wording import counted

_RECOMMENDATIONS_SHOWN = 10
_MAX_INDENT = 12


def outline(breakdown: Breakdown, repository_name: str) -> Iterator[Block]:
    yield Heading(f"Where the tokens go in {repository_name}", 1)
    if breakdown.is_empty:
        yield phrases.nothing_loads(breakdown)
    else:
        yield phrases.method(breakdown)
        top = [bill for bill in breakdown.bills if bill.load.directory == breakdown.scope]
        yield _summary(breakdown, top)
        for bill in top:
            yield from _agent(breakdown, bill)
        yield from _largest_files(breakdown)
        yield from _recommendations(breakdown)
    yield Heading("What this report cannot see")
    yield Bullets(breakdown.not_counted)


def _summary(breakdown: Breakdown, bills: list[Bill]) -> Table:
    shown = breakdown.has_estimate
    window = f"Of a {breakdown.context_window:,} window"
    header = ["Startup", window, *["Claude estimate"] * shown, "On demand", "Status", "Agent"]
    rows = [
        [
            phrases.startup_figure(bill),
            phrases.percent(bill.window_share),
            *[f"{bill.for_claude.startup:,} ({phrases.percent(bill.claude_window_share)})"] * shown,
            f"{bill.total.on_demand:,}",
            bill.status,
            bill.load.title,
        ]
        for bill in bills
    ]
    return Table(header, rows, len(header) - 2)


def _cells(cost: Cost) -> list[str]:
    return [f"{tokens:,}" for tokens in cost]


def _agent(breakdown: Breakdown, bill: Bill) -> Iterator[Block]:
    load = bill.load
    yield Heading(f"{TITLES[load.agent]}, launched {phrases.place(load.directory)}")
    rows = [
        [*_cells(cost), CATEGORIES[name]] for name, cost in bill.categories.items() if any(cost)
    ]
    total = [phrases.startup_figure(bill), f"{bill.total.on_demand:,}"]
    rows.append([*total, f"Total: {bill.status} ({phrases.limits(bill)})"])
    yield Table(["Startup", "On demand", "Source"], rows, 2)
    nested = [b for b in breakdown.bills if b.load.agent == load.agent and b is not bill]
    if branches := import_tree(load):
        yield Heading("Import tree", 3)
        yield Tree([(min(b.depth, _MAX_INDENT), b.item.path, _remark(b)) for b in branches])
    yield from _servers(bill)
    if nested:
        yield Heading("Launched in a subdirectory: startup / on demand", 3)
        yield _directories(nested)


def _remark(branch: Branch) -> str:
    item = branch.item
    remark = counted(item.tokens, "token")
    if branch.total_tokens != item.tokens:
        remark += f", {branch.total_tokens:,} with its imports"
    return remark if branch.depth else f"{remark}, {phrases.when(item.when)}"


def _servers(bill: Bill) -> Iterator[Block]:
    rows = []
    for server in servers(bill.load):
        rows.append([*_cells(server.cost), Name(server.name)])
        rows += [
            [*_cells(cost), Name(f"{server.name}: {tool}")] for tool, cost in server.tools.items()
        ]
    rows += [["no snapshot", "", Name(name)] for name in bill.load.unmeasured_servers]
    if rows:
        yield Heading("MCP servers", 3)
        yield Table(["Startup", "On demand", "Server and tool"], rows, 2)


def _directories(bills: list[Bill]) -> Table:
    used = [name for name in CATEGORIES if any(any(bill.categories[name]) for bill in bills)]
    header = [*(CATEGORIES[name].partition(",")[0] for name in used), "Total", "Window"]
    rows = [
        [
            *(" / ".join(_cells(bill.categories[name])) for name in used),
            f"{phrases.startup_figure(bill)} / {bill.total.on_demand:,}",
            phrases.percent(bill.window_share),
            bill.status,
            Name(f"{bill.load.directory}/"),
        ]
        for bill in sorted(bills, key=lambda bill: -bill.total.startup)
    ]
    return Table([*header, "Status", "Directory"], rows, len(header))


def _largest_files(breakdown: Breakdown) -> Iterator[Block]:
    rows = [
        [f"{file.tokens:,}", phrases.when(file.when), titles(file.agents), Name(file.path)]
        for file in breakdown.largest_files
    ]
    if rows:
        yield Heading("Largest files")
        yield Table(["Tokens", "Loads", "For", "File"], rows, 1)


def _recommendations(breakdown: Breakdown) -> Iterator[Block]:
    yield Heading("Recommendations")
    shown = breakdown.recommendations[:_RECOMMENDATIONS_SHOWN]
    if not shown:
        yield "Nothing stands out."
        return
    yield Advice([(f"{a.path}:{a.line}", phrases.saving(a), a.message) for a in shown])
    rest = len(breakdown.recommendations) - len(shown)
    yield f"The JSON and HTML reports have {rest:,} more. " * bool(rest) + phrases.OVERLAP
