"""`contextcap compress`, with the flags, JSON and exit codes of compress_markdown_content.py."""

import argparse

from contextcap.cli import optimizer_options, terminal
from contextcap.commands.compress import compress
from contextcap.shrink.compress import LEVELS
from contextcap.wording import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-i", "--input", required=True, metavar="FILE", help="a Markdown file")
    parser.add_argument(
        "-l",
        "--level",
        choices=LEVELS,
        default="medium",
        help="light: layout only; medium (default): filler too; aggressive: articles too",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write the text here, which may be the input"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="report the saving on stderr")
    parser.add_argument(
        "--force", action="store_true", help="never needed: only the file that -o names is written"
    )
    optimizer_options.add_format(parser)
    optimizer_options.add_tokenizer(parser)


def run(args: argparse.Namespace) -> int:
    compressed = compress(
        args.input, level=args.level, output=args.output, tokenizer=args.tokenizer
    )
    for path in compressed.replaced:
        terminal.complain(f"replaced {path}")
    wants_json = optimizer_options.wants_json(args.format)
    summary = f"{compressed.path}: {compressed.outcome.summary()}"
    if compressed.written_to is not None:
        summary += f" Wrote {compressed.written_to}."
    elif wants_json:
        terminal.emit_json(compressed.json_fields())
    else:
        _print(compressed.outcome.compressed)
    if args.verbose or not wants_json:
        for remark in (summary, *compressed.notes):
            terminal.complain(remark)
    return 0


def _print(text: str) -> None:
    """Exactly, unless a terminal would obey what is in it."""
    if terminal.is_terminal():
        terminal.show("\n".join(printable(line.expandtabs(4)) for line in text.split("\n")))
    else:
        terminal.emit(text)
