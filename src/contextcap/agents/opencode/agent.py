"""What OpenCode loads."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.model import Item, Overhead, absolute, distinct
from contextcap.agents.opencode import skills
from contextcap.agents.opencode.settings import (
    CHECKED_FILES,
    MCP_FORMATS,
    REFUSAL,
    SETTINGS_FILES,
    OpenCodePolicy,
    Settings,
    merged,
    wrong_settings,
)
from contextcap.agents.opencode.triggers import OpenCodeTriggers
from contextcap.agents.skills import explain_same_name
from contextcap.documents import Document
from contextcap.documents.data import strings
from contextcap.repo import globs, paths

_FILE_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
"""By precedence."""

# Framing, in tokens.
_FILE_HEADING = 5
_SKILL_INDENT_AND_CHECKOUT = 12
_SERVER_TAGS = 16
_SERVERS_TAGS = 10
_TOOL_FLAGS = 6


class _LayerKey(NamedTuple):
    file_name: str
    """The first of the names that is in the launch directory or above it. Only that one loads."""
    settings_files: tuple[str, ...]
    skill_base: str | None
    """The launch directory, where `skills.paths` is set, since that is relative to it."""


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    settings_files = CHECKED_FILES
    namespaces = (skills.NAMESPACE,)
    own_files = ("opencode.json", "opencode.jsonc", ".opencode")
    looks_for = (
        "AGENTS.md or else CLAUDE.md, the files under `instructions` in opencode.json, "
        ".opencode/agents/, and skills in .opencode/, .agents/ and .claude/"
    )
    overhead = Overhead(6400, "1.19.5", "claude-sonnet-4-5")
    settings_folders = (".opencode", ".agents")
    skill_folder = ".opencode/skills"
    finds_nested_skills = True
    mcp_formats = MCP_FORMATS
    mcp_policy = OpenCodePolicy
    trigger_type = OpenCodeTriggers

    @cached_property
    def _settings(self) -> dict[str, Settings]:
        """By the path of their file."""
        found = {}
        for name in SETTINGS_FILES:
            for home in sorted(self.finder.directories_with(name)):
                found[paths.join(home, name)] = self.finder.settings(paths.join(home, name))
        return found

    def _settings_files_in(self, *directories: str) -> tuple[str, ...]:
        places = [paths.join(home, name) for home in directories for name in SETTINGS_FILES]
        return tuple(place for place in places if place in self._settings)

    def settings(self, launch: str) -> Settings:
        settings: Settings = {}
        for path in self._settings_files_in(*paths.lineage(launch)):
            settings = merged(settings, self._settings[path])
        return settings

    def layer_key(self, launch: str) -> _LayerKey:
        lineage = paths.lineage(launch)
        skill_base = launch if "skills" in self.settings(launch) else None
        return _LayerKey(self._first_name(lineage), self._settings_files_in(*lineage), skill_base)

    def _first_name(self, directories: list[str]) -> str:
        for name in _FILE_NAMES:
            if any(self.repository.is_file(paths.join(home, name)) for home in directories):
                return name
        return _FILE_NAMES[0]

    def directories(self) -> set[str]:
        found = self.finder.directories_with(*_FILE_NAMES, *self.own_files, *skills.SKILL_FOLDERS)
        return {directory for directory in found if paths.basename(directory) != ".opencode"}

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        settings = self.settings(launch)
        names = [self.layer_key(launch).file_name, *self._configured_files(directory, settings)]
        for item in self.instructions(directory, *names):
            if self.library.open(item.path).text:
                yield item
        yield from skills.skills_in(self, directory, settings, is_launch=directory == launch)
        for path in self._settings_files_in(directory):
            if wrong := wrong_settings(self._settings[path]):
                self.finder.reject(path, REFUSAL, wrong)
            yield from skills.configured_subagents(self, path, settings)
        skills.note_commands(self, directory)
        yield from skills.subagents_in(self, directory, settings)

    def _configured_files(self, directory: str, settings: Settings) -> Iterator[str]:
        """What `instructions` names. Each pattern is tried from every directory up to the root."""
        if not (written := strings(settings.get("instructions"))):
            return
        path = next(path for path, values in self._settings.items() if "instructions" in values)
        for pattern in rule_files.within_limits(self.finder, written, path):
            if "://" not in pattern and not pattern.startswith(("~", "/")):
                for found in self._matching(paths.follow(directory, pattern)):
                    yield paths.relative(found, directory)

    def _matching(self, pattern: str | None) -> list[str]:
        if pattern is None:
            return []
        folder = paths.ROOT
        for part in pattern.split("/"):
            if not set(part).isdisjoint("*?[{"):
                files = self.repository.walk(folder)
                return sorted(path for path in files if globs.matches(path, [pattern]))
            folder = paths.join(folder, part)
        return [pattern]

    def items_on_touch(self, directory: str, launch: str) -> list[Item]:
        return self.instructions(directory, self._first_name([directory]))

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        prompts = [item for item in items if item.kind == "setting"]
        others = distinct(item for item in items if item.kind != "setting")
        return [*prompts[-1:], *_last_of_each_name(others)]

    def framing(self, items: list[Item], launch: str) -> int:
        tokens = 0
        servers = 0
        for item in items:
            if item.kind == "instructions":
                tokens += _FILE_HEADING + self.library.count(absolute(item.found_at))
            elif item.kind == "skill-listing":
                tokens += _SKILL_INDENT_AND_CHECKOUT
            tokens += _TOOL_FLAGS * item.tool_count
            if item.has_server_instructions:
                servers += 1
        if servers:
            tokens += _SERVERS_TAGS + servers * _SERVER_TAGS
        return tokens

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        name = paths.basename(path)
        winner = self._first_name(paths.lineage(paths.parent(path)))
        if name in _FILE_NAMES and name != winner:
            yield f"OpenCode reads {name} only where it finds no {winner}."
        yield from explain_same_name(self, path, document)


def _last_of_each_name(items: list[Item]) -> list[Item]:
    winners = {(item.kind, item.name): item for item in items if item.is_listing}
    return [item for item in items if winners.get((item.kind, item.name), item) is item]
