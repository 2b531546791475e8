"""What a change does to an MVTT workspace to make its limits easier to meet."""

from collections.abc import Iterator

from contextcap.config import Budget
from contextcap.config.settings import OVERSIZED
from contextcap.findings.phrases import raised
from contextcap.findings.rule import Context, Loosening
from contextcap.mvtt import layout
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.rules.workspaces import workspaces
from contextcap.repository import paths
from contextcap.survey.comparison import Comparison


def workspace_loosenings(comparison: Comparison) -> Iterator[Loosening]:
    for home, workspace in workspaces(Context(comparison.head)).items():
        old = workspaces(Context(comparison.base)).get(comparison.old_directory(home))
        for change in _raised_thresholds(old, workspace):
            yield Loosening(paths.join(workspace.root, layout.CONFIG), change)
        if old and (upgrade := _raised_version(old, workspace)):
            yield Loosening(paths.join(workspace.root, layout.INSTALL_MANIFEST), upgrade)
        if old:
            for change in _marked_active(old, workspace):
                yield Loosening(paths.join(workspace.root, layout.SESSION), change)


def _raised_version(old: Workspace, new: Workspace) -> str | None:
    """Any other upgrade leaves the limits as they were."""
    from contextcap.mvtt.version import FIRST_WITHOUT_ARTIFACTS, release_of

    if not release_of(old.version) < FIRST_WITHOUT_ARTIFACTS <= release_of(new.version):
        return None
    return (
        f"`mvtt_version` rises from {old.version or 'none'} to {new.version}, from which "
        "artifacts are not measured"
    )


def _marked_active(old: Workspace, new: Workspace) -> Iterator[str]:
    """Starting a change is everyday work, and loosens nothing unless it would have failed."""
    was_active = {change.name: change.is_active for change in old.changes}
    for change in new.changes:
        if not change.is_active or was_active.get(change.name):
            continue
        statuses = [change.status, *(file.status for file in change.artifacts.files)]
        if change.name in was_active or OVERSIZED in statuses:
            yield f"the change {change.name} is marked active, so no limit fails its artifacts"


def _raised_thresholds(old: Workspace | None, new: Workspace) -> Iterator[str]:
    from contextcap.mvtt.preferences import DEFAULT_THRESHOLDS, SETTING

    for key, now in new.preferences.thresholds.items():
        was = old.preferences.thresholds[key] if old else Budget(*DEFAULT_THRESHOLDS[key])
        yield from raised(f"{SETTING}.{key}.healthy", was.warn, now.warn)
        yield from raised(f"{SETTING}.{key}.borderline", was.fail, now.fail)
