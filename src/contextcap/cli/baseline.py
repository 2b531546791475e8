"""`contextcap baseline`."""

import argparse

from contextcap.cli import options
from contextcap.cli.terminal import show
from contextcap.commands.baseline import Recorded, baseline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="any directory of the repository to record"
    )
    parser.add_argument(
        "--tighten",
        action="store_true",
        help="only lower ceilings and drop what was fixed; accept nothing new",
    )
    parser.add_argument("--dry-run", action="store_true", help="show the changes, write nothing")
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    recorded = baseline(
        args.directory, options.survey_options(args), tighten=args.tighten, dry_run=args.dry_run
    )
    for line in (*recorded.differences, _outcome(recorded, args), *recorded.warnings):
        show(f"{line}\n")
    return 0


def _outcome(recorded: Recorded, args: argparse.Namespace) -> str:
    if not recorded.is_changed:
        return "Nothing to tighten." if args.tighten else f"{recorded.path} is up to date."
    if args.dry_run:
        return f"Would write {recorded.path}."
    written = f"Wrote {recorded.path}"
    if recorded.is_empty:
        written += ", which is empty: there is nothing to accept"
    return f"{written}. Commit it, so that the hooks and CI read it."
