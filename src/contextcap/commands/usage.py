"""`contextcap usage`: shows what the repository's context cost in its runs, and what was unused."""

import argparse
import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from contextcap.agents.registry import title_of
from contextcap.agents.survey import Survey
from contextcap.commands import destination, options
from contextcap.commands.options import path_list
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.errors import UsageError
from contextcap.gate.options import AnyPath, Names, Options, optional_path
from contextcap.output import blocks
from contextcap.output.blocks.model import (
    Block,
    Bullets,
    Code,
    Group,
    Heading,
    Message,
    Numbers,
    Paragraph,
    Quote,
    Share,
    Shares,
    Strong,
    Table,
    Text,
    rest_in_json,
)
from contextcap.output.style import Style
from contextcap.output.terminal import progress_line
from contextcap.repo import Location, paths
from contextcap.repo.git import GitError
from contextcap.results.usage import AgentRuns, Cause, FirstRequest, Item, UsageResult
from contextcap.runs import causes
from contextcap.runs.places import work_trees
from contextcap.runs.privacy import Anonymizer, anonymous_errors
from contextcap.runs.sessions import Progress, SessionFinder
from contextcap.runs.usage import SERVER, sum_up
from contextcap.wording import as_json, counted, listed

_HOURS = {"h": 1, "d": 24, "w": 7 * 24}
_ROWS_SHOWN = 15
_LEADING_CAUSES = 5
_CAUSES_OF_A_KIND = 3
_KINDS_ALWAYS_SHOWN = (
    *(causes.FILE, causes.COMMAND, causes.FAILING, causes.LINKED),
    *(causes.STARTUP.kind, causes.LONG_RUN.kind, causes.CACHE_LOST.kind),
)
_UNKNOWN = "?"
_TITLE = "What the context cost in real runs"


def usage(
    path: AnyPath | None = None,
    *,
    logs: AnyPath | Iterable[AnyPath] = (),
    since: str | None = None,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> UsageResult:
    """What the context of the repository that holds `path` cost in its runs, and what was used."""
    survey_options = Options(agent=agent, tokenizer=tokenizer, config=config, no_cache=no_cache)
    return _usage(optional_path(path), survey_options, path_list(logs), since)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="in the repository (default: the current one)"
    )
    parser.add_argument(
        "--logs",
        action="append",
        default=[],
        metavar="DIR",
        help="take every transcript under DIR, and skip the agents' own folders; repeatable",
    )
    parser.add_argument(
        "--since", metavar="WHEN", help="only runs since a date, an age such as 30d, or a commit"
    )
    destination.add_arguments(parser, ("text", "json", "markdown", "html"))
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    with progress_line("transcripts") as progress:
        found = _usage(args.directory, Options.from_flags(args), args.logs, args.since, progress)
    format_name = destination.chosen_format(args)
    if format_name == "json":
        report = as_json(found.as_dict())
    else:
        style = Style(destination.has_colour(args))
        report = blocks.render(format_name, _outline(found), style, "usage", _TITLE)
    with anonymous_errors(args.logs):
        destination.deliver(args, report)
    return 0


def _usage(
    directory: str | None,
    survey_options: Options,
    logs: Sequence[str],
    since: str | None,
    progress: Progress = lambda done, total: None,
) -> UsageResult:
    with anonymous_errors(logs):
        location = locate_directory(directory)
        start = None if since is None else _moment(since, location)
        with surveyed(location, survey_options) as survey:
            launches = sorted({paths.ROOT, *(load.directory for load in survey.loads)})
            roots = work_trees(location)
            finder = SessionFinder(
                logs, roots, launches, survey_options.agent, start, survey.repository.is_file
            )
            # An agent that ran here loaded what it found, even if no file here is meant for it.
            if not finder.agents_found.issubset(agent.name for agent in survey.agents):
                survey = Survey(survey.library, survey.config, finder.agents_found)
            result = sum_up(finder, survey, location.git, progress)
            places = [*finder.looked_in, *finder.directories]
            return Anonymizer(places, survey.repository.is_file).data(result)


def _moment(since: str, location: Location) -> datetime:
    """A date without a zone is local."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if age := re.fullmatch(r"(\d{1,4})([hdw])", since):
            return datetime.now(UTC) - timedelta(hours=int(age[1]) * _HOURS[age[2]])
        return datetime.fromisoformat(since).astimezone()
    if location.git and since:
        with contextlib.suppress(GitError, ValueError):
            revision = f"{since}^{{commit}}"
            seconds = location.git.run(
                "log", "-1", "--format=%ct", "--end-of-options", revision, "--"
            )
            return datetime.fromtimestamp(int(seconds), UTC)
    raise UsageError(
        f"--since takes a date such as 2026-03-01, an age such as 12h, 30d or 2w, or a commit, "
        f"not `{since}`"
    )


def _outline(usage: UsageResult) -> list[Block]:
    if not usage.runs:
        return _nothing_found(usage)
    blocks = _causes(usage)
    for agent in usage.agents:
        blocks += _agent(usage, agent)
    method = (
        f"{counted(usage.runs, 'run')}{_since(usage)}. Paid is input tokens times the requests "
        f"that carried them. An agent's table has the sizes of today's files ({usage.tokenizer})."
    )
    return [*blocks, Paragraph(" ".join([method, *_left_out(usage)]))]


def _since(usage: UsageResult) -> str:
    return f" since {usage.since.partition('T')[0]}" if usage.since else ""


def _nothing_found(usage: UsageResult) -> list[Block]:
    advice = [*_left_out(usage), "`--logs DIR` takes every transcript in another folder."]
    places = Bullets([Code(folder) for folder in usage.looked_in])
    opening = Paragraph(f"No runs found{_since(usage)}. Looked in:")
    return [Group([opening, places]), Paragraph(Message(" ".join(advice)))]


def _left_out(usage: UsageResult) -> list[str]:
    parts = []
    if usage.other_runs:
        parts.append(f"{counted(usage.other_runs, 'run')} of another repository, agent or time")
    if usage.duplicates:
        parts.append(f"{counted(usage.duplicates, 'further transcript')} of the same runs")
    if usage.skipped:
        parts.append(f"{counted(usage.skipped, 'file')} with no transcript in it")
    return [f"Left out: {listed(parts)}."] if parts else []


def _causes(usage: UsageResult) -> list[Block]:
    heading = Heading("Where the tokens went")
    unsized = f"no size is logged for the requests of {counted(usage.runs_without_sizes, 'run')}"
    if not usage.tokens_paid:
        return [heading, Quote(f"Unknown: {unsized}.")]
    total = (
        f"{counted(usage.runs - usage.runs_without_sizes, 'run')} paid for {usage.tokens_paid:,} "
        f"input tokens: {usage.cached_tokens:,} cached and {usage.uncached_tokens:,} uncached."
    )
    if usage.runs_without_sizes:
        total += f" That is not all, since {unsized}."
    shown = _causes_shown(usage.causes)
    rows: list[list[Text]] = []
    advice: list[Text] = []
    for number, cause in enumerate(shown, 1):
        share = f"{cause.tokens_paid / usage.tokens_paid:.1%}"
        figures: list[Text] = [cause.cached_tokens, cause.uncached_tokens, cause.could_save]
        name = _cause_name(cause)
        rows.append([[f"{number}. ", name], cause.tokens_paid, share, *figures, cause.runs])
        advice.append([name, ": ", Message(cause.advice)])
    titles = map(Numbers, ("Share", "Cached", "Uncached", "Could save", "Runs"))
    table = Table(["Cause", Numbers("Paid", has_bars=True), *titles], rows, names_last=True)
    return [
        heading,
        Paragraph(total),
        table,
        Quote(Message(_how_causes_add_up(usage, len(shown)))),
        Heading("What to change"),
        Bullets(advice, is_numbered=True),
    ]


def _causes_shown(all_causes: list[Cause]) -> list[Cause]:
    """The largest, and the first few of each kind that the repository can do most about."""
    seen: Counter[str] = Counter()
    shown = []
    for position, cause in enumerate(all_causes):
        seen[cause.kind] += 1
        is_wanted = cause.kind in _KINDS_ALWAYS_SHOWN and seen[cause.kind] <= _CAUSES_OF_A_KIND
        if position < _LEADING_CAUSES or is_wanted:
            shown.append(cause)
    return shown


def _cause_name(cause: Cause) -> Text:
    if (cause.kind, cause.name) in causes.NAMED_BY_US:
        return Strong(cause.name[0].upper() + cause.name[1:])
    return [Code(cause.name), f" ({cause.kind.replace('-', ' ')})"]


def _how_causes_add_up(usage: UsageResult, shown: int) -> str:
    leading = usage.causes[:_LEADING_CAUSES]
    covered = sum(cause.tokens_paid - cause.overlap_tokens for cause in leading)
    sentences = []
    if any(cause.overlap_tokens for cause in usage.causes):
        sentences.append(
            "The tokens of a long run, a lost cache or a failing command are also in the other "
            "rows, so shares and savings do not add up."
        )
    if len(usage.causes) > len(leading):
        share = covered / usage.tokens_paid
        sentences.append(f"Counting each token once, the first {len(leading)} cover {share:.0%}.")
    sentences.append("How a request divides among files, commands and the rest is an estimate.")
    if len(usage.causes) > shown:
        sentences.append(f"`--format json` has the other {len(usage.causes) - shown:,}.")
    return " ".join(sentences)


def _agent(usage: UsageResult, agent: AgentRuns) -> list[Block]:
    totals = f"{counted(agent.runs, 'run')}, {counted(agent.requests, 'request')}"
    blocks: list[Block] = [Heading(f"{title_of(agent.agent)}: {totals}")]
    items = [item for item in usage.items if item.agent == agent.agent]
    blocks.append(_items(items))
    for first in usage.first_requests:
        if first.agent == agent.agent:
            blocks += _first_request(first)
    return blocks


def _name(item: Item) -> Text:
    if item.kind == SERVER:
        return [Code(item.name), " in ", Code(item.path)]
    return Code(item.path)


def _items(items: list[Item]) -> Block:
    if not items:
        return Quote("It loads nothing from this repository.")
    rows: list[list[Text]] = []
    for item in items[:_ROWS_SHOWN]:
        costs: list[Text] = [_UNKNOWN, _UNKNOWN]
        if item.tokens is not None:
            costs = [item.tokens, item.tokens_paid]
        rows.append([_name(item), item.runs_loaded, item.runs_used, *costs, item.kind])
    figures = [*map(Numbers, ("Loaded in", "Used in", "Tokens")), Numbers("Paid", has_bars=True)]
    blocks: list[Block] = [Table(["File", *figures, "Kind"], rows, names_last=True)]
    if any(item.tokens is None for item in items[:_ROWS_SHOWN]):
        blocks.append(Quote(Message("`contextcap mcp snapshot` gives the missing sizes.")))
    return Group([*blocks, *rest_in_json(len(items), _ROWS_SHOWN)])


def _first_request(first: FirstRequest) -> list[Block]:
    parts = [Share("repository", "this repository, as predicted", first.predicted_tokens)]
    others = "personal files, plugins, and differences of version and tokenizer"
    if first.overhead_tokens is None:
        others = f"the agent's prompt and tools, {others}"
    else:
        parts.append(
            Share("agent", "the agent's prompt and tools, as last measured", first.overhead_tokens)
        )
    parts.append(Share("user", "the user's first message, estimated", first.prompt_tokens))
    parts.append(Share("others", f"the rest: {others}", first.other_tokens))
    title = (
        f"First request: {first.median_tokens:,} tokens, the median of {counted(first.runs, 'run')}"
    )
    return [Heading(title, 3), Shares(parts)]
