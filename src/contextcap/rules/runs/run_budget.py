from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from contextcap.config import Budget, Config
from contextcap.findings.model import ERROR, SEVERITY_OF_STATUS, WARNING, Finding
from contextcap.findings.phrases import overage
from contextcap.findings.rule import Context, Rule, Total
from contextcap.wording import counted, listed

if TYPE_CHECKING:
    from contextcap.runs.model import Trace

_LARGEST_SHOWN = 3


def check(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for run in context.runs:
        budget = config.for_path(run.path).run
        tokens = run.peak_tokens or run.client_tokens or 0
        if severity := SEVERITY_OF_STATUS.get(budget.status(tokens)):
            yield _too_large(run, tokens, severity, budget, config)
        if run.peak is None and severity != ERROR:
            yield _unmeasured(run, budget)


def _too_large(run: Trace, tokens: int, severity: str, budget: Budget, config: Config) -> Finding:
    from contextcap.runs.model import KIND_TITLES

    method = "the provider's count" if run.peak else "the agent's own count"
    largest = []
    for kind, share in list(run.tokens_by_kind.items())[:_LARGEST_SHOWN]:
        largest.append(f"{KIND_TITLES[kind].lower()} {share:,}")
    advice = (
        "Cut or delegate the costliest results, or split the task. "
        f"The limit is {config.where('budgets.run')}."
    )
    if largest:
        advice = f"Largest, by estimate: {listed(largest)}. {advice}"
    line = run.peak.line if run.peak else 1
    return Finding(
        severity,
        run.path,
        line,
        f"the run's window reached {overage(tokens, budget, method)}",
        advice,
        agents=(run.agent,),
        cost=sum(window.tokens or 0 for window in run.windows),
    )


def _unmeasured(run: Trace, budget: Budget) -> Finding:
    """A limit that was set to fail a build must not be passed for lack of figures."""
    return Finding(
        WARNING if budget.fail is None else ERROR,
        run.path,
        1,
        "this transcript gives no size for a request, so the run cannot be held to `budgets.run`",
        "Trace the log that the agent keeps, not what it prints. If that has no sizes either, "
        "upgrade the agent, or pass `--ignore run-budget`.",
        agents=(run.agent,),
        subject="unmeasured",
    )


def totals(context: Context, scope: str) -> Iterator[Total]:
    peaks = []
    for run in context.runs:
        if run.peak_tokens:
            peaks.append(run.peak_tokens)
            budget = context.survey.config.for_path(run.path).run
            yield Total(budget.status(run.peak_tokens), "")
    peak = f"{max(peaks):,} tokens" if peaks else "unknown"
    sentence = f"Peak window in {counted(len(context.runs), 'run')}: {peak}"
    if 0 < len(peaks) < len(context.runs):
        sentence += f", and unknown in {len(context.runs) - len(peaks):,}"
    yield Total("healthy", f"{sentence}.")


RULE = Rule(
    id="run-budget",
    summary="`trace`: a run's largest request is over the budget.",
    default="warning over 120,000 tokens; error over `budgets.run.fail`, if it is set",
    documentation="""\
The largest request of the run's main thread is over `budgets.run`. The size is the provider's own
figure for the input, cached or not. Every later request pays for what is in the window, and a full
window is summarised. The report of `trace` shows what filled it.

Some transcripts give no size for a request. Such a run does not pass in silence: it gets a warning,
or an error if `budgets.run.fail` is set.
""",
    check=check,
    severities=(ERROR, WARNING),
    judges_runs=True,
    totals=totals,
)
