"""What Copilot CLI loads. What only VS Code adds is on demand."""

from codecs import BOM_UTF8
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from contextcap.agents.base import Agent, RuleFormat
from contextcap.agents.copilot.instructions import RULE_FOLDERS, CopilotReferenceReader, rules_in
from contextcap.agents.copilot.settings import (
    OWN_FORMAT,
    SETTINGS_FILES,
    SHARED_FORMAT,
    VS_CODE_FORMAT,
    CopilotPolicy,
)
from contextcap.agents.copilot.skills import FOLDERS, NAMESPACE, CopilotSkills
from contextcap.agents.copilot.triggers import CopilotTriggers
from contextcap.agents.imports import Importer, without_repeats
from contextcap.agents.manifests import PluginFormat
from contextcap.agents.model import Item, Overhead, absolute
from contextcap.agents.notes import StartupHook
from contextcap.config import Config, Limit
from contextcap.documents import Document, Library
from contextcap.documents.data import setting
from contextcap.repo import paths
from contextcap.wording import listed

_OWN_FILE = ".github/copilot-instructions.md"
_FILE_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_WITHOUT_IMPORTS = "gemini.md"

PRINTING_EVENTS = ("sessionStart", "SessionStart", "userPromptSubmitted", "UserPromptSubmit")
_SETTINGS_WITH_HOOKS = (
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
)

# Many programs have a plugin.json, so a bare one counts only where a marketplace leads to it.
_PLUGIN_FORMAT = PluginFormat(
    (".plugin/plugin.json", ".github/plugin/plugin.json"),
    ".github/plugin/marketplace.json",
    (
        ".plugin/plugin.json",
        "plugin.json",
        ".github/plugin/plugin.json",
        ".claude-plugin/plugin.json",
    ),
)

_LIMITS = {
    "import_hops": Limit(8),
    "description_characters": Limit(1024),
    "listing_characters": Limit(15_000),
}

# Framing, in tokens.
_FILE_TAGS = 8
_IMPORT_TAGS = 14
_TABLE_HEADING = 94


class Copilot(Agent):
    name = "copilot"
    title = "Copilot"
    settings_files = SETTINGS_FILES
    namespaces = (NAMESPACE,)
    own_files = (
        _OWN_FILE,
        ".github/instructions",
        ".github/skills",
        ".github/mcp.json",
        ".vscode/mcp.json",
    )
    looks_for = (
        ".github/copilot-instructions.md, AGENTS.md, CLAUDE.md, GEMINI.md, "
        ".github/instructions/, .claude/rules/, .claude/commands/, subagents in .github/ and "
        ".claude/, and skills in .github/, .claude/ and .agents/"
    )
    instruction_files = (_OWN_FILE,)
    overhead = Overhead(10_267, "1.0.102", "claude-sonnet-4.5")
    limits = _LIMITS
    follows_imports = True
    rule_format = RuleFormat(".github/instructions/{}.instructions.md", 'applyTo: "{}"', "applyTo")
    skill_folder = ".github/skills"
    plugin_format = _PLUGIN_FORMAT
    mcp_formats = (VS_CODE_FORMAT, OWN_FORMAT, SHARED_FORMAT)
    mcp_policy = CopilotPolicy
    trigger_type = CopilotTriggers

    def __init__(self, library: Library, config: Config, settings_folders: frozenset[str]) -> None:
        super().__init__(library, config, settings_folders)
        self._reader = CopilotReferenceReader(self.finder)
        self._importer = Importer(self, self._reader)
        self._skills = CopilotSkills(self)
        self._listing_framing: dict[str, int] = {}
        """By launch directory, once its listing is fitted."""

    @cached_property
    def _rule_homes(self) -> set[str]:
        return self.finder.directories_with(*RULE_FOLDERS)

    @cached_property
    def _other_spellings(self) -> list[str]:
        """Files such as agents.md, which Copilot reads where AGENTS.md is absent."""
        return [
            path
            for name in _FILE_NAMES
            for path in self.repository.named(name)
            if not self.repository.exists(paths.join(paths.parent(path), name))
            and not self.config.is_excluded(path)
        ]

    def directories(self) -> set[str]:
        found = self.finder.directories_with(_OWN_FILE, *_FILE_NAMES, *FOLDERS) | self._rule_homes
        found.update(map(paths.parent, self._other_spellings))
        return {directory for directory in found if paths.basename(directory) != ".claude"}

    def layer_key(self, launch: str) -> tuple[str, ...]:
        """The directories between the root and the launch directory, whose rules it skips."""
        return tuple(home for home in paths.lineage(launch)[1:-1] if home in self._rule_homes)

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        yield from without_repeats(list(self.instructions_in(directory)), self._identity)
        if directory not in self.layer_key(launch):
            yield from rules_in(self, directory)
        yield from self._skills.items_in(directory)

    def items_on_touch(self, directory: str, launch: str) -> Iterator[Item]:
        for item in super().items_on_touch(directory, launch):
            if item.kind in ("instructions", "import", "rule"):
                yield item

    def instructions_in(self, directory: str, *more: str) -> Iterator[Item]:
        """Each file expands its imports by itself, whatever the others load."""
        others = [path for path in self._other_spellings if paths.parent(path) == directory]
        # Links to one file are one file, but only among those that stand in the same folder.
        files = self.instructions(directory, _OWN_FILE)
        files += self.instructions(directory, *_FILE_NAMES, *map(paths.basename, others))
        files += self.instructions(directory, *more)
        for file in files:
            if _has_imports(file):
                yield from self._importer.expand([file], directory, self.limit("import_hops"))
            else:
                yield file

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        entries = [item for item in items if self._skills.is_entry(item)]
        texts = [item for item in items if not self._skills.is_entry(item)]
        listing = self._skills.fit(entries, launch)
        self._listing_framing[launch] = listing.framing
        return without_repeats(texts, self._identity) + listing.items

    def _identity(self, group: list[Item]) -> Hashable:
        """Copilot takes two files for one if their bytes and the files they import are the same."""
        file, *imports = group
        if file.kind != "instructions":
            return file.identity
        data = self.repository.committed_bytes(file.path).removeprefix(BOM_UTF8)
        return data, tuple(item.path for item in imports)

    @cached_property
    def _startup_hooks(self) -> list[StartupHook]:
        hooks = []
        for path in (*self.repository.children(".github/hooks"), *_SETTINGS_WITH_HOOKS):
            if not path.endswith(".json") or self.config.is_excluded(path):
                continue
            for event in PRINTING_EVENTS:
                if setting(self.finder.settings(path), "hooks", event):
                    hooks.append(StartupHook(path, self.finder.line_of(path, event), event))
        return hooks

    def startup_hooks(self, launch: str) -> Iterable[StartupHook]:
        return self._startup_hooks

    def framing(self, items: list[Item], launch: str) -> int:
        tokens = self._listing_framing[launch]
        for item in items:
            if item.kind == "instructions":
                tokens += _FILE_TAGS
            if _has_imports(item) and len(item.chain) < self.limit("import_hops"):
                document = self.library.open(item.path)
                for reference in self._reader.loaded(document, paths.parent(item.found_at)):
                    tokens += _IMPORT_TAGS + self.library.count(absolute(reference.target))
        if any(item.kind == "rule-listing" for item in items):
            tokens += _TABLE_HEADING
        return max(tokens, 0)

    def ignores_imports_in(self, item: Item) -> bool:
        return item.kind == "rule" and item.found_at.endswith(".instructions.md")

    def advice_on_repeat(self, copies: list[Item]) -> str:
        imported = [item for item in copies if item.chain]
        if not imported:
            return super().advice_on_repeat(copies)
        path, importer = imported[0].path, imported[0].chain[0]
        if len(imported) == len(copies):
            importers = listed([item.chain[0] for item in imported], "and")
            return f"Copilot expands the imports of {importers} separately. Import it from one."
        if paths.basename(importer) != "CLAUDE.md":
            return f"Copilot reads {path} by itself. Remove the import if no other agent needs it."
        folder = paths.join(paths.parent(importer), ".claude")
        return (
            f"Copilot reads {path} by itself, and again through {importer}. Move {importer} to "
            f"{folder}/CLAUDE.md, which Claude reads and Copilot does not, and start each of its "
            f"imports with `../`, as in `@{paths.relative(path, folder)}`."
        )

    def why_skipped(self, path: str, document: Document) -> Iterator[str]:
        if cause := self._skills.skipped.get(document.path):
            yield f"Copilot CLI passes over it: {cause}."
        yield from self.explain_identical_copy(document)


def _has_imports(item: Item) -> bool:
    if item.kind == "instructions":
        return paths.basename(item.found_at).lower() != _WITHOUT_IMPORTS
    return item.kind == "import"
