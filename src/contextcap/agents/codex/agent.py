"""What Codex CLI loads."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from contextcap.agents.base import Agent
from contextcap.agents.codex import subagents
from contextcap.agents.codex.settings import MCP_FORMAT, SETTINGS_FILES, TYPES, CodexPolicy
from contextcap.agents.codex.skills import (
    LISTING_CHARACTERS,
    PLUGIN_MANIFESTS,
    SKILL_FOLDERS,
    CodexSkills,
)
from contextcap.agents.codex.triggers import CodexTriggers
from contextcap.agents.fields import wrong_types
from contextcap.agents.folder_names import of_directory
from contextcap.agents.manifests import PluginFormat
from contextcap.agents.model import STARTUP, Item, Overhead, absolute, distinct
from contextcap.agents.notes import Cut
from contextcap.config import Config, Limit
from contextcap.documents import Document, Library
from contextcap.documents.data import number, strings
from contextcap.repo import paths

_OVERRIDE = "AGENTS.override.md"
_SETTINGS_FILE = ".codex/config.toml"
_INSTRUCTION_BYTES = 32_768
_LISTED_AS_SKILLS = ("skill-listing", "command-listing")
"""It makes skills of a plugin's commands."""

# Framing, in tokens.
_INSTRUCTIONS_HEADING = 18

_LIMITS = {
    "instruction_bytes": Limit(_INSTRUCTION_BYTES, minimum=0),
    "description_characters": Limit(1024, "Set it for a version that sends descriptions."),
    "listing_characters": Limit(
        LISTING_CHARACTERS, f"Default: {LISTING_CHARACTERS}, or 2% of a configured window."
    ),
}


class Codex(Agent):
    name = "codex"
    title = "Codex"
    # It lists both of two skills with one name, so it has no `namespaces`.
    settings_files = SETTINGS_FILES
    own_files = ("AGENTS.md", _OVERRIDE, ".codex", ".agents/skills")
    looks_for = "AGENTS.md, .codex/agents/, and skills in .agents/skills/ and .codex/skills/"
    overhead = Overhead(9657, "0.177.3", "gpt-6.3-astra")
    main_file = "AGENTS.md"
    settings_folders = (".codex", ".agents")
    limits = _LIMITS
    loads_deeper_files = False
    skill_folder = ".agents/skills"
    finds_nested_skills = True
    plugin_format = PluginFormat(
        PLUGIN_MANIFESTS[:1], ".agents/plugins/marketplace.json", PLUGIN_MANIFESTS
    )
    mcp_formats = (MCP_FORMAT,)
    mcp_policy = CodexPolicy
    trigger_type = CodexTriggers

    def __init__(self, library: Library, config: Config, settings_folders: frozenset[str]) -> None:
        super().__init__(library, config, settings_folders)
        self._skills = CodexSkills(self)
        self._roles = subagents.Roles(self)

    @cached_property
    def _settings(self) -> dict[str, dict[str, Any]]:
        """By the directory that holds them."""
        homes = sorted(self.finder.directories_with(_SETTINGS_FILE))
        return {home: self.finder.settings(paths.join(home, _SETTINGS_FILE)) for home in homes}

    def layer_key(self, launch: str) -> tuple[str, ...]:
        """The directories whose settings apply."""
        return tuple(home for home in paths.lineage(launch) if home in self._settings)

    def settings(self, launch: str) -> dict[str, Any]:
        """Of two directories that set a key, the nearer one wins."""
        settings: dict[str, Any] = {}
        for home in self.layer_key(launch):
            settings |= self._settings[home]
        return settings

    def directories(self) -> set[str]:
        names = set(_file_names({}))
        for settings in self._settings.values():
            names.update(_file_names(settings))
        return self.finder.directories_with(
            *sorted(names), *SKILL_FOLDERS, _SETTINGS_FILE, subagents.FOLDER
        )

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        yield from self._instruction_file(directory, launch)
        yield from self._skills.items_in(directory, launch)
        yield from self._roles.items_in(directory)
        if directory in self._settings:
            yield from self._from_settings(directory)

    def _from_settings(self, directory: str) -> Iterator[Item]:
        settings = self._settings[directory]
        path = self.repository.resolve(paths.join(directory, _SETTINGS_FILE)).path
        if wrong := wrong_types(settings, TYPES):
            self.finder.reject(path, "stops Codex from starting", wrong)
        for text in strings(settings.get("developer_instructions")):
            tokens = self.library.count(text)
            yield Item(path, "setting", STARTUP, tokens, name="developer_instructions")
        for written in strings(settings.get("model_instructions_file")):
            found_at = paths.follow(paths.join(directory, ".codex"), written)
            if found_at and (document := self.finder.open(found_at)):
                prompt = self.item(found_at, document, "setting")
                yield prompt._replace(name="model_instructions_file")
            elif found_at and not written.startswith("~") and not self.repository.exists(found_at):
                gone = {"model_instructions_file": f"{found_at} is not in the repository"}
                self.finder.reject(path, "stops Codex from starting", gone)

    def _instruction_file(self, directory: str, launch: str) -> list[Item]:
        """The first name that exists wins, even if that file is empty."""
        for name in _file_names(self.settings(launch)):
            path = paths.join(directory, name)
            if not self.finder.leads_somewhere(path) or self.repository.is_folder(path):
                continue
            items = self.instructions(directory, name)
            if not items or self.library.open(path).text.strip():
                return items
            if name == _OVERRIDE:
                masked = paths.join(directory, "AGENTS.md")
                self.finder.skip(masked, f"the empty {path} masks it", f"Delete {path}.")
            break
        return []

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        files = [item for item in items if item.kind == "instructions"]
        skills = distinct(item for item in items if item.kind in _LISTED_AS_SKILLS)
        # Of a setting or a role, the nearest by each name wins.
        others = {(i.kind, i.name): i for i in items if i.kind in ("setting", "subagent-listing")}
        return [
            *self._within_byte_limit(files, launch),
            *self._skills.within_budget(skills, launch),
            *others.values(),
        ]

    def framing(self, items: list[Item], launch: str) -> int:
        kinds = {item.kind for item in items}
        skills = [item for item in items if item.kind in _LISTED_AS_SKILLS]
        tokens = self._skills.framing(skills, launch)
        if "instructions" in kinds:
            tokens += _INSTRUCTIONS_HEADING + self.library.count(absolute(launch))
        return tokens + subagents.framing(items)

    def _within_byte_limit(self, files: list[Item], launch: str) -> list[Item]:
        chosen = number(self.settings(launch).get("project_doc_max_bytes"), _INSTRUCTION_BYTES)
        limit = self.limit("instruction_bytes", int(chosen))
        if limit == 0:
            return []
        sizes = [len(self.repository.committed_bytes(item.path)) for item in files]
        if sum(sizes) <= limit:
            return files

        room, whole_files = limit, 0
        while sizes[whole_files] <= room:
            room -= sizes[whole_files]
            whole_files += 1
        earlier, (crossing, *later) = files[:whole_files], files[whole_files:]
        kept = self._beginning(crossing.path, room)
        cut = Cut(
            path=crossing.path,
            line=kept.count("\n") + 1,
            directory=launch,
            chain_bytes=sum(sizes),
            limit=limit,
            earlier=tuple(item.path for item in earlier),
            later=tuple(item.path for item in later),
            is_certain=self._is_known_to_read(crossing.path),
            setting=f"`project_doc_max_bytes` in {_SETTINGS_FILE}",
        )
        self.notes.cuts.append(cut)
        if not kept:
            return earlier
        return [*earlier, crossing._replace(cost=self.library.count(kept))]

    def _is_known_to_read(self, path: str) -> bool:
        """Many agents read AGENTS.md. A fixture's `.codex/` speaks only for the fixture's files."""
        if self.name in self.config.agents:
            return True
        for home in self.finder.directories_with(".codex"):
            if paths.is_within(path, home) or not of_directory(self.repository, home):
                return True
        return False

    def _beginning(self, path: str, size: int) -> str:
        """The text in a file's first bytes."""
        data = self.repository.committed_bytes(path)[:size]
        text = data.decode(self.library.open(path).decoded.encoding, "ignore")
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        name = paths.basename(path)
        if name not in ("AGENTS.md", _OVERRIDE):
            return
        override = paths.join(paths.parent(path), _OVERRIDE)
        if not document.text.strip():
            yield "It is empty."
        elif name == "AGENTS.md" and self.repository.is_file(override):
            yield f"{override} takes its place."
        else:
            yield "Codex would have to be launched in a skill or a settings folder to load it."


def _file_names(settings: dict[str, Any]) -> list[str]:
    fallbacks = strings(settings.get("project_doc_fallback_filenames"))
    return [_OVERRIDE, "AGENTS.md", *filter(None, fallbacks)]
