"""Measures the startup context of past commits."""

from contextcap.commands.surveying import SurveyOptions, locate_directory, surveyed
from contextcap.history.model import History
from contextcap.history.walk import Progress, walk


def history(
    directory: str | None,
    survey_options: SurveyOptions,
    *,
    since: str | None = None,
    progress: Progress = lambda done, total: None,
) -> History:
    location = locate_directory(directory)
    with surveyed(location, survey_options) as today:
        return walk(location, today, since, progress)
