"""`contextcap history`."""

import argparse

from contextcap.blocks import markdown, text
from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.cli.progress import progress_line
from contextcap.commands.history import history
from contextcap.history.report import as_blocks, as_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="where the agents start (default: the root)"
    )
    parser.add_argument("--since", metavar="REF", help="only the commits after REF")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    with progress_line("commits") as progress:
        survey_options = options.survey_options(args)
        found = history(args.directory, survey_options, since=args.since, progress=progress)
    if args.format == "json":
        terminal.emit_json(as_json(found))
    elif args.format == "markdown":
        terminal.emit(markdown.render(as_blocks(found)))
    else:
        terminal.show(text.render(as_blocks(found), Style(terminal.wants_colour())))
    return 0
