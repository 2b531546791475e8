from collections.abc import Iterator
from itertools import combinations

from contextcap.agents.model import Load
from contextcap.agents.provenance import is_outside_context
from contextcap.agents.renames import pieces_of, similarity
from contextcap.agents.survey import Scope, Survey
from contextcap.agents.triggers import FILE, Trigger
from contextcap.agents.wording import step
from contextcap.repo import paths
from contextcap.results import check as results
from contextcap.rules.rule import (
    ERROR,
    WARNING,
    WHOLE_FILE,
    Context,
    Finding,
    Related,
    Rule,
    grouped,
)
from contextcap.rules.size import OTHER, BudgetUse, Size, SizeRule
from contextcap.wording import counted

DOCUMENTATION = """\
One step, such as touching a file or using a skill, loads several files that are too large together.
Each agent gets one finding, for its costliest step from the root. Below `fail`, a step that is nine
tenths one file is left to `file-budget`.

Narrow the rules' patterns, keep one copy of each, and only name reference material. The limits are
`budgets.trigger`; `overrides` matches a step's largest file. A baseline holds each skill, command
and subagent, the costliest touch, and all oversized touches together.
"""

_PARTS_SHOWN = 5
_MOSTLY_ONE_FILE = 0.9
_SAME_TEXT = 0.7

_ADVICE = {
    FILE: "Narrow the rules' patterns, or move what few tasks need to a linked document",
    "subagent": "Preload fewer skills, or shorten the largest parts",
}
_ADVICE_ON_ATTACHING = "Name a file without the `@`, so that it is read only when it is needed"


def check(context: Context) -> Iterator[Finding]:
    for load, overruns in _overruns(context.survey):
        costliest, *others = overruns
        yield _finding(context, load, costliest, len(others))


def every_overrun(context: Context) -> Iterator[Finding]:
    """The costliest touch, and each other step. Any may lead once a costlier one is accepted."""
    for load, overruns in _overruns(context.survey):
        for costliest, *_ in grouped(overruns, _subject).values():
            yield _finding(context, load, costliest, len(overruns) - 1)
        touches = [trigger for trigger in overruns if trigger.kind == FILE]
        failing = [touch for touch in touches if _use(context.survey, touch).severity == ERROR]
        for level, over in (("fail", failing), ("warn", touches)):
            if len(over) > 1:
                yield _all_touches(context, load, over, level)


def _all_touches(context: Context, load: Load, touches: list[Trigger], level: str) -> Finding:
    """Their sum. The ceiling of the costliest touch alone would cover any cheaper ones."""
    tokens = {part.path: part.tokens for touch in touches for part in touch.parts}
    total = sum(tokens.values())
    comparison = context.comparison
    edited = [one for one in touches if comparison and comparison.is_edited(_blamed(context, one))]
    finding = _finding(context, load, (edited or touches)[-1], len(touches) - 1)
    return finding._replace(
        severity=ERROR if level == "fail" else WARNING,
        message=f"{finding.message}; the files of those touches have {total:,} tokens in all",
        subject=f"touches over {level}",
        cause="",
        size=finding.size._replace(amounts={load.agent: total}, cost=0),
    )


def reaches(scope: Scope, finding: results.Finding) -> bool:
    return finding.path in scope.loaded_paths


def _overruns(survey: Survey) -> Iterator[tuple[Load, list[Trigger]]]:
    """The worst comes first."""
    config = survey.config
    budgets = [config.defaults.trigger, *(config.for_path(path).trigger for path in survey.files)]
    lowest = min(limit for budget in budgets for limit in budget if limit is not None)
    for agent in survey.agents:
        root = agent.loads[0]
        over = [one for one in agent.triggers.over(root, lowest) if _is_over(survey, one)]
        if over:
            yield root, sorted(over, key=lambda trigger: _use(survey, trigger).severity != ERROR)


def _use(survey: Survey, trigger: Trigger) -> BudgetUse:
    return BudgetUse.at(trigger.parts[0].path, survey.config, "trigger", trigger.tokens)


def _is_over(survey: Survey, trigger: Trigger) -> bool:
    largest, *others = trigger.parts
    severity = _use(survey, trigger).severity
    if not severity or not others:
        return False
    if severity == ERROR:
        return True
    is_one_file = largest.tokens > _MOSTLY_ONE_FILE * trigger.content_tokens
    if is_one_file and not any(part.cut for part in trigger.parts):
        return False
    # Only the costliest step is reported. If that were a template's, the gate would drop the
    # warning, and a real step behind it would go unreported.
    return not is_outside_context(survey, largest.path)


def _subject(trigger: Trigger) -> str:
    """All touches share one baseline entry, since the file that names a touch may be deleted."""
    return FILE if trigger.kind == FILE else f"{trigger.kind} {trigger.name}"


def _finding(context: Context, load: Load, trigger: Trigger, others: int) -> Finding:
    survey = context.survey
    use = _use(survey, trigger)
    largest = trigger.parts[0]
    repeats = _repeats(survey, trigger)

    message = f"for {load.agent_title}, {step(trigger.kind, trigger.name)} loads {use.overage}"
    message += f", from {counted(len(trigger.parts), 'file')}"
    if repeats:
        message += f"; it gets {counted(len(repeats), 'text')} twice"
    if any(part.cut for part in trigger.parts):
        message += "; some of it is cut off"
    if others:
        message += f"; {counted(others, 'other step')} {'is' if others == 1 else 'are'} over too"
    advice = _ADVICE.get(trigger.kind, _ADVICE_ON_ATTACHING)
    if repeats:
        advice = f"Keep one copy of each text where {load.agent_title} looks. {advice}"
    return Finding(
        use.severity,
        _blamed(context, trigger),
        WHOLE_FILE,
        message,
        f"{advice}. Or raise {use.setting}.",
        related=_parts(load, trigger, repeats),
        agents=(load.agent,),
        subject=_subject(trigger),
        cause=use.cause(largest.path, largest.tokens),
        size=Size({load.agent: trigger.content_tokens}, use.cost, paths.ROOT),
    )


def _blamed(context: Context, trigger: Trigger) -> str:
    """The largest part or, in a change, the largest that was edited."""
    candidates = [part.path for part in trigger.parts]
    if context.comparison:
        return next(filter(context.comparison.is_edited, candidates), candidates[0])
    return candidates[0]


def _repeats(survey: Survey, trigger: Trigger) -> dict[int, str]:
    """By the index of a part, the path of an earlier one that has much the same text."""
    pieces = []
    for part in trigger.parts:
        pieces.append(pieces_of(survey.library.open(part.path).body.split("\n")))
    repeats: dict[int, str] = {}
    for earlier, later in combinations(range(len(pieces)), 2):
        if pieces[later] and similarity(pieces[earlier], pieces[later]) >= _SAME_TEXT:
            repeats.setdefault(later, trigger.parts[earlier].path)
    return repeats


def _parts(load: Load, trigger: Trigger, repeats: dict[int, str]) -> tuple[Related, ...]:
    """The largest few, and then a few more that are repeated or cut off."""
    plain, remarkable = [], []
    for index, part in enumerate(trigger.parts):
        remarks = [counted(part.tokens, "token")]
        if original := repeats.get(index):
            remarks.append("a second time" if original == part.path else f"a copy of {original}")
        if part.cut:
            remarks.append(f"and {load.agent_title} {part.cut}")
        related = Related(part.path, 1, ", ".join(remarks))
        if index < _PARTS_SHOWN:
            plain.append(related)
        elif len(remarks) > 1:
            remarkable.append(related)
    return (*plain, *remarkable[:_PARTS_SHOWN])


RULE = Rule(
    id="trigger-budget",
    summary="One step loads too much at once, from several files.",
    default="warning over 12,000 tokens; error at a configured `fail`",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(OTHER, every_overrun=every_overrun, reaches=reaches),
)
