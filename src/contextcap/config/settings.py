"""The validated settings, their defaults, and the values that apply to one path."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from contextcap.repo import globs, paths

DEFAULT_CONTEXT_WINDOW = 200_000
HEALTHY, BORDERLINE, OVERSIZED = STATUSES = ("healthy", "borderline", "oversized")

FILE_DEFAULTS: dict[str, Any] = {
    "budgets": {
        "startup": {"warn": 12_000, "fail": 25_000},
        "file": {"warn": 3_000, "fail": 6_000},
        "on_demand": {},
        "trigger": {"warn": 12_000},
        "plugin": {"warn": 2_000},
        "mcp_server": {"warn": 10_000},
        "run": {"warn": 120_000},
        "tool_result": {"warn": 10_000},
        "handoff": {"warn": 2_000},
    },
    "max_lines": 200,
    "max_skill_lines": 500,
    "max_line_length": 1_000,
    "rules": {},
}


class Budget(NamedTuple):
    warn: int
    fail: int | None = None

    def status(self, tokens: int) -> str:
        """Reaching a limit exactly passes."""
        if self.fail is not None and tokens > self.fail:
            return OVERSIZED
        return BORDERLINE if tokens > self.warn else HEALTHY

    def level_passed(self, tokens: int) -> tuple[str, int]:
        """The key and value of the limit that matters for this many tokens."""
        if self.fail is not None and tokens > self.fail:
            return "fail", self.fail
        return "warn", self.warn


class FileSettings(NamedTuple):
    """What `overrides` can change."""

    startup: Budget
    file: Budget
    on_demand: Budget
    trigger: Budget
    plugin: Budget
    mcp_server: Budget
    run: Budget
    tool_result: Budget
    handoff: Budget
    max_lines: int
    max_skill_lines: int
    max_line_length: int
    rules: dict[str, str]


class Layer(NamedTuple):
    """One config file."""

    name: str
    values: dict[str, Any]

    @property
    def extends(self) -> list[str]:
        named = self.values.get("extends", [])
        return [named] if isinstance(named, str) else list(named)


class Config:
    def __init__(
        self,
        values: Mapping[str, Any] | None = None,
        path: str | None = None,
        is_chosen: bool = False,
        layers: Sequence[Layer] = (),
    ) -> None:
        """`values` are valid. `path` is their file, and `is_chosen` says that --config named it."""
        self.values = values = dict(values or {})
        self.path = path
        self.is_chosen = is_chosen
        self.layers = layers
        """The files that `values` are merged from. Later ones win."""
        self.flags: dict[str, Any] = {}
        """The values that flags set, which win over the files."""
        self.tokenizer: str = values.get("tokenizer", "cl100k_base")
        self.agents: list[str] = values.get("agents", [])
        self.exclude: list[str] = values.get("exclude", [])
        self.min_duplicate_tokens = int(values.get("min_duplicate_tokens", 40))
        self.min_procedure_tokens = int(values.get("min_procedure_tokens", 25))
        self.max_growth: int | str | None = values.get("max_growth")
        self.baseline_slack: int | str | None = values.get("baseline_slack")
        self.context_window = int(values.get("context_window", DEFAULT_CONTEXT_WINDOW))
        self.mcp_schemas: str = values.get("mcp", {}).get("schemas", "auto")
        self.overrides: list[dict[str, Any]] = values.get("overrides", [])
        self.defaults = _file_settings([values])
        self._by_path: dict[str, FileSettings] = {}

    def replace(self, **values: Any) -> "Config":
        config = Config(self.values | values, self.path, self.is_chosen, self.layers)
        config.flags = self.flags | values
        return config

    def limit(self, agent: str, name: str, default: int) -> int:
        return int(self.values.get("limits", {}).get(agent, {}).get(name, default))

    def sets_limit(self, agent: str, name: str) -> bool:
        return name in self.values.get("limits", {}).get(agent, {})

    def is_excluded(self, path: str) -> bool:
        return bool(self.exclude) and _matches(self.exclude, path)

    def for_path(self, path: str) -> FileSettings:
        if path not in self._by_path:
            matching = [entry for entry in self.overrides if _matches(entry["files"], path)]
            settings = _file_settings([self.values, *matching]) if matching else self.defaults
            self._by_path[path] = settings
        return self._by_path[path]

    def for_directory(self, directory: str) -> FileSettings:
        """With its slash, a launch directory matches `pkg/**` as well as `pkg`."""
        return self.for_path(directory if directory == paths.ROOT else f"{directory}/")

    def where(self, key: str) -> str:
        """Tells the user where a setting goes."""
        if self.path and paths.basename(self.path) == "pyproject.toml":
            return f"`{key}` under [tool.contextcap] in {self.path}"
        return f"`{key}` in {self.path or '.contextcap.yaml'}"


class Limit(NamedTuple):
    """One of an agent's own limits, which the config can set for another version."""

    default: int | Callable[[Config], int]
    description: str = ""
    """For the schema. It must state the default where that is a function."""
    minimum: int = 1

    def default_for(self, config: Config) -> int:
        if callable(self.default):
            return self.default(config)
        return self.default

    def schema(self) -> dict[str, Any]:
        description = self.description
        if not callable(self.default) and "Default" not in description:
            description = f"{description} Default: {self.default}.".lstrip()
        return {"description": description, "type": "integer", "minimum": self.minimum}


def _matches(patterns: list[str], path: str) -> bool:
    """A pattern that names a folder covers everything in it."""
    patterns = [pattern.strip("/") for pattern in patterns]
    return any(globs.matches(part, patterns) for part in paths.lineage(path)[1:] or [path])


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        if isinstance(value, dict):
            value = merged(base.get(key, {}), value)
        result[key] = value
    return result


def _file_settings(layers: list[dict[str, Any]]) -> FileSettings:
    values = FILE_DEFAULTS
    for layer in layers:
        values = merged(values, layer)
    budgets = values["budgets"]
    return FileSettings(
        startup=Budget(**budgets["startup"]),
        file=Budget(**budgets["file"]),
        on_demand=Budget(**{"warn": budgets["file"]["fail"]} | budgets["on_demand"]),
        trigger=Budget(**budgets["trigger"]),
        plugin=Budget(**budgets["plugin"]),
        mcp_server=Budget(**budgets["mcp_server"]),
        run=Budget(**budgets["run"]),
        tool_result=Budget(**budgets["tool_result"]),
        handoff=Budget(**budgets["handoff"]),
        max_lines=values["max_lines"],
        max_skill_lines=values["max_skill_lines"],
        max_line_length=values["max_line_length"],
        rules={rule: severity or "off" for rule, severity in values["rules"].items()},
    )
