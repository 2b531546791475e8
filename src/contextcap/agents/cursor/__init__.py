"""Cursor. Its edit hook is here, where `agent-hook` finds it without importing the rest."""

from __future__ import annotations

from contextcap.agents.edit_hook import EditHook, Json


class CursorHook(EditHook):
    settings_file = ".cursor/hooks.json"
    matcher = "Write"
    event = "postToolUse"  # A hook on `afterFileEdit` cannot answer.
    event_before = ""  # Cursor takes the answer to `preToolUse` as a decision on the edit.

    def empty_settings(self) -> Json:
        return {"version": 1}

    def entry(self, command: str) -> Json:
        return {"matcher": self.matcher, "command": command}

    def edited_paths(self, call: Json) -> list[str]:
        arguments = call["tool_input"]
        return [arguments.get("file_path") or arguments["path"]]

    def directory(self, call: Json) -> str:
        workspace = next(iter(call.get("workspace_roots", [])), "")
        return str(call.get("cwd") or workspace)

    def session(self, call: Json) -> str:
        return str(call.get("conversation_id") or super().session(call))

    def reply(self, message: str) -> Json:
        return {"additional_context": message}


EDIT_HOOK = CursorHook()
