from collections.abc import Iterator
from typing import TYPE_CHECKING

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.phrases import verb
from contextcap.findings.rule import Context, Rule

if TYPE_CHECKING:
    from contextcap.mcp.config_files import Skipped

DOCUMENTATION = """\
An agent skips an MCP config that it cannot parse and an entry that it cannot use, so the tools
are missing from every session. Each file is judged by the rules of the agents that read it:

- The servers stand under `mcpServers`, but under `servers` in `.vscode/mcp.json` and under
  `mcp_servers` in `.codex/config.toml`.
- An entry needs a `command` or a `url`. `args` is a list, and `env` and `headers` are mappings.
- Claude skips a `url` without a `type`, and names that it reserves, such as `workspace`.

Fix the entry or remove it. A disabled server and the config of a published plugin are not checked.
"""


def check(context: Context) -> Iterator[Finding]:
    first: dict[tuple[str, str | None], Skipped] = {}
    agents_by_place: dict[tuple[str, str | None], dict[str, None]] = {}
    for agent in context.survey.agents:
        for skipped in agent.mcp.skipped:
            place = (skipped.path, skipped.name)
            first.setdefault(place, skipped)
            agents_by_place.setdefault(place, {})[agent.name] = None
    for (path, name), skipped in first.items():
        agents = tuple(agents_by_place[path, name])
        subject = path if name is None else f"MCP server `{name}`"
        yield Finding(
            WARNING,
            path,
            skipped.line,
            f"{verb(agents, 'skip')} {subject}: {skipped.cause}",
            skipped.advice,
            agents=agents,
            subject=name or "",
        )


RULE = Rule(
    id="mcp-invalid",
    summary="An agent would skip an MCP config or one of its servers.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
