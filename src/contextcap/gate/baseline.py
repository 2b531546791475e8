"""Findings that a repository has accepted for now, with their sizes as ceilings."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from contextcap.config.schema import first_fault
from contextcap.documents import Library
from contextcap.documents.data_files import MalformedData, parse_json
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile, UsageError
from contextcap.repository.cache_files import digest
from contextcap.rules import RULES
from contextcap.rules.model import NOTE, Finding, worst

BASELINE_FILE = ".contextcap-baseline.json"
FORMAT_VERSION = 1

_WAY_OUT = "Restore it with `git checkout`, or record a new one with `contextcap baseline`."

Identity = tuple[str, str, str]


class Entry(NamedTuple):
    severity: str
    times: int
    ceilings: dict[str, int]

    def joined(self, other: "Entry") -> "Entry":
        ceilings = {
            name: max(self.ceilings.get(name, 0), other.ceilings.get(name, 0))
            for name in self.ceilings | other.ceilings
        }
        return Entry(worst([self.severity, other.severity]), self.times + other.times, ceilings)


class Baseline(NamedTuple):
    tokenizer: str
    entries: dict[Identity, Entry]

    @classmethod
    def of(cls, findings: Iterable[Finding], tokenizer: str) -> "Baseline":
        entries: dict[Identity, Entry] = {}
        for finding in findings:
            if finding.severity != NOTE and not RULES[finding.rule].needs_base:
                entry = Entry(finding.severity, 1, dict(finding.sizes))
                known = entries.get(finding.identity)
                entries[finding.identity] = known.joined(entry) if known else entry
        return cls(tokenizer, entries)

    def tightened(self, current: "Baseline") -> "Baseline":
        """Without what was fixed, and with no ceiling above today's size. Nothing is added."""
        entries = {}
        for identity, old in self.entries.items():
            if new := current.entries.get(identity):
                ceilings = {
                    n: min(c, new.ceilings[n]) for n, c in old.ceilings.items() if n in new.ceilings
                }
                severity = (
                    new.severity
                    if worst([old.severity, new.severity]) == old.severity
                    else old.severity
                )
                entries[identity] = Entry(severity, min(old.times, new.times), ceilings)
        return Baseline(self.tokenizer, entries)

    def split(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings that still count, and those that are recorded."""
        active, recorded = [], []
        used: Counter[Identity] = Counter()
        for finding in findings:
            entry = self.entries.get(finding.identity)
            if entry is None:
                active.append(finding)
            elif grown := [
                n for n, size in finding.sizes.items() if size > entry.ceilings.get(n, 0)
            ]:
                active.append(_past_ceiling(finding, grown[0], entry))
            elif worst([finding.severity, entry.severity]) != entry.severity or (
                used[finding.identity] >= entry.times and finding.directory is None
            ):
                active.append(finding)
            else:
                used[finding.identity] += 1
                recorded.append(finding)
        return active, recorded

    def to_json(self) -> str:
        """Sorted, with no line numbers or totals, so that unrelated changes merge."""
        findings = [
            {
                "path": path,
                "rule": rule,
                "subject": subject,
                "severity": entry.severity,
                "count": entry.times,
                "ceilings": dict(sorted(entry.ceilings.items())),
            }
            for (rule, path, subject), entry in sorted(
                self.entries.items(), key=lambda row: (row[0][1], row[0])
            )
        ]
        document = {"version": FORMAT_VERSION, "tokenizer": self.tokenizer, "findings": findings}
        return json.dumps(document, indent=2) + "\n"


def _past_ceiling(finding: Finding, measure: str, entry: Entry) -> Finding:
    if measure not in entry.ceilings:
        return finding
    ceiling = entry.ceilings[measure]
    excess = finding.sizes[measure] - ceiling
    return finding._replace(
        message=f"{finding.message}; that is {excess:,} more than the baseline's {ceiling:,}",
        help=(
            f"Bring it back to {ceiling:,}, or accept the growth with `contextcap baseline`. "
            f"{finding.help}"
        ),
    )


def read_baseline(library: Library) -> Baseline | None:
    if not library.repository.exists(BASELINE_FILE):
        return None
    try:
        text = read_text(library.repository, BASELINE_FILE)
    except UnreadableFile as error:
        raise UsageError(f"{BASELINE_FILE} {error}. {_WAY_OUT}") from None
    document = library.cache.get(f"baseline:{digest(text.encode())}", lambda: _validated(text))
    entries = {
        (row["rule"], row["path"], row["subject"]): Entry(
            row["severity"], row["count"], row["ceilings"]
        )
        for row in document["findings"]
    }
    return Baseline(document["tokenizer"], entries)


def require_tokenizer(baseline: Baseline, tokenizer: str) -> None:
    if baseline.tokenizer != tokenizer:
        raise UsageError(
            f"{BASELINE_FILE} was recorded with {baseline.tokenizer}, and this run counts with "
            f"{tokenizer}. Use `--tokenizer {baseline.tokenizer}`, check with `--no-baseline`, or "
            "record it again with `contextcap baseline`."
        )


def _validated(text: str) -> dict[str, Any]:
    try:
        document: dict[str, Any] = parse_json(text)
    except MalformedData as error:
        problem = "it has merge-conflict markers" if "\n<<<<<<< " in f"\n{text}" else error
        raise UsageError(f"{BASELINE_FILE}:{error.line}: damaged: {problem}. {_WAY_OUT}") from None
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UsageError(
            f"{BASELINE_FILE} has format version {version}, from a newer contextcap. Upgrade "
            "contextcap."
        )
    if fault := first_fault("baseline", document):
        raise UsageError(f"{BASELINE_FILE} is damaged: {fault.problem}. {_WAY_OUT}")
    return document
