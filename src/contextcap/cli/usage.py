"""`contextcap usage`."""

import argparse

from contextcap.blocks import markdown, text
from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.cli.progress import progress_line
from contextcap.commands.usage import usage
from contextcap.reports.runs import usage_json
from contextcap.reports.runs.usage_outline import outline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="in the repository (default: the current one)"
    )
    parser.add_argument(
        "--logs",
        action="append",
        default=[],
        metavar="DIR",
        help="take every transcript under DIR, and skip the agents' own folders; repeatable",
    )
    parser.add_argument(
        "--since", metavar="WHEN", help="only runs since a date, an age such as 30d, or a commit"
    )
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    with progress_line("transcripts") as progress:
        found = usage(
            args.directory,
            options.survey_options(args),
            logs=args.logs,
            since=args.since,
            progress=progress,
        )
    if args.format == "json":
        terminal.emit_json(usage_json.fields(found))
    elif args.format == "markdown":
        terminal.emit(markdown.render(outline(found)))
    else:
        terminal.show(text.render(outline(found), Style(terminal.wants_colour())))
    return 0
