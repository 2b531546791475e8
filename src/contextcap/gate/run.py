"""One check, from a survey to a result."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from contextcap.agents import Survey
from contextcap.agents.comparison import Comparison
from contextcap.config import Config, load_config
from contextcap.errors import UsageError
from contextcap.gate.base import marked_new
from contextcap.gate.baseline import Baseline, read_baseline, require_tokenizer
from contextcap.gate.findings import collect
from contextcap.gate.loosening import baseline_loosenings, config_loosenings
from contextcap.gate.result import Result
from contextcap.gate.selection import choose_rules, concerns, loads_within
from contextcap.gate.session import survey_another
from contextcap.repository import Repository, paths
from contextcap.rules import RULES
from contextcap.rules.model import Context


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
    context = Context(survey, is_compliance=options.group == "compliance")
    base_config = None
    if options.base:
        context, base_config = _with_base(context, options.base, baseline)
    active, suppressed = collect(context, rules, base_config)
    if context.comparison:
        earlier = collect(Context(context.comparison.base, context.is_compliance), rules).active
        active = list(marked_new(active, earlier, context.comparison))
    active, baselined = baseline.split(active) if baseline else (active, [])
    loads = loads_within(survey, options.scope)
    is_reported = concerns(survey, options.scope, loads)
    active, baselined, suppressed = (
        list(filter(is_reported, f)) for f in (active, baselined, suppressed)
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


def _with_base(context: Context, base: Base, baseline: Baseline | None) -> tuple[Context, Config]:
    """The base is measured with today's config, so that the two totals compare."""
    survey = context.survey
    comparison = Comparison(base.ref, base.commit, survey_another(survey, base.repository), survey)
    old_config, old_baseline = Config(), None
    # The change may be the one that repairs a damaged config or baseline.
    with contextlib.suppress(UsageError):
        old_baseline = read_baseline(comparison.base.library)
    loosenings = list(baseline_loosenings(old_baseline, baseline, comparison))
    with contextlib.suppress(UsageError):
        old_config = _stored_config(survey, base.repository)
        loosenings += config_loosenings(
            old_config, _stored_config(survey, survey.repository), survey
        )
    return context._replace(comparison=comparison, loosenings=tuple(loosenings)), old_config


def _stored_config(survey: Survey, repository: Repository) -> Config:
    """A view's copy of the config in use, without the flags of this run."""
    path = survey.config.path
    data = repository.read_if_present(path) if path and survey.config.is_chosen else None
    return load_config(
        repository, survey.library.cache, RULES, (path, data) if path and data is not None else None
    )
