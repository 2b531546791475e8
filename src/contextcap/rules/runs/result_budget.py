from collections.abc import Iterator

from contextcap.findings.model import ERROR, SEVERITY_OF_STATUS, WARNING, Finding
from contextcap.findings.phrases import overage
from contextcap.findings.rule import Context, Rule
from contextcap.wording import counted


def check(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for run in context.runs:
        budget = config.for_path(run.path).tool_result
        for result in run.results:
            severity = SEVERITY_OF_STATUS.get(budget.status(result.tokens))
            if severity is None:
                continue
            message = f"`{result.label}` gave {overage(result.tokens, budget, config.tokenizer)}"
            if result.requests:
                message += f"; {counted(result.requests, 'request')} carried it"
            advice = (
                "Have the agent read a range, filter the output, or delegate the step. "
                f"The limit is {config.where('budgets.tool_result')}."
            )
            yield Finding(
                severity,
                run.path,
                result.line,
                message,
                advice,
                agents=(run.agent,),
                subject=result.label,
                cost=result.carried_tokens,
            )


RULE = Rule(
    id="result-budget",
    summary="`trace`: one tool result is over the budget.",
    default="warning over 10,000 tokens; error over `budgets.tool_result.fail`, if it is set",
    documentation="""\
A tool result in the run's main thread is over `budgets.tool_result`. It stays in the window, so
every later request carries it. The size is that of the text which the model was given, after any
cut that the agent made. A subagent's results do not count, since they end with it.

Name a quieter form of the command in the instruction file, split the file that was read, or have a
subagent do the step and return its findings.
""",
    check=check,
    severities=(ERROR, WARNING),
    judges_runs=True,
)
