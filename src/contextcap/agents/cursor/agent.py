"""What Cursor loads."""

from collections.abc import Iterator
from typing import Any

from contextcap.agents import fields, rule_files
from contextcap.agents.base import Agent, RuleFormat
from contextcap.agents.mcp.conventions import EDITOR_VARIABLES, Format, Policy
from contextcap.agents.model import Item, distinct
from contextcap.agents.notes import Problem
from contextcap.agents.settings_files import SettingsFile
from contextcap.agents.skills import find_skills, note_offered, skill_items
from contextcap.documents import Document, Library
from contextcap.repo import paths

_EVENTS = """afterAgentResponse afterAgentThought afterFileEdit afterMCPExecution
    afterShellExecution afterTabFileEdit beforeMCPExecution beforeReadFile beforeShellExecution
    beforeSubmitPrompt beforeTabFileRead postToolUse postToolUseFailure preCompact preToolUse
    sessionEnd sessionStart stop subagentStart subagentStop workspaceOpen"""

_SETTINGS_FILES = (
    SettingsFile(
        ".cursor/hooks.json", keys=("hooks",), paths=("hooks",), events=tuple(_EVENTS.split())
    ),
)

_MCP_FORMAT = Format(".cursor/mcp.json", "mcpServers", EDITOR_VARIABLES, is_strict_json=True)

_RULE_FIELDS = {
    "alwaysApply": fields.OFF_UNLESS_SET,
    "globs": fields.ANY._replace(default=""),
    "description": fields.ANY,
}
_NAMES_IN_OTHER_RULES = {"paths": "globs", "applyTo": "globs"}

_SKILL_FOLDERS = (".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills")
_SKILL_SCAN_DEPTH = 16


class CursorPolicy(Policy):
    def is_enabled(self, name: str, entry: dict[str, Any]) -> bool:
        return entry.get("disabled") is not True

    def defers(self, tools: int, tokens: int) -> bool:
        return True


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    # What it does with two skills of one name is not known, so it has no `namespaces`.
    settings_files = _SETTINGS_FILES
    own_files = (
        ".cursor/rules",
        ".cursor/rules.mdc",
        ".cursor/skills",
        ".cursor/mcp.json",
        ".cursorrules",
    )
    looks_for = (
        "AGENTS.md, the root's CLAUDE.md and .cursorrules, .cursor/rules/, and skills in the "
        "root's .cursor/, .agents/, .claude/ and .codex/"
    )
    settings_folders = (".cursor", ".agents")
    rule_format = RuleFormat(
        ".cursor/rules/{}.mdc", "globs: {}\nalwaysApply: false", "globs", "alwaysApply"
    )
    skill_folder = ".cursor/skills"
    mcp_formats = (_MCP_FORMAT,)
    mcp_policy = CursorPolicy

    def directories(self) -> set[str]:
        return self.finder.directories_with("AGENTS.md", ".cursor")

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        names = ["AGENTS.md"]
        if directory == paths.ROOT:
            names += ["CLAUDE.md", ".cursorrules"]
        yield from self.instructions(directory, *names)
        home = paths.join(directory, ".cursor")
        for found_at, document in self.finder.documents_under(f"{home}/rules", ".mdc", (".md",)):
            yield from self._rule(directory, found_at, document)
        self._note_misplaced_rules(home)
        if directory == paths.ROOT:
            yield from self._skills()

    def _note_misplaced_rules(self, home: str) -> None:
        for path in self.repository.children(home):
            looks_like_rule = path.endswith(".mdc") or path == f"{home}/rules"
            if looks_like_rule and not self.config.is_excluded(path):
                cause = f"rules are read only from inside the folder {home}/rules/"
                self.finder.skip(path, cause, "Move it there, as a .mdc file.")

    def _rule(self, directory: str, found_at: str, document: Document) -> list[Item]:
        frontmatter = document.frontmatter
        rule = self.item(found_at, document, "rule")
        rule = rule._replace(cost=self.library.count(document.body))
        if frontmatter.text("alwaysApply").lower() == "true":
            return [rule]
        if patterns := rule_files.patterns(self.finder, document, "globs"):
            return rule_files.scoped([rule], directory, patterns)
        description = frontmatter.text("description")
        if problem := _why_unattached(document):
            cause = f"Cursor does not attach this rule, since it ignores {problem.cause}"
            self.notes.unattached[problem._replace(cause=cause)] = None
        elif frontmatter.status == "absent":
            message = "this rule has no frontmatter, so Cursor loads it only when someone names it"
            advice = "Add `alwaysApply: true`, `globs` or a `description`."
            note = Problem(document.path, message, advice, 1, may_be_meant=True)
            self.notes.unattached[note] = None
        if not description:
            return [rule.deferred("when it is mentioned by name")]
        entry = rule.listed(self.library.count(f"- {found_at}: {description}\n"))
        return [entry, rule.deferred("when the model picks it by its description")]

    def _skills(self) -> Iterator[Item]:
        for folder in _SKILL_FOLDERS:
            for skill in find_skills(self.finder, folder, _SKILL_SCAN_DEPTH):
                note_offered(self, skill)
                entry = None
                if not skill.document.frontmatter.is_on("disable-model-invocation"):
                    entry = f"- {skill.name}: {skill.description} ({skill.found_at})\n"
                items = skill_items(self, skill, skill.name, entry)
                patterns = rule_files.patterns(self.finder, skill.document, "paths")
                yield from rule_files.scoped(items, paths.ROOT, patterns)

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        return _without_identical_copies(items, self.library)

    def ignores_imports_in(self, item: Item) -> bool:
        """The imports in a CLAUDE.md are there for Claude."""
        return item.kind == "instructions" and paths.basename(item.found_at) != "CLAUDE.md"

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        return self.explain_identical_copy(document)


def _why_unattached(document: Document) -> Problem | None:
    """For a rule that has neither `alwaysApply: true` nor `globs`."""
    if late := fields.late_header(document, _RULE_FIELDS):
        return late
    if document.frontmatter.is_on("alwaysApply"):
        line = document.frontmatter.line_of("alwaysApply")
        return Problem(
            document.path, "`alwaysApply`: it is not true or false", "Write `true`.", line
        )
    return next(fields.misspelt_keys(document, _RULE_FIELDS, _NAMES_IN_OTHER_RULES), None)


def _without_identical_copies(items: list[Item], library: Library) -> list[Item]:
    kept = []
    seen_texts = set()
    for item in distinct(items):
        if item.kind == "instructions":
            text = library.open(item.path).text
            if text in seen_texts:
                continue
            seen_texts.add(text)
        kept.append(item)
    return kept
