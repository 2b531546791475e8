"""What a check says about each MVTT workspace as a whole."""

from collections.abc import Iterator

from contextcap.findings.rule import Context, Total
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.rules.workspaces import workspaces
from contextcap.repository import paths
from contextcap.wording import counted


def workspace_totals(context: Context, directory: str) -> Iterator[Total]:
    for home, workspace in workspaces(context).items():
        if paths.is_within(home, directory) or paths.is_within(directory, home):
            yield _total(workspace)


def _total(workspace: Workspace) -> Total:
    if workspace.faults:
        return Total("invalid", "")
    size = f"{counted(workspace.everything.tokens, 'token')} ({workspace.tokenizer})"
    if any(note.kind == "artifacts-left-out" for note in workspace.notes):
        size += ", artifacts left out"
    return Total(workspace.status, f"MVTT workspace {workspace.root}: {size}.")
