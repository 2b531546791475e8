"""OpenCode's project config, and what it does with an MCP server's tools."""

import re
from fnmatch import fnmatchcase
from typing import Any

from contextcap.agents.fields import (
    COUNT,
    LIST,
    NUMBER,
    OBJECT,
    SWITCH,
    TEXT,
    Kind,
    one_of,
    wrong_types,
)
from contextcap.agents.mcp.conventions import Format, Policy, Server
from contextcap.agents.settings_files import SettingsFile
from contextcap.documents.data import mapping, setting

SETTINGS_FILES = (
    "opencode.json",
    "opencode.jsonc",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
)
"""Of two in one directory, the later one wins."""

Settings = dict[str, Any]

REFUSAL = "is rejected by OpenCode, which then does not start"
"""What a value of another type in any of its files leads to."""

_COLOUR = r"#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info"
SUBAGENT_FIELDS = {
    **dict.fromkeys(("description", "model", "prompt"), TEXT),
    **dict.fromkeys(("temperature", "top_p"), NUMBER),
    **dict.fromkeys(("disable", "hidden"), SWITCH),
    **dict.fromkeys(("steps", "maxSteps"), COUNT),
    "mode": one_of("subagent", "primary", "all"),
    "color": Kind(
        'a theme\'s colour or a quoted "#RRGGBB"',
        lambda value: bool(re.fullmatch(_COLOUR, str(value))),
    ),
    "tools": OBJECT._replace(phrase="a mapping of tools to true or false"),
    "permission": Kind(
        "allow, ask, deny or a mapping",
        lambda value: isinstance(value, dict) or value in ("allow", "ask", "deny"),
    ),
}
COMMAND_FIELDS = {**dict.fromkeys(("description", "agent", "model"), TEXT), "subtask": SWITCH}
_TYPES = {
    **dict.fromkeys(("instructions", "plugin", "skills.paths"), LIST),
    **dict.fromkeys(("default_agent", "model"), TEXT),
    **dict.fromkeys(("command", "mcp", "tools"), OBJECT),
}
CHECKED_FILES = tuple(
    SettingsFile(
        name,
        keys=("instructions", "default_agent", "skills.paths"),
        paths=("instructions", "skills.paths"),
    )
    for name in SETTINGS_FILES[:2]  # Each is looked for in every folder.
)

_FORMAT = Format(
    SETTINGS_FILES[0],
    "mcp",
    r"\{env:(?P<name>\w+)\}",
    types=("local", "remote"),
    needs_strings=True,
    is_nested=True,
    is_settings=True,
    command_holds_arguments=True,
    environment_field="environment",
    switch_field="enabled",
)
MCP_FORMATS = tuple(_FORMAT._replace(file=file) for file in SETTINGS_FILES)


def merged(earlier: Settings, later: Settings) -> Settings:
    """Mappings merge at any depth, and the lists of `instructions` add up."""
    result = dict(earlier)
    for key, value in later.items():
        before = result.get(key)
        if isinstance(before, dict) and isinstance(value, dict):
            value = merged(before, value)
        elif key == "instructions" and isinstance(before, list) and isinstance(value, list):
            value = before + value
        result[key] = value
    return result


def is_denied(settings: Settings, tool: str, subject: str = "*") -> bool:
    """Whether the model is kept from a tool, or from one skill or subagent. The last match wins."""
    denied = False
    for key in ("tools", "permission"):
        for pattern, action in mapping(settings.get(key)).items():
            if not fnmatchcase(tool, pattern):
                continue
            by_subject = action if isinstance(action, dict) else {"*": action}
            for subjects, verdict in by_subject.items():
                if fnmatchcase(subject, subjects):
                    denied = verdict is False or verdict == "deny"
    return denied


def configured_agents(settings: Settings) -> dict[str, Any]:
    return mapping(setting(settings, "agent"))


def wrong_settings(settings: Settings) -> dict[str, str]:
    wrong = wrong_types(settings, _TYPES)
    for name, values in configured_agents(settings).items():
        for key, clause in wrong_types(values, SUBAGENT_FIELDS).items():
            wrong[f"agent.{name}.{key}"] = f"{clause} for the agent `{name}`"
    return wrong


class OpenCodePolicy(Policy):
    tool_name = "{server}_{tool}"
    how_to_filter = 'add `"{qualified}": false` to `tools` in opencode.json'

    def offers(self, server: Server, tool: str) -> bool:
        return not is_denied(self.settings, self.qualified(server.name, tool))
