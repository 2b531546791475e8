"""Rules about an agent's run. `trace` runs them, and `check` never does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from contextcap.agents.wording import overage
from contextcap.config import Budget, Config
from contextcap.rules.rule import (
    ERROR,
    NOTE,
    RUNS,
    WARNING,
    Context,
    Finding,
    Related,
    Rule,
    grouped,
)
from contextcap.rules.size import OTHER, SEVERITY_OF_STATUS, BudgetUse, Size, SizeRule, Total
from contextcap.wording import counted, listed

if TYPE_CHECKING:
    from contextcap.results.trace import Run


_LARGEST_SHOWN = 3
_SMALLEST_REPEAT = 100


def check_run_budget(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for run in context.runs:
        budget = config.for_path(run.path).run
        tokens = run.peak_tokens or run.client_tokens or 0
        if severity := SEVERITY_OF_STATUS.get(budget.status(tokens)):
            yield _too_large(run, tokens, severity, budget, config)
        if run.peak_tokens is None and severity != ERROR:
            yield _unmeasured(run, budget)


def _too_large(run: Run, tokens: int, severity: str, budget: Budget, config: Config) -> Finding:
    from contextcap.runs.thread import KIND_TITLES  # Here, so that `check` never imports it.

    method = "the provider's count" if run.peak_tokens else "the agent's own count"
    largest = []
    for kind, share in list(run.tokens_by_kind.items())[:_LARGEST_SHOWN]:
        largest.append(f"{KIND_TITLES[kind].lower()} {share:,}")
    advice = (
        "Cut or delegate the costliest results, or split the task. "
        f"The limit is {config.where('budgets.run')}."
    )
    if largest:
        advice = f"Largest, by estimate: {listed(largest)}. {advice}"
    line = next((window.line for window in run.windows if window.tokens == tokens), 1)
    return Finding(
        severity,
        run.path,
        line,
        f"the run's window reached {overage(tokens, budget, method)}",
        advice,
        agents=(run.agent,),
        size=Size(cost=sum(window.tokens or 0 for window in run.windows)),
    )


def _unmeasured(run: Run, budget: Budget) -> Finding:
    """An error if `fail` is set, so that a run cannot pass just because it has no figures."""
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


def peak_totals(context: Context, scope: str) -> Iterator[Total]:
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


RUN_BUDGET = Rule(
    id="run-budget",
    summary="`trace`: a run's largest request is over the budget.",
    default="warning over 120,000 tokens; error over `budgets.run.fail`, if it is set",
    documentation="""\
The largest request of the run's main thread is over `budgets.run`, by the provider's own count.
Every later request pays for the window, and `trace` shows what filled it. A transcript that gives
no sizes gets a warning, or an error if `fail` is set.
""",
    check=check_run_budget,
    judges=RUNS,
    size=SizeRule(OTHER, totals=peak_totals),
)


def check_run_compacted(context: Context) -> Iterator[Finding]:
    for run in context.runs:
        if not run.summaries:
            continue
        first = run.summaries[0]
        times = ""
        if len(run.summaries) > 1:
            times = f" {len(run.summaries):,} times, first"
        message = (
            f"the window was summarised{times} after {counted(first.after_request, 'request')}"
        )
        if first.before_tokens and first.after_tokens:
            message += f", from {first.before_tokens:,} to {first.after_tokens:,} tokens"
        advice = "Split the task, or have the agent keep its findings in a file as it goes."
        yield Finding(NOTE, run.path, first.line, message, advice, agents=(run.agent,))


RUN_COMPACTED = Rule(
    id="run-compacted",
    summary="`trace`: the window was replaced by a summary.",
    default="note",
    documentation="""\
The agent replaced the conversation with a summary, and no longer had the files and results that it
had seen.

Split the task, or have the agent keep its findings in a file. Set the rule to `error` if a run must
fit one window.
""",
    check=check_run_compacted,
    judges=RUNS,
)


def check_result_budget(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for run in context.runs:
        for result in run.all_results:
            use = BudgetUse.at(run.path, config, "tool_result", result.tokens)
            if not use.severity:
                continue
            message = f"`{result.label}` gave {use.overage}"
            if result.requests:
                message += f"; {counted(result.requests, 'request')} carried it"
            advice = (
                "Have the agent read a range, filter the output, or delegate the step. "
                f"The limit is {config.where('budgets.tool_result')}."
            )
            yield Finding(
                use.severity,
                run.path,
                result.line,
                message,
                advice,
                agents=(run.agent,),
                subject=result.label,
                size=Size(cost=result.carried_tokens),
            )


RESULT_BUDGET = Rule(
    id="result-budget",
    summary="`trace`: one tool result is over the budget.",
    default="warning over 10,000 tokens; error over `budgets.tool_result.fail`, if it is set",
    documentation="""\
A tool result in the main thread, as the model got it, is over `budgets.tool_result`, and every
later request carries it.

Name a quieter command in the instructions, split the file that was read, or delegate the step to a
subagent.
""",
    check=check_result_budget,
    judges=RUNS,
)


def check_result_repeated(context: Context) -> Iterator[Finding]:
    for run in context.runs:
        results = sorted(run.all_results, key=lambda result: result.line)
        for (line, tokens), repeats in grouped(
            results, lambda r: (r.repeats_line, r.tokens)
        ).items():
            if not line or tokens < _SMALLEST_REPEAT:
                continue
            label = repeats[0].label
            yield Finding(
                NOTE,
                run.path,
                repeats[0].line,
                f"the same {tokens:,} tokens came {len(repeats) + 1:,} times, from `{label}`",
                "The first copy was still in the window. Have the agent refer back to it.",
                related=(Related(run.path, line, "the first copy"),),
                agents=(run.agent,),
                subject=label,
            )


RESULT_REPEATED = Rule(
    id="result-repeated",
    summary="`trace`: the same output came twice.",
    default="note",
    documentation="""\
A tool repeated a result of 100 tokens or more that was still in the window, so every request pays
for both.

Tell the agent not to poll a command, or to read a file again after an edit.
""",
    check=check_result_repeated,
    judges=RUNS,
)


def check_handoff_budget(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for run in context.runs:
        for subagent in run.handoffs:
            use = BudgetUse.at(run.path, config, "handoff", subagent.returned_tokens or 0)
            if not use.severity:
                continue
            yield Finding(
                use.severity,
                run.path,
                subagent.line,
                f"the subagent `{subagent.name}` returned {use.overage}",
                "Ask it for short findings with references, and for the details in a file. "
                f"The limit is {config.where('budgets.handoff')}.",
                agents=(run.agent,),
                subject=subagent.name,
                size=Size(cost=use.tokens),
            )


HANDOFF_BUDGET = Rule(
    id="handoff-budget",
    summary="`trace`: what a subagent returns is over the budget.",
    default="warning over 2,000 tokens; error over `budgets.handoff.fail`, if it is set",
    documentation="""\
A subagent's longest answer is over `budgets.handoff`, which brings what it read back into the main
window.

Have its definition ask for short findings with paths and lines, and for the rest in a file.
""",
    check=check_handoff_budget,
    judges=RUNS,
)


def check_handoff_unsourced(context: Context) -> Iterator[Finding]:
    for run in context.runs:
        for subagent in run.handoffs:
            if not subagent.returned_tokens or subagent.references:
                continue
            size = counted(subagent.returned_tokens, "token")
            yield Finding(
                NOTE,
                run.path,
                subagent.line,
                f"the subagent `{subagent.name}` returned {size} and named no file or address",
                "Ask it for a path and a line, or an address, with each finding.",
                confidence="medium",
                agents=(run.agent,),
                subject=subagent.name,
            )


HANDOFF_UNSOURCED = Rule(
    id="handoff-unsourced",
    summary="`trace`: a subagent's answer cites nothing.",
    default="note",
    documentation="""\
A subagent's answer names no file or web address, so the main agent must trust it or do the reading
again.

Have its definition ask for a path and a line, or an address, with each finding.
""",
    check=check_handoff_unsourced,
    judges=RUNS,
)


RULES: tuple[Rule, ...] = (
    RUN_BUDGET,
    RESULT_BUDGET,
    HANDOFF_BUDGET,
    RUN_COMPACTED,
    RESULT_REPEATED,
    HANDOFF_UNSOURCED,
)
