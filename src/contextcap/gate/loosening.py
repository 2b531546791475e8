"""Judges a change by the base's policy as well as its own, and names what makes the difference."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from contextcap.agents.comparison import Comparison
from contextcap.agents.survey import Scope, Survey
from contextcap.agents.wording import some
from contextcap.errors import UsageError
from contextcap.gate.base import Base, require_objects
from contextcap.gate.baseline import stable
from contextcap.gate.findings import collect, concerns, is_about_load, report_order
from contextcap.gate.options import Options
from contextcap.gate.policy import Policy, PolicyChange, config_of_base, policy_changes
from contextcap.gate.renames import Renames, identity_in_base
from contextcap.gate.result import Result
from contextcap.repo import paths
from contextcap.results.check import Finding
from contextcap.rules.gate_loosened import Loosening
from contextcap.rules.registry import RULES
from contextcap.rules.rule import ERROR, NOTE, POLICY
from contextcap.wording import counted

Judge = Callable[[Survey, Options], Result]


def with_loosenings(result: Result, judge: Judge, base: Base, renames: Renames) -> Result:
    """Adds the findings of the rules that judge the policy. `judge` runs the gate once more."""
    survey, options, comparison = result.survey, result.options, result.comparison
    rules = [rule for rule in result.rules if rule.judges == POLICY]
    if not rules or comparison is None:
        return result
    today = result
    if rules == result.rules:  # Selected alone, they still watch over all the other rules.
        today = judge(survey, options.replace(select=[]))

    old_config = config_of_base(comparison)
    changes = policy_changes(comparison, old_config, None if options.no_baseline else renames)
    require_objects(base, survey.repository)
    context = result.context._replace(gate_notes=list(_loosenings(changes, today, judge)))
    scope = Scope(survey, result.scope)
    found = collect(context, rules, config=old_config).active
    found = [finding.replace(new=True) for finding in found if concerns(scope, finding)]
    return result._replace(findings=sorted(result.findings + found, key=report_order))


def _loosenings(changes: list[PolicyChange], today: Result, judge: Judge) -> Iterator[Loosening]:
    """Starts from the base's policy and makes the changes one by one.

    A failure is charged to the change that ends it, so it is named once even if several hide it.
    """
    undos = [change.undo for change in changes if change.undo]

    @cache
    def after(steps: int) -> Result | None:
        if steps == len(undos):
            return today
        policy = Policy(today.survey.config.values, {})
        for undo in undos[steps:]:
            policy = undo(policy)
        try:
            return judge(policy.applied_to(today.survey), today.options)
        except UsageError:  # The base has a damaged file, or a baseline for another tokenizer.
            return None

    by_base = next(filter(None, map(after, range(len(undos) + 1))))
    failures = filter(by_base.fails, by_base.every_finding)
    hidden = [finding for finding in failures if not _is_reported(finding, today)]
    steps = 0
    for loosening, undo in changes:
        ended: list[Finding] = []
        steps += undo is not None
        if undo and hidden and (result := after(steps)):
            ended = [finding for finding in hidden if not _is_reported(finding, result)]
            hidden = [finding for finding in hidden if _is_reported(finding, result)]
        # An edit that ends only a warning is usually its cure, such as a fresh MCP snapshot.
        if loosening.is_certain or any(finding.severity == ERROR for finding in ended):
            yield loosening._replace(hidden=tuple(ended))

    # A comment may hide a finding that only the base's policy gives.
    by_comment = _newly_suppressed(today)
    if by_base is not today:
        by_comment = _newly_suppressed(by_base) | by_comment
    for path, rules in by_comment.items():
        findings = f"{counted(len(rules), 'more finding')}: {some(sorted(set(rules)))}"
        yield Loosening(path, f"`contextcap: ignore` hides {findings}")


def _is_reported(failure: Finding, result: Result) -> bool:
    """Whether a result has this failure too, or reports its cause under another rule."""
    for finding in result.every_finding:
        if finding.rule != failure.rule:
            is_same_text = failure.columns and _position(finding) == _position(failure)
            if is_same_text and finding.severity != NOTE:
                return True
        elif result.fails(finding) and _stands_for(finding, failure):
            return True
    return False


def _position(finding: Finding) -> tuple[str, int, tuple[int, int] | None]:
    return finding.path, finding.line, finding.columns


def _stands_for(finding: Finding, other: Finding) -> bool:
    """One about a directory covers those below it, and other loads with the same largest file."""
    if finding.directory is None or other.directory is None:
        return stable(finding.identity) == stable(other.identity)
    if is_about_load(finding) and finding.path == other.path:
        return True
    return finding.subject == other.subject and paths.is_within(other.directory, finding.directory)


def _newly_suppressed(result: Result) -> dict[str, list[str]]:
    """By file, the rule of each finding that a comment hides now and did not hide in the base."""
    comparison = result.comparison
    assert comparison
    suspects = [one for one in result.suppressed if not _was_ignored_in_whole_file(one, comparison)]
    in_base = result.context._replace(survey=comparison.base, comparison=None)
    rules = [RULES[rule] for rule in dict.fromkeys(finding.rule for finding in suspects)]
    known = Counter(stable(finding.identity) for finding in collect(in_base, rules).suppressed)
    by_file: dict[str, list[str]] = {}
    for finding in suspects:
        identity = identity_in_base(finding.identity, comparison)
        known[identity] -= 1
        if known[identity] < 0:
            by_file.setdefault(finding.path, []).append(finding.rule)
    return by_file


def _was_ignored_in_whole_file(finding: Finding, comparison: Comparison) -> bool:
    old = comparison.base.library.find(comparison.renames.get(finding.path, finding.path))
    return old is not None and old.suppresses(finding.rule, 0)  # Only `ignore-file` covers line 0.
