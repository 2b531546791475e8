"""How the startup loads differ between a base commit and the files being checked."""

from __future__ import annotations

from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from contextcap.agents.cut_off import cut_off_paths, unlisted_tokens
from contextcap.agents.installed import PluginLoad
from contextcap.agents.mcp.servers import McpServers
from contextcap.agents.model import FRAMING, STARTUP, Item, Load
from contextcap.agents.renames import renamed_directories, renamed_files
from contextcap.agents.survey import Survey
from contextcap.agents.triggers import Trigger
from contextcap.repo import Repository, paths

if TYPE_CHECKING:  # Imported only where a repository has an MCP server.
    from contextcap.agents.mcp.pricing import Priced
    from contextcap.agents.mcp.snapshot import Snapshot


class FileChange(NamedTuple):
    path: str
    before: int
    after: int
    renamed_from: str | None
    chain: tuple[str, ...]
    is_cut_off: bool = False
    """Whether the agent now leaves out more of it, which is no saving."""
    is_linked: bool = False
    """Whether `chain` only points to it."""
    unlisted: int = 0
    """What the change adds to its entry in a listing that has no room for it."""

    @property
    def growth(self) -> int:
        return self.after - self.before

    @property
    def added(self) -> int:
        """Its growth, including what the agent leaves out because the listing is full."""
        return max(self.growth, 0) + self.unlisted if self.unlisted else self.growth


class Cause(NamedTuple):
    """The edited line behind most of a growth, and the file that it brings in."""

    path: str
    line: int
    through: str


class LoadChange(NamedTuple):
    load: Load
    before: int
    files: list[FileChange]
    """Those that changed in size or name, the most grown first."""
    overflow: int = 0
    """By how many tokens the part of the listing that the agent leaves out has grown."""

    @property
    def added(self) -> int:
        """Its growth, with what does not fit the listing. A full listing's total hardly moves."""
        return self.growth + self.overflow

    @property
    def growth(self) -> int:
        return self.load.startup_tokens - self.before

    @property
    def file_growth(self) -> int:
        """The growth of the files alone. Framing also changes when a file is renamed or split."""
        return sum(file.growth for file in self.files)

    @property
    def cut_off(self) -> int:
        """The tokens that went because the agent cuts text off, with the framing around them."""
        lost = sum(max(-file.growth, 0) for file in self.files if file.is_cut_off)
        if lost:
            lost += max(-self.framing.growth, 0)
        return lost + sum(file.unlisted for file in self.files)

    @property
    def own_growth(self) -> int:
        """What the change adds or saves, with no credit for what is cut off."""
        return self.growth + self.cut_off

    @property
    def framing(self) -> FileChange:
        after = self.load.framing_tokens
        before = after - (self.growth - self.file_growth)
        return FileChange(self.load.directory, before, after, None, ())


class LinkedChange(NamedTuple):
    """How the linked documents changed in size, each counted once for all agents."""

    before: int
    after: int
    files: list[FileChange]


class TriggerChange(NamedTuple):
    """How an agent's costliest step grew. It need not be the same step as before."""

    load: Load
    before: int
    costliest: Trigger


class Comparison:
    """Two surveys, of the base commit and of the files being checked, with renames followed."""

    def __init__(
        self,
        ref: str,
        commit: str,
        base: Survey,
        head: Survey,
        base_files: Repository | None = None,
    ) -> None:
        self.ref = ref
        self.commit = commit
        self.base = base
        """The same object as `head` when the change touches nothing that an agent loads."""
        self.base_files = base_files or base.repository
        """The base's view, also where one survey serves both sides."""
        self.head = head
        self.renames = renamed_files(base, head)
        """Each renamed file's old path, by its new one."""
        self._directories = renamed_directories(self.renames, base, head)
        self._changes: dict[Load, LoadChange] = {}

    @cached_property
    def head_with_earlier_agents(self) -> Survey:
        """Today's files, also for the agents that only the base has files for."""
        names = [agent.name for agent in self.base.agents]
        if set(names) <= {agent.name for agent in self.head.agents}:
            return self.head
        return Survey(self.head.library, self.head.config, names)

    def departed_loads(self, directory: str) -> list[Load]:
        """What agents load today where the base had a load, in or below `directory`."""
        current = {(load.agent, self.old_directory(load.directory)) for load in self.head.loads}
        agents = {agent.name for agent in self.head.agents}
        places: dict[tuple[str, str], None] = {}
        for load in self.base.loads:
            if (load.agent, load.directory) in current or not load.content:
                continue
            if load.agent not in agents and paths.is_within(directory, load.directory):
                places[load.agent, directory] = None
            elif load.directory != directory and paths.is_within(load.directory, directory):
                places[load.agent, load.directory] = None
        loads = []
        for agent, place in places:
            if self.head.repository.is_folder(place):
                loads.append(self.head_with_earlier_agents.agent(agent).load(place))
        return loads

    def old_directory(self, directory: str) -> str:
        """What a directory was called in the base, if it or one above it was renamed."""
        for above in reversed(paths.lineage(directory)):
            if above in self._directories:
                return self._directories[above] + directory.removeprefix(above)
        return directory

    def change(self, load: Load) -> LoadChange:
        if load not in self._changes:
            items = self._earlier_items(load)
            content = [item for item in items if item.kind != FRAMING]
            files = self._file_changes(content, load.content)
            agent = self.head_with_earlier_agents.agent_of(load)
            if any(file.growth < 0 for file in files):
                lost = cut_off_paths(agent, load, self._under_new_names(content))
                lost |= {old for new, old in self.renames.items() if new in lost}
                files = [f._replace(is_cut_off=f.growth < 0 and f.path in lost) for f in files]
            change = LoadChange(load, sum(item.tokens for item in items), files)
            self._changes[load] = self._with_unlisted(change, unlisted_tokens(agent, load))
        return self._changes[load]

    def _with_unlisted(self, change: LoadChange, unlisted: dict[str, int]) -> LoadChange:
        if not unlisted:
            return change
        earlier = self.earlier(change.load)
        before = unlisted_tokens(self.base.agent_of(earlier), earlier) if earlier else {}
        sent = _tokens_by_path(change.load.content)
        files = {file.path: file for file in change.files}
        for path, tokens in unlisted.items():
            same = FileChange(path, sent.get(path, 0), sent.get(path, 0), None, ())
            file = files.get(path, same)
            # An entry that is only crowded out loses as much as is now left out, and adds nothing.
            added = tokens - before.get(self.renames.get(path, path), 0) + min(file.growth, 0)
            if added > 0:
                files[path] = file._replace(unlisted=added, is_cut_off=True)
        overflow = max(sum(unlisted.values()) - sum(before.values()), 0)
        ordered = sorted(files.values(), key=lambda file: (-file.added, file.path))
        return change._replace(files=ordered, overflow=overflow)

    def linked_change(self, directory: str) -> LinkedChange:
        earlier, later = (_linked_in(survey, directory) for survey in (self.base, self.head))
        before, after = (sum(item.tokens for item in items) for items in (earlier, later))
        files = [file._replace(is_linked=True) for file in self._file_changes(earlier, later)]
        return LinkedChange(before, after, files)

    def trigger_change(self, load: Load) -> TriggerChange | None:
        """None unless the agent's costliest step has grown."""
        now = self.head.agent(load.agent).triggers.of(load)
        earlier = self.base.nearest_load(load.agent, self.old_directory(load.directory))
        was = self.base.agent(load.agent).triggers.of(earlier) if earlier else []
        if not now or (was and now[0].content_tokens <= was[0].content_tokens):
            return None
        return TriggerChange(load, was[0].tokens if was else 0, now[0])

    def _under_new_names(self, items: list[Item]) -> list[Item]:
        new_names = {old: new for new, old in self.renames.items()}
        return [item._replace(path=new_names.get(item.path, item.path)) for item in items]

    def earlier(self, load: Load) -> Load | None:
        """The same load in the base. A plugin may have got another name, or another folder."""
        folder = self.old_directory(load.directory)
        if not isinstance(load, PluginLoad):
            return self.base.nearest_load(load.agent, folder)
        if same := self.base.nearest_load(load.agent, folder, load.name):
            return same
        files = {self.renames.get(item.path, item.path) for item in load.content}
        for old in self.base.plugins:
            is_gone = not self.head.nearest_load(old.agent, old.directory, old.name)
            is_alike = old.name == load.name or any(item.path in files for item in old.content)
            if old.agent == load.agent and is_gone and is_alike:
                return old
        return None

    def _earlier_items(self, load: Load) -> list[Item]:
        earlier = self.earlier(load)
        if earlier is None:
            return []
        if not (earlier.unmeasured_servers or load.unmeasured_servers):
            return earlier.startup

        agent = self.base.agent_of(earlier)
        todays_servers = self.head_with_earlier_agents.agent_of(load).mcp.at(load.launch)
        servers = _comparable_servers(agent.mcp, earlier.launch, todays_servers, self.renames)
        items = [*(item for item in earlier.content if item.kind != "mcp"), *servers]
        if not items:
            return []
        # The framing depends on the tools too.
        framing = agent.framing(items, earlier.launch)
        return [*items, Item(earlier.directory, FRAMING, STARTUP, framing)]

    def _file_changes(self, earlier: list[Item], later: list[Item]) -> list[FileChange]:
        before, after = _tokens_by_path(earlier), _tokens_by_path(later)
        chains = {item.path: item.chain for item in (*earlier, *later)}
        changes = []
        for path, tokens in after.items():
            old = self.renames.get(path)
            changes.append(FileChange(path, before.pop(old or path, 0), tokens, old, chains[path]))
        for path, tokens in before.items():
            changes.append(FileChange(path, tokens, 0, None, chains[path]))
        changed = [change for change in changes if change.growth or change.renamed_from]
        return sorted(changed, key=lambda change: (-change.growth, change.path))

    def cause(self, change: LoadChange) -> Cause:
        """The edit behind most of a load's growth. For a newly imported file, it is the import."""
        loaded_before = {item.path for item in self._earlier_items(change.load)}
        charged: dict[str, list[FileChange]] = {}
        for file in change.files:
            if file.added > 0:
                charged.setdefault(self._responsible(file, loaded_before), []).append(file)
        path = max(charged, key=lambda edited: sum(file.added for file in charged[edited]))
        largest = charged[path][0]
        if path != largest.path:
            route = (*largest.chain, largest.path)
            line = self.head.import_line(path, route[route.index(path) + 1])
            return Cause(path, line, largest.path)
        is_listed = all(item.is_listing for item in change.load.startup if item.path == path)
        if is_listed and (document := self.head.library.find(path)):
            return Cause(path, document.frontmatter.line_of("description"), path)
        return Cause(path, self.largest_addition(path), path)

    def _responsible(self, file: FileChange, loaded_before: set[str]) -> str:
        if file.before or self._old_text(file.path) is None:
            return file.path
        # The file existed and did not load, so the new import is in the last file of its chain
        # that did load, or in one after that.
        suspects = file.chain
        for position, importer in enumerate(file.chain):
            if self.renames.get(importer, importer) in loaded_before:
                suspects = file.chain[position:]
        return next(filter(self.is_edited, suspects), file.path)

    def added_lines(self, path: str) -> list[tuple[int, str]]:
        """The numbered lines of a file that its base version does not have anywhere."""
        document = self.head.library.find(path)
        old = set((self._old_text(path) or "").split("\n"))
        lines = enumerate(document.lines if document else [], 1)
        return [(number, line) for number, line in lines if line.strip() and line not in old]

    def _old_text(self, path: str) -> str | None:
        document = self.base.library.find(self.renames.get(path, path))
        return document.text if document else None

    def is_edited(self, path: str) -> bool:
        document = self.head.library.find(path)
        return document is not None and document.text != self._old_text(path)

    def largest_addition(self, path: str) -> int:
        """The first line of the longest run of new lines."""
        if not self.is_edited(path):
            return 1
        lines = self.head.library.open(path).lines
        added = dict(self.added_lines(path))
        written = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        runs = [list(run) for is_new, run in groupby(written, lambda r: r[0] in added) if is_new]
        if runs:
            return max(runs, key=lambda run: sum(len(line) for _, line in run))[0][0]
        # Every added line repeats an old one, so take the first place where the two differ.
        old_lines = (self._old_text(path) or "").split("\n")
        pairs = zip(lines, old_lines, strict=False)
        differing = (number for number, (new, was) in enumerate(pairs, 1) if new != was)
        return next(differing, max(min(len(old_lines), len(lines)), 1))


def _linked_in(survey: Survey, directory: str) -> list[Item]:
    """The documents that the context in, above or below a directory links to."""
    items = []
    for linked in survey.linked.values():
        home = paths.home(linked.item.chain[0])
        if paths.is_within(home, directory) or paths.is_within(directory, home):
            items.append(linked.item)
    return items


def _tokens_by_path(items: list[Item]) -> dict[str, int]:
    tokens: dict[str, int] = {}
    for item in items:
        tokens[item.path] = tokens.get(item.path, 0) + item.tokens
    return tokens


def _comparable_servers(
    base: McpServers, launch: str, today: list[Priced], renames: dict[str, str]
) -> list[Item]:
    """The startup items of the base's MCP servers.

    A server with a snapshot on one side only is given today's cost: recording it is no growth.
    """
    earlier = base.at(launch)
    stand_ins = {}
    for old, new in _pairs(earlier, today):
        if (old.recording is None) != (new.recording is None):
            stand_ins[old.server.name] = new
    if stand_ins:
        # The others are priced again, because deferral can depend on the size of them all.
        earlier = base.priced_with(_snapshot_with(stand_ins, earlier), launch)

    items = []
    for old in earlier:
        if stand_in := stand_ins.get(old.server.name):
            for item in stand_in.items:
                items.append(item._replace(path=renames.get(item.path, item.path)))
        else:
            items += old.items
    return [item for item in items if item.when == STARTUP]


def _snapshot_with(stand_ins: dict[str, Priced], earlier: list[Priced]) -> Snapshot:
    from contextcap.agents.mcp.snapshot import Snapshot

    recordings = []
    for old in earlier:
        if recording := stand_ins.get(old.server.name, old).recording:
            recordings.append(recording._replace(name=old.server.name, fingerprint=old.fingerprint))
    return Snapshot(recordings)


def _pairs(earlier: list[Priced], today: list[Priced]) -> list[tuple[Priced, Priced]]:
    """The servers that both sides have: by name or, once renamed, by command or URL."""
    names = {old.server.name for old in earlier}
    by_name = {new.server.name: new for new in today}
    renamed = {new.fingerprint: new for new in today if new.server.name not in names}
    pairs = []
    for old in earlier:
        if new := by_name.get(old.server.name) or renamed.pop(old.fingerprint, None):
            pairs.append((old, new))
    return pairs
