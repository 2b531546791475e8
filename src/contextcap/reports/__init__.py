"""One module per format, each with `render(result, style) -> str`."""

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
