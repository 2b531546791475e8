"""The file of recorded tool definitions. schemas/mcp-snapshot.schema.json describes it."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.config.schema import require_format
from contextcap.documents import Library
from contextcap.documents.data import MalformedData, parse_json
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile, UsageError
from contextcap.repo.cache import digest

FORMAT_VERSION = 1

_HOW_TO_REPAIR = "Restore it with `git checkout`, or delete it and run `contextcap mcp snapshot`."

Tool = dict[str, Any]


class Recording(NamedTuple):
    """One server's entry."""

    name: str
    fingerprint: str
    configs: list[str]
    """The files that defined the server. A stale entry is found by these."""
    instructions: str
    tools: list[Tool]


class Snapshot:
    def __init__(self, recordings: Iterable[Recording] = ()) -> None:
        self.recordings = sorted(recordings, key=lambda r: (r.name, r.configs, r.fingerprint))
        self._by_name: dict[str, list[Recording]] = {}
        for recording in self.recordings:
            self._by_name.setdefault(recording.name, []).append(recording)

    def find(self, name: str, fingerprint: str, config: str) -> Recording | None:
        """The entry with this fingerprint, or else a stale one from the same config file."""
        named = self._by_name.get(name, [])
        for recording in named:
            if recording.fingerprint == fingerprint:
                return recording
        for recording in named:
            if config in recording.configs:
                return recording
        return None

    def including(self, new: Recording) -> "Snapshot":
        """Any other entry of that name stays for the configs that `new` does not cover."""
        kept = []
        configs = set(new.configs)
        for old in self.recordings:
            if old.name != new.name:
                kept.append(old)
            elif old.fingerprint == new.fingerprint:
                configs.update(old.configs)
            else:
                uncovered = [path for path in old.configs if path not in new.configs]
                if uncovered:
                    kept.append(old._replace(configs=uncovered))
        kept.append(new._replace(configs=sorted(configs)))
        return Snapshot(kept)

    def to_bytes(self) -> bytes:
        """Sorted and undated, so that it changes only when a server does."""
        servers = [_stored_form(recording) for recording in self.recordings]
        document = {"version": FORMAT_VERSION, "servers": servers}
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        return text.encode("utf-8", "backslashreplace")


def _stored_form(recording: Recording) -> dict[str, Any]:
    tools = sorted(recording.tools, key=lambda tool: tool["name"])
    entry = recording._asdict()
    entry["tools"] = [_with_sorted_keys(tool) for tool in tools]
    return entry


def _with_sorted_keys(tool: Tool) -> Tool:
    """At every depth, but with the name first."""
    fields: Tool = json.loads(json.dumps(tool, sort_keys=True))
    return {"name": tool["name"]} | fields


def read_snapshot(library: Library) -> Snapshot:
    if not library.repository.exists(SNAPSHOT_FILE):
        return Snapshot()
    try:
        text = read_text(library.repository, SNAPSHOT_FILE)
    except UnreadableFile as error:
        raise UsageError(f"{SNAPSHOT_FILE} {error}. {_HOW_TO_REPAIR}") from None
    document = _parsed(text)
    # Validation is slow, so the cache remembers that this content passed.
    key = f"mcp-snapshot:{digest(text.encode())}"
    library.cache.get(key, lambda: _validate(document))
    return Snapshot(Recording(**entry) for entry in document["servers"])


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except MalformedData as error:
        problem = str(error)
        if "\n<<<<<<< " in f"\n{text}":
            problem = "it has merge-conflict markers"
        raise UsageError(
            f"{SNAPSHOT_FILE}:{error.line}: damaged: {problem}. {_HOW_TO_REPAIR}"
        ) from None


def _validate(document: Any) -> bool:
    require_format(SNAPSHOT_FILE, document, "mcp-snapshot", FORMAT_VERSION, _HOW_TO_REPAIR)
    return True
