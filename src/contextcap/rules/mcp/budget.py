from collections import Counter
from collections.abc import Iterator

from contextcap.agents import STARTUP
from contextcap.agents.model import SERVER_INSTRUCTIONS
from contextcap.agents.registry import AGENTS, title_of
from contextcap.config import Budget, Config
from contextcap.findings.model import SEVERITY_OF_STATUS, Finding
from contextcap.findings.phrases import overage
from contextcap.findings.rule import Context, Rule
from contextcap.rules.mcp.server_findings import about_server, agents_of
from contextcap.survey.mcp_uses import Use, distinct_servers
from contextcap.wording import listed

DOCUMENTATION = """\
Adds up one server's instructions and the definitions of the tools that an agent offers the model.
Deferred schemas count too: they load upfront with some models and gateways.

Keep only the tools that the project uses. Many servers have an option for that, and most agents
have a filter: `permissions.deny` for Claude, `enabled_tools` and `disabled_tools` for Codex,
`includeTools` and `excludeTools` for Gemini, and `tools` for Copilot CLI. A filter needs no new
snapshot. `contextcap report` lists every tool. The limit is `budgets.mcp_server`.
"""

_TOOLS_SHOWN = 3


def check(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for uses in distinct_servers(context.survey.agents):
        if over := [u for u in uses if _budget(config, u).status(u.priced.tokens) != "healthy"]:
            yield _finding(config, over)


def _budget(config: Config, use: Use) -> Budget:
    return config.for_path(use.priced.server.path).mcp_server


def _finding(config: Config, uses: list[Use]) -> Finding:
    worst = max(
        uses,
        key=lambda u: (_budget(config, u).status(u.priced.tokens) == "oversized", u.priced.tokens),
    )
    budget, tokens = _budget(config, worst), worst.priced.tokens
    parts: Counter[str] = Counter()
    for item in worst.priced.items:
        parts.update(dict(item.parts))
    heaviest = parts.most_common(_TOOLS_SHOWN)
    upfront = sum(item.tokens for item in worst.priced.items if item.when == STARTUP)
    message = f"is {overage(tokens, budget, config.tokenizer)}"
    if upfront != tokens:
        message += f"; {title_of(worst.agent)} loads {upfront:,} of them at startup"
    message += f"; heaviest: {listed(f'{name} ({size:,})' for name, size in heaviest)}"
    example = next((name for name, _ in heaviest if name != SERVER_INSTRUCTIONS), "TOOL")
    filters = "; ".join(
        f"for {title_of(agent)}, {_how_to_filter(agent, worst.priced.server.name, example)}"
        for agent in agents_of(uses)
    )
    setting = config.where(f"budgets.mcp_server.{budget.level_passed(tokens)[0]}")
    advice = f"Filter out the tools that you do not use: {filters}. Or raise {setting}."
    finding = about_server(uses, SEVERITY_OF_STATUS[budget.status(tokens)], message, advice)
    return finding._replace(sizes={"tokens": tokens})


def _how_to_filter(agent: str, server: str, tool: str) -> str:
    policy = AGENTS[agent].mcp_policy
    return policy.how_to_filter.format(qualified=policy.qualified(server, tool))


RULE = Rule(
    id="mcp-budget",
    summary="One MCP server's tools are too large.",
    default="warning over 10,000 tokens a server",
    documentation=DOCUMENTATION,
    check=check,
    groups=("tokens",),
)
