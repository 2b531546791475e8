"""GitHub Copilot. Its edit hook is here, where `agent-hook` finds it without importing the rest."""

from __future__ import annotations

from contextcap.agents.edit_hook import EditHook, Json, paths_in_patch


class CopilotHook(EditHook):
    settings_file = ".github/hooks/contextcap.json"
    matcher = "create|edit|apply_patch"
    event = "postToolUse"
    event_before = "preToolUse"

    def empty_settings(self) -> Json:
        return {"version": 1}

    def entry(self, command: str) -> Json:
        return {"type": "command", "matcher": self.matcher, "bash": command, "powershell": command}

    def edited_paths(self, call: Json) -> list[str]:
        arguments = call["toolArgs"]
        if isinstance(arguments, str):
            return paths_in_patch(arguments)
        return [arguments["path"]]

    def is_before_edit(self, call: Json) -> bool:
        return "toolResult" not in call

    def session(self, call: Json) -> str:
        return str(call.get("sessionId", ""))

    def reply(self, message: str) -> Json:
        return {"additionalContext": message}


EDIT_HOOK = CopilotHook()
