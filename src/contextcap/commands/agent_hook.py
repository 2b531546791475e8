"""Decides whether an agent's edit concerns the context. Most do not, and must cost little."""

from __future__ import annotations

import os
from collections.abc import Sequence

from contextcap.cache import replay
from contextcap.cache.files import CacheFiles
from contextcap.commands.surveying import SurveyOptions, surveyed
from contextcap.repository import Location, Repository
from contextcap.repository.location import locate_file

_WATCHED = "the files that agents load"


def message_after_edit(files: Sequence[str], session: str) -> str | None:
    """What to tell the agent, if these files now make the context worse than at HEAD."""
    real_files = [os.path.realpath(file) for file in files]
    if not real_files:
        return None
    location = locate_file(real_files[0])
    if location.git is None:
        return None  # Nothing tells a new finding from an old one.

    view = location.work_tree()
    edited = {os.path.normcase(file) for file in real_files}
    watched = {os.path.normcase(location.on_disk(path)) for path in _watched(location, view)}
    if edited.isdisjoint(watched) and all(map(os.path.exists, real_files)):
        return None

    from contextcap.commands.edit_feedback import feedback

    return feedback(location, view, session)


def _watched(location: Location, view: Repository) -> list[str]:
    """An import can make context of any file, so a name alone does not tell."""
    cache = CacheFiles(location)
    remembered = replay.recall(cache, _WATCHED, view)
    if isinstance(remembered, list):
        return remembered
    view = view.fresh()  # What the last survey read may no longer be context.
    with surveyed(location, SurveyOptions(), view):
        watched = [path for question, path in view.observations if question == "read"]
    replay.remember(cache, _WATCHED, view, watched)
    return watched
