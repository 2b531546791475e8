"""`usage` as blocks."""

from contextcap.agents.registry import title_of
from contextcap.blocks.model import (
    Block,
    Bullets,
    Code,
    Group,
    Heading,
    Message,
    Numbers,
    Paragraph,
    Quote,
    Shares,
    Table,
    Text,
)
from contextcap.runs.usage.ledger import SERVER
from contextcap.runs.usage.model import AgentRuns, FirstRequest, ItemUsage, Unused, Usage
from contextcap.wording import counted, listed

_ROWS_SHOWN = 15
_FEW_RUNS = 10
_UNKNOWN = "?"


def outline(usage: Usage) -> list[Block]:
    if not usage.runs:
        return _nothing_found(usage)
    blocks: list[Block] = []
    for agent in usage.agents:
        blocks += _agent(usage, agent)
    blocks += _often_read(usage)
    method = (
        f"{counted(usage.runs, 'run')}{_since(usage)}. Tokens are of today's files "
        f"({usage.tokenizer}). Paid is tokens times the requests that carried them, cached or not."
    )
    return [*blocks, Paragraph(" ".join([method, *_left_out(usage)]))]


def _since(usage: Usage) -> str:
    return f" since {usage.since.partition('T')[0]}" if usage.since else ""


def _nothing_found(usage: Usage) -> list[Block]:
    advice = [*_left_out(usage), "`--logs DIR` takes every transcript in another folder."]
    places = Bullets([Code(folder) for folder in usage.looked_in])
    opening = Paragraph(f"No runs found{_since(usage)}. Looked in:")
    return [Group([opening, places]), Paragraph(Message(" ".join(advice)))]


def _left_out(usage: Usage) -> list[str]:
    parts = []
    if usage.other_runs:
        parts.append(f"{counted(usage.other_runs, 'run')} of another repository, agent or time")
    if usage.duplicates:
        parts.append(f"{counted(usage.duplicates, 'further transcript')} of the same runs")
    if usage.skipped:
        parts.append(f"{counted(usage.skipped, 'file')} with no transcript in it")
    return [f"Left out: {listed(parts)}."] if parts else []


def _agent(usage: Usage, agent: AgentRuns) -> list[Block]:
    totals = f"{counted(agent.runs, 'run')}, {counted(agent.requests, 'request')}"
    blocks: list[Block] = [Heading(f"{title_of(agent.agent)}: {totals}")]
    items = [item for item in usage.items if item.agent == agent.agent]
    blocks.append(_items(items))
    for first in usage.first_requests:
        if first.agent == agent.agent:
            blocks += _first_request(first)
    return blocks + _unused([one for one in usage.unused if one.agent == agent.agent])


def _name(item: ItemUsage | Unused) -> Text:
    if item.kind == SERVER:
        return [Code(item.name), " in ", Code(item.path)]
    return Code(item.path)


def _items(items: list[ItemUsage]) -> Block:
    if not items:
        return Quote("It loads nothing from this repository.")
    rows: list[list[Text]] = []
    for item in items[:_ROWS_SHOWN]:
        costs: list[Text] = [_UNKNOWN, _UNKNOWN]
        if item.tokens is not None:
            costs = [item.tokens, item.tokens_paid]
        rows.append([_name(item), item.runs_loaded, item.runs_used, *costs, item.kind])
    figures = [*map(Numbers, ("Loaded in", "Used in", "Tokens")), Numbers("Paid", has_bars=True)]
    blocks: list[Block] = [Table(["File", *figures, "Kind"], rows, names_last=True)]
    if any(item.tokens is None for item in items[:_ROWS_SHOWN]):
        blocks.append(Quote(Message("`contextcap mcp snapshot` gives the missing sizes.")))
    return Group([*blocks, *_more(len(items))])


def _more(number: int) -> list[Block]:
    if number <= _ROWS_SHOWN:
        return []
    return [Quote(Message(f"`--format json` has the other {number - _ROWS_SHOWN:,}."))]


def _first_request(first: FirstRequest) -> list[Block]:
    parts = [(first.predicted_tokens, "this repository, as predicted")]
    others = "personal files, plugins, and differences of version and tokenizer"
    if first.overhead_tokens is None:
        others = f"the agent's prompt and tools, {others}"
    else:
        parts.append((first.overhead_tokens, "the agent's prompt and tools, as last measured"))
    parts.append((first.prompt_tokens, "the user's first message, estimated"))
    parts.append((first.other_tokens, f"the rest: {others}"))
    title = (
        f"First request: {first.median_tokens:,} tokens, the median of {counted(first.runs, 'run')}"
    )
    return [Heading(title, 3), Shares(parts)]


def _unused(unused: list[Unused]) -> list[Block]:
    if not unused:
        return []
    items: list[Text] = []
    for one in unused[:_ROWS_SHOWN]:
        size = "an unknown size" if one.tokens is None else counted(one.tokens, "token")
        claim = f": {size} in each request of {counted(one.runs, 'run')}. To hide it, "
        items.append([_name(one), claim, Message(f"{one.advice}.")])
    blocks: list[Block] = [Bullets(items), *_more(len(unused))]
    if max(one.runs for one in unused) < _FEW_RUNS:
        blocks.append(Quote("That is few runs to judge by."))
    total = sum(one.tokens or 0 for one in unused)
    title = f"Always paid for and never used: {counted(total, 'token')} in each request"
    return [Heading(title, 3), Group(blocks, 2)]


def _often_read(usage: Usage) -> list[Block]:
    if not usage.often_read:
        return []
    rows: list[list[Text]] = []
    for file in usage.often_read[:_ROWS_SHOWN]:
        rows.append([Code(file.path), f"{file.runs:,} of {usage.runs:,}", file.tokens])
    table = Table(["File", Numbers("Read in"), Numbers("Tokens, about")], rows, names_last=True)
    heading = Heading("Read in nearly every run, so they may belong at startup")
    return [heading, Group([table, *_more(len(usage.often_read))])]
