"""Findings that a repository has accepted for now, with their sizes as ceilings."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from contextcap.agents import TITLES
from contextcap.findings.model import (
    NOTE,
    SEVERITIES,
    SEVERITY_OF_STATUS,
    Context,
    Finding,
    worst,
)
from contextcap.repository import paths
from contextcap.rules import RULES
from contextcap.survey import Survey
from contextcap.wording import counted

BASELINE_FILE = ".contextcap-baseline.json"

Identity = tuple[str, str, str]
"""Rule, place and subject. It has no line, so it survives moved text."""


def stable(identity: Identity) -> Identity:
    """Which of two files holds the copy depends on the order of their imports."""
    rule, place, subject = identity
    is_swapped = rule == "duplicate-content" and subject and subject < place
    return (rule, subject, place) if is_swapped else identity


def label(identity: Identity) -> str:
    rule, place, subject = identity
    name = f"{rule} at the root" if place == paths.ROOT else f"{rule} in {place}"
    return name + f" ({subject})" * (subject not in ("", place))


def is_worse(severity: str, than: str) -> bool:
    return SEVERITIES.index(severity) < SEVERITIES.index(than)


class Entry(NamedTuple):
    severity: str
    times: int
    ceilings: dict[str, int]

    def widened(self, other: "Entry") -> "Entry":
        """Accepts whatever either accepts."""
        ceilings = {
            name: max(self.ceilings.get(name, 0), other.ceilings.get(name, 0))
            for name in self.ceilings | other.ceilings
        }
        return Entry(worst([self.severity, other.severity]), max(self.times, other.times), ceilings)

    def narrowed(self, other: "Entry") -> "Entry":
        """Accepts only what both accept."""
        ceilings = {
            name: min(ceiling, other.ceilings[name])
            for name, ceiling in self.ceilings.items()
            if name in other.ceilings
        }
        severity = other.severity if is_worse(self.severity, other.severity) else self.severity
        return Entry(severity, min(self.times, other.times), ceilings)


class Baseline(NamedTuple):
    tokenizer: str
    entries: dict[Identity, Entry]

    @classmethod
    def of_entries(cls, rows: Iterable[tuple[Identity, Entry]], tokenizer: str) -> "Baseline":
        entries: dict[Identity, Entry] = {}
        for identity, entry in ((stable(identity), entry) for identity, entry in rows):
            entries[identity] = entry.widened(entries.get(identity, entry))
        return cls(tokenizer, dict(sorted(entries.items(), key=lambda row: (row[0][1], row[0]))))

    @classmethod
    def of(cls, findings: list[Finding], hidden: list[Finding], tokenizer: str) -> "Baseline":
        # A directory's findings regroup as its files change, so their number means nothing.
        times = Counter(stable(f.identity) for f in findings if f.directory is None)
        rows = (
            (f.identity, Entry(f.severity, times[stable(f.identity)] or 1, dict(f.sizes)))
            for f in (*findings, *hidden)
            if f.severity != NOTE and not RULES[f.rule].needs_base
        )
        return cls.of_entries(rows, tokenizer)

    def tightened(self, current: "Baseline") -> "Baseline":
        """Without what was fixed, and with no ceiling above today's size. Nothing is added."""
        entries = {}
        for identity, entry in self.entries.items():
            if identity in current.entries:
                entries[identity] = entry.narrowed(current.entries[identity])
            elif identity[0] not in RULES:  # Only a newer contextcap can tell whether it is fixed.
                entries[identity] = entry
        return Baseline(self.tokenizer, entries)

    def excess(self, finding: Finding, measure: str) -> int | None:
        """How far a size is past its ceiling, or None where it has none."""
        entry = self.entries.get(stable(finding.identity))
        if entry is None or measure not in entry.ceilings:
            return None
        return max(finding.sizes[measure] - entry.ceilings[measure], 0)

    def split(
        self, findings: Iterable[Finding], context: Context
    ) -> tuple[list[Finding], list[Finding]]:
        """The findings that still count, the most severe first, and those that are recorded."""
        active, recorded = [], []
        used: Counter[Identity] = Counter()
        for finding in findings:
            identity = stable(finding.identity)
            entry = self.entries.get(identity)
            # The compliance hook makes an error of what `baseline` recorded as a warning.
            is_promoted = context.is_compliance and finding.rule == "skill-frontmatter"
            if entry is None or RULES[finding.rule].needs_base:
                active.append(finding)
            elif grown := [n for n, v in finding.sizes.items() if v > entry.ceilings.get(n, 0)]:
                active.append(_past_ceiling(finding, grown, entry, context.survey))
            elif (is_worse(finding.severity, entry.severity) and not is_promoted) or (
                used[identity] >= entry.times and finding.directory is None
            ):
                active.append(finding)
            else:
                used[identity] += 1
                recorded.append(finding)
        return sorted(active, key=lambda finding: SEVERITIES.index(finding.severity)), recorded


def _past_ceiling(finding: Finding, grown: list[str], entry: Entry, survey: Survey) -> Finding:
    measure = grown[0]
    if finding.rule == "startup-budget":
        finding = finding._replace(severity=_severity_for(measure, finding, survey))
    if measure not in entry.ceilings:
        note = f"; the baseline does not cover {TITLES.get(measure, measure)}"
        return finding._replace(message=finding.message + note)
    ceiling = entry.ceilings[measure]
    excess = finding.sizes[measure] - ceiling
    claim = (
        f"{TITLES[measure]} is {excess:,}"
        if measure in TITLES
        else f"that is {counted(excess, measure.removesuffix('s'))}"
    )
    return finding._replace(
        message=f"{finding.message}; {claim} over the baseline's ceiling of {ceiling:,}",
        help=(
            f"Bring it back to {ceiling:,}, or accept the growth with `contextcap baseline`. "
            f"{finding.help}"
        ),
    )


def _severity_for(agent: str, finding: Finding, survey: Survey) -> str:
    """Agents share a finding. One that is only borderline does not revive another's error."""
    load = survey.nearest_load(agent, finding.identity[1])
    if load is None or finding.rule in survey.config.for_path(finding.path).rules:
        return finding.severity
    return SEVERITY_OF_STATUS[survey.status(load)]
