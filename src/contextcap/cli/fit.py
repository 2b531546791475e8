"""`contextcap fit`."""

import argparse

from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.cli.optimizer_options import emit_json
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.errors import RunError, UnreadableFile, UsageError
from contextcap.gate.session import survey_another
from contextcap.repository import Location, paths
from contextcap.repository.writing import read_inside, resolve_inside, write_all
from contextcap.shrink.fit.model import Goal
from contextcap.shrink.fit.plan import Plan, make_plan
from contextcap.shrink.fit.reports import as_json, as_text
from contextcap.survey import Survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", nargs="?", metavar="DIR", help="fit only what loads in DIR or below it")
    add(
        "--budget",
        type=_tokens,
        metavar="N",
        help="startup tokens for each agent and directory (default: budgets.startup.warn)",
    )
    add("--write", action="store_true", help="apply the plan")
    add("--strict", action="store_true", help="also clear the size warnings of startup files")
    add("--detail-dir", metavar="DIR", help="where extracted sections go (default: agent-docs)")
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


def run(args: argparse.Namespace) -> int:
    location = locate_directory(args.directory)
    folder = None if args.detail_dir is None else resolve_inside(location, args.detail_dir)
    with surveyed(location, options.survey_options(args)) as survey:
        if folder:
            _require_usable(folder, survey)
    # Outside the block, so that the cache does not fill with drafts.
    plan = make_plan(survey, Goal(args.budget, location.scope, args.strict, folder))
    is_written = args.write and bool(plan.steps) and plan.reaches_budget and not plan.faults
    if is_written:
        _require_unchanged(location, plan)
        write_all(location, plan.outcome.files)
    if args.format == "json":
        emit_json(as_json(plan, is_written))
    else:
        style = Style(terminal.wants_colour())
        terminal.show(as_text(plan, is_written, style, with_diff=not args.no_diff))
    return 0 if plan.succeeds else 1


def _require_usable(folder: str, survey: Survey) -> None:
    repository, sample = survey.repository, paths.join(folder, "contextcap-section.md")
    if repository.is_ignored(sample):
        raise UsageError(f"Git ignores {folder}, so other checkouts would lose the text")
    if file := next(filter(repository.is_file, paths.lineage(folder)), None):
        raise UsageError(f"cannot put detail files in {folder}: {file} is not a folder")
    file_there = survey_another(survey, repository.edited({sample: b"Text.\n"})).files.get(sample)
    if file_there and file_there.at_startup:
        raise UsageError(f"files in {folder} load at startup, so moving text there saves nothing")


def _require_unchanged(location: Location, plan: Plan) -> None:
    repository = plan.before.repository
    for path in filter(repository.exists, plan.outcome.files):
        try:
            on_disk = read_inside(location, path)
        except UnreadableFile as error:  # As in a sparse checkout.
            raise RunError(f"{path} {error}. No file was changed.") from None
        if on_disk != repository.read(path):
            raise RunError(f"{path} changed while the plan was made. No file was changed.")
