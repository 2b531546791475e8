from collections.abc import Iterator

from contextcap.findings.model import NOTE, Finding
from contextcap.findings.phrases import titles
from contextcap.findings.rule import Context, Rule
from contextcap.mcp import SNAPSHOT_FILE
from contextcap.rules.mcp.server_findings import about_server, agents_of, snapshot_command
from contextcap.survey.mcp_uses import distinct_servers

DOCUMENTATION = """\
An MCP config says how to reach a server, not which tools it has, and a check starts nothing. So a
server counts only once it is recorded in `.contextcap-mcp.json`. Until then the totals of the
agents that load it are a lower bound.

Run `contextcap mcp snapshot` and commit the file. For a server that needs a login, save its
`tools/list` reply and pass it with `--from FILE`.
"""


def check(context: Context) -> Iterator[Finding]:
    for uses in distinct_servers(context.survey.agents):
        if missing := [use for use in uses if use.priced.recording is None]:
            yield about_server(
                missing,
                NOTE,
                f"has no snapshot, so the total for {titles(agents_of(missing))} is a lower bound",
                f"Run {snapshot_command(missing)} and commit {SNAPSHOT_FILE}.",
            )


RULE = Rule(
    id="mcp-unmeasured",
    summary="An MCP server has no snapshot, so totals are a lower bound.",
    default="note",
    documentation=DOCUMENTATION,
    check=check,
    severities=(NOTE,),
    groups=("tokens",),
)
