"""How an agent calls a hook after an edit. Its folder declares that as `HOOK` in `edit_hook.py`.

The hook runs after every edit of any file, so it finds that module without importing the agent.
"""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any


class EditHook:
    """The protocol that most agents share."""

    settings_file: str
    matcher: str
    """The tools that edit a file."""
    event = "PostToolUse"
    remark = ""
    """What is left to do once it is registered."""

    def empty_settings(self) -> dict[str, Any]:
        return {}

    def entry(self, command: str) -> dict[str, Any]:
        """For the list under `hooks.<event>`."""
        return {"matcher": self.matcher, "hooks": [{"type": "command", "command": command}]}

    def edited_paths(self, call: dict[str, Any]) -> list[str]:
        return [call["tool_input"]["file_path"]]

    def directory(self, call: dict[str, Any]) -> str:
        """Where a relative path starts."""
        return str(call.get("cwd") or "")

    def session(self, call: dict[str, Any]) -> str:
        return str(call.get("session_id", ""))

    def reply(self, message: str) -> dict[str, Any]:
        """Adds to the tool's result, and blocks nothing."""
        return {"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": message}}


def edit_hook_of(agent: str) -> EditHook | None:
    folder = f"contextcap.agents.{agent}"
    if not agent.isidentifier():
        return None
    found = find_spec(folder)
    is_folder = found is not None and found.submodule_search_locations is not None
    if not is_folder or find_spec(f"{folder}.edit_hook") is None:
        return None
    hook: EditHook = import_module(f"{folder}.edit_hook").HOOK
    return hook
