"""Gemini CLI."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from contextcap.agents.base import Agent
from contextcap.agents.finder import setting, strings
from contextcap.agents.imports import Importer
from contextcap.agents.model import Item
from contextcap.agents.references import GeminiReferenceReader
from contextcap.agents.skills import Listing, Skill, find_skills, tagged_entry
from contextcap.config import Config
from contextcap.documents import Library
from contextcap.repository import paths


class Gemini(Agent):
    name = "gemini"
    # Not all of .gemini/: the review bot Gemini Code Assist keeps its config there too.
    own_files = ("GEMINI.md", ".gemini/settings.json", ".gemini/skills", ".gemini/commands")
    main_file = "GEMINI.md"

    def __init__(self, library: Library, config: Config) -> None:
        super().__init__(library, config)
        self._importer = Importer(self.finder, GeminiReferenceReader(self.finder), self.price)
        self._listing = Listing(self)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self.finder.settings(".gemini/settings.json")

    def settings(self, launch: str) -> dict[str, Any]:
        return self._settings

    @cached_property
    def _file_names(self) -> list[str]:
        return [*filter(None, strings(setting(self._settings, "context", "fileName"))), "GEMINI.md"]

    def directories(self) -> set[str]:
        return self.finder.holders(*self._file_names)

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        is_flat = setting(self._settings, "context", "importFormat") == "flat"
        hops = None if is_flat else self.config.limit("gemini", "import_hops", 5)
        for file in self.instructions(directory, *self._file_names):
            yield from self._importer.expand([file], directory, hops, repeats=not is_flat)
        if directory == paths.ROOT:
            for skill in self._skills():
                yield from self._listing.items(skill, skill.name, tagged_entry(skill))

    def _skills(self) -> list[Skill]:
        by_name = {}
        for folder in (".gemini/skills", ".agents/skills"):  # The later one wins a name.
            for skill in find_skills(self.finder, folder):
                is_whole = bool(skill.document.frontmatter.text("name") and skill.description)
                self._listing.note(skill, is_dropped=not is_whole)
                if is_whole:
                    by_name[skill.name] = skill
        return list(by_name.values())

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        """An instruction file loads once, but an import as often as it is reached."""
        kept, seen, is_repeat = [], set(), False
        for item in items:
            if item.kind != "import":
                is_repeat = item.identity in seen
                seen.add(item.identity)
            if not is_repeat:
                kept.append(item)
        return kept
