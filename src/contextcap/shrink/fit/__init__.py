"""Plans the edits that bring context under its limits. The modules read in this order:

- limits: what is over which limit
- sources: the files that may be edited
- sections: the sections that can move
- activity: what is done in the repository
- commands, places, objections, need: what each section gives and says, and so which tasks need it
- homes: where each would go
- reminders, moves: what stays of a section that goes, and those moves
- rewrites: the other ways to save tokens
- choosing: which moves to make
- edits: the files' new text
- preview: whether the result meets the limits and loses nothing
"""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from contextcap.agents.cut_off import cut_of
from contextcap.agents.mirrors import mirrors
from contextcap.agents.survey import Scope, Survey, every_agent
from contextcap.repo.tracking import Tracking
from contextcap.results.fit import Edit, FitResult, LeftAlone, Load, Outcome, Step, Unmet
from contextcap.shrink.fit.activity import Activity
from contextcap.shrink.fit.choosing import Chooser
from contextcap.shrink.fit.edits import EditedFiles, apply_moves
from contextcap.shrink.fit.homes import Homes
from contextcap.shrink.fit.limits import Goal, Limit, Overage, budget_of, is_token_limit, overages
from contextcap.shrink.fit.moves import Move, SectionMoves
from contextcap.shrink.fit.need import Evidence, Rank
from contextcap.shrink.fit.preview import Preview
from contextcap.shrink.fit.sources import Source, Sources, why_derived
from contextcap.wording import counted, listed

SCHEMA_VERSION = 1
# In the order of the report.
STEP_TITLES = {
    "duplicate": "Remove duplicates",
    "scope": "Scope rules that meant to be scoped",
    "import": "Turn imports into pointers",
    "rule": "Move sections to scoped rules",
    "skill": "Move procedures to skills",
    "extract": "Move sections to documents",
    "constraints": "Move text that every task needs, since --budget asks for more",
}
# Nobody reviews more than this in one change: it calls for a rewrite.
_MAX_CUT_FILES = 3
_MAX_NEW_FILES = 12
# A plan with more risk than this nearly always moves something that should have stayed.
_MAX_RISK = 7
_NEEDED = "the moves that `fit` takes to be safe are not enough; with --budget it makes more"


class Plan(NamedTuple):
    overages: list[Overage]
    """The limits that are exceeded before any edit."""
    sections: SectionMoves
    preview: Preview
    given_up: dict[Limit, Unmet]
    """The limits that no good plan meets."""


def make_plan(survey: Survey, goal: Goal, tracking: Tracking, activity: Activity) -> Plan:
    """`survey` has the agents whose limits must hold.

    A limit that cannot be met well is given up, and the plan is made again. No section moves for
    such a limit, since to cut a file helps nobody if its error stays.
    """
    sources = Sources(_with_every_agent_in_use(survey), goal.kept_headings, tracking)
    sources.require_kept_headings()
    evidence = Evidence(sources, activity)
    homes = Homes(sources, goal.detail_folder)
    start = Preview(survey, goal, sources, [], EditedFiles({}, {}, [], {}, []))
    sections = SectionMoves(evidence, homes, goal, ruled_out=set())
    given_up: dict[Limit, Unmet] = {}
    while True:
        preview = _preview_of_moves(start, sections, given_up)
        wanted = [overage for overage in start.unmet if overage.key not in given_up]
        if harmful := preview.harmful_homes():
            sections = SectionMoves(evidence, homes, goal, sections.ruled_out | harmful)
        elif missed := dict(_out_of_reach(preview, sections, given_up)):
            given_up |= missed
        elif scattering := dict(_not_worth_it(wanted, preview)):
            given_up |= scattering
        else:
            return Plan(start.unmet, sections, preview, given_up)


def _preview_of_moves(
    start: Preview, sections: SectionMoves, given_up: Collection[Limit]
) -> Preview:
    """Moves are chosen by estimate. That is close, so a second round is rare and small."""
    chooser = Chooser(sections, start.goal, given_up)
    preview = start
    while not preview.loads_moved_text() and chooser.choose_more(preview.unmet, preview.after):
        edits = apply_moves(chooser.moves, sections.evidence, sections.homes)
        preview = Preview(start.before, start.goal, start.sources, chooser.moves, edits)
    return preview


def _out_of_reach(
    preview: Preview, sections: SectionMoves, given_up: Collection[Limit]
) -> Iterator[tuple[Limit, Unmet]]:
    """A budget that the user gave is never given up: the plan goes as far as it can."""
    is_forced = preview.goal.is_forced
    for overage in preview.unmet:
        if overage.key in given_up or (is_forced and overage.load):
            continue
        files = preview.sources.editable(preview.sources.leaders(overage.files))
        moves = (move for source in files for move in sections.moves(source))
        home_of = preview.edits.line_homes
        left = (m for m in moves if m.path not in home_of or home_of[m.path](m.lines[-1]) == m.path)
        is_refused = not is_forced and any(move.saving.of(overage.unit) > 0 for move in left)
        yield overage.key, _unmet(overage, _NEEDED if is_refused else None)


def _not_worth_it(wanted: list[Overage], preview: Preview) -> Iterator[tuple[Limit, Unmet]]:
    """Where the plan is too large: launches in subdirectories go first, and files' limits last."""
    new_files = preview.edits.new_files
    cut, added = len({old for old, _ in new_files}), len(set(new_files.values()))
    is_large = cut > _MAX_CUT_FILES or added > _MAX_NEW_FILES
    is_risky = sum(move.need.risk for move in preview.moves if move.relocation) > _MAX_RISK
    if preview.goal.is_forced or not (is_large or is_risky):
        return
    loads = [overage for overage in wanted if overage.load]
    reason = f"its plan would cut {counted(cut, 'file')} into {counted(added, 'new one')}"
    reason = reason if is_large else _NEEDED
    inner = [one for one in loads if one.load and one.load.directory != preview.goal.scope]
    furthest = [max(wanted, key=lambda one: one.size / one.limit)] if wanted else []
    for overage in inner or loads or (wanted if cut > _MAX_CUT_FILES else furthest):
        yield overage.key, _unmet(overage, reason)


def _with_every_agent_in_use(survey: Survey) -> Survey:
    chosen = {agent.name for agent in survey.agents}
    in_use = {agent.name for agent in every_agent(survey.library, survey.config) if agent.is_used()}
    if in_use <= chosen:
        return survey
    return Survey(survey.library, survey.config, in_use | chosen)


def as_result(plan: Plan) -> FitResult:
    """The plan as it is reported, not yet written."""
    preview = plan.preview
    faults = preview.faults()
    errors = preview.other_errors()
    unmeasured = [error.message for error in errors if error.rule == "file-unreadable"]
    under_strict = overages(preview.after, preview.goal._replace(is_strict=True))
    return FitResult(
        schema_version=SCHEMA_VERSION,
        tokenizer=preview.before.config.tokenizer,
        success=not (preview.unmet or faults or unmeasured or any(map(is_token_limit, errors))),
        written=False,
        loads=list(_loads(plan)),
        steps=list(_steps(preview)),
        moved_constraints=preview.moved_constraints(),
        cross_references=preview.edits.cross_references,
        left_alone=list(_left_alone(plan)),
        unmet=[_as_given_up(overage, plan) for overage in preview.unmet],
        faults=faults,
        unmeasured=unmeasured,
        files=list(preview.edits.files),
        diff=preview.diff(),
        is_forced=preview.goal.is_forced,
        relinked=preview.edits.relinked,
        outcomes=list(_outcomes(plan)),
        other_errors=[
            f"{one.rule} in {one.path}" for one in errors if one.rule != "file-unreadable"
        ],
        size_warnings=len(under_strict) - len(preview.unmet),
    )


def _loads(plan: Plan) -> Iterator[Load]:
    """Those of the scope's own directory, and any other that was over a limit."""
    before, after, goal = plan.preview.before, plan.preview.after, plan.preview.goal
    over = {one.subject for one in plan.overages if one.load or one.unit == "byte"}
    for load in Scope(before, goal.scope).loads:
        if load.startup and (load.directory == goal.scope or load.title in over):
            later = after.nearest_load(load.agent, load.directory)
            yield Load(
                agent=load.agent,
                directory=load.directory,
                budget=budget_of(load, before, goal),
                tokens_before=load.startup_tokens,
                tokens_after=later.startup_tokens if later else 0,
                title=load.title,
                is_cut_off=bool(later and cut_of(after.agent(load.agent), later)),
            )


def _outcomes(plan: Plan) -> Iterator[Outcome]:
    """For each limit on a file or on bytes that was exceeded."""
    preview = plan.preview
    unmet = {overage.key: overage for overage in preview.unmet}
    unloaded = {path for move in preview.moves for path in move.unloaded}
    for overage in plan.overages:
        if overage.load:
            continue
        after: int | None
        if overage.key in unmet:
            after = unmet[overage.key].size
        elif overage.subject in unloaded:
            after = None
        else:
            after = preview.size_of(overage)
        yield Outcome(
            subject=overage.subject,
            unit=overage.unit,
            limit=overage.limit,
            before=overage.size,
            after=after,
        )


def _steps(preview: Preview) -> Iterator[Step]:
    """Text that an agent cuts off moves up into the room that a step frees, so saves nothing."""
    before, after = preview.before, preview.after
    freed = sum(move.saving.tokens for move in preview.moves)
    loads = Scope(before, preview.goal.scope).loads
    saved = freed
    if any(cut_of(before.agent(load.agent), load) for load in loads):
        pairs = ((load, after.nearest_load(load.agent, load.directory)) for load in loads)
        saved = max(old.startup_tokens - (new.startup_tokens if new else 0) for old, new in pairs)
    by_kind: dict[str, list[Move]] = {kind: [] for kind in STEP_TITLES}
    for move in sorted(preview.moves, key=lambda move: (move.path, move.lines.start)):
        by_kind["constraints" if move.need.rank >= Rank.EVERY_TASK else move.kind].append(move)
    for kind, moves in by_kind.items():
        if moves:
            edits = [_edit(move, preview.edits) for move in moves]
            tokens = sum(move.saving.tokens for move in moves)
            yield Step(kind=kind, saving=tokens * saved // max(freed, 1), edits=edits)


def _edit(move: Move, edits: EditedFiles) -> Edit:
    new_files = []
    if move.relocation:
        new_files = [edits.new_files[move.path, move.lines]]
    last = f"-{move.lines[-1]}" if len(move.lines) > 1 else ""
    place = f"{move.path}:{move.lines.start}{last}"
    if move.original:
        what = f'{place} repeats {move.original[0]}:{move.original[1].start}: "{move.title}"'
    elif move.kind == "scope":
        what = f"{move.path} loads only for {move.title}"
    elif move.kind == "import":
        importers = listed(dict.fromkeys(rewrite.path for rewrite in move.rewrites))
        what = f"{move.path} is named, not imported, in {importers}"
    else:
        title = f' "{move.title}"' if move.title else ""
        what = f"{place}{title} -> {new_files[0]}"
        if move.relocation and move.relocation.staying:
            kept = listed(f'"{section.title}"' for section in move.relocation.staying)
            what += f", without {kept}"
    return Edit(
        kind=move.kind,
        path=move.path,
        line=move.lines.start,
        new_files=new_files,
        description=f"{what} (about {counted(move.saving.tokens, 'token')})",
    )


def _as_given_up(overage: Overage, plan: Plan) -> Unmet:
    """With the smallest size that any good moves could have reached."""
    tried = plan.given_up.get(overage.key)
    if tried is None:
        return _unmet(overage, None)
    return _unmet(overage._replace(size=min(overage.size, tried.closest)), tried.refusal)


def _unmet(overage: Overage, refusal: str | None) -> Unmet:
    remains: Counter[str] = Counter()
    for item in overage.load.content if overage.load else ():
        if item.is_text:
            remains[item.path] += item.tokens
        else:
            remains["MCP tools" if item.kind == "mcp" else "listings"] += item.tokens
    return Unmet(
        subject=overage.subject,
        unit=overage.unit,
        limit=overage.limit,
        closest=overage.size,
        refusal=refusal,
        agent=overage.load.agent if overage.load else None,
        remains=remains.most_common(),
    )


def _left_alone(plan: Plan) -> Iterator[LeftAlone]:
    """The files that stand in the way of a limit, and generated files or copies that stay."""
    sources = plan.preview.sources
    known = sources.survey.documents
    in_the_way = {path for unmet in plan.preview.unmet for path in unmet.files if path in known}
    for path in list(in_the_way):
        in_the_way.update(item.via for item in sources[path].items.values() if item.via)
    concerned = {path for overage in plan.overages for path in overage.files if path in known}
    for path in plan.preview.edits.files:
        concerned.update(mirrors(sources.survey, path))
    for path in sorted(in_the_way | (concerned - plan.preview.edits.files.keys())):
        source = sources[path]
        if path in in_the_way:
            reason = source.why_protected or _why_nothing_moves(source, plan)
        else:
            reason = why_derived(sources.survey, source.document)
        importers = sorted({item.via for item in source.items.values() if item.via})
        if reason and importers and source.why_protected and path in in_the_way:
            reason += f"; it loads only while an `@` in {listed(importers)} imports it"
        if reason and source.document.text:
            yield LeftAlone(path=path, reason=reason)


def _why_nothing_moves(source: Source, plan: Plan) -> str | None:
    sources = plan.preview.sources
    needs = plan.sections.evidence[source]
    if not plan.sections.homes.detail_folder(needs):
        return (
            "has no folder for its details that Git would track and that holds no other "
            "documents; name one with --detail-dir"
        )
    if held := source.pins.kept | source.pins.marked:
        tokens = sources.measure([source.line(line) for line in sorted(held)]).tokens
        return f"has {counted(tokens, 'token')} that are pinned, from line {min(held)}"
    if not needs.sections and not sources.imports(source.path):
        return "has no headings, and only whole sections move"
    return None
