from collections.abc import Iterator

from contextcap.agents.installed import PluginLoad
from contextcap.agents.model import Item
from contextcap.agents.wording import at_least, startup_figure
from contextcap.config.settings import HEALTHY
from contextcap.rules.rule import Anchor, Context, Finding, Related, Rule, grouped
from contextcap.rules.size import TOTAL, BudgetUse, SizeRule, size_of_loads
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
    over = [load for load in survey.plugins if survey.budget_status(load) != HEALTHY]
    for loads in grouped(over, lambda load: (load.directory, load.name)).values():
        yield _finding(context, sorted(loads, key=lambda load: -load.startup_tokens))


def _finding(context: Context, loads: list[PluginLoad]) -> Finding:
    survey = context.survey
    largest, *others = loads
    use = BudgetUse(survey.config, "plugin", survey.budget(largest), largest.startup_tokens)
    size = at_least(use.overage, largest.is_lower_bound)
    message = f"installing {largest.subject} starts every {largest.agent_title} session with {size}"
    if largest.listing and largest.listing.characters:
        message += f"; it takes {largest.listing.share:.0%} of the listing that all plugins share"
    message += "".join(f"; for {one.agent_title} it adds {startup_figure(one)}" for one in others)

    parts = _parts(context, largest)
    return Finding(
        use.severity,
        parts[0].path,
        Anchor(parts[0].line),
        message,
        f"{_advice(largest)}, split it into smaller plugins, or raise {use.setting}.",
        related=tuple(parts),
        agents=tuple(load.agent for load in loads),
        subject=largest.name,
        cause=f"plugin:{largest.name}",  # A second folder with that name is a copy of it.
        size=size_of_loads(survey, loads, largest.name),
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
