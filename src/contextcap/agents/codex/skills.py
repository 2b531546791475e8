"""Codex's skills."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from contextcap.agents import skill_defects
from contextcap.agents.base import Agent
from contextcap.agents.model import Item, absolute
from contextcap.agents.notes import Defect, Fault, ListingSize
from contextcap.agents.skills import (
    Skill,
    find_skills,
    note_offered,
    skill_directly_in,
    skill_items,
)
from contextcap.documents.data import MalformedData, number, parse_json, parse_yaml, setting
from contextcap.documents.library import read_text
from contextcap.documents.text import UTF_8
from contextcap.errors import UnreadableFile
from contextcap.repo import paths

SKILL_FOLDERS = (".codex/skills", ".agents/skills")
LISTING_CHARACTERS = 21_760
"""2% of the default model's window."""

_SCAN_DEPTH = 6
_CHARACTERS_PER_TOKEN = 4
_SHARE_OF_WINDOW = 0.02
_MAX_CHOSEN_TOKENS = 10_000
_MAX_NAME_WITH_PLUGIN = 129
PLUGIN_MANIFESTS = (
    ".codex-plugin/plugin.json",
    ".claude-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
)
"""Only the first that a directory has is read."""

_BUILT_IN_CHARACTERS = 196
_BUILT_IN_DESCRIPTIONS = (570, 500, 107, 226)
"""In characters. Codex's own skills share the budget with the repository's."""
_BUILT_IN_CHARACTERS_PER_TOKEN = 5
_FOLDER_LINE_TOKENS = 8


class Entry(NamedTuple):
    name: str
    folder: str
    """Absolute."""
    path_in_folder: str
    description: str

    def line(self, description_limit: int) -> str:
        """Codex gives each folder of skills a short alias."""
        description = self.description[:description_limit]
        words = [f"- {self.name}:", description, f"(file: r1/{self.path_in_folder})\n"]
        return " ".join(filter(None, words))

    def size(self, description_limit: int) -> int:
        """Codex rounds each line up to whole tokens of four bytes."""
        tokens = math.ceil(len(self.line(description_limit).encode()) / _CHARACTERS_PER_TOKEN)
        return tokens * _CHARACTERS_PER_TOKEN


class CodexSkills:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._entries: dict[tuple[str, ...], Entry] = {}
        self._description_limits: dict[str, int] = {}
        """By launch directory, once the listing is fitted."""

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        for folder in (paths.join(directory, name) for name in SKILL_FOLDERS):
            for skill in self.accepted_in(folder, launch):
                path = paths.relative(skill.found_at, folder)
                description = " ".join(skill.description.split())
                entry = Entry(self._full_name(skill), absolute(folder), path, description)
                yield from self.listed(skill, entry, launch)

    def accepted_in(self, folder: str, launch: str) -> list[Skill]:
        finder = self._agent.finder
        nested = find_skills(finder, folder, _SCAN_DEPTH, nested=True, hidden=False)
        found = (*skill_directly_in(finder, folder), *nested)
        return [skill for skill in found if self._is_accepted(skill, launch)]

    def _is_accepted(self, skill: Skill, launch: str) -> bool:
        repository = self._agent.repository
        real_folder = repository.resolve(paths.parent(skill.found_at)).path
        if skill.document.path != paths.join(real_folder, paths.basename(skill.found_at)):
            cause = f"{skill.found_at} is a symlink, and only links to folders are followed"
            self._agent.finder.skip(skill.found_at, cause, "Link the skill's folder instead.")
            return False
        if skill_defects.is_dropped(self._agent, skill, _defects(skill), ".codex"):
            return False
        description = " ".join(skill.description.split())
        limit = self._description_limit(launch)
        note_offered(self._agent, skill, length=len(description), limit=limit or None)
        if len(self._full_name(skill)) > _MAX_NAME_WITH_PLUGIN:
            cause = f"with its plugin's, its name is over {_MAX_NAME_WITH_PLUGIN} characters"
            self._agent.finder.skip(skill.found_at, cause, "Shorten the plugin's name.")
            return False
        return True

    def _full_name(self, skill: Skill) -> str:
        return self._namespace(paths.parent(skill.document.path)) + skill.name

    def listed(self, skill: Skill, entry: Entry, launch: str, kind: str = "skill") -> list[Item]:
        is_on = setting(self._agent.settings(launch), "skills", "include_instructions") is not False
        if not (is_on and self._is_offered(skill)):
            return skill_items(self._agent, skill, entry.name, None, kind=kind)
        line = entry.line(self._description_limit(launch))
        items = skill_items(self._agent, skill, entry.name, line, kind=kind)
        self._entries.setdefault(items[0].identity, entry)
        return items

    def _description_limit(self, launch: str) -> int:
        """Zero by default: it sends no descriptions. A limit in our config says that it does."""
        if setting(self._agent.settings(launch), "features", "omit_skill_descriptions") is False:
            return self._agent.limit("description_characters")
        return self._agent.limit("description_characters", 0)

    def _namespace(self, folder: str) -> str:
        """A skill inside a plugin has the plugin's name before its own."""
        for directory in reversed(paths.lineage(folder)):
            if name := self._plugin_name(directory):
                return f"{name}:"
        return ""

    def _plugin_name(self, directory: str) -> str | None:
        """A manifest with no name takes its folder's. One that is not valid makes no plugin."""
        repository = self._agent.repository
        places = (paths.join(directory, name) for name in PLUGIN_MANIFESTS)
        if (path := next(filter(repository.is_file, places), None)) is None:
            return None
        try:
            manifest = parse_json(read_text(repository, path))
        except (UnreadableFile, MalformedData):
            self._agent.finder.settings(path)  # Notes the fault.
            return None
        name = manifest.get("name", "") if isinstance(manifest, dict) else None
        if not isinstance(name, str):
            return None
        return name.strip() or paths.basename(absolute(directory))

    def _is_offered(self, skill: Skill) -> bool:
        path = paths.join(paths.parent(skill.found_at), "agents/openai.yaml")
        policy = self._agent.library.find(path)
        if policy is None or "allow_implicit_invocation" not in policy.text:
            return True
        try:
            values = parse_yaml("\n".join(line.rstrip() for line in policy.lines))
        except MalformedData as error:
            cause = f"cannot be parsed: {error}"
            self._agent.finder.fault(Fault(policy.path, "malformed", cause, error.line))
            return True
        return setting(values, "policy", "allow_implicit_invocation") is not False

    def within_budget(self, items: list[Item], launch: str) -> list[Item]:
        """Descriptions are cut to one length until all fit. Then the last names are dropped."""
        budget = self._agent.limit("listing_characters", self._budget(self._agent.settings(launch)))
        entries = [self._entries[item.identity] for item in items]
        limit = self._description_limits[launch] = self._description_limit(launch)
        total = _size(entries, limit)
        built_in = _size([], limit)
        self._agent.notes.listing = ListingSize(total - built_in, budget - built_in)
        if not items or total <= budget:
            return items

        sizes = [(item.path, self._entries[item.identity].size(limit)) for item in items]
        effect = "shortens descriptions and then drops skills" if limit else "drops the last skills"
        self._agent.notes.add_overflow(launch, total, budget, sizes, effect)

        too_long = bisect_right(range(limit + 1), budget, key=lambda one: _size(entries, one))
        limit = self._description_limits[launch] = max(too_long - 1, 0)
        room = budget - _size([], limit)
        fitted = []
        for item in sorted(items, key=lambda item: item.name):
            entry = self._entries[item.identity]
            if entry.size(limit) <= room:
                room -= entry.size(limit)
                fitted.append(item._replace(cost=self._agent.library.count(entry.line(limit))))
        return fitted

    def framing(self, items: list[Item], launch: str) -> int:
        """The table of folders, and its own skills' descriptions where those are switched on."""
        folders = {self._entries[item.identity].folder for item in items}
        tokens = sum(_FOLDER_LINE_TOKENS + self._agent.library.count(folder) for folder in folders)
        described = _size([], self._description_limits[launch]) - _BUILT_IN_CHARACTERS
        return tokens + described // _BUILT_IN_CHARACTERS_PER_TOKEN

    def _budget(self, settings: dict[str, Any]) -> int:
        if chosen := number(setting(settings, "skills", "max_context_tokens"), 0):
            return round(min(chosen, _MAX_CHOSEN_TOKENS) * _CHARACTERS_PER_TOKEN)
        own_window = settings.get("model_context_window")
        if window := number(self._agent.config.values.get("context_window", own_window), 0):
            return round(window * _SHARE_OF_WINDOW * _CHARACTERS_PER_TOKEN)
        return LISTING_CHARACTERS


def _size(entries: list[Entry], description_limit: int) -> int:
    """Of the whole listing, with Codex's own skills."""
    built_in = sum(min(length, description_limit) for length in _BUILT_IN_DESCRIPTIONS)
    return _BUILT_IN_CHARACTERS + built_in + sum(one.size(description_limit) for one in entries)


def _defects(skill: Skill) -> list[Defect | None]:
    document = skill.document
    return [
        skill_defects.wide_encoding(document) or _not_plain_utf_8(skill),
        skill_defects.missing(document, "description"),
        skill_defects.invalid_yaml(document, _is_repaired),
        skill_defects.repeated_field(document, "name", "description", "metadata"),
        skill_defects.not_scalar(document, "name"),
        skill_defects.not_scalar(document, "description"),
        skill_defects.long_name(skill),
    ]


def _not_plain_utf_8(skill: Skill) -> Defect | None:
    decoded = skill.document.decoded
    if decoded.encoding != UTF_8:
        return skill_defects.unreadable_encoding("UTF-16")
    if decoded.is_lossy:
        return skill_defects.unreadable_encoding("text that is not valid UTF-8")
    if decoded.has_bom:
        return skill_defects.unreadable_encoding("UTF-8 with a byte order mark")
    return None


def _is_repaired(field: skill_defects.Field) -> bool:
    if field.value[0] in "\"'":
        return False
    return field.value[0] in "[{@`" or ": " in field.value or field.value.endswith(":")
