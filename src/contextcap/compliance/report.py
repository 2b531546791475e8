"""The compliance report, in the shape of the validator that the command replaces."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from contextcap.blocks.style import Colour, Style
from contextcap.findings.model import ERROR, NOTE, WARNING, Finding
from contextcap.gate import Result
from contextcap.repository import paths
from contextcap.rules.line_count import main_files
from contextcap.rules.passive_has_actions import passive_files
from contextcap.survey import Survey
from contextcap.wording import as_json, counted, printable

_CHECK_NAMES = {
    "line-count": "CLAUDE.md Line Count",
    "import-missing": "@Imported Files Exist",
    "passive-has-actions": "Passive Context Knowledge-Only ({})",
    "skill-no-actions": "Skill Has Actions ({})",
    "skill-frontmatter": "Skill Frontmatter ({})",
    "duplicate-content": "No Duplicate Content ({})",
}
_SKILL_RULES = ("skill-no-actions", "skill-frontmatter", "duplicate-content")
_NEAR_LIMIT = 0.75
_LABELS: dict[str | None, tuple[str, Colour]] = {
    ERROR: ("FAIL", "red"),
    WARNING: ("WARN", "yellow"),
    None: ("PASS", "green"),
}


class Row(NamedTuple):
    check: str
    finding: Finding | None
    """None for a check that passed."""


def render_json(result: Result, timestamp: str, path: str, claude_md_path: str) -> str:
    rows = _rows(result)
    report = {
        "timestamp": timestamp,
        "path": path,
        "claudeMdPath": claude_md_path,
        "violations": _entries(rows, ERROR),
        "warnings": _entries(rows, WARNING),
        "recommendations": _recommendations(result),
        "summary": _summary(rows),
    }
    return as_json(report)


def render_table(result: Result, style: Style) -> str:
    rows = _rows(result)
    lines = [style.paint("Status  Check")]
    for check, finding in rows:
        label, colour = _LABELS[finding.severity if finding else None]
        lines.append(f"{style.paint(label, colour)}    {printable(check)}")
        if finding:
            lines += [f"{'':10}{printable(text)}" for text in (_message(finding), finding.help)]
    lines += ["", *(f"Note: {printable(remark)}" for remark in _remarks(result))]
    summary = _summary(rows)
    verdict = style.paint("Passed", "green") if result.passed else style.paint("Failed", "red")
    lines.append(
        f"{verdict}: {counted(summary['total_checks'], 'check')}, {summary['passed']:,} passed, "
        f"{summary['failed']:,} failed, {counted(summary['warnings'], 'warning')}."
    )
    return "\n".join(lines) + "\n"


def _rows(result: Result) -> list[Row]:
    """A row for each finding, then one for each check that found nothing."""
    survey = result.survey
    findings = [finding for finding in result.findings if finding.severity != NOTE]
    found = {_key(_checked_by(finding), finding.path) for finding in findings}
    rows = [Row(_check_name(_checked_by(finding), finding.path), finding) for finding in findings]
    return rows + [
        Row(_check_name(rule, path), None)
        for rule, path in _checks(survey)
        if _key(rule, path) not in found and survey.config.for_path(path).rules.get(rule) != "off"
    ]


def _checked_by(finding: Finding) -> str:
    """A file that cannot be read fails the first check that needs it."""
    if finding.rule in _CHECK_NAMES:
        return finding.rule
    return "skill-frontmatter" if paths.basename(finding.path) == "SKILL.md" else "line-count"


def _checks(survey: Survey) -> Iterator[tuple[str, str]]:
    yield from (("line-count", paths.ROOT), ("import-missing", paths.ROOT))
    yield from (("passive-has-actions", file.path) for file in passive_files(survey))
    yield from ((rule, path) for path in survey.skills for rule in _SKILL_RULES)


def _key(rule: str, path: str) -> tuple[str, str]:
    """Two checks are about the whole repository, and the others about one file."""
    return rule, path if "{}" in _CHECK_NAMES[rule] else paths.ROOT


def _check_name(rule: str, path: str) -> str:
    is_skill = rule in _SKILL_RULES and path.endswith("/SKILL.md")
    return _CHECK_NAMES[rule].format(paths.basename(paths.parent(path)) if is_skill else path)


def _message(finding: Finding) -> str:
    if finding.message.startswith(f"{finding.path} "):
        return finding.message
    return f"{finding.path}:{finding.line}: {finding.message}"


def _entries(rows: list[Row], severity: str) -> list[dict[str, Any]]:
    return [
        {
            "check": check,
            "severity": severity,
            "message": _message(finding),
            "recommendation": finding.help,
            "rule": finding.rule,
            "path": finding.path,
            "line": finding.line,
        }
        for check, finding in rows
        if finding and finding.severity == severity
    ]


def _summary(rows: list[Row]) -> dict[str, int]:
    severities = [row.finding.severity if row.finding else None for row in rows]
    return {
        "total_checks": len(rows),
        "passed": severities.count(None),
        "failed": severities.count(ERROR),
        "warnings": severities.count(WARNING),
    }


def _recommendations(result: Result) -> list[str]:
    advice = (finding.help for finding in result.findings if finding.severity != NOTE)
    return [*dict.fromkeys(advice), *_remarks(result)]


def _remarks(result: Result) -> Iterator[str]:
    """What is worth knowing, and is neither a violation nor a warning."""
    survey = result.survey
    yield from (_message(finding) for finding in result.findings if finding.severity == NOTE)
    for path in main_files(survey):
        lines, limit = len(survey.documents[path].lines), survey.config.for_path(path).max_lines
        if _NEAR_LIMIT * limit < lines <= limit:
            yield f"{path} has {lines:,} of the {limit:,} lines that it may have."
    if result.baselined:
        yield f"The baseline hides {counted(len(result.baselined), 'finding')}."
    if result.suppressed:
        yield f"Inline comments hide {counted(len(result.suppressed), 'finding')}."
