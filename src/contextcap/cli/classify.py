"""`contextcap classify`, with the flags and exit codes of the script that it replaces."""

import argparse

from contextcap.cli import optimizer_options, terminal
from contextcap.commands.classify import classify
from contextcap.commands.input_files import EXIT_BAD_INPUT
from contextcap.shrink.classification.report import as_json, as_text

CRASH_EXIT_CODE = EXIT_BAD_INPUT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("-p", "--path", help="a Markdown file, or a folder that holds SKILL.md")
    source.add_argument("-c", "--content", metavar="TEXT", help="the text itself")
    parser.add_argument(
        "-d", "--detailed", action="store_true", help="add the counts and each section's score"
    )
    optimizer_options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    verdict = classify(args.path, args.content)
    if optimizer_options.wants_json(args.format):
        terminal.emit_json(as_json(verdict, args.detailed))
    else:
        terminal.show(as_text(verdict, args.detailed))
    return 0
