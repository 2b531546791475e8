"""What the page's scripts are given. It grows with the files, and not with files times loads."""

from typing import Any

from contextcap.agents import Item
from contextcap.agents.base import Agent
from contextcap.agents.model import FRAMING
from contextcap.agents.notes import Cut
from contextcap.blocks.html.inline import message_parts
from contextcap.breakdown.load_costs import CATEGORIES, LoadCosts, category
from contextcap.breakdown.model import Breakdown
from contextcap.breakdown.recommendations import Recommendation, loaded_tokens
from contextcap.reports.breakdown import phrases
from contextcap.wording import printable


def page_data(breakdown: Breakdown) -> dict[str, Any]:
    numbers: dict[Item, int] = {}
    agents = {agent.name: _agent(agent) for agent in breakdown.survey.agents}
    for costs in breakdown.load_costs:
        changes = []
        for item, copies in costs.changes.items():
            changes.append([numbers.setdefault(item, len(numbers)), copies])
        agents[costs.load.agent]["loads"].append(_load(costs) | {"changes": changes})
    return {
        "scope": printable(breakdown.scope),
        "tokenizer": breakdown.tokenizer,
        "window": breakdown.context_window,
        "hasEstimate": breakdown.has_estimate,
        "categories": CATEGORIES,
        "agents": [agent for agent in agents.values() if agent["loads"]],
        "items": [_item(breakdown, item) for item in numbers],
        "advice": [_advice(breakdown, advice) for advice in breakdown.recommendations],
        "overlap": message_parts(phrases.OVERLAP),
    }


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _agent(agent: Agent) -> dict[str, Any]:
    return {
        "name": agent.name,
        "title": agent.title,
        "overhead": agent.overhead and agent.overhead._asdict(),
        "hasClaudeTokenizer": agent.has_claude_tokenizer,
        "loads": [],
    }


def _load(costs: LoadCosts) -> dict[str, Any]:
    load = costs.load
    rare = {
        "isLowerBound": load.is_lower_bound,
        "unmeasured": list(map(printable, load.unmeasured_servers)),
        "cut": costs.cut and _cut(costs.cut),
    }
    return _filled(rare) | {
        "directory": printable(load.directory),
        "status": costs.status,
        "startup": costs.total.startup,
        "onDemand": costs.total.on_demand,
        "forClaude": costs.for_claude.startup,
        "warn": costs.budget.warn,
        "fail": costs.budget.fail,
    }


def _cut(cut: Cut) -> dict[str, Any]:
    return {
        "place": f"{printable(cut.path)}:{cut.line}",
        "bytes": cut.chain_bytes,
        "limit": cut.limit,
        "setting": message_parts(cut.setting),
    }


def _item(breakdown: Breakdown, item: Item) -> dict[str, Any]:
    parts = item.parts or breakdown.item_texts.sections(item)
    rare = {
        "name": printable(item.name),
        "via": printable(item.via or ""),
        "link": printable(item.link or ""),
        "trigger": printable(item.trigger),
        "isText": item.is_text,
        "parts": [[printable(name), tokens] for name, tokens in parts],
    }
    if item.kind == FRAMING:
        rare["name"] = "Framing around the files"
    return _filled(rare) | {
        "path": printable(item.path),
        "category": category(item),
        "when": item.when,
        "tokens": item.tokens,
    }


def _advice(breakdown: Breakdown, advice: Recommendation) -> dict[str, Any]:
    fields = {
        "id": advice.id,
        "path": printable(advice.path),
        "line": advice.line,
        "subject": printable(advice.subject),
        "agents": advice.agents,
        "saved": advice.tokens_saved,
        "message": message_parts(advice.message),
    }
    if advice.id == "shrink-file":
        whole = loaded_tokens(breakdown.survey, advice.path, advice.agents)
        fields["kept"] = whole - advice.tokens_saved
    return fields
