"""The report as one HTML file that needs no network."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import Any

import jinja2

from contextcap.agents import TITLES, Item
from contextcap.blocks.model import Page
from contextcap.breakdown.import_tree import import_tree
from contextcap.breakdown.load_costs import CATEGORIES, Bill, category, largest_files, servers
from contextcap.breakdown.model import Breakdown
from contextcap.reports.breakdown import phrases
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
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _data(breakdown: Breakdown) -> dict[str, Any]:
    """Launch directories share most of their items, so each is stored once."""
    numbers: dict[Item, int] = {}
    loads = [
        _load(bill) | {"items": [numbers.setdefault(i, len(numbers)) for i in bill.load.items]}
        for bill in breakdown.bills
    ]
    return {
        "agents": TITLES,
        "categories": CATEGORIES,
        "loads": loads,
        "items": [_item(breakdown, item) for item in numbers],
    }


def _load(bill: Bill) -> dict[str, Any]:
    load = bill.load
    return {
        "agent": load.agent,
        "directory": printable(load.directory),
        "status": bill.status,
        "total": bill.total,
        "startupFigure": phrases.startup_figure(bill).replace("at least", "≥"),
        "budget": bill.budget,
        "limits": phrases.limits(bill),
        "share": phrases.percent(bill.window_share),
        "claudeTokens": bill.for_claude.startup,
        "claudeShare": phrases.percent(bill.claude_window_share),
        "categories": bill.categories,
        "imports": [
            [printable(item.path), depth, item.tokens, total, phrases.when(item.when)]
            for item, depth, total in import_tree(load)
        ],
        "largest": [
            [printable(file.path), file.tokens, phrases.when(file.when)]
            for file in largest_files([load])
        ],
        "servers": [
            [printable(s.name), s.cost, [[printable(name), c] for name, c in s.tools.items()]]
            for s in servers(load)
        ],
        "unmeasured": list(map(printable, load.unmeasured_servers)),
    }


def _item(breakdown: Breakdown, item: Item) -> dict[str, Any]:
    facts = [
        item.path if item.name else "",
        f"imported by {item.via}" if item.via else "",
        f"through the link {item.link}" if item.link else "",
        f"loads {item.trigger}" if item.trigger else "",
    ]
    parts = item.parts or breakdown.texts.sections(item)
    return {
        "label": printable(item.name or item.path),
        "shortLabel": printable(item.name or _short_path(item.path)),
        "detail": printable("; ".join(filter(None, facts))),
        "category": category(item),
        "when": item.when,
        "tokens": item.tokens,
        "parts": [[printable(name), tokens] for name, tokens in parts],
    }


def _short_path(path: str) -> str:
    """Many folders have a CLAUDE.md or a README.md, so such a name keeps its folder."""
    is_common = paths.basename(path).partition(".")[0].isupper()
    return "/".join(path.split("/")[-1 - is_common :])
