"""What Claude Code loads, and the text that it wraps around that."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.base import Agent, Model, RuleFormat
from contextcap.agents.claude.frontmatter import body_of, frontmatter_of
from contextcap.agents.claude.instructions import ClaudeInstructions, without_outside_imports
from contextcap.agents.claude.listing import (
    BUILT_IN_SKILLS,
    BUILT_IN_STYLE_TOKENS,
    BUILT_IN_SUBAGENT_TOKENS,
    ClaudeListing,
)
from contextcap.agents.claude.models import model_of, variable
from contextcap.agents.claude.plugins import (
    PLUGIN_FORMAT,
    Plugin,
    enabled_plugins,
    plugins_from_elsewhere,
)
from contextcap.agents.claude.settings import (
    MCP_DESCRIPTION_LIMIT,
    MCP_FORMAT,
    NAMESPACES,
    SETTINGS_FILES,
    UNREAD_FILES,
    ClaudePolicy,
    Settings,
    hooks_in,
    is_excluded,
    merged,
    read_settings,
    settings_files,
)
from contextcap.agents.claude.skills import ClaudeSkills
from contextcap.agents.claude.subagents import MainAgent, subagent_items, subagents_in
from contextcap.agents.claude.triggers import ClaudeTriggers
from contextcap.agents.mcp.conventions import Server
from contextcap.agents.model import STARTUP, Item, Load, Overhead, absolute, distinct
from contextcap.agents.notes import Overridden, StartupHook
from contextcap.agents.skills import PLUGIN_MANIFEST
from contextcap.config import Config, Limit
from contextcap.documents import Document, Library
from contextcap.documents.data import setting, strings
from contextcap.repo import paths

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
    "touched_file_characters": Limit(
        150_000,
        "Of a rule or nested file that a touch brings in. Default: 5% of the window, which is "
        "150000 with the default model and 40000 with a 200,000-token window.",
    ),
    "outside_imports": Limit(
        0, "1 counts imports from outside the launch directory, as once a user allows them.", 0
    ),
    "mcp_description_characters": MCP_DESCRIPTION_LIMIT,
}

# Framing, in tokens, as measured in 2.1.358.
_FILES_PREAMBLE = 44
_FILE_HEADING = 13
"""Without the path."""
_SERVERS_PREAMBLE = 21
_SERVER_HEADING = 4
_OUTPUT_STYLE = 27
_LANGUAGE = 101
_RUN_BEFORE_COMMIT = 20
"""A sentence that it adds for a skill with one of the following names."""
_SKILLS_RUN_BEFORE_COMMIT = ("verify", "simplify")


class _LayerKey(NamedTuple):
    falls_back: bool
    """Whether AGENTS.md stands in for CLAUDE.md."""
    settings_files: tuple[str, ...]
    home: str | None
    """The launch directory, if it has plugins or a main agent. Those below inherit neither."""


class Session(NamedTuple):
    """What is settled when Claude starts in one launch directory."""

    key: _LayerKey
    settings: Settings
    plugins: list[Plugin]
    main_agent: MainAgent | None


class Claude(Agent):
    name = "claude"
    title = "Claude"
    settings_files = SETTINGS_FILES
    unread_files = UNREAD_FILES
    namespaces = NAMESPACES
    own_files = ("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md", ".mcp.json")
    looks_for = "CLAUDE.md or else AGENTS.md, and .claude/{rules,skills,commands,agents,workflows}/"
    overhead = Overhead(10_930, "2.1.358", "claude-opus-5-6")
    main_file = "CLAUDE.md"
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md")
    settings_folders = (".claude",)
    limits = _LIMITS
    follows_imports = True
    has_claude_tokenizer = True
    rule_format = RuleFormat(".claude/rules/{}.md", 'paths: "{}"', "paths")
    skill_folder = ".claude/skills"
    finds_nested_skills = True
    plugin_format = PLUGIN_FORMAT
    prices_collections = True
    mcp_formats = (MCP_FORMAT,)
    mcp_policy = ClaudePolicy
    trigger_type = ClaudeTriggers

    def __init__(self, library: Library, config: Config, settings_folders: frozenset[str]) -> None:
        super().__init__(library, config, settings_folders)
        self._instructions = ClaudeInstructions(self)
        self._listing = ClaudeListing(self)
        self._skills = ClaudeSkills(self, self._listing)
        self._sessions: dict[str, Session] = {}

    @cached_property
    def _settings(self) -> dict[str, Settings]:
        return read_settings(self.finder)

    def text_sent(self, document: Document) -> str:
        text = document.body_without_comments
        if frontmatter_of(document).length != document.frontmatter.length:
            text = body_of(document)
        return "" if text.isspace() else text

    def framing(self, items: list[Item], launch: str) -> int:
        main = self._session(launch).main_agent
        if main:
            items = [item for item in items if item not in main.items]
        tokens = _framing_around_files(items, self.library.count)
        tokens += _framing_around_servers(items)
        tokens += _framing_from_settings(items, self.settings(launch))
        tokens += _framing_from_names(items, self._listing)
        return max(tokens, 0) + (main.framing if main else 0)

    def startup_hooks(self, launch: str) -> Iterator[StartupHook]:
        session = self._session(launch)
        if session.settings.get("disableAllHooks") is True:
            return
        for path in session.key.settings_files:
            yield from hooks_in(self.finder, path, self._settings[path])
        for plugin in session.plugins:
            yield from plugin.hooks
        if session.main_agent:
            yield from session.main_agent.hooks()

    def plugin_servers(self, launch: str) -> list[Server]:
        return [server for plugin in self._session(launch).plugins for server in plugin.servers]

    def load(self, launch: str) -> Load:
        load, session = super().load(launch), self._session(launch)
        for name in plugins_from_elsewhere(session.settings, session.plugins):
            for path in session.key.settings_files:
                if setting(self._settings[path], "enabledPlugins", name):
                    load.unmeasured_plugins[name] = path
        if session.main_agent:  # A snapshot has no servers that a subagent defines.
            load.unmeasured_servers += session.main_agent.servers()
        return load

    def model(self, launch: str) -> Model:
        return model_of(self.config, self.settings(launch))

    def strict_files(self) -> tuple[str, ...]:
        return ("CLAUDE.md", ".claude/CLAUDE.md")

    def directories(self) -> set[str]:
        found = self.finder.directories_with("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md")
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

    def layer_key(self, launch: str) -> _LayerKey:
        return self._session(launch).key

    def settings(self, launch: str) -> Settings:
        return self._session(launch).settings

    def _session(self, launch: str) -> Session:
        if launch not in self._sessions:
            self._sessions[launch] = self.new_session(launch)
        return self._sessions[launch]

    def new_session(self, launch: str) -> Session:
        files = tuple(path for path in settings_files(launch) if path in self._settings)
        settings = merged([self._settings[path] for path in files])
        if model := variable(settings, "ANTHROPIC_MODEL"):
            settings["model"] = model
        plugins = enabled_plugins(self.finder, launch, settings)
        return self.session_with(launch, files, settings, plugins)

    def session_with(
        self, launch: str, files: tuple[str, ...], settings: Settings, plugins: list[Plugin]
    ) -> Session:
        """`settings` come from `files`. The plugins may add to them."""
        for plugin in plugins:
            if plugin.agent:
                settings.setdefault("agent", plugin.agent)
            for style in plugin.output_styles:
                if frontmatter_of(style.document).is_on("force-for-plugin"):
                    settings["outputStyle"] = style.name
        main = self._main_agent(launch, settings, plugins)
        if main:
            settings["model"] = main.model
        falls_back = not any(map(self._own_files_in, paths.lineage(launch)))
        home = launch if plugins or main else None
        return Session(_LayerKey(falls_back, files, home), settings, plugins, main)

    def _main_agent(
        self, launch: str, settings: Settings, plugins: list[Plugin]
    ) -> MainAgent | None:
        chosen = settings.get("agent")
        if not chosen:
            return None
        # The nearest directory wins a name. A plugin's subagent may be named without its prefix.
        subagents = [subagent for plugin in plugins for subagent in plugin.subagents]
        for directory in paths.lineage(launch):
            subagents += subagents_in(self.finder, directory)
        for subagent in reversed(subagents):
            if chosen in (subagent.name, subagent.name.partition(":")[2]):
                return MainAgent(self, subagent, launch, settings)
        return None

    def items_in(self, directory: str, launch: str) -> Iterator[Item]:
        session = self._session(launch)
        settings = session.settings
        names = list(_OWN_FILES)
        if session.key.falls_back and not self._own_files_in(directory):
            names += FALLBACK_FILES
        yield from self._instructions.items_in(directory, names, settings)
        yield from self._instructions.output_style(directory, settings)
        offered = list(self._skills.items_in(directory, settings))
        subagents = subagents_in(self.finder, directory)
        offered += subagent_items(self, self._listing, subagents, _denied(settings))
        yield from self.with_plugins(offered, directory, launch)

    def with_plugins(self, offered: list[Item], directory: str, launch: str) -> Iterator[Item]:
        """Adds the plugins' items to `offered`, and drops those whose tool is denied."""
        session = self._session(launch)
        settings = session.settings
        if directory == session.key.home:
            for plugin in session.plugins:
                offered += self.plugin_items(plugin, settings)
            if session.main_agent:
                yield from session.main_agent.items
        yield from _with_tools_allowed(offered, settings, session.main_agent)

    def plugin_items(self, plugin: Plugin, settings: Settings) -> Iterator[Item]:
        """What a plugin adds to a session. `combine` holds its listings to the budget."""
        yield from self._skills.of_plugin(plugin, settings)
        yield from subagent_items(self, self._listing, plugin.subagents, _denied(settings))
        for name, found_at, document, _ in plugin.output_styles:
            if name == settings.get("outputStyle"):
                yield self.item(found_at, document, "instructions", name)

    def combine(self, items: list[Item], launch: str) -> list[Item]:
        if not self.limit("outside_imports"):
            items = without_outside_imports(items, launch)
        return self._listing.fitted(distinct(items), launch, self.settings(launch))

    def why_lost(self, item: Item, launch: str) -> str | None:
        layers = [self.layer(directory, launch) for directory in paths.lineage(launch)]
        items = [one for layer in layers for one in layer.startup]
        kept = without_outside_imports(items, launch)
        is_withheld = item in items and all(one.path != item.path for one in kept)
        if is_withheld and not self.limit("outside_imports"):
            return "until the user approves imports from outside that directory"
        return None

    def overridden_files(self) -> Iterator[Overridden]:
        for directory in sorted(self.finder.directories_with("AGENTS.md")):
            shared = [path for path in self._own_files_in(directory) if ".local." not in path]
            if shared:  # The last is .claude/CLAUDE.md if there is one, which no other agent reads.
                yield Overridden(paths.join(directory, "AGENTS.md"), shared[-1])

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
        for folder in paths.lineage(directory):
            is_plugin = self.repository.is_file(paths.join(folder, PLUGIN_MANIFEST))
            if is_plugin and folder not in [one.folder for one in self._session(home).plugins]:
                yield f"It is part of the plugin in {folder}/, which is not enabled here."


def _framing_around_files(items: list[Item], count: Callable[[str], int]) -> int:
    # Claude leaves out an empty file. An item with a name, such as an output style, has no heading.
    files = [item for item in items if item.is_text and item.tokens and not item.name]
    if not files:
        return 0
    headings = [_FILE_HEADING + count(absolute(item.found_at)) for item in files]
    return _FILES_PREAMBLE + sum(headings)


def _framing_around_servers(items: list[Item]) -> int:
    instructing = [item for item in items if item.has_server_instructions]
    if not instructing:
        return 0
    return _SERVERS_PREAMBLE + _SERVER_HEADING * len(instructing)


def _framing_from_settings(items: list[Item], settings: Settings) -> int:
    tokens = BUILT_IN_STYLE_TOKENS.get(str(settings.get("outputStyle")), 0)
    if any(item.kind == "instructions" and item.name for item in items):
        tokens = _OUTPUT_STYLE
    if settings.get("language"):
        tokens += _LANGUAGE
    return tokens


def _framing_from_names(items: list[Item], listing: ClaudeListing) -> int:
    """Mostly negative: an entry takes the place of the built-in one with its name."""
    tokens = 0
    for item in items:
        if not item.is_listing:
            continue
        name = listing.entries[item].key
        if item.kind == "subagent-listing":
            tokens -= BUILT_IN_SUBAGENT_TOKENS.get(name, 0)
            continue
        if name in BUILT_IN_SKILLS:
            tokens -= BUILT_IN_SKILLS[name].tokens
        if name in _SKILLS_RUN_BEFORE_COMMIT:
            tokens += _RUN_BEFORE_COMMIT
    return tokens


def _denied(settings: Settings) -> list[str]:
    return strings(setting(settings, "permissions", "deny"))


def _with_tools_allowed(
    items: list[Item], settings: Settings, main: MainAgent | None
) -> Iterator[Item]:
    """Drops the listings whose tool is denied. A skill that a main agent opens with loads early."""
    denied = _denied(settings) + (main.denied if main else [])
    opening = main.opening.split()[:1] if main else []
    for item in items:
        if item.kind == "subagent-listing":
            if {"Agent", "Task"}.isdisjoint(denied) and (not main or main.may_call(item.name)):
                yield item
        elif item.is_listing:
            if "Skill" not in denied:
                yield item
        elif item.kind in ("skill", "command") and opening == [f"/{item.name}"]:
            yield item._replace(when=STARTUP, trigger="")
        else:
            yield item
