"""What loads at one commit, and how that differs from the commit before."""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.cut_off import cut_of, cut_off_paths, overflows
from contextcap.agents.finder import FileFinder
from contextcap.agents.installed import PluginLoad, published_plugins
from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.agents.model import LINKED, Item, Load, distinct
from contextcap.agents.registry import AGENTS
from contextcap.agents.renames import Pieces, are_alike, paired, pieces_of_file
from contextcap.agents.survey import Survey, chosen_agents
from contextcap.documents import Library
from contextcap.errors import UsageError
from contextcap.repo import Repository, paths
from contextcap.repo.observer import ABOUT_A_NAME
from contextcap.results import history
from contextcap.results.report import CATEGORIES, category_of

Question = tuple[str, str]
"""Something that was asked of a `Repository`, and the path or name that it was asked about."""


class LogEntry(NamedTuple):
    id: str
    parent: str | None
    date: str
    subject: str
    changed: dict[str, str | None]
    """Each changed path's entry, as a `Source` holds them, or None where it is removed."""


class State:
    """One commit's startup context and linked documents, and what was asked to find them."""

    def __init__(self, repository: Repository, today: Survey, directory: str) -> None:
        """`today` lends its config, counter and cache."""
        try:
            loads = _loads(repository, today, directory)
            self.linked = _linked(loads)
            self._answers = dict(repository.observations)
        except UsageError:  # A snapshot that was damaged once must not hide the whole history.
            without_snapshot = repository.edited({SNAPSHOT_FILE: None})
            loads = _loads(without_snapshot, today, directory)
            self.linked = _linked(loads)
            self._answers = without_snapshot.observations | repository.observations

        self.repository = repository
        self._loads = loads
        self.plugins = {
            key: load for key, (_, load) in loads.items() if isinstance(load, PluginLoad)
        }
        self.totals = {key: load.startup_tokens for key, (_, load) in loads.items()}
        self.cutting = [key for key, pair in loads.items() if cut_of(*pair) or overflows(*pair)]
        """The agents that reach a limit of their own, and read no further."""
        self.files: dict[str, Counter[str]] = {}
        """For each agent, the tokens of each file."""
        self.categories: history.Categories = {}
        for key, (_, load) in loads.items():
            self.files[key] = Counter()
            self.categories[key] = dict.fromkeys(CATEGORIES, 0)
            for item in load.startup:
                self.categories[key][category_of(item.kind)] += item.tokens
            # A file that loads twice is no larger for it.
            for item in distinct(load.content):
                self.files[key][item.path] += item.tokens

        self._names: dict[str, list[Question]] = {}
        for question, subject in self._answers:
            if question in ABOUT_A_NAME:
                name = paths.basename(subject).lower()
                self._names.setdefault(name, []).append((question, subject))

    def items(self, agent: str) -> list[Item]:
        return self._loads[agent][1].content if agent in self._loads else []

    def is_lower_bound(self, agent: str) -> bool:
        return self._loads[agent][1].is_lower_bound

    def size(self, path: str, agent: str) -> int:
        return self.files.get(agent, Counter())[path]

    def cut_off_since(self, before: "State", agent: str) -> set[str]:
        if agent not in self._loads:
            return set()
        return cut_off_paths(*self._loads[agent], before.items(agent))

    def loads_any(self, changed: Iterable[str]) -> bool:
        return any(not tokens.keys().isdisjoint(changed) for tokens in self.files.values())

    def has_read(self, path: str) -> bool:
        return ("read", path) in self._answers or ("link_target", path) in self._answers

    def questions_about(self, path: str) -> Iterator[Question]:
        """The recorded questions whose answer may change if `path` appears or goes."""
        for step in paths.lineage(path):
            for question in (("kind", step), ("children", step)):
                if question in self._answers:
                    yield question
            yield from self._names.get(paths.basename(step).lower(), [])

    def holds_in(self, repository: Repository, questions: Iterable[Question]) -> bool:
        return all(repository.observe(*asked) == self._answers[asked] for asked in questions)


def _loads(repository: Repository, today: Survey, directory: str) -> dict[str, tuple[Agent, Load]]:
    """The agents' loads by the agent's name, and the plugins' loads by the plugin's title."""
    library = Library(repository, today.library.count, today.library.cache)
    agents = chosen_agents(library, today.config)
    loads = {agent.name: (agent, agent.load(directory)) for agent in agents}
    for load in published_plugins(FileFinder(library, today.config)):
        if paths.is_within(load.directory, directory):
            title = f"Plugin {load.title}"
            if title in loads:
                title += f" in {load.directory}/"
            loads[title] = (load.installed, load)
    return loads


def changed_plugins(
    commit: history.Commit, before: State, after: State
) -> Iterator[history.Plugin]:
    for title, load in (before.plugins | after.plugins).items():
        changes = []
        for change in commit.every_change:
            if change.agent == title:
                changes.append(copy(change))
                changes[-1].agent = load.agent
        if changes:
            plugin = history.Plugin(
                name=load.name,
                path=load.directory,
                agent=load.agent,
                startup_tokens=after.totals.get(title, 0),
                changes=_largest_for_each_file(changes),
            )
            if title in commit.cut_off_tokens:
                plugin.cut_off = True
            yield plugin


def _linked(loads: dict[str, tuple[Agent, Load]]) -> dict[str, int]:
    """The tokens of each document that some agent is sent to, and that none loads by itself."""
    items = [item for agent in AGENTS if agent in loads for item in loads[agent][1].items]
    loaded = {item.path for item in items if item.is_text}
    return {one.path: one.tokens for one in items if one.kind == LINKED and one.path not in loaded}


def compare_linked(
    commit: LogEntry, before: State, after: State, is_boundary: bool
) -> history.LinkedCommit:
    def only_in(one: State, other: State) -> dict[str, Pieces]:
        own = sorted(path for path in one.linked if not other.repository.is_file(path))
        return {path: pieces_of_file(one.repository, path) for path in own}

    renames = paired(only_in(before, after), only_in(after, before))
    changes = []
    for path in sorted((before.linked.keys() | after.linked.keys()) - set(renames.values())):
        tokens = after.linked.get(path, 0) - before.linked.get(renames.get(path, path), 0)
        if path in renames:
            changes.append(
                history.LinkedChange(path=path, tokens=tokens, renamed_from=renames[path])
            )
        elif tokens:
            changes.append(history.LinkedChange(path=path, tokens=tokens))
    return history.LinkedCommit(
        commit=commit.id,
        date=commit.date,
        subject=commit.subject,
        linked_tokens=sum(after.linked.values()),
        changes=sorted(changes, key=lambda change: -change.tokens),
        is_boundary=is_boundary,
    )


def compare(commit: LogEntry, before: State, after: State) -> history.Commit:
    growth = {}
    changes = []
    cut_off = dict.fromkeys(after.cutting, 0)
    for agent in before.totals | after.totals:
        growth[agent] = after.totals.get(agent, 0) - before.totals.get(agent, 0)
        own = list(_file_changes(before, after, agent))
        if lost := sum(change.cut_off_tokens or 0 for change in own):
            framing = before.categories[agent]["framing"] - after.categories[agent]["framing"]
            cut_off[agent] = lost + max(framing, 0)
            growth[agent] += cut_off[agent]
        changes += own
    added = growth
    if renames := _renames(commit, before, after, changes):
        _allow_for_renames(changes, renames, before, after)
        # From the files alone, since a longer path makes the framing grow.
        added = Counter()
        for change in changes:
            added[change.agent] += change.added
    loads = []
    for agent, total in after.totals.items():
        if agent in after.plugins:
            continue
        load = history.Load(
            agent=agent, startup_tokens=total, is_lower_bound=after.is_lower_bound(agent)
        )
        if agent in cut_off:
            load.cut_off = True
        loads.append(load)
    return history.Commit(
        commit=commit.id,
        date=commit.date,
        subject=commit.subject,
        loads=loads,
        changes=_largest_for_each_file([change for change in changes if change.agent in AGENTS]),
        categories=after.categories,
        growth=growth,
        added=added,
        cut_off_tokens=cut_off,
        every_change=changes,
        is_boundary=False,
    )


def _file_changes(before: State, after: State, agent: str) -> Iterator[history.Change]:
    old, new = (state.files.get(agent, Counter()) for state in (before, after))
    kinds = {item.path: item.kind for item in (*before.items(agent), *after.items(agent))}
    cut_off = after.cut_off_since(before, agent)
    for path, kind in kinds.items():
        if tokens := new[path] - old[path]:
            change = history.Change(
                path=path, tokens=tokens, agent=agent, category=category_of(kind), added=tokens
            )
            if tokens < 0 and path in cut_off:
                change.tokens, change.cut_off_tokens = 0, -tokens
            yield change


def _renames(
    commit: LogEntry, before: State, after: State, changes: list[history.Change]
) -> dict[str, str]:
    """Each old path by its new one. The old file may stay, as a link or an import of the new.

    The new one need only be new to one agent: another may have had it as a copy all along.
    """
    edits = [change for change in changes if change.path in commit.changed]
    new = {one.path for one in changes if one.tokens > 0 and not before.size(one.path, one.agent)}
    if not new:
        return {}
    gone = {}
    for path in sorted({one.path for one in edits if one.tokens < 0}):
        pieces = pieces_of_file(before.repository, path)
        is_link = after.repository.resolve(path).path != path
        if pieces and (is_link or not are_alike(pieces, pieces_of_file(after.repository, path))):
            gone[path] = pieces
    return paired(gone, {path: pieces_of_file(after.repository, path) for path in sorted(new)})


def _allow_for_renames(
    changes: list[history.Change], renames: dict[str, str], before: State, after: State
) -> None:
    """Text under a new name is no new text, even for an agent that only now finds it."""
    by_file = {(change.path, change.agent): change for change in changes}
    for change in changes:
        old, agent = renames.get(change.path), change.agent
        if old is None or before.size(change.path, agent):
            continue
        change.renamed_from = old
        change.added -= before.size(old, agent) or max(one[old] for one in before.files.values())
        # Agents count the same file differently, and a listing holds its name.
        if before.repository.read_if_present(old) == after.repository.read_if_present(change.path):
            change.added = 0
        if rest := by_file.get((old, agent)):
            rest.added = after.size(old, agent)


def _largest_for_each_file(changes: list[history.Change]) -> list[history.Change]:
    """The file that grew most comes first."""

    def weight(change: history.Change) -> tuple[int, int, int]:
        return -abs(change.tokens), change.tokens, -(change.cut_off_tokens or 0)

    largest: dict[str, history.Change] = {}
    for change in sorted(changes, key=weight):
        largest.setdefault(change.path, change)
    return sorted(largest.values(), key=lambda change: (-change.tokens, change.path))
