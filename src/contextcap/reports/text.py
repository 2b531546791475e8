"""The report for a terminal, laid out like a compiler's."""

from collections.abc import Iterator

from contextcap.blocks.style import Colour, Style
from contextcap.findings.model import ERROR, NOTE, WARNING, Finding
from contextcap.gate import Result
from contextcap.reports.details import explanation, headline, place
from contextcap.reports.review import named, verdict
from contextcap.reports.summary import totals
from contextcap.repository import paths
from contextcap.wording import cell_width, counted, listed, printable

_COLOURS: dict[str, Colour] = {ERROR: "red", WARNING: "yellow", NOTE: "cyan"}
_EXCERPT_CHARACTERS = 100
_CHANGED_FILES_SHOWN = 8


def render(result: Result, style: Style) -> str:
    shown = [f for f in result.findings if not style.is_hook or _deserves_notice(result, f)]
    lines = [line for finding in shown for line in (*_finding(finding, style), "")]
    lines += _changes(result)
    if len(shown) < len(result.findings):
        lines.append(_left_out(result, shown))
    closing = style.paint(verdict(result), "green" if result.passed else "red")
    lines.append(f"{closing}. {printable(totals(result))}")
    return "\n".join(lines) + "\n"


def _deserves_notice(result: Result, finding: Finding) -> bool:
    is_staged = result.survey.repository.is_staged
    if result.fails(finding) or not is_staged(paths.ROOT):
        return True
    involved = [finding.path, *(related.path for related in finding.related)]
    for agent in finding.agents if finding.directory else ():
        load = result.survey.nearest_load(agent, finding.directory or paths.ROOT)
        involved += [item.path for item in load.startup] if load else []
    return any(map(is_staged, involved))


def _left_out(result: Result, shown: list[Finding]) -> str:
    numbers = {
        s: result.number_of(s) - sum(f.severity == s for f in shown) for s in (WARNING, NOTE)
    }
    counts = listed(counted(number, severity) for severity, number in numbers.items() if number)
    return f"{counts} about files that are not staged: run `contextcap check` to see them."


def _finding(finding: Finding, style: Style) -> Iterator[str]:
    spot = place(finding) + (f":{finding.columns[0]}" if finding.columns else "")
    label = style.paint(f"{finding.severity}[{finding.rule}]", _COLOURS[finding.severity])
    yield f"{style.paint(spot)}: {label}: {headline(finding)}"
    if finding.source.strip():
        yield from _excerpt(finding, style)
    yield from (f"  {line}" for line in explanation(finding))


def _excerpt(finding: Finding, style: Style) -> Iterator[str]:
    source = finding.source.rstrip()
    first, after = finding.columns or (1, 1)
    start = 0 if after <= _EXCERPT_CHARACTERS else max(first - 1 - _EXCERPT_CHARACTERS // 3, 0)
    end = start + _EXCERPT_CHARACTERS
    opening, closing = "..." * bool(start), "..." * (end < len(source))
    yield f"  {finding.line} | {opening}{printable(source[start:end])}{closing}"
    if finding.columns:
        indent = cell_width(opening + printable(source[start : first - 1]))
        marks = "^" * cell_width(printable(source[first - 1 : min(after - 1, end)]))
        gutter = " " * len(str(finding.line))
        yield f"  {gutter} | {' ' * indent}{style.paint(marks, _COLOURS[finding.severity])}"


def _changes(result: Result) -> Iterator[str]:
    changes = [change for change in result.changes if change.files]
    if not changes or result.comparison is None:
        return
    yield printable(f"Startup tokens since {result.comparison.ref}:")
    for change in changes:
        sizes = f"{change.before:,} -> {change.load.startup_tokens:,} ({change.growth:+,})"
        yield printable(f"  {change.load.title}: {sizes}")
        largest = sorted(change.files, key=lambda file: -abs(file.growth))
        yield from (
            printable(f"    {file.growth:>+8,}  {named(file)}")
            for file in largest[:_CHANGED_FILES_SHOWN]
        )
        if rest := largest[_CHANGED_FILES_SHOWN:]:
            yield (
                f"    {sum(file.growth for file in rest):>+8,}  in "
                f"{counted(len(rest), 'more file')}"
            )
    yield ""
