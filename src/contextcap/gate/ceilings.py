"""Holds sizes to ceilings, which is all that a baseline and --new-only do about size.

A size that is over its limit passes up to its ceiling. The baseline gives ceilings, and with
--new-only each size in the base is one too. ratchet.py lowers the baseline's as text is cut.
"""

from collections import Counter

from contextcap.agents.registry import AGENTS
from contextcap.agents.survey import Scope
from contextcap.config.settings import OVERSIZED
from contextcap.gate.baseline import (
    Baseline,
    Entry,
    Identity,
    can_be_accepted,
    measure_title,
    stable,
)
from contextcap.gate.findings import concerns, is_about_load, is_about_step, is_budget, size_of
from contextcap.repo import paths
from contextcap.results.check import Finding, Overrun
from contextcap.rules.rule import ERROR, SEVERITIES, is_worse
from contextcap.rules.size import TOTAL, UNMEASURED
from contextcap.wording import counted

ACCEPT = "accept it with `contextcap baseline`"
_LAPSED = "it was within this limit before the change, so the baseline's old ceiling is no cover"
_ON_DEMAND = "the baseline accepts it only as a file that loads on demand"
_NO_CEILING = "its baseline entry has no ceiling, and covers nothing until it is recorded again"


def held_to_baseline(
    findings: list[Finding], baseline: Baseline | None
) -> tuple[list[Finding], list[Finding]]:
    """The findings that still count, the most severe first, and those that are accepted."""
    if baseline is None:
        return findings, []
    active, accepted = [], []
    used: Counter[Identity] = Counter()
    for finding in findings:
        identity = stable(finding.identity)
        entry = baseline.entries.get(identity)
        if entry is None:
            active.append(finding)
        elif uncovered := _uncovered(finding, entry, baseline):
            active.append(uncovered)
        elif finding.directory is None and used[identity] >= entry.times:
            active.append(finding)
        else:
            used[identity] += 1
            accepted.append(finding)
    active.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return active, accepted


def held_to_base(
    findings: list[Finding], base: Baseline | None, baseline: Baseline | None
) -> tuple[list[Finding], list[Finding]]:
    """For --new-only: what the change introduces or makes worse, and what it inherits."""
    if base is None:
        return findings, []
    judged = [_new_if_larger(finding, base, baseline) for finding in findings]
    own = [finding for finding in judged if finding.new]
    inherited = [finding for finding in judged if not finding.new]
    return own, inherited


def _uncovered(finding: Finding, entry: Entry, baseline: Baseline) -> Finding | None:
    """The finding with the reason why its entry does not cover it, or None if it does."""
    if size_of(finding.rule) == UNMEASURED and not entry.ceilings:
        return _with_remarks(finding, _NO_CEILING)
    if not can_be_accepted(finding):
        return finding
    if entry.is_on_demand and not finding.is_on_demand:
        return _with_remarks(finding, _ON_DEMAND)
    remarks = baseline.counting.remarks
    for measure, size in _furthest_first(finding, baseline):
        allowed = baseline.allowed(finding, measure)
        if size <= allowed:
            continue
        # One agent's growth past `warn` must not bring back another's accepted error.
        finding = finding.rated_by(measure)
        remark = remarks.get(measure, "")
        if measure in entry.lapsed:
            return _with_remarks(finding, _LAPSED)
        if measure not in entry.ceilings:
            lack = f"the baseline does not cover {measure_title(measure)}"
            return _with_remarks(finding, lack, remark)
        ceiling = entry.ceilings[measure]
        name = f"the baseline's ceiling of {ceiling:,}"
        return _past_ceiling(finding, measure, name, ceiling, allowed, remark)
    if _is_worse_than_recorded(finding, entry, baseline):
        return _with_remarks(finding, *{remarks.get(measure, "") for measure in finding.sizes})
    return None


def _furthest_first(finding: Finding, ceilings: Baseline) -> list[tuple[str, int]]:
    """Its sizes: the most severe first and, among agents, the one furthest over its ceiling."""

    def urgency(amount: tuple[str, int]) -> tuple[int, int]:
        measure, size = amount
        excess = size - ceilings.allowed(finding, measure) if measure in AGENTS else 0
        return SEVERITIES.index(finding.rated_by(measure).severity), -excess

    return sorted(finding.sizes.items(), key=urgency)


def _is_worse_than_recorded(finding: Finding, entry: Entry, baseline: Baseline) -> bool:
    if not is_worse(finding.severity, entry.severity):
        return False
    return not finding.sizes or not all(
        measure in baseline.counting.at_any_severity and size <= entry.ceilings.get(measure, 0)
        for measure, size in finding.sizes.items()
    )


def _new_if_larger(finding: Finding, base: Baseline, baseline: Baseline | None) -> Finding:
    if size_of(finding.rule) == UNMEASURED and not finding.sizes:
        return finding.replace(new=True)  # Nothing shows that it did not grow.
    if base.entry(finding) is None:
        return finding
    for measure, size in _furthest_first(finding, base):
        before = base.allowed(finding, measure)
        accepted = baseline.allowed(finding, measure) if baseline else 0
        if size <= max(before, accepted):
            continue
        if before <= accepted:  # The baseline's ceiling is the higher one, and is named already.
            return finding.replace(new=True)
        finding = finding.rated_by(measure).replace(new=True)
        return _past_ceiling(finding, measure, f"the {before:,} of the base", before, before)
    return finding


def _with_remarks(finding: Finding, *remarks: str) -> Finding:
    return finding.replace(message="; ".join([finding.message, *filter(None, remarks)]))


def _past_ceiling(
    finding: Finding, measure: str, name: str, ceiling: int, allowed: int, remark: str = ""
) -> Finding:
    is_tokens = measure in AGENTS or measure.endswith("tokens")
    unit = "token" if is_tokens else measure.removesuffix("s")
    excess = finding.sizes[measure] - ceiling
    amount = counted(excess, unit)
    if measure in AGENTS:
        amount = f"{measure_title(measure)} is {excess:,}"
    remarks = f", which has a slack of {allowed - ceiling:,}" if allowed > ceiling else ""
    if remark:
        remarks += f"; {remark}"
    claim = f"{amount} over {name}"
    overrun = Overrun(measure=measure, unit=unit, allowed=allowed, claim=claim, remarks=remarks)
    return finding.replace(overrun=overrun, is_soft=False)


def worded(finding: Finding) -> Finding:
    """With its overrun in the message. This comes last, as the base's replaces the baseline's."""
    overrun = finding.overrun
    if overrun is None:
        return finding
    opening = "" if overrun.measure in AGENTS else "that is "
    finding = _with_remarks(finding, f"{opening}{overrun.claim}{overrun.remarks}")
    if is_budget(finding.rule):
        return finding  # grouping.py advises on all of a file's limits together.
    advice = f"Undo this growth, bring it back to {overrun.allowed:,}, or {ACCEPT}."
    return finding.replace(help=f"{advice} {finding.help}")


def unreported(
    overruns: list[Finding], found: list[Finding], ceilings: Baseline | None, scope: Scope
) -> list[Finding]:
    """Those of `every_overrun` that need a finding of their own, as none in `found` covers them."""
    ceilings = ceilings or Baseline(scope.survey.config.tokenizer, {})
    overruns = [finding for finding in overruns if concerns(scope, finding)]
    steps = _unreported_steps(overruns, found, ceilings, scope)
    return steps + _unreported_loads(overruns, found, ceilings, scope)


def _unreported_steps(
    overruns: list[Finding], found: list[Finding], ceilings: Baseline, scope: Scope
) -> list[Finding]:
    """Only an agent's costliest step is reported. If that is accepted, the next takes its place."""
    reported = [finding for finding in found if is_about_step(finding) and concerns(scope, finding)]
    steps = filter(is_about_step, overruns)
    worst_first = sorted(steps, key=lambda one: (SEVERITIES.index(one.severity), -one.cost))
    first: dict[str, Finding] = {}
    for finding in (*reported, *worst_first):
        (agent,) = finding.agents
        if _excess(finding, agent, ceilings) != 0:
            first.setdefault(agent, finding)
    return [finding for finding in first.values() if finding not in reported]


_Load = tuple[str, str, str | None]
"""Rule, agent and launch directory."""


def _unreported_loads(
    overruns: list[Finding], found: list[Finding], ceilings: Baseline, scope: Scope
) -> list[Finding]:
    """A finding about a directory covers those below it, except in three cases."""
    shown: dict[_Load, Finding] = {}
    out_of_scope: dict[_Load, Finding] = {}
    for finding in filter(is_about_load, found):
        loads = shown if concerns(scope, finding) else out_of_scope
        for agent in finding.agents:
            loads[finding.rule, agent, finding.directory] = finding

    needed = []
    held: dict[_Load, int] = {}  # The sizes of the loads that a ceiling or a finding holds.
    candidates = filter(is_about_load, overruns)
    for finding in sorted(candidates, key=lambda finding: len(paths.lineage(finding.place))):
        (agent,) = finding.agents
        *parents, load = [(finding.rule, agent, place) for place in paths.lineage(finding.place)]
        excess = _excess(finding, agent, ceilings)
        inherited = [held[parent] for parent in parents if parent in held]
        if excess is not None or (inherited and load in shown):
            held[load] = finding.sizes[agent]
        if load in shown:
            continue
        above = [shown[parent] for parent in parents if parent in shown]
        above = [other for other in above if not is_worse(finding.severity, other.severity)]
        if excess:
            # It passes its ceiling by more than those above pass theirs.
            excesses = [_excess(other, agent, ceilings) for other in above]
            is_needed = all(other is not None and other < excess for other in excesses)
        elif excess is None and inherited and _adds_too_much(finding, inherited[-1], scope):
            # It has no ceiling, and adds more than a file may to the nearest size that is held.
            is_needed = True
            held[load] = finding.sizes[agent]
        else:
            # The finding that covers it is outside the directory that is being checked.
            is_needed = not above and any(place in out_of_scope for place in (*parents, load))
        if is_needed:
            shown[load] = finding
            needed.append(finding)
    return needed


def _excess(finding: Finding, measure: str, ceilings: Baseline) -> int | None:
    """How far a size is past its ceiling: 0 within the slack, and None where it has none."""
    ceiling = ceilings.ceiling(finding, measure)
    if ceiling is None:
        return None
    size = finding.sizes[measure]
    return size - ceiling if size > ceilings.allowed(finding, measure) else 0


def _adds_too_much(finding: Finding, inherited: int, scope: Scope) -> bool:
    """Without this, text could be spread over new directories, one inside the other."""
    if finding.severity != ERROR or size_of(finding.rule) != TOTAL:
        return False
    (size,) = finding.sizes.values()
    return scope.survey.config.for_path(finding.path).file.status(size - inherited) == OVERSIZED
