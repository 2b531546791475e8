"""Makes the MCP servers of a base comparable with today's, where only one side measured them."""

from contextcap.agents.mcp_pricing import Priced
from contextcap.agents.mcp_servers import McpServers
from contextcap.agents.model import STARTUP, Item
from contextcap.mcp.snapshot import Snapshot


def comparable_items(
    base: McpServers, launch: str, today: list[Priced], renames: dict[str, str]
) -> list[Item]:
    """The base's startup items. A server with a snapshot on one side costs what it does today."""
    earlier = base.at(launch)
    stand_ins = {}
    for old, new in _pairs(earlier, today):
        if (old.recording is None) != (new.recording is None):
            stand_ins[old.server.name] = new
    if stand_ins:
        # The others are priced again, because deferral can depend on the size of them all.
        earlier = base.priced_with(_snapshot_with(stand_ins, earlier), launch)

    items = []
    for old in earlier:
        if stand_in := stand_ins.get(old.server.name):
            for item in stand_in.items:
                items.append(item._replace(path=renames.get(item.path, item.path)))
        else:
            items += old.items
    return [item for item in items if item.when == STARTUP]


def _snapshot_with(stand_ins: dict[str, Priced], earlier: list[Priced]) -> Snapshot:
    recordings = []
    for old in earlier:
        if recording := stand_ins.get(old.server.name, old).recording:
            recordings.append(recording._replace(name=old.server.name, fingerprint=old.fingerprint))
    return Snapshot(recordings)


def _pairs(earlier: list[Priced], today: list[Priced]) -> list[tuple[Priced, Priced]]:
    """The servers that both sides have: by name or, once renamed, by command or URL."""
    names = {old.server.name for old in earlier}
    by_name = {new.server.name: new for new in today}
    renamed = {new.fingerprint: new for new in today if new.server.name not in names}
    pairs = []
    for old in earlier:
        if new := by_name.get(old.server.name) or renamed.pop(old.fingerprint, None):
            pairs.append((old, new))
    return pairs
