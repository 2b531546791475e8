"""The JSON report. schemas/report.schema.json describes it."""

from typing import Any

from contextcap.agents import Item
from contextcap.blocks.model import Page
from contextcap.breakdown.import_tree import import_tree
from contextcap.breakdown.load_costs import Bill, Cost, LargeFile, category, largest_files, servers
from contextcap.breakdown.model import Breakdown
from contextcap.reports.json_report import item_fields
from contextcap.wording import as_json

SCHEMA_VERSION = 1


def render(breakdown: Breakdown, page: Page) -> str:
    report = {
        "schema_version": SCHEMA_VERSION,
        "tokenizer": breakdown.tokenizer,
        "context_window": breakdown.context_window,
        "directory": breakdown.scope,
        "status": breakdown.status,
        "loads": [_load(breakdown, bill) for bill in breakdown.bills],
        "largest_files": _files(breakdown.largest_files),
        "recommendations": [
            {name: value for name, value in advice._asdict().items() if name != "subject"}
            for advice in breakdown.recommendations
        ],
        "not_counted": breakdown.not_counted,
    }
    return as_json(report)


def _cost(cost: Cost) -> dict[str, int]:
    return {"startup_tokens": cost.startup, "on_demand_tokens": cost.on_demand}


def _files(files: list[LargeFile]) -> list[dict[str, Any]]:
    return [file._asdict() for file in files]


def _load(breakdown: Breakdown, bill: Bill) -> dict[str, Any]:
    load = bill.load
    return {
        "agent": load.agent,
        "directory": load.directory,
        **_cost(bill.total),
        "status": bill.status,
        "budget": bill.budget._asdict(),
        "window_share": round(bill.window_share, 6),
        "claude_estimate": _cost(bill.for_claude)
        | {"window_share": round(bill.claude_window_share, 6)},
        "categories": {name: _cost(cost) for name, cost in bill.categories.items()},
        "unmeasured_servers": load.unmeasured_servers,
        "mcp_servers": [
            {
                "name": server.name,
                "path": server.path,
                **_cost(server.cost),
                "tools": [{"name": name, **_cost(cost)} for name, cost in server.tools.items()],
            }
            for server in servers(load)
        ],
        "import_tree": [
            item_fields(branch.item) | {"depth": branch.depth, "total_tokens": branch.total_tokens}
            for branch in import_tree(load)
        ],
        "largest_files": _files(largest_files([load])),
        "items": [_item(breakdown, item) for item in load.items],
    }


def _item(breakdown: Breakdown, item: Item) -> dict[str, Any]:
    return item_fields(item) | {
        "category": category(item),
        "claude_estimate": breakdown.texts.claude_tokens(item),
        "trigger": item.trigger or None,
    }
