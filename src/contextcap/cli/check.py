"""`contextcap check`, which the hooks run too."""

from __future__ import annotations

import argparse

from contextcap.cache import replay
from contextcap.cache.files import CacheFiles
from contextcap.cli import options, terminal
from contextcap.reports import FORMATS
from contextcap.repository import Location, Repository

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.gate import Result
    from contextcap.survey import Survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_directory(parser)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="what to print (default: text, or github in GitHub Actions)",
    )
    parser.add_argument(
        "--output",
        action="append",
        type=_output,
        default=[],
        metavar="FORMAT=FILE",
        help="also write a report to a file; repeatable",
    )
    for flag, purpose in (("--select", "run only"), ("--ignore", "skip")):
        parser.add_argument(
            flag,
            action="extend",
            type=options.comma_separated,
            default=[],
            metavar="RULES",
            help=f"{purpose} these rules: ids or patterns such as 'import-*', with commas between",
        )
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument(
        "--staged", action="store_true", help="check the Git index, not the work tree"
    )
    parser.add_argument("--base", metavar="REF", help="compare with the commit where HEAD left REF")
    parser.add_argument("--no-baseline", action="store_true", help="report recorded findings too")
    options.add_survey_flags(parser)
    parser.set_defaults(is_hook=False, group=None)


def _output(value: str) -> tuple[str, str]:
    format_name, _, path = value.partition("=")
    if format_name not in FORMATS or not path:
        raise argparse.ArgumentTypeError(
            f"expected FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)}"
        )
    return format_name, path


def open_view(args: argparse.Namespace, location: Location) -> Repository:
    return location.index() if args.staged else location.work_tree(untracked=not args.is_hook)


def run(args: argparse.Namespace) -> int:
    location = options.locate_directory(args.directory)
    repository = open_view(args, location)
    args.format = args.format or ("github" if terminal.in_github_actions() else "text")
    args.has_colour = terminal.wants_colour()
    if args.no_cache or args.base is not None:
        outcome = _evaluate(args, location, repository)
    else:
        files = CacheFiles(location)
        key = ascii((vars(args), location.scope, options.chosen_config(args, location)))
        remembered = replay.recall(files, key, repository)
        if isinstance(remembered, list):
            outcome = remembered
        else:
            outcome = _evaluate(args, location, repository)
            replay.remember(files, key, repository, outcome)
    verdict, printed, *documents = outcome
    (terminal.show if args.format == "text" else terminal.emit)(printed)
    for (_, path), document in zip(args.output, documents, strict=True):
        terminal.write_report(path, document)
    return 0 if verdict == "passed" else 1


def _evaluate(args: argparse.Namespace, location: Location, repository: Repository) -> list[str]:
    """The verdict, what to print, and then the report for each --output."""
    with options.surveyed(args, location, repository) as survey:
        from contextcap.blocks.style import Style
        from contextcap.reports import render

        result = judge(args, location, survey)
        return [
            "passed" if result.passed else "failed",
            render(args.format, result, Style(args.has_colour, args.is_hook)),
            *(render(format_name, result, Style()) for format_name, _ in args.output),
        ]


def judge(args: argparse.Namespace, location: Location, survey: Survey) -> Result:
    from contextcap.gate import Options, run_gate
    from contextcap.gate.base import resolve_base
    from contextcap.gate.run import Base

    base = None
    if args.base is not None:
        commit = resolve_base(location, args.base)
        base = Base(args.base, commit, location.commit(commit))
    chosen = Options(
        args.select,
        args.ignore,
        args.group,
        args.strict,
        not args.no_baseline,
        location.scope,
        base,
    )
    return run_gate(survey, chosen)
