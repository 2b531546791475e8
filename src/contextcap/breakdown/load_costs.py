"""One load, added up."""

from collections.abc import Iterable
from typing import NamedTuple

from contextcap.agents import ON_DEMAND, STARTUP, Item, Load
from contextcap.breakdown.texts import Texts
from contextcap.config import Budget
from contextcap.survey import Survey

CATEGORIES = {
    "instructions": "Instructions",
    "imports": "Imports",
    "rules": "Rules",
    "listings": "Listings",
    "skills": "Skills, commands, subagents",
    "mcp": "MCP",
}
_CATEGORY_OF_KIND = {
    "instructions": "instructions",
    "import": "imports",
    "rule": "rules",
    "mcp": "mcp",
}
LARGEST_FILES = 5


class Cost(NamedTuple):
    startup: int
    on_demand: int

    @classmethod
    def of(cls, items: list[Item]) -> "Cost":
        startup = sum(item.tokens for item in items if item.when == STARTUP)
        return cls(startup, sum(item.tokens for item in items) - startup)


class Server(NamedTuple):
    name: str
    path: str
    cost: Cost
    tools: dict[str, Cost]
    """The heaviest first."""


class LargeFile(NamedTuple):
    path: str
    tokens: int
    when: str
    agents: tuple[str, ...]


class Bill(NamedTuple):
    load: Load
    status: str
    budget: Budget
    total: Cost
    for_claude: Cost
    categories: dict[str, Cost]
    window_share: float
    claude_window_share: float


def category(item: Item) -> str:
    if item.kind.endswith("-listing"):
        return "listings"
    return _CATEGORY_OF_KIND.get(item.kind, "skills")


def add_up(survey: Survey, texts: Texts, load: Load) -> Bill:
    by_category: dict[str, list[Item]] = {name: [] for name in CATEGORIES}
    for item in load.items:
        by_category[category(item)].append(item)
    for_claude = Cost(
        sum(map(texts.claude_tokens, load.startup)), sum(map(texts.claude_tokens, load.on_demand))
    )
    return Bill(
        load,
        survey.status(load),
        survey.config.for_directory(load.directory).startup,
        Cost.of(load.items),
        for_claude,
        {name: Cost.of(items) for name, items in by_category.items()},
        load.startup_tokens / survey.config.context_window,
        for_claude.startup / survey.config.context_window,
    )


def servers(load: Load) -> list[Server]:
    """The measured ones, the heaviest first."""
    by_server: dict[tuple[str, str], list[Item]] = {}
    for item in load.items:
        if item.kind == "mcp":
            by_server.setdefault((item.name, item.path), []).append(item)
    found = [
        Server(name, path, Cost.of(items), _tools(items))
        for (name, path), items in by_server.items()
    ]
    return sorted(found, key=lambda server: -sum(server.cost))


def _tools(items: list[Item]) -> dict[str, Cost]:
    by_tool: dict[str, list[Item]] = {}
    for item in items:
        for name, tokens in item.parts:
            by_tool.setdefault(name, []).append(item._replace(tokens=tokens))
    costs = ((name, Cost.of(parts)) for name, parts in by_tool.items())
    return dict(sorted(costs, key=lambda tool: -sum(tool[1])))


def largest_files(loads: Iterable[Load]) -> list[LargeFile]:
    """`when` is as each agent's outermost load has it: startup if it is so for any of them."""
    loaded: dict[str, dict[str, Item]] = {}
    for load in loads:
        for item in load.items:
            if item.is_text:
                loaded.setdefault(item.path, {}).setdefault(load.agent, item)
    files = (
        LargeFile(
            path,
            max(item.tokens for item in items.values()),
            STARTUP if any(item.when == STARTUP for item in items.values()) else ON_DEMAND,
            tuple(items),
        )
        for path, items in loaded.items()
    )
    return sorted(files, key=lambda file: (-file.tokens, file.path))[:LARGEST_FILES]
