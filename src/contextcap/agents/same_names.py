"""For agents that list one skill or subagent by each name."""

from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.model import Item
from contextcap.agents.skills import SKILL_FILE, Skill
from contextcap.documents import Document
from contextcap.repository import paths


def last_of_each_name(items: list[Item]) -> list[Item]:
    winners = {(item.kind, item.name): item for item in items if item.is_listing}
    return [item for item in items if winners.get((item.kind, item.name), item) is item]


def explain_same_name(agent: Agent, path: str, document: Document) -> Iterator[str]:
    if paths.basename(path) != SKILL_FILE:
        return
    name = Skill(path, document).name
    for item in agent.every_item:
        if item.kind == "skill" and item.name == name:
            yield f"{item.path} has the same name, and {agent.title} loads one skill by each name."
