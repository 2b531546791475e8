from collections.abc import Iterator

from contextcap.findings.model import NOTE, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.wording import counted


def check(context: Context) -> Iterator[Finding]:
    for run in context.runs:
        for subagent in run.subagents:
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


RULE = Rule(
    id="handoff-unsourced",
    summary="`trace`: a subagent's answer cites nothing.",
    default="note",
    documentation="""\
A subagent's answer names no file and no web address. What the subagent read is gone when it ends,
so the main agent must either trust the answer or do the reading again.

Say in the subagent's definition that each finding comes with a path and a line, or an address.
""",
    check=check,
    severities=(NOTE,),
    judges_runs=True,
)
