"""Claude Code's session logs, and what `claude -p` and its GitHub Action print."""

import os
import re
from collections.abc import Sequence
from types import MappingProxyType

from contextcap.agents.claude.transcripts.rows import LogReader, StreamReader
from contextcap.transcripts.logs import Logs, find_file, home_folder

_LONGEST_SLUG = 200
_NOT_FOR_THE_MODEL = "set `disable-model-invocation: true` in its frontmatter"


class ClaudeLogs(Logs):
    readers = (LogReader, StreamReader)
    how_to_hide = MappingProxyType(
        {
            "skill": _NOT_FOR_THE_MODEL,
            "command": _NOT_FOR_THE_MODEL,
            "subagent": "add `Agent({name})` to `permissions.deny` in .claude/settings.json",
            "mcp": "add `{name}` to `disabledMcpjsonServers` in .claude/settings.json",
        }
    )

    def folders(self) -> list[str]:
        homes = [home_folder("CLAUDE_CONFIG_DIR", name) for name in (".claude", ".config/claude")]
        return [os.path.join(home, "projects") for home in dict.fromkeys(homes)]

    def of_session(self, session: str) -> str | None:
        return find_file(self.folders(), "*/{}.jsonl", session)

    def may_hold(self, folder: str, roots: Sequence[str]) -> bool:
        """A folder is named after the launch directory, but several directories give one name."""
        name = _slug(os.path.basename(folder))
        return any(name.startswith(_slug(root[:_LONGEST_SLUG])) for root in roots)


def _slug(path: str) -> str:
    """Runs of hyphens are joined, since JavaScript counts an emoji as two characters."""
    return re.sub(r"[^a-z0-9]+", "-", path.lower())
