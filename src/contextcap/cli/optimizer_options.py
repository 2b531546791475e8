"""What `classify`, `compress`, `extract` and `fit` share."""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator

from contextcap.cache.facts import FactCache
from contextcap.cli.terminal import emit
from contextcap.config import Config, load_config
from contextcap.documents import Document
from contextcap.errors import ContextcapError, UnreadableFile
from contextcap.repository import Location, Repository
from contextcap.repository.writing import read_inside, resolve_inside
from contextcap.tokens.counter import TOKENIZERS, TokenCounter
from contextcap.wording import as_json

# The exit codes of the replaced scripts. A path outside the repository counts as the input
# that cannot be read, or the output that cannot be written.
EXIT_BAD_INPUT = 1
EXIT_WRITE_FAILED = 3


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("json", "text"), help="default: text on a terminal, json into a pipe"
    )


def wants_json(args: argparse.Namespace) -> bool:
    if args.format is None:
        return sys.stdout is None or not sys.stdout.isatty()
    return bool(args.format == "json")


def emit_json(document: object) -> None:
    """Indented and pure ASCII, as the replaced scripts print it."""
    emit(as_json(document))


def add_tokenizer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tokenizer",
        choices=TOKENIZERS,
        metavar="NAME",
        help="cl100k_base, o200k_base, chars or claude (default: the one that `check` uses)",
    )


def repository_config(repository: Repository) -> Config:
    from contextcap.rules import RULES

    return load_config(repository, FactCache(), RULES)


def token_counter(args: argparse.Namespace, repository: Repository) -> TokenCounter:
    """The counter that --tokenizer asks for, or else the repository's config."""
    return TokenCounter(args.tokenizer or repository_config(repository).tokenizer)


def input_base(location: Location, written: str) -> str:
    """The directory that a command's relative paths start at, given its input.

    That is the repository's root, unless only the current directory has the input. Pass it to
    `resolve_inside` for an output, so that `-i a.md -o a.md` always names one file.
    """
    is_here = not os.path.lexists(os.path.join(location.root, written)) and os.path.lexists(written)
    return os.getcwd() if is_here else location.root


def find_input(location: Location, written: str) -> str:
    """The real repository path of a file or folder, present or not. Raises OutsideRepository."""
    return resolve_inside(location, written, input_base(location, written))


def open_document(location: Location, path: str) -> Document:
    """The file at a repository path. Raises UnreadableFile, with the path in its message."""
    try:
        return Document(path, read_inside(location, path))
    except UnreadableFile as error:
        raise UnreadableFile(f"{path} {error}") from None


def open_input(location: Location, written: str, *, to_rewrite: bool = False) -> Document:
    """Finds and opens the input, or ends the command with EXIT_BAD_INPUT."""
    with exit_code(EXIT_BAD_INPUT):
        document = open_document(location, find_input(location, written))
        if to_rewrite and document.decoded.is_lossy:
            raise UnreadableFile(
                f"{document.path} has bytes that are not valid {document.decoded.encoding}, "
                "which a rewrite would lose. Save it as UTF-8 first."
            )
        return document


@contextlib.contextmanager
def exit_code(code: int) -> Iterator[None]:
    """Whatever error ends the command inside this block, it ends with `code`."""
    try:
        yield
    except ContextcapError as error:
        error.exit_code = code
        raise
