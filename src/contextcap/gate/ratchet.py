"""Lowers the baseline's ceilings as text is cut, so that the text cannot grow back.

A ceiling stays where it was recorded when the text shrinks. In a change, the base shows that: a
size that falls should take its ceiling along, and one that was within a limit must stay so.
"""

import contextlib
from collections.abc import Iterator, Sequence

from contextcap.agents.comparison import Comparison
from contextcap.agents.survey import Survey
from contextcap.errors import UsageError
from contextcap.gate.baseline import Baseline, Entry, Identity, label, measure_title
from contextcap.gate.baseline_file import read_baseline, rewriting_fix
from contextcap.gate.findings import collect, every_overrun, involved_paths, size_of
from contextcap.gate.renames import Renames
from contextcap.results.check import Finding
from contextcap.rules.baseline_loose import Reductions
from contextcap.rules.registry import RULES
from contextcap.rules.rule import ERROR, Context, Rule
from contextcap.rules.size import UNMEASURED

# A smaller trim is not worth an edit to the baseline, which may conflict with other branches.
_LOOSE_BELOW = 0.9


class _Sizes:
    """What is over a limit in one view, also where a comment or a worse finding hides it."""

    def __init__(self, survey: Survey, limits: Sequence[Rule]) -> None:
        context = Context(survey, is_for_baseline=True)
        active, suppressed = collect(context, limits)
        self.findings = [*active, *suppressed, *every_overrun(context, limits)]
        self.recorded = Baseline.of(survey.config.tokenizer, self.findings)
        self.errors = set()
        """Each identity and measure that is over `fail`."""
        for finding in self.findings:
            for measure in finding.sizes:
                if finding.rated_by(measure).severity == ERROR:
                    self.errors.add((finding.identity, measure))
        unmeasurable = [rule for rule in RULES.values() if size_of(rule.id) == UNMEASURED]
        self.unmeasured = {finding.identity for finding in collect(context, unmeasurable).active}

    def of(self, identity: Identity) -> dict[str, int]:
        entry = self.recorded.entries.get(identity)
        return entry.ceilings if entry else {}


class Ratchet:
    def __init__(self, baseline: Baseline, survey: Survey, renames: Renames) -> None:
        """Make it before a `NextCommit`, which must know of the files that this reads."""
        self._baseline = baseline
        self._survey = survey
        self._renames = renames
        recorded = {rule for rule, _, _ in baseline.entries if size_of(rule) != UNMEASURED}
        self._limits = [rule for rule in RULES.values() if rule.size and rule.id in recorded]
        self._today = _Sizes(survey, self._limits)

    def against(self, comparison: Comparison | None) -> tuple[Baseline, list[Reductions]]:
        """The baseline that this change is held to, and the ceilings that it should lower."""
        if not self._limits or comparison is None or comparison.base is self._survey:
            return self._baseline, []
        # The base has a filtered file as Git stores it, which says nothing about its size.
        if self._survey.repository.filters(self._survey.documents):
            return self._baseline, []
        today, base = self._today, _Sizes(comparison.base, self._limits)
        # Text that only one side can measure, such as an encrypted file, is no growth and no gain.
        if base.unmeasured != today.unmeasured:
            return self._baseline, []
        old_entries = self._entries_in_base(comparison)
        in_base = self._renames.to_base(comparison, base.recorded)

        # `held` judges this change, and `lowered` is what the fix would store.
        held, lowered = dict(self._baseline.entries), dict(self._baseline.entries)
        falls: dict[Identity, str] = {}
        for identity, entry in self._baseline.entries.items():
            was = in_base(identity)
            # If this change recorded the entry, it accepts the growth. That is a loosening.
            is_old = entry == old_entries.get(identity, old_entries.get(was))
            if is_old and (lapsed := self._newly_over(identity, base, was) & entry.ceilings.keys()):
                kept = {name: size for name, size in entry.ceilings.items() if name not in lapsed}
                held[identity] = entry._replace(ceilings=kept, lapsed=frozenset(lapsed))
            elif fall := ", ".join(_falls(entry, base.of(was), today.of(identity))):
                falls[was] = f"{label(identity)}: {fall}"
                if identity in today.recorded.entries:
                    lowered[identity] = entry.narrowed(today.recorded.entries[identity])
                else:
                    del lowered[identity]
        baseline = self._baseline._replace(entries=held)
        # With --agent, a size can be too low for the agents that were left out.
        if not falls or "agents" in self._survey.config.flags:
            return baseline, []
        fallen = [finding for finding in base.findings if finding.identity in falls]
        tighter = baseline._replace(entries=lowered)
        fix = rewriting_fix(self._survey.library, tighter, "Lower the ceilings in")
        return baseline, [Reductions(list(falls.values()), _most_cut(fallen, comparison), fix)]

    def _entries_in_base(self, comparison: Comparison) -> dict[Identity, Entry]:
        with contextlib.suppress(UsageError):  # The change may be the one that repairs the file.
            if stored := read_baseline(comparison.base.library):
                return self._renames.applied_to(stored).entries
        return {}

    def _newly_over(self, identity: Identity, base: _Sizes, was: Identity) -> set[str]:
        """The measures that are over a limit, `warn` or `fail`, that the base kept to."""
        measures = set()
        for measure in self._today.of(identity):
            is_error = (identity, measure) in self._today.errors
            if measure not in base.of(was) or (is_error and (was, measure) not in base.errors):
                measures.add(measure)
        return measures


def _falls(entry: Entry, before: dict[str, int], today: dict[str, int]) -> Iterator[str]:
    """In words, each size that this change takes down to well below its ceiling."""
    for measure, ceiling in entry.ceilings.items():
        if measure not in before:
            continue
        opening = f"{measure_title(measure)} up to {ceiling:,}, and now"
        if measure not in today:
            yield f"{opening} within the limit"
        elif today[measure] < min(before[measure], ceiling * _LOOSE_BELOW):
            yield f"{opening} {today[measure]:,}"


def _most_cut(fallen: list[Finding], comparison: Comparison) -> str:
    """Today's name of the file that lost most, among those behind these findings of the base."""
    parts = {path for finding in fallen for path in involved_paths(comparison.base, finding)}
    new_names = {old: new for new, old in comparison.renames.items()}
    losses = {}
    for old in sorted(parts):
        new = new_names.get(old, old)
        before, after = comparison.base.repository.size(old), comparison.head.repository.size(new)
        losses[new] = (before or 0) - (after or 0)
    return max(losses, key=losses.__getitem__)
