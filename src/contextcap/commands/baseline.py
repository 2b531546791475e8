"""Records today's findings as accepted, or lowers what was accepted before."""

import argparse

from contextcap.agents.survey import Survey
from contextcap.commands import options
from contextcap.commands.init.files import ignore_warnings, view_with
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.errors import RunError, UsageError
from contextcap.gate.baseline import (
    BASELINE_FILE,
    Baseline,
    differences,
    todays_baseline,
    todays_findings,
)
from contextcap.gate.baseline_file import read_baseline, require_tokenizer, to_json
from contextcap.gate.findings import size_of
from contextcap.gate.options import AnyPath, Names, Options, optional_path
from contextcap.gate.renames import Renames
from contextcap.output.terminal import show
from contextcap.repo import Location
from contextcap.repo.writing import Change, read_before, write_all
from contextcap.results.baseline import BaselineResult
from contextcap.rules.size import UNMEASURED


def baseline(
    path: AnyPath | None = None,
    *,
    tighten: bool = False,
    dry_run: bool = False,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> BaselineResult:
    """Writes the baseline that accepts today's findings."""
    survey_options = Options(agent=agent, tokenizer=tokenizer, config=config, no_cache=no_cache)
    if tighten and survey_options.agent:
        raise UsageError(
            "--tighten with --agent would drop the other agents' findings as fixed. Leave --agent "
            "out, or set `agents` in the config."
        )
    location = locate_directory(optional_path(path))
    saved = read_before(location, BASELINE_FILE)
    with surveyed(location, survey_options, view_with(location, [BASELINE_FILE])) as survey:
        stored = _stored(survey)
        before = stored
        if tighten:
            before, after = _tightened(survey, location)
        else:
            after = todays_baseline(survey)
    is_changed = after != stored
    if is_changed and not dry_run:
        write_all(location, {BASELINE_FILE: Change(saved, to_json(after).encode())})
    return BaselineResult(
        path=BASELINE_FILE,
        changed=is_changed,
        is_empty=not after.entries,
        differences=differences(before, after),
        warnings=ignore_warnings(location, [BASELINE_FILE]),
    )


def _stored(survey: Survey) -> Baseline | None:
    try:
        return read_baseline(survey.library)
    except UsageError:  # This command is the way out of a damaged file.
        return None


def _tightened(survey: Survey, location: Location) -> tuple[Baseline, Baseline]:
    before = read_baseline(survey.library, joins_conflict=True)
    if before is None:
        raise UsageError(
            f"there is no {BASELINE_FILE} to tighten. Record one with `contextcap baseline`."
        )
    require_tokenizer(before, survey.config.tokenizer)
    moved = Renames(survey, location).applied_to(before)
    findings, overruns = todays_findings(survey)
    for finding in findings:
        if size_of(finding.rule) == UNMEASURED and finding.identity not in moved.entries:
            raise RunError(
                f"{finding.path} cannot be measured, so the ceilings would come out too low. "
                "`contextcap check` names the cause."
            )
    return before, moved.tightened(Baseline.of(before.tokenizer, findings, overruns))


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
    recorded = baseline(args.directory, **options.keywords(args, baseline))
    for line in (*recorded.differences, _outcome(recorded, args), *recorded.warnings):
        show(f"{line}\n")
    return 0


def _outcome(recorded: BaselineResult, args: argparse.Namespace) -> str:
    if not recorded.changed:
        return "Nothing to tighten." if args.tighten else f"{recorded.path} is up to date."
    if args.dry_run:
        return f"Would write {recorded.path}."
    written = f"Wrote {recorded.path}"
    if recorded.is_empty:
        written += ", which is empty: there is nothing to accept"
    return f"{written}. Commit it, so that the hooks and CI read it."
