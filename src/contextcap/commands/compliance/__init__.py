"""Runs the six checks of the skill and passive-context validator."""

import argparse
import os

from contextcap.commands import options
from contextcap.commands.compliance.checks import CLAUDE_MD, Choice, run_checks, summarise
from contextcap.commands.input_files import WorkingDirectory, exit_code
from contextcap.commands.surveying import surveyed
from contextcap.errors import RunError, UsageError
from contextcap.gate.options import AnyPath, Names, Options, optional_path
from contextcap.output import terminal
from contextcap.output.blocks import text
from contextcap.output.blocks.model import Group, Highlight, Paragraph, Table, Text
from contextcap.output.style import Style
from contextcap.repo import Repository, paths
from contextcap.repo.paths import from_system
from contextcap.repo.writing import resolve_inside
from contextcap.results.compliance import ComplianceResult
from contextcap.rules.rule import ERROR, WARNING
from contextcap.wording import counted

CRASH_EXIT_CODE = 1
DEFAULT_PATH = ".claude"
_LABELS = {ERROR: Highlight("FAIL", "red"), WARNING: Highlight("WARN", "yellow")}


def check_compliance(
    *,
    path: AnyPath | None = None,
    claude_md_path: AnyPath | None = None,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
    cwd: AnyPath | None = None,
) -> ComplianceResult:
    """The command `compliance`: the six checks of the skill and passive-context validator."""
    here = WorkingDirectory(cwd)
    path, claude_md_path = optional_path(path), optional_path(claude_md_path)
    repository = here.location.work_tree()
    skills_folder = None if path is None else _skills_folder(here, repository, path)
    claude_md = CLAUDE_MD if claude_md_path is None else _claude_md(here, claude_md_path)
    survey_options = Options(agent=agent, tokenizer=tokenizer, config=config, no_cache=no_cache)
    with surveyed(here.location, survey_options, repository) as survey:
        verdict = run_checks(survey, Choice(skills_folder, claude_md))
    return summarise(verdict, path or DEFAULT_PATH, claude_md_path or CLAUDE_MD)


def _skills_folder(here: WorkingDirectory, repository: Repository, written: str) -> str:
    folder = here.find(written)
    on_disk = here.location.on_disk(folder)
    if not os.path.lexists(on_disk):
        raise UsageError(f"--path {written} does not exist")
    if not os.path.isdir(on_disk):
        raise UsageError(f"--path {written} is not a folder")
    # Git lists no empty folder, and an empty one hides nothing.
    if not repository.is_folder(folder) and any(files for _, _, files in os.walk(on_disk)):
        raise UsageError(
            f"--path {written} is ignored by Git or is another repository, so it cannot be checked"
        )
    return folder


def _claude_md(here: WorkingDirectory, written: str) -> str:
    """A link keeps its own name, because Claude resolves imports from where the link is."""
    here.find(written)  # Refuses a path that leads outside the repository.
    folder, name = os.path.split(os.path.normpath(written))
    real_folder = resolve_inside(here.location, folder or os.curdir, here.base_for(written))
    return paths.join(real_folder, from_system(name))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--path",
        metavar="DIR",
        help=f"judge only the skills under DIR (default: those in {DEFAULT_PATH} and all others)",
    )
    parser.add_argument(
        "--claude-md-path",
        metavar="FILE",
        help=f"the file that stands as the root {CLAUDE_MD} (default: {CLAUDE_MD}, if it exists)",
    )
    parser.add_argument(
        "--format", choices=("json", "table"), default="json", help="what to print (default: json)"
    )
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    with exit_code(CRASH_EXIT_CODE, RunError):
        result = check_compliance(**options.keywords(args, check_compliance))
        if args.format == "table":
            terminal.show(_as_table(result, Style(terminal.wants_colour())))
        else:
            terminal.emit_json(result.as_dict())
    return 1 if result.violations else 0


def _as_table(result: ComplianceResult, style: Style) -> str:
    rows: list[list[Text]] = []
    for entry in result.entries:
        rows.append([_LABELS[entry.severity], entry.check])
        rows.append(["", f"  {entry.message}"])
        rows.append(["", f"  {entry.recommendation}"])
    rows += [[Highlight("PASS", "green"), check] for check in result.passed_checks]
    table = Table([Highlight("Status"), Highlight("Check")], rows, indent=0)

    summary = result.summary
    counts = [
        counted(summary.total_checks, "check"),
        f"{summary.passed:,} passed",
        f"{summary.failed:,} failed",
        counted(summary.warnings, "warning"),
    ]
    outcome = Highlight("Failed", "red") if result.violations else Highlight("Passed", "green")
    closing = [Paragraph(f"Note: {note}") for note in result.notes]
    closing.append(Paragraph([outcome, f": {', '.join(counts)}."]))
    return text.render([table, Group(closing)], style)
