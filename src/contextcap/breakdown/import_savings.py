"""What a load would save if a file were no longer imported."""

from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents import Item, Load, Survey
from contextcap.agents.base import Agent
from contextcap.repository import paths

_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# Each one takes a walk over all the imports.
_MAX_TRIED = 25


class ImportSaving(NamedTuple):
    path: str
    importers: list[str]
    tokens: int
    """Its own, and those of the files that nothing else reaches."""


def import_savings(survey: Survey, load: Load, own: list[Item]) -> Iterator[ImportSaving]:
    """For the largest imports among `own`, apart from bridges to the instructions themselves."""
    targets = {
        item.path: item.tokens
        for item in own
        if item.via and not _is_bridge(survey, item.via, item.path)
    }
    if not targets:
        return
    files = [item for item in load.startup if item.is_text]
    roots = {item.path for item in files if not item.chain}
    (agent,) = (agent for agent in survey.agents if agent.name == load.agent)
    graph = _graph(agent, files)
    for target in sorted(targets, key=lambda path: -targets[path])[:_MAX_TRIED]:
        remaining = _reachable(graph, roots, target)
        importers = [path for path in graph if path in remaining and target in graph[path]]
        tokens = sum(item.tokens for item in files if item.path not in remaining)
        yield ImportSaving(target, importers, tokens)


def _is_bridge(survey: Survey, importer: str, target: str) -> bool:
    is_alone = len(survey.library.open(importer).body_without_comments.split()) == 1
    return is_alone or paths.basename(target) in _INSTRUCTION_FILES


def _graph(agent: Agent, files: list[Item]) -> dict[str, set[str]]:
    """An item records one way to its file. The agent's notes hold the others."""
    graph: dict[str, set[str]] = {item.path: set() for item in files}
    edges = [(r.source, r.target) for r in agent.notes.references if r.outcome == "loaded"]
    for source, target in (*edges, *((item.via, item.path) for item in files if item.via)):
        if source in graph and target in graph:
            graph[source].add(target)
    return graph


def _reachable(graph: dict[str, set[str]], roots: set[str], dropped: str) -> set[str]:
    reached, pending = set(roots), list(roots)
    while pending:
        fresh = graph[pending.pop()] - reached - {dropped}
        reached |= fresh
        pending += fresh
    return reached
