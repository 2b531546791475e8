"""Runs a level's transforms, and keeps only the changes that are safe and cost nothing."""

from collections.abc import Callable

from contextcap.errors import RunError
from contextcap.shrink.compress.edits import Change, Draft, applied
from contextcap.shrink.compress.invariants import Invariants
from contextcap.shrink.compress.levels import LEVELS
from contextcap.shrink.compress.tree import Tree

# One change can make room for another: bold inside italics, or two fillers in a row.
_MAX_ROUNDS = 4
# The search for unsafe changes reads the text at most this often, and this much of it in all.
_MAX_TRIALS = 64
_MAX_TRIAL_CHARACTERS = 2_000_000


class InvariantBroken(RunError):
    pass


def compress(
    text: str, level: str, count: Callable[[str], int], max_line_length: int = 1000
) -> str:
    """`text` has LF line endings. The result has no more tokens and no more characters."""
    transforms, spare = LEVELS[level]
    invariants = Invariants(text, spare)
    draft = Draft(Tree(text), count, max_line_length)
    settled = 0
    for transform in transforms * _MAX_ROUNDS:
        edited = _with_safe_changes(text, list(transform(draft)), invariants)
        if edited != text and len(edited) <= len(text) and count(edited) <= count(text):
            text, draft, settled = edited, draft._replace(tree=Tree(edited)), 0
        elif (settled := settled + 1) == len(transforms):
            break
    return text


def _with_safe_changes(text: str, changes: list[Change], invariants: Invariants) -> str:
    """Markdown is full of traps: without its stars, `**1. Plan**` starts a list.

    A batch that breaks an invariant is halved until the culprits stand alone.
    """
    safe: list[Change] = []
    result, batches = text, [changes] if changes else []
    trials = min(_MAX_TRIALS, 3 + _MAX_TRIAL_CHARACTERS // (len(text) + 1))
    while batches and trials:
        batch, trials = batches.pop(0), trials - 1
        candidate = applied(text, safe + batch)
        if not invariants.breaches(candidate):
            safe, result = safe + batch, candidate
        elif middle := len(batch) // 2:
            batches += [batch[:middle], batch[middle:]]
    return result


def verify(original: str, compressed: str, level: str, count: Callable[[str], int]) -> None:
    """The last word before anything is written. Raises InvariantBroken."""
    problems = [str(b) for b in Invariants(original, LEVELS[level].spare).breaches(compressed)]
    if len(compressed) > len(original) or count(compressed) > count(original):
        problems.append("size: the text grew")
    if problems:
        raise InvariantBroken(
            f"compression would change {'; '.join(problems)}. Nothing was written. "
            "This is a bug in contextcap; a lower --level may avoid it."
        )
