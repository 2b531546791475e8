"""Codex CLI."""

from collections import ChainMap
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from contextcap.agents.base import Agent
from contextcap.agents.finder import number, setting, strings
from contextcap.agents.model import Item, distinct
from contextcap.agents.notes import Cut, Fault
from contextcap.agents.skills import MAX_NAME_CHARACTERS, Listing, Skill, find_skills
from contextcap.config import Config
from contextcap.documents import Library
from contextcap.repository import paths
from contextcap.text.data_files import MalformedData, parse_yaml

_OVERRIDE = "AGENTS.override.md"
_SETTINGS_FILE = ".codex/config.toml"
_SKILL_FOLDERS = (".agents/skills", ".codex/skills")
_SKILL_SCAN_DEPTH = 6
_CHARACTERS_PER_TOKEN = 4


class Codex(Agent):
    name = "codex"
    own_files = ("AGENTS.md", _OVERRIDE, ".codex", ".agents/skills")
    main_file = "AGENTS.md"
    loads_deeper_files = False

    def __init__(self, library: Library, config: Config) -> None:
        super().__init__(library, config)
        self._listing = Listing(self)

    @cached_property
    def _settings(self) -> dict[str, dict[str, Any]]:
        holders = sorted(self.finder.holders(_SETTINGS_FILE))
        return {one: self.finder.settings(paths.join(one, _SETTINGS_FILE)) for one in holders}

    def variant(self, launch: str) -> tuple[str, ...]:
        """The directories whose settings apply."""
        return tuple(filter(self._settings.__contains__, paths.lineage(launch)))

    def settings(self, launch: str) -> dict[str, Any]:
        """The nearest wins."""
        return dict(ChainMap(*(self._settings[one] for one in reversed(self.variant(launch)))))

    def directories(self) -> set[str]:
        names = {name for values in ({}, *self._settings.values()) for name in _file_names(values)}
        return self.finder.holders(*sorted(names), *_SKILL_FOLDERS)

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        yield from self._instruction_file(directory, launch)
        for name in _SKILL_FOLDERS:
            folder = paths.join(directory, name)
            for skill in find_skills(self.finder, folder, _SKILL_SCAN_DEPTH, nested=True):
                yield from self._skill(skill)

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
                self.finder.shadow(masked, f"the empty {path} masks it", f"Delete {path}.")
            break
        return []

    def _skill(self, skill: Skill) -> list[Item]:
        is_parsed = skill.document.frontmatter.status in ("valid", "repaired")
        description = " ".join(skill.description.split())
        limit = self.config.limit("codex", "description_characters", 1024)
        is_dropped = not is_parsed or not description or len(skill.name) > MAX_NAME_CHARACTERS
        self._listing.note(skill, is_dropped=is_dropped, length=len(description), limit=limit)
        if is_dropped:
            return []
        entry = f"- {skill.name}: {description[:limit]} (file: {skill.found_at})\n"
        shortest = f"- {skill.name}: (file: {skill.found_at})\n"
        listed = entry if self._is_offered(skill) else None
        return self._listing.items(skill, skill.name, listed, shortest=shortest)

    def _is_offered(self, skill: Skill) -> bool:
        policy = self.library.find(paths.join(paths.parent(skill.found_at), "agents/openai.yaml"))
        if policy is None or "allow_implicit_invocation" not in policy.text:
            return True
        try:
            values = parse_yaml("\n".join(line.rstrip() for line in policy.lines))
        except MalformedData as error:
            self.finder.fault(
                Fault(policy.path, "malformed", f"cannot be parsed: {error}", error.line)
            )
            return True
        return setting(values, "policy", "allow_implicit_invocation") is not False

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        files = self._within_byte_limit([i for i in items if i.kind == "instructions"], launch)
        others = distinct(item for item in items if item.kind != "instructions")
        consequence = "shortens descriptions and then drops skills"
        return files + self._listing.within_budget(
            others, launch, self._listing_limit(launch), consequence
        )

    def _listing_limit(self, launch: str) -> int:
        settings = self.settings(launch)
        window = self.config.values.get("context_window", settings.get("model_context_window"))
        tokens = number(window, 0) * 0.02 or 8000 / _CHARACTERS_PER_TOKEN
        if chosen := number(setting(settings, "skills", "max_context_tokens"), 0):
            tokens = min(chosen, 10_000)
        return self.config.limit(
            "codex", "listing_characters", round(tokens * _CHARACTERS_PER_TOKEN)
        )

    def _within_byte_limit(self, files: list[Item], launch: str) -> list[Item]:
        limit = int(number(self.settings(launch).get("project_doc_max_bytes"), 32_768))
        room = limit = self.config.limit("codex", "instruction_bytes", limit)
        if limit == 0:
            return []
        contents = [self.repository.committed_bytes(item.path) for item in files]
        for at, (item, data) in enumerate(zip(files, contents, strict=True)):
            if len(data) <= room:
                room -= len(data)
                continue
            encoding = self.library.open(item.path).decoded.encoding
            kept = (
                data[:room].decode(encoding, "ignore").removeprefix("\ufeff").replace("\r\n", "\n")
            )
            names = tuple(file.path for file in files)
            is_certain = self.name in self.config.agents or bool(self.finder.holders(".codex"))
            self.notes.cuts.append(
                Cut(
                    item.path,
                    kept.count("\n") + 1,
                    launch,
                    sum(map(len, contents)),
                    limit,
                    names[:at],
                    names[at + 1 :],
                    is_certain,
                )
            )
            return files[:at] + [item._replace(tokens=self.library.count(kept))] * bool(kept)
        return files


def _file_names(settings: dict[str, Any]) -> list[str]:
    fallbacks = strings(settings.get("project_doc_fallback_filenames"))
    return [_OVERRIDE, "AGENTS.md", *filter(None, fallbacks)]
