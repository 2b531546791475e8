"""The report as one HTML file that needs no network."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import Any

import jinja2

from contextcap.agents import Item
from contextcap.agents.model import FRAMING
from contextcap.agents.registry import AGENTS
from contextcap.blocks.model import Page
from contextcap.breakdown.import_tree import import_tree
from contextcap.breakdown.load_costs import (
    CATEGORIES,
    LoadCosts,
    Server,
    category,
    largest_files,
    servers,
)
from contextcap.breakdown.model import Breakdown
from contextcap.reports.breakdown import phrases
from contextcap.reports.summary import startup_figure
from contextcap.repository import paths
from contextcap.wording import printable


def render(breakdown: Breakdown, page: Page) -> str:
    scripts = []
    if not breakdown.is_empty:
        plotly = (files("plotly") / "package_data/plotly.min.js").read_text("utf-8")
        scripts = [plotly, "\n".join(map(_asset, ("elements.js", "treemap.js", "page.js")))]
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["printable"] = printable
    return environment.from_string(_asset("page.html.j2")).render(
        name=page.repository_name,
        breakdown=breakdown,
        phrases=phrases,
        style=_asset("page.css"),
        scripts=scripts,
        script_sources=" ".join(map(_policy_source, scripts)) or "'none'",
        # With no `<`, no name can end the element that holds the data.
        data=json.dumps(_data(breakdown), separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return (files("contextcap.reports.breakdown") / name).read_text("utf-8")


def _policy_source(script: str) -> str:
    digest = hashlib.sha256(script.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _data(breakdown: Breakdown) -> dict[str, Any]:
    """Launch directories share most of their items, so each is stored once."""
    numbers: dict[Item, int] = {}
    loads = []
    for costs in breakdown.load_costs:
        load = _load(costs)
        load["items"] = [numbers.setdefault(item, len(numbers)) for item in costs.load.items]
        loads.append(load)
    return {
        "agents": {name: agent.title for name, agent in AGENTS.items()},
        "categories": CATEGORIES,
        "loads": loads,
        "items": [_item(breakdown, item) for item in numbers],
    }


def _load(costs: LoadCosts) -> dict[str, Any]:
    load = costs.load
    return {
        "agent": load.agent,
        "directory": printable(load.directory),
        "status": costs.status,
        "total": costs.total,
        "startupFigure": startup_figure(load).replace("at least", "≥"),
        "budget": costs.budget,
        "limits": phrases.limits(costs),
        "share": phrases.percent(costs.window_share),
        "claudeTokens": costs.for_claude.startup,
        "claudeShare": phrases.percent(costs.claude_window_share),
        "categories": costs.categories,
        "imports": [
            [printable(item.path), depth, item.tokens, total, phrases.when(item.when)]
            for item, depth, total in import_tree(load)
        ],
        "largest": [
            [printable(file.path), file.tokens, phrases.when(file.when)]
            for file in largest_files([load])
        ],
        "servers": [_server(server) for server in servers(load)],
        "unmeasured": list(map(printable, load.unmeasured_servers)),
    }


def _server(server: Server) -> list[Any]:
    tools = [[printable(name), cost] for name, cost in server.tools.items()]
    return [printable(server.name), server.cost, tools]


def _item(breakdown: Breakdown, item: Item) -> dict[str, Any]:
    facts = []
    if item.name:
        facts.append(item.path)
    if item.via:
        facts.append(f"imported by {item.via}")
    if item.link:
        facts.append(f"through the link {item.link}")
    if item.trigger:
        facts.append(f"loads {item.trigger}")
    label = item.name or item.path
    short_label = item.name or _short_path(item.path)
    if item.kind == FRAMING:
        label = short_label = "Text around the files"
    parts = item.parts or breakdown.item_texts.sections(item)
    return {
        "label": printable(label),
        "shortLabel": printable(short_label),
        "detail": printable("; ".join(facts)),
        "category": category(item),
        "when": item.when,
        "tokens": item.tokens,
        "parts": [[printable(name), tokens] for name, tokens in parts],
    }


def _short_path(path: str) -> str:
    """Many folders have a CLAUDE.md or a README.md, so such a name keeps its folder."""
    name = paths.basename(path)
    stem = name.partition(".")[0]
    if not stem.isupper():
        return name
    return "/".join(path.split("/")[-2:])
