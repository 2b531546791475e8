"""Codex's subagents, which it calls roles."""

from collections.abc import Iterator
from typing import Any

from contextcap.agents.base import Agent
from contextcap.agents.model import STARTUP, Item
from contextcap.repository import paths

FOLDER = ".codex/agents"

_REQUIRED = ("name", "description", "developer_instructions")
_TOKENS_FOR_A_FIXED_SETTING = 15
"""The sentence that tells of a role's own model, or of its effort."""


def subagents_in(agent: Agent, directory: str) -> Iterator[Item]:
    for found_at, document in agent.finder.documents_under(paths.join(directory, FOLDER), ".toml"):
        if not (role := agent.finder.settings(found_at)):
            continue
        lacking = [key for key in _REQUIRED if not isinstance(role.get(key), str)]
        if lacking:
            advice = "A role needs a `name`, a `description` and `developer_instructions`."
            if not _is_declared(agent, directory, found_at):
                agent.finder.shadow(found_at, f"it has no `{lacking[0]}`", advice)
        else:
            yield _entry(agent, document.path, role["name"], role)


def configured_subagents(agent: Agent, path: str, settings: dict[str, Any]) -> Iterator[Item]:
    for name, role in _roles(settings).items():
        if isinstance(role.get("description"), str):
            yield _entry(agent, path, name, role)


def _roles(settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    table = settings.get("agents")
    if not isinstance(table, dict):
        return {}
    return {name: role for name, role in table.items() if isinstance(role, dict)}


def _is_declared(agent: Agent, directory: str, path: str) -> bool:
    """A file that the config names as a role's `config_file` needs no fields of its own."""
    home = paths.join(directory, ".codex")
    files = [str(role.get("config_file")) for role in _roles(agent.settings(directory)).values()]
    return any(paths.follow(home, file) == path for file in files)


def _entry(agent: Agent, path: str, name: str, role: dict[str, Any]) -> Item:
    # It stands in a JSON string, where a line break is two characters.
    tokens = agent.library.count(f"{name}: {{\\n{role['description']}\\n}}\\n")
    fixed = [key for key in ("model", "model_reasoning_effort") if key in role]
    tokens += _TOKENS_FOR_A_FIXED_SETTING * len(fixed)
    return Item(path, "subagent-listing", STARTUP, tokens, name=name)
