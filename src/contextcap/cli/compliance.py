"""`contextcap compliance`, with the flags and exit codes of the validator that it replaces."""

import argparse

from contextcap.agents.claude.chosen_files import CLAUDE_MD
from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.commands.compliance import DEFAULT_PATH, compliance
from contextcap.commands.input_files import exit_code
from contextcap.compliance.report import render_table
from contextcap.errors import RunError

CRASH_EXIT_CODE = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--path",
        metavar="DIR",
        help=f"judge only the skills under DIR (default: those in {DEFAULT_PATH} and all others)",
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
    with exit_code(CRASH_EXIT_CODE, RunError):
        judged = compliance(
            None, options.survey_options(args), path=args.path, claude_md_path=args.claude_md_path
        )
        if args.format == "table":
            terminal.show(render_table(judged.result, Style(terminal.wants_colour())))
        else:
            terminal.emit(judged.as_json())
    return 0 if judged.result.passed else 1
