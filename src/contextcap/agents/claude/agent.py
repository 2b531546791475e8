"""What Claude Code loads."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.claude import mcp
from contextcap.agents.claude.conventions import CONVENTIONS
from contextcap.agents.claude.rules import rules_in
from contextcap.agents.claude.settings import Settings, is_excluded, merged, read_settings
from contextcap.agents.claude.skills import ClaudeSkills
from contextcap.agents.framing import Overhead
from contextcap.agents.imports import Importer
from contextcap.agents.launcher import Launcher
from contextcap.agents.model import STARTUP, Item, distinct
from contextcap.agents.references import ReferenceReader
from contextcap.config import Limit
from contextcap.documents import Document
from contextcap.repository import paths
from contextcap.transcripts.logs import Logs

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
FALLBACK_FILES = ("AGENTS.md", ".claude/AGENTS.md")

_LIMITS = {
    "import_hops": Limit(4),
    "description_characters": Limit(1536),
    "listing_characters": Limit(
        lambda config: config.context_window // 25,
        "Default: 1% of the window, at 4 characters a token.",
    ),
    "mcp_description_characters": mcp.DESCRIPTION_LIMIT,
}


class _Variant(NamedTuple):
    falls_back: bool
    """Whether AGENTS.md stands in for CLAUDE.md."""
    settings_homes: tuple[str, ...]


class Claude(Agent):
    name = "claude"
    title = "Claude"
    conventions = CONVENTIONS
    own_files = ("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md", ".mcp.json")
    looks_for = "CLAUDE.md or else AGENTS.md, and .claude/{rules,skills,commands,agents}/"
    overhead = Overhead(10_930, "2.1.358", "claude-opus-5-6")
    main_file = "CLAUDE.md"
    settings_folders = (".claude",)
    limits = _LIMITS
    follows_imports = True
    has_claude_tokenizer = True
    sees_comments = False
    scope_field = "paths"
    skill_folder = ".claude/skills"
    finds_nested_skills = True
    mcp_formats = (mcp.FORMAT,)
    mcp_policy = mcp.ClaudePolicy

    @staticmethod
    def logs() -> Logs:
        from contextcap.agents.claude.transcripts import ClaudeLogs

        return ClaudeLogs()

    @staticmethod
    def launcher() -> Launcher:
        from contextcap.agents.claude.launch import ClaudeLauncher

        return ClaudeLauncher()

    @cached_property
    def _importer(self) -> Importer:
        return Importer(self.finder, ReferenceReader(self.finder), self.price)

    @cached_property
    def _skills(self) -> ClaudeSkills:
        return ClaudeSkills(self, self._importer)

    @cached_property
    def _settings(self) -> dict[str, Settings]:
        return read_settings(self.finder)

    @cached_property
    def _variants(self) -> dict[str, _Variant]:
        return {}

    def price(self, document: Document) -> int:
        return self.library.count(document.body_without_comments)

    def strict_files(self) -> tuple[str, ...]:
        return ("CLAUDE.md", ".claude/CLAUDE.md")

    def directories(self) -> set[str]:
        found = self.finder.holders("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md")
        return {directory for directory in found if paths.basename(directory) != ".claude"}

    def _own_files_in(self, directory: str) -> list[str]:
        places = [paths.join(directory, name) for name in _OWN_FILES]
        return list(filter(self.repository.is_file, places))

    def variant(self, launch: str) -> _Variant:
        if launch not in self._variants:
            lineage = paths.lineage(launch)
            falls_back = not any(map(self._own_files_in, lineage))
            homes = tuple(directory for directory in lineage if directory in self._settings)
            self._variants[launch] = _Variant(falls_back, homes)
        return self._variants[launch]

    def settings(self, launch: str) -> Settings:
        return merged([self._settings[home] for home in self.variant(launch).settings_homes])

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        settings = self.settings(launch)
        names = list(_OWN_FILES)
        if self.variant(launch).falls_back and not self._own_files_in(directory):
            names += FALLBACK_FILES
        at_startup, scoped_rules = [], []
        for item in distinct([*self.instructions(directory, *names), *rules_in(self, directory)]):
            if is_excluded(settings, item.path, item.found_at):
                continue
            if item.when == STARTUP:
                at_startup.append(item)
            else:
                scoped_rules.append(item)

        hops = self.limit("import_hops")
        yield from self._importer.expand(at_startup, directory, hops)
        for rule in scoped_rules:
            yield from self._importer.expand([rule], directory, hops)
            self.notes.scoped_imports |= dict.fromkeys(self._importer.working_references(rule))
        yield from self._skills.items_in(directory, settings)

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        return self._skills.within_budget(distinct(items), launch, self.settings(launch))

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        directory = paths.parent(path)
        settings = self.settings(directory)
        if is_excluded(settings, document.path, path):
            yield "It matches `claudeMdExcludes` in Claude's settings."
        if paths.basename(path) == "AGENTS.md":
            for above in reversed(paths.lineage(directory)):
                for rival in self._own_files_in(above):
                    yield (
                        f"Claude reads AGENTS.md only where it finds no CLAUDE.md, and {rival} "
                        "exists. To load it, put `@AGENTS.md` in a CLAUDE.md beside it."
                    )
        yield from self._skills.why_skipped(path, document, settings)
