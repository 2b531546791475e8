"""One load, added up."""

from collections.abc import Iterable
from typing import NamedTuple

from contextcap.agents import ON_DEMAND, STARTUP, Item, Load
from contextcap.agents.notes import Cut
from contextcap.breakdown.item_texts import ItemTexts
from contextcap.config import Budget
from contextcap.survey import Survey

CATEGORIES = {
    "instructions": "Instructions",
    "imports": "Imports",
    "rules": "Rules",
    "listings": "Listings",
    "skills": "Skills, commands, subagents",
    "mcp": "MCP",
    "framing": "Framing",
}
_CATEGORY_OF_KIND = {
    "instructions": "instructions",
    "setting": "instructions",
    "import": "imports",
    "rule": "rules",
    "mcp": "mcp",
    "framing": "framing",
}
LARGEST_FILES = 5


class Cost(NamedTuple):
    startup: int
    on_demand: int

    @classmethod
    def of(cls, items: list[Item]) -> "Cost":
        startup = sum(item.tokens for item in items if item.when == STARTUP)
        total = sum(item.tokens for item in items)
        return cls(startup, total - startup)

    @property
    def total(self) -> int:
        return self.startup + self.on_demand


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


class LoadCosts(NamedTuple):
    load: Load
    status: str
    cut: Cut | None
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


def add_up(survey: Survey, texts: ItemTexts, load: Load) -> LoadCosts:
    by_category: dict[str, list[Item]] = {name: [] for name in CATEGORIES}
    for item in load.items:
        by_category[category(item)].append(item)
    for_claude = Cost(
        startup=sum(texts.claude_tokens(item) for item in load.startup),
        on_demand=sum(texts.claude_tokens(item) for item in load.on_demand),
    )
    window = survey.config.context_window
    return LoadCosts(
        load=load,
        status=survey.status(load),
        cut=survey.cut(load),
        budget=survey.config.for_directory(load.directory).startup,
        total=Cost.of(load.items),
        for_claude=for_claude,
        categories={name: Cost.of(items) for name, items in by_category.items()},
        window_share=load.startup_tokens / window,
        claude_window_share=for_claude.startup / window,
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
    return sorted(found, key=lambda server: -server.cost.total)


def _tools(items: list[Item]) -> dict[str, Cost]:
    by_tool: dict[str, list[Item]] = {}
    for item in items:
        for name, tokens in item.parts:
            by_tool.setdefault(name, []).append(item._replace(tokens=tokens))
    costs = {name: Cost.of(parts) for name, parts in by_tool.items()}
    heaviest_first = sorted(costs, key=lambda name: -costs[name].total)
    return {name: costs[name] for name in heaviest_first}


def largest_files(loads: Iterable[Load]) -> list[LargeFile]:
    """`when` is as each agent's outermost load has it: startup if it is so for any of them."""
    loaded: dict[str, dict[str, Item]] = {}
    for load in loads:
        for item in load.items:
            if item.is_text:
                by_agent = loaded.setdefault(item.path, {})
                by_agent.setdefault(load.agent, item)
    files = [_large_file(path, by_agent) for path, by_agent in loaded.items()]
    files.sort(key=lambda file: (-file.tokens, file.path))
    return files[:LARGEST_FILES]


def _large_file(path: str, by_agent: dict[str, Item]) -> LargeFile:
    tokens = max(item.tokens for item in by_agent.values())
    is_at_startup = any(item.when == STARTUP for item in by_agent.values())
    when = STARTUP if is_at_startup else ON_DEMAND
    return LargeFile(path, tokens, when, tuple(by_agent))
