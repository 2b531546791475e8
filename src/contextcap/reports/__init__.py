"""One module per format, each with `render(result, style) -> str`."""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.blocks.style import Style
    from contextcap.gate import Result

# Modules are named and not imported, so that a run pays only for the formats it writes.
FORMATS = {
    "text": "contextcap.reports.text",
    "json": "contextcap.reports.json_report",
    "sarif": "contextcap.reports.sarif",
    "junit": "contextcap.reports.junit",
    "github": "contextcap.reports.github",
    "gitlab": "contextcap.reports.gitlab",
    "markdown": "contextcap.reports.markdown",
}


def render(format_name: str, result: Result, style: Style) -> str:
    report: str = import_module(FORMATS[format_name]).render(result, style)
    return report
