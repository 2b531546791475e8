"""Codex's rollouts, and what `codex exec --json` prints."""

import os
from types import MappingProxyType

from contextcap.agents.codex.transcripts.rollout import ROLLOUT_NAME, RolloutReader
from contextcap.agents.codex.transcripts.stream import StreamReader
from contextcap.transcripts.logs import Logs, find_file, home_folder


class CodexLogs(Logs):
    readers = (RolloutReader, StreamReader)
    how_to_hide = MappingProxyType(
        {
            "skill": "set `policy.allow_implicit_invocation: false` in its agents/openai.yaml",
            "mcp": "set `enabled = false` in its table in .codex/config.toml",
        }
    )

    def folders(self) -> list[str]:
        home = home_folder("CODEX_HOME", ".codex")
        return [os.path.join(home, name) for name in ("sessions", "archived_sessions")]

    def of_session(self, session: str) -> str | None:
        by_date = find_file(self.folders(), f"*/*/*/{ROLLOUT_NAME}", session)
        return by_date or find_file(self.folders(), ROLLOUT_NAME, session)
