"""A history as JSON, and as the blocks behind its other formats."""

from collections import Counter
from typing import Any

from contextcap.agents.registry import AGENTS, title_of
from contextcap.blocks.model import (
    Block,
    Code,
    Heading,
    Message,
    Numbers,
    Paragraph,
    Sparkline,
    Table,
    Text,
)
from contextcap.breakdown.load_costs import CATEGORIES
from contextcap.findings.phrases import in_directory
from contextcap.history.model import History, Point
from contextcap.wording import counted, shortened

SCHEMA_VERSION = 1

_ROWS = 8
_SUBJECT_WIDTH = 50
_LAYERS = ("framing", "instructions", "listings", "mcp", "imports", "rules", "skills")
"""The order that gives each source its colour on the page of `report`; framing is grey here."""
_SHALLOW = (
    "This clone is shallow, so the history starts where the clone does. `git fetch --unshallow` "
    "gets the rest."
)


def as_json(history: History) -> dict[str, Any]:
    return {
        "schema_version": SCHEMA_VERSION,
        "tokenizer": history.tokenizer,
        "directory": history.directory,
        "shallow": history.is_shallow,
        "commits": [_commit(point) for point in history.points],
    }


def _commit(point: Point) -> dict[str, Any]:
    loads = [{"agent": agent, "startup_tokens": tokens} for agent, tokens in point.loads.items()]
    return {
        "commit": point.commit,
        "date": point.date,
        "subject": point.subject,
        "loads": loads,
        "changes": [{"path": path, "tokens": tokens} for path, tokens in point.changes.items()],
    }


def as_blocks(history: History) -> list[Block]:
    title = f"Startup tokens{in_directory(history.directory)} ({history.tokenizer})"
    blocks: list[Block] = [Heading(title), Paragraph(_summary(history))]
    if history.is_shallow:
        blocks.append(Paragraph(Message(_SHALLOW)))
    blocks += _charts(history)
    if commits := largest_additions(history):
        blocks += [Heading("Commits that added most"), _commit_table(commits)]
    if files := _file_table(history):
        blocks += [Heading("Files that grew most"), files]
    return blocks


def _charts(history: History) -> list[Sparkline]:
    """Each agent's tokens at every point, after those that it started with, if any had some."""
    if not history.points:
        return []
    states = [point.sources for point in history.points]
    if history.start:
        states.insert(0, history.start)
    charts = []
    for agent in AGENTS:
        columns = [state.get(agent, Counter()) for state in states]
        if any(column.total() for column in columns):
            charts.append(_chart(history, agent, columns))
    highest = max((max(chart.values) for chart in charts), default=0)
    return [chart._replace(scale=highest) for chart in charts]


def _chart(history: History, agent: str, columns: list[Counter[str]]) -> Sparkline:
    totals = [column.total() for column in columns]
    layers = []
    for source in _LAYERS:
        layers.append((CATEGORIES[source], [column[source] for column in columns]))
    return Sparkline(
        totals,
        f"{title_of(agent)}: {_course(totals)}",
        layers=layers,
        labels=_labels(history, agent),
        ends=(_day(history.points[0]), _day(history.points[-1])),
    )


def _course(totals: list[int]) -> str:
    """`1,200 to 1,500, at most 1,900`."""
    first = next(filter(None, totals))
    last = totals[-1]
    course = f"{first:,}"
    if last != first:
        course += f" to {last:,}"
    if max(totals) > max(first, last):
        course += f", at most {max(totals):,}"
    return course


def _labels(history: History, agent: str) -> list[str]:
    """One for each value of the agent's series."""
    labels = ["before the first of these commits"] if history.start else []
    for point in history.points:
        label = f"at {point.commit[:8]}, {_day(point)}: {shortened(point.subject, _SUBJECT_WIDTH)}"
        if not point.is_boundary:
            label = f"({point.growth.get(agent, 0):+,}) {label}"
        labels.append(label)
    return labels


def largest_additions(history: History) -> list[Point]:
    growing = [point for point in history.points if point.added > 0 and not point.is_boundary]
    return sorted(growing, key=lambda point: -point.added)[:_ROWS]


def _summary(history: History) -> Text:
    walked: list[Text] = [counted(history.commits_walked, "commit")]
    if history.since is not None:
        walked += [" since ", Code(history.since)]
    if not history.points:
        return ["Nothing that loads at startup changed in ", walked, "."]
    known = [point for point in history.points if not point.is_boundary]
    growing = sum(point.added > 0 for point in known)
    first, last = _day(history.points[0]), _day(history.points[-1])
    days = f"on {first}" if first == last else f"from {first} to {last}"
    changed = f"{len(known):,} changed the startup context and {growing:,} added to it"
    return ["Of ", walked, f", {changed}, {days}."]


def _day(point: Point) -> str:
    return point.date.partition("T")[0]


def _commit_table(points: list[Point]) -> Table:
    rows: list[list[Text]] = []
    for point in points:
        files = [path for path, tokens in point.changes.items() if tokens > 0]
        where: list[Text] = [Code(path) for path in files[:1]]
        if len(files) > 1:
            where.append(f" and {len(files) - 1:,} more")
        subject = shortened(point.subject, _SUBJECT_WIDTH)
        rows.append([f"{point.added:+,}", Code(point.commit[:8]), _day(point), subject, where])
    return Table([Numbers("Tokens"), "Commit", "Date", "Subject", "Files"], rows, indent=2)


def _file_table(history: History) -> Table | None:
    growth: Counter[str] = Counter()
    commits: Counter[str] = Counter()
    for point in history.points:
        if not point.is_boundary:
            growth.update(point.changes)
            commits.update(point.changes.keys())
    rows: list[list[Text]] = []
    for path, tokens in growth.most_common(_ROWS):
        if tokens > 0:
            rows.append([f"{tokens:+,}", commits[path], Code(path)])
    if not rows:
        return None
    return Table([Numbers("Tokens"), Numbers("Commits"), "File"], rows, indent=2)
