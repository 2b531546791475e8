"""How Cursor calls a hook after an edit. Its `afterFileEdit` cannot answer, so this is another."""

from typing import Any

from contextcap.agents.edit_hook import EditHook


class CursorHook(EditHook):
    settings_file = ".cursor/hooks.json"
    matcher = "Write"
    event = "postToolUse"

    def empty_settings(self) -> dict[str, Any]:
        return {"version": 1}

    def entry(self, command: str) -> dict[str, Any]:
        return {"matcher": self.matcher, "command": command}

    def edited_paths(self, call: dict[str, Any]) -> list[str]:
        arguments = call["tool_input"]
        return [arguments.get("file_path") or arguments["path"]]

    def directory(self, call: dict[str, Any]) -> str:
        workspace = next(iter(call.get("workspace_roots", [])), "")
        return str(call.get("cwd") or workspace)

    def session(self, call: dict[str, Any]) -> str:
        return str(call.get("conversation_id") or super().session(call))

    def reply(self, message: str) -> dict[str, Any]:
        return {"additional_context": message}


HOOK = CursorHook()
