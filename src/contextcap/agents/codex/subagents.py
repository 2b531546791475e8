"""Codex's subagents, which it calls roles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.codex.settings import TYPES
from contextcap.agents.fields import LIST, meant_key, wrong_types
from contextcap.agents.model import STARTUP, Item
from contextcap.documents.data import MalformedData, mapping, parse_toml
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile
from contextcap.repo import paths

FOLDER = ".codex/agents"

_REQUIRED = ("name", "description", "developer_instructions")
_TYPES = TYPES | {"nickname_candidates": LIST}
_FOREIGN_KEYS = ("color", "reasoning_effort")
"""It rejects any key that it does not know. It knows too many to list, but not these."""
_TOKENS_FOR_A_FIXED_SETTING = 15
"""The sentence that tells of a role's own model, or of its effort."""
_BUILT_IN_ROLES = {"default": 9, "explorer": 205, "worker": 209}
"""In tokens. They are described once the repository has a role, unless it takes their name."""
_HEADING_TOKENS = 42


class _Role(NamedTuple):
    name: str
    description: str | None
    path: str
    """The file that has the description."""
    own_settings: dict[str, Any] | None
    """What its own file holds, if it has one."""


class Roles:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._by_directory: dict[str, dict[str, _Role]] = {}

    def items_in(self, directory: str) -> Iterator[Item]:
        """A role takes what it lacks from one of its name further up."""
        for name in self._defined_in(directory):
            above = (self._defined_in(home).get(name) for home in paths.lineage(directory)[::-1])
            layers = [layer for layer in above if layer]
            described = next((one for one in layers if one.description), None)
            files = (one.own_settings for one in layers if one.own_settings is not None)
            if described:
                yield self._entry(described, next(files, {}))

    def _entry(self, role: _Role, own_settings: dict[str, Any]) -> Item:
        # It stands in a JSON string, where a line break is two characters.
        text = f"{role.name}: {{\n{role.description}\n}}\n".replace("\n", "\\n")
        fixed = [key for key in ("model", "model_reasoning_effort") if key in own_settings]
        tokens = self._agent.library.count(text) + _TOKENS_FOR_A_FIXED_SETTING * len(fixed)
        path = self._agent.repository.resolve(role.path).path
        return Item(path, "subagent-listing", STARTUP, tokens, name=role.name)

    def _defined_in(self, directory: str) -> dict[str, _Role]:
        """Those that the config declares win over the files in the folder."""
        if directory not in self._by_directory:
            config = paths.join(directory, ".codex/config.toml")
            tables = self._tables(config)
            declared = [self._declared(config, name, table) for name, table in tables.items()]
            named = {_config_file(config, table) for table in tables.values()}
            roles: dict[str, _Role] = {}
            for role in filter(None, (*declared, *self._in_folder(directory, named))):
                roles.setdefault(role.name, role)
            self._by_directory[directory] = roles
        return self._by_directory[directory]

    def _tables(self, config: str) -> dict[str, dict[str, Any]]:
        if self._agent.config.is_excluded(config):
            return {}
        tables = mapping(self._agent.finder.settings(config).get("agents"))
        return {name: table for name, table in tables.items() if isinstance(table, dict)}

    def _declared(self, config: str, name: str, table: dict[str, Any]) -> _Role | None:
        """A role from the config. Its `config_file` overrides it, and drops it if unusable."""
        role = _Role(name, _text(table, "description"), config, None)
        if (path := _config_file(config, table)) is None:
            return role
        try:
            values = parse_toml(read_text(self._agent.repository, path))
        except (UnreadableFile, MalformedData):
            if path.endswith(".toml"):
                self._agent.finder.settings(path)  # Notes the fault.
            return None
        self._agent.finder.parsed.add(path)
        role = role._replace(name=_text(values, "name") or name, own_settings=values)
        if "description" not in values:
            return role
        description = _text(values, "description")
        return role._replace(description=description, path=path) if description else None

    def _in_folder(self, directory: str, named: set[str | None]) -> Iterator[_Role]:
        finder = self._agent.finder
        folder = paths.join(directory, FOLDER)
        for found_at, _ in finder.documents_under(folder, ".toml", (".md",)):
            if found_at in named or not (values := finder.settings(found_at)):
                continue
            if lacking := [key for key in _REQUIRED if not _text(values, key)]:
                advice = "A role needs a `name`, a `description` and `developer_instructions`."
                finder.skip(found_at, f"it has no `{lacking[0]}`", advice)
            elif clauses := _why_rejected(values):
                finder.skip(found_at, "; ".join(clauses), "Correct or remove it.")
            else:
                yield _Role(values["name"].strip(), _text(values, "description"), found_at, values)


def _why_rejected(values: dict[str, Any]) -> list[str]:
    unknown = [key for key in values if key in _FOREIGN_KEYS or meant_key(key, _TYPES)]
    return [*(f"`{key}` is no setting" for key in unknown), *wrong_types(values, _TYPES).values()]


def framing(items: list[Item]) -> int:
    names = {item.name for item in items if item.kind == "subagent-listing"}
    if not names:
        return 0
    return _HEADING_TOKENS + sum(n for name, n in _BUILT_IN_ROLES.items() if name not in names)


def _config_file(config: str, table: dict[str, Any]) -> str | None:
    """The path of a role's own file. None if it has none, or one outside the repository."""
    written = _text(table, "config_file")
    if written is None or written.startswith("~"):
        return None
    return paths.follow(paths.parent(config), written)


def _text(values: dict[str, Any], key: str) -> str | None:
    value = values.get(key)
    return (value.strip() or None) if isinstance(value, str) else None
