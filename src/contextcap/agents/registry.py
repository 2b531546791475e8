"""Every agent, in the order of the reports. A new agent is one folder and one entry here."""

from contextcap.agents.base import Agent
from contextcap.agents.claude.agent import Claude
from contextcap.agents.codex.agent import Codex
from contextcap.agents.copilot.agent import Copilot
from contextcap.agents.cursor.agent import Cursor
from contextcap.agents.gemini.agent import Gemini
from contextcap.agents.opencode.agent import OpenCode

_AGENTS: tuple[type[Agent], ...] = (Claude, Codex, Gemini, Cursor, Copilot, OpenCode)

AGENTS = {agent.name: agent for agent in _AGENTS}


def title_of(name: str) -> str:
    return AGENTS[name].title


def settings_folders() -> frozenset[str]:
    return frozenset(folder for agent in AGENTS.values() for folder in agent.settings_folders)
