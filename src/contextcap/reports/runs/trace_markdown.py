"""The verdict and the findings as `check` shows them, and then each run."""

from contextcap.blocks import markdown
from contextcap.blocks.model import Block, Message
from contextcap.blocks.style import Style
from contextcap.gate import Result
from contextcap.reports import markdown as findings
from contextcap.reports.runs.trace_outline import outline

_CUT = Message("The rest does not fit here. Run `contextcap trace` to see everything.")
_LEAST_ROOM = 1000


def render(result: Result, style: Style, max_bytes: int = findings.MAX_SUMMARY_BYTES) -> str:
    page = findings.render(result, style, max_bytes)
    blocks: list[Block] = []
    for run in result.context.runs:
        blocks += outline(run, result.tokenizer)
    room = max_bytes - len(page.encode()) - 1
    if not blocks or room < _LEAST_ROOM:
        return page
    return f"{page}\n{markdown.render_within(blocks, room, _CUT)}"
