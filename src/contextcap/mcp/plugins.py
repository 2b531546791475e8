"""Tells an MCP config that ships in a plugin from one that this repository's agents load."""

from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile
from contextcap.repository import Repository, paths
from contextcap.text.data_files import MalformedData, parse_settings_json
from contextcap.text.settings import setting

_PLUGIN_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin", ".plugin", ".github/plugin")
_MARKETPLACE = ".claude-plugin/marketplace.json"


def is_published(repository: Repository, directory: str, file: str) -> bool:
    """A plugin at the root ships only its `.mcp.json`."""
    if directory == paths.ROOT and file != ".mcp.json":
        return False
    lineage = paths.lineage(directory)
    possible_plugins = lineage[1:] or [paths.ROOT]
    if any(_has_manifest(repository, folder) for folder in possible_plugins):
        return True
    return any(_offered(repository, above).intersection(possible_plugins) for above in lineage)


def _has_manifest(repository: Repository, directory: str) -> bool:
    manifests = [paths.join(directory, f"{folder}/plugin.json") for folder in _PLUGIN_FOLDERS]
    return any(map(repository.is_file, manifests))


def _offered(repository: Repository, directory: str) -> set[str | None]:
    """The folders that a marketplace offers as plugins. They need no manifest of their own."""
    try:
        listing = read_text(repository, paths.join(directory, _MARKETPLACE))
        plugins = setting(parse_settings_json(listing), "plugins")
    except (UnreadableFile, MalformedData):
        return set()
    if not isinstance(plugins, list):
        return set()
    sources = [setting(plugin, "source") for plugin in plugins]
    return {paths.follow(directory, source) for source in sources if isinstance(source, str)}
