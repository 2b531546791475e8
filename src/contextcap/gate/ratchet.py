"""Lowers the baseline's ceilings as text is cut, so that the text cannot grow back.

A ceiling stays where it was recorded when the text shrinks. In a change, the base shows that: a
size that falls should take its ceiling along, and one that was within a limit must stay so.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contextcap.agents.comparison import Comparison
from contextcap.agents.survey import Survey
from contextcap.errors import UsageError
from contextcap.gate.baseline import Baseline, Entry, Identity, label, measure_title, stable
from contextcap.gate.baseline_file import read_baseline, rewriting_fix
from contextcap.gate.findings import collect, every_overrun, size_of
from contextcap.gate.renames import Renames, identity_in_base
from contextcap.results.check import Finding
from contextcap.rules.baseline_loose import Reductions
from contextcap.rules.registry import RULES
from contextcap.rules.rule import WARNING, Context, Rule, is_worse, worst
from contextcap.rules.size import UNMEASURED

# A smaller trim is not worth an edit to the baseline, which may conflict with other branches.
_LOOSE_BELOW = 0.9


class _Overruns(NamedTuple):
    """What is over a limit in one view, also where a comment or a worse finding hides it."""

    findings: list[Finding]
    recorded: Baseline
    severities: dict[tuple[Identity, str], str]
    """By finding and measure."""
    unmeasured: set[Identity]


class Ratchet:
    def __init__(self, baseline: Baseline, survey: Survey, renames: Renames) -> None:
        """Make it before a `NextCommit`, which watches the files that were read so far."""
        self._baseline = baseline
        self._survey = survey
        self._renames = renames
        recorded = {rule for rule, _, _ in baseline.entries if size_of(rule) != UNMEASURED}
        self._limits = [rule for rule in RULES.values() if rule.size and rule.id in recorded]
        self._today = _overruns(survey, self._limits)

    def against(self, comparison: Comparison) -> tuple[Baseline, Reductions | None]:
        """The baseline that this change is held to, and the ceilings that it should lower."""
        if not self._limits or comparison.base is self._survey:
            return self._baseline, None
        # The base has a filtered file as Git stores it, which says nothing about its size.
        if self._survey.repository.filters(self._survey.documents):
            return self._baseline, None
        base = _overruns(comparison.base, self._limits)
        # Text that only one side can measure, such as an encrypted file, is no growth and no gain.
        if base.unmeasured != self._today.unmeasured:
            return self._baseline, None
        old_entries = self._entries_in_base(comparison)
        old_names = {move.new: move.old for move in self._renames.moves(base.recorded)}

        # `held` judges this change, and `lowered` is what the fix would store.
        held, lowered = dict(self._baseline.entries), dict(self._baseline.entries)
        falls: dict[Identity, str] = {}
        for identity, entry in self._baseline.entries.items():
            rule, place, subject = identity
            was = identity_in_base(identity, comparison)
            if was not in base.recorded.entries:
                was = rule, old_names.get(place, place), subject
            today = self._today.recorded.entries.get(identity)
            before = base.recorded.entries.get(was)
            # An entry that this change records is meant, and is reported as a loosening.
            is_old = entry == old_entries.get(identity, old_entries.get(was))
            if is_old and (lapsed := self._newly_over(identity, base, was) & entry.ceilings.keys()):
                kept = {name: size for name, size in entry.ceilings.items() if name not in lapsed}
                held[identity] = entry._replace(ceilings=kept, lapsed=frozenset(lapsed))
            elif before and (fall := list(_falls(entry, before, today))):
                falls[was] = f"{label(identity)}: {', '.join(fall)}"
                if today:
                    lowered[identity] = entry.narrowed(today)
                else:
                    del lowered[identity]
        baseline = self._baseline._replace(entries=held)
        # With --agent, a size can be too low for the agents that were left out.
        if not falls or "agents" in self._survey.config.flags:
            return baseline, None
        fallen = [finding for finding in base.findings if finding.identity in falls]
        tighter = baseline._replace(entries=lowered)
        fix = rewriting_fix(self._survey.library, tighter, "Lower the ceilings in")
        return baseline, Reductions(list(falls.values()), _most_cut(fallen, comparison), fix)

    def _entries_in_base(self, comparison: Comparison) -> dict[Identity, Entry]:
        with contextlib.suppress(UsageError):  # The change may be the one that repairs the file.
            if stored := read_baseline(comparison.base.library):
                return self._renames.applied_to(stored).entries
        return {}

    def _newly_over(self, identity: Identity, base: _Overruns, was: Identity) -> set[str]:
        """The measures that are over a limit, `warn` or `fail`, that the base kept to."""
        today = self._today.recorded.entries.get(identity)
        measures = set()
        for measure in today.ceilings if today else ():
            before = base.severities.get((was, measure))
            if before is None or is_worse(self._today.severities[identity, measure], before):
                measures.add(measure)
        return measures


def _overruns(survey: Survey, limits: Sequence[Rule]) -> _Overruns:
    context = Context(survey, is_for_baseline=True)
    active, suppressed = collect(context, limits)
    findings = [*active, *suppressed, *every_overrun(context, limits)]
    severities: dict[tuple[Identity, str], str] = {}
    for finding in findings:
        for measure in finding.sizes:
            key = stable(finding.identity), measure
            severity = finding.size_severities.get(measure, finding.severity)
            severities[key] = worst([severity, severities.get(key, WARNING)])
    about_unmeasured = [rule for rule in RULES.values() if size_of(rule.id) == UNMEASURED]
    unreadable = collect(context, about_unmeasured)
    return _Overruns(
        findings,
        Baseline.of(survey.config.tokenizer, findings),
        severities,
        {finding.identity for finding in unreadable.active},
    )


def _falls(entry: Entry, before: Entry, today: Entry | None) -> Iterator[str]:
    """In words, each size that this change takes down to well below its ceiling."""
    for measure, ceiling in entry.ceilings.items():
        if measure not in before.ceilings:
            continue
        size = today.ceilings.get(measure) if today else None
        name = measure_title(measure)
        if size is None:
            yield f"{name} up to {ceiling:,}, and now within the limit"
        elif size < min(before.ceilings[measure], ceiling * _LOOSE_BELOW):
            yield f"{name} up to {ceiling:,}, and now {size:,}"


def _most_cut(fallen: list[Finding], comparison: Comparison) -> str:
    """Today's name of the file that lost most, among those behind these findings of the base."""
    parts: set[str] = set()
    for finding in fallen:
        parts |= {finding.path, *(related.path for related in finding.related)}
        for agent in finding.agents if finding.directory else ():
            if load := comparison.base.nearest_load(agent, finding.place, finding.plugin):
                parts.update(item.path for item in load.content)
    new_names = {old: new for new, old in comparison.renames.items()}
    losses = {}
    for old in sorted(parts):
        new = new_names.get(old, old)
        before, after = comparison.base.repository.size(old), comparison.head.repository.size(new)
        losses[new] = (before or 0) - (after or 0)
    return max(losses, key=losses.__getitem__)
