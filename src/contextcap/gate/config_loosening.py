"""What a change does to the config to make the gate easier to pass."""

from collections.abc import Iterator

from contextcap.agents.registry import AGENTS
from contextcap.config import CONFIG_FILE, Config, FileSettings
from contextcap.findings.model import SEVERITIES
from contextcap.findings.phrases import raised, some
from contextcap.findings.rule import Loosening
from contextcap.rules import RULES
from contextcap.survey import Survey
from contextcap.wording import listed

_STRICTEST_SEVERITY_FIRST = (*SEVERITIES, "off")
_STRICTEST_SCHEMAS_FIRST = ("upfront", "auto", "deferred")


def config_loosenings(before: Config, after: Config, survey: Survey) -> list[Loosening]:
    for_all_files = list(_file_settings(before.defaults, after.defaults))
    descriptions = [*_whole_repository(before, after, survey), *for_all_files]
    for change, places in _by_overrides(before, after, survey).items():
        if change not in for_all_files:
            descriptions.append(f"{change} for {some(places)}")
    path = after.path or before.path or CONFIG_FILE
    return [Loosening(path, description) for description in descriptions]


def _by_overrides(before: Config, after: Config, survey: Survey) -> dict[str, list[str]]:
    """The files and launch directories that each change applies to."""
    if not before.overrides and not after.overrides:
        return {}
    settings = {path: (before.for_path(path), after.for_path(path)) for path in survey.documents}
    for load in survey.loads:
        directory = load.directory
        settings[directory] = (before.for_directory(directory), after.for_directory(directory))
    places: dict[str, list[str]] = {}
    for place, (old, new) in settings.items():
        for change in _file_settings(old, new):
            places.setdefault(change, []).append(place)
    return places


def _whole_repository(before: Config, after: Config, survey: Survey) -> Iterator[str]:
    if _extended(before) != _extended(after):
        yield f"`extends` changes from {_extended(before)} to {_extended(after)}"
    if before.tokenizer != after.tokenizer:
        yield f"`tokenizer` changes from {before.tokenizer} to {after.tokenizer}"
    if added := [pattern for pattern in after.exclude if pattern not in before.exclude]:
        yield f"`exclude` gains {some(added)}"
    if dropped := _dropped_agents(before, after, survey):
        yield f"`agents` drops {listed(dropped)}"
    for key in ("min_duplicate_tokens", "min_procedure_tokens", "context_window"):
        yield from raised(key, getattr(before, key), getattr(after, key))
    yield from _max_growth(before.max_growth, after.max_growth)
    yield from _slack(before.baseline_slack or 0, after.baseline_slack or 0)
    rank = _STRICTEST_SCHEMAS_FIRST.index
    if rank(after.mcp_schemas) > rank(before.mcp_schemas):
        yield f"`mcp.schemas` changes from {before.mcp_schemas} to {after.mcp_schemas}"
    yield from _agent_limits(before, after)


def _extended(config: Config) -> str:
    """As the files name them, since their order matters."""
    names = []
    for layer in config.layers:
        names += layer.extends
    return listed(names) or "nothing"


def _agent_limits(before: Config, after: Config) -> Iterator[str]:
    for agent in AGENTS.values():
        for name, limit in agent.limits.items():
            if before.sets_limit(agent.name, name) or after.sets_limit(agent.name, name):
                old = before.limit(agent.name, name, limit.default_for(before))
                new = after.limit(agent.name, name, limit.default_for(after))
                yield from raised(f"limits.{agent.name}.{name}", old, new)


def _dropped_agents(before: Config, after: Config, survey: Survey) -> list[str]:
    if before.agents == after.agents:
        return []
    return sorted(_checked(before, survey) - _checked(after, survey))


def _checked(config: Config, survey: Survey) -> set[str]:
    if config.agents:
        return set(config.agents)
    return {agent.name for agent in Survey(survey.library, config).agents}


def _max_growth(before: int | str | None, after: int | str | None) -> Iterator[str]:
    if before is None:
        return
    if after is None:
        yield "`max_growth` is removed"
        return
    changes_unit = isinstance(before, str) != isinstance(after, str)
    if changes_unit or _amount(after) > _amount(before):
        yield f"`max_growth` changes from {before} to {after}"


def _slack(before: int | str, after: int | str) -> Iterator[str]:
    changes_unit = isinstance(before, str) != isinstance(after, str)
    if _amount(after) > _amount(before) or (changes_unit and _amount(after) > 0):
        yield f"`baseline_slack` changes from {before or 'none'} to {after}"


def _amount(tokens_or_percentage: int | str) -> float:
    return float(str(tokens_or_percentage).removesuffix("%"))


def _file_settings(before: FileSettings, after: FileSettings) -> Iterator[str]:
    for name in ("startup", "file", "on_demand", "mcp_server", "run", "tool_result", "handoff"):
        old, new = getattr(before, name), getattr(after, name)
        follows_file_budget = (old.warn, new.warn) == (before.file.fail, after.file.fail)
        if name != "on_demand" or not follows_file_budget:
            yield from raised(f"budgets.{name}.warn", old.warn, new.warn)
        yield from raised(f"budgets.{name}.fail", old.fail, new.fail)
    for key in ("max_lines", "max_skill_lines", "max_line_length"):
        yield from raised(key, getattr(before, key), getattr(after, key))
    for rule in before.rules | after.rules:
        # A rule can have several default severities, and lowering any of them counts.
        defaults = RULES[rule].severities
        was = before.rules.get(rule, defaults[0])
        now = after.rules.get(rule, defaults[-1])
        if _STRICTEST_SEVERITY_FIRST.index(now) > _STRICTEST_SEVERITY_FIRST.index(was):
            yield f"`{rule}` goes from {was} to {now}"
