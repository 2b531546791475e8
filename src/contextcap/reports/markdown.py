"""A summary in Markdown, for a CI job's page or a comment on a pull request."""

from collections.abc import Iterator

from contextcap.agents import Load
from contextcap.blocks.markup import code, escape, prose, table
from contextcap.blocks.style import Style
from contextcap.findings.model import Finding
from contextcap.gate import Result
from contextcap.reports.details import headline, place
from contextcap.reports.review import by_importance, growths, origin, verdict
from contextcap.reports.summary import totals
from contextcap.survey.comparison import FileChange, LoadChange
from contextcap.wording import counted, listed

MAX_SUMMARY_BYTES = 1024 * 1024
"""GitHub drops a larger job summary without a word."""

_ROWS_SHOWN = 15
_FOLD, _UNFOLD = "<details>", "</details>"
_CUT = "The rest does not fit here. Run `contextcap check` to see everything."


def render(result: Result, style: Style, max_bytes: int = MAX_SUMMARY_BYTES) -> str:
    sections = [
        [f"## contextcap · {verdict(result)}"],
        *_growths(result),
        *_loads(result),
        *_changed_files(result),
        *_findings(result),
    ]
    lines = [line for section in sections for line in ("", *section)][1:]
    return "\n".join(_fitted(lines, max_bytes)) + "\n"


def _fitted(lines: list[str], max_bytes: int) -> list[str]:
    """Cut between lines, so that no code span is left open."""
    sizes = [len(line.encode()) + 1 for line in lines]
    if sum(sizes) <= max_bytes:
        return lines
    room = max_bytes - len(f"\n{_UNFOLD}\n\n{_CUT}\n")
    kept = []
    for line, size in zip(lines, sizes, strict=True):
        room -= size
        if room < 0:
            break
        kept.append(line)
    is_folded = any(line.startswith(_FOLD) for line in kept) and _UNFOLD not in kept
    return [*kept, *(("", _UNFOLD) if is_folded else ()), "", _CUT]


def _growths(result: Result) -> Iterator[list[str]]:
    for cause, sentence, _ in growths(result)[:_ROWS_SHOWN]:
        claim = escape(sentence[0].upper() + sentence[1:])
        yield [f"> {claim} (at {code(f'{cause.path}:{cause.line}')})."]


def _loads(result: Result) -> Iterator[list[str]]:
    status = result.survey.status
    if not any(load.startup or load.unmeasured_servers for load in result.loads) and not any(
        change.files for change in result.changes
    ):
        yield [escape(totals(result))]
    elif result.comparison:
        changes = sorted(result.changes, key=lambda c: c.load.directory != result.scope)
        rows = [
            [escape(c.load.title), f"{c.before:,}", _size(c.load), _difference(c), status(c.load)]
            for c in changes
        ]
        yield _table(["Startup tokens", "Before", "After", "Change", "Status"], rows, (1, 2, 3))
        yield [f"Counted with {result.tokenizer}, against {code(result.comparison.commit[:12])}."]
    else:
        below = [load for load in result.loads if load.directory != result.scope]
        loads = [*result.top_loads, *sorted(below, key=lambda load: -load.startup_tokens)]
        rows = [[escape(load.title), _size(load), status(load)] for load in loads]
        yield _table(["Agent", "Startup tokens", "Status"], rows, (1,))
        yield [f"Counted with {result.tokenizer}."]


def _size(load: Load) -> str:
    return f"{'at least ' * bool(load.unmeasured_servers)}{load.startup_tokens:,}"


def _difference(change: LoadChange) -> str:
    if not change.growth:
        return "0"
    share = f" ({change.growth / change.before:+,.1%})" if change.before else ""
    return f"{change.growth:+,}{share}"


def _changed_files(result: Result) -> Iterator[list[str]]:
    """One row for the agents that count a file alike."""
    readers: dict[tuple[str, int, int], tuple[FileChange, dict[str, str]]] = {}
    for change in result.changes:
        for file in change.files:
            _, loads = readers.setdefault((file.path, file.before, file.after), (file, {}))
            loads.setdefault(change.load.agent, change.load.title)
    rows = [
        [
            ", ".join([code(file.path), *(f"{how} {code(path)}" for how, path in origin(file))]),
            f"{file.before:,}",
            f"{file.after:,}",
            f"{file.growth:+,}" if file.growth else "0",
            escape(listed(loads.values())),
        ]
        for file, loads in sorted(readers.values(), key=lambda row: -abs(row[0].growth))
    ]
    if rows:
        yield _table(["File", "Before", "After", "Change", "Loaded by"], rows, (1, 2, 3))


def _table(header: list[str], rows: list[list[str]], numeric: tuple[int, ...]) -> list[str]:
    if rest := rows[_ROWS_SHOWN:]:
        rows = [*rows[:_ROWS_SHOWN], [f"and {len(rest):,} more", *[""] * (len(header) - 1)]]
    return table(header, rows, numeric)


def _findings(result: Result) -> Iterator[list[str]]:
    """Those that neither fail the check nor come from this change are folded away."""
    shown: list[Finding] = []
    folded: list[Finding] = []
    for finding in by_importance(result):
        (folded if finding.is_new is False and not result.fails(finding) else shown).append(finding)
    if shown:
        yield ["### Findings"]
        yield [line for finding in shown for line in _finding(finding)]
    if folded:
        yield [f"{_FOLD}<summary>{counted(len(folded), 'finding')} already in the base</summary>"]
        yield [line for f in folded for line in _finding(f._replace(is_new=None))]
        yield [_UNFOLD]


def _finding(finding: Finding) -> Iterator[str]:
    label = f"**{finding.severity}** {code(finding.rule)}"
    yield f"- {label} at {code(place(finding))}: {prose(headline(finding))}"
    for related in finding.related:
        yield f"  - {code(place(related))}: {prose(related.message)}"
    yield f"  - {prose(finding.help)}"
