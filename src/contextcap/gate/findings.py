"""Chooses rules, runs them, and settles each finding's severity and suppression."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from contextcap.agents.model import Load
from contextcap.agents.survey import Scope, Survey
from contextcap.config import Config
from contextcap.config.schema import nearest
from contextcap.documents import Document
from contextcap.errors import ContextcapError, RunError, UsageError
from contextcap.gate.options import Options
from contextcap.repo import paths
from contextcap.results.check import Edit, Finding, Fix, Related
from contextcap.rules import rule as from_rule
from contextcap.rules.registry import RULES, hooks_running, severity_in_compliance
from contextcap.rules.rule import (
    ADVICE,
    BRANCH,
    CHANGE,
    ERROR,
    FILES,
    NOTE,
    POLICY,
    RUNS,
    SEVERITIES,
    SOFT,
    WARNING,
    Anchor,
    Context,
    Rule,
)
from contextcap.rules.size import ONE_FILE, TOTAL, UNMEASURED

_NO_SIZE = from_rule.Finding._field_defaults["size"]
_SEVERITY_OF_GRADE = {SOFT: WARNING, ADVICE: NOTE}


def choose_rules(options: Options, *, for_runs: bool = False) -> list[Rule]:
    wanted = (matching_rules(options.select) or set(RULES)) - matching_rules(options.ignore)
    rules = []
    for rule in RULES.values():
        is_in_group = options.group is None or options.group in hooks_running(rule.id)
        lacks_base = rule.judges in (BRANCH, POLICY) and options.base is None
        if rule.id in wanted and is_in_group and not lacks_base:
            rules.append(rule)
    return [rule for rule in rules if (rule.judges == RUNS) == for_runs]


def matching_rules(patterns: Sequence[str]) -> set[str]:
    """Rule ids, or patterns such as `import-*`."""
    found: set[str] = set()
    for pattern in patterns:
        matches = {rule for rule in RULES if fnmatchcase(rule, pattern)}
        if not matches:
            raise UsageError(f"unknown rule `{pattern}`; did you mean `{nearest(pattern, RULES)}`?")
        found |= matches
    return found


def require_rule_for(select: Sequence[str], *, for_runs: bool) -> None:
    """A command that is asked only for the other command's rules would pass on anything."""
    if select and all((RULES[rule].judges == RUNS) != for_runs for rule in matching_rules(select)):
        other = "check" if for_runs else "trace"
        raise UsageError(f"--select names only rules that `contextcap {other}` runs")


class Findings(NamedTuple):
    active: list[Finding]
    suppressed: list[Finding]
    """By an inline comment."""


def collect(context: Context, rules: Sequence[Rule], config: Config | None = None) -> Findings:
    """The most severe first, then by place. `config` sets severities in place of the survey's."""
    survey = context.survey
    config = config or survey.config
    findings = Findings([], [])
    causes_of_errors: set[str] = set()
    for rule in rules:
        is_off = config.defaults.rules.get(rule.id) == "off" and not config.overrides
        if is_off or (rule.judges in (CHANGE, BRANCH) and context.comparison is None):
            continue
        explained = set(causes_of_errors)
        for found in _run(rule, context):
            # An earlier rule's error says enough, but each budget needs a ceiling of its own.
            if found.cause and found.cause in explained and not is_budget(rule.id):
                continue
            severity = config.for_path(found.path).rules.get(rule.id)
            if severity == "off":
                continue
            finding = as_result(survey, rule.id, found)
            if severity:
                finding = finding.replace(severity=severity, size_severities={})
            # Otherwise a new comment could suppress the finding about that very comment.
            if rule.judges != POLICY and _is_suppressed(survey, finding):
                findings.suppressed.append(finding)
            else:
                findings.active.append(finding)
                if finding.severity == ERROR:
                    causes_of_errors.add(finding.cause)
    findings.active.sort(key=report_order)
    return findings


def as_in_compliance(config: Config, finding: Finding) -> Finding:
    """A severity that the config sets holds there too."""
    if finding.rule in config.for_path(finding.path).rules:
        return finding
    return finding.replace(severity=severity_in_compliance(finding))


def _has_soft_limit(rule: Rule) -> bool:
    """Whether passing its warning level only costs tokens, and loses no text."""
    if rule.size is None or rule.judges != FILES:
        return False
    return rule.size.of != UNMEASURED and not rule.size.loses_text


def every_overrun(context: Context, rules: Sequence[Rule]) -> list[Finding]:
    """Includes the sizes that a rule leaves out while it reports a worse one, such as a parent's.

    They are reported once that one shrinks. So the baseline and the base must know them, or a
    change that only removes text would be blamed for them. Each is about one agent.
    """
    searches = []
    for rule in rules:
        if rule.size and rule.size.every_overrun:
            searches.append(rule._replace(check=rule.size.every_overrun))
    return collect(context, searches).active


def size_of(rule_id: str) -> str | None:
    """What a size rule measures. None for other rules, and for those of a newer release."""
    rule = RULES.get(rule_id)
    return rule.size.of if rule and rule.size else None


def is_budget(rule_id: str) -> bool:
    """Whether it limits a file or a total of files, so that cutting a file is the cure."""
    return size_of(rule_id) in (ONE_FILE, TOTAL)


def is_about_load(finding: Finding) -> bool:
    """Whether it is about the size of all that agents load in one launch directory."""
    return bool(finding.directory and finding.agents and finding.sizes) and not finding.subject


def is_about_step(finding: Finding) -> bool:
    """Whether it is about what one step of an agent loads, such as using a skill."""
    return bool(finding.directory and finding.agents and finding.subject) and not finding.plugin


def loads_of(survey: Survey, finding: Finding) -> list[Load]:
    """For a finding about a directory or a plugin: what each of its agents loads there."""
    if finding.directory is None:
        return []
    loads = (survey.nearest_load(agent, finding.place, finding.plugin) for agent in finding.agents)
    return list(filter(None, loads))


def involved_paths(survey: Survey, finding: Finding) -> list[str]:
    """The files that it names and, if it is about a total, all that load at startup there."""
    involved = [finding.path, *(related.path for related in finding.related)]
    for load in loads_of(survey, finding):
        involved += [item.path for item in load.content]
    return involved


def is_in_staged_files(survey: Survey, finding: Finding) -> bool:
    return any(map(survey.repository.is_staged, involved_paths(survey, finding)))


def report_order(finding: Finding) -> tuple[int, str, int, tuple[int, int], str]:
    severity = SEVERITIES.index(finding.severity)
    return severity, finding.path, finding.line, finding.columns or (0, 0), finding.rule


def concerns(scope: Scope, finding: Finding) -> bool:
    """Whether a finding is about something that lies in the scope or loads there."""
    if scope.is_everything or scope.holds(finding.place):
        return True
    path = finding.path
    if finding.directory is None:
        # A broken link or a settings file loads nowhere, but would have loaded here.
        would_load = (
            path not in scope.survey.documents_and_linked and paths.home(path) in scope.lineage
        )
        return would_load or path in scope.loaded_paths
    if finding.plugin:
        return any((one.directory, one.name) == finding.identity[1:] for one in scope.plugins)
    size = RULES[finding.rule].size
    if size and size.reaches:
        return size.reaches(scope, finding)
    if not finding.agents:
        return finding.directory in scope.lineage
    return bool(scope.heirs(finding.directory, path, tuple(finding.agents)))


def as_result(survey: Survey, rule_id: str, found: from_rule.Finding) -> Finding:
    is_about_line = not isinstance(found.line, Anchor)
    is_soft_limit = found.severity != ERROR and _has_soft_limit(RULES[rule_id])
    # Only Markdown is quoted: a line of an agent's settings can hold a secret.
    document = survey.documents_and_linked.get(found.path) if is_about_line else None
    finding = Finding(
        rule=rule_id,
        severity=_SEVERITY_OF_GRADE.get(found.severity, found.severity),
        confidence=found.confidence,
        path=found.path,
        line=int(found.line),
        column=found.columns[0] if found.columns else None,
        message=found.message,
        help=found.help,
        related=[
            Related(path=path, line=int(line), message=text) for path, line, text in found.related
        ],
        agents=list(found.agents),
        fix=_located(survey, found.fix) if found.fix else None,
        commit=found.commit,
        columns=found.columns,
        is_about_line=is_about_line,
        source=document.excerpt(found.line, found.line) if document else "",
        subject=found.subject,
        cause=found.cause,
        is_advice=found.severity == ADVICE,
        is_soft=found.severity == SOFT or is_soft_limit,
    )
    if found.size is _NO_SIZE:
        return finding
    return finding.replace(
        sizes=dict(found.size.amounts),
        size_severities=dict(found.size.severities),
        cost=found.size.cost,
        directory=found.size.directory,
        plugin=found.size.plugin,
        is_on_demand=found.size.is_on_demand,
    )


def _located(survey: Survey, fix: from_rule.Fix) -> Fix:
    """With lines and columns, as JSON, SARIF and editors want them."""
    located = []
    for path, edits in fix.edits.items():
        document = survey.library.find(path) or Document(path, b"")
        for start, end, replacement in sorted(edits):
            line, column = document.position_of(start)
            end_line, end_column = document.position_of(end)
            edit = Edit(
                path=path,
                line=line,
                column=column,
                end_line=end_line,
                end_column=end_column,
                text=replacement,
                offsets=(start, end),
            )
            located.append(edit)
    return Fix(description=fix.description, edits=located)


def _run(rule: Rule, context: Context) -> list[from_rule.Finding]:
    try:
        return list(rule.check(context))
    except ContextcapError:
        raise
    except Exception as error:
        raise RunError(
            f"the rule {rule.id} crashed: {type(error).__name__}: {error}. This is a bug in "
            f"contextcap; `--ignore {rule.id}` runs the other rules."
        ) from error


def _is_suppressed(survey: Survey, finding: Finding) -> bool:
    document = survey.documents_and_linked.get(finding.path)
    if document is None and finding.path.endswith((".md", ".mdc")):
        document = survey.library.find(finding.path)
    # Line 0 lies in no block, so a finding about a whole file takes `ignore-file`.
    line = finding.line if finding.is_about_line else 0
    return document is not None and document.suppresses(finding.rule, line)
