"""Cursor."""

from collections.abc import Iterator
from itertools import filterfalse

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.model import Item
from contextcap.agents.skills import Listing, find_skills, scoped
from contextcap.config import Config
from contextcap.documents import Document, Library
from contextcap.repository import paths

_SKILL_FOLDERS = (".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills")
_SKILL_SCAN_DEPTH = 16


class Cursor(Agent):
    name = "cursor"
    own_files = (
        ".cursor/rules",
        ".cursor/rules.mdc",
        ".cursor/skills",
        ".cursor/mcp.json",
        ".cursorrules",
    )

    def __init__(self, library: Library, config: Config) -> None:
        super().__init__(library, config)
        self._listing = Listing(self)

    def directories(self) -> set[str]:
        return self.finder.holders("AGENTS.md", ".cursor")

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        root_only = ("CLAUDE.md", ".cursorrules") if directory == paths.ROOT else ()
        yield from self.instructions(directory, "AGENTS.md", *root_only)
        home = paths.join(directory, ".cursor")
        for found_at, document in self.finder.documents_under(f"{home}/rules", ".mdc", (".md",)):
            yield from self._rule(directory, found_at, document)
        for path in filterfalse(self.config.is_excluded, self.repository.children(home)):
            if path.endswith(".mdc") or path == f"{home}/rules":
                cause = f"rules are read only from inside the folder {home}/rules/"
                self.finder.shadow(path, cause, "Move it there, as a .mdc file.")
        if directory == paths.ROOT:
            yield from self._skills()

    def _rule(self, directory: str, found_at: str, document: Document) -> list[Item]:
        frontmatter = document.frontmatter
        rule = self.item(found_at, document, "rule")._replace(
            tokens=self.library.count(document.body)
        )
        if frontmatter.text("alwaysApply").lower() == "true":
            return [rule]
        if patterns := rule_files.patterns(self.finder, document, "globs"):
            return scoped([rule], directory, patterns)
        later = rule._replace(when="on-demand", trigger="when it is mentioned by name")
        if not (description := frontmatter.text("description")):
            return [later]
        entry = self.library.count(f"- {found_at}: {description}\n")
        return [
            rule._replace(kind="rule-listing", tokens=entry),
            later._replace(trigger="when the model picks it by its description"),
        ]

    def _skills(self) -> Iterator[Item]:
        for folder in _SKILL_FOLDERS:
            for skill in find_skills(self.finder, folder, _SKILL_SCAN_DEPTH):
                self._listing.note(skill)
                is_hidden = skill.document.frontmatter.is_on("disable-model-invocation")
                entry = f"- {skill.name}: {skill.description} ({skill.found_at})\n"
                items = self._listing.items(skill, skill.name, None if is_hidden else entry)
                yield from scoped(
                    items, paths.ROOT, rule_files.patterns(self.finder, skill.document, "paths")
                )

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        return self.without_identical_copies(items)
