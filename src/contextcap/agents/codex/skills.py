"""Codex's skills."""

from collections.abc import Iterator
from typing import Any

from contextcap.agents.base import Agent
from contextcap.agents.listing import Listing
from contextcap.agents.model import Item
from contextcap.agents.notes import Fault
from contextcap.agents.skills import MAX_NAME_CHARACTERS, Skill, find_skills
from contextcap.repository import paths
from contextcap.text.data_files import MalformedData, parse_yaml
from contextcap.text.settings import number, setting

SKILL_FOLDERS = (".agents/skills", ".codex/skills")
LISTING_CHARACTERS = 8000
"""The budget where the window is unknown."""

_SCAN_DEPTH = 6
_CHARACTERS_PER_TOKEN = 4
_SHARE_OF_WINDOW = 0.02
_MAX_CHOSEN_TOKENS = 10_000


class CodexSkills:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._listing = Listing(agent)

    def items_in(self, directory: str) -> Iterator[Item]:
        for name in SKILL_FOLDERS:
            folder = paths.join(directory, name)
            for skill in find_skills(self._agent.finder, folder, _SCAN_DEPTH, nested=True):
                yield from self._skill(skill)

    def _skill(self, skill: Skill) -> list[Item]:
        description = " ".join(skill.description.split())
        limit = self._agent.limit("description_characters")
        lack = _why_dropped(skill)
        self._listing.note(skill, dropped_because=lack, length=len(description), limit=limit)
        if lack:
            return []
        if not self._is_offered(skill):
            return self._listing.items(skill, skill.name, None)
        entry = f"- {skill.name}: {description[:limit]} (file: {skill.found_at})\n"
        shortest = f"- {skill.name}: (file: {skill.found_at})\n"
        return self._listing.items(skill, skill.name, entry, shortest=shortest)

    def _is_offered(self, skill: Skill) -> bool:
        path = paths.join(paths.parent(skill.found_at), "agents/openai.yaml")
        policy = self._agent.library.find(path)
        if policy is None or "allow_implicit_invocation" not in policy.text:
            return True
        try:
            values = parse_yaml("\n".join(line.rstrip() for line in policy.lines))
        except MalformedData as error:
            cause = f"cannot be parsed: {error}"
            self._agent.finder.fault(Fault(policy.path, "malformed", cause, error.line))
            return True
        return setting(values, "policy", "allow_implicit_invocation") is not False

    def within_budget(self, items: list[Item], launch: str) -> list[Item]:
        characters = self._budget(self._agent.settings(launch))
        limit = self._agent.limit("listing_characters", characters)
        consequence = "shortens descriptions and then drops skills"
        return self._listing.within_budget(items, launch, limit, consequence)

    def _budget(self, settings: dict[str, Any]) -> int:
        if chosen := number(setting(settings, "skills", "max_context_tokens"), 0):
            return round(min(chosen, _MAX_CHOSEN_TOKENS) * _CHARACTERS_PER_TOKEN)
        own_window = settings.get("model_context_window")
        if window := number(self._agent.config.values.get("context_window", own_window), 0):
            return round(window * _SHARE_OF_WINDOW * _CHARACTERS_PER_TOKEN)
        return LISTING_CHARACTERS


def _why_dropped(skill: Skill) -> str:
    is_parsed = skill.document.frontmatter.status in ("valid", "repaired")
    if is_parsed and skill.description and len(skill.name) <= MAX_NAME_CHARACTERS:
        return ""
    return "needs valid frontmatter with a `description`"
