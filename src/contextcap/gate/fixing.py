"""Chooses the fixes to apply: those that a check of a preview shows to work."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit
from contextcap.errors import UnreadableFile
from contextcap.gate.baseline import Identity
from contextcap.gate.result import Result
from contextcap.repo import Repository
from contextcap.results.check import Finding, Fix
from contextcap.rules.rule import NOTE

# A repaired import loads a file that may need fixes of its own.
_MAX_ROUNDS = 8

Judge = Callable[[Repository], Result]


class Repair(NamedTuple):
    finding: Finding
    fix: Fix


class Declined(NamedTuple):
    finding: Finding
    reason: str


class FixPlan:
    def __init__(self, result: Result, judge: Judge) -> None:
        """`judge` checks another view as the one of `result` was checked."""
        self.repairs: list[Repair] = []
        self._refusals: dict[tuple[Identity, str], Declined] = {}
        """By finding and the text of its line. Once that changes, the fix is tried again."""
        self.files: dict[str, bytes] = {}
        """The new content of each file that changes."""
        self.originals: dict[str, bytes | None] = {}
        """The bytes that each of those edits started from, or None for a new file."""
        self._original = result.survey.repository
        self._judge = judge
        self._result = result
        for _ in range(_MAX_ROUNDS):
            if not self._fix_once():
                break
        remaining = {(finding.identity, finding.source) for finding in self._result.findings}
        self.declined = [one for key, one in self._refusals.items() if key in remaining]

    def _fix_once(self) -> bool:
        """Whether another round could do more."""
        repairs = self._compatible_repairs()
        while repairs:
            files = self.files | self._edited_files(repairs)
            preview = self._judge(self._original.edited(files))
            failed = _failed(repairs, self._result, preview)
            if not failed:
                self.repairs += repairs
                self.files = files
                self._result = preview
                return True
            for repair in failed:
                self._refuse(repair.finding, "the edit would not cure it")
            repairs = [one for one in repairs if not any(one is other for other in failed)]
        return False

    def _compatible_repairs(self) -> list[Repair]:
        """Of two that touch the same text, the later one waits for the next round."""
        taken: dict[str, list[Edit]] = {}
        repairs = []
        for finding in self._result.findings:
            if finding.fix is None or (finding.identity, finding.source) in self._refusals:
                continue
            if reason := self._why_not_editable(finding.fix):
                self._refuse(finding, reason)
                continue
            edits = _by_path(finding.fix)
            if not any(_overlap(edits[path], taken.get(path, [])) for path in edits):
                repairs.append(Repair(finding, finding.fix))
                for path in edits:
                    taken.setdefault(path, []).extend(edits[path])
        return repairs

    def _refuse(self, finding: Finding, reason: str) -> None:
        self._refusals[finding.identity, finding.source] = Declined(finding, reason)

    def _why_not_editable(self, fix: Fix) -> str | None:
        for path in _by_path(fix):
            try:
                self._document(path).saved.with_edits([])
            except UnreadableFile as error:
                return f"{path} {error}"
        return None

    def _document(self, path: str) -> Document:
        survey = self._result.survey
        if survey.repository.exists(path):
            return survey.library.open(path)
        return Document(path, b"")

    def _edited_files(self, repairs: list[Repair]) -> dict[str, bytes]:
        by_path: dict[str, set[Edit]] = {}
        for repair in repairs:
            for path, edits in _by_path(repair.fix).items():
                by_path.setdefault(path, set()).update(edits)
        for path in by_path.keys() - self.files.keys():
            self.originals[path] = self._result.survey.repository.read_if_present(path)
        return {path: self._document(path).saved.with_edits(by_path[path]) for path in by_path}


def _by_path(fix: Fix) -> dict[str, list[Edit]]:
    edits: dict[str, list[Edit]] = {}
    for edit in fix.edits:
        edits.setdefault(edit.path, []).append(Edit(*edit.offsets, edit.text))
    return edits


def _overlap(edits: Sequence[Edit], others: Sequence[Edit]) -> bool:
    """Two findings may ask for the very same edit, which is then made once."""
    for edit in edits:
        for other in others:
            if edit != other and edit.start <= other.end and other.start <= edit.end:
                return True
    return False


def _failed(repairs: list[Repair], before: Result, after: Result) -> list[Repair]:
    """Those whose finding stays, or gives way to another fault on its line."""
    expected = Counter(finding.identity for finding in before.findings)
    expected.subtract(repair.finding.identity for repair in repairs)
    unexpected = Counter(finding.identity for finding in after.findings) - expected
    surprises: dict[str, list[Finding]] = {}
    for finding in after.findings:
        if finding.identity in unexpected:
            surprises.setdefault(finding.path, []).append(finding)

    failed = []
    for repair in repairs:
        old = repair.finding
        if any(_is_left_of(old, new) for new in surprises.get(old.path, [])):
            failed.append(repair)
    return failed


def _is_left_of(old: Finding, new: Finding) -> bool:
    if new.identity == old.identity:
        return new.line == old.line or new.source == old.source
    # Text that loads at last may be over a budget, and that is no fault of the fix.
    is_fault = new.severity != NOTE and not new.sizes and new.fix is None
    return is_fault and new.line == old.line
