"""Keeps a command's output from replacing the files that agents, or the gate, depend on."""

import contextlib
import os
from collections.abc import Iterator

from contextcap.agents.registry import AGENTS
from contextcap.agents.skills import SKILL_FILE
from contextcap.cache.facts import FactCache
from contextcap.config import CONFIG_FILE, Config, load_config
from contextcap.documents import Library
from contextcap.errors import ContextcapError, UsageError
from contextcap.gate.baseline import BASELINE_FILE
from contextcap.gate.session import known_names
from contextcap.mcp import SNAPSHOT_FILE
from contextcap.mvtt.layout import find_workspaces
from contextcap.repository import Location, locate
from contextcap.repository.disk_names import from_system
from contextcap.survey import Survey
from contextcap.tokens.counter import TokenCounter


def refuse_context_file(file: str, plain_folder: str | None = None) -> None:
    """For a report. `file` exists. See `is_context_file`."""
    if is_context_file(file, plain_folder):
        raise UsageError(
            f"{file} is a context file, or a setting that decides what loads, and a report would "
            "replace it. Choose another name for the report."
        )


def is_context_file(file: str, plain_folder: str | None = None) -> bool:
    """Whether any agent loads this existing file, or it decides what loads or what passes.

    Outside Git nothing marks a project's root, so only the name tells, unless the caller has
    a `plain_folder` that it treats as one.
    """
    real = os.path.realpath(file)
    if _has_known_name(os.path.abspath(file)) or _has_known_name(real):
        return True
    location = locate(os.path.dirname(real))
    if location.git is None:
        if plain_folder is None:
            return False
        location = locate(plain_folder)
        if not real.startswith(os.path.join(location.root, "")):
            return False
    for path in _files_in_use(location):
        with contextlib.suppress(OSError, ValueError):
            if os.path.samefile(location.on_disk(path), real):
                return True
    return False


def _has_known_name(file: str) -> bool:
    """This also holds for the files that Git ignores, such as CLAUDE.local.md."""
    names = [SKILL_FILE, BASELINE_FILE, SNAPSHOT_FILE, CONFIG_FILE]
    for agent in AGENTS.values():
        names += agent.own_files
    return from_system(file).endswith(tuple(f"/{name}" for name in names))


def _files_in_use(location: Location) -> Iterator[str]:
    """With no config: a file that the gate is told to leave out is still loaded."""
    repository = location.work_tree()
    library = Library(repository, TokenCounter("chars"), FactCache())
    # What stops at a damaged file has still read it, and the files before it.
    with contextlib.suppress(ContextcapError):
        load_config(repository, library.cache, known_names())
    with contextlib.suppress(ContextcapError):
        for agent in Survey(library, Config(), also=AGENTS).agents:
            for reference in agent.notes.references:
                if reference.outcome == "local":
                    yield reference.target
    yield from repository.paths_read()
    for workspace in find_workspaces(repository).values():
        yield from repository.walk(workspace)
