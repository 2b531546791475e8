"""What a change does to make the gate easier to pass."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from contextcap.config import CONFIG_FILE, Budget, Config, FileSettings
from contextcap.findings.model import SEVERITIES, WARNING, Finding, Loosening
from contextcap.gate.base import identity_in_base
from contextcap.gate.baseline import BASELINE_FILE, Baseline, is_worse, label, stable
from contextcap.gate.findings import some
from contextcap.mvtt import layout
from contextcap.mvtt.rules.workspaces import workspaces
from contextcap.repository import paths
from contextcap.rules import RULES
from contextcap.survey import Survey
from contextcap.survey.comparison import Comparison
from contextcap.wording import counted, listed

_STRICTEST_FIRST = (*SEVERITIES, "off")


def config_loosenings(before: Config, after: Config, survey: Survey) -> Iterator[Loosening]:
    path = after.path or before.path or CONFIG_FILE
    general = list(_file_settings(before.defaults, after.defaults))
    descriptions = [*_whole_repository(before, after, survey), *general]
    by_change: dict[str, list[str]] = {}
    places = [*survey.documents, *(load.directory for load in survey.loads)]
    for place in dict.fromkeys(places) if before.overrides or after.overrides else ():
        settings = Config.for_path if place in survey.documents else Config.for_directory
        for change in _file_settings(settings(before, place), settings(after, place)):
            if change not in general:
                by_change.setdefault(change, []).append(place)
    descriptions += [f"{change} for {some(files)}" for change, files in by_change.items()]
    return (Loosening(path, description) for description in descriptions)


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
        yield f"`exclude` gains {some(added)}"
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
    for (agent, name), old in _agent_limits(before).items():
        if any(name in c.values.get("limits", {}).get(agent, {}) for c in (before, after)):
            yield from _raised(f"limits.{agent}.{name}", old, _agent_limits(after)[agent, name])


def _agent_limits(config: Config) -> dict[tuple[str, str], int]:
    """With the defaults that the config's schema documents."""
    defaults = {
        ("claude", "import_hops"): 4,
        ("claude", "description_characters"): 1536,
        ("claude", "listing_characters"): config.context_window // 25,
        ("claude", "mcp_description_characters"): 2048,
        ("codex", "instruction_bytes"): 32_768,
        ("codex", "description_characters"): 1024,
        ("codex", "listing_characters"): 8000,
        ("gemini", "import_hops"): 5,
    }
    return {key: config.limit(*key, default) for key, default in defaults.items()}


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
        # A rule can have several default severities, and lowering any of them counts.
        defaults = [s for s in SEVERITIES if s in RULES[rule].default] or [WARNING]
        was, now = before.rules.get(rule, defaults[0]), after.rules.get(rule, defaults[-1])
        if _STRICTEST_FIRST.index(now) > _STRICTEST_FIRST.index(was):
            yield f"`{rule}` goes from {was} to {now}"


def mvtt_loosenings(comparison: Comparison) -> Iterator[Loosening]:
    for home, workspace in workspaces(comparison.head).items():
        from contextcap.mvtt.preferences import DEFAULT_THRESHOLDS, SETTING

        old = workspaces(comparison.base).get(comparison.old_directory(home))
        for key, new in workspace.preferences.thresholds.items():
            was = old.preferences.thresholds[key] if old else Budget(*DEFAULT_THRESHOLDS[key])
            for change in (
                *_raised(f"{SETTING}.{key}.healthy", was.warn, new.warn),
                *_raised(f"{SETTING}.{key}.borderline", was.fail, new.fail),
            ):
                yield Loosening(paths.join(workspace.root, layout.CONFIG), change)


def comment_loosenings(
    before: list[Finding], after: list[Finding], comparison: Comparison
) -> Iterator[Loosening]:
    """From the findings that inline comments suppress in the base, and now."""
    known = Counter(stable(finding.identity) for finding in before)
    by_file: dict[str, list[str]] = {}
    for finding in after:
        identity = identity_in_base(finding.identity, comparison)
        known[identity] -= 1
        old = comparison.base.library.find(comparison.renames.get(finding.path, finding.path))
        # Only `ignore-file` covers line 0.
        if known[identity] < 0 and not (old and old.suppresses(finding.rule, 0)):
            by_file.setdefault(finding.path, []).append(finding.rule)
    for path, rules in by_file.items():
        hidden = f"{counted(len(rules), 'more finding')}: {some(sorted(set(rules)))}"
        yield Loosening(path, f"`contextcap: ignore` hides {hidden}")


def baseline_loosenings(
    before: Baseline | None, after: Baseline | None, comparison: Comparison
) -> Iterator[Loosening]:
    if after is None:
        return
    before = before or Baseline(after.tokenizer, {})
    added, raised = [], []
    for identity, entry in after.entries.items():
        name = label(identity)
        old = before.entries.get(identity_in_base(identity, comparison)) or before.entries.get(
            identity
        )
        if old is None or entry.times > old.times or is_worse(entry.severity, old.severity):
            added.append(name)
        elif before.tokenizer == after.tokenizer:
            raised += [
                f"{name} from {old.ceilings.get(measure, 0):,} to {ceiling:,} ({measure})"
                for measure, ceiling in entry.ceilings.items()
                if ceiling > old.ceilings.get(measure, 0)
            ]
    if before.tokenizer != after.tokenizer:
        yield Loosening(BASELINE_FILE, f"the baseline is recorded anew with {after.tokenizer}")
    if added:
        yield Loosening(
            BASELINE_FILE,
            f"the baseline accepts {counted(len(added), 'more finding')}: {some(added)}",
        )
    if raised:
        yield Loosening(
            BASELINE_FILE, f"the baseline raises {counted(len(raised), 'ceiling')}: {some(raised)}"
        )
