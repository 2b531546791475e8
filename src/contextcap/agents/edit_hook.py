"""How an agent calls a hook before and after an edit.

The hook runs after every edit of any file, so it must start quickly. An agent's folder therefore
declares it as `EDIT_HOOK` in `__init__.py`, which imports nothing else of the agent.
"""

from __future__ import annotations

import re
from importlib import import_module
from importlib.util import find_spec

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]

_PATH_IN_PATCH = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


class EditHook:
    """The protocol that most agents share."""

    settings_file: str
    personal_file = ""
    """Settings that are not committed, where the hook is needed as well."""
    matcher: str
    """The tools that edit a file."""
    event = "PostToolUse"
    event_before = "PreToolUse"
    remark = ""
    """What is left to do once it is registered."""

    def settings_files(self, launch_directories: list[str]) -> list[str]:
        """Where to register it, so that it also runs after a start in a subdirectory."""
        return [path for path in (self.settings_file, self.personal_file) if path]

    def empty_settings(self) -> Json:
        return {}

    def entry(self, command: str) -> Json:
        """What registers `command` in the list under `hooks.<event>`."""
        return {"matcher": self.matcher, "hooks": [{"type": "command", "command": command}]}

    def edited_paths(self, call: Json) -> list[str]:
        return [call["tool_input"]["file_path"]]

    def is_before_edit(self, call: Json) -> bool:
        return call.get("hook_event_name") == self.event_before

    def directory(self, call: Json) -> str:
        """Where a relative path starts."""
        return str(call.get("cwd") or "")

    def session(self, call: Json) -> str:
        return str(call.get("session_id", ""))

    def reply(self, message: str) -> Json:
        """Adds to the tool's result, and blocks nothing."""
        return {"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": message}}


def paths_in_patch(patch: str) -> list[str]:
    """The files that a call of `apply_patch`, the edit tool of OpenAI's models, changes."""
    return [path.strip() for path in re.findall(_PATH_IN_PATCH, patch)]


def edit_hook_of(agent: str) -> EditHook | None:
    folder = f"contextcap.agents.{agent}"
    if not agent.isidentifier() or find_spec(folder) is None:
        return None
    return getattr(import_module(folder), "EDIT_HOOK", None)
