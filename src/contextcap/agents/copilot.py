"""GitHub Copilot, as its CLI loads a repository. What only VS Code adds is on demand."""

from collections.abc import Iterator

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.imports import Importer
from contextcap.agents.model import ON_DEMAND, Item
from contextcap.agents.references import ReferenceReader
from contextcap.agents.skills import Listing, find_skills, scoped, tagged_entry
from contextcap.config import Config
from contextcap.documents import Library
from contextcap.repository import paths

_OWN_FILE = ".github/copilot-instructions.md"
_FILES_WITH_IMPORTS = (_OWN_FILE, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_SKILL_FOLDERS = (".github/skills", ".claude/skills", ".agents/skills")


class Copilot(Agent):
    name = "copilot"
    own_files = (
        _OWN_FILE,
        ".github/instructions",
        ".github/skills",
        ".github/mcp.json",
        ".vscode/mcp.json",
    )

    def __init__(self, library: Library, config: Config) -> None:
        super().__init__(library, config)
        self._importer = Importer(self.finder, ReferenceReader(self.finder), self.price)
        self._listing = Listing(self)

    def directories(self) -> set[str]:
        found = self.finder.holders(*_FILES_WITH_IMPORTS, "GEMINI.md", ".github/instructions")
        return {directory for directory in found if paths.basename(directory) != ".claude"}

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        files = self.without_identical_copies(self.instructions(directory, *_FILES_WITH_IMPORTS))
        yield from self._importer.expand(files, directory, None)
        yield from self.instructions(directory, "GEMINI.md")
        yield from self._rules(directory)
        if directory == paths.ROOT:
            yield from self._skills()
            yield from self._claude_rules()

    def _rules(self, directory: str) -> Iterator[Item]:
        folder = paths.join(directory, ".github/instructions")
        for found_at, document in self.finder.documents_under(folder, ".instructions.md", (".md",)):
            rule = self.item(found_at, document, "rule")._replace(
                tokens=self.library.count(document.body)
            )
            patterns = rule_files.patterns(self.finder, document, "applyTo")
            if rule_files.covers_everything(patterns):
                yield rule
            elif patterns:
                row = (
                    f"| {', '.join(patterns)} | {found_at} | "
                    f"{document.frontmatter.text('description')} |\n"
                )
                yield rule._replace(kind="rule-listing", tokens=self.library.count(row))
                yield from scoped([rule], directory, patterns)
            else:
                yield rule._replace(when=ON_DEMAND, trigger="when it is attached by hand")

    def _claude_rules(self) -> Iterator[Item]:
        for found_at, document in self.finder.documents_under(".claude/rules", ".md"):
            rule = self.item(found_at, document, "rule", "when Copilot runs in VS Code")
            patterns = rule_files.patterns(self.finder, document, "paths")
            yield rule._replace(
                tokens=self.library.count(document.body), scope=paths.ROOT, globs=patterns
            )

    def _skills(self) -> Iterator[Item]:
        for folder in _SKILL_FOLDERS:
            for skill in find_skills(self.finder, folder):
                self._listing.note(skill)
                yield from self._listing.items(skill, skill.name, tagged_entry(skill))

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        return self.without_identical_copies(items)
