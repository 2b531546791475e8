"""Triggers: what one step of a conversation adds to the context.

No conversation loads all that is on demand. It touches a file, uses a skill or a command, or starts
a subagent. This is what all agents have in common, and an agent's own `triggers.py` has the rest.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import ClassVar, NamedTuple

from contextcap.agents.imports import without_repeats
from contextcap.agents.loader import Loader
from contextcap.agents.model import Item, Load, absolute, distinct
from contextcap.repo import globs, paths

FILE = "file"
"""The kind of a trigger that is a touch. The others have the kind of the item that is used."""


class Part(NamedTuple):
    """One file, as a step sends it."""

    path: str
    tokens: int
    framing: int = 0
    cut: str = ""
    """Where only some of it is sent. Completes "<agent> ..."."""


class Trigger(NamedTuple):
    kind: str
    name: str
    """For a touch, one of the files that set it off."""
    tokens: int
    """With the framing."""
    parts: list[Part]
    """The largest first. A file that is sent twice is there twice."""

    @classmethod
    def of(cls, kind: str, name: str, parts: Sequence[Part]) -> "Trigger":
        tokens = sum(part.tokens + part.framing for part in parts)
        texts = [part for part in parts if part.tokens or part.cut]
        return cls(kind, name, tokens, sorted(texts, key=lambda part: -part.tokens))

    @property
    def content_tokens(self) -> int:
        return sum(part.tokens for part in self.parts)


class Selector(NamedTuple):
    """The files that match one glob and none of some others, from the rule's own directory."""

    wanted: str
    unwanted: tuple[str, ...] = ()


_Grouper = Callable[[Sequence[str]], dict[str, list[int]]]
"""From patterns to one file of each group, with the indexes of the patterns that it matches."""


class Triggers:
    ignores_case: ClassVar[bool] = False
    """In the patterns of a rule."""
    repeats_imports: ClassVar[bool] = False
    """Whether an import is sent again where the context has that file already."""

    def __init__(self, agent: Loader) -> None:
        self.agent = agent
        self.library = agent.library
        self.count = agent.library.count
        self._by_launch: dict[str, list[Trigger]] = {}
        self._waiting = cache(self._find_waiting)
        self._invocations = cache(lambda load: _costliest_first(self._find_invocations(load)))
        self._touched: dict[tuple[Item, str], Part] = {}
        self._uses: dict[tuple[Item, ...], Trigger] = {}
        self._selectors: dict[tuple[str, tuple[str, ...]], list[Selector]] = {}

    # What an agent overrides.

    def selectors(self, patterns: list[str]) -> Iterable[Selector]:
        """How it reads a rule's patterns, whose braces are expanded. Any one selector will do."""
        unwanted = tuple(pattern[1:] for pattern in patterns if pattern.startswith("!"))
        return [Selector(pattern, unwanted) for pattern in patterns if not pattern.startswith("!")]

    def waiting_in(self, directory: str, launch: str) -> Iterable[Item]:
        """What a directory below the launch directory has ready, each item with its `scope`."""
        return self.agent.deferred_in(directory, launch)

    def touched(self, item: Item, launch: str) -> Part:
        """One of the items that a touch sets off."""
        return Part(item.path, item.tokens)

    def on_touch(self, items: list[Item], launch: str) -> list[Part]:
        """All that one touch sets off. Override it where the items affect each other."""
        for item in items:
            if (item, launch) not in self._touched:
                self._touched[item, launch] = self.touched(item, launch)
        return [self._touched[item, launch] for item in items]

    def on_use(self, item: Item, attached: list[Item]) -> list[Part]:
        """A skill or a command, and the files that it attaches."""
        return [Part(one.path, one.tokens) for one in (item, *attached)]

    def preloaded(self, subagent: Item, skills: list[Item]) -> list[Item]:
        """Those of the skills and commands that a subagent starts with."""
        return []

    def on_start(self, subagent: Item, preloaded: list[Item], launch: str) -> list[Part]:
        return [Part(subagent.path, self.body_tokens(subagent))]

    # What an agent builds with.

    def body_tokens(self, item: Item) -> int:
        return self.count(self.library.open(item.path).body)

    def path_tokens(self, path: str) -> int:
        return self.count(absolute(path))

    def files_beside(self, skill: Item) -> list[str]:
        """The other files in a skill's folder, which some agents list when it is used."""
        folder = paths.parent(skill.found_at)
        if folder == paths.ROOT:
            return []
        return [path for path in self.library.repository.walk(folder) if path != skill.found_at]

    def cut_short(self, path: str, text: str, characters: int, limit: str) -> Part:
        """`text`, which ends as the file does, up to its last line that fits. `limit` says why."""
        if len(text) <= characters:
            return Part(path, self.count(text))
        kept = text[: max(characters, 0)]
        kept = kept[: kept.rfind("\n") + 1] or kept
        if not kept:
            return Part(path, 0, cut=f"leaves it out: {limit}")
        line = self.library.open(path).text.count("\n") - text.count("\n", len(kept)) + 1
        return Part(path, self.count(kept), cut=f"cuts it off at line {line:,}: {limit}")

    # What the rest of the program asks.

    def of(self, load: Load) -> list[Trigger]:
        """Every step that loads something, the costliest first."""
        if load.directory not in self._by_launch:
            found = [*self._touches(load), *self._invocations(load)]
            self._by_launch[load.directory] = _costliest_first(found)
        return self._by_launch[load.directory]

    def over(self, load: Load, tokens: int) -> list[Trigger]:
        """Those over a limit. Most repositories have too few rules to need their files grouped."""
        if self._bound_of_touches(load) > tokens:
            found = self.of(load)
        else:
            found = self._invocations(load)
        return [trigger for trigger in found if trigger.tokens > tokens]

    def cut(self, load: Load, path: str) -> str:
        """How the costliest step that sends only some of a file cuts it, if one does."""
        touched = self.on_touch(self._waiting(load.directory), load.directory)
        # What a touch of everything sends whole, every touch does. Then no files need grouping.
        if any(part.path == path and part.cut for part in touched):
            steps = self.of(load)
        else:
            steps = self._invocations(load)
        parts = (part for step in steps for part in step.parts)
        return next((part.cut for part in parts if part.path == path and part.cut), "")

    def _bound_of_touches(self, load: Load) -> int:
        """What a touch would cost if every pattern matched, in the costliest directory."""
        by_scope: dict[str, list[Item]] = {}
        for item in self._waiting(load.directory):
            by_scope.setdefault(item.scope or paths.ROOT, []).append(item)
        costs = {}
        for scope, items in by_scope.items():
            costs[scope] = Trigger.of(FILE, scope, self.on_touch(items, load.directory)).tokens
        sums = (sum(costs.get(above, 0) for above in paths.lineage(scope)) for scope in costs)
        return max(sums, default=0)

    def set_off_by(self, files: list[str], load: Load) -> list[Item]:
        """What touching all of these files adds. They need not exist."""
        from contextcap.repo.path_groups import group

        waiting = self._waiting(load.directory)
        groups = self._groups(waiting, partial(group, files, ignore_case=self.ignores_case))
        indexes = sorted({index for indexes in groups.values() for index in indexes})
        return self._not_yet_loaded([waiting[index] for index in indexes], load)

    def _touches(self, load: Load) -> Iterator[Trigger]:
        waiting = self._waiting(load.directory)
        repository = self.library.repository
        grouper = partial(repository.path_groups, load.directory, ignore_case=self.ignores_case)
        seen = set()
        for example, indexes in self._groups(waiting, grouper).items():
            items = self._not_yet_loaded([waiting[index] for index in indexes], load)
            loaded = tuple(item.identity for item in items)
            if loaded not in seen:
                seen.add(loaded)
                yield Trigger.of(FILE, example, self.on_touch(items, load.directory))

    def _find_waiting(self, launch: str) -> list[Item]:
        """All that some touch can bring in, from the root downwards."""
        if not self.agent.loads_deeper_files:
            return []
        items = []
        for directory in paths.lineage(launch):
            items += self.agent.layer(directory, launch).on_demand
        for directory in self.agent.directories_below(launch):
            items += self.waiting_in(directory, launch)
        return [item for item in items if item.scope is not None]

    def _groups(self, waiting: list[Item], grouper: _Grouper) -> dict[str, list[int]]:
        """One file of each group, with the indexes of the items that it sets off."""
        by_wanted: dict[str, list[tuple[int, tuple[str, ...]]]] = {}
        for index, item in enumerate(waiting):
            for wanted, unwanted in self._selectors_of(item):
                by_wanted.setdefault(wanted, []).append((index, unwanted))
                for pattern in unwanted:
                    by_wanted.setdefault(pattern, [])
        if not by_wanted:
            return {}
        patterns = list(by_wanted)
        groups = {}
        for example, matching in grouper(patterns).items():
            matched = {patterns[number] for number in matching}
            candidates = [candidate for pattern in matched for candidate in by_wanted[pattern]]
            indexes = {index for index, unwanted in candidates if matched.isdisjoint(unwanted)}
            groups[example] = sorted(indexes)
        return groups

    def _selectors_of(self, item: Item) -> list[Selector]:
        """From the root of the repository."""
        key = (item.scope or paths.ROOT, item.globs)
        if key not in self._selectors:
            prefix = globs.escaped(paths.prefix(key[0]))
            own = self.selectors(_expanded(item.globs)) if item.globs else [Selector("**")]
            self._selectors[key] = [
                Selector(_below(prefix, wanted), tuple(_below(prefix, one) for one in unwanted))
                for wanted, unwanted in own
            ]
        return self._selectors[key]

    def _not_yet_loaded(self, items: list[Item], load: Load) -> list[Item]:
        if self.repeats_imports:
            loaded = without_repeats([item for item in load.content if item.is_text])
            return without_repeats([*loaded, *items])[len(loaded) :]
        return [item for item in distinct(items) if item.identity not in load.identities]

    def _find_invocations(self, load: Load) -> Iterator[Trigger]:
        bodies = _bodies(load)
        skills = [item for item in bodies if item.kind in ("skill", "command")]
        attached = self._attachments(load.directory)
        for item in skills:
            key = (item, *attached.get(item.path, ()))
            if key not in self._uses:
                self._uses[key] = Trigger.of(item.kind, item.name, self.on_use(item, [*key[1:]]))
            yield self._uses[key]
        for item in bodies:
            if item.kind == "subagent":
                parts = self.on_start(item, self.preloaded(item, skills), load.directory)
                yield Trigger.of(item.kind, item.name, parts)

    def _attachments(self, launch: str) -> dict[str, list[Item]]:
        """By the file that attaches them. A load would have each only for the first that does."""
        attached: dict[str, list[Item]] = {}
        for directory in (*paths.lineage(launch), *self.agent.directories_below(launch)):
            for item in self.agent.layer(directory, launch).on_demand:
                if item.chain and item.scope is None:
                    attached.setdefault(item.chain[0], []).append(item)
        return {path: distinct(items) for path, items in attached.items()}


def _costliest_first(triggers: Iterable[Trigger]) -> list[Trigger]:
    loading = [trigger for trigger in triggers if trigger.parts]
    return sorted(loading, key=lambda trigger: (-trigger.tokens, trigger.kind, trigger.name))


def _bodies(load: Load) -> list[Item]:
    """Of several skills with one name, the agent uses the one that it lists."""
    listed = {item.path for item in load.content if item.is_listing}
    named = [item for item in load.on_demand if item.is_text and item.name]
    by_name: dict[tuple[str, str], Item] = {}
    for item in sorted(named, key=lambda item: (item.path not in listed, -item.tokens)):
        by_name.setdefault((item.kind, item.name), item)
    return list(by_name.values())


def _expanded(patterns: tuple[str, ...]) -> list[str]:
    found = []
    for pattern in patterns:
        try:
            found += globs.expanded(pattern)
        except globs.GlobTooLarge:  # It is noted as a fault where the rule is read.
            continue
    return found


def _below(prefix: str, pattern: str) -> str:
    return prefix + pattern.removeprefix("./")
