"""`contextcap config`."""

import argparse
import json

from contextcap.blocks import text
from contextcap.blocks.model import Block, Code, Paragraph, Table
from contextcap.blocks.style import Style
from contextcap.cli import options, terminal
from contextcap.commands.config import effective_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="any directory of the repository"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options.add_config(parser)


def run(args: argparse.Namespace) -> int:
    effective = effective_config(args.directory, args.config)
    if args.format == "json":
        terminal.emit_json(effective)
        return 0

    rows = []
    for setting in effective["settings"]:
        value = json.dumps(setting["value"], ensure_ascii=False)
        rows.append([Code(setting["key"]), Code(setting["origin"]), Code(value)])
    blocks: list[Block] = [Table(["Key", "From", "Value"], rows, indent=0)]
    if not effective["files"]:
        blocks.append(Paragraph("This repository has no config file."))
    terminal.show(text.render(blocks, Style(terminal.wants_colour())))
    return 0
