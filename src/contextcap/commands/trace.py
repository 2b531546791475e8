"""`contextcap trace`: shows where the window went in each run, and holds runs to their budgets."""

import argparse
import os
from collections import Counter
from collections.abc import Iterable, Sequence

from contextcap import output
from contextcap.agents.registry import title_of
from contextcap.agents.survey import Survey
from contextcap.commands import destination, options
from contextcap.commands.options import path_list
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.config.loading import CONFIG_FILES
from contextcap.errors import UsageError
from contextcap.gate.findings import require_rule_for
from contextcap.gate.options import AnyPath, Names, Options, optional_path
from contextcap.gate.result import Result
from contextcap.gate.traces import judge_runs
from contextcap.output import blocks, markdown, terminal, text
from contextcap.output.blocks.markdown import render_within
from contextcap.output.blocks.model import (
    Block,
    Bullets,
    Code,
    Group,
    Heading,
    Highlight,
    Layer,
    Message,
    Numbers,
    Paragraph,
    Quote,
    Sparkline,
    Table,
    Text,
    rest_in_json,
    unless_empty,
)
from contextcap.output.style import Colour, Style
from contextcap.output.summary import tally
from contextcap.repo import Location, Repository
from contextcap.repo.sources import Source
from contextcap.results.check import Finding
from contextcap.results.trace import Compaction, Handoff, Run, Summary, Totals, TraceResult
from contextcap.rules.rule import ERROR, NOTE, WARNING
from contextcap.runs.places import work_trees
from contextcap.runs.privacy import anonymous_errors
from contextcap.runs.readers.records import STANDARD_INPUT
from contextcap.runs.thread import KIND_TITLES, Kind
from contextcap.runs.trace import trace_run
from contextcap.wording import as_json, counted, listed

SCHEMA_VERSION = 1
FORMATS = (*output.FORMATS, "html")

_BARS = 50
_RUNS_IN_FULL = 3
_RESULTS_SHOWN = 5
_ROWS_SHOWN = 12
_SMALLEST_RESULT = 100
_DROPPED_SHOWN = 3
_UNKNOWN = "-"
_COLOURS: dict[str, Colour] = {ERROR: "red", WARNING: "yellow"}
_CUT = Message("The rest does not fit here. Run `contextcap trace` to see everything.")
_LEAST_ROOM = 1000

_IN_SHORT = Message("Trace one run alone for its details and all of its findings.")


def trace(
    path: AnyPath | Iterable[AnyPath],
    *,
    select: Names = (),
    ignore: Names = (),
    strict: bool = False,
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
    cwd: AnyPath | None = None,
) -> TraceResult:
    """Where the window went in the run of each transcript, and whether that is within budget."""
    chosen = Options(
        select=select,
        ignore=ignore,
        strict=strict,
        tokenizer=tokenizer,
        config=config,
        no_cache=no_cache,
    )
    files = path_list(path)
    with anonymous_errors(files):
        return _public_result(_judge(files, chosen, optional_path(cwd)))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="an agent's log or headless output, compressed or not; - is standard input",
    )
    options.add_gate_format(parser, FORMATS)
    parser.add_argument(
        "--output",
        action="append",
        type=_output_request,
        default=[],
        metavar="[FORMAT=]FILE",
        help="write the report to FILE, or with FORMAT= a further one; repeatable",
    )
    options.add_verdict_flags(parser, "handoff-*")
    options.add_counting_flags(parser)


def run(args: argparse.Namespace) -> int:
    with anonymous_errors(args.files):
        result = _judge(args.files, Options.from_flags(args))
        if all(file_format for file_format, _ in args.output):
            format_name = options.gate_format(args)
            printed = render(format_name, result, Style(terminal.wants_colour()))
            terminal.print_report(format_name, printed)
        for file_format, path in args.output:
            format_name = file_format or args.format or destination.format_for(path)
            report = render(format_name, result, Style())
            destination.write_report(path, report, inputs=[args.config])
    return 0 if result.passed else 1


def read_runs(files: Sequence[str], location: Location, survey: Survey) -> list[Run]:
    roots = work_trees(location)
    runs = []
    for file in dict.fromkeys(files):
        traced = trace_run(file, survey, roots)
        traced.path = _for_reports(file, location)
        runs.append(traced)
    return runs


def render(format_name: str, result: Result, style: Style) -> str:
    """The runs and the findings. A format that has room only for findings is that of `check`."""
    if format_name == "json":
        return as_json(_public_result(result).as_dict())
    if format_name == "text":
        return _text(result, style)
    if format_name == "markdown":
        return _markdown(result, style)
    if format_name == "html":
        return _page(result)
    return output.render(format_name, result, style)


def _judge(files: Sequence[str], chosen: Options, directory: str | None = None) -> Result:
    """The config is that of the repository that holds `directory`."""
    if not files:
        raise UsageError("name at least one transcript")
    require_rule_for(chosen.select, for_runs=True)
    location = locate_directory(directory)
    with surveyed(location, chosen, _view(location)) as survey:
        return judge_runs(survey, read_runs(files, location, survey), chosen)


def _view(location: Location) -> Repository:
    """No files outside a project: `trace` may be run in a home folder, which is slow to walk."""
    has_config = any(os.path.isfile(os.path.join(location.root, name)) for name in CONFIG_FILES)
    if location.git or has_config:
        return location.work_tree()
    return Repository(Source({}, None))


def _for_reports(file: str, location: Location) -> str:
    """A file in the repository is named from its root, as annotations and `overrides` need."""
    is_relative = file != STANDARD_INPUT and not os.path.isabs(file)
    if is_relative and (inside := location.path_of(os.path.abspath(file))):
        return inside
    return file.replace(os.sep, "/")


def _output_request(value: str) -> tuple[str | None, str]:
    format_name, separator, path = value.partition("=")
    if value and not (separator and format_name.isalpha()):
        return None, value
    if format_name not in FORMATS or not path:
        raise argparse.ArgumentTypeError(
            f"expected FILE or FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)}"
        )
    return format_name, path


def _public_result(result: Result) -> TraceResult:
    errors, warnings, notes = map(result.number_of, (ERROR, WARNING, NOTE))
    return TraceResult(
        schema_version=SCHEMA_VERSION,
        tokenizer=result.tokenizer,
        passed=result.passed,
        summary=Summary(errors=errors, warnings=warnings, notes=notes),
        totals=_totals(result.context.runs),
        runs=list(result.context.runs),
        findings=result.findings,
    )


def _text(result: Result, style: Style) -> str:
    """Several runs that do not fit a screen are cut down to their windows and first findings."""
    runs = _runs_shown(result)
    in_full = Style(style.has_colour, shows_all=True)
    findings = text.finding_lines(result, _findings_of(runs, result), in_full)
    closing = _lines(_overview(result), style)
    details = _lines([block for run in runs for block in _outline(run, result.tokenizer)], style)
    room = text.MAX_LINES - len(closing) - 1
    if len(runs) > 1 and len(details) + len(findings) > room:
        windows = [Group([_heading(run), *_window(run)]) for run in runs]
        details = _lines([*windows, Paragraph(_IN_SHORT)], style)
        findings = findings[: room - len(details)]
        while findings and findings[-1]:  # A blank line ends each finding.
            findings.pop()
    return "\n".join([*details, *findings, *closing, text.verdict_line(result, style)]) + "\n"


def _lines(outline: list[Block], style: Style) -> list[str]:
    """The blocks as lines of text, followed by a blank one."""
    return blocks.render("text", outline, style).split("\n") if outline else []


def _markdown(result: Result, style: Style) -> str:
    """The findings, and then as much of the runs as a job summary has room for."""
    page = markdown.render(result, style, markdown.MAX_SUMMARY_BYTES)
    room = markdown.MAX_SUMMARY_BYTES - len(page.encode()) - 1
    if not result.context.runs or room < _LEAST_ROOM:
        return page
    return f"{page}\n{render_within([*_outlines(result), *_overview(result)], room, _CUT)}"


def _page(result: Result) -> str:
    verdict = Highlight("passed", "green") if result.passed else Highlight("failed", "red")
    page: list[Block] = [Paragraph([verdict, " ", tally(result) or "No findings"])]
    findings = _findings_of(_runs_shown(result), result)
    if failures := [_finding(one) for one in findings if result.fails(one)]:
        page.append(Bullets(failures))
    page += _outlines(result)
    if others := [_finding(one) for one in findings if not result.fails(one)]:
        page += [Heading("Other findings" if failures else "Findings"), Bullets(others)]
    page += _overview(result)
    return blocks.render("html", page, command="trace", title="The window, request by request")


def _finding(finding: Finding) -> Text:
    severity = Highlight(finding.severity, _COLOURS.get(finding.severity))
    place = Code(f"{finding.path}:{finding.line}")
    words = Message(f"{finding.message}. {finding.help}")
    return [severity, " ", place, ": ", words, " ", Code(finding.rule)]


def _outlines(result: Result) -> list[Block]:
    runs = _runs_shown(result)
    outlines: list[Block] = []
    if len(runs) < len(result.context.runs):
        outlines.append(Quote(f"The worst {len(runs)} of {len(result.context.runs):,} runs:"))
    for run in runs:
        outlines += _outline(run, result.tokenizer)
    return outlines


def _worst_first(result: Result) -> list[Run]:
    """The runs that fail come first, and then those that paid most."""
    failing = {finding.path for finding in result.findings if result.fails(finding)}
    return sorted(result.context.runs, key=lambda run: (run.path not in failing, -run.tokens_paid))


def _runs_shown(result: Result) -> Sequence[Run]:
    if len(result.context.runs) <= _RUNS_IN_FULL:
        return result.context.runs
    return _worst_first(result)[:_RUNS_IN_FULL]


def _findings_of(runs: Sequence[Run], result: Result) -> list[Finding]:
    paths = {run.path for run in runs}
    return [finding for finding in result.findings if finding.path in paths]


def _totals(runs: Sequence[Run]) -> Totals:
    paid = sum(run.tokens_paid for run in runs)
    cached = sum(run.cached_tokens for run in runs)
    return Totals(
        runs=len(runs),
        requests=sum(run.requests for run in runs),
        compactions=sum(run.compactions for run in runs),
        tokens_paid=paid,
        cached_tokens=cached,
        uncached_tokens=paid - cached,
    )


def _overview(result: Result) -> list[Block]:
    """Ends a report of several runs."""
    totals = _totals(result.context.runs)
    if totals.runs < 2:
        return []
    rows = [_row_of_run(run, result) for run in _worst_first(result)[:_ROWS_SHOWN]]
    figures = map(Numbers, ("Uncached", "Peak", "Requests", "Errors", "Warnings"))
    table = Table(["Run", Numbers("Paid", has_bars=True), *figures], rows, names_last=True)
    sums = (
        f"In all: {totals.runs:,} runs, {counted(totals.requests, 'request')} and "
        f"{counted(totals.compactions, 'compaction')}. "
        f"The main threads paid for {totals.tokens_paid:,} input tokens: "
        f"{totals.cached_tokens:,} cached and {totals.uncached_tokens:,} uncached."
    )
    overview: list[Block] = [Heading("The worst runs, and totals"), table]
    if totals.runs > _RUNS_IN_FULL:
        overview.append(Quote(Message(_not_shown(result))))
    return [*overview, Paragraph(sums)]


def _row_of_run(run: Run, result: Result) -> list[Text]:
    sizes: list[Text] = [_UNKNOWN] * 3
    if run.peak_tokens:
        sizes = [run.tokens_paid, run.tokens_paid - run.cached_tokens, run.peak_tokens]
    severities = Counter(finding.severity for finding in _findings_of([run], result))
    return [Code(run.path), *sizes, run.requests, severities[ERROR], severities[WARNING]]


def _not_shown(result: Result) -> str:
    rules = Counter(finding.rule for finding in result.findings)
    rules -= Counter(finding.rule for finding in _findings_of(_runs_shown(result), result))
    sentence = f"The first {_RUNS_IN_FULL} are shown above."
    if rules:
        numbers = listed(f"{number:,} {rule}" for rule, number in rules.most_common())
        sentence += f" The others have {counted(rules.total(), 'finding')}: {numbers}."
    return f"{sentence} `--format json` has every run, and `contextcap usage` sums up the causes."


def _heading(run: Run) -> Heading:
    writer = f"{title_of(run.agent)} {run.version or ''}".rstrip()
    calls = counted(sum(run.tool_calls.values()), "tool call")
    if run.windows:
        calls = f"{counted(len(run.windows), 'request')}, {calls}"
    return Heading([Code(run.path), f": {writer}, {calls}"])


def _outline(run: Run, tokenizer: str) -> list[Block]:
    return [
        _heading(run),
        Group([*_window(run), *_sources(run, tokenizer)]),
        *_compactions(run),
        *_results(run, tokenizer),
        *_subagents(run),
        *_advice(run),
        *_remarks(run),
    ]


def _window(run: Run) -> list[Block]:
    if run.peak_tokens is None:
        sentence = "The transcript gives no size for a request."
        if run.client_tokens:
            sentence += f" By the agent's own count, the window reached {run.client_tokens:,}."
        return [Quote(sentence)]
    caption = f"first {run.first_tokens:,}, peak {run.peak_tokens:,}"
    if run.context_window:
        caption += f" of {run.context_window:,}"
    sizes = [window.tokens or 0 for window in run.windows]
    breaks = {compaction.after_request for compaction in run.summaries}
    line = Sparkline(
        sizes,
        f"{caption} tokens",
        breaks,
        _BARS,
        layers=[Layer(kind, title, _series(run, kind)) for kind, title in KIND_TITLES.items()],
        labels=[_request(run, index, breaks) for index in range(len(sizes))],
        ends=("Request 1", f"Request {len(sizes):,}"),
        break_name="Compaction",
    )
    return [line]


def _series(run: Run, kind: str) -> list[int]:
    """A request of no stated size is left empty, since our counts would be out of scale."""
    return [window.by_kind.get(kind, 0) if window.tokens else 0 for window in run.windows]


def _request(run: Run, index: int, breaks: set[int]) -> str:
    window = run.windows[index]
    label = f"in request {index + 1:,}, at line {window.line:,}"
    if index in breaks:
        label += ", after a compaction"
    if not window.tokens:
        label += ", whose size is not stated"
    return label


def _sources(run: Run, tokenizer: str) -> list[Block]:
    by_kind = run.tokens_by_kind
    whole = sum(by_kind.values())
    rows: list[list[Text]] = []
    for kind, tokens in by_kind.items():
        share = f"{tokens / whole:.0%}" if tokens * 100 >= whole else "<1%"
        rows.append([KIND_TITLES[kind], tokens, share, _largest(run, kind)])
    if not rows:
        return []
    title = "At the peak (estimated shares)" if run.peak_tokens else f"Logged text ({tokenizer})"
    figures = (Numbers("Tokens", has_bars=True), Numbers("Share"))
    return [Table([title, *figures, "Largest"], rows, indent=2)]


def _largest(run: Run, kind: str) -> Text:
    source = next(source for source in run.sources if source.kind == kind)
    if kind in (Kind.USER, Kind.SUMMARIES):
        return ""
    if kind == Kind.UNLOGGED:
        return source.name
    name = source.name if kind in (Kind.AGENT, Kind.ASSISTANT) else Code(source.name)
    return [name, f" ({source.tokens:,})"]


def _compactions(run: Run) -> list[Block]:
    if not run.summaries:
        return []
    items: list[Text] = [_compaction(one) for one in run.summaries[:_ROWS_SHOWN]]
    return [
        Heading("Compactions", 3),
        Group([Bullets(items), *rest_in_json(len(run.summaries), _ROWS_SHOWN)], 2),
    ]


def _compaction(compaction: Compaction) -> str:
    sentence = f"After {counted(compaction.after_request, 'request')}"
    if compaction.before_tokens and compaction.after_tokens:
        sentence += f", from {compaction.before_tokens:,} to {compaction.after_tokens:,} tokens"
    dropped = []
    for kind, tokens in list(compaction.dropped.items())[:_DROPPED_SHOWN]:
        dropped.append(f"{KIND_TITLES[kind].lower()} {tokens:,}")
    if dropped:
        sentence += f". Dropped most: {listed(dropped)}"
    return f"{sentence}."


def _results(run: Run, tokenizer: str) -> list[Block]:
    results = [result for result in run.all_results if result.tokens >= _SMALLEST_RESULT]
    rows: list[list[Text]] = []
    for result in results[:_RESULTS_SHOWN]:
        weight: list[Text] = [result.requests, result.carried_tokens]
        if not run.windows:
            weight = [_UNKNOWN, _UNKNOWN]
        rows.append([Code(result.label), result.tokens, *weight])
    figures = (Numbers("Tokens"), Numbers("Requests"), Numbers("Carried", has_bars=True))
    table = Table(["From", *figures], rows, names_last=True)
    return unless_empty(Heading(f"Costliest results ({tokenizer})", 3), table)


def _subagents(run: Run) -> list[Block]:
    if not run.handoffs:
        return []
    figures = map(Numbers, ("Window", "Calls", "Files", "Read", "Returned"))
    rows = [_subagent(subagent) for subagent in run.handoffs[:_ROWS_SHOWN]]
    table = Table(["Type", *figures, "Answer"], rows, indent=2)
    return [
        Heading("Subagents", 3),
        Group([table, *rest_in_json(len(run.handoffs), _ROWS_SHOWN)], 2),
    ]


def _subagent(subagent: Handoff) -> list[Text]:
    files = None if subagent.files_read is None else len(subagent.files_read)
    figures = (
        subagent.peak_tokens,
        subagent.tool_calls,
        files,
        subagent.read_tokens,
        subagent.returned_tokens,
    )
    cells: list[Text] = [_UNKNOWN if figure is None else figure for figure in figures]
    answer = subagent.status
    if subagent.returned_tokens:
        artifact = "an artifact" if subagent.has_artifact else "no artifact"
        answer = f"{counted(subagent.references, 'reference')}, {artifact}"
    return [Code(subagent.name), *cells, answer]


def _advice(run: Run) -> list[Block]:
    if not run.advice:
        return []
    bullets = Bullets([Message(advice.message) for advice in run.advice])
    return [Heading("Advice", 3), Group([bullets], 2)]


def _remarks(run: Run) -> list[Block]:
    remarks: list[Block] = []
    if run.skills:
        remarks.append(Paragraph(["Skills used: ", Code(", ".join(run.skills))]))
    if run.log:
        remarks.append(Paragraph(["It gives no sizes, so this is from the log ", Code(run.log)]))
    skipped = []
    if run.broken_lines:
        skipped.append(counted(run.broken_lines, "broken line"))
    if run.unknown_records:
        skipped.append(f"{counted(run.unknown_records, 'record')} of an unknown kind")
    if skipped:
        remarks.append(Paragraph(f"Skipped {listed(skipped)}."))
    return [Group(remarks, 2)] if remarks else []
