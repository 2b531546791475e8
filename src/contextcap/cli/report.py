"""`contextcap report`."""

import argparse

from contextcap.cli import destination, options
from contextcap.commands.report import report
from contextcap.reports.breakdown import FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_directory(parser)
    destination.add_arguments(parser, FORMATS)
    parser.add_argument(
        "--context-window",
        type=_window,
        metavar="TOKENS",
        help="the model's window, which then also sizes the skill listings (default: "
        "`context_window` in the config; without it, shares are of 200000)",
    )
    options.add_survey_flags(parser)


def _window(value: str) -> int:
    digits = value.replace(",", "").replace("_", "")
    if not digits.isdecimal() or len(digits) > 12 or not int(digits):
        raise argparse.ArgumentTypeError("expected a number of tokens, such as 1000000")
    return int(digits)


def run(args: argparse.Namespace) -> int:
    rendered = report(
        args.directory,
        options.survey_options(args),
        format_name=destination.chosen_format(args),
        context_window=args.context_window,
        has_colour=destination.has_colour(args),
    )
    destination.deliver(args, rendered)
    return 0
