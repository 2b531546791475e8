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
    stand_ins = {
        old.server.name: new
        for old, new in _pairs(earlier, today)
        if (old.recording is None) != (new.recording is None)
    }
    # The other servers are priced again, because deferral can depend on the size of them all.
    snapshot = Snapshot(
        recording._replace(name=old.server.name, fingerprint=old.fingerprint)
        for old in earlier
        if (recording := stand_ins.get(old.server.name, old).recording)
    )
    items = []
    for old in base.priced_with(snapshot, launch) if stand_ins else earlier:
        if new := stand_ins.get(old.server.name):
            items += [item._replace(path=renames.get(item.path, item.path)) for item in new.items]
        else:
            items += old.items
    return [item for item in items if item.when == STARTUP]


def _pairs(earlier: list[Priced], today: list[Priced]) -> list[tuple[Priced, Priced]]:
    """The servers that both sides have: by name or, once renamed, by command or URL."""
    names = {old.server.name for old in earlier}
    by_name = {new.server.name: new for new in today}
    renamed = {new.fingerprint: new for new in today if new.server.name not in names}
    return [
        (old, new)
        for old in earlier
        if (new := by_name.get(old.server.name) or renamed.pop(old.fingerprint, None))
    ]
