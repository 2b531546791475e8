"""Flags that several commands share."""

import argparse
from collections.abc import Collection

from contextcap.cli import terminal
from contextcap.commands.surveying import SurveyOptions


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


def survey_options(args: argparse.Namespace) -> SurveyOptions:
    """What the flags of `add_survey_flags` ask for."""
    return SurveyOptions(
        agents=args.agent, tokenizer=args.tokenizer, config=args.config, no_cache=args.no_cache
    )
