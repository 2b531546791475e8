"""Checks a plan against its promises, from the resulting files and not from its moves."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.documents.constraints import constraints
from contextcap.findings.model import ERROR, Finding
from contextcap.gate import Options, run_gate
from contextcap.gate.session import survey_another
from contextcap.prose.obligations import COMMANDS, EVERY_RULE
from contextcap.prose.passages import words
from contextcap.repository import paths
from contextcap.shrink.fit.model import Move, Outcome
from contextcap.shrink.fit.source import Sources
from contextcap.survey import Survey

# What a move may respell: the target of a link, of its definition, of an HTML tag, of an import.
_TARGET = re.compile(r"""\]\([^\n]*|\]:[^\n]*|(?:href|src)=[^\n]*|^\S++$|`?@\S++""", re.MULTILINE)
_LINK = re.compile(r"""\]\([^()\s]*+|(?:href|src)=\S++|@\S++""")


class MovedConstraint(NamedTuple):
    path: str
    line: int
    text: str
    destination: str


def _wording(text: str, ignored: re.Pattern[str]) -> bytes:
    return b" ".join(words(ignored.sub(" ", text)))


def broken_promises(sources: Sources, moves: list[Move], outcome: Outcome) -> Iterator[str]:
    before = sources.survey
    after = survey_another(before, before.repository.edited(outcome.files))
    yield from _lost_lines(sources, moves, outcome, after)
    for path in outcome.files:
        if not before.repository.exists(path) and before.repository.is_ignored(path):
            yield f"Git would ignore {path}"
    earlier = Counter(finding.identity for finding in errors(before))
    for finding in errors(after):
        earlier[finding.identity] -= 1
        if earlier[finding.identity] < 0:
            yield f"it would cause an error: {finding.message} ({finding.rule})"


def errors(survey: Survey, scope: str = paths.ROOT) -> list[Finding]:
    findings = run_gate(survey, Options(uses_baseline=False, scope=scope)).findings
    return [finding for finding in findings if finding.severity == ERROR]


def _lost_lines(
    sources: Sources, moves: list[Move], outcome: Outcome, after: Survey
) -> Iterator[str]:
    holders = {*outcome.files, *(move.original[0] for move in moves if move.original)}
    texts = [after.library.open(path).text for path in sorted(holders)]
    present = {_wording(line, _TARGET) for text in texts for line in text.split("\n")}
    rewrapped = b" ".join(_wording(text, _LINK) for text in texts)
    reworded = {
        (rewrite.path, line)
        for move in moves
        for rewrite in move.rewrites
        if rewrite.within_line or move.kind == "scope"
        for line in rewrite.lines
    }
    for path in filter(sources.survey.repository.exists, outcome.files):
        for number, line in enumerate(sources[path].document.lines, start=1):
            is_present = _wording(line, _TARGET) in present or _wording(line, _LINK) in rewrapped
            if not is_present and (path, number) not in reworded:
                yield f"it would lose {path}:{number}"


def moved_constraints(
    sources: Sources, before: Survey, after: Survey, outcome: Outcome
) -> list[MovedConstraint]:
    """The must/never rules that an agent had at startup, and would no longer have."""
    contexts: dict[tuple[str, tuple[str, ...]], None] = {}
    seen = set()
    for load in before.loads:
        later = after.nearest_load(load.agent, load.directory)
        loaded = tuple(item.path for item in later.startup if item.is_text) if later else ()
        for path in (item.path for item in load.startup if item.is_text):
            if (load.agent, path) not in seen and (path in outcome.files or path not in loaded):
                seen.add((load.agent, path))
                contexts[path, loaded] = None
    checked = {path for path, _ in contexts}
    contexts |= {(path, (path,)): None for path, _ in outcome.destinations if path not in checked}
    wordings: dict[str, set[bytes]] = {}
    found = set()
    for path, loaded in contexts:
        for other in (other for other in loaded if other not in wordings):
            wordings[other] = _rule_wordings(after.library.open(other))
        source = sources[path]
        for rule in source.rules_in(source.every_line):
            line, text = rule.lines.start, rule.text(source.line, EVERY_RULE)
            moved = (outcome.destinations.get((path, number)) for number in rule.lines)
            destination = next(filter(None, moved), path)
            is_untouched = path in loaded and destination == path
            briefest = rule.text(source.line, COMMANDS._replace(keeps=EVERY_RULE.keeps))
            forms = {_wording(text, _LINK), _wording(briefest, _LINK)}
            if not is_untouched and all(forms.isdisjoint(wordings[p]) for p in loaded):
                found.add(MovedConstraint(path, line, text, destination))
    return sorted(found)


def _rule_wordings(document: Document) -> set[bytes]:
    """With and without their lead-ins, since a repeated rule has its own in its line."""
    rules = constraints(document)
    rules += [rule._replace(lead_in=range(0)) for rule in rules]
    texts = (
        rule.text(lambda line: document.lines[line - 1], brevity)
        for rule in rules
        for brevity in (EVERY_RULE, None)
    )
    return {_wording(text, _LINK) for text in texts}
