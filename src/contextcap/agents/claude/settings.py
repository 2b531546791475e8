"""Claude Code's project settings, hooks and MCP config."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from contextcap.agents import rule_files
from contextcap.agents.claude.models import model_of, variable
from contextcap.agents.fields import LIST, NUMBER, OBJECT, SWITCH, TEXT, wrong_types
from contextcap.agents.finder import FileFinder
from contextcap.agents.mcp.conventions import BRACED_VARIABLES, Format, Policy, Server
from contextcap.agents.notes import StartupHook
from contextcap.agents.settings_files import SettingsFile, UnreadFile
from contextcap.agents.skills import Namespace, SearchFolder
from contextcap.config import Limit
from contextcap.documents.data import mappings, number, setting, strings
from contextcap.repo import globs, paths

_SHARED, _LOCAL = ".claude/settings.json", ".claude/settings.local.json"

# Claude was seen to drop the whole file for another type under each of these keys.
_TYPES = {
    **dict.fromkeys(("agent", "language", "model", "outputStyle"), TEXT),
    **dict.fromkeys(("cleanupPeriodDays", "skillListingBudgetFraction"), NUMBER),
    "skillListingMaxDescChars": NUMBER,
    **dict.fromkeys(("autoMemoryEnabled", "disableAllHooks", "disableWorkflows"), SWITCH),
    **dict.fromkeys(("enableAllProjectMcpServers", "includeCoAuthoredBy"), SWITCH),
    "claudeMdExcludes": LIST,
    **dict.fromkeys(("permissions.allow", "permissions.ask", "permissions.deny"), LIST),
    **dict.fromkeys(("enabledPlugins", "env", "permissions", "sandbox"), OBJECT),
    **dict.fromkeys(("skillOverrides", "statusLine"), OBJECT),
}

Settings = dict[str, Any]

_PRINTING_EVENTS = ("SessionStart", "UserPromptSubmit")
"""Hooks whose output reaches the model before it first answers."""
_HOOK_EVENTS = """ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged
    InstructionsLoaded MessageDisplay Notification PermissionDenied PermissionRequest PostCompact
    PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure PreCompact PreModelSwitch
    PreToolUse SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop
    TaskCompleted TaskCreated TeammateIdle UserPromptExpansion UserPromptSubmit WorktreeCreate
    WorktreeRemove"""
_KEYS = """hooks permissions env statusLine outputStyle enabledPlugins claudeMdExcludes
    skillOverrides enabledMcpjsonServers disabledMcpjsonServers enableAllProjectMcpServers
    permissions.allow permissions.ask permissions.deny permissions.defaultMode"""
_TOOLS = "Bash Edit Glob Grep NotebookEdit Read WebFetch WebSearch Write"

_SHARED_SETTINGS = SettingsFile(
    _SHARED,
    keys=tuple(_KEYS.split()),
    paths=("hooks", "statusLine", "claudeMdExcludes"),
    misplaced={
        "mcpServers": "in .mcp.json",
        "allow": "under `permissions`",
        "ask": "under `permissions`",
        "deny": "under `permissions`",
        "defaultMode": "under `permissions`",
        "allowedTools": "in `permissions.allow`",
        "disallowedTools": "in `permissions.deny`",
    },
    events=tuple(_HOOK_EVENTS.split()),
    groups_hooks=True,
    tools=tuple(_TOOLS.split()),
)

SETTINGS_FILES = (_SHARED_SETTINGS, _SHARED_SETTINGS._replace(path=_LOCAL, paths=()))
UNREAD_FILES = (
    UnreadFile(".claude/hooks.json", "hooks", _SHARED),
    UnreadFile(".claude/mcp.json", "mcpServers", ".mcp.json"),
    UnreadFile(".claude/.mcp.json", "mcpServers", ".mcp.json"),
)
NAMESPACES = (
    Namespace(
        (
            SearchFolder(".claude/skills", "skill", "path"),
            SearchFolder(".claude/commands", "command", "path"),
        )
    ),
    Namespace((SearchFolder(".claude/agents", "subagent"),)),
    Namespace(
        (SearchFolder(".claude/skills", "skill"),),
        "gives that name to only one, and knows the other by its folder",
    ),
)

MCP_FORMAT = Format(
    ".mcp.json",
    "mcpServers",
    BRACED_VARIABLES,
    types=("stdio", "http", "streamable-http", "sse", "ws"),
    url_needs_type=True,
    needs_strings=True,
    is_strict_json=True,
    is_nested=True,
    reserved=("workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"),
)

_DESCRIPTION_CHARACTERS = 2048
MCP_DESCRIPTION_LIMIT = Limit(
    _DESCRIPTION_CHARACTERS,
    f"Where tool descriptions and server instructions are cut. Default: {_DESCRIPTION_CHARACTERS}.",
)
_AUTO_PERCENT = 10


def read_settings(finder: FileFinder) -> dict[str, Settings]:
    """Every settings file in the repository, by its path."""
    by_file = {}
    for name in (_SHARED, _LOCAL):
        for directory in sorted(finder.directories_with(name)):
            path = paths.join(directory, name)
            values = finder.settings(path, is_strict_json=True)
            if wrong := wrong_types(values, _TYPES):
                finder.reject(path, "is ignored whole", wrong)
                values = {}
            rule_files.within_limits(finder, strings(values.get("claudeMdExcludes")), path)
            by_file[path] = values
    return by_file


def settings_files(launch: str) -> list[str]:
    """The weakest first. Of those above the launch directory, only the root's local one applies."""
    return list(dict.fromkeys([paths.join(launch, _SHARED), _LOCAL, paths.join(launch, _LOCAL)]))


def merged(layers: Sequence[Settings]) -> Settings:
    """Lists and mappings are joined, and otherwise the later value wins."""
    settings: Settings = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = settings.get(key)
            if isinstance(value, list) and isinstance(earlier, list):
                value = earlier + value
            elif isinstance(value, dict) and isinstance(earlier, dict):
                value = earlier | value
            settings[key] = value
    return settings


def is_excluded(settings: Settings, *spellings: str) -> bool:
    """`claudeMdExcludes` sees absolute paths, so only `**` patterns match in every checkout."""
    patterns = [pattern.removeprefix("/") for pattern in strings(settings.get("claudeMdExcludes"))]
    portable = [pattern for pattern in patterns if pattern.startswith("**")]
    return any(globs.matches(f"checkout/{path}", portable) for path in spellings)


def hooks_in(finder: FileFinder, path: str, settings: Settings) -> Iterator[StartupHook]:
    for event in printing_events(settings):
        yield StartupHook(path, finder.line_of(path, f'"{event}"'), event)


def printing_events(settings: Settings) -> Iterator[str]:
    for event in _PRINTING_EVENTS:
        groups = mappings(setting(settings, "hooks", event))
        if event == "SessionStart":
            groups = list(filter(_matches_startup, groups))
        if any(map(_runs_command, groups)):
            yield event


class ClaudePolicy(Policy):
    tool_name = "mcp__{server}__{tool}"
    how_to_filter = "add names like `{qualified}` to `permissions.deny` in .claude/settings.json"

    @classmethod
    def qualified(cls, server: str, tool: str) -> str:
        return super().qualified(server, re.sub(r"[^A-Za-z0-9_-]", "_", tool))

    def is_enabled(self, name: str, entry: dict[str, Any]) -> bool:
        return name not in strings(self.settings.get("disabledMcpjsonServers"))

    def offers(self, server: Server, tool: str) -> bool:
        one_tool = self.qualified(server.name, tool)
        whole_server = self.qualified(server.name, "").removesuffix("__")
        for rule in strings(setting(self.settings, "permissions", "deny")):
            is_named = fnmatchcase(one_tool, rule) or fnmatchcase(whole_server, rule)
            if is_named and rule.startswith("mcp__"):
                return False
        return True

    def defers(self, tools: int, tokens: int) -> bool:
        chosen = variable(self.settings, "ENABLE_TOOL_SEARCH").lower()
        if chosen.startswith("auto"):
            percent = number(chosen[len("auto:") :], _AUTO_PERCENT)
            return tokens * 100 >= percent * model_of(self.config, self.settings).window
        if chosen:
            return chosen not in ("false", "0", "no", "off")
        gateway = variable(self.settings, "ANTHROPIC_BASE_URL")
        return not gateway or re.match(r"https://api\.anthropic\.com(/|$)", gateway) is not None

    def always_loads(self, server: Server, tool: dict[str, Any]) -> bool:
        if server.entry.get("alwaysLoad") is True:
            return True
        return setting(tool, "_meta", "anthropic/alwaysLoad") is True

    def cut(self, description: str) -> str:
        chosen = int(number(variable(self.settings, "CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH"), 0))
        default = chosen or _DESCRIPTION_CHARACTERS
        return description[: self.config.limit("claude", "mcp_description_characters", default)]


def _matches_startup(group: Settings) -> bool:
    sources = re.findall(r"\w+", str(group.get("matcher") or ""))
    return not sources or "startup" in sources


def _runs_command(group: Settings) -> bool:
    hooks = mappings(group.get("hooks"))
    return any(hook.get("type") == "command" and not hook.get("async") for hook in hooks)
