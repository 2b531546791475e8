"""The file of recorded tool definitions. schemas/mcp-snapshot.schema.json describes it."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from contextcap.cache.files import digest
from contextcap.config.schema import require_format
from contextcap.documents import Library
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile, UsageError
from contextcap.mcp import SNAPSHOT_FILE
from contextcap.text.data_files import MalformedData, parse_json

FORMAT_VERSION = 1

_WAY_OUT = "Restore it with `git checkout`, or delete it and run `contextcap mcp snapshot`."

Tool = dict[str, Any]


class Recording(NamedTuple):
    name: str
    fingerprint: str
    configs: list[str]
    """The files that defined the server this way. They find the entry once it is stale."""
    instructions: str
    tools: list[Tool]


class Snapshot:
    def __init__(self, recordings: Iterable[Recording] = ()) -> None:
        self.recordings = sorted(recordings, key=lambda r: (r.name, r.configs, r.fingerprint))
        self._by_name: dict[str, list[Recording]] = {}
        for recording in self.recordings:
            self._by_name.setdefault(recording.name, []).append(recording)

    def find(self, name: str, fingerprint: str, config: str) -> Recording | None:
        """The recording of this very server or, failing that, of an earlier form of it."""
        named = self._by_name.get(name, [])
        matches = [r for r in named if r.fingerprint == fingerprint]
        return next(iter(matches or [r for r in named if config in r.configs]), None)

    def including(self, new: Recording) -> "Snapshot":
        """Any other entry of that name stays for the configs that `new` does not cover."""
        kept, configs = [], set(new.configs)
        for old in self.recordings:
            if old.name != new.name:
                kept.append(old)
            elif old.fingerprint == new.fingerprint:
                configs.update(old.configs)
            elif others := [path for path in old.configs if path not in new.configs]:
                kept.append(old._replace(configs=others))
        return Snapshot([*kept, new._replace(configs=sorted(configs))])

    def to_bytes(self) -> bytes:
        """Sorted and undated, so that it changes only when a server does."""
        servers = [
            recording._asdict() | {"tools": list(map(_sorted_tool, _by_name(recording.tools)))}
            for recording in self.recordings
        ]
        document = {"version": FORMAT_VERSION, "servers": servers}
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        return text.encode("utf-8", "backslashreplace")


def _by_name(tools: list[Tool]) -> list[Tool]:
    return sorted(tools, key=lambda tool: tool["name"])


def _sorted_tool(tool: Tool) -> Tool:
    fields: Tool = json.loads(json.dumps(tool, sort_keys=True))
    return {"name": tool["name"]} | fields


def read_snapshot(library: Library) -> Snapshot:
    if not library.repository.exists(SNAPSHOT_FILE):
        return Snapshot()
    try:
        text = read_text(library.repository, SNAPSHOT_FILE)
    except UnreadableFile as error:
        raise UsageError(f"{SNAPSHOT_FILE} {error}. {_WAY_OUT}") from None
    document = _parsed(text)
    library.cache.get(f"mcp-snapshot:{digest(text.encode())}", lambda: _validate(document))
    return Snapshot(Recording(**entry) for entry in document["servers"])


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except MalformedData as error:
        problem = "it has merge-conflict markers" if "\n<<<<<<< " in f"\n{text}" else error
        raise UsageError(f"{SNAPSHOT_FILE}:{error.line}: damaged: {problem}. {_WAY_OUT}") from None


def _validate(document: Any) -> bool:
    require_format(SNAPSHOT_FILE, document, "mcp-snapshot", FORMAT_VERSION, _WAY_OUT)
    return True
