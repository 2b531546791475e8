"""MVTT's thresholds, applied to everything but the artifacts of work in progress."""

from collections.abc import Iterator

from contextcap.findings.model import ERROR, SEVERITY_OF_STATUS, WARNING, Finding
from contextcap.findings.phrases import overage
from contextcap.findings.rule import OF_FILE, OF_TOTAL, Rule
from contextcap.mvtt import layout, model
from contextcap.mvtt.model import Group, Workspace
from contextcap.mvtt.rules.loosening import workspace_loosenings
from contextcap.mvtt.rules.totals import workspace_totals
from contextcap.mvtt.rules.workspaces import about_group, in_each_workspace

TOTAL = """\
Adds up an MVTT workspace: its index, `project-context.md`, the knowledge that the registry names
and, before MVTT 3.2, the artifacts that are not archived. Each file counts once, at one token for
four characters, as in MVTT. The active change is left to `mvtt-active-change`.

`contextcap mvtt` shows where the tokens are and which skill to run. The limits are
`preferences.context_thresholds.total` in the workspace's `config.yaml`.
"""

FILE = """\
One measured file of an MVTT workspace is too large. The generated `project-context.md` has limits
of its own.

Regenerate that file with `/mvt-analyze-code`, split knowledge with `/mvt-manage-context`, and
summarise artifacts with `/mvt-cleanup`. The limits are `single_file` and `project_context` under
`preferences.context_thresholds` in the workspace's `config.yaml`.
"""

SHARED = """\
Every MVTT skill loads the entries under the registry's `knowledge`, whether it needs them or not.
The entries of all projects count together.

Bind each to the skills that need it with `/mvt-manage-context move`. The limits are
`preferences.context_thresholds.shared_knowledge` in the workspace's `config.yaml`.
"""

CHANGE = """\
The artifact folder of a change other than the active one is too large. From MVTT 3.2, artifacts
are not measured.

Summarise or archive the change with `/mvt-cleanup`. The limits are
`preferences.context_thresholds.change_artifacts` in the workspace's `config.yaml`.
"""

_MOVE = "Move entries to the skills that need them with /mvt-manage-context move"
_ADVICE_BY_CATEGORY = {
    model.INDEX: "Keep it to the names, paths and stacks of the projects",
    model.SEMANTIC: "Regenerate it leaner with /mvt-analyze-code",
    model.SHARED: "Split it, or move it to the skills that need it with /mvt-manage-context move",
    model.PER_SKILL: "Shorten it, or split it and bind the parts with /mvt-manage-context",
    model.ARTIFACTS: "Summarise or archive its change with /mvt-cleanup",
}


def _total(workspace: Workspace, home: str) -> Iterator[Finding]:
    settled, whole = workspace.settled, workspace.everything.tokens
    lead = "the MVTT workspace"
    if settled.tokens < whole:
        lead += f" is {whole:,} tokens, and without the active change it"
    return _over(workspace, "total", settled, home, lead, "Run `contextcap mvtt` for what to trim")


def _files(workspace: Workspace, home: str) -> Iterator[Finding]:
    for file in workspace.settled.files:
        if not layout.belongs_to_mvtt(workspace.root, file.path):
            alone, advice = Group.of([file]), _ADVICE_BY_CATEGORY[file.category]
            for finding in _over(workspace, file.threshold, alone, home, file.path, advice):
                yield finding._replace(
                    directory=None, related=(), problem=_problem(workspace, file.path)
                )


def _shared(workspace: Workspace, home: str) -> Iterator[Finding]:
    shared = workspace.categories[model.SHARED]
    lead = "the knowledge that every MVTT skill loads"
    return _over(workspace, "shared_knowledge", shared, home, lead, _MOVE)


def _changes(workspace: Workspace, home: str) -> Iterator[Finding]:
    advice = "Summarise or archive it with /mvt-cleanup"
    for change in workspace.changes:
        if not change.is_active:
            lead = f"the artifact folder of {change.name}"
            found = _over(workspace, "change_artifacts", change.artifacts, home, lead, advice)
            for finding in found:
                problem = _problem(workspace, finding.path)
                yield finding._replace(subject=change.name, problem=problem)


def _problem(workspace: Workspace, path: str) -> str:
    """One cleanup cures a change's folder and all the files in it."""
    for change in workspace.changes:
        if any(file.path == path for file in change.artifacts.files):
            return f"mvtt-change:{workspace.root}/{change.name}"
    return ""


def _over(
    workspace: Workspace, threshold: str, group: Group, home: str, lead: str, advice: str
) -> Iterator[Finding]:
    budget, tokenizer = workspace.preferences.thresholds[threshold], workspace.tokenizer
    status = budget.status(group.tokens)
    if status == "healthy":
        return
    level = "borderline" if status == "oversized" else "healthy"
    setting = f"`preferences.context_thresholds.{threshold}.{level}`"
    finding = about_group(
        SEVERITY_OF_STATUS[status],
        group,
        home,
        f"{lead} is {overage(group.tokens, budget, tokenizer)}",
        f"{advice}, or raise {setting} in {workspace.root}/{layout.CONFIG}.",
    )
    # A baseline names the agents' tokenizer, which need not be this one.
    yield finding._replace(
        sizes={f"{tokenizer}_tokens": group.tokens}, cost=group.tokens - budget.warn
    )


RULES = (
    Rule(
        id="mvtt-total-budget",
        summary="An MVTT workspace is too large.",
        default="warning over 12,000 tokens, error over 25,000",
        documentation=TOTAL,
        check=in_each_workspace(_total),
        size_of=OF_TOTAL,
        severities=(ERROR, WARNING),
        groups=("tokens",),
        loosenings=workspace_loosenings,
        totals=workspace_totals,
    ),
    Rule(
        id="mvtt-file-budget",
        summary="One file of an MVTT workspace is too large.",
        default=(
            "warning over 3,000 tokens, error over 6,000; for project-context.md, 4,000 and 8,000"
        ),
        documentation=FILE,
        check=in_each_workspace(_files),
        size_of=OF_FILE,
        severities=(ERROR, WARNING),
        groups=("tokens",),
    ),
    Rule(
        id="mvtt-shared-budget",
        summary="The knowledge that every MVTT skill loads is too large.",
        default="warning over 6,000 tokens, error over 12,000",
        documentation=SHARED,
        check=in_each_workspace(_shared),
        size_of=OF_TOTAL,
        severities=(ERROR, WARNING),
        groups=("tokens",),
    ),
    Rule(
        id="mvtt-change-budget",
        summary="The artifacts of one MVTT change are too large.",
        default="warning over 3,000 tokens, error over 8,000",
        documentation=CHANGE,
        check=in_each_workspace(_changes),
        size_of=OF_TOTAL,
        severities=(ERROR, WARNING),
        groups=("tokens",),
    ),
)
