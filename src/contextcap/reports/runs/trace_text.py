"""Each run for a terminal, and then the findings as `check` shows them."""

from contextcap.blocks import text
from contextcap.blocks.style import Style
from contextcap.gate import Result
from contextcap.reports import text as findings
from contextcap.reports.runs.trace_outline import outline


def render(result: Result, style: Style) -> str:
    pages = [text.render(outline(run, result.tokenizer), style) for run in result.context.runs]
    verdict = findings.render(result, style._replace(shows_all=True))
    return "\n".join([*pages, verdict])
