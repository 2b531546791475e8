"""The imports of one load, as a tree."""

from typing import NamedTuple

from contextcap.agents import Item, Load


class Branch(NamedTuple):
    item: Item
    depth: int
    total_tokens: int
    """With everything below it."""


def import_tree(load: Load) -> list[Branch]:
    """Each file that imports, followed by what it imports. Flat, because a chain has no limit."""
    items = [item for item in load.items if item.is_text]
    children = _children(items)
    totals = [item.tokens for item in items]
    for at in reversed(range(len(items))):
        totals[at] += sum(totals[child] for child in children.get(at, ()))
    pending = [(at, 0) for at in reversed(children.get(None, [])) if at in children]
    branches = []
    while pending:
        at, depth = pending.pop()
        branches.append(Branch(items[at], depth, totals[at]))
        pending += [(child, depth + 1) for child in reversed(children.get(at, []))]
    return branches


def _children(items: list[Item]) -> dict[int | None, list[int]]:
    """By index; None holds the roots. An importer always comes before its imports."""
    children: dict[int | None, list[int]] = {}
    by_chain: dict[tuple[str, ...], int] = {}
    by_path: dict[str | None, int] = {}
    for at, item in enumerate(items):
        # An importer that had loaded already is in the list by another chain.
        children.setdefault(by_chain.get(item.chain, by_path.get(item.via)), []).append(at)
        by_chain[(*item.chain, item.path)] = at
        by_path.setdefault(item.path, at)
    return children
