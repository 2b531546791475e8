"""The `mcp-*` rules: servers that are too large, skipped or not measured."""

import shlex
from collections import Counter
from collections.abc import Iterator

from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.agents.mcp.servers import Use, distinct_servers
from contextcap.agents.model import SERVER_INSTRUCTIONS, STARTUP
from contextcap.agents.registry import AGENTS, title_of
from contextcap.agents.wording import titles, verb
from contextcap.config import Config
from contextcap.rules.rule import ERROR, NOTE, WARNING, Context, Finding, Related, Rule, grouped
from contextcap.rules.size import OTHER, BudgetUse, Size, SizeRule
from contextcap.wording import listed


def _agents_of(uses: list[Use]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(use.agent for use in uses))


def _about_server(uses: list[Use], severity: str, message: str, help: str) -> Finding:
    server = uses[0].priced.server
    places = dict.fromkeys((use.priced.server.path, use.priced.server.line) for use in uses)
    return Finding(
        severity,
        server.path,
        server.line,
        f"MCP server `{server.name}` {message}",
        help,
        related=tuple(Related(*place, "defines the same server") for place in list(places)[1:]),
        agents=_agents_of(uses),
        subject=server.name,
    )


def _snapshot_command(uses: list[Use]) -> str:
    name = uses[0].priced.server.name
    words = ["contextcap", "mcp", "snapshot"]
    if name.startswith("-"):
        words.append("--")
    return f"`{shlex.join([*words, name])}`"


_TOOLS_SHOWN = 3


def _budget_overruns(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    for uses in distinct_servers(context.survey.readers):
        if over := [use for use in uses if _budget_use(config, use).severity]:
            yield _finding(config, over)


def _budget_use(config: Config, use: Use) -> BudgetUse:
    return BudgetUse.at(use.priced.server.path, config, "mcp_server", use.priced.tokens)


def _finding(config: Config, uses: list[Use]) -> Finding:
    worst = max(
        uses, key=lambda use: (_budget_use(config, use).severity == ERROR, use.priced.tokens)
    )
    size = _budget_use(config, worst)
    parts: Counter[str] = Counter()
    for item in worst.priced.items:
        parts.update(dict(item.parts))
    heaviest = parts.most_common(_TOOLS_SHOWN)
    upfront = sum(item.tokens for item in worst.priced.items if item.when == STARTUP)
    message = f"is {size.overage}"
    if upfront != size.tokens:
        message += f"; {title_of(worst.agent)} loads {upfront:,} of them at startup"
    message += f"; heaviest: {listed(f'{name} ({tokens:,})' for name, tokens in heaviest)}"
    example = next((name for name, _ in heaviest if name != SERVER_INSTRUCTIONS), "TOOL")
    filters = "; ".join(
        f"for {title_of(agent)}, {_how_to_filter(agent, worst.priced.server.name, example)}"
        for agent in _agents_of(uses)
    )
    advice = f"Filter out the tools that you do not use: {filters}. Or raise {size.setting}."
    finding = _about_server(uses, size.severity, message, advice)
    return finding._replace(size=Size({"tokens": size.tokens}))


def _how_to_filter(agent: str, server: str, tool: str) -> str:
    policy = AGENTS[agent].mcp_policy
    return policy.how_to_filter.format(qualified=policy.qualified(server, tool))


BUDGET = Rule(
    id="mcp-budget",
    summary="One MCP server's tools are too large.",
    default="warning over 10,000 tokens a server",
    documentation="""\
A server's instructions and tool definitions are over `budgets.mcp_server`. Deferred schemas count,
since some models and gateways load them upfront.

`contextcap report` prices every tool. Filter out the unused ones as the finding says; that needs no
new snapshot.
""",
    check=_budget_overruns,
    size=SizeRule(OTHER),
)


def _invalid(context: Context) -> Iterator[Finding]:
    readings = [(agent.name, one) for agent in context.survey.agents for one in agent.mcp.skipped]
    for (path, name), group in grouped(readings, lambda pair: (pair[1].path, pair[1].name)).items():
        _, skipped = group[0]
        agents = tuple(dict.fromkeys(agent for agent, _ in group))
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


INVALID = Rule(
    id="mcp-invalid",
    summary="An agent would skip an MCP config or one of its servers.",
    default="warning",
    documentation="""\
An agent skips an MCP config that does not parse or has its servers under the wrong key, and an
entry that it cannot use, such as one without `command` or `url`. Its tools are then missing.

Fix the entry or remove it. Disabled servers and published plugins are not checked.
""",
    check=_invalid,
)


def _stale(context: Context) -> Iterator[Finding]:
    for uses in distinct_servers(context.survey.readers):
        if stale := [use for use in uses if use.priced.is_stale]:
            yield _about_server(
                stale,
                WARNING,
                "has a config that changed since its snapshot, so its count may be wrong",
                f"Run {_snapshot_command(stale)} and commit {SNAPSHOT_FILE}.",
            )


STALE = Rule(
    id="mcp-stale",
    summary="An MCP server's config changed since its snapshot.",
    default="warning",
    documentation="""\
The server's command, arguments, directory, URL, environment or headers changed, and its old tools
still count. Run `contextcap mcp snapshot NAME` and commit the file.

A new release behind the same command cannot be seen, so pin its version.
""",
    check=_stale,
)


def _without_snapshot(context: Context) -> Iterator[Finding]:
    for uses in distinct_servers(context.survey.agents):
        if missing := [use for use in uses if use.priced.recording is None]:
            yield _about_server(
                missing,
                NOTE,
                f"has no snapshot, so the total for {titles(_agents_of(missing))} is a lower bound",
                f"Run {_snapshot_command(missing)} and commit {SNAPSHOT_FILE}.",
            )


WITHOUT_SNAPSHOT = Rule(
    id="mcp-unmeasured",
    summary="An MCP server has no snapshot, so totals are a lower bound.",
    default="note",
    documentation="""\
A check starts no server, so one counts only once it is recorded. Run `contextcap mcp snapshot` and
commit `.contextcap-mcp.json`. If it needs a login, pass its saved `tools/list` reply with `--from
FILE`.
""",
    check=_without_snapshot,
)


RULES: tuple[Rule, ...] = (INVALID, WITHOUT_SNAPSHOT, STALE, BUDGET)
