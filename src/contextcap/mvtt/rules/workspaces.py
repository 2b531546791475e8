"""What the MVTT rules share. A repository with no workspace imports nothing that measures one."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from contextcap.documents import Library
from contextcap.findings.model import Finding, Related
from contextcap.findings.rule import Check, Context
from contextcap.mvtt.layout import find_workspaces
from contextcap.mvtt.model import Group, Remark, Workspace
from contextcap.survey import Survey
from contextcap.tokens.counter import TokenCounter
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


def in_each_workspace(check: Callable[[Workspace, str], Iterable[Finding]]) -> Check:
    def check_all(context: Context) -> Iterator[Finding]:
        for home, workspace in workspaces(context).items():
            yield from check(workspace, home)

    return check_all


def about_group(severity: str, group: Group, home: str, message: str, help: str) -> Finding:
    """Shown on the largest file, but known by `home`, which stays put as the files change."""
    related = tuple(
        Related(file.path, 1, counted(file.tokens, "token"))
        for file in group.files[:_CONTRIBUTORS_SHOWN]
    )
    anchor = group.files[0].path
    return Finding(
        severity, anchor, 1, message, help, related=related, is_about_line=False, directory=home
    )


def from_remark(severity: str, remark: Remark, subject: str = "") -> Finding:
    from contextcap.mvtt.phrases import in_english

    path, line = remark.place or (remark.path, 1)
    return Finding(
        severity, path, line, *in_english(remark), is_about_line=bool(remark.place), subject=subject
    )
