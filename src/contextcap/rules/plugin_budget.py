from collections.abc import Iterator

from contextcap.agents.installed import PluginLoad
from contextcap.agents.model import Item
from contextcap.agents.wording import at_least, overage, startup_figure
from contextcap.config.settings import HEALTHY
from contextcap.rules.rule import (
    SEVERITY_OF_STATUS,
    Anchor,
    Context,
    Finding,
    Related,
    Rule,
)
from contextcap.rules.size import TOTAL, Size, SizeRule
from contextcap.wording import counted

DOCUMENTATION = """\
Everyone who installs a published plugin pays for its descriptions, context files and MCP tools in
every session. Only what the agent sends counts: descriptions past a full listing are left to
`listing-overflow` and `max_growth`.

Shorten the longest descriptions, unlist skills with `disable-model-invocation: true`, or split the
plugin. The limits are `budgets.plugin`; `overrides` matches its folder.
"""

_PARTS_SHOWN = 4


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    by_plugin: dict[tuple[str, str], list[PluginLoad]] = {}
    for load in survey.plugins:
        if survey.budget_status(load) != HEALTHY:
            by_plugin.setdefault((load.directory, load.name), []).append(load)
    for loads in by_plugin.values():
        yield _finding(context, sorted(loads, key=lambda load: -load.startup_tokens))


def _finding(context: Context, loads: list[PluginLoad]) -> Finding:
    survey = context.survey
    largest, *others = loads
    budget = survey.budget(largest)
    size = overage(largest.startup_tokens, budget, survey.config.tokenizer)
    size = at_least(size, largest.is_lower_bound)
    message = f"installing {largest.subject} starts every {largest.agent_title} session with {size}"
    if largest.listing and largest.listing.characters:
        message += f"; it takes {largest.listing.share:.0%} of the listing that all plugins share"
    message += "".join(f"; for {one.agent_title} it adds {startup_figure(one)}" for one in others)

    parts = _parts(context, largest)
    level, _ = budget.level_passed(largest.startup_tokens)
    setting = survey.config.where(f"budgets.plugin.{level}")
    severities = {load.agent: SEVERITY_OF_STATUS[survey.budget_status(load)] for load in loads}
    return Finding(
        severities[largest.agent],
        parts[0].path,
        Anchor(parts[0].line),
        message,
        f"{_advice(largest)}, split it into smaller plugins, or raise {setting}.",
        related=tuple(parts),
        agents=tuple(severities),
        subject=largest.name,
        cause=f"plugin:{largest.name}",  # A second folder with that name is a copy of it.
        size=Size(
            {load.agent: load.content_tokens for load in loads},
            cost=largest.startup_tokens - budget.warn,
            directory=largest.directory,
            severities=severities,
            plugin=largest.name,
        ),
    )


def _parts(context: Context, load: PluginLoad) -> list[Related]:
    """What a change made larger, and then the costliest."""
    growth: dict[str, int] = {}
    if context.comparison:
        files = context.comparison.change(load).files
        growth = {file.path: file.growth for file in files if file.growth > 0}
    items = sorted(load.content, key=lambda item: (-growth.get(item.path, 0), -item.tokens))
    parts = []
    for item in items[:_PARTS_SHOWN]:
        message = f"{counted(item.tokens, 'token')}, {_role(item)}"
        if item.path in growth:
            message += f" ({growth[item.path]:+,} in this change)"
        line = 1
        if item.is_listing:
            line = context.survey.library.open(item.path).frontmatter.line_of("description")
        parts.append(Related(item.path, line, message))
    return parts or [Related(load.installed.plugin.manifest_path or load.directory, 1, "sets that")]


def _role(item: Item) -> str:
    if item.is_listing:
        return f"the description of the {item.kind.removesuffix('-listing')}"
    return f"MCP server {item.name}" if item.kind == "mcp" else "loaded whole"


def _advice(load: PluginLoad) -> str:
    """For the kind of part that costs most."""
    listings = [item for item in load.content if item.is_listing]
    listed = sum(item.tokens for item in listings)
    tools = sum(item.tokens for item in load.content if item.kind == "mcp")
    texts = load.content_tokens - listed - tools
    if listed >= max(tools, texts):
        return f"Shorten the longest of its {counted(len(listings), 'description')}"
    if tools > texts:
        return "Offer fewer MCP tools"
    return "Move text from the files that load whole into skills"


RULE = Rule(
    id="plugin-budget",
    summary="A published plugin adds too much to each session of those who install it.",
    default="warning over 2,000 tokens, error over a configured `fail`",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(TOTAL),
)
