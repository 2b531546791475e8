"""Cursor's hook events. What it does with two skills of one name is not known."""

from contextcap.agents.conventions import Conventions, SettingsFile

_EVENTS = """afterAgentResponse afterAgentThought afterFileEdit afterMCPExecution
    afterShellExecution afterTabFileEdit beforeMCPExecution beforeReadFile beforeShellExecution
    beforeSubmitPrompt beforeTabFileRead postToolUse postToolUseFailure preCompact preToolUse
    sessionEnd sessionStart stop subagentStart subagentStop workspaceOpen"""

CONVENTIONS = Conventions(
    settings_files=(
        SettingsFile(".cursor/hooks.json", keys=("hooks",), events=tuple(_EVENTS.split())),
    )
)
