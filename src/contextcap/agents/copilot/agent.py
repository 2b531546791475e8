"""What Copilot CLI loads. What only VS Code adds is on demand."""

from collections.abc import Iterator
from functools import cached_property

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.copilot import mcp
from contextcap.agents.copilot.conventions import CONVENTIONS
from contextcap.agents.identical_copies import explain_identical_copy, without_identical_copies
from contextcap.agents.imports import Importer
from contextcap.agents.launcher import Launcher
from contextcap.agents.listing import Listing, tagged_entry
from contextcap.agents.model import Item
from contextcap.agents.references import ReferenceReader
from contextcap.agents.skills import find_skills
from contextcap.documents import Document
from contextcap.repository import paths
from contextcap.transcripts.logs import Logs

_OWN_FILE = ".github/copilot-instructions.md"
_FILES_WITH_IMPORTS = (_OWN_FILE, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_SKILL_FOLDERS = (".github/skills", ".claude/skills", ".agents/skills")


class Copilot(Agent):
    name = "copilot"
    title = "Copilot"
    conventions = CONVENTIONS
    own_files = (
        _OWN_FILE,
        ".github/instructions",
        ".github/skills",
        ".github/mcp.json",
        ".vscode/mcp.json",
    )
    looks_for = (
        ".github/copilot-instructions.md, AGENTS.md, CLAUDE.md, GEMINI.md, "
        ".github/instructions/, and skills in the root's .github/, .claude/ and .agents/"
    )
    follows_imports = True
    scope_field = "applyTo"
    skill_folder = ".github/skills"
    mcp_formats = (mcp.VS_CODE_FORMAT, mcp.OWN_FORMAT, mcp.SHARED_FORMAT)
    mcp_policy = mcp.CopilotPolicy

    @staticmethod
    def logs() -> Logs:
        from contextcap.agents.copilot.transcripts import CopilotLogs

        return CopilotLogs()

    @staticmethod
    def launcher() -> Launcher:
        from contextcap.agents.copilot.launch import CopilotLauncher

        return CopilotLauncher()

    @cached_property
    def _importer(self) -> Importer:
        return Importer(self.finder, ReferenceReader(self.finder), self.price)

    def directories(self) -> set[str]:
        found = self.finder.holders(*_FILES_WITH_IMPORTS, "GEMINI.md", ".github/instructions")
        return {directory for directory in found if paths.basename(directory) != ".claude"}

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        files = self.instructions(directory, *_FILES_WITH_IMPORTS)
        files = without_identical_copies(files, self.library)
        yield from self._importer.expand(files, directory, None)
        yield from self.instructions(directory, "GEMINI.md")
        folder = paths.join(directory, ".github/instructions")
        for found_at, document in self.finder.documents_under(folder, ".instructions.md", (".md",)):
            yield from self._rule(directory, found_at, document)
        if directory == paths.ROOT:
            yield from self._skills()
            yield from self._claude_rules()

    def _rule_body(self, found_at: str, document: Document) -> Item:
        rule = self.item(found_at, document, "rule")
        return rule._replace(tokens=self.library.count(document.body))

    def _rule(self, directory: str, found_at: str, document: Document) -> list[Item]:
        rule = self._rule_body(found_at, document)
        patterns = rule_files.patterns(self.finder, document, "applyTo")
        if rule_files.covers_everything(patterns):
            return [rule]
        if not patterns:
            return [rule.deferred("when it is attached by hand")]
        description = document.frontmatter.text("description")
        row = f"| {', '.join(patterns)} | {found_at} | {description} |\n"
        entry = rule._replace(kind="rule-listing", tokens=self.library.count(row))
        return [entry, *rule_files.scoped([rule], directory, patterns)]

    def _claude_rules(self) -> Iterator[Item]:
        for found_at, document in self.finder.documents_under(".claude/rules", ".md"):
            rule = self._rule_body(found_at, document).deferred(mcp.IN_VS_CODE)
            patterns = rule_files.patterns(self.finder, document, "paths")
            yield rule._replace(scope=paths.ROOT, globs=patterns)

    def _skills(self) -> Iterator[Item]:
        listing = Listing(self)
        for folder in _SKILL_FOLDERS:
            for skill in find_skills(self.finder, folder):
                listing.note(skill)
                yield from listing.items(skill, skill.name, tagged_entry(skill))

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        return without_identical_copies(items, self.library)

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        return explain_identical_copy(self, document)
