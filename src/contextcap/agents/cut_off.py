"""Text that is meant for an agent and does not reach it. It lowers a total, but is no saving."""

from collections.abc import Iterable

from contextcap.agents.base import Agent
from contextcap.agents.installed import PluginLoad
from contextcap.agents.model import Item, Load, distinct
from contextcap.agents.notes import Cut
from contextcap.repo import paths

_FAILED_IMPORTS = ("missing", "doubtful", "punctuation")


def cut_of(agent: Agent, load: Load) -> Cut | None:
    """Where the agent stops reading this load's instructions, if it does."""
    return next((cut for cut in agent.notes.cuts if cut.directory == load.directory), None)


def overflows(agent: Agent, load: Load) -> bool:
    """Whether the load's skill listing is past the agent's budget for it."""
    if isinstance(load, PluginLoad):
        return bool(agent.notes.overflows)
    return any(overflow.directory == load.directory for overflow in agent.notes.overflows)


def unlisted_tokens(agent: Agent, load: Load) -> dict[str, int]:
    """For each file of an overflowing listing: the tokens of its entry that are left out."""
    if not overflows(agent, load):
        return {}
    layers = [agent.layer(directory, load.launch) for directory in paths.lineage(load.launch)]
    unlisted: dict[str, int] = {}
    for item in distinct(item for layer in layers for item in layer.startup if item.is_listing):
        unlisted[item.path] = unlisted.get(item.path, 0) + item.tokens
    for item in load.content:
        if item.is_listing and item.path in unlisted:
            unlisted[item.path] -= item.tokens
    return {path: tokens for path, tokens in unlisted.items() if tokens > 0}


def unread_tokens(agent: Agent, load: Load) -> dict[str, int]:
    """For each instruction file of a load that a byte limit cuts: the tokens that are lost."""
    cut = cut_of(agent, load)
    if cut is None:
        return {}
    read = {item.path: item.tokens for item in load.content if item.is_text}
    unread = dict.fromkeys(cut.earlier, 0)
    for path in (cut.path, *cut.later):
        whole = agent.library.count(agent.library.open(path).text)
        unread[path] = max(whole - read.get(path, 0), 0)
    return unread


def cut_off_paths(agent: Agent, load: Load, earlier: Iterable[Item]) -> set[str]:
    """Of the files that an earlier load had, those that the agent now shortens or drops."""
    notes = agent.notes
    dropped = {fault.path for fault in notes.faults if fault.kind != "local"}
    dropped.update(skill.path for skill in notes.skills if skill.dropped_because)
    dropped.update(file.path for file in notes.skipped)
    dropped.update(deep.reference.target for deep in notes.too_deep)
    dropped.update(one.target for one in notes.references if one.outcome in _FAILED_IMPORTS)
    # A file with a fault may load all the same, and then a smaller figure is a true one.
    dropped.difference_update(item.path for item in load.content if item.tokens)
    if cut := cut_of(agent, load):
        dropped.update((cut.path, *cut.later))
    is_listing_full = overflows(agent, load)
    found = set()
    for item in earlier:
        is_crowded_out = is_listing_full and item.is_listing and item.kind != "subagent-listing"
        is_lost = is_crowded_out or not dropped.isdisjoint((item.path, *item.chain))
        if is_lost and agent.repository.is_file(item.path):
            found.add(item.path)
    return found


def signed_change(growth: int, cut_off: int) -> str:
    """`+500`, or `+500, and 1,200 cut off`."""
    return f"{growth:+,}, and {cut_off:,} cut off" if cut_off else f"{growth:+,}"
