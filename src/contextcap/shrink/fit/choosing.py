"""Chooses the moves that meet each limit, those that an agent misses least first."""

from collections.abc import Collection, Iterable, Iterator

from contextcap.agents.model import Load
from contextcap.agents.survey import Survey
from contextcap.shrink.fit.limits import Goal, Limit, Overage, Size
from contextcap.shrink.fit.moves import Move, SectionMoves
from contextcap.shrink.fit.need import Rank
from contextcap.shrink.fit.rewrites import DuplicateMoves, ImportMoves, scoping_moves

# Below this, an edit is not worth a reviewer's time.
_MIN_GAIN = {"token": 15, "line": 2, "byte": 80}
# A plan that only just meets a limit leaves the next edit to break it again.
_ROOM = 0.03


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
        before = self._in_files(self._chosen)
        for overage in self._targets:
            for moves in self._batches(overage, survey):
                self._take(moves, overage)
                if self._excess(overage) <= 0 and self._is_forced:
                    break
        added = [move for move in self._in_files(self._chosen) if move not in before]
        for move in sorted(added, key=lambda move: move.need, reverse=True):
            self._lighten(move)
        self.moves = _effective(self._in_files(self._chosen))
        return any(move not in before for move in self._in_files(self._chosen))

    def _excess(self, overage: Overage, room: float = 0) -> int:
        """A figure that the user gave is meant as it is, and gets no room."""
        excess = self._targets[overage] - self._saved(overage)
        return excess if self._is_forced and overage.load else excess + int(room * overage.limit)

    def _take(self, moves: list[Move], overage: Overage) -> None:
        """Each time, the move that adds least risk for the part of the excess that it removes."""
        room = _ROOM if all(move.need.rank < Rank.EVERY_TASK for move in moves) else 0
        while moves and (excess := self._excess(overage, room)) > 0:
            prices = {}
            for at, move in enumerate(moves):
                if (gain := self._gain(move, overage)) >= _MIN_GAIN[overage.unit]:
                    chosen = self._in_files([move.path])
                    risk = _risk([*chosen, move]) - _risk(chosen)
                    prices[at] = (risk / min(gain, excess), move.saving.tokens)
            if not prices:
                break
            best = moves[min(prices, key=prices.__getitem__)]
            self._choose(best.path, [*self._in_files([best.path]), best])
            moves = [moves[at] for at in prices if moves[at] is not best]

    def _lighten(self, move: Move) -> None:
        """Takes back a move that later ones made needless, or exchanges it for a lesser one."""
        # A section may have been free to move only because this import is gone.
        importers = self._in_files({rewrite.path for rewrite in move.rewrites})
        if move.kind in ("duplicate", "scope") or any(other.relocation for other in importers):
            return
        affected = [overage for overage in self._targets if move.path in overage.files]
        allowed = {
            (one, room): max(self._excess(one, room), 0) for one in affected for room in (0, _ROOM)
        }
        best = self._chosen[move.path]
        others = [other for other in best if other is not move]
        alternatives = self._sections_of(move.need.rank, move.path) if move.relocation else []
        for lesser in [None, *(one for one in alternatives if one.need < move.need)]:
            moves = [*others, lesser] if lesser else others
            self._choose(move.path, moves)
            # Room is worth neither needed text, nor a rule that could have been repeated.
            keeps_more = lesser is not None and lesser.lines == move.lines
            room = 0 if keeps_more or move.need.rank >= Rank.EVERY_TASK else _ROOM
            is_enough = all(self._excess(one, room) <= allowed[one, room] for one in affected)
            if is_enough and (lesser is None or _risk(moves) < _risk(best)):
                best = moves
        self._choose(move.path, best)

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

    def _batches(self, overage: Overage, survey: Survey) -> Iterator[list[Move]]:
        """Moves that are about as harmless as each other, the most harmless first."""
        if self._excess(overage, _ROOM) <= 0:
            return
        loaded = self._loaded(overage, survey)
        copies = self._duplicates.moves(overage, self._staying(loaded), self._in_files(loaded))
        yield list(copies)
        staying = overage._replace(files=self._staying(overage.files))
        yield list(scoping_moves(staying, self._sources))
        # A directory's own text goes before inherited text, which serves more tasks.
        parent = survey.parent_of(overage.load) if overage.load else None
        shares = [overage]
        if parent and self._is_to_blame(overage, parent):
            inherited = {item.path for item in parent.startup}
            own = tuple(path for path in overage.files if path not in inherited)
            shares.insert(0, overage._replace(files=own))
        is_given_up = overage.key in self._given_up
        for share in shares:
            yield self._imports_of(Rank.NO_TASK, share, loaded)
            yield self._imports_of(Rank.SOME_TASKS, share, loaded)
            yield [] if is_given_up else self._sections_in(Rank.SOME_TASKS, share)
        for rank in (Rank.EVERY_TASK, Rank.COMMANDS) if self._is_forced and not is_given_up else ():
            yield self._imports_of(rank, overage, loaded)
            yield self._sections_in(rank, overage)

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

    def _sections_in(self, rank: Rank, overage: Overage) -> list[Move]:
        sources = self._sources.editable(self._staying(overage.files))
        return [move for source in sources for move in self._sections_of(rank, source.path)]

    def _sections_of(self, rank: Rank, path: str) -> list[Move]:
        held = self._import_lines(path)
        moves = self._sections.moves(self._sources[path])
        return [move for move in moves if move.need.rank == rank and held.isdisjoint(move.lines)]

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


def _risk(moves: list[Move]) -> float:
    """For the moves in one file."""
    return sum(move.need.risk for move in _effective(moves))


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
    sections = set()
    for move in sorted(moves, key=lambda move: (move.path, move.lines.start, -move.saving.tokens)):
        taken = leaving.setdefault(move.path, set())
        if move.relocation is None:
            found += [move] if move.unloaded or taken.isdisjoint(move.lines) else []
        elif taken.isdisjoint(move.relocation.leaving) and (move.path, move.lines) not in sections:
            found.append(move)
            taken.update(move.relocation.leaving)
            sections.add((move.path, move.lines))
    return [move for move in found if not _has_lost_its_original(move, unloaded, leaving)]


def _has_lost_its_original(move: Move, unloaded: set[str], leaving: dict[str, set[int]]) -> bool:
    """A duplicate stays if the other copy stops loading, or leaves the file that it would name."""
    if not move.original:
        return False
    path, lines = move.original
    names_it = any(rewrite.text for rewrite in move.rewrites)
    return path in unloaded or (names_it and lines.start in leaving.get(path, ()))
