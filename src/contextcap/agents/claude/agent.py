"""What Claude Code loads."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.claude import framing, mcp
from contextcap.agents.claude.conventions import CONVENTIONS
from contextcap.agents.claude.header import body, header
from contextcap.agents.claude.instructions import ClaudeInstructions, without_outside_imports
from contextcap.agents.claude.listing import ClaudeListing
from contextcap.agents.claude.settings import (
    Settings,
    is_excluded,
    merged,
    read_settings,
    settings_files,
)
from contextcap.agents.claude.skills import ClaudeSkills
from contextcap.agents.claude.startup_hooks import printing_events
from contextcap.agents.claude.subagents import subagents_in
from contextcap.agents.framing import Overhead
from contextcap.agents.model import Item, distinct
from contextcap.agents.notes import Displaced, StartupHook
from contextcap.config import Limit
from contextcap.documents import Document
from contextcap.repository import paths
from contextcap.transcripts.logs import Logs

if TYPE_CHECKING:
    from contextcap.agents.launcher import Launcher

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
FALLBACK_FILES = ("AGENTS.md", ".claude/AGENTS.md")

_LIMITS = {
    "import_hops": Limit(4),
    "description_characters": Limit(1536),
    "listing_characters": Limit(
        23_547,
        "For the repository's skills and commands. Default: what the built-in skills leave of 1% "
        "of the window, which is 23547 with the default model.",
    ),
    "outside_imports": Limit(
        0, "1 counts imports from outside the launch directory, as once a user allows them.", 0
    ),
    "mcp_description_characters": mcp.DESCRIPTION_LIMIT,
}


class _Variant(NamedTuple):
    falls_back: bool
    """Whether AGENTS.md stands in for CLAUDE.md."""
    settings_files: tuple[str, ...]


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
    scoped_rule = (".claude/rules/{}.md", 'paths: "{}"')
    skill_folder = ".claude/skills"
    finds_nested_skills = True
    mcp_formats = (mcp.FORMAT,)
    mcp_policy = mcp.ClaudePolicy

    @staticmethod
    def logs() -> Logs:
        from contextcap.agents.claude.transcripts import ClaudeLogs

        return ClaudeLogs()

    @staticmethod
    def launcher() -> "Launcher":
        from contextcap.agents.claude.launch import ClaudeLauncher

        return ClaudeLauncher()

    @cached_property
    def _instructions(self) -> ClaudeInstructions:
        return ClaudeInstructions(self)

    @cached_property
    def _listing(self) -> ClaudeListing:
        return ClaudeListing(self)

    @cached_property
    def _skills(self) -> ClaudeSkills:
        return ClaudeSkills(self, self._listing)

    @cached_property
    def _settings(self) -> dict[str, Settings]:
        return read_settings(self.finder)

    @cached_property
    def _variants(self) -> dict[str, _Variant]:
        return {}

    def price(self, document: Document) -> int:
        text = document.body_without_comments
        if header(document).length != document.frontmatter.length:
            text = body(document)
        return 0 if text.isspace() else self.library.count(text)

    def framing(self, items: list[Item], launch: str) -> int:
        tokens = framing.around_files(items, self.library.count)
        tokens += framing.around_servers(items)
        tokens += framing.from_settings(items, self.settings(launch))
        tokens += framing.from_names(items, self._listing)
        return max(tokens, 0)

    def startup_hooks(self, launch: str) -> Iterator[StartupHook]:
        if self.settings(launch).get("disableAllHooks") is True:
            return
        for path in self.variant(launch).settings_files:
            for event in printing_events(self._settings[path]):
                yield StartupHook(path, self.finder.line_of(path, f'"{event}"'), event)

    def strict_files(self) -> tuple[str, ...]:
        return ("CLAUDE.md", ".claude/CLAUDE.md")

    def directories(self) -> set[str]:
        found = self.finder.holders("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md")
        return {directory for directory in found if paths.basename(directory) != ".claude"}

    def _own_files_in(self, directory: str) -> list[str]:
        places = [paths.join(directory, name) for name in _OWN_FILES]
        return list(filter(self._has_text, places))

    def _has_text(self, path: str) -> bool:
        """An empty CLAUDE.md does not keep Claude from falling back to AGENTS.md."""
        if not self.repository.is_file(path):
            return False
        document = self.library.find(path)
        return document is None or bool(document.text.strip())

    def variant(self, launch: str) -> _Variant:
        if launch not in self._variants:
            lineage = paths.lineage(launch)
            falls_back = not any(map(self._own_files_in, lineage))
            files = tuple(path for path in settings_files(launch) if path in self._settings)
            self._variants[launch] = _Variant(falls_back, files)
        return self._variants[launch]

    def settings(self, launch: str) -> Settings:
        return merged([self._settings[path] for path in self.variant(launch).settings_files])

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        settings = self.settings(launch)
        names = list(_OWN_FILES)
        if self.variant(launch).falls_back and not self._own_files_in(directory):
            names += FALLBACK_FILES
        yield from self._instructions.items_in(directory, names, settings)
        yield from self._instructions.output_style(directory, settings)
        yield from self._skills.items_in(directory, settings)
        yield from subagents_in(self, self._listing, directory, settings)

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        if not self.limit("outside_imports"):
            items = without_outside_imports(items, launch)
        return self._listing.fitted(distinct(items), launch, self.settings(launch))

    def displaced_files(self) -> Iterator[Displaced]:
        for directory in sorted(self.finder.holders("AGENTS.md")):
            shared = [path for path in self._own_files_in(directory) if ".local." not in path]
            if shared:  # The last is .claude/CLAUDE.md if there is one, which no other agent reads.
                yield Displaced(paths.join(directory, "AGENTS.md"), shared[-1])

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        directory = paths.parent(path)
        home = directory.partition(".claude")[0].removesuffix("/") or paths.ROOT
        settings = merged([self.settings(paths.ROOT), self.settings(home)])
        if is_excluded(settings, document.path, path):
            yield "It matches `claudeMdExcludes` in Claude's settings."
        if paths.basename(path) == "AGENTS.md":
            for above in reversed(paths.lineage(directory)):
                for rival in self._own_files_in(above):
                    yield (
                        f"Claude reads AGENTS.md only where it finds no CLAUDE.md, and {rival} "
                        "exists. To load it, put `@AGENTS.md` in a CLAUDE.md beside it."
                    )
        yield from self._skills.why_skipped(path, settings)
