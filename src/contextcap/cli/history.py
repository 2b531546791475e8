"""`contextcap history`."""

import argparse

from contextcap import wording
from contextcap.blocks import formats
from contextcap.blocks.style import Style
from contextcap.cli import destination, options
from contextcap.cli.progress import progress_line
from contextcap.commands.history import history
from contextcap.history.report import as_blocks, as_json

_TITLE = "How the startup context grew"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="where the agents start (default: the root)"
    )
    parser.add_argument("--since", metavar="REF", help="only the commits after REF")
    destination.add_arguments(parser, ("text", "json", "markdown", "html"))
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    with progress_line("commits") as progress:
        survey_options = options.survey_options(args)
        found = history(args.directory, survey_options, since=args.since, progress=progress)
    format_name = destination.chosen_format(args)
    if format_name == "json":
        report = wording.as_json(as_json(found))
    else:
        style = Style(destination.has_colour(args))
        report = formats.render(format_name, as_blocks(found), style, "history", _TITLE)
    destination.deliver(args, report)
    return 0
