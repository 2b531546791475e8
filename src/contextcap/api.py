"""contextcap from Python. Options are named like the flags, and results like the JSON's fields.

Nothing here prints or exits: a failure is a `ContextcapError`. Each function imports its command
when it is called, so that a caller pays only for the commands that it uses.
"""

import os
from collections.abc import Iterable

from contextcap.commands.surveying import SurveyOptions
from contextcap.results.check import CheckResult

AnyPath = str | os.PathLike[str]
Names = str | Iterable[str]
"""One name, several with commas between, or a list of them."""


def check(
    path: AnyPath | None = None,
    *,
    select: Names = (),
    ignore: Names = (),
    strict: bool = False,
    staged: bool = False,
    base: str | None = None,
    no_baseline: bool = False,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> CheckResult:
    """Checks what lies under `path` or loads there; by default the whole current repository."""
    from contextcap.commands.check import CheckOptions, ReportRequest, check

    options = CheckOptions(
        select=_names(select),
        ignore=_names(ignore),
        strict=strict,
        staged=staged,
        base=base,
        no_baseline=no_baseline,
    )
    survey_options = _survey_options(agent, tokenizer, config, no_cache)
    checked = check(_optional(path), options, survey_options, [ReportRequest("json")])
    return CheckResult.from_json(checked.reports[0])


def _survey_options(
    agent: Names, tokenizer: str | None, config: AnyPath | None, no_cache: bool
) -> SurveyOptions:
    return SurveyOptions(
        agents=_names(agent), tokenizer=tokenizer, config=_optional(config), no_cache=no_cache
    )


def _names(names: Names) -> list[str]:
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return list(names)


def _optional(path: AnyPath | None) -> str | None:
    return None if path is None else os.fspath(path)
