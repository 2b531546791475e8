"""Picks, among moves of one kind, the few that cover an excess at the least cost."""

from typing import NamedTuple

from contextcap.shrink.fit.model import Move, Unit

# Below this, an edit is not worth a reviewer's time.
_MIN_GAIN = {"token": 20, "line": 2, "byte": 80}


_COST_OF_AN_EDIT = 1
# A section that has lost this share of its lines may as well leave whole.
_MOSTLY_GONE = 0.75


class _Option(NamedTuple):
    move: Move
    gain: int
    cost: float
    superseded: list[Move]


def with_more(
    chosen: list[Move], candidates: list[Move], unit: Unit, excess: int
) -> list[Move] | None:
    """`chosen` with some candidates added, or None if none of them helps."""
    taken = _Taken(chosen)
    options = [option for move in candidates if (option := taken.option(move, unit))]
    options.sort(key=lambda option: (option.cost + _COST_OF_AN_EDIT) / option.gain)
    picked: list[_Option] = []
    busy: set[tuple[str, int]] = set()

    def is_free(option: _Option) -> bool:
        return busy.isdisjoint(_places(option.move))

    for at, option in enumerate(options):
        if excess <= 0 or not is_free(option):
            continue
        if option.gain >= excess:
            enough = (other for other in options[at:] if other.gain >= excess and is_free(other))
            option = min(enough, key=lambda other: (round(other.cost), other.gain))
        picked.append(option)
        busy |= _places(option.move)
        excess -= option.gain
    for option in sorted(picked, key=lambda option: -option.cost):
        if excess + option.gain <= 0:  # A later pick turned out to cover its share too.
            picked.remove(option)
            excess += option.gain
    return _with(chosen, picked) if picked else None


def with_parts_joined(chosen: list[Move], candidates: list[Move]) -> list[Move]:
    """`chosen` with one move for each section whose parts nearly all leave anyway."""
    taken = _Taken(chosen)
    picked: list[_Option] = []
    busy: set[tuple[str, int]] = set()
    for move in sorted(candidates, key=lambda move: -len(move.lines)):
        is_section = move.piece and move.piece.shape == "section"
        option = taken.option(move, "token") if is_section else None
        if option and option.cost <= _COST_OF_AN_EDIT and busy.isdisjoint(_places(move)):
            gone = sum(len(part.lines) for part in option.superseded)
            if len(option.superseded) > 1 and gone >= _MOSTLY_GONE * len(move.lines):
                picked.append(option)
                busy |= _places(move)
    return _with(chosen, picked)


def _with(chosen: list[Move], picked: list[_Option]) -> list[Move]:
    superseded = {id(move) for option in picked for move in option.superseded}
    return [m for m in chosen if id(m) not in superseded] + [option.move for option in picked]


def _places(move: Move) -> set[tuple[str, int]]:
    if move.departing:
        return {(path, 0) for path in move.departing}
    return {(move.path, line) for line in move.lines}


class _Taken:
    def __init__(self, chosen: list[Move]) -> None:
        self._by_line: dict[tuple[str, int], list[Move]] = {}
        self._by_file = {(move.kind, move.path): move for move in chosen if move.departing}
        for move in chosen:
            for place in () if move.departing else _places(move):
                self._by_line.setdefault(place, []).append(move)

    def option(self, move: Move, unit: Unit) -> _Option | None:
        """What `move` adds to the moves so far, unless it clashes with one."""
        if move.departing:
            earlier = self._by_file.get((move.kind, move.path))
            inner = [earlier] if earlier and earlier.title == move.title else []
            superseded = inner
        else:
            touched = (m for place in sorted(_places(move)) for m in self._by_line.get(place, ()))
            inner = list({id(other): other for other in touched}.values())
            if not all(_can_hold(move, other) for other in inner):
                return None
            superseded = [m for m in inner if m.kind == "extract" or m.lines == move.lines]
        outermost = _outermost(inner)
        gain = move.saving.of(unit) - sum(other.saving.of(unit) for other in outermost)
        is_upgrade = any(other.lines == move.lines for other in superseded)
        if gain < (1 if is_upgrade else _MIN_GAIN[unit]):
            return None
        return _Option(move, gain, max(move.cost - sum(m.cost for m in outermost), 0), superseded)


def _can_hold(outer: Move, inner: Move) -> bool:
    is_inside = outer.lines.start <= inner.lines.start and inner.lines.stop <= outer.lines.stop
    if outer.lines == inner.lines and inner.kind != "extract":
        return False
    return is_inside and bool(outer.piece) and (outer.kind == "extract" or not inner.piece)


def _outermost(moves: list[Move]) -> list[Move]:
    found: list[Move] = []
    for move in sorted(moves, key=lambda move: (move.lines.start, -move.lines.stop)):
        if not found or move.lines.start >= found[-1].lines.stop:
            found.append(move)
    return found
