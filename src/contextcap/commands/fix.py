"""Applies or shows the fixes of a check."""

from typing import NamedTuple

from contextcap.commands.check import CheckOptions, judge, open_view
from contextcap.commands.surveying import SurveyOptions, locate_directory, surveyed
from contextcap.errors import UsageError
from contextcap.gate import Result
from contextcap.gate.fixing import Declined, FixPlan, Repair
from contextcap.repository import Location, Repository
from contextcap.repository.writing import write_all
from contextcap.text.decoding import decode
from contextcap.text.diffs import unified_diff


class Fixes(NamedTuple):
    repairs: list[Repair]
    declined: list[Declined]
    diff: str
    baselined: int
    """The findings that have a fix, and are left alone because the baseline accepts them."""
    is_for_index: bool
    """Whether the index was checked, which the edits do not reach until they are staged."""


def fix(
    directory: str | None, options: CheckOptions, survey_options: SurveyOptions, *, write: bool
) -> Fixes:
    location = locate_directory(directory)

    def judge_view(repository: Repository) -> Result:
        with surveyed(location, survey_options, repository) as survey:
            return judge(location, survey, options)

    view = open_view(location, options)
    result = judge_view(view)
    plan = FixPlan(result, judge_view)
    diffs = []
    for path, data in sorted(plan.files.items()):
        diffs.append(_diff(path, view.read_if_present(path), data))
    if write and options.staged:
        write_all(location, _for_work_tree(plan.files, view, location))
    elif write:
        write_all(location, plan.files)
    baselined = sum(finding.fix is not None for finding in result.baselined)
    return Fixes(plan.repairs, plan.declined, "".join(diffs), baselined, options.staged)


def _diff(path: str, old: bytes | None, new: bytes) -> str:
    """With the file's own line endings, so that the diff applies."""
    encoding = decode(new).encoding
    old_text = None if old is None else old.decode(encoding, "replace")
    return unified_diff(path, old_text, new.decode(encoding))


def _for_work_tree(
    files: dict[str, bytes], index: Repository, location: Location
) -> dict[str, bytes]:
    """Fixed copies of staged files take the place of those on disk, which must say the same."""
    work_tree = location.work_tree()
    converted = {}
    for path, data in files.items():
        staged, on_disk = index.read_if_present(path), work_tree.read_if_present(path)
        if staged == on_disk:
            converted[path] = data
        elif staged and on_disk and decode(staged).text == decode(on_disk).text:
            converted[path] = decode(on_disk).encode(decode(data).text)  # Git changes line endings.
        else:
            raise UsageError(
                f"{path} has changes that are not staged, which a fix would overwrite. Stage them, "
                "or leave out --staged. No file was changed."
            )
    return converted
