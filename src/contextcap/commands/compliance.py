"""Runs the six checks of the skill and passive-context validator."""

import os
from datetime import UTC, datetime
from typing import NamedTuple

from contextcap.agents.claude.chosen_files import CLAUDE_MD
from contextcap.commands.input_files import WorkingDirectory
from contextcap.commands.surveying import SurveyOptions, surveyed
from contextcap.compliance.report import render_json
from contextcap.compliance.verdict import Choice, judge
from contextcap.errors import UsageError
from contextcap.gate import Result
from contextcap.repository import Repository, paths
from contextcap.repository.disk_names import from_system
from contextcap.repository.writing import resolve_inside

DEFAULT_PATH = ".claude"


class Compliance(NamedTuple):
    result: Result
    path: str
    claude_md_path: str

    def as_json(self) -> str:
        timestamp = datetime.now(UTC).isoformat(timespec="seconds")
        return render_json(self.result, timestamp, self.path, self.claude_md_path)


def compliance(
    directory: str | None,
    survey_options: SurveyOptions,
    *,
    path: str | None,
    claude_md_path: str | None,
) -> Compliance:
    here = WorkingDirectory(directory)
    repository = here.location.work_tree()
    skills_folder = None
    if path is not None:
        skills_folder = _skills_folder(here, repository, path)
    claude_md = CLAUDE_MD
    if claude_md_path is not None:
        claude_md = _claude_md(here, claude_md_path)
    with surveyed(here.location, survey_options, repository) as survey:
        result = judge(survey, Choice(skills_folder, claude_md))
    return Compliance(result, path or DEFAULT_PATH, claude_md_path or CLAUDE_MD)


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
