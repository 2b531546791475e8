"""What stands in the way of measuring a workspace."""

from collections.abc import Iterator

from contextcap.findings.model import ERROR, WARNING, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.mvtt import layout
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.rules.workspaces import from_remark, in_each_workspace, workspaces
from contextcap.repository import Repository, paths

INVALID = """\
An MVTT workspace cannot be measured in full, so passing it would mean nothing. Its registry or a
knowledge manifest is malformed, it is from MVTT 1.x, an entry leads outside the repository, or a
file cannot be read. What can be measured is still checked.

The message names the cause. To leave a workspace out on purpose, list its folder under `exclude`.
"""

CONFIG = """\
Something in an MVTT workspace's settings was ignored, so the sizes or limits may not be the ones
that you expect: an unknown key or a bad value under `preferences.context_thresholds`, or a config,
session, index or manifest file that cannot be parsed. Without a usable core manifest, all of
`knowledge/core/` is counted.

The threshold keys are `total`, `single_file`, `project_context`, `shared_knowledge` and
`change_artifacts`. Each takes `{healthy: N, borderline: N}`.
"""


def _invalid(context: Context) -> Iterator[Finding]:
    for workspace in workspaces(context).values():
        for finding in _faults(workspace):
            size = _unmeasured_bytes(context.survey.repository, workspace, finding.path)
            if size is not None:
                finding = finding._replace(sizes={"bytes": size})
            yield finding


def _unmeasured_bytes(repository: Repository, workspace: Workspace, path: str) -> int | None:
    """A faulty registry or manifest also leaves out the knowledge that it would have named."""
    size = repository.size(path)
    if size is None or paths.basename(path) not in (layout.REGISTRY, layout.MANIFEST_NAME):
        return size
    measured = {file.path for file in workspace.everything.files}
    for other in repository.walk(f"{workspace.root}/{layout.KNOWLEDGE}"):
        if other != path and other not in measured:
            size += repository.size(other) or 0
    return size


def _faults(workspace: Workspace) -> Iterator[Finding]:
    active = [change.path for change in workspace.changes if change.is_active]
    for path, line, message, help, subject in workspace.faults:
        severity = WARNING if any(paths.is_within(path, folder) for folder in active) else ERROR
        yield Finding(severity, path, line, message, help, subject=subject)


def _config(workspace: Workspace, home: str) -> Iterator[Finding]:
    for remark in workspace.warnings:
        yield from_remark(WARNING, remark, str(remark.fields.get("key", "")))


# A hook that checks sizes must say when it could not trust them.
RULES = (
    Rule(
        id="mvtt-invalid",
        summary="An MVTT workspace cannot be measured.",
        default="error; warning for a file of the active change",
        documentation=INVALID,
        check=_invalid,
        leaves_unmeasured=True,
        severities=(ERROR, WARNING),
        groups=("tokens",),
    ),
    Rule(
        id="mvtt-config",
        summary="A setting of an MVTT workspace was ignored.",
        default="warning",
        documentation=CONFIG,
        check=in_each_workspace(_config),
        groups=("tokens",),
    ),
)
