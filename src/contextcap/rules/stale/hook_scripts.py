"""Finds the scripts in this repository that agents' hooks run."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents.finder import FileFinder
from contextcap.agents.folder_names import by_place
from contextcap.agents.registry import settings_folders
from contextcap.agents.survey import Survey
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths
from contextcap.rules.stale.places import places

_PROJECT = lazy_pattern(r"\$\{?\w+_PROJECT_DIR(?::-\.)?\}?/|\$\(git rev-parse --show-toplevel\)/")
_PLUGIN = lazy_pattern(r"\$\{?\w+_PLUGIN_ROOT\}?/")
_LAUNCHER = lazy_pattern(r"(?:ba|z)?sh|python[\d.]*|node|bun|deno|tsx|npx|ruby|pwsh|uv|run")
_RELATIVE = lazy_pattern(r"(?!.*node_modules/)[\w.-]+(?:/[\w. -]+)+")
_GUARDED = lazy_pattern(r"\[ |\btest -|\bcd |\bif ")


class HookScript(NamedTuple):
    source: str
    written: str
    readings: list[str]
    """The paths that it may mean."""
    is_run_directly: bool
    """Whether the shell starts the file itself, and nothing in the command sets its mode."""


def hook_scripts(survey: Survey) -> Iterator[HookScript]:
    # Reporting a broken settings file is for the agent that reads it.
    finder = FileFinder(survey.library, survey.config)
    for path, home in _hook_files(finder):
        if by_place(survey.repository, path) is None:
            yield from _scripts(path, finder.settings(path).get("hooks"), [home])
    for place in places(survey):
        if place.path in survey.files:
            hooks = place.document.frontmatter.fields.get("hooks")
            yield from _scripts(place.path, hooks, place.bases)


def _hook_files(finder: FileFinder) -> Iterator[tuple[str, str]]:
    """Each with the folder that its commands start in."""
    for folder in sorted(settings_folders()):
        for name in (f"{folder}/settings.json", f"{folder}/hooks.json"):
            for home in sorted(finder.directories_with(name)):
                yield paths.join(home, name), home
    for path in finder.repository.children(".github/hooks"):
        if path.endswith(".json") and not finder.config.is_excluded(path):
            yield path, paths.ROOT
    for home in sorted(finder.directories_with(".claude-plugin")):
        yield paths.join(home, "hooks/hooks.json"), home


def _scripts(source: str, hooks: object, bases: list[str]) -> Iterator[HookScript]:
    is_plugin = source == paths.join(bases[0], "hooks/hooks.json")
    variable = _PLUGIN if is_plugin else _PROJECT
    for command in _commands(hooks):
        for word, is_first in _programs(command):
            prefix = variable.match(word)
            # A plugin's hooks start in the user's project.
            if is_plugin and prefix is None:
                continue
            written = word[prefix.end() :] if prefix else word
            if _RELATIVE.fullmatch(f"./{written}") and (prefix or "/" in written):
                folders = [*bases, paths.parent(source)]
                readings = [paths.follow(folder, written) for folder in folders]
                if readings[0]:
                    is_direct = is_first and "chmod " not in command
                    yield HookScript(source, written, list(filter(None, readings)), is_direct)


def _commands(hooks: object) -> Iterator[str]:
    if isinstance(hooks, list):
        for hook in hooks:
            yield from _commands(hook)
    elif isinstance(hooks, dict) and "cwd" not in hooks:
        for key, value in hooks.items():
            if key in ("command", "bash") and isinstance(value, str):
                yield value
            else:
                yield from _commands(value)


def _programs(command: str) -> Iterator[tuple[str, bool]]:
    """What each part of a command line runs (True), or gives to an interpreter (False)."""
    if _GUARDED.search(command):
        return
    for part in re.split(r"&&|;|\|", command):
        with contextlib.suppress(ValueError):
            words = [word for word in shlex.split(part) if "=" not in word and word != "exec"]
            for program in [word for word in words if not _LAUNCHER.fullmatch(word)][:1]:
                yield program, program == words[0]
