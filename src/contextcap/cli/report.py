"""`contextcap report`."""

import argparse
import os
from importlib import import_module

from contextcap.blocks.model import Page
from contextcap.blocks.style import Style
from contextcap.breakdown.model import break_down
from contextcap.cli import options, terminal
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.gate.session import survey_another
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
    location = locate_directory(args.directory)
    suffix = os.path.splitext(args.output or "")[1].lower()
    format_name = args.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    style = Style(has_colour=args.output is None and terminal.wants_colour())
    with surveyed(location, options.survey_options(args)) as survey:
        if args.context_window:
            # The window also sets the budgets of the listings.
            config = survey.config.replace(context_window=args.context_window)
            survey = survey_another(survey, survey.repository, config)
        page = Page(os.path.basename(location.root), style)
        report = import_module(FORMATS[format_name]).render(
            break_down(survey, location.scope), page
        )
    if args.output is not None:
        terminal.write_report(args.output, report)
    else:
        (terminal.show if format_name == "text" else terminal.emit)(report)
    return 0
