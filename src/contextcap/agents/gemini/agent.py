"""What Gemini CLI loads."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from contextcap.agents.base import Agent
from contextcap.agents.gemini import mcp
from contextcap.agents.gemini.conventions import CONVENTIONS
from contextcap.agents.gemini.references import GeminiReferenceReader
from contextcap.agents.imports import Importer
from contextcap.agents.launcher import Launcher
from contextcap.agents.listing import Listing, tagged_entry
from contextcap.agents.model import Item
from contextcap.agents.skills import SKILL_FILE, Skill, find_skills
from contextcap.config import Limit
from contextcap.documents import Document
from contextcap.repository import paths
from contextcap.text.settings import setting, strings
from contextcap.transcripts.logs import Logs

_LIMITS = {"import_hops": Limit(5)}


class Gemini(Agent):
    name = "gemini"
    title = "Gemini"
    conventions = CONVENTIONS
    # Not all of .gemini/: the review bot Gemini Code Assist keeps its config there too.
    own_files = ("GEMINI.md", ".gemini/settings.json", ".gemini/skills", ".gemini/commands")
    looks_for = (
        "GEMINI.md, the names in `context.fileName`, and skills in .gemini/skills/ and "
        ".agents/skills/"
    )
    main_file = "GEMINI.md"
    settings_folders = (".gemini", ".agents")
    limits = _LIMITS
    follows_imports = True
    skill_folder = ".gemini/skills"
    mcp_formats = (mcp.FORMAT,)
    mcp_policy = mcp.GeminiPolicy

    @staticmethod
    def logs() -> Logs:
        from contextcap.agents.gemini.transcripts import GeminiLogs

        return GeminiLogs()

    @staticmethod
    def launcher() -> Launcher:
        from contextcap.agents.gemini.launch import GeminiLauncher

        return GeminiLauncher()

    @cached_property
    def _importer(self) -> Importer:
        return Importer(self.finder, GeminiReferenceReader(self.finder), self.price)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self.finder.settings(".gemini/settings.json")

    def settings(self, launch: str) -> dict[str, Any]:
        return self._settings

    @cached_property
    def _file_names(self) -> list[str]:
        chosen = strings(setting(self._settings, "context", "fileName"))
        return [*filter(None, chosen), "GEMINI.md"]

    def directories(self) -> set[str]:
        return self.finder.holders(*self._file_names)

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        is_flat = setting(self._settings, "context", "importFormat") == "flat"
        hops = None if is_flat else self.limit("import_hops")
        for file in self.instructions(directory, *self._file_names):
            yield from self._importer.expand([file], directory, hops, repeats=not is_flat)
        if directory == paths.ROOT:
            yield from self._skills()

    def _skills(self) -> Iterator[Item]:
        listing = Listing(self)
        by_name = {}
        for folder in (".gemini/skills", ".agents/skills"):  # The later one wins a name.
            for skill in find_skills(self.finder, folder):
                if skill.document.frontmatter.text("name") and skill.description:
                    listing.note(skill)
                    by_name[skill.name] = skill
                else:
                    lack = "needs valid frontmatter with a `name` and a `description`"
                    listing.note(skill, dropped_because=lack)
        for skill in by_name.values():
            yield from listing.items(skill, skill.name, tagged_entry(skill))

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        """An instruction file loads once, but an import as often as it is reached."""
        kept = []
        seen = set()
        is_repeat = False
        for item in items:
            # Imports follow the file that leads to them, and share its fate.
            if item.kind != "import":
                is_repeat = item.identity in seen
                seen.add(item.identity)
            if not is_repeat:
                kept.append(item)
        return kept

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        if paths.basename(path) != SKILL_FILE:
            return
        name = Skill(path, document).name
        for item in self.every_item:
            if item.kind == "skill" and item.name == name:
                yield f"{item.path} has the same name, and Gemini loads one skill by each name."
