"""`contextcap init`."""

import argparse
import difflib
import sys
from collections.abc import Iterator

from contextcap.adoption import plan
from contextcap.adoption.files import ignore_warnings, read_existing, view_with
from contextcap.adoption.origin import chosen_origin
from contextcap.cli import options
from contextcap.cli.terminal import say, show
from contextcap.commands.surveying import locate_directory, surveyed
from contextcap.config import CONFIG_FILE
from contextcap.errors import RunError, UsageError
from contextcap.gate import Options, Result, run_gate
from contextcap.gate.baseline import BASELINE_FILE
from contextcap.mvtt.rules.workspaces import with_mvtts_estimate
from contextcap.reports.summary import tally, totals
from contextcap.repository import Location
from contextcap.repository.writing import write_all
from contextcap.text.decoding import decode
from contextcap.wording import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", nargs="?", metavar="DIR", help="any directory of the repository to set up")
    add("--dry-run", action="store_true", help="show the changes, write nothing")
    add("-y", "--yes", action="store_true", help="do not ask (without a terminal it never does)")
    add("--no-pre-commit", action="store_true", help="leave .pre-commit-config.yaml alone")
    add("--no-workflow", action="store_true", help="write no GitHub Actions workflow")
    add(
        "--agent",
        action="extend",
        type=options.comma_separated,
        default=[],
        metavar="NAME",
        help="for a new config: an agent to check; repeatable (default: those in use)",
    )
    add("--tokenizer", metavar="NAME", help="for a new config (default: cl100k_base)")
    source = parser.add_argument_group(
        "where the hook and the workflow get contextcap (default: where this copy came from)"
    )
    place = source.add_mutually_exclusive_group()
    place.add_argument("--repo", metavar="URL", help="a Git repository of contextcap")
    place.add_argument("--package", metavar="FILE", help="the path or URL of a wheel")
    source.add_argument("--rev", metavar="REV", help="the tag or commit in that repository")
    parser.set_defaults(config=None, no_cache=False)


def run(args: argparse.Namespace) -> int:
    location = locate_directory(args.directory)
    view = view_with(location, [CONFIG_FILE, BASELINE_FILE])
    with surveyed(location, options.survey_options(args), view) as survey:
        if survey.config.path and (args.agent or args.tokenizer):
            _require_same_settings(args, location, survey.config.values)
        result = run_gate(with_mvtts_estimate(survey), Options())
        steps = _steps(args, location, result)
    writes = [step for step in steps if step.after is not None]
    say(f"{totals(result)} Findings: {tally(result) or 'none'}.", "")
    for step in writes:
        say(*_preview(step), "")
    say(*(f"Kept {s.path}, which {s.remarks[0]}." for s in steps if s.after is None))
    if location.git is None:
        say("This is not a Git repository, so it gets no hook and no workflow.")
    if not writes:
        say("Nothing to change.")
        return 0
    remarks = [remark for step in writes for remark in step.remarks]
    if args.dry_run:
        say(*remarks, "Nothing was written (--dry-run).")
    elif args.yes or _is_confirmed():
        _write(location, writes)
        names = [step.path for step in writes]
        say(f"Wrote {listed(names)}. Commit {'them' if names[1:] else 'it'}.", *remarks)
        say(*ignore_warnings(location, names))
    else:
        say("Nothing was written.")
    return 0


def _require_same_settings(
    args: argparse.Namespace, location: Location, wanted: dict[str, object]
) -> None:
    """Or the baseline would be recorded with settings that no later check has."""
    plain = argparse.Namespace(**vars(args) | {"agent": [], "tokenizer": None})
    with surveyed(
        location, options.survey_options(plain), view_with(location, [CONFIG_FILE])
    ) as survey:
        for key in ("agents", "tokenizer"):
            if key in wanted and wanted[key] != getattr(survey.config, key):
                raise UsageError(f"init keeps the existing config: set {survey.config.where(key)}")


def _steps(args: argparse.Namespace, location: Location, result: Result) -> list[plan.Step]:
    config = result.survey.config
    origin = chosen_origin(args.repo, args.rev, args.package)
    steps = list(filter(None, [plan.config_step(config), plan.baseline_step(result)]))
    steps += filter(None, [plan.gitignore_step(location, steps)])
    if location.git and not args.no_pre_commit:
        steps.append(plan.hook_step(location, origin, config))
    if location.git and not args.no_workflow:
        steps.append(plan.workflow_step(location, origin, config))
    return steps


def _preview(step: plan.Step) -> Iterator[str]:
    yield f"{'Create' if step.before is None else 'Change'} {step.path}:"
    old, new = (decode(data or b"").text.splitlines() for data in (step.before, step.after))
    # No context lines: the neighbouring entries may have credentials in their URLs.
    changes = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    shown = step.summary or [f"{line[0]} {line[1:]}" for line in changes if line[0] != "@"]
    yield from (f"  {line}".rstrip() for line in shown)


def _is_confirmed() -> bool:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        return True
    show("Write these files? [Y/n] ")
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")


def _write(location: Location, steps: list[plan.Step]) -> None:
    for step in steps:
        if read_existing(location, step.path) != step.before:
            raise RunError(f"{step.path} changed while init was running. No file was changed.")
    write_all(location, {step.path: step.after for step in steps})
