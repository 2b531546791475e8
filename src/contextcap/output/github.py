"""Annotations for GitHub Actions. GitHub shows ten of each level, so the order matters."""

import re
from collections import Counter

from contextcap.agents.wording import startup_figure
from contextcap.gate.grouping import by_cause
from contextcap.gate.result import Result
from contextcap.output.details import group_explanation, headline, place
from contextcap.output.style import Style
from contextcap.output.summary import (
    Growth,
    by_importance,
    file_difference,
    growths,
    largest_first,
    named,
    totals,
    verdict,
    without_soft,
)
from contextcap.results.check import Finding
from contextcap.rules.registry import RULES
from contextcap.rules.rule import BRANCH, ERROR, NOTE, WARNING
from contextcap.wording import counted, printable, shortened, without_workflow_commands

_LEVELS = {ERROR: "error", WARNING: "warning", NOTE: "notice"}
_SHOWN_PER_LEVEL = 10
_MAX_MESSAGE = 4096
_MAX_MESSAGE_LINE = 1000
_FILES_SHOWN = 5


def render(result: Result, style: Style) -> str:
    findings = by_importance(result, result.findings)
    soft: list[str] = []
    if result.comparison:
        findings, soft = without_soft(result, findings)
    found = by_cause(result.survey, findings)
    notices = _unreported_growths(result)
    lines = [_finding(group) for group in found if group[0].severity != NOTE]
    lines += [_growth(growth, result.tokenizer) for growth in notices]
    lines += [_finding(group) for group in found if group[0].severity == NOTE]
    lines += map(without_workflow_commands, soft)
    hidden = _number_hidden(found, len(notices))
    if hidden:
        lines.append(
            f"GitHub shows {_SHOWN_PER_LEVEL} annotations of each level, which leaves "
            f"{counted(hidden, 'annotation')} in this log only."
        )
    lines.append(without_workflow_commands(f"{verdict(result)}. {printable(totals(result))}"))
    return "\n".join(lines) + "\n"


def annotation(level: str, lines: list[str], **properties: str | int) -> str:
    """One workflow command. No text in `lines` or `properties` can end it or start another."""
    message = "\n".join(shortened(printable(line), _MAX_MESSAGE_LINE) for line in lines)
    message = shortened(without_workflow_commands(message), _MAX_MESSAGE)
    fields = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{level} {fields}::{_data(message)}"


def _unreported_growths(result: Result) -> list[Growth]:
    """Those that have no finding, whose annotation would say the same."""
    reported = set()
    for finding in result.findings:
        if RULES[finding.rule].judges == BRANCH:
            reported.add((finding.path, finding.line))
    return [
        growth
        for growth in growths(result)
        if (growth.cause.path, growth.cause.line) not in reported
    ]


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    # GitHub can match a path that holds a tab or a line break, so those keep their meaning.
    visible = re.sub(r"[^\t\r\n]+", lambda run: printable(run[0]), text)
    return _data(visible).replace(":", "%3A").replace(",", "%2C")


def _finding(group: list[Finding]) -> str:
    finding = group[0]
    details = group_explanation(group, is_whole=True)
    # The job's log shows the message alone, so that must name the place and the rule too.
    lines = [headline(finding), *details, f"at {place(finding)} [{finding.rule}]"]
    position: dict[str, str | int] = {"file": finding.path, "line": finding.line}
    if finding.columns:
        first, after = finding.columns
        position["col"] = first
        position["endColumn"] = after - 1  # Unlike ours, GitHub's last column is inclusive.
    title = f"contextcap {finding.rule}"
    return annotation(_LEVELS[finding.severity], lines, **position, title=title)


def _growth(growth: Growth, tokenizer: str) -> str:
    change = growth.largest
    lines = [
        growth.sentence,
        f"{change.load.title}: {change.before:,} -> {startup_figure(change.load)} ({tokenizer})",
    ]
    for file in largest_first(change.files)[:_FILES_SHOWN]:
        lines.append(f"{file_difference(file)} {named(file)}")
    title = f"contextcap {change.growth:+,} at startup"
    return annotation("notice", lines, file=growth.cause.path, line=growth.cause.line, title=title)


def _number_hidden(found: list[list[Finding]], growth_notices: int) -> int:
    numbers = Counter(group[0].severity for group in found)
    numbers[NOTE] += growth_notices
    return sum(max(number - _SHOWN_PER_LEVEL, 0) for number in numbers.values())
