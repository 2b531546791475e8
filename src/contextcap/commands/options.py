"""Flags that several commands share, and checks of the same arguments in the Python API."""

import argparse
import os
from collections.abc import Callable, Collection, Iterable

from contextcap.errors import UsageError
from contextcap.gate.options import AnyPath
from contextcap.output import terminal
from contextcap.wording import listed

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any


def comma_separated(value: str) -> list[str]:
    names = [name.strip() for name in value.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("expected a name")
    return names


def add_directory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        nargs="?",
        metavar="DIR",
        help="report only on what lies under DIR or loads there (default: the whole repository)",
    )


def add_names(parser: argparse.ArgumentParser, flag: str, metavar: str, purpose: str) -> None:
    """A flag that may be repeated, and that takes several names with commas between."""
    parser.add_argument(
        flag, action="extend", type=comma_separated, default=[], metavar=metavar, help=purpose
    )


def add_verdict_flags(parser: argparse.ArgumentParser, pattern: str) -> None:
    """What decides whether a gate passes. `pattern` is an example that matches some rules."""
    rules = f"these rules: ids or patterns such as '{pattern}', with commas between"
    add_names(parser, "--select", "RULES", f"run only {rules}")
    add_names(parser, "--ignore", "RULES", f"skip {rules}")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")


def add_gate_format(parser: argparse.ArgumentParser, formats: Collection[str]) -> None:
    parser.add_argument(
        "--format",
        choices=formats,
        help="what to print (default: text, or github in GitHub Actions)",
    )


def gate_format(args: argparse.Namespace) -> str:
    default = "github" if terminal.in_github_actions() else "text"
    return args.format or default


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", metavar="FILE", help="use this config in place of the repository's"
    )


def add_survey_flags(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "--agent", "NAME", "{agents}; repeatable (default: those in use)")
    add_counting_flags(parser)


def add_counting_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tokenizer", metavar="NAME", help="{tokenizers}")
    add_config(parser)
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("json", "text"), help="default: text on a terminal, json into a pipe"
    )


def wants_json(format_name: str | None) -> bool:
    if format_name is None:
        return not terminal.is_terminal()
    return format_name == "json"


def add_tokenizer(parser: argparse.ArgumentParser) -> None:
    from contextcap.documents.tokens.counter import TOKENIZERS  # Too slow for a cached check.

    parser.add_argument(
        "--tokenizer",
        choices=TOKENIZERS,
        metavar="NAME",
        help=f"{listed(TOKENIZERS, 'or')} (default: the one that `check` uses)",
    )


def keywords(args: argparse.Namespace, function: Callable[..., object]) -> dict[str, "Any"]:
    """The flags that a command's public function takes, as keywords of the same names."""
    names = function.__kwdefaults__ or {}
    return {name: value for name, value in vars(args).items() if name in names}


def require_choice(option: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"unknown {option} `{value}`. The choices are {listed(choices)}.")


def require_tokens(option: str, value: object, least: int) -> None:
    if value is not None and not (isinstance(value, int) and value >= least):
        raise UsageError(f"{option} must be a whole number of {least} or more, not {value!r}")


def path_list(given: AnyPath | Iterable[AnyPath]) -> list[str]:
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    return [os.fspath(path) for path in given]
