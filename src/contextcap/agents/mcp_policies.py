"""What each agent does with its MCP servers: which tools it offers the model, and when."""

import re
from fnmatch import fnmatchcase
from typing import Any, ClassVar

from contextcap.agents.finder import number, setting, strings
from contextcap.agents.mcp_files import Server
from contextcap.agents.mcp_formats import VS_CODE
from contextcap.config import Config
from contextcap.mcp.snapshot import Tool


class Policy:
    tool_name: ClassVar[str]
    how_to_filter: ClassVar[str]
    """Completes "For <agent>, ..."."""

    def __init__(self, config: Config, settings: dict[str, Any]) -> None:
        self.config = config
        self.settings = settings

    @classmethod
    def qualified(cls, server: str, tool: str) -> str:
        """The name that the model sees."""
        return cls.tool_name.format(server=re.sub(r"[^A-Za-z0-9_-]", "_", server), tool=tool)

    def is_enabled(self, name: str, entry: dict[str, Any]) -> bool:
        return True

    def offers(self, server: Server, tool: str) -> bool:
        return True

    def defers(self, tools: int, tokens: int) -> bool:
        """Whether schemas wait for a search, given the size of all servers together."""
        return False

    def always_loads(self, server: Server, tool: Tool) -> bool:
        return False

    def cut(self, description: str) -> str:
        return description


class ClaudePolicy(Policy):
    tool_name = "mcp__{server}__{tool}"
    how_to_filter = "add names like `{qualified}` to `permissions.deny` in .claude/settings.json"

    def is_enabled(self, name: str, entry: dict[str, Any]) -> bool:
        return name not in strings(self.settings.get("disabledMcpjsonServers"))

    def offers(self, server: Server, tool: str) -> bool:
        names = self.qualified(server.name, tool), self.qualified(server.name, "")[:-2]
        denied = strings(setting(self.settings, "permissions", "deny"))
        return not any(
            fnmatchcase(name, rule) for rule in denied if rule.startswith("mcp__") for name in names
        )

    def defers(self, tools: int, tokens: int) -> bool:
        chosen = self._variable("ENABLE_TOOL_SEARCH").lower()
        if chosen.startswith("auto"):
            return tokens * 100 >= number(chosen[len("auto:") :], 10) * self.config.context_window
        if chosen:
            return chosen not in ("false", "0", "no", "off")
        gateway = self._variable("ANTHROPIC_BASE_URL")
        return not gateway or re.match(r"https://api\.anthropic\.com(/|$)", gateway) is not None

    def always_loads(self, server: Server, tool: Tool) -> bool:
        return True in (
            server.entry.get("alwaysLoad"),
            setting(tool, "_meta", "anthropic/alwaysLoad"),
        )

    def cut(self, description: str) -> str:
        limit = int(number(self._variable("CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH"), 0)) or 2048
        return description[: self.config.limit("claude", "mcp_description_characters", limit)]

    def _variable(self, name: str) -> str:
        value = setting(self.settings, "env", name)
        return "" if value is None else str(value).strip()


class CodexPolicy(Policy):
    tool_name = "mcp__{server}__{tool}"
    how_to_filter = "set `enabled_tools` or `disabled_tools` in its table"

    def offers(self, server: Server, tool: str) -> bool:
        return _passes(tool, server.entry.get("enabled_tools"), server.entry.get("disabled_tools"))


class GeminiPolicy(Policy):
    tool_name = "mcp_{server}_{tool}"
    how_to_filter = "set `includeTools` or `excludeTools` in its entry"

    def is_enabled(self, name: str, entry: dict[str, Any]) -> bool:
        allowed = setting(self.settings, "mcp", "allowed") or None
        return _passes(name, allowed, setting(self.settings, "mcp", "excluded"))

    def offers(self, server: Server, tool: str) -> bool:
        return _passes(tool, server.entry.get("includeTools"), server.entry.get("excludeTools"))


class CursorPolicy(Policy):
    tool_name = "{tool}"
    how_to_filter = "choose fewer tools with the server's own options"

    def is_enabled(self, name: str, entry: dict[str, Any]) -> bool:
        return entry.get("disabled") is not True

    def defers(self, tools: int, tokens: int) -> bool:
        return True


class CopilotPolicy(Policy):
    tool_name = "{server}-{tool}"
    how_to_filter = "list the tools to keep under `tools` in its entry (VS Code has a tool picker)"

    def offers(self, server: Server, tool: str) -> bool:
        chosen = None if server.format is VS_CODE else server.entry.get("tools")
        return "*" in strings(chosen) or _passes(tool, chosen, None)

    def defers(self, tools: int, tokens: int) -> bool:
        return tools >= 30

    def always_loads(self, server: Server, tool: Tool) -> bool:
        return server.entry.get("deferTools") == "never"


def _passes(name: str, allowed: object, denied: object) -> bool:
    return (allowed is None or name in strings(allowed)) and name not in strings(denied)


POLICIES: dict[str, type[Policy]] = {
    "claude": ClaudePolicy,
    "codex": CodexPolicy,
    "gemini": GeminiPolicy,
    "cursor": CursorPolicy,
    "copilot": CopilotPolicy,
}
