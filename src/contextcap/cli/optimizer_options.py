"""Flags that `classify`, `compress` and `extract` share with the scripts that they replace."""

import argparse

from contextcap.cli.terminal import is_terminal
from contextcap.tokens.counter import TOKENIZERS
from contextcap.wording import listed


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("json", "text"), help="default: text on a terminal, json into a pipe"
    )


def wants_json(format_name: str | None) -> bool:
    if format_name is None:
        return not is_terminal()
    return format_name == "json"


def add_tokenizer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tokenizer",
        choices=TOKENIZERS,
        metavar="NAME",
        help=f"{listed(TOKENIZERS, 'or')} (default: the one that `check` uses)",
    )
