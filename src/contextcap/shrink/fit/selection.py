"""The moves that are chosen so far, and what they save by estimate."""

from collections import Counter
from collections.abc import Iterable

from contextcap.shrink.fit.model import Move, Need, Size, Unit, holds

_MIN_TO_LIST = 3
# A heading and the two blank lines that a pointer in a list does without.
_LINES_SAVED_IN_A_LIST = 3


def listed_parents(moves: Iterable[Move]) -> dict[range, int]:
    """The sections that lose so many subsections that one list replaces their headings."""
    parents = Counter(move.relocation.section.parent.opening for move in moves if move.relocation)
    return {parent: count for parent, count in parents.items() if parent and count >= _MIN_TO_LIST}


def outermost(moves: Iterable[Move]) -> list[Move]:
    """Less those that lie inside a section that moves."""
    found: list[Move] = []
    for move in sorted(moves, key=lambda move: (move.path, move.lines.start, -move.lines.stop)):
        last = found[-1] if found else None
        is_inside = last and last.path == move.path and holds(last.lines, move.lines)
        if not (last and last.relocation and is_inside):
            found.append(move)
    return found


class Selection:
    def __init__(self) -> None:
        self._by_file: dict[str, list[Move]] = {}
        self._savings: dict[str, Size] = {}

    def add(self, move: Move) -> None:
        self._by_file.setdefault(move.path, []).append(move)
        self._savings.pop(move.path, None)

    def remove(self, move: Move) -> None:
        self._by_file[move.path] = [one for one in self._by_file[move.path] if one is not move]
        self._savings.pop(move.path, None)

    def in_files(self, paths: Iterable[str]) -> list[Move]:
        return [move for path in paths for move in self._by_file.get(path, ())]

    def everything(self) -> list[Move]:
        return self.in_files(self._by_file)

    def effective(self) -> list[Move]:
        """A subsection leaves with its section. A copy stays once the other no longer loads."""
        departed = {path for move in self.everything() for path in move.departing}
        moves = []
        for chosen in self._by_file.values():
            moves += outermost(move for move in chosen if move.relocation)
            for move in chosen:
                is_last_copy = move.original and move.original[0] in departed
                if not move.relocation and not is_last_copy:
                    moves.append(move)
        return moves

    def saved(self, need: Need) -> int:
        return sum(self._saving_in(path).of(need.unit) for path in need.files + need.repeats)

    def gain(self, move: Move, need: Need) -> int:
        """What it saves beyond the moves that it would take along."""
        return self._gain_once(move, need.unit) * (1 + need.repeats.count(move.path))

    def _gain_once(self, move: Move, unit: Unit) -> int:
        chosen = self._by_file.get(move.path, [])
        saving = move.saving.of(unit)
        if move.departing:
            return saving - self._saving_in(move.path).of(unit)
        if not move.relocation:
            return saving
        if any(other.relocation and holds(other.lines, move.lines) for other in chosen):
            return 0
        inner = [other for other in chosen if holds(move.lines, other.lines)]
        return saving - _saving_of(inner).of(unit)

    def _saving_in(self, path: str) -> Size:
        if path not in self._savings:
            self._savings[path] = _saving_of(self._by_file.get(path, []))
        return self._savings[path]


def _saving_of(moves: list[Move]) -> Size:
    for move in moves:
        if move.departing:
            return move.saving
    outer = outermost(moves)
    total = Size()
    for move in outer:
        total = total.plus(move.saving)
    for count in listed_parents(outer).values():
        total = total.plus(Size(lines=_LINES_SAVED_IN_A_LIST * count))
    return total
