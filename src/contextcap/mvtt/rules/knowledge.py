"""Where an MVTT registry and the knowledge files disagree."""

from collections.abc import Iterator

from contextcap.findings.model import NOTE, WARNING, Finding
from contextcap.findings.rule import Rule
from contextcap.mvtt.model import Workspace
from contextcap.mvtt.rules.workspaces import from_remark, in_each_workspace

MISSING = """\
A knowledge entry of an MVTT registry has no source or no files, or names a file that is missing or
empty. MVTT's skills skip it in silence, and work without that knowledge.

Restore the file, or remove the entry with `/mvt-manage-context remove`. A new install lacks
`project-context.md` until `/mvt-analyze-code` has generated it.
"""

UNUSED = """\
No entry of the MVTT registry names this file under `knowledge/`, so no skill loads it. Manifests,
the generated `project-context.md`, `_archived/` and MVTT's own files need no entry.

Register it with `/mvt-manage-context`, or retire it with `/mvt-manage-context remove`.
"""

DUPLICATE = """\
Entries of an MVTT registry name different files with the same content, or two skills declare one
knowledge id. Binding one file to several skills, without an id, is not reported.

Point the entries at one file. Where the knowledge differs, give each entry its own id.
"""

_LOADS_NOTHING = (
    "context-missing",
    "missing-file",
    "not-a-file",
    "empty-file",
    "no-source",
    "no-files",
)


def _missing(workspace: Workspace, home: str) -> Iterator[Finding]:
    for flaw in workspace.flaws:
        if flaw.kind in _LOADS_NOTHING:
            yield from_remark(WARNING, flaw, flaw.path.removeprefix(f"{workspace.root}/"))


def _unused(workspace: Workspace, home: str) -> Iterator[Finding]:
    return (from_remark(NOTE, flaw) for flaw in workspace.flaws if flaw.kind == "unused-file")


def _duplicate(workspace: Workspace, home: str) -> Iterator[Finding]:
    for flaw in workspace.flaws:
        if flaw.kind == "duplicate-content":
            yield from_remark(WARNING, flaw)
        elif flaw.kind == "duplicate-id":
            yield from_remark(NOTE, flaw, str(flaw.fields["id"]))


RULES = (
    Rule(
        id="mvtt-missing",
        summary="An MVTT knowledge entry loads nothing.",
        default="warning",
        documentation=MISSING,
        check=in_each_workspace(_missing),
    ),
    Rule(
        id="mvtt-unused",
        summary="No MVTT skill loads a knowledge file.",
        default="note",
        documentation=UNUSED,
        check=in_each_workspace(_unused),
        severities=(NOTE,),
    ),
    Rule(
        id="mvtt-duplicate",
        summary="MVTT knowledge is there twice.",
        default="warning for the same content, note for the same id",
        documentation=DUPLICATE,
        check=in_each_workspace(_duplicate),
        severities=(WARNING, NOTE),
    ),
)
