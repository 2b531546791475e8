from collections.abc import Iterator

from contextcap.findings.model import NOTE, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.wording import counted


def check(context: Context) -> Iterator[Finding]:
    for run in context.runs:
        if not run.compactions:
            continue
        first = run.compactions[0]
        times = ""
        if len(run.compactions) > 1:
            times = f" {len(run.compactions):,} times, first"
        message = (
            f"the window was summarised{times} after {counted(first.after_request, 'request')}"
        )
        if first.before_tokens and first.after_tokens:
            message += f", from {first.before_tokens:,} to {first.after_tokens:,} tokens"
        advice = "Split the task, or have the agent keep its findings in a file as it goes."
        yield Finding(NOTE, run.path, first.line, message, advice, agents=(run.agent,))


RULE = Rule(
    id="run-compacted",
    summary="`trace`: the window was replaced by a summary.",
    default="note",
    documentation="""\
The agent replaced the conversation with a summary, by itself or because it was told to. From then
on it worked from the summary, and no longer from the files and results that it had seen. The report
of `trace` shows what each compaction dropped.

Split the task, delegate the reading, or have the agent keep its findings in a file. Set this rule
to `error` to fail a run that must fit in one window.
""",
    check=check,
    severities=(NOTE,),
    judges_runs=True,
)
