"""One check, from a survey to a result."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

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
from contextcap.rules.rule import CHANGE, PAST, POLICY, Context, Rule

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
    gate = _Gate(location, base, history, scope, is_for_baseline)
    result = gate.judge(survey, options)
    if base is None:
        return result
    from contextcap.gate.loosening import with_loosenings  # Most runs have no base.

    return with_loosenings(result, gate.judge, base, Renames(survey, location, base))


class _Gate(NamedTuple):
    """What stays the same when a change is judged again by its base's policy."""

    location: Location | None
    base: Base | None
    history: "History | None"
    directory: str
    is_for_baseline: bool

    def judge(self, survey: Survey, options: Options) -> Result:
        rules = choose_rules(options)
        scope = Scope(survey, self.directory)

        # Read the baseline, under today's file names.
        renames = Renames(survey, self.location, self.base)
        stored, moves = renames.follow(baseline_in_force(survey, options))
        has_baseline = self.is_for_baseline or stored is not None
        context = Context(
            survey, history=self.history, is_for_baseline=has_baseline, gate_notes=moves
        )

        # Find the change. Where it or its base made something smaller, lower that ceiling.
        is_change = self.base or options.is_for_commit
        ratchet = Ratchet(stored, survey, renames) if stored and is_change else None
        change = self._change(context, options, rules, stored, renames)
        baseline, reductions = ratchet.against(change.comparison) if ratchet else (stored, [])
        context = context._replace(gate_notes=[*moves, *reductions])

        # Run the rules, settle each severity, and set aside what comments suppress.
        running = [change.running(rule) for rule in rules if rule.judges != POLICY]
        active, suppressed = collect(context._replace(comparison=change.comparison), running)
        if self.base:  # From here on, a comparison with HEAD is not shown.
            context = context._replace(comparison=change.comparison)

        # Set aside what the baseline accepts and, with --new-only, what the base has too.
        base_sizes = None
        if baseline or options.new_only or not scope.is_everything:
            overruns = every_overrun(context, rules)
            active += ceilings.unreported(overruns, active + suppressed, baseline, scope)
            if options.new_only and isinstance(change, BranchChange):
                base_sizes = change.sizes_in_base(active + overruns)
                active += ceilings.unreported(overruns, active + suppressed, base_sizes, scope)
        active, baselined = ceilings.held_to_baseline(active, baseline)
        active, inherited = ceilings.held_to_base(change.marked(active), base_sizes, baseline)

        # Keep what was asked about, and report each cause once.
        findings = _reported(active, scope, options)
        if baseline or base_sizes:
            findings = grouping.join_growth(findings, context)

        if isinstance(change, NextCommit) and baseline == stored and not context.gate_notes:
            # If nothing depended on HEAD, the cached result stays valid after the commit.
            survey.repository.observer.holds_once_committed = not change.depends_on_head
        # An agent that loses all its files is no longer surveyed, and a reviewer must see that.
        departed = context.comparison.departed_loads(self.directory) if context.comparison else []
        return Result(
            context=context,
            options=options,
            rules=rules,
            findings=[templates.with_source_named(survey, finding) for finding in findings],
            baselined=_reported(baselined, scope, options),
            suppressed=_reported(suppressed, scope, options),
            inherited=_reported(inherited, scope, options),
            loads=scope.loads + departed,
            plugins=scope.plugins,
            scope=self.directory,
        )

    def _change(
        self,
        context: Context,
        options: Options,
        rules: list[Rule],
        baseline: Baseline | None,
        renames: Renames,
    ) -> Change:
        if self.base:
            return BranchChange(self.base, context, rules, baseline, renames)
        if not options.is_for_commit:
            return Change()
        needs_head = baseline or any(rule.judges in (CHANGE, PAST) for rule in rules)
        if self.location and needs_head:
            return NextCommit(self.location, context, options.is_hook)
        return StagedFiles(context.survey)


def _reported(findings: list[Finding], scope: Scope, options: Options) -> list[Finding]:
    findings = [ceilings.worded(finding) for finding in findings if concerns(scope, finding)]
    if options.group == "compliance":
        findings = [as_in_compliance(scope.survey.config, finding) for finding in findings]
    else:
        findings = templates.about_context(scope.survey, findings, scope.directory)
    return grouping.join_loads(findings)
