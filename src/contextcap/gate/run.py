"""One check, from a survey to a result."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contextcap.config import Config, load_config
from contextcap.errors import ContextcapError, RunError, UsageError
from contextcap.findings.model import Context, Finding
from contextcap.gate.base import marked_new, require_objects
from contextcap.gate.baseline import Baseline
from contextcap.gate.baseline_file import read_baseline, require_tokenizer
from contextcap.gate.findings import collect, one_per_cause
from contextcap.gate.hidden import hidden_findings, uncovered
from contextcap.gate.loosening import (
    baseline_loosenings,
    comment_loosenings,
    config_loosenings,
    mvtt_loosenings,
)
from contextcap.gate.result import Result
from contextcap.gate.selection import choose_rules, concerns, loads_within
from contextcap.gate.session import survey_another
from contextcap.mcp import SNAPSHOT_FILE
from contextcap.mvtt.rules.workspaces import with_mvtts_estimate
from contextcap.repository import Repository, paths
from contextcap.rules import RULES
from contextcap.survey import Survey
from contextcap.survey.comparison import Comparison


class Base(NamedTuple):
    ref: str
    commit: str
    repository: Repository


class Options(NamedTuple):
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    group: str | None = None
    """A hook's share of the rules."""
    is_strict: bool = False
    uses_baseline: bool = True
    scope: str = paths.ROOT
    base: Base | None = None


def run_gate(survey: Survey, options: Options) -> Result:
    rules = choose_rules(options.group, options.select, options.ignore)
    rules = [rule for rule in rules if options.base or not rule.needs_base]
    baseline = read_baseline(survey.library) if options.uses_baseline else None
    if baseline:
        require_tokenizer(baseline, survey.config.tokenizer)
        survey = with_mvtts_estimate(survey)  # The unit of its ceilings.
    context = Context(survey, is_compliance=options.group == "compliance")
    base_config, earlier, suppressed_earlier = None, list[Finding](), list[Finding]()
    if options.base:
        with _reading(options.base, survey):
            before = context._replace(survey=_base_survey(survey, options.base.repository))
            earlier, suppressed_earlier = collect(before, rules)
            earlier += hidden_findings(before, rules)
            context, base_config = _compared(context, before.survey, options.base, baseline)
        # What the baseline accepted in the base and no longer accepts is this change's doing.
        earlier = baseline.split(earlier, before)[0] if baseline else earlier
    last = [rule for rule in rules if rule.id == "gate-loosened"]  # It judges the others' outcome.
    active, suppressed = collect(context, [rule for rule in rules if rule not in last])
    if context.comparison:
        by_comment = comment_loosenings(suppressed_earlier, suppressed, context.comparison)
        context = context._replace(loosenings=(*context.loosenings, *by_comment))
        active += collect(context, last, base_config).active
    loads = loads_within(survey, options.scope)
    is_reported = concerns(survey, options.scope, loads)
    if baseline or options.scope != paths.ROOT:
        ceilings = baseline or Baseline(survey.config.tokenizer, {})
        hidden = hidden_findings(context, rules)
        active += uncovered(hidden, [*active, *suppressed], ceilings, is_reported)
    active, baselined = baseline.split(active, context) if baseline else (active, [])
    if context.comparison:
        active = marked_new(active, earlier, context.comparison)
    active, baselined, suppressed = (
        one_per_cause(list(filter(is_reported, f))) for f in (active, baselined, suppressed)
    )
    return Result(
        survey,
        loads,
        rules,
        active,
        baselined,
        suppressed,
        options.is_strict,
        options.scope,
        context.comparison,
    )


def todays_baseline(survey: Survey) -> Baseline:
    """The baseline that accepts exactly what this survey holds."""
    context = Context(with_mvtts_estimate(survey))
    rules = [rule for rule in RULES.values() if not rule.needs_base]
    findings = collect(context, rules).active
    return Baseline.of(findings, hidden_findings(context, rules), survey.config.tokenizer)


@contextlib.contextmanager
def _reading(base: Base, survey: Survey) -> Iterator[None]:
    """Keeps a fault of the base from reading like one of the files being checked."""
    try:
        yield
    except ContextcapError as error:
        require_objects(base.commit, base.repository, survey.repository)
        message = f"cannot measure the base `{base.ref}`, so check without --base: {error}"
        raise (UsageError if isinstance(error, UsageError) else RunError)(message) from error
    require_objects(base.commit, base.repository, survey.repository)


def _base_survey(survey: Survey, repository: Repository) -> Survey:
    try:
        return survey_another(survey, repository)
    except UsageError:  # The change may be the one that repairs a damaged snapshot.
        return survey_another(survey, repository.edited({SNAPSHOT_FILE: None}))


def _compared(
    context: Context, before: Survey, base: Base, baseline: Baseline | None
) -> tuple[Context, Config | None]:
    """Also gives the base's config. The base is measured with today's, so that totals compare."""
    survey = context.survey
    comparison = Comparison(base.ref, base.commit, before, survey)
    old_config, old_baseline = None, None
    # The change may be the one that repairs a damaged config or baseline.
    with contextlib.suppress(UsageError):
        old_baseline = read_baseline(before.library)
    loosenings = [
        *baseline_loosenings(old_baseline, baseline, comparison),
        *mvtt_loosenings(comparison),
    ]
    # A --config from elsewhere has no history here, and sets the repository's own aside.
    if not survey.config.path or survey.repository.is_file(survey.config.path):
        with contextlib.suppress(UsageError):
            old_config = _stored_config(survey, base.repository)
            new_config = _stored_config(survey, survey.repository)
            loosenings += config_loosenings(old_config, new_config, survey)
    return context._replace(comparison=comparison, loosenings=tuple(loosenings)), old_config


def _stored_config(survey: Survey, repository: Repository) -> Config:
    """A view's copy of the config in use, without the flags of this run."""
    path = survey.config.path
    data = repository.read_if_present(path) if path and survey.config.is_chosen else None
    return load_config(
        repository, survey.library.cache, RULES, (path, data) if path and data is not None else None
    )
