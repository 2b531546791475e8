"""`contextcap compress`, with the flags, JSON and exit codes of compress_markdown_content.py."""

import argparse
import importlib.util
import sys

from contextcap.cli import optimizer_options as shared
from contextcap.cli.terminal import complain, emit, show
from contextcap.markdown.edit import Edit
from contextcap.repository import locate
from contextcap.repository.writing import resolve_inside, write_all
from contextcap.shrink.compress import LEVELS, compress, verify
from contextcap.shrink.compress.outcome import Outcome, advice
from contextcap.tokens.counter import TokenCounter
from contextcap.wording import printable

EXIT_NO_TIKTOKEN = 4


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
    shared.add_format(parser)
    shared.add_tokenizer(parser)


def run(args: argparse.Namespace) -> int:
    location = locate()
    document = shared.open_input(location, args.input, to_rewrite=True)
    output = None
    if args.output is not None:
        with shared.exit_code(shared.EXIT_WRITE_FAILED):
            output = resolve_inside(location, args.output, shared.input_base(location, args.input))
    repository = location.work_tree()
    config = shared.repository_config(repository)
    count = TokenCounter(args.tokenizer or config.tokenizer)
    if count.tokenizer.endswith("_base") and importlib.util.find_spec("tiktoken") is None:
        complain("tiktoken is not installed. Install it with: pip install tiktoken")
        return EXIT_NO_TIKTOKEN

    text = compress(
        document.text, args.level, count, config.for_path(document.path).max_line_length
    )
    verify(document.text, text, args.level, count)
    outcome = Outcome(document.text, text, count(document.text), count(text), args.level)
    notes = advice(document, outcome, repository, count)

    if output is not None:
        rewrite = Edit(0, len(document.text), text)
        write_all(location, {output: document.saved.with_edits([rewrite])})
    elif shared.wants_json(args):
        shared.emit_json(outcome.as_json(count.tokenizer, notes))
    else:
        _print(text)
    if args.verbose or not shared.wants_json(args):
        complain(f"{document.path}: {outcome.summary()}" + (f" Wrote {output}." if output else ""))
        for note in notes:
            complain(note)
    return 0


def _print(text: str) -> None:
    """Exactly, unless a terminal would obey what is in it."""
    if sys.stdout is not None and sys.stdout.isatty():
        show("\n".join(printable(line.expandtabs(4)) for line in text.split("\n")))
    else:
        emit(text)
