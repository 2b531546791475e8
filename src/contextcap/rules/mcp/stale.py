from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.mcp import SNAPSHOT_FILE
from contextcap.rules.mcp.server_findings import about_server, snapshot_command
from contextcap.survey.mcp_uses import distinct_servers

DOCUMENTATION = """\
The server's command, arguments, directory, URL, environment or headers changed after its tools
were recorded, so it may have other tools now. The old recording is still counted.

Run `contextcap mcp snapshot NAME` and commit `.contextcap-mcp.json`. A new credential, a tool
filter or a timeout makes nothing stale. Neither does a new release behind the same command or URL,
which a check cannot see: pin the server's version, or record it again from time to time.
"""


def check(context: Context) -> Iterator[Finding]:
    for uses in distinct_servers(context.survey.agents):
        if stale := [use for use in uses if use.priced.is_stale]:
            yield about_server(
                stale,
                WARNING,
                "has a config that changed since its snapshot, so its count may be wrong",
                f"Run {snapshot_command(stale)} and commit {SNAPSHOT_FILE}.",
            )


RULE = Rule(
    id="mcp-stale",
    summary="An MCP server's config changed since its snapshot.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    groups=("tokens",),
)
