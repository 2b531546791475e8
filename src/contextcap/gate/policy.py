"""Lists what a change does to the policy, each with a way to take it back.

The policy is all that decides a verdict besides the context itself.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.comparison import Comparison
from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.agents.registry import AGENTS
from contextcap.agents.survey import Survey, chosen_agents
from contextcap.agents.wording import some
from contextcap.config import CONFIG_FILE, Budget, Config, load_config
from contextcap.config.effective import effective_settings, leaves
from contextcap.documents import Library
from contextcap.documents.tokens.counter import TokenCounter
from contextcap.errors import UsageError
from contextcap.gate.baseline import BASELINE_FILE, Baseline, Entry, label
from contextcap.gate.baseline_file import read_baseline
from contextcap.gate.renames import Renames, identity_in_base
from contextcap.gate.surveys import known_names
from contextcap.mvtt import layout
from contextcap.mvtt.model import DEFAULT_THRESHOLDS, SETTING, Workspace
from contextcap.repo import Repository, paths
from contextcap.rules.gate_loosened import Loosening
from contextcap.rules.mvtt import workspaces
from contextcap.rules.registry import RULES
from contextcap.rules.rule import SEVERITIES, Context, is_worse
from contextcap.wording import counted, listed


class Policy(NamedTuple):
    """What to judge today's files by."""

    values: Mapping[str, Any]
    """The config's. The flags of this run still win over them."""
    files: Mapping[str, bytes | None]
    """In place of today's."""
    agents: tuple[str, ...] = ()
    """Checked whether or not they seem to be in use."""

    def applied_to(self, survey: Survey) -> Survey:
        today, library = survey.config, survey.library
        config = Config(self.values, today.path, today.is_chosen, today.layers)
        config = config.replace(**today.flags)
        if self.files or config.tokenizer != today.tokenizer:
            count = TokenCounter(config.tokenizer, library.cache)
            library = Library(survey.repository.edited(self.files), count, library.cache)
        return Survey(library, config, self.agents)


class PolicyChange(NamedTuple):
    loosening: Loosening
    undo: Callable[[Policy], Policy] | None
    """None where the description already says which findings it hides."""


def config_of_base(comparison: Comparison) -> Config | None:
    """None where it is damaged, or --config names a file that has no history here."""
    head = comparison.head
    if head.config.path and not head.repository.is_file(head.config.path):
        return None
    with contextlib.suppress(UsageError):
        return _stored_config(head, comparison.base.repository)
    return None


def _stored_config(survey: Survey, repository: Repository) -> Config:
    """A view's copy of the config in use, without the flags of this run."""
    path = survey.config.path
    chosen = None
    if path and survey.config.is_chosen:
        data = repository.read_if_present(path)
        if data is not None:
            chosen = (path, data)
    load = partial(load_config, repository, survey.library.cache, known_names(), chosen)
    try:
        return load()
    except UsageError:  # The base may extend a package that is no longer installed.
        return load(follows_extends=False)


def policy_changes(
    comparison: Comparison, old_config: Config | None, renames: Renames | None
) -> list[PolicyChange]:
    """Those that are sure to loosen come first. `renames` is None if no baseline is used."""
    changes = [*_in_agents(comparison), *_in_snapshot(comparison), *_in_ignore_files(comparison)]
    if old_config:
        changes = [*_in_config(comparison, old_config), *changes]
    if renames:
        changes += _in_baseline(comparison, renames)
    changes += _in_workspaces(comparison)
    return sorted(changes, key=lambda change: not change.loosening.is_certain)


def _in_file(loosening: Loosening, comparison: Comparison, old_path: str = "") -> PolicyChange:
    old = comparison.base.repository.read_if_present(old_path or loosening.path)
    return PolicyChange(loosening, partial(_with_file, loosening.path, old))


def _with_file(path: str, data: bytes | None, policy: Policy) -> Policy:
    return policy._replace(files={**policy.files, path: data})


def _is_edited(path: str, comparison: Comparison) -> bool:
    base, head = comparison.base.repository, comparison.head.repository
    return base.read_if_present(path) != head.read_if_present(path)


def _in_config(comparison: Comparison, before: Config) -> Iterator[PolicyChange]:
    head = comparison.head
    after = _stored_config(head, head.repository)
    if before.layers == after.layers:
        return
    old_agents, new_agents = (
        [agent.name for agent in chosen_agents(survey.library, config)]
        for survey, config in ((comparison.base, before), (head, after))
    )
    path = after.path or before.path or CONFIG_FILE
    for key, description, is_stricter in _config_changes(before, after, old_agents, new_agents):
        loosening = Loosening(path, description, is_certain=not is_stricter)
        yield PolicyChange(loosening, partial(_with_key, key, before))


def _with_key(key: str, source: Config, policy: Policy) -> Policy:
    return policy._replace(values=_copied(key.split("."), source.values, policy.values))


def _copied(names: list[str], source: Mapping[str, Any], to: Mapping[str, Any]) -> dict[str, Any]:
    """`to`, with one nested key set or unset as it is in `source`."""
    name, *rest = names
    result = {key: value for key, value in to.items() if key != name}
    if rest:
        result[name] = _copied(rest, source.get(name, {}), to.get(name, {}))
    elif name in source:
        result[name] = source[name]
    return result


def _in_agents(comparison: Comparison) -> Iterator[PolicyChange]:
    """Where the config does not name the agents, their files show which are in use."""
    head = comparison.head
    checked = {agent.name for agent in head.agents}
    for old in comparison.base.agents:
        if old.name in head.config.agents:
            continue
        new = head.agent(old.name)
        lost = [
            name
            for name in old.own_files
            if old.finder.directories_with(name) and not new.finder.directories_with(name)
        ]
        folders = [name for name in lost if name in old.settings_folders]
        if lost and old.name not in checked:
            description = f"without {some(lost)}, {old.title} is no longer checked"
            is_certain = bool(new.load(paths.ROOT).content)
        elif folders:
            description = f"without {some(folders)}, it is unsure whether {old.title} is in use"
            is_certain = _shares_main_file(old)
        else:
            continue
        loosening = Loosening((folders or lost)[0], description, is_certain)
        yield PolicyChange(loosening, partial(_with_agent, old.name, folders))


def _shares_main_file(agent: Agent) -> bool:
    """Then only its folder shows that it is in use, and some errors need that proof."""
    others = (other for name, other in AGENTS.items() if name != agent.name)
    return any(agent.main_file in other.own_files for other in others)


def _with_agent(name: str, folders: list[str], policy: Policy) -> Policy:
    # The folder comes back empty: its files were context, which the change is free to remove.
    markers = {paths.join(folder, ".gitkeep"): b"" for folder in folders}
    return Policy(policy.values, {**policy.files, **markers}, (*policy.agents, name))


def _in_snapshot(comparison: Comparison) -> Iterator[PolicyChange]:
    if not _is_edited(SNAPSHOT_FILE, comparison):
        return
    was, now = _measured_servers(comparison.base), _measured_servers(comparison.head)
    loosening = Loosening(SNAPSHOT_FILE, "the MCP snapshot changes", is_certain=False)
    if lost := [name for name, is_measured in now.items() if was.get(name) and not is_measured]:
        loosening = Loosening(SNAPSHOT_FILE, f"the MCP snapshot no longer measures {some(lost)}")
    yield _in_file(loosening, comparison)


def _measured_servers(survey: Survey) -> dict[str, bool]:
    every = [priced for agent in survey.readers for priced in agent.mcp.everywhere]
    unmeasured = {priced.server.name for priced in every if priced.recording is None}
    return {priced.server.name: priced.server.name not in unmeasured for priced in every}


def _in_ignore_files(comparison: Comparison) -> Iterator[PolicyChange]:
    """Only those that the check read can have changed its result."""
    asked = {path for _, path in comparison.head.repository.observations}
    for path in sorted(path for path in asked if paths.basename(path) == ".gitignore"):
        if _is_edited(path, comparison):
            yield _in_file(Loosening(path, f"{path} changes", is_certain=False), comparison)


def _in_baseline(comparison: Comparison, renames: Renames) -> Iterator[PolicyChange]:
    if not _is_edited(BASELINE_FILE, comparison):
        return
    before, after = None, read_baseline(comparison.head.library)
    with contextlib.suppress(UsageError):  # The change may be the one that repairs it.
        before = read_baseline(comparison.base.library)
    before, after = (one and renames.applied_to(one) for one in (before, after))
    descriptions = list(_newly_accepted(before, after, comparison)) if after else []
    for description in descriptions:
        yield PolicyChange(Loosening(BASELINE_FILE, description), None)
    if not descriptions:
        loosening = Loosening(BASELINE_FILE, "the baseline changes", is_certain=False)
        yield _in_file(loosening, comparison)


def _newly_accepted(
    before: Baseline | None, after: Baseline, comparison: Comparison
) -> Iterator[str]:
    before = before or Baseline(after.tokenizer, {})
    added: list[str] = []
    raised: list[str] = []
    for identity, entry in after.entries.items():
        old = before.entries.get(identity_in_base(identity, comparison))
        old = old or before.entries.get(identity)
        if old is None or entry.times > old.times or is_worse(entry.severity, old.severity):
            added.append(label(identity))
        elif before.tokenizer == after.tokenizer:
            raised += _raised_ceilings(label(identity), old, entry)

    if before.tokenizer != after.tokenizer:
        yield f"the baseline is recorded anew with {after.tokenizer}"
    if added:
        yield f"the baseline accepts {counted(len(added), 'more finding')}: {some(added)}"
    if raised:
        yield f"the baseline raises {counted(len(raised), 'ceiling')}: {some(raised)}"


def _raised_ceilings(name: str, old: Entry, new: Entry) -> Iterator[str]:
    if old.is_on_demand and not new.is_on_demand:
        yield f"{name} from on demand to startup"
    for measure, ceiling in new.ceilings.items():
        old_ceiling = old.ceilings.get(measure, 0)
        if ceiling > old_ceiling:
            yield f"{name} from {old_ceiling:,} to {ceiling:,} ({measure})"


def _in_workspaces(comparison: Comparison) -> Iterator[PolicyChange]:
    for home, new in workspaces(Context(comparison.head)).items():
        old = workspaces(Context(comparison.base)).get(comparison.old_directory(home))
        for name, description in _workspace_changes(old, new):
            # To upgrade MVTT or to start a change is everyday work, unless it hides an error.
            loosening = Loosening(paths.join(new.root, name), description, name == layout.CONFIG)
            yield _in_file(loosening, comparison, paths.join((old or new).root, name))


def _workspace_changes(old: Workspace | None, new: Workspace) -> Iterator[tuple[str, str]]:
    """Each file of settings that became less strict, and how."""
    if raised := "; ".join(_raised_thresholds(old, new)):
        yield layout.CONFIG, raised
    if old and old.version != new.version:
        versions = f"from {old.version or 'none'} to {new.version or 'none'}"
        yield layout.INSTALL_MANIFEST, f"`mvtt_version` changes {versions}"
    if started := sorted(_active_changes(new) - _active_changes(old)):
        yield layout.SESSION, f"the change {some(started)} is marked active"


def _active_changes(workspace: Workspace | None) -> set[str]:
    return {change.name for change in workspace.changes if change.is_active} if workspace else set()


def _raised_thresholds(old: Workspace | None, new: Workspace) -> Iterator[str]:
    for key, budget in new.preferences.thresholds.items():
        before = old.preferences.thresholds[key] if old else Budget(*DEFAULT_THRESHOLDS[key])
        for level, was, now in zip(("healthy", "borderline"), before, budget, strict=True):
            if was is not None and now is not None and now > was:
                yield f"`{SETTING}.{key}.{level}` rises from {was:,} to {now:,}"


# How two configs differ. A difference counts as looser unless it can be shown to be stricter.

# A lower value of these only ever adds findings. Not so `limits`, which also cut what is counted.
_LOWER_IS_STRICTER = ("budgets.", "max_", "min_", "baseline_slack")
_STRICTEST_FIRST = {"rules": (*SEVERITIES, "off"), "mcp": ("upfront", "auto", "deferred")}
# A rule can have several default severities. To lower any of them is a loosening, so the old
# config is read with the worst and the new one with the mildest.
_WORST, _MILDEST = 0, -1


class _KeyChange(NamedTuple):
    key: str
    """With dots between the levels."""
    description: str
    is_stricter: bool


def _config_changes(
    before: Config, after: Config, agents_before: list[str], agents_after: list[str]
) -> Iterator[_KeyChange]:
    """The agents are those that each config has checked, which it need not name."""
    old, new = _written(before), _written(after)
    for key in old | new:
        if old.get(key) == new.get(key):
            continue
        if key == "overrides":
            looser = list(_looser_overrides(before, after))
            yield _KeyChange(key, "; ".join(looser) or "`overrides` changes", not looser)
        elif key == "exclude":
            added = [pattern for pattern in after.exclude if pattern not in before.exclude]
            yield _list_change(key, "gains", added)
        elif key == "agents":
            yield _list_change(key, "drops", sorted(set(agents_before) - set(agents_after)))
        else:
            yield _change(key, _in_force(before, key, _WORST), _in_force(after, key, _MILDEST))


def _written(config: Config) -> dict[str, Any]:
    extended = [name for layer in config.layers for name in layer.extends]
    return dict(leaves(config.values)) | {"extends": listed(extended) or "nothing"}


def _in_force(config: Config, key: str, which_default: int) -> Any:
    values = {setting.key: setting.value for setting in effective_settings(config)}
    values |= {"context_window": config.context_window} | _written(config)
    if key in values:
        return values[key]
    match key.split("."):
        case ["rules", rule]:
            return RULES[rule].severities[which_default]
        case ["limits", agent, name]:
            return AGENTS[agent].limits[name].default_for(config)
        case ["baseline_slack"]:
            return 0
    return None


def _list_change(key: str, verb: str, names: list[str]) -> _KeyChange:
    if names:
        return _KeyChange(key, f"`{key}` {verb} {some(names)}", is_stricter=False)
    return _KeyChange(key, f"`{key}` changes", is_stricter=True)


def _change(key: str, old: Any, new: Any) -> _KeyChange:
    if key.startswith("rules."):
        description = f"`{key.removeprefix('rules.')}` goes from {old} to {new}"
    elif new is None:
        description = f"`{key}` is removed"
    elif old and isinstance(old, int) and isinstance(new, int):
        description = f"`{key}` {'rises' if new > old else 'falls'} from {old:,} to {new:,}"
    else:
        description = f"`{key}` changes from {old or 'none'} to {new}"
    return _KeyChange(key, description, old == new or _is_stricter(key, old, new))


def _is_stricter(key: str, old: Any, new: Any) -> bool:
    if order := _STRICTEST_FIRST.get(key.partition(".")[0]):
        return old in order and new in order and order.index(new) < order.index(old)
    if not key.startswith(_LOWER_IS_STRICTER) or new is None:
        return False
    if old is None:  # There was no limit.
        return True
    was, now = (float(str(amount).removesuffix("%")) for amount in (old, new))
    is_same_unit = isinstance(old, str) == isinstance(new, str)
    return now == 0 or (is_same_unit and now <= was)


def _looser_overrides(before: Config, after: Config) -> Iterator[str]:
    """Patterns may overlap, so a new or removed entry is compared with each value of its key."""
    old, new = _by_pattern(before), _by_pattern(after)
    patterns: dict[str, list[str]] = {}
    for place in old | new:
        pattern, key = place
        were = [old[place]] if place in old else _possible(before, key, _WORST)
        are = [new[place]] if place in new else _possible(after, key, _MILDEST)
        changes = (_change(key, was, now) for was in were for now in are)
        if looser := next((change for change in changes if not change.is_stricter), None):
            patterns.setdefault(looser.description, []).append(pattern)
    for description, names in patterns.items():
        yield f"{description} for {some(names)}"
    if [place for place in old if place in new] != [place for place in new if place in old]:
        yield "`overrides` changes its order"


def _by_pattern(config: Config) -> dict[tuple[str, str], Any]:
    """Each value by pattern and key, in the order in which they apply."""
    values: dict[tuple[str, str], Any] = {}
    for entry in config.overrides:
        for key, value in leaves(entry):
            for pattern in entry["files"] if key != "files" else ():
                values.pop((pattern, key), None)
                values[pattern, key] = value
    return values


def _possible(config: Config, key: str, which_default: int) -> list[Any]:
    overridden = [value for (_, other), value in _by_pattern(config).items() if other == key]
    return [_in_force(config, key, which_default), *overridden]
