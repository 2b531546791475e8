"""Finds the plugins that a repository publishes, and reads what their manifests point to."""

from collections.abc import Iterator, Mapping
from itertools import product
from types import MappingProxyType
from typing import Any, NamedTuple

from contextcap.agents.finder import FileFinder
from contextcap.agents.notes import Fault, MissingPath
from contextcap.documents.data import mappings, setting, strings
from contextcap.documents.library import read_text
from contextcap.repo import paths
from contextcap.repo.sources import MISSING

Table = Mapping[str, Any]

PATH_FIELDS = ("skills", "commands", "agents", "workflows", "outputStyles", "hooks", "mcpServers")

CLAUDE_MARKETPLACE = ".claude-plugin/marketplace.json"
_MANIFEST_FOLDERS = (
    ".claude-plugin",
    ".codex-plugin",
    ".cursor-plugin",
    ".plugin",
    ".github/plugin",
)


class PluginFormat(NamedTuple):
    """How a repository offers a plugin to one agent."""

    own_manifests: tuple[str, ...]
    """Each shows that its folder is a plugin for this agent."""
    marketplace: str | None = None
    manifests: tuple[str, ...] = ()
    """All that it reads, if there are more than its own. The first that a folder has wins."""
    path_fields: tuple[str, ...] = PATH_FIELDS


class Published(NamedTuple):
    """A plugin, as one agent would install it."""

    name: str
    folder: str
    manifest_path: str | None = None
    manifest: Table = MappingProxyType({})
    marketplace_path: str | None = None
    marketplace: str = ""
    """The name of the marketplace that lists it."""
    entry: Table = MappingProxyType({})
    """What that marketplace says of it."""
    is_partial: bool = False
    """Whether it names parts that are built later, or lie in a submodule."""

    @property
    def is_collection(self) -> bool:
        """A bare folder of skills, which people copy in among their own."""
        return self.manifest_path is None and self.marketplace_path is None

    @property
    def holds_marketplace(self) -> bool:
        path = self.marketplace_path
        return path is not None and self.folder == paths.home(path)


def find_plugins(finder: FileFinder, format: PluginFormat) -> list[Published]:
    """Those that a marketplace lists, and then those that only have a manifest."""
    plugins: dict[tuple[str, str], Published] = {}
    if format.marketplace:
        for home in sorted(finder.directories_with(format.marketplace)):
            for plugin in listed_plugins(finder, format, home):
                # Entries for the same files are one plugin, often under its former names too.
                key = (plugin.folder, repr([plugin.entry.get(field) for field in PATH_FIELDS]))
                if key not in plugins or plugin.name == _name_in(plugin.manifest):
                    plugins[key] = plugin
    listed = {folder for folder, _ in plugins}
    for folder in sorted(finder.directories_with(*format.own_manifests) - listed):
        # One in .claude/ or the like is there for the repository's own sessions.
        if paths.home(paths.join(folder, "plugin.json")) == folder:
            plugin = plugin_in(finder, format, folder)
            plugins[folder, plugin.name] = plugin
    return [_with_parts_checked(finder, format, plugin) for plugin in plugins.values()]


def plugin_in(finder: FileFinder, format: PluginFormat, folder: str) -> Published:
    name = "plugin" if folder == paths.ROOT else paths.basename(folder)
    for manifest_name in format.manifests or format.own_manifests:
        path = paths.join(folder, manifest_name)
        if finder.repository.is_file(path):
            manifest = read_manifest(finder, path)
            return Published(_name_in(manifest) or name, folder, path, manifest)
    return Published(name, folder)


def read_manifest(finder: FileFinder, path: str) -> dict[str, Any]:
    """Agents take an empty file for settings, but not for a manifest."""
    manifest = finder.settings(path, is_strict_json=True)
    if not manifest and path in finder.parsed and not read_text(finder.repository, path).strip():
        finder.fault(Fault(path, "malformed", "is empty", advice="Fill it in, or delete it."))
    return manifest


def listed_plugins(finder: FileFinder, format: PluginFormat, home: str) -> Iterator[Published]:
    """Those entries of the marketplace in `home` whose files are in this repository."""
    path = paths.join(home, format.marketplace or "")
    marketplace = finder.settings(path, is_strict_json=True)
    if path in finder.parsed and not isinstance(marketplace.get("plugins"), list):
        advice = "Add one or delete the file: an agent refuses to add this marketplace."
        finder.fault(Fault(path, "malformed", "has no list of `plugins`", advice=advice))
    for entry, written, folder in _local_entries(marketplace, home):
        name = _name_in(entry)
        if not name or finder.config.is_excluded(folder):
            continue
        if finder.repository.is_folder(folder):
            yield plugin_in(finder, format, folder)._replace(
                name=name, marketplace_path=path, marketplace=_name_in(marketplace), entry=entry
            )
        elif not (finder.leads_somewhere(folder) or _may_exist_elsewhere(finder, folder)):
            _note_missing(finder, MissingPath(path, 1, folder, "source", name), written)


def is_in_plugin(finder: FileFinder, directory: str) -> bool:
    """Whether it is a plugin's folder, or lies in one. A plugin at the root holds only the root."""
    lineage = paths.lineage(directory)
    folders = lineage[1:] or [paths.ROOT]
    for folder, name in product(folders, _MANIFEST_FOLDERS):
        if finder.repository.is_file(paths.join(folder, f"{name}/plugin.json")):
            return True
    # One that a marketplace lists needs no manifest. Its faults are noted where it is priced.
    quiet = FileFinder(finder.library, finder.config)
    for home in lineage:
        marketplace = quiet.settings(paths.join(home, CLAUDE_MARKETPLACE))
        if any(folder in folders for _, _, folder in _local_entries(marketplace, home)):
            return True
    return False


def places_in(folder: str, value: Any) -> list[str]:
    """The paths in a field of a manifest, less those that leave the plugin."""
    places = [paths.follow(folder, written) for written in strings(value)]
    return [place for place in places if place and paths.is_within(place, folder)]


def configs_of(
    finder: FileFinder, plugin: Published, field: str, *defaults: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The hooks or servers in the default files, and in or behind this field, with their files."""
    files = [paths.join(plugin.folder, default) for default in defaults]
    for path, table in _declarations(plugin):
        value = table.get(field)
        files += places_in(plugin.folder, value)
        for inline in value if isinstance(value, list) else [value]:
            if isinstance(inline, dict):
                yield path, inline
    for path in dict.fromkeys(files):
        if path.endswith(".json") and finder.repository.is_file(path):
            config = finder.settings(path, is_strict_json=True)
            if isinstance(config.get(field, config), dict):
                yield path, config.get(field, config)


def _declarations(plugin: Published) -> Iterator[tuple[str, Table]]:
    if plugin.manifest_path:
        yield plugin.manifest_path, plugin.manifest
    if plugin.marketplace_path:
        yield plugin.marketplace_path, plugin.entry


def _name_in(table: Any) -> str:
    name = setting(table, "name")
    return name.strip() if isinstance(name, str) else ""


def _local_entries(marketplace: Table, home: str) -> Iterator[tuple[Table, str, str]]:
    """Each entry whose source is a path, with that path as written and its folder."""
    plugin_root = "".join(strings(setting(marketplace, "metadata", "pluginRoot")))
    for entry in mappings(marketplace.get("plugins")):
        written = entry.get("source")
        if setting(written, "source") == "local":
            written = setting(written, "path")
        if not isinstance(written, str) or not written or ":" in written:
            continue
        start = home if written.startswith(".") else paths.follow(home, plugin_root or ".")
        if start and (folder := paths.follow(start, written)):
            yield entry, written, folder


def _with_parts_checked(finder: FileFinder, format: PluginFormat, plugin: Published) -> Published:
    for path, table in _declarations(plugin):
        for field in format.path_fields:
            for written in strings(table.get(field)):
                is_plain = ":" not in written and not set("*$") & set(written)
                target = paths.follow(plugin.folder, written) if is_plain else None
                if target is None or finder.leads_somewhere(target):
                    continue
                if _may_exist_elsewhere(finder, target):
                    plugin = plugin._replace(is_partial=True)
                elif not _is_boilerplate(finder, plugin.folder, target):
                    _note_missing(finder, MissingPath(path, 1, target, field, plugin.name), written)
    return plugin


def _is_boilerplate(finder: FileFinder, folder: str, target: str) -> bool:
    """The default `./skills`, in a plugin of commands or subagents that has no skill to lose."""
    if target != paths.join(folder, "skills"):
        return False
    if any(paths.is_within(path, folder) for path in finder.repository.named("SKILL.md")):
        return False
    return any(
        finder.repository.is_folder(paths.join(folder, one)) for one in ("commands", "agents")
    )


def _may_exist_elsewhere(finder: FileFinder, target: str) -> bool:
    """What Git ignores may be built before the plugin is published. A link has its own finding."""
    resolved = finder.repository.resolve(target)
    if resolved.kind != MISSING or resolved.link:
        return True
    return any(map(finder.library.is_ignored, (target, f"{target}/SKILL.md")))


def _note_missing(finder: FileFinder, note: MissingPath, written: str) -> None:
    finder.notes.missing_paths[note._replace(line=finder.line_of(note.path, f'"{written}"'))] = None
