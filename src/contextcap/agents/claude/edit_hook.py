"""How Claude Code calls a hook after an edit."""

from contextcap.agents.edit_hook import EditHook


class ClaudeHook(EditHook):
    settings_file = ".claude/settings.json"
    matcher = "Edit|Write"


HOOK = ClaudeHook()
