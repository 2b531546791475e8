"""The `mvtt-*` rules: the budgets, the knowledge and the validity of MVTT workspaces."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from contextcap.agents.survey import Survey
from contextcap.agents.wording import overage
from contextcap.documents import Library
from contextcap.documents.tokens.counter import TokenCounter
from contextcap.mvtt import layout, model
from contextcap.mvtt.layout import find_workspaces
from contextcap.mvtt.model import Change, Group, Remark, Workspace
from contextcap.repo import Repository, paths
from contextcap.rules.rule import (
    ERROR,
    NOTE,
    WARNING,
    WHOLE_FILE,
    Check,
    Context,
    Finding,
    Related,
    Rule,
)
from contextcap.rules.size import (
    ONE_FILE,
    SEVERITY_OF_STATUS,
    TOTAL,
    UNMEASURED,
    Size,
    SizeRule,
    Total,
)
from contextcap.wording import counted

_CONTRIBUTORS_SHOWN = 5


def roots(survey: Survey) -> dict[str, str]:
    found = find_workspaces(survey.repository)
    return {home: root for home, root in found.items() if not survey.config.is_excluded(root)}


def workspaces(context: Context) -> dict[str, Workspace]:
    """By the directory that holds each, measured once for all the rules."""
    survey = context.survey
    # MVTT's limits and ceilings are in its own estimate. The config's tokenizer is for the agents.
    uses_flag = "tokenizer" in survey.config.flags and not context.is_for_baseline
    return survey.remember((Workspace, uses_flag), partial(_measure_all, survey, uses_flag))


def _measure_all(survey: Survey, uses_flag: bool) -> dict[str, Workspace]:
    found = roots(survey)
    if not found:
        return {}
    from contextcap.mvtt.measure import measure

    library = survey.library
    if not uses_flag:
        library = Library(survey.repository, TokenCounter("chars"), library.cache)
    return {home: measure(library, root, survey.config.is_excluded) for home, root in found.items()}


def _in_each_workspace(check: Callable[[Workspace], Iterable[Finding]]) -> Check:
    def check_all(context: Context) -> Iterator[Finding]:
        for workspace in workspaces(context).values():
            yield from check(workspace)

    return check_all


def _about_group(workspace: Workspace, group: Group, message: str, help: str) -> Finding:
    """Shown at the largest file, but known by the workspace's directory, which does not change."""
    largest = group.files[:_CONTRIBUTORS_SHOWN]
    related = tuple(Related(file.path, 1, counted(file.tokens, "token")) for file in largest)
    size = Size(directory=paths.parent(workspace.root))
    return Finding(WARNING, largest[0].path, WHOLE_FILE, message, help, related=related, size=size)


def _over(
    workspace: Workspace, threshold: str, group: Group, lead: str, advice: str
) -> Iterator[Finding]:
    budget, tokenizer = workspace.preferences.thresholds[threshold], workspace.tokenizer
    severity = SEVERITY_OF_STATUS.get(budget.status(group.tokens))
    if severity is None:
        return
    setting = f"{model.SETTING}.{threshold}.{'borderline' if severity == ERROR else 'healthy'}"
    message = f"{lead} is {overage(group.tokens, budget, tokenizer)}"
    help = f"{advice}, or raise `{setting}` in {workspace.root}/{layout.CONFIG}."
    finding = _about_group(workspace, group, message, help)
    # The unit names its tokenizer, since a baseline names only that of the agents.
    amounts = {f"{tokenizer}_tokens": group.tokens}
    size = finding.size._replace(amounts=amounts, cost=group.tokens - budget.warn)
    yield finding._replace(severity=severity, size=size)


def _total_budget(workspace: Workspace) -> Iterator[Finding]:
    settled, whole = workspace.settled, workspace.everything.tokens
    lead = "the MVTT workspace"
    if settled.tokens < whole:
        lead += f" is {whole:,} tokens, and without the active change it"
    return _over(workspace, "total", settled, lead, "Run `contextcap mvtt` for what to trim")


def _workspace_totals(context: Context, directory: str) -> Iterator[Total]:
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


TOTAL_BUDGET = Rule(
    id="mvtt-total-budget",
    summary="An MVTT workspace is too large.",
    default="warning over 12,000 tokens, error over 25,000",
    documentation="""\
Adds up an MVTT workspace, apart from its active change. `contextcap mvtt` shows where the tokens
are and which skill to run. The limits are `preferences.context_thresholds.total` in the
workspace's `config.yaml`.
""",
    check=_in_each_workspace(_total_budget),
    size=SizeRule(TOTAL, totals=_workspace_totals),
)

_ADVICE_BY_CATEGORY = {
    model.INDEX: "Keep it to the names, paths and stacks of the projects",
    model.SEMANTIC: "Regenerate it leaner with /mvt-analyze-code",
    model.SHARED: "Split it, or move it to the skills that need it with /mvt-manage-context move",
    model.PER_SKILL: "Shorten it, or split it and bind the parts with /mvt-manage-context",
    model.ARTIFACTS: "Summarise or archive its change with /mvt-cleanup",
}


def _file_budget(workspace: Workspace) -> Iterator[Finding]:
    for file in workspace.settled.files:
        if layout.belongs_to_mvtt(workspace.root, file.path):
            continue
        advice = _ADVICE_BY_CATEGORY[file.category]
        for finding in _over(workspace, file.threshold, Group.of([file]), file.path, advice):
            size = finding.size._replace(directory=None)
            yield finding._replace(size=size, related=(), cause=_cause(workspace, file.path))


def _cause(workspace: Workspace, path: str) -> str:
    """One cleanup cures a change's folder and all the files in it."""
    for change in workspace.changes:
        if any(file.path == path for file in change.artifacts.files):
            return f"mvtt-change:{workspace.root}/{change.name}"
    return ""


FILE_BUDGET = Rule(
    id="mvtt-file-budget",
    summary="One file of an MVTT workspace is too large.",
    default="warning over 3,000 tokens, error over 6,000; for project-context.md, 4,000 and 8,000",
    documentation="""\
One file of an MVTT workspace is over the threshold `single_file` or `project_context`. Regenerate
the latter with `/mvt-analyze-code`, split knowledge with `/mvt-manage-context`, and summarise
artifacts with `/mvt-cleanup`.
""",
    check=_in_each_workspace(_file_budget),
    size=SizeRule(ONE_FILE),
)


def _shared_budget(workspace: Workspace) -> Iterator[Finding]:
    lead = "the knowledge that every MVTT skill loads"
    advice = "Move entries to the skills that need them with /mvt-manage-context move"
    return _over(workspace, "shared_knowledge", workspace.categories[model.SHARED], lead, advice)


SHARED_BUDGET = Rule(
    id="mvtt-shared-budget",
    summary="The knowledge that every MVTT skill loads is too large.",
    default="warning over 6,000 tokens, error over 12,000",
    documentation="""\
The entries under the registry's `knowledge`, which every MVTT skill loads, are over the threshold
`shared_knowledge`. Bind each to the skills that need it with `/mvt-manage-context move`.
""",
    check=_in_each_workspace(_shared_budget),
    size=SizeRule(TOTAL),
)


def _change_budget(workspace: Workspace) -> Iterator[Finding]:
    advice = "Summarise or archive it with /mvt-cleanup"
    for change in workspace.changes:
        if change.is_active:
            continue
        lead = f"the artifact folder of {change.name}"
        for finding in _over(workspace, "change_artifacts", change.artifacts, lead, advice):
            yield finding._replace(subject=change.name, cause=_cause(workspace, finding.path))


CHANGE_BUDGET = Rule(
    id="mvtt-change-budget",
    summary="The artifacts of one MVTT change are too large.",
    default="warning over 3,000 tokens, error over 8,000",
    documentation="""\
The artifacts of an inactive change are over the threshold `change_artifacts`. Summarise or
archive them with `/mvt-cleanup`. From MVTT 3.2, artifacts are not measured.
""",
    check=_in_each_workspace(_change_budget),
    size=SizeRule(TOTAL),
)


def _active_change(workspace: Workspace) -> Iterator[Finding]:
    advice = "Run /mvt-cleanup when the work is done: the limits apply once it is no longer active."
    active = [change for change in workspace.changes if change.is_active]
    for change in active:
        if message := _excess(workspace, change):
            finding = _about_group(workspace, change.artifacts, message, advice)
            yield finding._replace(subject=change.name)
    total, budget = workspace.everything.tokens, workspace.preferences.thresholds["total"]
    if budget.status(total) != budget.status(workspace.settled.tokens):
        artifacts = Group.of(file for change in active for file in change.artifacts.files)
        size = overage(total, budget, workspace.tokenizer)
        message = f"the active change takes the MVTT workspace to {size}"
        yield _about_group(workspace, artifacts, message, advice)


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


ACTIVE_CHANGE = Rule(
    id="mvtt-active-change",
    summary="The artifacts of the active MVTT change are over a limit.",
    default="warning",
    documentation="""\
The artifacts of the active change or epic in `workspace/session.yaml` are over a limit, or take
the total over one. Work in progress is never an error and has no ceiling. Run `/mvt-cleanup`
before another change becomes active.
""",
    check=_in_each_workspace(_active_change),
)


def _invalid(context: Context) -> Iterator[Finding]:
    for workspace in workspaces(context).values():
        active = [change.path for change in workspace.changes if change.is_active]
        for path, line, message, help, subject in workspace.faults:
            severity = WARNING if any(paths.is_within(path, folder) for folder in active) else ERROR
            unmeasured = _unmeasured_bytes(context.survey.repository, workspace, path)
            size = Size() if unmeasured is None else Size({"bytes": unmeasured})
            yield Finding(severity, path, line, message, help, subject=subject, size=size)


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


INVALID = Rule(
    id="mvtt-invalid",
    summary="An MVTT workspace cannot be measured.",
    default="error; warning for a file of the active change",
    documentation="""\
An MVTT workspace cannot be measured in full: its registry or a manifest is malformed, it is from
MVTT 1.x, an entry leads outside the repository, or a file cannot be read.

Fix that, or list the workspace under `exclude`.
""",
    check=_invalid,
    size=SizeRule(UNMEASURED),
)


def _from_remark(severity: str, remark: Remark, subject: str = "") -> Finding:
    from contextcap.mvtt.phrases import in_english

    path, line = remark.place or (remark.path, WHOLE_FILE)
    return Finding(severity, path, line, *in_english(remark), subject=subject)


def _config(workspace: Workspace) -> Iterator[Finding]:
    for remark in workspace.warnings:
        yield _from_remark(WARNING, remark, str(remark.fields.get("key", "")))


CONFIG = Rule(
    id="mvtt-config",
    summary="A setting of an MVTT workspace was ignored.",
    default="warning",
    documentation="""\
A key or value under `preferences.context_thresholds` is unknown, or a config, session, index or
manifest does not parse, so it was ignored. Without a usable core manifest, all of `knowledge/core/`
counts.
""",
    check=_in_each_workspace(_config),
)


def _missing(workspace: Workspace) -> Iterator[Finding]:
    kinds = ("context-missing", "missing-file", "not-a-file", "empty-file", "no-source", "no-files")
    for flaw in workspace.flaws:
        if flaw.kind in kinds:
            yield _from_remark(WARNING, flaw, flaw.path.removeprefix(f"{workspace.root}/"))


MISSING = Rule(
    id="mvtt-missing",
    summary="An MVTT knowledge entry loads nothing.",
    default="warning",
    documentation="""\
A registry entry names no file, or one that is missing or empty, and MVTT's skills silently work
without it.

Restore the file, or run `/mvt-manage-context remove`. A new install lacks `project-context.md`
until `/mvt-analyze-code` has generated it.
""",
    check=_in_each_workspace(_missing),
)


def _unused(workspace: Workspace) -> Iterator[Finding]:
    return (_from_remark(NOTE, flaw) for flaw in workspace.flaws if flaw.kind == "unused-file")


UNUSED = Rule(
    id="mvtt-unused",
    summary="No MVTT skill loads a knowledge file.",
    default="note",
    documentation="""\
No registry entry names this file under `knowledge/`, so no skill loads it. Manifests,
`project-context.md`, `_archived/` and MVTT's own files need none.

Register it with `/mvt-manage-context`, or retire it with `/mvt-manage-context remove`.
""",
    check=_in_each_workspace(_unused),
)


def _duplicate(workspace: Workspace) -> Iterator[Finding]:
    for flaw in workspace.flaws:
        if flaw.kind == "duplicate-content":
            yield _from_remark(WARNING, flaw)
        elif flaw.kind == "duplicate-id":
            yield _from_remark(NOTE, flaw, str(flaw.fields["id"]))


DUPLICATE = Rule(
    id="mvtt-duplicate",
    summary="MVTT knowledge is there twice.",
    default="warning for the same content, note for the same id",
    documentation="""\
Registry entries name different files with the same content, or two skills declare one knowledge id.

Point the entries at one file, or give each its own id.
""",
    check=_in_each_workspace(_duplicate),
)

_BUDGETS = (TOTAL_BUDGET, FILE_BUDGET, SHARED_BUDGET, CHANGE_BUDGET, ACTIVE_CHANGE)
RULES = (*_BUDGETS, INVALID, CONFIG, MISSING, UNUSED, DUPLICATE)
