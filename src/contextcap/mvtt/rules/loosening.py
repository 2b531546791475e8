"""What a change does to an MVTT workspace to make its limits easier to meet."""

from collections.abc import Iterator

from contextcap.config import Budget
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


def _raised_thresholds(old: Workspace | None, new: Workspace) -> Iterator[str]:
    from contextcap.mvtt.preferences import DEFAULT_THRESHOLDS, SETTING

    for key, now in new.preferences.thresholds.items():
        was = old.preferences.thresholds[key] if old else Budget(*DEFAULT_THRESHOLDS[key])
        yield from raised(f"{SETTING}.{key}.healthy", was.warn, now.warn)
        yield from raised(f"{SETTING}.{key}.borderline", was.fail, now.fail)
