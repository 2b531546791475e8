"""`contextcap baseline`."""

import argparse
import contextlib

from contextcap.adoption.files import ignore_warnings, view_with
from contextcap.adoption.recording import differences
from contextcap.cli import options
from contextcap.cli.terminal import show
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.errors import RunError, UsageError
from contextcap.gate.baseline import BASELINE_FILE, Baseline
from contextcap.gate.baseline_file import read_baseline, require_tokenizer, to_json
from contextcap.gate.run import todays_baseline
from contextcap.repository.writing import write_all
from contextcap.survey import Survey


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
    if args.tighten and args.agent:
        raise UsageError(
            "--tighten with --agent would drop the other agents' findings as fixed. Leave --agent "
            "out, or set `agents` in the config."
        )
    location = locate_directory(args.directory)
    stored = None
    with surveyed(
        location, options.survey_options(args), view_with(location, [BASELINE_FILE])
    ) as survey:
        with contextlib.suppress(UsageError):  # This command is the way out of a damaged file.
            stored = read_baseline(survey.library)
        before, after = _tighten(survey) if args.tighten else (stored, todays_baseline(survey))
    if after == stored:
        outcome = "Nothing to tighten." if args.tighten else f"{BASELINE_FILE} is up to date."
    elif args.dry_run:
        outcome = f"Would write {BASELINE_FILE}."
    else:
        write_all(location, {BASELINE_FILE: to_json(after).encode()})
        empty = ", which is empty: there is nothing to accept" * (not after.entries)
        outcome = f"Wrote {BASELINE_FILE}{empty}. Commit it, so that the hooks and CI read it."
    lines = [*differences(before, after), outcome, *ignore_warnings(location, [BASELINE_FILE])]
    show("".join(f"{line}\n" for line in lines))
    return 0


def _tighten(survey: Survey) -> tuple[Baseline, Baseline]:
    before = read_baseline(survey.library, joins_conflict=True)
    if before is None:
        raise UsageError(
            f"there is no {BASELINE_FILE} to tighten. Record one with `contextcap baseline`."
        )
    require_tokenizer(before, survey.config.tokenizer)
    today = todays_baseline(survey)
    for rule, path, _ in sorted(today.entries.keys() - before.entries.keys()):
        if rule == "file-unreadable":
            raise RunError(
                f"{path} cannot be measured, so the ceilings would come out too low. "
                "`contextcap check` names the cause."
            )
    return before, before.tightened(today)
