"""Chooses the moves that meet each limit, those that an agent misses least first."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from contextcap.agents.model import Load
from contextcap.agents.survey import Survey
from contextcap.shrink.fit.limits import Goal, Limit, Overage, Size
from contextcap.shrink.fit.moves import TOPIC, Move, SectionMoves
from contextcap.shrink.fit.need import Rank
from contextcap.shrink.fit.rewrites import DuplicateMoves, ImportMoves, scoping_moves

# Below this, an edit is not worth a reviewer's time.
_MIN_GAIN = {"token": 15, "line": 2, "byte": 80}
# A subsection leaves a gap among its siblings, so it must be larger to count as a topic.
_PART_FACTOR = 1.5
_MANUAL_TOKENS = 1000
# Under a small limit, this share of it counts as a topic.
_TOPIC_SHARE = 0.1
# A plan that only just meets a limit leaves the next edit to break it again.
_ROOM = 0.05
# With this much left, the next kind of move is not worth more room.
_LITTLE_ROOM = 0.02
# What one more file and pointer cost a reader, in the tokens of `Need.loss`.
_LOSS_OF_A_FILE = 300


class _Batch(NamedTuple):
    """Moves that are about as harmless as each other."""

    moves: list[Move]
    room: float = _ROOM
    """The share of the limit that they are worth leaving free."""


class Chooser:
    """Adds to its choice each time that a preview shows limits to be still exceeded."""

    def __init__(self, sections: SectionMoves, goal: Goal, given_up: Collection[Limit]) -> None:
        self.moves: list[Move] = []
        self._sources = sections.evidence.sources
        self._sections = sections
        self._is_forced = goal.is_forced
        self._given_up = given_up
        self._duplicates = DuplicateMoves(self._sources)
        self._imports = ImportMoves(sections.evidence)
        self._chosen: dict[str, list[Move]] = {}
        self._savings: dict[str, Size] = {}
        self._targets: dict[Overage, int] = {}
        """The estimated saving at which each limit holds."""

    def choose_more(self, unmet: list[Overage], survey: Survey) -> bool:
        """`survey` and `unmet` are measured with `self.moves` made. False if none can be added."""
        self._targets = {}
        for overage in unmet:
            overage = overage._replace(files=self._sources.leaders(overage.files))
            self._targets[overage] = self._saved(overage) + overage.size - overage.limit
        added: list[tuple[Move, float]] = []
        for overage in self._targets:
            for batch in self._batches(overage, survey):
                added += [(move, batch.room) for move in self._take(batch, overage)]
                if self._excess(overage) <= 0 and self._is_forced:
                    break
        added.sort(key=lambda pair: (-pair[0].need.rank, pair[0].saving.tokens))
        for move, room in added:
            self._drop_if_needless(move, room)
        self.moves = _effective(self._in_files(self._chosen))
        return any(move in self._chosen[move.path] for move, _ in added)

    def _excess(self, overage: Overage, room: float = 0) -> int:
        """A figure that the user gave is meant as it is, and gets no room."""
        excess = self._targets[overage] - self._saved(overage)
        return excess if self._is_forced and overage.load else excess + int(room * overage.limit)

    def _take(self, batch: _Batch, overage: Overage) -> Iterator[Move]:
        """Each time, the move that loses least for the part of the excess that it removes."""
        moves = batch.moves
        while moves and (excess := self._excess(overage, batch.room)) > 0:
            prices = {}
            for at, move in enumerate(moves):
                if (gain := self._gain(move, overage)) >= _MIN_GAIN[overage.unit]:
                    has_own_file = move.relocation and not move.relocation.is_shared
                    loss = move.need.loss + (_LOSS_OF_A_FILE if has_own_file else 0)
                    prices[at] = (loss / min(gain, excess), move.saving.tokens)
            if not prices:
                break
            best = moves[min(prices, key=prices.__getitem__)]
            self._choose(best.path, [*self._in_files([best.path]), best])
            yield best
            moves = [moves[at] for at in prices if moves[at] is not best]

    def _drop_if_needless(self, move: Move, room: float) -> None:
        """Takes back a move that a later, larger one made unnecessary."""
        # A section may have been free to move only because this import is gone.
        importers = self._in_files({rewrite.path for rewrite in move.rewrites})
        if move.kind in ("duplicate", "scope") or any(other.relocation for other in importers):
            return
        affected = [overage for overage in self._targets if move.path in overage.files]
        allowed = {one: max(self._excess(one, room), 0) for one in affected}
        with_it = self._chosen[move.path]
        self._choose(move.path, [other for other in with_it if other is not move])
        if any(self._excess(one, room) > allowed[one] for one in affected):
            self._choose(move.path, with_it)

    def _choose(self, path: str, moves: list[Move]) -> None:
        self._chosen[path] = moves
        self._savings[path] = _saving(moves)

    def _in_files(self, paths: Iterable[str]) -> list[Move]:
        return [move for path in paths for move in self._chosen.get(path, ())]

    def _saved(self, overage: Overage) -> int:
        files = overage.files + overage.repeats
        return sum(self._savings[path].of(overage.unit) for path in files if path in self._savings)

    def _gain(self, move: Move, overage: Overage) -> int:
        """What it saves beyond the moves that it would take along."""
        with_it = _saving([*self._in_files([move.path]), move])
        gain = with_it.less(self._savings.get(move.path, Size()))
        return gain.of(overage.unit) * (1 + overage.repeats.count(move.path))

    def _batches(self, overage: Overage, survey: Survey) -> Iterator[_Batch]:
        """Those that an agent would miss least come first."""
        if self._excess(overage, _ROOM) <= 0:
            return
        loaded = self._loaded(overage, survey)
        copies = self._duplicates.moves(overage, self._staying(loaded), self._in_files(loaded))
        yield _Batch(list(copies))
        staying = overage._replace(files=self._staying(overage.files))
        yield _Batch(list(scoping_moves(staying, self._sources)))
        # A directory's own text goes before inherited text, which serves more tasks.
        parent = survey.parent_of(overage.load) if overage.load else None
        shares = [overage]
        if parent and self._is_to_blame(overage, parent):
            inherited = {item.path for item in parent.startup}
            own = tuple(path for path in overage.files if path not in inherited)
            shares.insert(0, overage._replace(files=own))
        for share in shares:
            yield _Batch(self._imports_of(Rank.NO_TASK, share, loaded))
            yield _Batch(self._imports_of(Rank.REFERENCE, share, loaded))
            for batch in self._sections_for_some_tasks(share):
                yield batch
                if self._excess(overage, _LITTLE_ROOM) <= 0:
                    return
        if self._is_forced and overage.key not in self._given_up:
            yield _Batch(self._sections_of(Rank.REFERENCE, overage))
            yield _Batch(self._sections_of(Rank.ONE_SUBJECT, overage))
            for rank in (Rank.EVERY_TASK, Rank.COMMANDS):
                yield _Batch(self._imports_of(rank, overage, loaded), room=0)
                yield _Batch(self._sections_of(rank, overage), room=0)

    def _sections_for_some_tasks(self, overage: Overage) -> Iterator[_Batch]:
        if overage.key in self._given_up:
            return
        reference = self._sections_of(Rank.REFERENCE, overage)
        rules = self._sections_of(Rank.ONE_SUBJECT, overage)
        harmless = [one for one in reference if one.relocation and not one.relocation.lost_orders]
        yield _Batch([move for move in harmless if _topic_share(move, overage) >= 1])
        yield _Batch([move for move in harmless if move.relocation and move.relocation.is_shared])
        # A manual on one subject is expected in a file of its own. Anything less is a sacrifice.
        others = [move for move in rules if move.saving.tokens >= _MANUAL_TOKENS]
        others += [move for move in reference if _topic_share(move, overage) >= 1]
        if self._can_pass(overage):
            others = [move for move in reference + rules if _topic_share(move, overage) >= 1 / 3]
        yield _Batch(others)

    def _can_pass(self, overage: Overage) -> bool:
        """Short rules and small parts are worth moving only if that ends the errors, or a cut."""
        failing = {subject for subject, _, _ in self._given_up}
        return self._is_forced or overage.unit == "byte" or failing.isdisjoint(overage.files)

    def _is_to_blame(self, overage: Overage, parent: Load) -> bool:
        """Whether a directory adds most of its tokens, or far more than it must lose.

        The second is not enough where an inherited file is too large by itself.
        """
        own = overage.size - parent.startup_tokens
        too_large = {one.subject for one in self._targets if one.unit == "token"}
        if any(item.path in too_large for item in parent.startup):
            return own > parent.startup_tokens
        return own > min(parent.startup_tokens, 2 * self._excess(overage))

    def _imports_of(self, rank: Rank, overage: Overage, loaded: dict[str, bool]) -> list[Move]:
        if overage.unit == "byte":
            return []
        loaded = {path: loaded[path] for path in self._staying(loaded)}
        return [move for move in self._imports.moves(overage, loaded) if move.need.rank == rank]

    def _sections_of(self, rank: Rank, overage: Overage) -> list[Move]:
        moves = []
        for source in self._sources.editable(self._staying(overage.files)):
            moves += self._sections.whole(source, rank, self._import_lines(source.path))
        return moves

    def _staying(self, files: Collection[str]) -> tuple[str, ...]:
        """Without the files that a move chosen since the last preview takes out of startup."""
        measured = {id(move) for move in self.moves if move.unloaded}
        unloaded: set[str] = set()
        for move in self._in_files(files):
            if id(move) not in measured:
                unloaded |= move.unloaded
        return tuple(path for path in files if path not in unloaded)

    def _import_lines(self, path: str) -> set[int]:
        """A section with an import stays, since the import would stop loading unannounced."""
        lines = set()
        for reference in self._sources.references.get(path, ()):
            moves = self._in_files([reference.target])
            if not any(move.kind == "import" for move in moves):
                lines.add(reference.mention.line)
        return lines

    def _loaded(self, overage: Overage, survey: Survey) -> dict[str, bool]:
        """The files that load along with the limit's, and whether only an import loads each."""
        first_loads = {}
        for load in [overage.load] if overage.load else survey.loads:
            if load.agent not in first_loads and any(i.path in overage.files for i in load.content):
                first_loads[load.agent] = load
        loaded: dict[str, bool] = {}
        for load in first_loads.values():
            for item in load.content:
                if item.is_text and item.path in self._sources.survey.files:
                    loaded[item.path] = loaded.get(item.path, True) and item.kind == "import"
        return loaded


def _topic_share(move: Move, overage: Overage) -> float:
    """1 or more for a section that is worth a file. Under a small limit, less counts as that."""
    factor = _PART_FACTOR if move.relocation and move.relocation.section.parent else 1
    enough = max(min(TOPIC.of(overage.unit), _TOPIC_SHARE * overage.limit), 1)
    share = move.saving.of(overage.unit) / enough
    if overage.unit == "line":  # Short lines make no topic, however many they are.
        share = min(share, 2 * move.saving.tokens / TOPIC.tokens)
    return share / factor


def _saving(moves: list[Move]) -> Size:
    """By estimate, for the moves in one file."""
    whole_file = [move for move in moves if move.unloaded]
    savings = [move.saving for move in whole_file[:1] or _effective(moves)]
    return Size(*map(sum, zip(*savings, strict=True)))


def _effective(moves: list[Move]) -> list[Move]:
    """Without the moves inside a section that leaves, and those that others have made wrong."""
    unloaded = {path for move in moves for path in move.unloaded}
    found: list[Move] = []
    leaving: dict[str, set[int]] = {}
    for move in sorted(moves, key=lambda move: (move.lines.start, -move.saving.lines)):
        taken = leaving.setdefault(move.path, set())
        own = move.relocation.leaving if move.relocation else move.lines
        if move.unloaded or taken.isdisjoint(own):
            found.append(move)
            taken.update(own if move.relocation else ())
    found.sort(key=lambda move: move.path)
    return [move for move in found if not _has_lost_its_original(move, unloaded, leaving)]


def _has_lost_its_original(move: Move, unloaded: set[str], leaving: dict[str, set[int]]) -> bool:
    """A duplicate stays if the other copy stops loading, or leaves the file that it would name."""
    if not move.original:
        return False
    path, lines = move.original
    names_it = any(rewrite.text for rewrite in move.rewrites)
    return path in unloaded or (names_it and lines.start in leaving.get(path, ()))
