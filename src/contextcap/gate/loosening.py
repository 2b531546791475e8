"""What a change does to make the gate easier to pass."""

from collections.abc import Iterator
from typing import Any

from contextcap.agents import Survey
from contextcap.agents.comparison import Comparison
from contextcap.config import CONFIG_FILE, Config, FileSettings
from contextcap.gate.baseline import BASELINE_FILE, Baseline
from contextcap.rules import RULES
from contextcap.rules.model import SEVERITIES, Loosening
from contextcap.wording import counted, listed

_STRICTEST_FIRST = (*SEVERITIES, "off")
_EXAMPLES = 3


def config_loosenings(before: Config, after: Config, survey: Survey) -> Iterator[Loosening]:
    path = after.path or before.path or CONFIG_FILE
    general = list(_file_settings(before.defaults, after.defaults))
    descriptions = [*_whole_repository(before, after, survey), *general]
    by_change: dict[str, list[str]] = {}
    places = [*survey.documents, *(load.directory for load in survey.loads)]
    for place in dict.fromkeys(places) if before.overrides or after.overrides else ():
        for change in _file_settings(before.for_path(place), after.for_path(place)):
            if change not in general:
                by_change.setdefault(change, []).append(place)
    descriptions += [f"{change} for {_some(files)}" for change, files in by_change.items()]
    return (Loosening(path, description) for description in descriptions)


def _some(names: list[str]) -> str:
    rest = len(names) - _EXAMPLES
    return listed([*names[:_EXAMPLES], *[f"{rest:,} more"] * (rest > 0)])


def _raised(key: str, before: Any, after: Any) -> Iterator[str]:
    """None means no limit."""
    if before is not None and after is None:
        yield f"`{key}` is removed"
    elif before is not None and after > before:
        yield f"`{key}` rises from {before:,} to {after:,}"


def _whole_repository(before: Config, after: Config, survey: Survey) -> Iterator[str]:
    if before.tokenizer != after.tokenizer:
        yield f"`tokenizer` changes from {before.tokenizer} to {after.tokenizer}"
    if added := [pattern for pattern in after.exclude if pattern not in before.exclude]:
        yield f"`exclude` gains {_some(added)}"
    if before.agents != after.agents and (
        dropped := sorted(_checked(before, survey) - _checked(after, survey))
    ):
        yield f"`agents` drops {listed(dropped)}"
    for key in ("min_duplicate_tokens", "min_procedure_tokens", "context_window"):
        yield from _raised(key, getattr(before, key), getattr(after, key))
    if _allows_more_growth(before.max_growth, after.max_growth):
        change = (
            "is removed"
            if after.max_growth is None
            else f"changes from {before.max_growth} to {after.max_growth}"
        )
        yield f"`max_growth` {change}"
    order = ("upfront", "auto", "deferred")
    if order.index(after.mcp_schemas) > order.index(before.mcp_schemas):
        yield f"`mcp.schemas` changes from {before.mcp_schemas} to {after.mcp_schemas}"
    for agent, limits in after.values.get("limits", {}).items():
        for name, value in limits.items():
            if value > before.limit(agent, name, -1):
                yield f"`limits.{agent}.{name}` is set to {value:,}"


def _checked(config: Config, survey: Survey) -> set[str]:
    return set(config.agents) or {a.name for a in Survey(survey.library, config).agents}


def _allows_more_growth(before: int | str | None, after: int | str | None) -> bool:
    if before is None or after is None or isinstance(before, str) != isinstance(after, str):
        return before is not None
    return float(str(after).removesuffix("%")) > float(str(before).removesuffix("%"))


def _file_settings(before: FileSettings, after: FileSettings) -> Iterator[str]:
    for name in ("startup", "file", "on_demand", "mcp_server"):
        old, new = getattr(before, name), getattr(after, name)
        follows_file = name == "on_demand" and (old.warn, new.warn) == (
            before.file.fail,
            after.file.fail,
        )
        if not follows_file:
            yield from _raised(f"budgets.{name}.warn", old.warn, new.warn)
        yield from _raised(f"budgets.{name}.fail", old.fail, new.fail)
    for key in ("max_lines", "max_skill_lines", "max_line_length"):
        yield from _raised(key, getattr(before, key), getattr(after, key))
    for rule in before.rules | after.rules:
        strictest = next(severity for severity in SEVERITIES if severity in RULES[rule].default)
        old, new = before.rules.get(rule, strictest), after.rules.get(rule, strictest)
        if _STRICTEST_FIRST.index(new) > _STRICTEST_FIRST.index(old):
            yield f"`{rule}` goes from {old} to {new}"


def baseline_loosenings(
    before: Baseline | None, after: Baseline | None, comparison: Comparison
) -> Iterator[Loosening]:
    added, raised = [], []
    for (rule, path, subject), entry in after.entries.items() if after else ():
        old_path = comparison.renames.get(path, path)
        old = (
            before.entries.get((rule, old_path, comparison.renames.get(subject, subject)))
            if before
            else None
        )
        if (
            old is None
            or entry.times > old.times
            or SEVERITIES.index(entry.severity) < SEVERITIES.index(old.severity)
        ):
            added.append(f"{rule} in {path}")
            continue
        raised += [
            f"{rule} in {path} from {old.ceilings.get(name, 0):,} to {ceiling:,}"
            for name, ceiling in entry.ceilings.items()
            if ceiling > old.ceilings.get(name, 0)
        ]
    if added:
        yield Loosening(
            BASELINE_FILE,
            f"the baseline accepts {counted(len(added), 'more finding')}: {_some(added)}",
        )
    if raised:
        yield Loosening(
            BASELINE_FILE, f"the baseline raises {counted(len(raised), 'ceiling')}: {_some(raised)}"
        )
