"""Codex CLI. Its edit hook is here, where `agent-hook` finds it without importing the rest."""

from __future__ import annotations

from contextcap.agents.edit_hook import EditHook, Json, paths_in_patch


class CodexHook(EditHook):
    settings_file = ".codex/hooks.json"
    matcher = "apply_patch"
    remark = "Codex runs a new hook only after each user has approved it with /hooks."

    def edited_paths(self, call: Json) -> list[str]:
        return paths_in_patch(call["tool_input"]["command"])


EDIT_HOOK = CodexHook()
