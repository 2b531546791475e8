"""`contextcap why`."""

import argparse
import os
from pathlib import Path

from contextcap.blocks.style import Style
from contextcap.breakdown.subject import Subject
from contextcap.breakdown.why import explain
from contextcap.cli import options, terminal
from contextcap.commands.surveying import surveyed
from contextcap.errors import UsageError
from contextcap.reports.breakdown import why_json, why_text
from contextcap.repository import Location, locate
from contextcap.repository.sources import MISSING


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a context file, a source file or a folder; it need not exist"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    location, path = _find(args.path)
    with surveyed(location, options.survey_options(args)) as survey:
        as_folder = args.path.endswith(("/", os.sep)) or os.path.isdir(args.path)
        subject = Subject.at(survey.repository, path, as_folder=as_folder)
        explanation = explain(survey, subject)
        # Reports spell paths from the root, and people paste them wherever they are.
        if subject.kind == MISSING and survey.repository.is_file(args.path):
            meant = os.path.relpath(os.path.join(location.root, args.path))
            explanation.notes.append(f"PATH is relative to this directory. Did you mean {meant}?")
    if args.format == "json":
        terminal.emit(why_json.render(explanation))
    else:
        terminal.show(why_text.render(explanation, Style(terminal.wants_colour())))
    return 0


def _find(typed: str) -> tuple[Location, str]:
    """The repository that holds a typed path, and the path from its root."""
    if not typed:
        raise UsageError("PATH is empty")
    path = Path(typed).absolute()
    if ".." in path.parts:
        # After a symlink, `..` leads to the parent of its target.
        after = len(path.parts) - path.parts[::-1].index("..")
        path = Path(os.path.realpath(Path(*path.parts[:after])), *path.parts[after:])
    here = locate()
    inside = _from_root(here, path)
    if here.git and inside:
        return here, inside
    for spelling in (path, Path(os.path.realpath(path))):
        there = locate(str(next(filter(os.path.isdir, (spelling, *spelling.parents)), os.curdir)))
        if there.git and (found := _from_root(there, spelling)):
            return there, found
    if inside is None:
        raise UsageError(f"{typed} is outside {here.root}, and in no Git repository")
    return here, inside


def _from_root(location: Location, path: Path) -> str | None:
    """Follows the links on the way into the repository, and keeps those inside it."""
    for entrance in (*reversed(path.parents), path):
        real = Path(os.path.realpath(entrance))
        if real.is_relative_to(location.root):
            return (real / path.relative_to(entrance)).relative_to(location.root).as_posix()
    return None
