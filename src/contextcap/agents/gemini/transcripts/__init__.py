"""Gemini CLI's chat files, and what `gemini -p` prints as JSON."""

import os
from types import MappingProxyType

from contextcap.agents.gemini.transcripts.chat import ChatReader
from contextcap.agents.gemini.transcripts.stream import StreamReader
from contextcap.transcripts.logs import Logs, find_file, home_folder

_ID_IN_NAME = 8


class GeminiLogs(Logs):
    readers = (ChatReader, StreamReader)
    how_to_hide = MappingProxyType(
        {
            "skill": "add `{name}` to `skills.disabled` in .gemini/settings.json",
            "subagent": "set `agents.overrides.{name}.enabled` to false in .gemini/settings.json",
            "mcp": "add `{name}` to `mcp.excluded` in .gemini/settings.json",
        }
    )

    def folders(self) -> list[str]:
        return [os.path.join(home_folder("GEMINI_CLI_HOME", ""), ".gemini", "tmp")]

    def of_session(self, session: str) -> str | None:
        return find_file(self.folders(), "*/chats/session-*-{}.json*", session[:_ID_IN_NAME])

    def is_log(self, path: str) -> bool:
        return f"{os.sep}chats{os.sep}" in path and ".json" in os.path.basename(path)
