"""The report for a terminal, laid out like a compiler's."""

import shlex
from collections import Counter

from contextcap.agents.comparison import FileChange, LoadChange
from contextcap.agents.installed import PluginLoad
from contextcap.agents.model import Load
from contextcap.agents.wording import some, startup_figure, step
from contextcap.gate.findings import is_in_staged_files
from contextcap.gate.grouping import by_cause
from contextcap.gate.result import Result
from contextcap.output.details import group_explanation, headline, place
from contextcap.output.style import Colour, Style
from contextcap.output.summary import (
    SEE_ALL,
    by_importance,
    counted_by_rule,
    difference,
    file_difference,
    largest_first,
    named,
    totals,
    verdict,
    without_soft,
)
from contextcap.repo import paths
from contextcap.results.check import Finding
from contextcap.rules.rule import ERROR, NOTE, WARNING
from contextcap.wording import cell_width, counted, listed, printable

MAX_LINES = 60
_COLOURS: dict[str, Colour] = {ERROR: "red", WARNING: "yellow", NOTE: "cyan"}
_EXCERPT_CHARACTERS = 100
_CHANGED_FILES_SHOWN = 8
_LINKED_FILES_SHOWN = 3
_CHANGE_LINES = 20


def render(result: Result, style: Style) -> str:
    noticed = result.findings
    if style.is_hook and not style.shows_all:
        noticed = [finding for finding in noticed if _deserves_notice(result, finding)]

    closing = _changes(result, style) + _on_demand_changes(result)
    shown = noticed
    if not style.shows_all:
        shown, soft = without_soft(result, [one for one in noticed if one.severity != NOTE])
        closing += soft + _notes(result, noticed)
    if len(noticed) < len(result.findings):
        closing.append(_left_out(result, noticed))
    if fixable := sum(_is_fixable(result, finding) for finding in result.findings):
        command = shlex.join(["contextcap", "check", *_change_flags(result), "--fix"])
        closing.append(f"`{printable(command)}` would repair {counted(fixable, 'finding')}.")
    closing.append(verdict_line(result, style))

    lines = finding_lines(result, shown, style, MAX_LINES - len(closing))
    return "\n".join([*lines, *closing]) + "\n"


def verdict_line(result: Result, style: Style) -> str:
    colour: Colour = "green" if result.passed else "red"
    return f"{style.paint(verdict(result), colour)}. {printable(totals(result))}"


def finding_lines(
    result: Result, findings: list[Finding], style: Style, room: int = MAX_LINES
) -> list[str]:
    entries = []
    for group in by_cause(result.survey, by_importance(result, findings)):
        entries.append(_Entry(group[0], _finding(group, style), result.fails(group[0])))
    if not style.shows_all:
        return _folded(entries, room)
    lines = []
    for entry in entries:
        lines += [*entry.lines, ""]
    return lines


def _change_flags(result: Result) -> list[str]:
    """What another `check` needs to judge the same change. Some fixes come from that change."""
    flags = ["--staged"] if result.options.is_for_commit else []
    if result.options.base is not None:
        flags += ["--base", result.options.base]
    if result.options.history:
        flags.append("--history")
    return flags


def _notes(result: Result, findings: list[Finding]) -> list[str]:
    notes = [finding for finding in findings if finding.severity == NOTE]
    if not notes:
        return []
    lines = [f"{counted_by_rule(notes, 'note')}: {SEE_ALL}"]
    if not result.options.history and any("--history" in one.help for one in findings):
        lines.append("`contextcap check --history` can tell which missing paths are stale.")
    return lines


def _is_fixable(result: Result, finding: Finding) -> bool:
    """No command rewrites a file that has bad bytes."""
    if finding.fix is None:
        return False
    documents = (result.survey.library.find(edit.path) for edit in finding.fix.edits)
    return not any(document and document.decoded.is_lossy for document in documents)


def _deserves_notice(result: Result, finding: Finding) -> bool:
    """In a hook. With nothing staged, as under `--all-files`, every finding does."""
    is_caused = finding.is_from_commit or finding.new
    if result.fails(finding) or is_caused or not result.survey.repository.is_staged(paths.ROOT):
        return True
    return is_in_staged_files(result.survey, finding)


def _left_out(result: Result, shown: list[Finding]) -> str:
    shown_severities = [finding.severity for finding in shown]
    counts = []
    for severity in (WARNING, NOTE):
        number = result.number_of(severity) - shown_severities.count(severity)
        if number:
            counts.append(counted(number, severity))
    return f"{listed(counts)} about files that are not staged: run `contextcap check` to see them."


def _finding(group: list[Finding], style: Style) -> list[str]:
    finding = group[0]
    spot = place(finding)
    if finding.columns:
        spot += f":{finding.columns[0]}"
    label = style.paint(f"{finding.severity}[{finding.rule}]", _COLOURS[finding.severity])
    lines = [f"{style.paint(spot)}: {label}: {headline(finding)}"]
    if finding.source.strip():
        lines += _excerpt(finding, style)
    details = group_explanation(group, is_whole=style.shows_all)
    lines += [f"  {line}" for line in details]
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


def _changes(result: Result, style: Style) -> list[str]:
    changes = [change for change in result.changes if change.files] + result.plugin_changes
    if not changes or result.comparison is None:
        return []
    lines = [f"Startup tokens since {result.comparison.ref}:"]
    for number, change in enumerate(changes):
        described = _change(change)
        if len(lines) + len(described) > _CHANGE_LINES and not style.shows_all:
            lines.append(f"  and {counted(len(changes) - number, 'more load')}")
            break
        lines += described
    lines.append("")
    return [printable(line) for line in lines]


def _on_demand_changes(result: Result) -> list[str]:
    """Of the linked documents, and of each agent's costliest step where that grew."""
    if result.comparison is None:
        return []
    lines = []
    linked = result.comparison.linked_change(result.scope)
    if linked.files:
        growth = linked.after - linked.before
        lines.append(f"  Linked documents: {linked.before:,} -> {linked.after:,} ({growth:+,})")
        lines += _files(linked.files, _LINKED_FILES_SHOWN)
    for load, before, now in result.trigger_changes:
        sizes = f"{before:,} -> {now.tokens:,} ({now.tokens - before:+,})"
        lines.append(f"  {load.title}'s costliest step: {sizes}, {step(now.kind, now.name)}")
    if not lines:
        return []
    return [printable(line) for line in (f"On demand since {result.comparison.ref}:", *lines, "")]


def _title(load: Load) -> str:
    return f"Installing {load.title}" if isinstance(load, PluginLoad) else load.title


def _change(change: LoadChange) -> list[str]:
    sizes = f"{change.before:,} -> {startup_figure(change.load)} ({difference(change)})"
    return [f"  {_title(change.load)}: {sizes}", *_files(change.files, _CHANGED_FILES_SHOWN)]


def _files(changes: list[FileChange], shown: int) -> list[str]:
    files = largest_first(changes)
    lines = [f"    {file_difference(file):>8}  {named(file)}" for file in files[:shown]]
    rest = files[shown:]
    if changed := [file for file in rest if not file.is_cut_off]:
        growth = sum(file.growth for file in changed)
        lines.append(f"    {growth:>+8,}  in {counted(len(changed), 'more file')}")
    if cut_off := len(rest) - len(changed):
        lines.append(f"     cut off  in {counted(cut_off, 'more file')}")
    return lines


# Any number of findings must fit in MAX_LINES, so the least important are folded away.

_IN_FULL = 3
"""Of one rule."""
_FAILING_LISTED = 12
"""Of one rule. Those past the first few get a line each, since all of them have to be mended."""
_RULES_LISTED = 8
"""The lines that name what is folded."""


class _Entry:
    def __init__(self, finding: Finding, lines: list[str], is_failing: bool) -> None:
        self.lines = lines
        """The first can stand alone."""
        self.is_failing = is_failing
        self.label = f"{finding.severity}[{finding.rule}]"
        self.place = place(finding)


def _folded(entries: list[_Entry], room: int) -> list[str]:
    """`entries` has the most important first."""
    earlier_alike = []
    seen: Counter[str] = Counter()
    for entry in entries:
        earlier_alike.append(seen[entry.label])
        seen[entry.label] += 1

    shown: dict[int, list[str]] = {}
    for index, entry in enumerate(entries):
        if earlier_alike[index] < _IN_FULL:
            shown[index] = [*entry.lines, ""]
        elif entry.is_failing and earlier_alike[index] < _FAILING_LISTED:
            shown[index] = entry.lines[:1]

    # What does not fail goes first, and a rule's repeats before its first.
    expendable = sorted(
        shown, key=lambda at: (not entries[at].is_failing, earlier_alike[at] > 0, at), reverse=True
    )
    # Each is cut to one line before any is left out. The most important stays whole.
    for lines_kept in (1, 0):
        for index in expendable[:-1]:
            if len(_laid_out(entries, shown)) <= room:
                break
            shown[index] = shown[index][:lines_kept]
    return _laid_out(entries, shown)


def _laid_out(entries: list[_Entry], shown: dict[int, list[str]]) -> list[str]:
    lines: list[str] = []
    left_out: dict[str, list[_Entry]] = {}
    for index, entry in enumerate(entries):
        if shown.get(index):
            lines += shown[index]
        else:
            left_out.setdefault(entry.label, []).append(entry)
    if lines and lines[-1]:
        lines.append("")

    groups = list(left_out.values())
    for group in groups[:_RULES_LISTED]:
        places = list(dict.fromkeys(entry.place for entry in group))
        lines.append(f"{len(group):,} more {group[0].label}: {some(places)}")
    if rest := sum(map(len, groups[_RULES_LISTED:])):
        lines.append(f"{rest:,} more of other rules")
    if groups:
        lines.append("`contextcap check --all` shows them.")
    return lines
