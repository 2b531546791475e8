"""The formats of `contextcap report`, each with `render(breakdown, page)`, and those of `why`."""

FORMATS = {
    "text": "contextcap.reports.breakdown.text",
    "json": "contextcap.reports.breakdown.json_report",
    "markdown": "contextcap.reports.breakdown.markdown",
    "html": "contextcap.reports.breakdown.html",
}
