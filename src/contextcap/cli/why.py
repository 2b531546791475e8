"""`contextcap why`."""

import argparse

from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.commands.why import why
from contextcap.reports.breakdown import why_json, why_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a context file, a source file or a folder; it need not exist"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    explanation = why(args.path, options.survey_options(args))
    if args.format == "json":
        terminal.emit(why_json.render(explanation))
    else:
        terminal.show(why_text.render(explanation, Style(terminal.wants_colour())))
    return 0
