"""What to do about a measured workspace. This alone depends on the time."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from contextcap.config.settings import BORDERLINE, HEALTHY, OVERSIZED
from contextcap.mvtt import layout, model
from contextcap.mvtt.model import Group, Remark, Workspace
from contextcap.mvtt.phrases import SKILL_FOR
from contextcap.runs.thread import seconds

_STALE_AFTER = timedelta(days=30)
_JUST_CLEANED = timedelta(hours=1)
_CLOCK_SKEW = timedelta(minutes=5)
_COMPLETED_CHANGES_ALLOWED = 3
_MIN_NEXT_SKILLS = 2

_WHEN_OVER = ("mvt-cleanup", "mvt-manage-context")
_ANY_TIME = ("mvt-status", "mvt-resume", "mvt-help", "mvt-sync-context")


class Advice(NamedTuple):
    recommendations: list[Remark]
    notes: list[Remark]
    """Those that stand in for a recommendation."""
    next_skills: list[str]


def advise(workspace: Workspace, now: datetime) -> Advice:
    recommendations = list(_project_context(workspace, now))
    notes = []
    for remark in _archive(workspace):
        if _was_just_cleaned(workspace, now):
            notes.append(remark._replace(kind="just-cleaned"))
        else:
            recommendations.append(remark)
    recommendations.extend(_oversized_changes(workspace))
    recommendations.extend(_shared_knowledge(workspace))
    recommendations.extend(workspace.flaws)
    return Advice(recommendations, notes, _next_skills(workspace, recommendations))


def _was_just_cleaned(workspace: Workspace, now: datetime) -> bool:
    age = _time_since(workspace, "mvt-cleanup", now)
    return age is not None and -_CLOCK_SKEW <= age <= _JUST_CLEANED


def _project_context(workspace: Workspace, now: datetime) -> Iterator[Remark]:
    # The history is short, so a run that it lacks proves nothing.
    age = _time_since(workspace, "mvt-analyze-code", now)
    for file in workspace.categories[model.SEMANTIC].files:
        if file.status == OVERSIZED:
            yield Remark("context-oversized", file.path, {"tokens": file.tokens})
        elif file.status == BORDERLINE and age is not None and age > _STALE_AFTER:
            yield Remark("context-stale", file.path, {"tokens": file.tokens, "days": age.days})


def _archive(workspace: Workspace) -> Iterator[Remark]:
    path = f"{workspace.root}/{layout.ARTIFACTS}"
    tokens = workspace.categories.get(model.ARTIFACTS, Group(())).tokens
    completed = sorted(change.name for change in workspace.changes if change.is_completed)
    if len(completed) > _COMPLETED_CHANGES_ALLOWED:
        yield Remark("changes-unarchived", path, {"tokens": tokens, "changes": completed})
    elif workspace.grade("change_artifacts", tokens) == OVERSIZED:
        yield Remark("artifacts-oversized", path, {"tokens": tokens})


def _oversized_changes(workspace: Workspace) -> Iterator[Remark]:
    for change in workspace.changes:
        if change.status == OVERSIZED:
            yield Remark("change-oversized", change.path, {"tokens": change.artifacts.tokens})


def _shared_knowledge(workspace: Workspace) -> Iterator[Remark]:
    shared = workspace.categories[model.SHARED]
    if workspace.grade("shared_knowledge", shared.tokens) == OVERSIZED:
        path = f"{workspace.root}/{layout.KNOWLEDGE}"
        yield Remark("shared-oversized", path, {"tokens": shared.tokens})
    for file in shared.files:
        is_movable = not layout.belongs_to_mvtt(workspace.root, file.path)
        if file.category == model.SHARED and file.status == OVERSIZED and is_movable:
            yield Remark("shared-file-oversized", file.path, {"tokens": file.tokens})


def _time_since(workspace: Workspace, skill: str, now: datetime) -> timedelta | None:
    times = list(filter(None, map(seconds, workspace.runs.get(skill, []))))
    return timedelta(seconds=now.timestamp() - max(times)) if times else None


def _next_skills(workspace: Workspace, recommendations: list[Remark]) -> list[str]:
    """The skills that suit the status, and others from the registry until there are two."""
    fitting = _fitting_skills(workspace, recommendations)
    chosen = [skill for skill in fitting if skill in workspace.skills]
    remedies_last = sorted(workspace.skills, key=lambda skill: skill in _WHEN_OVER)
    for skill in (*_ANY_TIME, *remedies_last):
        if len(chosen) >= _MIN_NEXT_SKILLS:
            break
        # That skill would only repeat this report.
        if skill == "mvt-check-context":
            continue
        if skill in workspace.skills and skill not in chosen:
            chosen.append(skill)
    return chosen


def _fitting_skills(workspace: Workspace, recommendations: list[Remark]) -> list[str]:
    if workspace.status == HEALTHY:
        return ["mvt-status"]
    skills = list(_WHEN_OVER)
    if any(SKILL_FOR[remark.kind] == "/mvt-analyze-code" for remark in recommendations):
        skills.append("mvt-analyze-code")
    return skills
