from collections.abc import Iterator

from contextcap.findings.model import ERROR, SEVERITY_OF_STATUS, WARNING, Finding
from contextcap.findings.phrases import overage
from contextcap.findings.rule import Context, Rule


def check(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for run in context.runs:
        budget = config.for_path(run.path).handoff
        for subagent in run.subagents:
            tokens = subagent.returned_tokens or 0
            severity = SEVERITY_OF_STATUS.get(budget.status(tokens))
            if severity is None:
                continue
            size = overage(tokens, budget, config.tokenizer)
            yield Finding(
                severity,
                run.path,
                subagent.line,
                f"the subagent `{subagent.name}` returned {size}",
                "Ask it for short findings with references, and for the details in a file. "
                f"The limit is {config.where('budgets.handoff')}.",
                agents=(run.agent,),
                subject=subagent.name,
                cost=tokens,
            )


RULE = Rule(
    id="handoff-budget",
    summary="`trace`: what a subagent returns is over the budget.",
    default="warning over 2,000 tokens; error over `budgets.handoff.fail`, if it is set",
    documentation="""\
A subagent's answer is over `budgets.handoff`. The point of a subagent is that what it reads stays
out of the main window, and a long answer brings it back in. Of several answers from one subagent,
the longest counts.

Say in the subagent's definition that it returns short findings with paths and lines, and writes
anything longer to a file that it names.
""",
    check=check,
    severities=(ERROR, WARNING),
    judges_runs=True,
)
