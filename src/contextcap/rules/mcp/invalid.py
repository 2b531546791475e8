from collections.abc import Iterator

from contextcap.findings.model import WARNING, Context, Finding, Rule, verb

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
    skips = [(one, agent.name) for agent in context.survey.agents for one in agent.mcp.skipped]
    first = {(one.path, one.name): one for one, _ in reversed(skips)}
    by_place: dict[tuple[str, str | None], dict[str, None]] = {}
    for one, agent in skips:
        by_place.setdefault((one.path, one.name), {})[agent] = None
    for (path, name), names in by_place.items():
        skipped, agents = first[path, name], tuple(names)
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
