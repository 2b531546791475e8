"""Plans the edits that bring startup context under a budget, and applies them."""

from collections.abc import Sequence
from typing import NamedTuple

from contextcap.commands.surveying import SurveyOptions, locate_directory, surveyed
from contextcap.errors import RunError, UnreadableFile, UsageError
from contextcap.gate.session import survey_another
from contextcap.repository import Location, paths
from contextcap.repository.writing import read_inside, resolve_inside, write_all
from contextcap.shrink.fit.model import Goal
from contextcap.shrink.fit.plan import Plan, make_plan
from contextcap.survey import Survey


class Fitted(NamedTuple):
    plan: Plan
    is_written: bool


def fit(
    directory: str | None,
    survey_options: SurveyOptions,
    *,
    budget: int | None,
    write: bool,
    strict: bool,
    detail_dir: str | None,
    keep: Sequence[str] = (),
) -> Fitted:
    location = locate_directory(directory)
    folder = None
    if detail_dir is not None:
        folder = resolve_inside(location, detail_dir)
    with surveyed(location, survey_options) as survey:
        if folder:
            _require_usable(folder, survey)
    # Outside the block, so that the cache does not fill with drafts.
    plan = make_plan(survey, Goal(budget, location.scope, strict, folder, tuple(keep)))
    is_written = write and bool(plan.steps) and plan.reaches_budget and not plan.faults
    if is_written:
        _require_unchanged(location, plan)
        write_all(location, plan.outcome.files)
    return Fitted(plan, is_written)


def _require_usable(folder: str, survey: Survey) -> None:
    repository = survey.repository
    sample = paths.join(folder, "contextcap-section.md")
    if repository.is_ignored(sample):
        raise UsageError(f"Git ignores {folder}, so other checkouts would lose the text")
    for step in paths.lineage(folder):
        if repository.is_file(step):
            raise UsageError(f"cannot put detail files in {folder}: {step} is not a folder")
    trial = survey_another(survey, repository.edited({sample: b"Text.\n"}))
    file_there = trial.files.get(sample)
    if file_there and file_there.at_startup:
        raise UsageError(f"files in {folder} load at startup, so moving text there saves nothing")


def _require_unchanged(location: Location, plan: Plan) -> None:
    repository = plan.before.repository
    for path in filter(repository.exists, plan.outcome.files):
        try:
            on_disk = read_inside(location, path)
        except UnreadableFile as error:  # As in a sparse checkout.
            raise RunError(f"{path} {error}. No file was changed.") from None
        if on_disk != repository.read(path):
            raise RunError(f"{path} changed while the plan was made. No file was changed.")
