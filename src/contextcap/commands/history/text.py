"""What `history` says as text, as Markdown and on its page."""

from collections import Counter

from contextcap.agents.cut_off import signed_change
from contextcap.agents.registry import AGENTS, title_of
from contextcap.agents.wording import in_directory
from contextcap.output.blocks.model import (
    Block,
    Code,
    Heading,
    Layer,
    Message,
    Numbers,
    Paragraph,
    Sparkline,
    Table,
    Text,
    unless_empty,
)
from contextcap.results.history import Commit, HistoryResult, LinkedCommit
from contextcap.results.report import CATEGORIES
from contextcap.wording import counted

TITLE = "How the startup context grew"

_ROWS = 8
_PLUGINS_CHARTED = 4
"""The costliest today. The tables cover them all."""
_NOT_ITS_TEXT = {"listings": " (its line in the listing)", "mcp": " (its servers' tools)"}
_SHALLOW = (
    "This clone is shallow, so the history starts where the clone does. `git fetch --unshallow` "
    "gets the rest."
)


def outline(history: HistoryResult) -> list[Block]:
    title = f"Startup tokens{in_directory(history.directory)} ({history.tokenizer})"
    blocks: list[Block] = [Heading(title), Paragraph(_summary(history))]
    if history.shallow:
        blocks.append(Paragraph(Message(_SHALLOW)))
    blocks += _charts(history)
    commits = sorted(_growing(history), key=_added, reverse=True)[:_ROWS]
    blocks += unless_empty(Heading("Commits that added most"), _commit_table(commits))
    blocks += unless_empty(Heading("Files that grew most"), _file_table(history))
    return blocks + _linked(history)


def _charts(history: HistoryResult) -> list[Sparkline]:
    """Each agent's tokens at every commit, preceded by the tokens at the start."""
    if not history.commits:
        return []
    states = [commit.categories for commit in history.commits]
    if history.start:
        states.insert(0, history.start)
    charts = []
    plugins = sorted(
        states[-1].keys() - AGENTS, key=lambda key: (-sum(states[-1][key].values()), key)
    )
    for agent in (*AGENTS, *plugins[:_PLUGINS_CHARTED]):
        columns = [state.get(agent, {}) for state in states]
        if any(any(column.values()) for column in columns):
            charts.append(_chart(history, agent, columns))
    highest = max((max(chart.values) for chart in charts), default=0)
    return [chart._replace(scale=highest) for chart in charts]


def _chart(history: HistoryResult, agent: str, columns: list[dict[str, int]]) -> Sparkline:
    totals = [sum(column.values()) for column in columns]
    layers = []
    for category, title in CATEGORIES.items():
        layers.append(Layer(category, title, [column.get(category, 0) for column in columns]))
    trend = _trend(totals)
    if agent in history.commits[-1].cut_off_tokens:
        trend += ", with text cut off"
    elif any(commit.cut_off_tokens.get(agent) for commit in history.commits):
        trend += ", with text cut off on the way"
    if any(load.agent == agent and load.is_lower_bound for load in history.commits[-1].loads):
        trend += ", and more that cannot be counted"
    return Sparkline(
        totals,
        f"{_title(agent)}: {trend}",
        layers=layers,
        labels=_labels(history, agent),
        ends=(_day(history.commits[0]), _day(history.commits[-1])),
    )


def _title(series: str) -> str:
    """A series is keyed by an agent's name, or by a plugin's title."""
    return title_of(series) if series in AGENTS else series


def _trend(totals: list[int]) -> str:
    """`1,200 to 1,500, at most 1,900`."""
    first = next(filter(None, totals))
    last = totals[-1]
    trend = f"{first:,}"
    if last != first:
        trend += f" to {last:,}"
    if max(totals) > max(first, last):
        trend += f", at most {max(totals):,}"
    return trend


def _labels(history: HistoryResult, agent: str) -> list[str]:
    """One for each value of the agent's series."""
    labels = ["before the first of these commits"] if history.start else []
    for commit in history.commits:
        label = _label(commit)
        if not commit.is_boundary:
            change = signed_change(commit.growth.get(agent, 0), commit.cut_off_tokens.get(agent, 0))
            label = f"({change}) {label}"
        labels.append(label)
    return labels


def _added(commit: Commit) -> int:
    """The tokens that the commit added for the agent that gained most."""
    return max(commit.added.values(), default=0)


def _growing(history: HistoryResult) -> list[Commit]:
    return [commit for commit in history.commits if _added(commit) > 0 and not commit.is_boundary]


def _summary(history: HistoryResult) -> Text:
    walked: list[Text] = [counted(history.commits_walked, "commit")]
    if history.since is not None:
        walked += [" since ", Code(history.since)]
    if not history.commits:
        return ["Nothing that loads at startup changed in ", walked, "."]
    known = [commit for commit in history.commits if not commit.is_boundary]
    growing = len(_growing(history))
    first, last = _day(history.commits[0]), _day(history.commits[-1])
    days = f"on {first}" if first == last else f"from {first} to {last}"
    changed = f"{len(known):,} changed the startup context and {growing:,} added to it"
    return ["Of ", walked, f", {changed}, {days}."]


def _label(commit: Commit | LinkedCommit) -> str:
    return f"at {commit.commit[:8]}, {_day(commit)}: {commit.subject}"


def _day(commit: Commit | LinkedCommit) -> str:
    return commit.date.partition("T")[0]


def _commit_table(commits: list[Commit]) -> Table:
    rows: list[list[Text]] = []
    for commit in commits:
        agent = max(commit.added, key=commit.added.__getitem__)
        grown = [one for one in commit.every_change if one.agent == agent and one.added > 0]
        files = [one.path for one in sorted(grown, key=lambda one: (-one.added, one.path))]
        where: list[Text] = [Code(path) for path in files[:1]]
        if len(files) > 1:
            where.append(f" and {len(files) - 1:,} more")
        short_id = Code(commit.commit[:8])
        rows.append(
            [f"{_added(commit):+,}", _title(agent), short_id, _day(commit), where, commit.subject]
        )
    # The subject is last, so that a long one shifts nothing in a terminal.
    header: list[Text | Numbers] = [Numbers("Tokens"), "For", "Commit", "Date", "Files", "Subject"]
    return Table(header, rows, indent=2)


def _file_table(history: HistoryResult) -> Table:
    """Each agent has its own sum, since the same text reaches them in different commits."""
    growth: Counter[tuple[str, str]] = Counter()
    commits: Counter[tuple[str, str]] = Counter()
    remarks = {}
    for commit in history.commits:
        changes = [] if commit.is_boundary else commit.every_change
        for change in changes:
            old, new = (change.renamed_from or "", change.agent), (change.path, change.agent)
            if old in growth:  # A file takes its past along.
                growth[new] += growth.pop(old)
                commits[new] += commits.pop(old)
        for change in changes:
            key = (change.path, change.agent)
            growth[key] += change.added
            commits[key] += 1
            remarks[key] = _NOT_ITS_TEXT.get(change.category, "")
    rows: dict[str, list[Text]] = {}
    for key, tokens in growth.most_common():
        path, agent = key
        if tokens > 0 and path not in rows:
            rows[path] = [f"{tokens:+,}", _title(agent), commits[key], [Code(path), remarks[key]]]
    header: list[Text | Numbers] = [Numbers("Tokens"), "For", Numbers("Commits"), "File"]
    return Table(header, list(rows.values())[:_ROWS], indent=2)


def _linked(history: HistoryResult) -> list[Block]:
    """The total of the documents that the context points to, and those that grew most."""
    commits = history.linked_commits
    totals = [commit.linked_tokens for commit in commits]
    labels = [_label(commit) for commit in commits]
    if commits and history.linked_at_start:
        totals.insert(0, history.linked_at_start)
        labels.insert(0, "before the first of these commits")
    if not any(totals):
        return []
    title = CATEGORIES["linked"]
    chart = Sparkline(
        totals,
        f"On demand: {_trend(totals)}",
        layers=[Layer("linked", title, totals)],
        labels=labels,
        ends=(_day(commits[0]), _day(commits[-1])),
    )
    growth: Counter[str] = Counter()
    edits: Counter[str] = Counter()
    for commit in commits:
        for change in [] if commit.is_boundary else commit.changes:
            old = change.renamed_from or change.path
            growth[change.path] = growth.pop(old, 0) + change.tokens
            edits[change.path] = edits.pop(old, 0) + 1
    rows: list[list[Text]] = []
    for path, tokens in growth.most_common(_ROWS):
        if tokens > 0:
            rows.append([f"{tokens:+,}", edits[path], Code(path)])
    table = Table([Numbers("Tokens"), Numbers("Commits"), "File"], rows, indent=2)
    return [Heading(title), chart, table] if rows else [Heading(title), chart]
