from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from contextcap.findings.model import NOTE, Finding, Related
from contextcap.findings.rule import Context, Rule

if TYPE_CHECKING:
    from contextcap.runs.model import ToolResult

_SMALLEST = 100


def check(context: Context) -> Iterator[Finding]:
    for run in context.runs:
        by_original: dict[tuple[int, int], list[ToolResult]] = {}
        for result in sorted(run.results, key=lambda result: result.line):
            if result.repeats_line and result.tokens >= _SMALLEST:
                by_original.setdefault((result.repeats_line, result.tokens), []).append(result)
        for (line, tokens), repeats in by_original.items():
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


RULE = Rule(
    id="result-repeated",
    summary="`trace`: the same output came twice.",
    default="note",
    documentation="""\
A tool gave exactly the text that an earlier result had given, while that one was still in the
window. Both copies are then paid for in every request. Results under 100 tokens do not count, nor
does a file that is read again after a compaction.

It often means that the agent polls a command, or reads a file again to check an edit. An
instruction can tell it to do neither.
""",
    check=check,
    severities=(NOTE,),
    judges_runs=True,
)
