"""Claude Code."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.claude_skills import ClaudeSkills
from contextcap.agents.finder import strings
from contextcap.agents.imports import Importer
from contextcap.agents.model import STARTUP, Item, distinct
from contextcap.agents.notes import Unscoped
from contextcap.agents.references import ReferenceReader
from contextcap.agents.skills import scoped
from contextcap.config import Config
from contextcap.documents import Document, Library
from contextcap.repository import globs, paths

CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FALLBACK_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_SETTINGS_FILES = (".claude/settings.json", ".claude/settings.local.json")
_FOREIGN_SCOPE_FIELDS = ("globs", "applyTo", "glob", "path")


class Claude(Agent):
    name = "claude"
    own_files = ("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md", ".mcp.json")
    main_file = "CLAUDE.md"

    def __init__(self, library: Library, config: Config) -> None:
        super().__init__(library, config)
        self._importer = Importer(self.finder, ReferenceReader(self.finder), self.price)
        self._skills = ClaudeSkills(self, self._importer)
        self._hops = config.limit("claude", "import_hops", 4)
        self._variants: dict[str, tuple[bool, tuple[str, ...]]] = {}

    def price(self, document: Document) -> int:
        return self.library.count(document.body_without_comments)

    def directories(self) -> set[str]:
        found = self.finder.holders("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md")
        return {directory for directory in found if paths.basename(directory) != ".claude"}

    def _has_claude_file(self, directory: str) -> bool:
        return any(self.repository.is_file(paths.join(directory, name)) for name in CLAUDE_FILES)

    def variant(self, launch: str) -> tuple[bool, tuple[str, ...]]:
        """Whether AGENTS.md stands in, and the directories whose settings apply."""
        if launch not in self._variants:
            lineage = paths.lineage(launch)
            self._variants[launch] = (
                not any(map(self._has_claude_file, lineage)),
                tuple(directory for directory in lineage if directory in self._settings),
            )
        return self._variants[launch]

    @cached_property
    def _settings(self) -> dict[str, list[dict[str, Any]]]:
        return {
            directory: [
                self._read_settings(paths.join(directory, name)) for name in _SETTINGS_FILES
            ]
            for directory in sorted(self.finder.holders(*_SETTINGS_FILES))
        }

    def _read_settings(self, path: str) -> dict[str, Any]:
        values = self.finder.settings(path)
        rule_files.within_limits(self.finder, strings(values.get("claudeMdExcludes")), path)
        return values

    def settings(self, launch: str) -> dict[str, Any]:
        """The project's settings: lists and mappings merge, and otherwise the nearest wins."""
        merged: dict[str, Any] = {}
        for layer in (one for d in self.variant(launch)[1] for one in self._settings[d]):
            for key, value in layer.items():
                earlier = merged.get(key)
                if isinstance(value, list) and isinstance(earlier, list):
                    value = earlier + value
                elif isinstance(value, dict) and isinstance(earlier, dict):
                    value = earlier | value
                merged[key] = value
        return merged

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        settings = self.settings(launch)
        falls_back = self.variant(launch)[0] and not self._has_claude_file(directory)
        files = self.instructions(directory, *CLAUDE_FILES, *_FALLBACK_FILES * falls_back)
        files = distinct([*files, *self._rules(directory)])
        files = [item for item in files if not is_excluded_by_settings(item, settings)]
        at_startup = [item for item in files if item.when == STARTUP]
        yield from self._importer.expand(at_startup, directory, self._hops)
        for rule in (item for item in files if item.when != STARTUP):
            yield from self._importer.expand([rule], directory, self._hops)
        yield from self._skills.items_in(directory, settings)

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        return self._skills.within_budget(distinct(items), launch, self.settings(launch))

    def _rules(self, directory: str) -> Iterator[Item]:
        folder = paths.join(directory, ".claude/rules")
        for found_at, document in self.finder.documents_under(folder, ".md", (".mdc",)):
            is_parsed = document.frontmatter.status == "valid"
            patterns = rule_files.patterns(self.finder, document, "paths") if is_parsed else ()
            if not patterns and (unscoped := _why_unscoped(document)):
                self.notes.unscoped[unscoped] = None
            yield from scoped([self.item(found_at, document, "rule")], directory, patterns)


def _why_unscoped(document: Document) -> Unscoped | None:
    frontmatter = document.frontmatter
    if frontmatter.status in ("broken", "repaired") and "paths" in frontmatter.fields:
        cause = f"its frontmatter is not valid YAML ({frontmatter.problem})"
        advice = "Fix the YAML; quote each glob."
        return Unscoped(document.path, frontmatter.problem_line, cause, advice)
    if frontmatter.status == "absent" and frontmatter.problem and "\npaths:" in document.text[:500]:
        advice = "Put the frontmatter between two `---` lines, from line 1."
        return Unscoped(document.path, 1, f"it has no frontmatter: {frontmatter.problem}", advice)
    if frontmatter.is_on("alwaysApply"):
        return None
    for field in _FOREIGN_SCOPE_FIELDS:
        patterns = frontmatter.globs(field)
        if patterns and not rule_files.covers_everything(patterns):
            cause = f"Claude scopes a rule by `paths:` and ignores `{field}:`"
            quoting = "" if frontmatter.status == "valid" else ", and quote its value"
            advice = f"Rename `{field}:` to `paths:`{quoting}."
            return Unscoped(document.path, frontmatter.line_of(field), cause, advice)
    return None


def is_excluded_by_settings(item: Item, settings: dict[str, Any]) -> bool:
    """`claudeMdExcludes` sees absolute paths, so only `**` patterns match in every checkout."""
    patterns = [pattern.removeprefix("/") for pattern in strings(settings.get("claudeMdExcludes"))]
    portable = [pattern for pattern in patterns if pattern.startswith("**")]
    return any(
        globs.matches(f"checkout/{path}", portable) for path in (item.path, item.link) if path
    )
