"""The listing by which an agent offers skills, commands and subagents to its model."""

import heapq
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.model import Item
from contextcap.agents.notes import Overflow, SkillReading
from contextcap.agents.skills import Skill

_LONGEST_KEPT = 10


class _Entry(NamedTuple):
    characters: int
    saving: int
    shortened: Item


class Listing:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._entries: dict[Item, _Entry] = {}

    def note(
        self, skill: Skill, *, dropped_because: str = "", length: int = 0, limit: int | None = None
    ) -> None:
        """`length` and `limit` are those of the description."""
        path = skill.document.path
        reading = SkillReading(path, skill.folder_name, dropped_because, length, limit)
        self._agent.notes.skills[reading] = None

    def items(
        self, skill: Skill, name: str, entry: str | None, *, kind: str = "skill", shortest: str = ""
    ) -> list[Item]:
        """The body, after its `entry` if it is listed. `shortest` is what an overflow leaves."""
        count = self._agent.library.count
        file = self._agent.item(skill.found_at, skill.document, kind)._replace(name=name)
        body = file.deferred(f"when the {kind} is used")
        if entry is None:
            return [body]
        listed = file._replace(kind=f"{kind}-listing", tokens=count(entry))
        if shortest:
            shortened = listed._replace(tokens=count(shortest))
            self._entries[listed] = _Entry(len(entry), len(entry) - len(shortest), shortened)
        return [listed, body]

    def within_budget(
        self, items: list[Item], launch: str, limit: int, consequence: str
    ) -> list[Item]:
        """`items` with the last entries shortened until the listing fits."""
        entries = {}
        for position, item in enumerate(items):
            if entry := self._entries.get(item):
                entries[position] = entry
        total = sum(entry.characters for entry in entries.values())
        if total <= limit:
            return items

        longest = heapq.nlargest(_LONGEST_KEPT, entries.values(), lambda entry: entry.characters)
        sizes = [(entry.shortened.path, entry.characters) for entry in longest]
        self._agent.notes.overflows.append(Overflow(launch, total, limit, sizes, consequence))

        fitted = list(items)
        for position, entry in reversed(entries.items()):
            if total <= limit:
                break
            total -= entry.saving
            fitted[position] = entry.shortened
        return fitted


def tagged_entry(skill: Skill) -> str:
    """A skill as XML, the form that the Agent Skills specification suggests."""
    return (
        f"<skill>\n<name>{skill.name}</name>\n<description>{skill.description}</description>\n"
        f"<location>{skill.found_at}</location>\n</skill>\n"
    )
