"""Runs the gate, or repeats its last answer while nothing that it read has changed."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

from contextcap.commands import destination, options
from contextcap.commands.surveying import (
    locate_directory,
    read_chosen_config,
    surveyed,
)
from contextcap.errors import UsageError
from contextcap.gate.options import AnyPath, Names, Options, optional_path
from contextcap.output import FORMATS, terminal
from contextcap.output.style import Style
from contextcap.repo import Location, Repository
from contextcap.repo.cache import CacheFiles
from contextcap.repo.result_cache import cached

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.agents.survey import Survey
    from contextcap.gate.result import Result
    from contextcap.results.check import CheckResult


def check(
    path: AnyPath | None = None,
    *,
    select: Names = (),
    ignore: Names = (),
    strict: bool = False,
    staged: bool = False,
    base: str | None = None,
    new_only: bool = False,
    history: bool = False,
    no_baseline: bool = False,
    fix: bool = False,
    diff: bool = False,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> CheckResult:
    """Checks what lies under `path` or loads there; by default the whole current repository."""
    from contextcap.results.check import CheckResult

    options = Options(
        select=select,
        ignore=ignore,
        strict=strict,
        staged=staged,
        base=base,
        new_only=new_only,
        history=history,
        no_baseline=no_baseline,
        agent=agent,
        tokenizer=tokenizer,
        config=config,
        no_cache=no_cache,
    )
    fixes = None
    if fix or diff:
        from contextcap.commands.fix import find_fixes

        fixes = find_fixes(optional_path(path), options, write=not diff)
    # By way of the JSON, so that a cached run serves this function too.
    _, (report,) = _reports(optional_path(path), options, [("json", Style())])
    result = CheckResult.from_json(report)
    if fixes:
        result.diff = fixes.diff
    return result


def _reports(
    directory: str | None, options: Options, formats: Sequence[tuple[str, Style]]
) -> tuple[bool, list[str]]:
    """Whether the check passes, and its report in each format. Both are cached."""
    location = locate_directory(directory)
    # The cache does not record what a run read from its base, or from the history.
    if options.no_cache or options.base is not None or options.history:
        repository = open_view(location, options, partial(import_module, "contextcap.gate.run"))
        return _fresh_reports(location, repository, options, formats)

    repository = open_view(location, options)
    check_now = partial(_fresh_reports, location, repository, options, formats)
    config = read_chosen_config(location, options.config)
    styles = [(name, vars(style)) for name, style in formats]
    key = ascii((vars(options), styles, location.scope, config))
    return cached(CacheFiles(location), key, repository, check_now)


def _fresh_reports(
    location: Location,
    repository: Repository,
    options: Options,
    formats: Sequence[tuple[str, Style]],
) -> tuple[bool, list[str]]:
    from contextcap.gate.findings import require_rule_for
    from contextcap.output import render

    require_rule_for(options.select, for_runs=False)
    with surveyed(location, options, repository) as survey:
        result = judge(location, survey, options)
        return result.passed, [render(name, result, style) for name, style in formats]


def open_view(
    location: Location, options: Options, meanwhile: Callable[[], object] | None = None
) -> Repository:
    if options.staged:
        return location.index()
    return location.work_tree(untracked=not options.is_hook, meanwhile=meanwhile)


def judge(location: Location, survey: Survey, options: Options) -> Result:
    from contextcap.gate.run import run_gate

    _require_in_sight(location, survey)
    with terminal.progress_line("earlier versions read") as progress:
        return run_gate(survey, options, location, scope=location.scope, progress=progress)


def _require_in_sight(location: Location, survey: Survey) -> None:
    """A check of files that the view leaves out would pass, whatever they hold."""
    from contextcap.agents.wording import some

    repository, scope = survey.repository, location.scope
    if not repository.is_folder(scope) and survey.library.is_ignored(f"{scope}/-"):
        raise UsageError(f"Git ignores {scope}, so a check sees none of its files")
    checkouts = repository.checkouts(scope)
    if unseen := [path for path in checkouts if not survey.config.is_excluded(path)]:
        raise UsageError(
            f"this folder holds Git repositories, which a check does not enter: {some(unseen)}. "
            f"Check each by its path, or list them under {survey.config.where('exclude')}."
        )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_directory(parser)
    options.add_gate_format(parser, FORMATS)
    parser.add_argument(
        "--output",
        action="append",
        type=output_request,
        default=[],
        metavar="FORMAT=FILE",
        help="also write a report to a file; repeatable",
    )
    options.add_verdict_flags(parser, "import-*")
    parser.add_argument("--all", action="store_true", help="show notes, and fold no repeats")
    parser.add_argument(
        "--staged", action="store_true", help="check the Git index, not the work tree"
    )
    parser.add_argument("--base", metavar="REF", help="compare with the commit where HEAD left REF")
    parser.add_argument(
        "--new-only",
        action="store_true",
        help="with --base, fail only on what the change introduces or makes worse",
    )
    parser.add_argument(
        "--history", action="store_true", help="also ask Git's history which lines are stale"
    )
    parser.add_argument("--no-baseline", action="store_true", help="report recorded findings too")
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes, then check")
    parser.add_argument("--diff", action="store_true", help="print the safe fixes, write nothing")
    options.add_survey_flags(parser)
    parser.set_defaults(is_hook=False, group=None)


def output_request(value: str) -> tuple[str, str]:
    format_name, _, path = value.partition("=")
    if format_name not in FORMATS or not path:
        raise argparse.ArgumentTypeError(
            f"expected FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)}"
        )
    return format_name, path


def run(args: argparse.Namespace) -> int:
    chosen = Options.from_flags(args)
    format_name = options.gate_format(args)
    style = Style(terminal.wants_colour(), is_hook=args.is_hook, shows_all=args.all)
    formats = [(format_name, style)]
    formats += [(name, Style(shows_all=args.all)) for name, _ in args.output]

    shows_diff = args.diff and args.format in (None, "text")
    awaits_staging = False
    if shows_diff:
        from contextcap.commands.fix import show_diff

        show_diff(args.directory, chosen)
    elif args.fix and not args.diff:
        from contextcap.commands.fix import apply_fixes

        say = terminal.say if format_name == "text" else terminal.complain
        awaits_staging = apply_fixes(args.directory, chosen, say) and chosen.is_for_commit
    passed, (printed, *documents) = _reports(args.directory, chosen, formats)

    if not shows_diff:
        terminal.print_report(format_name, printed)
    for (_, path), document in zip(args.output, documents, strict=True):
        destination.write_report(path, document, args.directory or ".", [args.config])
    return 0 if passed and not awaits_staging else 1
