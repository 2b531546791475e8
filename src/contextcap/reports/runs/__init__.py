"""The reports of `trace` and `usage`. A format that holds only findings is that of `check`."""

from importlib import import_module

from contextcap import reports
from contextcap.blocks.style import Style
from contextcap.gate import Result

FORMATS = reports.FORMATS | {
    "text": "contextcap.reports.runs.trace_text",
    "json": "contextcap.reports.runs.trace_json",
    "markdown": "contextcap.reports.runs.trace_markdown",
    "html": "contextcap.reports.runs.trace_html",
}


def render(format_name: str, result: Result, style: Style) -> str:
    report: str = import_module(FORMATS[format_name]).render(result, style)
    return report
