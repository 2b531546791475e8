"""Findings that are accepted for now, with their sizes as ceilings.

A repository stores one baseline. The gate also makes one of a change's base, to compare with.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from contextcap.agents.registry import AGENTS
from contextcap.agents.survey import Survey
from contextcap.gate.findings import collect, every_overrun, size_of
from contextcap.repo import paths
from contextcap.results.check import Finding
from contextcap.rules.registry import ABOUT_TWO_FILES, RULES
from contextcap.rules.rule import FILES, NOTE, PAST, WARNING, Context, is_worse, worst
from contextcap.rules.size import UNMEASURED, allowance
from contextcap.wording import counted, printable

BASELINE_FILE = ".contextcap-baseline.json"

Identity = tuple[str, str, str]
"""Rule, place and subject."""

# For a slack that is given in tokens. These are typical of Markdown prose.
_TOKENS_IN = {"bytes": 0.25, "characters": 0.25, "lines": 10}


class Entry(NamedTuple):
    severity: str
    times: int
    ceilings: dict[str, int]
    """By measure, which is a unit or an agent."""
    lapsed: frozenset[str] = frozenset()
    """The measures whose ceilings the ratchet took away for this change. It is not stored."""
    is_on_demand: bool = False
    """Whether it accepts the file only while that loads on demand."""

    def widened(self, other: "Entry") -> "Entry":
        """Accepts whatever either accepts."""
        ceilings = {
            name: max(self.ceilings.get(name, 0), other.ceilings.get(name, 0))
            for name in self.ceilings | other.ceilings
        }
        severity = worst([self.severity, other.severity])
        is_on_demand = self.is_on_demand and other.is_on_demand
        return Entry(severity, max(self.times, other.times), ceilings, is_on_demand=is_on_demand)

    def narrowed(self, other: "Entry") -> "Entry":
        """Accepts only what both accept."""
        ceilings = {
            name: min(ceiling, other.ceilings[name])
            for name, ceiling in self.ceilings.items()
            if name in other.ceilings
        }
        severity = other.severity if is_worse(self.severity, other.severity) else self.severity
        is_on_demand = self.is_on_demand or other.is_on_demand
        return Entry(severity, min(self.times, other.times), ceilings, is_on_demand=is_on_demand)


class Counting(NamedTuple):
    """How a baseline differs that another release recorded. The defaults are for this release."""

    stamp: int | None = None
    """The file's `counting`."""
    remarks: Mapping[str, str] = MappingProxyType({})
    """By measure: what to add to a finding that the baseline does not cover."""
    at_any_severity: frozenset[str] = frozenset()
    """The measures whose ceilings also cover a warning that has since become an error."""


class Baseline(NamedTuple):
    tokenizer: str
    entries: dict[Identity, Entry]
    slack: int | str | None = None
    """The config's `baseline_slack`: tokens, or a percentage such as "2%"."""
    counting: Counting = Counting()

    @classmethod
    def of(
        cls, tokenizer: str, findings: Sequence[Finding], overruns: Sequence[Finding] = ()
    ) -> "Baseline":
        """The baseline that accepts exactly these."""
        # A directory's findings regroup as its files change, so their number means nothing.
        about_files = [finding for finding in findings if finding.directory is None]
        times = Counter(stable(finding.identity) for finding in about_files)
        rows = []
        for finding in (*findings, *overruns):
            is_plain_note = finding.severity == NOTE and not finding.is_advice
            if can_be_accepted(finding) and not is_plain_note:
                count = times[stable(finding.identity)] or 1
                severity = worst((finding.severity, WARNING))
                entry = Entry(severity, count, dict(finding.sizes))
                rows.append((finding.identity, entry._replace(is_on_demand=finding.is_on_demand)))
        return cls(tokenizer, sorted_entries(rows))

    def entry(self, finding: Finding) -> Entry | None:
        return self.entries.get(stable(finding.identity))

    def ceiling(self, finding: Finding, measure: str) -> int | None:
        entry = self.entry(finding)
        return entry.ceilings.get(measure) if entry else None

    def allowed(self, finding: Finding, measure: str) -> int:
        """The ceiling with its slack, or 0 where there is no ceiling."""
        ceiling = self.ceiling(finding, measure)
        size = RULES[finding.rule].size
        is_exact = size is not None and (size.of == UNMEASURED or measure in size.exact)
        if ceiling is None or is_exact or not self.slack:
            return ceiling or 0
        if isinstance(self.slack, str):
            return ceiling + allowance(self.slack, ceiling)
        return ceiling + math.ceil(self.slack / _TOKENS_IN.get(measure, 1))

    def tightened(self, today: "Baseline") -> "Baseline":
        """Without what was fixed, and with no ceiling above today's size. Nothing is added."""
        entries = {}
        for identity, entry in self.entries.items():
            if identity in today.entries:
                entries[identity] = entry.narrowed(today.entries[identity])
            elif identity[0] not in RULES:  # Only a newer contextcap can tell whether it is fixed.
                entries[identity] = entry
        return self._replace(entries=entries)

    def renamed(self, rename: Callable[[Identity], Identity]) -> "Baseline":
        rows = [(rename(identity), entry) for identity, entry in self.entries.items()]
        return self._replace(entries=sorted_entries(rows))


def todays_baseline(survey: Survey) -> Baseline:
    return Baseline.of(survey.config.tokenizer, *todays_findings(survey))


def todays_findings(survey: Survey) -> tuple[list[Finding], list[Finding]]:
    """What a baseline records: the findings, and every overrun."""
    context = Context(survey, is_for_baseline=True)
    rules = [rule for rule in RULES.values() if rule.judges in (FILES, PAST)]
    return collect(context, rules).active, every_overrun(context, rules)


def can_be_accepted(finding: Finding) -> bool:
    """Not what a change does, and not text of unknown size, which could grow unseen."""
    has_unknown_size = size_of(finding.rule) == UNMEASURED and not finding.sizes
    return RULES[finding.rule].judges in (FILES, PAST) and not has_unknown_size


def sorted_entries(rows: Iterable[tuple[Identity, Entry]]) -> dict[Identity, Entry]:
    """By place. Rows with one identity become one entry."""
    entries: dict[Identity, Entry] = {}
    for identity, entry in rows:
        identity = stable(identity)
        entries[identity] = entry.widened(entries.get(identity, entry))
    by_place = sorted(entries, key=lambda identity: (identity[1], identity))
    return {identity: entries[identity] for identity in by_place}


def stable(identity: Identity) -> Identity:
    """The same for both ways round of a finding about two files."""
    rule, place, subject = identity
    if rule in ABOUT_TWO_FILES and subject and subject < place:
        return rule, subject, place
    return identity


def label(identity: Identity) -> str:
    rule, place, subject = identity
    name = f"{rule} at the root" if place == paths.ROOT else f"{rule} in {place}"
    if subject in ("", place):
        return name
    return f"{name} ({subject})"


def measure_title(measure: str) -> str:
    return AGENTS[measure].title if measure in AGENTS else measure


def differences(before: Baseline | None, after: Baseline) -> list[str]:
    """One line for each entry that is added (+), dropped (-) or changed (~)."""
    old = before.entries if before else {}
    lines = [f"- {label(identity)}" for identity in old if identity not in after.entries]
    for identity, entry in after.entries.items():
        if identity not in old:
            lines.append(f"+ {label(identity)}: {', '.join(_contents(entry))}")
        elif entry != old[identity]:
            lines.append(f"~ {label(identity)}: {', '.join(_changes(old[identity], entry))}")
    return [printable(line) for line in lines]


def _contents(entry: Entry) -> Iterator[str]:
    yield entry.severity if entry.times == 1 else counted(entry.times, entry.severity)
    for measure, ceiling in sorted(entry.ceilings.items()):
        yield f"{measure_title(measure)} up to {ceiling:,}"


def _changes(old: Entry, new: Entry) -> Iterator[str]:
    if (old.severity, old.times) != (new.severity, new.times):
        yield f"{counted(old.times, old.severity)} -> {counted(new.times, new.severity)}"
    if old.is_on_demand != new.is_on_demand:
        yield "now only on demand" if new.is_on_demand else "now also at startup"
    for measure in sorted(old.ceilings | new.ceilings):
        was = _ceiling(old, measure)
        now = _ceiling(new, measure)
        if was != now:
            yield f"{measure_title(measure)} {was} -> {now}"


def _ceiling(entry: Entry, measure: str) -> str:
    if measure not in entry.ceilings:
        return "none"
    return f"{entry.ceilings[measure]:,}"
