"""What Gemini CLI loads."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from contextcap.agents import skill_defects
from contextcap.agents.base import Agent
from contextcap.agents.fields import wrong_types
from contextcap.agents.gemini import commands
from contextcap.agents.gemini.settings import MCP_FORMAT, SETTINGS_FILES, TYPES, GeminiPolicy
from contextcap.agents.gemini.triggers import GeminiTriggers
from contextcap.agents.imports import (
    Importer,
    ReferenceReader,
    Verdict,
    cached_mentions,
    without_repeats,
)
from contextcap.agents.manifests import PluginFormat
from contextcap.agents.model import Item, Overhead, absolute
from contextcap.agents.notes import Reference, StartupHook
from contextcap.agents.skills import (
    Namespace,
    SearchFolder,
    explain_same_name,
    find_skills,
    note_offered,
    skill_directly_in,
    skill_items,
    tagged_entry,
)
from contextcap.config import Config, Limit
from contextcap.documents import Document, Library
from contextcap.documents.data import setting, strings
from contextcap.documents.markdown.mentions import Mention, mentions_outside_backticks
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths

_LIMITS = {"import_hops": Limit(5)}
_SETTINGS_FILE = ".gemini/settings.json"
_SKILL_FOLDERS = (".gemini/skills", ".agents/skills")
"""The later one wins a name."""
_NOT_IN_NAMES = lazy_pattern(r'[:\\/<>*?"|]')
_IMPORT_START = lazy_pattern(r"[./A-Za-z]")

# Framing, in tokens, without the paths that it names.
_CONTEXT_TAGS = 16
_NAME_IN_PROMPT = 6
"""Its system prompt mentions each configured file name."""
_FILE_MARKS = 14
_IMPORT_MARKS = 10
_FAILURE_MARKS = 18
_FLAT_MARKS = 13
_SKILL_INDENT_AND_CHECKOUT = 12
_BUILT_IN_SKILLS = {"skill-creator": 97, "antigravity-support": 108}
"""A skill of the same name takes the place of one."""
_SERVER_MARKS = 30
_TOOL_PARAMETER = 51
"""It adds one of its own to every tool."""


class Gemini(Agent):
    name = "gemini"
    title = "Gemini"
    settings_files = SETTINGS_FILES
    namespaces = (Namespace(tuple(SearchFolder(one, "skill") for one in _SKILL_FOLDERS[::-1])),)
    # Not all of .gemini/: the review bot Gemini Code Assist keeps its config there too.
    own_files = (
        "GEMINI.md",
        ".gemini/settings.json",
        ".gemini/skills",
        commands.COMMANDS,
        commands.SUBAGENTS,
    )
    looks_for = (
        "GEMINI.md, the names in `context.fileName`, and skills in .gemini/skills/ and "
        ".agents/skills/"
    )
    overhead = Overhead(8143, "0.72.0", "gemini-3-pro-preview")
    main_file = "GEMINI.md"
    instruction_files = ("GEMINI.md",)
    settings_folders = (".gemini", ".agents")
    limits = _LIMITS
    follows_imports = True
    skill_folder = ".gemini/skills"
    plugin_format = PluginFormat(("gemini-extension.json",), path_fields=("contextFileName",))
    mcp_formats = (MCP_FORMAT,)
    mcp_policy = GeminiPolicy
    trigger_type = GeminiTriggers

    def __init__(self, library: Library, config: Config, settings_folders: frozenset[str]) -> None:
        super().__init__(library, config, settings_folders)
        self._reader = GeminiReferenceReader(self.finder)
        self._importer = Importer(self, self._reader)

    @cached_property
    def _workspaces(self) -> dict[str, dict[str, Any]]:
        """The settings of each directory that has some, or has skills or commands."""
        own = (_SETTINGS_FILE, commands.COMMANDS, *_SKILL_FOLDERS)
        homes = sorted(self.finder.directories_with(*own))
        return {home: self.finder.settings(paths.join(home, _SETTINGS_FILE)) for home in homes}

    def layer_key(self, launch: str) -> str | None:
        """Settings, skills and commands come from the launch directory alone."""
        return launch if launch in self._workspaces else None

    def settings(self, launch: str) -> dict[str, Any]:
        return self._workspaces.get(launch, {})

    def _file_names(self, launch: str) -> list[str]:
        chosen = strings(setting(self.settings(launch), "context", "fileName"))
        return [*filter(None, chosen), "GEMINI.md"]

    def _is_flat(self, launch: str) -> bool:
        return bool(setting(self.settings(launch), "context", "importFormat") == "flat")

    def directories(self) -> set[str]:
        found = set(self._workspaces)
        for home in {paths.ROOT, *self._workspaces}:
            found |= self.finder.directories_with(*self._file_names(home))
        return found

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        yield from self.context_files(directory, self._file_names(launch), launch)
        if directory == launch:
            yield from commands.commands_in(self, launch)
            commands.note_subagents(self, launch)
            if wrong := wrong_types(self.settings(launch), TYPES):
                path = paths.join(launch, _SETTINGS_FILE)
                self.finder.reject(path, "is invalid for Gemini", wrong)
            yield from self.skills_in([paths.join(launch, name) for name in _SKILL_FOLDERS], launch)

    def context_files(self, directory: str, names: list[str], launch: str) -> Iterator[Item]:
        is_flat = self._is_flat(launch)
        hops = None if is_flat else self.limit("import_hops")
        for file in self.instructions(directory, *names):
            if self.library.open(file.path).text.strip():
                yield from self._importer.expand([file], directory, hops, repeats=not is_flat)

    def skills_in(self, folders: Iterable[str], launch: str) -> Iterator[Item]:
        by_name = {}
        for folder in folders:
            in_folders = find_skills(self.finder, folder, hidden=False)
            for skill in (*skill_directly_in(self.finder, folder), *in_folders):
                lack = skill_defects.missing(skill.document, *_required_fields(skill.document))
                if not skill_defects.is_dropped(self, skill, [lack], ".gemini"):
                    note_offered(self, skill)
                    by_name[_NOT_IN_NAMES.sub("-", skill.name)] = skill
        settings = self.settings(launch)
        if setting(settings, "skills", "enabled") is False:
            return
        disabled = [name.lower() for name in strings(setting(settings, "skills", "disabled"))]
        for name, skill in by_name.items():
            if name.lower() not in disabled:
                yield from skill_items(self, skill, name, tagged_entry(skill))

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        return without_repeats(items)

    def startup_hooks(self, launch: str) -> Iterator[StartupHook]:
        path = paths.join(launch, _SETTINGS_FILE)
        if setting(self.settings(launch), "hooks", "SessionStart"):
            yield StartupHook(path, self.finder.line_of(path, "SessionStart"), "SessionStart")

    def framing(self, items: list[Item], launch: str) -> int:
        tokens = _NAME_IN_PROMPT * (len(set(self._file_names(launch))) - 1)
        if any(item.is_text or item.has_server_instructions for item in items):
            tokens += _CONTEXT_TAGS
        for item in items:
            if item.is_text:
                tokens += self._marks_around(item, self._is_flat(launch))
            elif item.is_listing:
                tokens += self.around_entry(item)
            elif item.has_server_instructions:
                tokens += _SERVER_MARKS
            tokens += _TOOL_PARAMETER * item.tool_count
        return max(tokens, 0)

    def absolute(self, path: str) -> str:
        """The path by which Gemini names the file in its request."""
        return absolute(path)

    def around_entry(self, item: Item) -> int:
        """A skill's entry is counted with its path from the root, and is sent with all of it."""
        count = self.library.count
        elsewhere = count(self.absolute(item.found_at)) - count(absolute(item.found_at))
        return _SKILL_INDENT_AND_CHECKOUT + elsewhere - _BUILT_IN_SKILLS.get(item.name, 0)

    def _marks_around(self, item: Item, is_flat: bool) -> int:
        """A line before and after the file, and a comment in the place of each of its imports."""
        count = self.library.count
        path_twice = 2 * count(self.absolute(item.found_at))
        tokens = 0
        if item.kind == "instructions":
            tokens += _FILE_MARKS + path_twice
        if is_flat:
            return tokens + _FLAT_MARKS + path_twice
        if len(item.chain) == self.limit("import_hops"):
            return tokens
        folder = paths.parent(item.found_at)
        for mention in self._reader.mentions(self.library.open(item.path)):
            target = paths.follow(folder, mention.written)
            if target and self.repository.is_file(target):
                tokens += _IMPORT_MARKS + count(mention.written)
            elif target:
                tokens += _FAILURE_MARKS + count(self.absolute(target))
        return tokens

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        return explain_same_name(self, path, document)


class GeminiReferenceReader(ReferenceReader):
    """Gemini has no escapes or fragments in a path, and tries to import every token."""

    def mentions(self, document: Document) -> list[Mention]:
        """Only a token that starts with a letter, a dot or a slash is tried."""
        return [mention for mention in _tokens(document) if _IMPORT_START.match(mention.written)]

    def path_of(self, written: str) -> str:
        return written

    def when_unresolved(self, written: str) -> Verdict:
        return Verdict("prose", written)

    def advice_on_spaces(self, path: str, folder: str) -> str:
        return "Gemini has no escape for a space: rename the file."

    def folders(self, document: Document, other_folder: str) -> list[str]:
        return [other_folder]

    def references(self, document: Document, other_folder: str) -> list[Reference]:
        untried = []
        for mention in _tokens(document):
            if _IMPORT_START.match(mention.written):
                continue
            if verdict := self._untried(mention, other_folder):
                untried.append(Reference(document.path, mention, *verdict))
        return super().references(document, other_folder) + untried

    def _untried(self, mention: Mention, folder: str) -> Verdict | None:
        written = mention.written
        if written.startswith("*") and written.endswith(".md"):
            cause = "loads nothing: an import takes one file, not a pattern"
            return Verdict("doubtful", written, cause, "Import the files one by one.")
        path = paths.follow(folder, written)
        if path and self._repository.is_file(path):
            cause = "is not imported: Gemini needs an ASCII letter, a dot or a slash after the @"
            return Verdict("doubtful", path, cause, f"Write @./{written}.")
        return None


def _required_fields(skill: Document) -> tuple[str, ...]:
    """An empty description will do."""
    return ("name",) if "description" in skill.frontmatter.fields else ("name", "description")


def _tokens(document: Document) -> list[Mention]:
    return cached_mentions(document, "bare-tokens", lambda d: mentions_outside_backticks(d.text))
