"""`contextcap measure`."""

import argparse
import sys

from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.commands.measure import MeasureOptions, measure
from contextcap.errors import RunError
from contextcap.measure import json_report, text_report
from contextcap.measure.driving import TIMEOUT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="where to launch the agents (default: here)"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--model", metavar="NAME", help="with one --agent, the model to ask for")
    parser.add_argument(
        "--timeout",
        type=float,
        default=TIMEOUT,
        metavar="SECONDS",
        help=f"how long to wait for each start of an agent (default: {TIMEOUT:g})",
    )
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    measure_options = MeasureOptions(args.model, args.timeout, _announce)
    measurements = measure(args.directory, measure_options, options.survey_options(args))
    if args.format == "json":
        terminal.emit(json_report.render(measurements))
    else:
        terminal.show(text_report.render(measurements, Style(terminal.wants_colour())))
    if any(omission.is_failure for omission in measurements.omitted):
        return RunError.exit_code
    return 0


def _announce(title: str) -> None:
    if sys.stderr.isatty():
        sys.stderr.write(f"Asking {title}...\n")
