"""The report for a terminal, laid out like a compiler's."""

from contextcap.blocks.style import Colour, Style
from contextcap.findings.model import ERROR, NOTE, WARNING, Finding
from contextcap.gate import Result
from contextcap.reports.details import explanation, headline, place
from contextcap.reports.review import largest_first, named, verdict
from contextcap.reports.summary import totals
from contextcap.repository import paths
from contextcap.survey.comparison import LoadChange
from contextcap.wording import cell_width, counted, listed, printable

_COLOURS: dict[str, Colour] = {ERROR: "red", WARNING: "yellow", NOTE: "cyan"}
_EXCERPT_CHARACTERS = 100
_CHANGED_FILES_SHOWN = 8


def render(result: Result, style: Style) -> str:
    shown = result.findings
    if style.is_hook:
        shown = [finding for finding in shown if _deserves_notice(result, finding)]
    lines = []
    for finding in shown:
        lines += _finding(finding, style)
        lines.append("")
    lines += _changes(result)
    if len(shown) < len(result.findings):
        lines.append(_left_out(result, shown))
    colour: Colour = "green" if result.passed else "red"
    lines.append(f"{style.paint(verdict(result), colour)}. {printable(totals(result))}")
    return "\n".join(lines) + "\n"


def _deserves_notice(result: Result, finding: Finding) -> bool:
    is_staged = result.survey.repository.is_staged
    if result.fails(finding) or not is_staged(paths.ROOT):
        return True
    return any(is_staged(path) for path in _involved_paths(result, finding))


def _involved_paths(result: Result, finding: Finding) -> list[str]:
    """A finding about a whole load involves every file that loads at startup."""
    involved = [finding.path]
    involved += [related.path for related in finding.related]
    if not finding.directory:
        return involved
    for agent in finding.agents:
        load = result.survey.nearest_load(agent, finding.directory)
        if load:
            involved += [item.path for item in load.content]
    return involved


def _left_out(result: Result, shown: list[Finding]) -> str:
    shown_severities = [finding.severity for finding in shown]
    counts = []
    for severity in (WARNING, NOTE):
        number = result.number_of(severity) - shown_severities.count(severity)
        if number:
            counts.append(counted(number, severity))
    return f"{listed(counts)} about files that are not staged: run `contextcap check` to see them."


def _finding(finding: Finding, style: Style) -> list[str]:
    spot = place(finding)
    if finding.columns:
        spot += f":{finding.columns[0]}"
    label = style.paint(f"{finding.severity}[{finding.rule}]", _COLOURS[finding.severity])
    lines = [f"{style.paint(spot)}: {label}: {headline(finding)}"]
    if finding.source.strip():
        lines += _excerpt(finding, style)
    lines += [f"  {line}" for line in explanation(finding)]
    return lines


def _excerpt(finding: Finding, style: Style) -> list[str]:
    """The source line, or the part of it around the columns, with those underlined."""
    source = finding.source.rstrip()
    first, after = finding.columns or (1, 1)
    start = 0
    if after > _EXCERPT_CHARACTERS:
        start = max(first - 1 - _EXCERPT_CHARACTERS // 3, 0)
    end = start + _EXCERPT_CHARACTERS
    opening = "..." if start else ""
    closing = "..." if end < len(source) else ""
    quoted = f"  {finding.line} | {opening}{printable(source[start:end])}{closing}"
    if not finding.columns:
        return [quoted]
    before = opening + printable(source[start : first - 1])
    marked = printable(source[first - 1 : min(after - 1, end)])
    gutter = " " * len(str(finding.line))
    indent = " " * cell_width(before)
    marks = style.paint("^" * cell_width(marked), _COLOURS[finding.severity])
    return [quoted, f"  {gutter} | {indent}{marks}"]


def _changes(result: Result) -> list[str]:
    changes = [change for change in result.changes if change.files]
    if not changes or result.comparison is None:
        return []
    lines = [f"Startup tokens since {result.comparison.ref}:"]
    for change in changes:
        lines += _change(change)
    lines.append("")
    return [printable(line) for line in lines]


def _change(change: LoadChange) -> list[str]:
    sizes = f"{change.before:,} -> {change.load.startup_tokens:,} ({change.growth:+,})"
    lines = [f"  {change.load.title}: {sizes}"]
    files = largest_first(change.files)
    for file in files[:_CHANGED_FILES_SHOWN]:
        lines.append(f"    {file.growth:>+8,}  {named(file)}")
    rest = files[_CHANGED_FILES_SHOWN:]
    if rest:
        growth = sum(file.growth for file in rest)
        lines.append(f"    {growth:>+8,}  in {counted(len(rest), 'more file')}")
    return lines
