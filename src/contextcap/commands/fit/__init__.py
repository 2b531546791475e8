"""Plans the edits that bring startup context under a budget, and applies them."""

import argparse
import os
import shlex
from collections.abc import Iterable, Sequence

from contextcap.agents.survey import Survey
from contextcap.commands import options
from contextcap.commands.fit.brief import as_brief
from contextcap.commands.fit.text import as_text
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.errors import UsageError
from contextcap.gate.options import AnyPath, Names, Options, optional_path
from contextcap.gate.surveys import survey_another
from contextcap.output import terminal
from contextcap.output.style import Style
from contextcap.repo import Location, paths
from contextcap.repo.tracking import Tracking
from contextcap.repo.writing import Change, resolve_inside, write_all
from contextcap.results.fit import FitResult
from contextcap.runs.places import work_trees
from contextcap.runs.privacy import anonymous_errors
from contextcap.runs.sessions import SessionFinder
from contextcap.shrink.fit import Plan, as_result, make_plan
from contextcap.shrink.fit.activity import Activity, Run, as_run
from contextcap.shrink.fit.limits import Goal
from contextcap.shrink.fit.preview import Preview
from contextcap.wording import listed


def fit(
    path: AnyPath | None = None,
    *,
    budget: int | None = None,
    write: bool = False,
    strict: bool = False,
    detail_dir: AnyPath | None = None,
    keep: Names = (),
    logs: AnyPath | Iterable[AnyPath] = (),
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> FitResult:
    """Plans the edits that bring startup context under a budget. `write` applies them."""
    options.require_tokens("budget", budget, least=0)
    location = locate_directory(optional_path(path))
    survey_options = Options(agent=agent, tokenizer=tokenizer, config=config, no_cache=no_cache)
    plan = _plan(
        location, survey_options, budget, strict, detail_dir, keep, options.path_list(logs)
    )
    result = as_result(plan)
    if write and result.steps and not (result.misses_given_budget or result.faults):
        write_all(location, _changes(plan.preview))
        result.written = True
    return result


def _plan(
    location: Location,
    survey_options: Options,
    budget: int | None,
    strict: bool,
    detail_dir: AnyPath | None,
    keep: Names,
    logs: Sequence[str],
) -> Plan:
    tracking = Tracking(location)
    folder = None if detail_dir is None else resolve_inside(location, os.fspath(detail_dir))
    with surveyed(location, survey_options) as survey:
        if folder:
            _require_usable(folder, survey, tracking)
    kept_headings = (keep,) if isinstance(keep, str) else tuple(keep)
    # Outside the block, so that the cache does not fill with drafts.
    goal = Goal(budget, location.scope, strict, folder, kept_headings)
    activity = Activity(survey, location.git, _runs(location, logs))
    return make_plan(survey, goal, tracking, activity)


def _runs(location: Location, logs: Sequence[str]) -> list[Run]:
    if not logs:
        return []
    with anonymous_errors(logs):
        finder = SessionFinder(logs, work_trees(location), [paths.ROOT], agents=(), since=None)
        runs = [as_run(session) for session in finder.sessions(lambda done, total: None)]
        if not runs:
            raise UsageError(f"--logs: there is no transcript in {listed(logs)}")
    return runs


def _require_usable(folder: str, survey: Survey, tracking: Tracking) -> None:
    repository = survey.repository
    sample = paths.join(folder, "contextcap-section.md")
    if repository.is_ignored(sample) or tracking.is_private(sample):
        raise UsageError(f"Git ignores {folder}, so other checkouts would lose the text")
    for step in paths.lineage(folder):
        if repository.is_file(step):
            raise UsageError(f"cannot put detail files in {folder}: {step} is not a folder")
    trial = survey_another(survey, repository.edited({sample: b"Text.\n"}))
    file_there = trial.files.get(sample)
    if file_there and file_there.at_startup:
        raise UsageError(f"files in {folder} load at startup, so moving text there saves nothing")


def _changes(preview: Preview) -> dict[str, Change]:
    as_read = preview.before.repository.read_if_present
    sources: dict[str, list[str]] = {}
    for (source, _), path in preview.edits.new_files.items():
        sources.setdefault(path, []).append(source)
    changes = {}
    # A duplicate may go only while the copy that stays is still there.
    for move in preview.moves:
        if move.original and not preview.sources.tracking.is_hidden(path := move.original[0]):
            changes[path] = Change(as_read(path), as_read(path) or b"")
    for path, data in preview.edits.files.items():
        changes[path] = Change(as_read(path), data, sources.get(path, ()))
    return changes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", nargs="?", metavar="DIR", help="fit only what loads in DIR or below it")
    add(
        "--budget",
        type=_tokens,
        metavar="N",
        help="startup tokens to meet, even by moving needed text (default: budgets.startup.warn)",
    )
    add("--write", action="store_true", help="apply the plan")
    add("--brief", action="store_true", help="print a task for your own agent, and no plan")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="HEADING",
        help="never move this section; repeatable",
    )
    add(
        "--logs",
        action="append",
        default=[],
        metavar="DIR",
        help="take the transcripts under DIR as evidence of what tasks need; repeatable",
    )
    add("--strict", action="store_true", help="also clear the size warnings of startup files")
    add("--detail-dir", metavar="DIR", help="where extracted sections go (default: as the others)")
    add("--no-diff", action="store_true", help="print only the steps")
    add("--format", choices=("text", "json"), default="text", help="default: text")
    options.add_survey_flags(parser)


def _tokens(value: str) -> int:
    digits = value.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 16):
        raise argparse.ArgumentTypeError(
            f"expected a number of tokens, such as 12000, not {value!r}"
        )
    return int(digits)


def _same_limits(args: argparse.Namespace) -> str:
    """The command that plans for the limits that these flags ask for."""
    words = ["contextcap", "fit"]
    if args.directory:
        words.append(args.directory)
    for flag in ("budget", "tokenizer", "config"):
        if getattr(args, flag) is not None:
            words += [f"--{flag}", str(getattr(args, flag))]
    for agent in args.agent or ():
        words += ["--agent", agent]
    if args.strict:
        words.append("--strict")
    return shlex.join(words)


def run(args: argparse.Namespace) -> int:
    if args.brief and (args.write or args.format == "json"):
        raise UsageError(
            "--brief only prints a task, so it takes neither --write nor --format json"
        )
    if args.brief:
        location = locate_directory(args.directory)
        survey_options = Options.from_flags(args)
        plan = _plan(
            location,
            survey_options,
            args.budget,
            args.strict,
            args.detail_dir,
            args.keep,
            args.logs,
        )
        terminal.show(as_brief(plan, _same_limits(args)))
        return 0
    result = fit(
        args.directory,
        budget=args.budget,
        write=args.write,
        strict=args.strict,
        detail_dir=args.detail_dir,
        keep=args.keep,
        logs=args.logs,
        agent=args.agent,
        tokenizer=args.tokenizer,
        config=args.config,
        no_cache=args.no_cache,
    )
    if args.format == "json":
        terminal.emit_json(result.as_dict())
    else:
        style = Style(terminal.wants_colour())
        terminal.show(as_text(result, style, with_diff=not args.no_diff))
    return 0 if result.success else 1
