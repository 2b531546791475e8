"""Checks the edited files before they are written: the limits, lost text and new findings."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from contextcap.agents.survey import Survey
from contextcap.documents.prose.constraints import EVERY_RULE
from contextcap.documents.text import unified_diff
from contextcap.gate.options import Options
from contextcap.gate.run import run_gate
from contextcap.gate.surveys import survey_another
from contextcap.results.check import Finding
from contextcap.results.fit import MovedConstraint
from contextcap.rules.rule import ERROR, NOTE
from contextcap.shrink.fit.edits import EditedFiles
from contextcap.shrink.fit.homes import LOADED_HOMES, Kind
from contextcap.shrink.fit.limits import SIZE_RULES, Goal, Overage, file_tokens, overages
from contextcap.shrink.fit.moves import Move
from contextcap.shrink.fit.sources import Sources

# What a move may respell: a heading's level, and the target of a link, a tag or an import.
_RESPELLED = re.compile(r"^ *#+|\][(:].*|(?:href|src)=.*|^[^\s\[\]]*[./][^\s\[\]]*$|`?@.*")

_SIZE_RULES = (*SIZE_RULES, "startup-budget")


class Preview:
    """The repository with some moves made in memory, as the agents and the gate see it."""

    def __init__(
        self, before: Survey, goal: Goal, sources: Sources, moves: list[Move], edits: EditedFiles
    ) -> None:
        self.before = self.after = before
        self.goal = goal
        self.sources = sources
        self.moves = moves
        self.edits = edits
        if moves:
            self.after = survey_another(before, before.repository.edited(edits.files))
        self.unmet = overages(self.after, goal)

    def loads_moved_text(self) -> bool:
        """Whether a new file counts towards an exceeded limit, as for a launch beside it."""
        new_files = set(self.edits.new_files.values())
        return any(not new_files.isdisjoint(overage.files) for overage in self.unmet)

    def harmful_homes(self) -> set[Kind]:
        """The kinds of home to plan again without, since they break a limit or cause a finding."""
        used = {move.kind for move in self.moves} & LOADED_HOMES
        if not used:
            return set()
        if self.loads_moved_text():
            return used
        places = {finding.path for finding in self._new_findings}
        # A rule's own globs may match nothing, which is no fault of any home.
        if places <= {move.path for move in self.moves if move.kind == "scope"}:
            return set()
        blamed: set[Kind] = set()
        for move in self.moves:
            if move.kind in used and self.edits.new_files.get((move.path, move.lines)) in places:
                blamed.add(move.kind)
        if blamed:
            return blamed
        return {"skill"} if "skill" in used else used

    def faults(self) -> list[str]:
        """Why the edits must not be written: text would be lost, or an error caused."""
        faults = []
        for path in self.edits.files:
            if self.before.repository.exists(path):
                faults += [f"it would lose {path}:{line}" for line in self._lost_lines(path)]
            elif self.sources.is_private(path):
                faults.append(f"Git would ignore {path}")
        for finding in self._new_findings:
            if finding.severity == ERROR:
                faults.append(f"it would cause an error: {finding.message} ({finding.rule})")
        return faults

    def other_errors(self) -> list[Finding]:
        """Those that no plan aims to clear, such as a broken import or a plugin's budget."""
        errors = [finding for finding in self._findings if finding.severity == ERROR]
        return [finding for finding in errors if finding.rule not in _SIZE_RULES]

    def moved_constraints(self) -> list[MovedConstraint]:
        """The must/never rules in every section and file that stops loading at startup."""
        places = [(path, path) for move in self.moves for path in move.unloaded]
        places += [(path, "") for path in self.edits.line_homes]
        repeated = {
            (move.path, line)
            for move in self.moves
            for lines, _ in (move.relocation.repeated if move.relocation else ())
            for line in lines
        }
        found: dict[tuple[str, int], MovedConstraint] = {}
        for path, unloaded in places:
            source = self.sources[path]
            for rule in source.rules_in(source.every_line):
                destination = unloaded or self.edits.line_homes[path](rule.lines.start)
                if destination == path and not unloaded:
                    continue
                line, text = rule.lines.start, rule.text(source.line, EVERY_RULE)
                if (path, line) in repeated:
                    continue
                moved = MovedConstraint(path=path, line=line, text=text, destination=destination)
                found.setdefault((path, line), moved)
        return [found[place] for place in sorted(found)]

    def size_of(self, overage: Overage) -> int:
        """What counts towards a limit on a file or on bytes, measured on the edited files."""
        if overage.unit == "token":
            return file_tokens(self.after, overage.subject)
        if overage.unit == "line":
            return self.after.library.open(overage.subject).line_count
        return sum(len(self.after.repository.read_if_present(one) or b"") for one in overage.files)

    def diff(self) -> str:
        diffs = []
        for path in self.edits.files:
            old, new = self.before.library.find(path), self.after.library.open(path)
            diffs.append(unified_diff(path, old.text if old else None, new.text))
        return "".join(diffs)

    @cached_property
    def _findings(self) -> list[Finding]:
        return self._check(self.after)

    @cached_property
    def _new_findings(self) -> list[Finding]:
        if not self.moves or all(finding.severity == NOTE for finding in self._findings):
            return []
        return _caused(self._check(self.before), self._findings)

    def _check(self, survey: Survey) -> list[Finding]:
        return run_gate(survey, Options(no_baseline=True), scope=self.goal.scope).findings

    def _lost_lines(self, path: str) -> Iterator[int]:
        """Read from the resulting files, so that a fault in making the edits cannot hide itself."""
        lines = self.sources[path].document.lines
        leader = self.sources[path].leader
        new_files = self.edits.new_files.items()
        holders = {path, *(new for (old, _), new in new_files if old == leader.path)}
        missing = Counter(lines)
        for holder in holders:
            missing.subtract(self.after.library.open(holder).lines)
        respelled = {_RESPELLED.sub("", line) for line, count in missing.items() if count < 0}
        rewritten = {one.line for one in self.edits.cross_references if one.path == leader.path}
        for move in self.moves:
            for rewrite in move.rewrites:
                if rewrite.path == leader.path:
                    rewritten.update(rewrite.lines)
        missing.subtract(map(leader.line, rewritten))
        for number, line in enumerate(lines, start=1):
            is_text = line.strip("-*_ \t")  # A horizontal rule goes with the section above it.
            if missing[line] > 0 and is_text and _RESPELLED.sub("", line) not in respelled:
                yield number


def _caused(before: list[Finding], after: list[Finding]) -> list[Finding]:
    """The findings of each rule that has more than it had. An old one may move with its text."""
    counts = Counter((finding.rule, finding.severity) for finding in after)
    counts.subtract((finding.rule, finding.severity) for finding in before)
    known = {finding.identity for finding in before}
    found = []
    for finding in after:
        is_size_warning = finding.rule in _SIZE_RULES and finding.severity != ERROR
        if finding.severity == NOTE or is_size_warning:
            continue
        if counts[finding.rule, finding.severity] > 0 and finding.identity not in known:
            found.append(finding)
    return found
