"""One check, from a survey to a result."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from contextcap.agents.survey import Scope, Survey
from contextcap.gate import ceilings, grouping, templates
from contextcap.gate.base import Base, open_base
from contextcap.gate.baseline import Baseline
from contextcap.gate.baseline_file import baseline_in_force
from contextcap.gate.change import BranchChange, Change, NextCommit, StagedFiles
from contextcap.gate.findings import (
    as_in_compliance,
    choose_rules,
    collect,
    concerns,
    every_overrun,
)
from contextcap.gate.options import Options
from contextcap.gate.ratchet import Ratchet
from contextcap.gate.renames import Renames
from contextcap.gate.result import Result
from contextcap.repo import Location, paths
from contextcap.results.check import Finding
from contextcap.rules.rule import CHANGE, PAST, POLICY, Context

if TYPE_CHECKING:
    from contextcap.repo.history import History


def run_gate(
    survey: Survey,
    options: Options,
    location: Location | None = None,
    *,
    scope: str = paths.ROOT,
    is_for_baseline: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Without a `location`, Git's commits are out of reach, so there is no change to judge.

    `is_for_baseline` says that a baseline is about to be recorded from the same survey.
    """
    base = open_base(location, options)
    history = None
    if location and options.history:
        from contextcap.repo.history import History

        history = History(location.require_git("--history"), progress)
    judge = partial(
        _judge,
        location=location,
        base=base,
        history=history,
        directory=scope,
        is_for_baseline=is_for_baseline,
    )
    result = judge(survey, options)
    if base is None:
        return result
    from contextcap.gate.loosening import with_loosenings  # Most runs have no base.

    return with_loosenings(result, judge, base, Renames(survey, location, base))


def _judge(
    survey: Survey,
    options: Options,
    location: Location | None,
    base: Base | None,
    history: "History | None",
    directory: str,
    is_for_baseline: bool,
) -> Result:
    rules = choose_rules(options)
    scope = Scope(survey, directory)

    # Read the baseline, under today's file names.
    renames = Renames(survey, location, base)
    stored, moves = renames.follow(baseline_in_force(survey, options))
    is_for_baseline = is_for_baseline or stored is not None
    context = Context(survey, history=history, is_for_baseline=is_for_baseline, gate_notes=moves)

    # Find the change. Where it or its base made something smaller, lower that ceiling.
    ratchet = None
    if stored and (base or options.is_for_commit):
        ratchet = Ratchet(stored, survey, renames)
    needs_head = ratchet or any(rule.judges in (CHANGE, PAST) for rule in rules)
    change = Change()
    if base:
        change = BranchChange(base, context, rules, stored, renames)
    elif options.is_for_commit and location and needs_head:
        change = NextCommit(location, context, options.is_hook)
    elif options.is_for_commit:
        change = StagedFiles(survey)
    baseline = stored
    if ratchet and change.comparison:
        baseline, reductions = ratchet.against(change.comparison)
        context = context._replace(gate_notes=[*moves, *reductions])

    # Run the rules, settle each severity, and set aside what comments suppress.
    running = [change.running(rule) for rule in rules if rule.judges != POLICY]
    active, suppressed = collect(context._replace(comparison=change.comparison), running)
    if base:  # Reports show no comparison with HEAD.
        context = context._replace(comparison=change.comparison)

    # Hold each size to its ceiling: the baseline's and, with --new-only, its size in the base.
    base_sizes = None
    if baseline or options.new_only or not scope.is_everything:
        overruns = every_overrun(context, rules)
        recorded = baseline or Baseline(survey.config.tokenizer, {})
        active += ceilings.unreported(overruns, active + suppressed, recorded, scope)
        if options.new_only and isinstance(change, BranchChange):
            base_sizes = change.sizes_in_base(active + overruns)
            active += ceilings.unreported(overruns, active + suppressed, base_sizes, scope)
    baselined: list[Finding] = []
    inherited: list[Finding] = []
    if baseline:
        active, baselined = ceilings.held_to_baseline(active, baseline)
    active = change.marked(active)
    if base_sizes:
        active, inherited = ceilings.held_to_base(active, base_sizes, baseline)

    # Keep what was asked about, and report each cause once.
    def reported(findings: list[Finding]) -> list[Finding]:
        findings = [ceilings.worded(finding) for finding in findings if concerns(scope, finding)]
        if options.group == "compliance":
            findings = [as_in_compliance(survey.config, finding) for finding in findings]
        else:
            findings = templates.about_context(survey, findings, directory)
        return grouping.join_loads(findings)

    findings = reported(active)
    if baseline or base_sizes:
        findings = grouping.join_growth(findings, context)

    if isinstance(change, NextCommit) and baseline == stored and not context.gate_notes:
        # If nothing depended on HEAD, the cached result stays valid after the commit.
        survey.repository.observer.holds_once_committed = not change.depends_on_head

    # An agent that loses all its files is no longer surveyed, and a reviewer must see that.
    departed = context.comparison.departed_loads(directory) if context.comparison else []
    return Result(
        context=context,
        options=options,
        rules=rules,
        findings=[templates.with_source_named(survey, finding) for finding in findings],
        baselined=reported(baselined),
        suppressed=reported(suppressed),
        inherited=reported(inherited),
        loads=scope.loads + departed,
        plugins=scope.plugins,
        scope=directory,
    )
