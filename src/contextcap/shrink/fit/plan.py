"""A finished plan: its steps as the agents' loaders measure them, and what it cannot do."""

from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents import Load
from contextcap.shrink.fit.model import Goal, Move, Need, Outcome
from contextcap.shrink.fit.needs import SIZE_RULES, budget_of, needs
from contextcap.shrink.fit.planner import Planner
from contextcap.shrink.fit.verification import (
    MovedConstraint,
    broken_promises,
    errors,
    moved_constraints,
)
from contextcap.survey import Survey
from contextcap.survey.scope import Scope

STEP_TITLES = {
    "duplicate": "Remove duplicates",
    "scope": "Scope rules that meant to be scoped",
    "import": "Turn imports into index entries",
    "skill": "Move procedures to skills",
    "extract": "Extract sections",
    "constraints": "Move text that holds constraints",
}


class Step(NamedTuple):
    kind: str
    moves: list[Move]
    saving: int
    """In tokens, for the load that gains most."""


class Total(NamedTuple):
    load: Load
    after: int
    budget: int


class Plan(NamedTuple):
    before: Survey
    after: Survey
    outcome: Outcome
    steps: list[Step]
    totals: list[Total]
    moved_constraints: list[MovedConstraint]
    left_alone: dict[str, str]
    """The reason, by path, which completes "<path> ..."."""
    unmet: list[Need]
    faults: list[str]
    """Promises that the plan would break. With any, it must not be applied."""
    warnings_left: int
    """Size warnings that --strict would plan for."""
    other_errors: int
    """Those that are not about size, such as a broken import."""
    unmeasured: list[str]
    """Why each file that the totals lack cannot be measured."""

    @property
    def reaches_budget(self) -> bool:
        return not any(need.load for need in self.unmet)

    @property
    def succeeds(self) -> bool:
        return not self.unmet and not self.faults and not self.unmeasured


def make_plan(survey: Survey, goal: Goal) -> Plan:
    planner = Planner(survey, goal)
    planner.run()
    moves, sources = planner.moves, planner.sources
    outcome, after = planner.preview(moves)
    loads = [
        load
        for load in Scope(survey, goal.scope).loads
        if load.directory == goal.scope
        or load.startup_tokens > budget_of(load, survey, goal)
        or any(need.unit == "byte" and need.subject == load.title for need in planner.pursued)
    ]
    strict_needs = needs(after, goal._replace(is_strict=True))
    others = [f for f in errors(after, goal.scope) if f.rule not in (*SIZE_RULES, "startup-budget")]
    unmeasured = [finding.message for finding in others if finding.rule == "file-unreadable"]
    return Plan(
        survey,
        after,
        outcome,
        list(_steps(planner)),
        [Total(x, _tokens(after, x), budget_of(x, survey, goal)) for x in loads if x.startup],
        moved_constraints(sources, survey, after, outcome),
        _left_alone(planner),
        list(planner.unmet.values()),
        list(broken_promises(sources, moves, outcome)) if moves else [],
        sum(need.key not in planner.unmet for need in strict_needs),
        len(others) - len(unmeasured),
        unmeasured,
    )


def _tokens(survey: Survey, load: Load) -> int:
    same = survey.nearest_load(load.agent, load.directory)
    return same.startup_tokens if same else 0


def _uncut(survey: Survey, load: Load) -> int:
    """With what Codex cuts off, or a saving would only make room and show as none."""
    same = survey.nearest_load(load.agent, load.directory)
    cuts = (cut for agent in survey.agents for cut in agent.notes.cuts if agent.name == load.agent)
    cut = next((cut for cut in cuts if same and cut.directory == same.directory), None)
    if same is None or cut is None:
        return _tokens(survey, load)
    library, unread = survey.library, (cut.path, *cut.later)
    read = sum(item.tokens for item in same.startup if item.path not in unread)
    return read + sum(library.count(library.open(path).text) for path in unread)


def _steps(planner: Planner) -> Iterator[Step]:
    so_far: list[Move] = []
    previous, loads = planner.before, Scope(planner.before, planner.goal.scope).loads
    for kind in STEP_TITLES:
        moves = [
            m for m in planner.moves if ("constraints" if m.moves_constraints else m.kind) == kind
        ]
        if moves:
            so_far += moves
            current = planner.preview(so_far)[1]
            saving = max(_uncut(previous, load) - _uncut(current, load) for load in loads)
            yield Step(kind, sorted(moves, key=lambda m: (m.path, m.lines.start)), saving)
            previous = current


def _left_alone(planner: Planner) -> dict[str, str]:
    """The files that count towards a limit, and that the plan could not cut."""
    reasons = {}
    sources = planner.sources
    departed = {path for move in planner.moves for path in move.departing}
    for need in planner.pursued:
        importers = (i.via for f in need.files for i in sources[f].items.values() if i.via)
        for path in dict.fromkeys((*need.files, *importers)):
            source = sources[path]
            reason = source.why_protected
            if not reason and not planner.places.folder_for(source, "extract"):
                reason = (
                    "has no folder for its details that Git would track; name one with --detail-dir"
                )
            is_in_the_way = need.key in planner.unmet and path not in departed
            if reason and source.document.text and (is_in_the_way or "generated" in reason):
                reasons[path] = reason
    return reasons
