"""Claude Code's hook events, the settings that it passes over, and which name wins."""

from contextcap.agents.conventions import Conventions, Namespace, SettingsFile, Shelf, UnreadFile

_EVENTS = """ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged
    InstructionsLoaded MessageDisplay Notification PermissionDenied PermissionRequest PostCompact
    PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure PreCompact PreModelSwitch
    PreToolUse SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop
    TaskCompleted TaskCreated TeammateIdle UserPromptExpansion UserPromptSubmit WorktreeCreate
    WorktreeRemove"""
_KEYS = """hooks permissions env statusLine outputStyle enabledPlugins claudeMdExcludes
    skillOverrides enabledMcpjsonServers disabledMcpjsonServers enableAllProjectMcpServers"""
_TOOLS = "Bash Edit Glob Grep NotebookEdit Read WebFetch WebSearch Write"

_SHARED = SettingsFile(
    ".claude/settings.json",
    keys=tuple(_KEYS.split()),
    misplaced={
        "mcpServers": "in .mcp.json",
        "allow": "under `permissions`",
        "ask": "under `permissions`",
        "deny": "under `permissions`",
        "defaultMode": "under `permissions`",
        "allowedTools": "in `permissions.allow`",
        "disallowedTools": "in `permissions.deny`",
    },
    events=tuple(_EVENTS.split()),
    groups_hooks=True,
    tools=tuple(_TOOLS.split()),
)

CONVENTIONS = Conventions(
    settings_files=(_SHARED, _SHARED._replace(path=".claude/settings.local.json")),
    unread_files=(
        UnreadFile(".claude/hooks.json", "hooks", _SHARED.path),
        UnreadFile(".claude/mcp.json", "mcpServers", ".mcp.json"),
        UnreadFile(".claude/.mcp.json", "mcpServers", ".mcp.json"),
    ),
    namespaces=(
        Namespace(
            (Shelf(".claude/skills", "skill", "path"), Shelf(".claude/commands", "command", "path"))
        ),
        Namespace((Shelf(".claude/agents", "subagent"),)),
        Namespace(
            (Shelf(".claude/skills", "skill"),),
            "gives that name to only one, and knows the other by its folder",
        ),
    ),
)
