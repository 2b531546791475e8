"""Claude Code. Its edit hook is here, where `agent-hook` finds it without importing the rest."""

from __future__ import annotations

from contextcap.agents.edit_hook import EditHook, Json


class ClaudeHook(EditHook):
    settings_file = ".claude/settings.json"
    personal_file = ".claude/settings.local.json"
    matcher = "Edit|Write"
    remark = (
        f"Started in a subdirectory, Claude reads only {personal_file} of the root's settings. "
        "That is not committed, so run `contextcap init --agent-hooks` in each clone."
    )

    def edited_paths(self, call: Json) -> list[str]:
        """Copilot CLI runs Claude's hooks too, and adds a `timestamp`. It has its own hook."""
        return [] if "timestamp" in call else super().edited_paths(call)


EDIT_HOOK = ClaudeHook()
