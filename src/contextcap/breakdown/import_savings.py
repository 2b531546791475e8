"""What a load would save if a file were no longer imported."""

from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents import Item, Load
from contextcap.agents.base import Agent
from contextcap.repository import paths

_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# Each one takes a walk over all the imports.
_MAX_TRIED = 25


class ImportSaving(NamedTuple):
    path: str
    importers: list[str]
    line: int
    """In the first importer."""
    tokens: int
    """Its own, and those of the files that nothing else reaches."""


class ImportGraph:
    """An item records one way to its file. The agent's notes hold the others."""

    def __init__(self, agent: Agent) -> None:
        self._library = agent.library
        self._lines: dict[str, dict[str, int]] = {}
        for reference in agent.notes.references:
            if reference.outcome == "loaded":
                lines = self._lines.setdefault(reference.source, {})
                lines.setdefault(reference.target, reference.mention.line)

    def savings(self, load: Load, own: list[Item]) -> Iterator[ImportSaving]:
        """For the largest imports among `own`, apart from bridges to the instructions."""
        files = [item for item in load.startup if item.is_text]
        graph = {item.path: dict(self._lines.get(item.path, {})) for item in files}
        for item in files:
            if item.via in graph:  # The notes leave out what code and data files import.
                graph[item.via].setdefault(item.path, 1)
        roots = {item.path for item in files if not item.chain}
        bridges = {path for path in graph if graph[path] and self._is_one_word(path)}
        targets = {
            item.path: item.tokens
            for item in own
            if item.via in graph
            and item.via not in bridges
            and paths.basename(item.path) not in _INSTRUCTION_FILES
        }
        for target in sorted(targets, key=lambda path: -targets[path])[:_MAX_TRIED]:
            remaining = _reachable(graph, roots, target)
            if importers := [path for path in graph if path in remaining and target in graph[path]]:
                tokens = sum(item.tokens for item in files if item.path not in remaining)
                yield ImportSaving(target, importers, graph[importers[0]][target], tokens)

    def _is_one_word(self, path: str) -> bool:
        return len(self._library.open(path).body_without_comments.split(maxsplit=1)) == 1


def _reachable(graph: dict[str, dict[str, int]], roots: set[str], dropped: str) -> set[str]:
    reached, pending = set(roots), list(roots)
    while pending:
        fresh = [
            p for p in graph[pending.pop()] if p in graph and p not in reached and p != dropped
        ]
        reached.update(fresh)
        pending += fresh
    return reached
