"""`contextcap compliance`, with the flags and exit codes of the validator that it replaces."""

import argparse
import os
from datetime import UTC, datetime

from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.cli.optimizer_options import find_input, input_base
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.compliance.report import render_json, render_table
from contextcap.compliance.verdict import CLAUDE_MD, Choice, judge
from contextcap.errors import RunError, UsageError
from contextcap.repository import Location, Repository, paths
from contextcap.repository.writing import resolve_inside

CRASH_EXIT_CODE = 1
_DEFAULT_PATH = ".claude"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--path",
        metavar="DIR",
        help=f"judge only the skills under DIR (default: those in {_DEFAULT_PATH} and all others)",
    )
    parser.add_argument(
        "--claude-md-path",
        metavar="FILE",
        help=f"the file that stands as the root {CLAUDE_MD} (default: {CLAUDE_MD}, if it exists)",
    )
    parser.add_argument(
        "--format", choices=("json", "table"), default="json", help="what to print (default: json)"
    )
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    try:
        return _run(args)
    except RunError as error:
        error.exit_code = CRASH_EXIT_CODE
        raise


def _run(args: argparse.Namespace) -> int:
    location = locate_directory(None)
    repository = location.work_tree()
    choice = Choice(
        None if args.path is None else _skills_folder(location, repository, args.path),
        CLAUDE_MD if args.claude_md_path is None else _claude_md(location, args.claude_md_path),
    )
    with surveyed(location, options.survey_options(args), repository) as survey:
        result = judge(survey, choice)
    if args.format == "table":
        terminal.show(render_table(result, Style(terminal.wants_colour())))
    else:
        timestamp = datetime.now(UTC).isoformat(timespec="seconds")
        named = (args.path or _DEFAULT_PATH, args.claude_md_path or CLAUDE_MD)
        terminal.emit(render_json(result, timestamp, *named))
    return 0 if result.passed else 1


def _skills_folder(location: Location, repository: Repository, written: str) -> str:
    folder = find_input(location, written)
    on_disk = os.path.join(location.root, folder)
    if not os.path.isdir(on_disk):
        problem = "is not a folder" if os.path.lexists(on_disk) else "does not exist"
        raise UsageError(f"--path {written} {problem}")
    # Git lists no empty folder, and an empty one hides nothing.
    if not repository.is_folder(folder) and any(files for _, _, files in os.walk(on_disk)):
        raise UsageError(
            f"--path {written} is ignored by Git or is another repository, so it cannot be checked"
        )
    return folder


def _claude_md(location: Location, written: str) -> str:
    """A link keeps its own name, because Claude resolves imports from where the link is."""
    find_input(location, written)
    folder, name = os.path.split(os.path.normpath(written))
    return paths.join(resolve_inside(location, folder or ".", input_base(location, written)), name)
