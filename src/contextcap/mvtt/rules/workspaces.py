"""What the MVTT rules share. A repository with no workspace imports nothing that measures one."""

import copy
from collections.abc import Callable, Iterable, Iterator
from weakref import WeakKeyDictionary

from contextcap.documents import Library
from contextcap.findings.model import Context, Finding, Related
from contextcap.mvtt.layout import find_workspaces
from contextcap.mvtt.model import Group, Remark, Workspace
from contextcap.survey import Survey
from contextcap.tokens.counter import TokenCounter
from contextcap.wording import counted

_CONTRIBUTORS_SHOWN = 5

_measured: WeakKeyDictionary[Survey, dict[str, Workspace]] = WeakKeyDictionary()


def roots(survey: Survey) -> dict[str, str]:
    found = find_workspaces(survey.repository)
    return {home: root for home, root in found.items() if not survey.config.is_excluded(root)}


def workspaces(survey: Survey) -> dict[str, Workspace]:
    """By the directory that holds each, measured once for all the rules."""
    if survey not in _measured:
        _measured[survey] = {home: _measure(survey, root) for home, root in roots(survey).items()}
    return _measured[survey]


def with_mvtts_estimate(survey: Survey) -> Survey:
    """The same survey, with `--tokenizer` taken as the config's and so kept from the workspaces."""
    if "tokenizer" not in survey.config.flags:
        return survey
    survey = copy.copy(survey)
    survey.config = survey.config.replace()
    del survey.config.flags["tokenizer"]
    return survey


def _measure(survey: Survey, root: str) -> Workspace:
    from contextcap.mvtt.measure import measure

    # MVTT's limits are in its own estimate. The config's tokenizer is for the agents' budgets.
    library = survey.library
    if "tokenizer" not in survey.config.flags:
        library = Library(survey.repository, TokenCounter("chars"), library.cache)
    return measure(library, root, survey.config.is_excluded)


def in_each_workspace(
    check: Callable[[Workspace, str], Iterable[Finding]],
) -> Callable[[Context], Iterator[Finding]]:
    def check_all(context: Context) -> Iterator[Finding]:
        for home, workspace in workspaces(context.survey).items():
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
