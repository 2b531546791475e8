"""`contextcap report`."""

import argparse
import os

from contextcap.cli import options, terminal
from contextcap.commands.report import report
from contextcap.reports.breakdown import FORMATS

_FORMAT_OF_SUFFIX = {".json": "json", ".md": "markdown", ".html": "html", ".htm": "html"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_directory(parser)
    parser.add_argument(
        "--format", choices=FORMATS, help="default: what the --output file's name suggests, or text"
    )
    parser.add_argument("--output", metavar="FILE", help="write the report to FILE")
    parser.add_argument(
        "--context-window",
        type=_window,
        metavar="TOKENS",
        help="the model's context window (default: `context_window` in the config, or 200000)",
    )
    options.add_survey_flags(parser)


def _window(value: str) -> int:
    digits = value.replace(",", "").replace("_", "")
    if not digits.isdecimal() or len(digits) > 12 or not int(digits):
        raise argparse.ArgumentTypeError("expected a number of tokens, such as 1000000")
    return int(digits)


def run(args: argparse.Namespace) -> int:
    suffix = os.path.splitext(args.output or "")[1].lower()
    format_name = args.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    rendered = report(
        args.directory,
        options.survey_options(args),
        format_name=format_name,
        context_window=args.context_window,
        has_colour=args.output is None and terminal.wants_colour(),
    )
    if args.output is None:
        terminal.print_report(format_name, rendered)
    else:
        terminal.write_report(args.output, rendered, args.directory or ".")
    return 0
