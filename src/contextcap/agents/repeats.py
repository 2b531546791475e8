"""For agents that load an instruction file once, but an import as often as it is reached."""

from collections.abc import Callable, Hashable

from contextcap.agents.model import Item


def without_repeats(
    items: list[Item], identity: Callable[[Item], Hashable] = lambda item: item.identity
) -> list[Item]:
    kept = []
    seen = set()
    is_repeat = False
    for item in items:
        # Imports follow the file that leads to them, and share its fate.
        if item.kind != "import":
            is_repeat = identity(item) in seen
            seen.add(identity(item))
        if not is_repeat:
            kept.append(item)
    return kept
