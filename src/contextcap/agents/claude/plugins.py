"""Claude Code's plugins: which are enabled in a repository, and what each one holds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents.claude.frontmatter import frontmatter_of
from contextcap.agents.claude.settings import MCP_FORMAT, Settings, hooks_in
from contextcap.agents.finder import FileFinder
from contextcap.agents.manifests import (
    CLAUDE_MARKETPLACE,
    PATH_FIELDS,
    PluginFormat,
    Published,
    Table,
    configs_of,
    listed_plugins,
    places_in,
    plugin_in,
    read_manifest,
)
from contextcap.agents.mcp.conventions import Server
from contextcap.agents.mcp.servers import servers_of_plugin
from contextcap.agents.notes import StartupHook
from contextcap.agents.skills import PLUGIN_MANIFEST, SKILL_FILE, find_skills, skill_directly_in
from contextcap.documents import Document
from contextcap.documents.data import mapping, setting, strings
from contextcap.repo import paths

_SKILLS_FOLDER_MARKET = "skills-dir"
_PARTS = ("skills", "commands", "agents", "hooks", "outputStyles")
PLUGIN_FORMAT = PluginFormat((PLUGIN_MANIFEST,), CLAUDE_MARKETPLACE)


class Component(NamedTuple):
    """A skill, command, subagent or output style."""

    name: str
    """With the plugin's name in front, as in `kit:review`."""
    found_at: str
    document: Document
    description: str = ""
    """From the manifest. It wins over the file's own."""


class Plugin(NamedTuple):
    name: str
    id: str
    """As `enabledPlugins` has it: `kit@marketplace`."""
    folder: str
    manifest: Settings
    skills: list[Component]
    commands: list[Component]
    subagents: list[Component]
    output_styles: list[Component]
    workflows: list[tuple[str, Document]]
    hooks: list[StartupHook]
    servers: list[Server]
    agent: str
    """The subagent that it makes the main one, if any."""


def enabled_plugins(finder: FileFinder, launch: str, settings: Settings) -> list[Plugin]:
    by_name: dict[str, Plugin] = {}
    for plugin in (
        *_from_marketplaces(finder, launch, settings),
        *_from_skills_folder(finder, launch, settings),
    ):
        by_name.setdefault(plugin.name, plugin)
    return [plugin for plugin in by_name.values() if _dependencies(plugin) <= by_name.keys()]


def plugins_from_elsewhere(settings: Settings, own: list[Plugin]) -> list[str]:
    """The enabled plugins whose files the repository does not have."""
    enabled = settings.get("enabledPlugins", {})
    local = {plugin.id for plugin in own}
    return [
        name
        for name, is_on in enabled.items()
        if is_on and name not in local and name.partition("@")[2] != _SKILLS_FOLDER_MARKET
    ]


def read_plugin(finder: FileFinder, published: Published) -> Plugin | None:
    """None if Claude rejects it. With a marketplace's entry, it needs no manifest of its own."""
    path = published.manifest_path or published.marketplace_path or ""
    if published.manifest_path:  # A marketplace with a fault would have listed no plugin.
        read_manifest(finder, path)  # Notes the fault, if it has one.
    if any(fault.path == path for fault in finder.notes.faults):
        return None
    entry = published.entry
    manifest = {**entry, **published.manifest}
    if cause := _why_rejected(manifest):
        finder.skip(path, cause, "Correct it, or nothing in the plugin loads.")
        return None
    is_defined_twice = published.manifest_path and any(part in entry for part in _PARTS)
    if is_defined_twice and entry.get("strict") is False:
        cause = "its marketplace entry has `strict: false` and lists parts, so the two conflict"
        finder.skip(path, cause, "Remove `strict: false`, or nothing in the plugin loads.")
        return None
    return _PluginReader(finder, published, manifest).plugin()


def commands_among(files: list[tuple[str, str, Document]]) -> Iterator[tuple[str, str, Document]]:
    """Turns each path within a folder of commands into a name, as in `git:commit`."""
    every_path = {found_at for _, found_at, _ in files}
    for path, found_at, document in files:
        skill_file = paths.join(paths.parent(found_at), SKILL_FILE)
        # Beside a SKILL.md, the other files are that skill's own.
        if found_at == skill_file or skill_file not in every_path:
            yield command_name(path), found_at, document


def command_name(path_in_folder: str) -> str:
    return path_in_folder.removesuffix(f"/{SKILL_FILE}").removesuffix(".md").replace("/", ":")


def _why_rejected(manifest: Settings) -> str | None:
    name = manifest.get("name")
    if not isinstance(name, str) or not re.fullmatch(r"[^\s:/]+", name):
        return "a plugin needs a `name` with no space, colon or slash"
    if not isinstance(manifest.get("version", ""), str):
        return "its `version` is not text"
    for field in PATH_FIELDS:
        value = manifest.get(field, [])
        if not isinstance(value, str | list | dict):
            return f"its `{field}` is not a path or a list of paths"
        for written in strings(value):
            if written != "." and not written.startswith(("./", "https://")):
                return f"a path in `{field}` does not start with ./"
            if field == "agents" and not written.endswith(".md"):
                return "`agents` takes Markdown files, and no folders"
    return None


class _PluginReader:
    def __init__(self, finder: FileFinder, published: Published, manifest: Settings) -> None:
        self._finder = finder
        self._published = published
        self._folder = published.folder
        self._manifest = manifest
        self._declared_in = published.manifest_path or published.marketplace_path
        self._name: str = manifest["name"]

    def plugin(self) -> Plugin:
        settings = self._json("settings.json") or self._manifest.get("settings")
        agent = setting(settings, "agent")
        return Plugin(
            self._name,
            f"{self._published.name}@{self._published.marketplace or _SKILLS_FOLDER_MARKET}",
            self._folder,
            self._manifest,
            skills=list(self._skills()),
            commands=[*self._commands(), *self._declared_commands()],
            subagents=list(self._named_by_frontmatter("agents", "agents")),
            output_styles=list(self._named_by_frontmatter("outputStyles", "output-styles")),
            workflows=list(self._workflows()),
            hooks=list(self._hooks()),
            servers=self._servers(),
            agent=agent if isinstance(agent, str) else "",
        )

    def _json(self, name: str) -> Settings:
        return self._finder.settings(paths.join(self._folder, name), is_strict_json=True)

    def _inside(self, table: Table, field: str, default: str | None = None) -> list[str]:
        return places_in(self._folder, table.get(field, default))

    def _places(self, field: str, default: str) -> list[str]:
        """The manifest's field replaces the default folder, and the entry's adds to either."""
        own = self._inside(self._published.manifest, field, default)
        return own + self._inside(self._published.entry, field)

    def _files(self, field: str, default: str, suffix: str) -> Iterator[tuple[str, str, Document]]:
        """Each file's path within the manifest's folder, its full path, and its document."""
        files: dict[str, tuple[str, str, Document]] = {}
        for place in self._places(field, default):
            for found_at, document in self._finder.documents_at(place, suffix):
                folder = paths.parent(place) if found_at == place else place
                name = paths.relative(found_at, folder)
                files.setdefault(document.path, (name, found_at, document))
        return iter(files.values())

    def _skills(self) -> Iterator[Component]:
        """Unlike the other fields, `skills` adds to the default folder."""
        published = self._published
        chosen = self._inside(published.entry, "skills")
        own = self._inside(published.manifest, "skills")
        places = [paths.join(self._folder, "skills"), *own, *chosen]
        # The plugins in a marketplace's own folder share its skills, and each entry picks some.
        if published.holds_marketplace and any(map(self._finder.repository.exists, chosen)):
            places = [*own, *chosen]
        has_folder = any(map(self._finder.repository.exists, places))
        if not has_folder and skill_directly_in(self._finder, self._folder):
            places = [self._folder]
        seen = set()
        for place in places:
            finder = self._finder
            # Where the author picks from a folder, what is left in it is not lost by mistake.
            if any(other != place and paths.is_within(other, place) for other in places):
                finder = FileFinder(finder.library, finder.config)
            alone = skill_directly_in(finder, place)
            for skill in alone or find_skills(finder, place):
                name = skill.folder_name
                if alone:
                    name = frontmatter_of(skill.document).text("name") or name
                name = re.sub(r"[^A-Za-z0-9_-]", "-", name.removeprefix(f"{self._name}:"))
                if skill.document.path not in seen:
                    seen.add(skill.document.path)
                    yield Component(f"{self._name}:{name}", *skill)

    def _commands(self) -> Iterator[Component]:
        files = list(self._files("commands", "commands", ".md"))
        for name, found_at, document in commands_among(files):
            yield Component(f"{self._name}:{name}", found_at, document)

    def _declared_commands(self) -> Iterator[Component]:
        """`commands` can also map names to a `source`, or to `content` in the manifest itself."""
        for name, command in mapping(self._manifest.get("commands")).items():
            description = "".join(strings(setting(command, "description")))
            sources = places_in(self._folder, setting(command, "source"))
            for place in sources or filter(None, [self._declared_in]):
                if document := self._finder.open(place):
                    yield Component(f"{self._name}:{name}", place, document, description)

    def _named_by_frontmatter(self, field: str, default: str) -> Iterator[Component]:
        for path, found_at, document in self._files(field, default, ".md"):
            *folders, stem = path.removesuffix(".md").split("/")
            name = ":".join([self._name, *folders, frontmatter_of(document).text("name") or stem])
            yield Component(name, found_at, document)

    def _workflows(self) -> Iterator[tuple[str, Document]]:
        for path, found_at, document in self._files("workflows", "workflows", ".js"):
            if "/" not in path:
                yield found_at, document

    def _hooks(self) -> Iterator[StartupHook]:
        for path, hooks in configs_of(self._finder, self._published, "hooks", "hooks/hooks.json"):
            yield from hooks_in(self._finder, path, {"hooks": hooks})

    def _servers(self) -> list[Server]:
        configs = configs_of(self._finder, self._published, "mcpServers", MCP_FORMAT.file)
        prefix = f"plugin:{self._name}:"
        return servers_of_plugin(self._finder, MCP_FORMAT, self._folder, configs, prefix)


def _dependencies(plugin: Plugin) -> set[str]:
    """The plugins that it needs. One from another marketplace is taken to be installed."""
    return {name for name in strings(plugin.manifest.get("dependencies")) if "@" not in name}


def _from_skills_folder(finder: FileFinder, launch: str, settings: Settings) -> Iterator[Plugin]:
    """Plugins in .claude/skills/. Unlike skills, those of the directories above do not load."""
    skills = paths.join(launch, ".claude/skills")
    if not finder.repository.is_folder(skills):
        return
    for folder in finder.repository.children(skills):
        manifest = paths.join(folder, PLUGIN_MANIFEST)
        if not finder.repository.is_file(manifest) or finder.config.is_excluded(manifest):
            continue
        if plugin := read_plugin(finder, plugin_in(finder, PLUGIN_FORMAT, folder)):
            chosen = setting(settings, "enabledPlugins", plugin.id)
            if chosen or (chosen is None and plugin.manifest.get("defaultEnabled") is not False):
                # A SKILL.md at the top loads as an ordinary skill.
                top = paths.join(folder, SKILL_FILE)
                yield plugin._replace(skills=[one for one in plugin.skills if one.found_at != top])


def _from_marketplaces(finder: FileFinder, launch: str, settings: Settings) -> Iterator[Plugin]:
    """From a marketplace in the repository. The first session installs them for the later ones."""
    for market, known in mapping(settings.get("extraKnownMarketplaces")).items():
        source = setting(known, "source")
        written = setting(source, "path")
        if setting(source, "source") not in ("directory", "file") or not isinstance(written, str):
            continue
        home = paths.follow(launch, written.removesuffix(CLAUDE_MARKETPLACE))
        if home is None:
            continue
        for published in listed_plugins(finder, PLUGIN_FORMAT, home):
            is_on = setting(settings, "enabledPlugins", f"{published.name}@{market}")
            if is_on and (plugin := read_plugin(finder, published._replace(marketplace=market))):
                yield plugin
