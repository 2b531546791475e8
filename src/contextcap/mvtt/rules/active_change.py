from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.phrases import overage
from contextcap.findings.rule import Rule
from contextcap.mvtt.model import Change, Group, Workspace
from contextcap.mvtt.rules.workspaces import about_group, in_each_workspace

DOCUMENTATION = """\
The artifacts of the change or epic that `workspace/session.yaml` names as active are over a limit,
or they alone take the workspace's total over one. Work in progress is never an error, and a
baseline puts no ceiling on it.

Once another change is active, the `mvtt-*-budget` rules apply to these files. Summarise or archive
them with `/mvt-cleanup` before then.
"""

_ADVICE = "Run /mvt-cleanup when the work is done: the limits apply once it is no longer active."


def check(workspace: Workspace, home: str) -> Iterator[Finding]:
    active = [change for change in workspace.changes if change.is_active]
    for change in active:
        if message := _excess(workspace, change):
            finding = about_group(WARNING, change.artifacts, home, message, _ADVICE)
            yield finding._replace(subject=change.name)
    total, budget = workspace.everything.tokens, workspace.preferences.thresholds["total"]
    if budget.status(total) != budget.status(workspace.settled.tokens):
        artifacts = Group.of(f for change in active for f in change.artifacts.files)
        size = overage(total, budget, workspace.tokenizer)
        message = f"the active change takes the MVTT workspace to {size}"
        yield about_group(WARNING, artifacts, home, message, _ADVICE)


def _excess(workspace: Workspace, change: Change) -> str | None:
    thresholds, tokenizer = workspace.preferences.thresholds, workspace.tokenizer
    if change.status != "healthy":
        size = overage(change.artifacts.tokens, thresholds["change_artifacts"], tokenizer)
        return f"the artifact folder of the active change {change.name} is {size}"
    for file in change.artifacts.files:
        if file.status != "healthy":
            size = overage(file.tokens, thresholds[file.threshold], tokenizer)
            return f"{file.path}, in the active change, is {size}"
    return None


RULE = Rule(
    id="mvtt-active-change",
    summary="The artifacts of the active MVTT change are over a limit.",
    default="warning",
    documentation=DOCUMENTATION,
    check=in_each_workspace(check),
    groups=("tokens",),
)
