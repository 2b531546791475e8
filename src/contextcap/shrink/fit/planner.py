"""Adds the least disruptive moves that are left, and measures again, until every limit holds."""

from collections.abc import Iterator

from contextcap.gate.session import survey_another
from contextcap.shrink.fit.choosing import with_more, with_parts_joined
from contextcap.shrink.fit.copies import Copies
from contextcap.shrink.fit.imports import Imports
from contextcap.shrink.fit.model import Goal, Move, Need, Outcome
from contextcap.shrink.fit.needs import needs
from contextcap.shrink.fit.places import Places
from contextcap.shrink.fit.rendering import render
from contextcap.shrink.fit.scoping import scoping_moves
from contextcap.shrink.fit.sections import SectionMoves, section_moves
from contextcap.shrink.fit.source import Sources
from contextcap.survey import Survey
from contextcap.survey.survey import every_agent

# Each trial measures the whole repository again.
_MAX_UNDO_TRIALS = 30


class Planner:
    def __init__(self, survey: Survey, goal: Goal) -> None:
        """`survey` has the agents whose limits must hold."""
        self.before = self.after = survey
        self.goal = goal
        everyone = every_agent(survey.library, survey.config)
        in_use = [agent.name for agent in everyone if agent.is_used()]
        chosen = [agent.name for agent in survey.agents]
        self.sources = Sources(Survey(survey.library, survey.config, [*in_use, *chosen]))
        self.places = Places(self.sources, chosen, goal.detail_folder)
        self.moves: list[Move] = []
        self.needs = needs(survey, goal)
        self.pursued: list[Need] = []
        self.unmet: dict[tuple[str, str, bool], Need] = {}
        """Each at the smallest size that any plan gives it."""
        self._may_move_descriptions = self._may_move_commands = False
        self._copies = Copies(self.sources)
        self._imports = Imports(self.sources)
        self._sections: dict[str, SectionMoves] = {}

    def run(self) -> None:
        """Constraints move only if no plan can do without that, and commands last of all."""
        self._pursue_all()
        if self.unmet:
            self._may_move_descriptions = True
            self._sections.clear()
            self._start_again()
        if self.unmet:
            self._may_move_commands = True
            self._start_again()
        if not self.needs:
            self._tidy()
        # Work on a later limit may have brought an earlier one closer, or met it.
        current = {need.key: need for need in self.needs}
        self.unmet = {
            key: need if need.load is None and need.size < now.size else now
            for key, need in self.unmet.items()
            if (now := current.get(key))
        }

    def preview(self, moves: list[Move]) -> tuple[Outcome, Survey]:
        outcome = render(moves, self.sources, self.places)
        return outcome, survey_another(self.before, self.before.repository.edited(outcome.files))

    def _start_again(self) -> None:
        self.unmet = {}
        self._adopt([])
        self._pursue_all()

    def _is_allowed(self, move: Move) -> bool:
        return self._may_move_commands or move.repeats_constraints or not move.moves_constraints

    def _pursue_all(self) -> None:
        while need := next((need for need in self.needs if need.key not in self.unmet), None):
            self.pursued.append(need)
            self._pursue(need)

    def _pursue(self, need: Need) -> None:
        at_start = self.moves
        while moves := self._next_moves(need):
            self._adopt(moves)
            remaining = next((other for other in self.needs if other.key == need.key), None)
            if remaining is None:
                return
            need = remaining
        self.unmet[need.key] = need
        if need.load is None and self.moves is not at_start:
            self._adopt(at_start)  # Emptying a file helps nobody if its error stays.

    def _tidy(self) -> None:
        """Joins the parts of sections that left piecemeal, and undoes what proved needless."""
        files = self._sections.values()
        whole = [m for f in files for m in (*f.reference, *f.reference_with_rules, *f.guidance)]
        self._adopt_if_enough(with_parts_joined(self.moves, list(filter(self._is_allowed, whole))))
        extractions = [move for move in self.moves if move.kind == "extract"]
        extractions.sort(key=lambda move: -(move.cost + 1) / max(move.saving.tokens, 1))
        for move in extractions[:_MAX_UNDO_TRIALS]:
            self._adopt_if_enough([other for other in self.moves if other is not move])

    def _adopt_if_enough(self, moves: list[Move]) -> None:
        after = self.preview(moves)[1]
        if not needs(after, self.goal):
            self.moves, self.after = moves, after

    def _adopt(self, moves: list[Move]) -> None:
        # A copy must stay once the file with the other copy no longer loads.
        departed = {path for move in moves for path in move.departing}
        self.moves = [m for m in moves if not (m.original and m.original[0] in departed)]
        self.after = self.preview(self.moves)[1]
        self.needs = needs(self.after, self.goal)

    def _next_moves(self, need: Need) -> list[Move] | None:
        for candidates in self._rounds(need):
            allowed = list(filter(self._is_allowed, candidates))
            if moves := with_more(self.moves, allowed, need.unit, need.size - need.limit):
                return moves
        return None

    def _rounds(self, need: Need) -> Iterator[list[Move]]:
        """Candidates by kind. A directory that is mostly to blame gives up its own text first."""
        parent = self.after.parent_of(need.load) if need.load else None
        if parent and 2 * parent.startup_tokens < need.size:
            inherited = {item.path for item in parent.startup}
            own = tuple(path for path in need.files if path not in inherited)
            yield from self._kinds(need._replace(files=own), with_guidance=False)
        yield from self._kinds(need, with_guidance=True)

    def _kinds(self, need: Need, *, with_guidance: bool) -> Iterator[list[Move]]:
        loaded = self._loaded(need)
        departed = {path for move in self.moves for path in move.departing}
        staying = [path for path in loaded if path not in departed]
        copies = self._copies.moves(need, staying, self.moves)
        yield [move for move in copies if move.original and move.original[0] not in departed]
        yield list(scoping_moves(need, self.sources))
        imports = [] if need.unit == "byte" else list(self._imports.moves(need, loaded, self.moves))
        yield [move for move, is_guidance in imports if not (is_guidance or move.moves_constraints)]
        sections = [self._sections_of(source.path) for source in self.sources.editable(need.files)]
        yield [move for file in sections for move in file.skills]
        yield [move for file in sections for move in file.reference]
        yield [move for file in sections for move in file.reference_with_rules]
        yield [move for file in sections for move in file.merged_reference]
        if not with_guidance:
            return
        last = [move for move, _ in imports] + self._imports.without_rules(need, self.moves)
        yield last + [move for file in sections for move in file.guidance]
        # Not for a startup budget: a file that is one pointer meets any, and instructs nobody.
        if need.load is None:
            yield [move for file in sections for move in file.everything]

    def _loaded(self, need: Need) -> dict[str, bool]:
        """The files that load along with the need's, and whether only an import loads each."""
        loads = [need.load] if need.load else self.after.loads
        first = {
            load.agent: load
            for load in reversed(loads)
            if any(item.path in need.files for item in load.startup)
        }
        loaded: dict[str, bool] = {}
        for item in (item for load in first.values() for item in load.startup):
            if item.is_text and item.path in self.sources.survey.files:
                loaded[item.path] = loaded.get(item.path, True) and item.kind == "import"
        return loaded

    def _sections_of(self, path: str) -> SectionMoves:
        if path not in self._sections:
            self._sections[path] = section_moves(
                self.sources[path],
                self.sources,
                self.places,
                keeps_descriptions=not self._may_move_descriptions,
            )
        return self._sections[path]
