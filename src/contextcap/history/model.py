"""What `history` finds."""

from collections import Counter
from typing import NamedTuple

Sources = dict[str, Counter[str]]
"""Startup tokens by agent, and by the categories of `report`."""


class Point(NamedTuple):
    """A commit that changed what loads at startup."""

    commit: str
    date: str
    subject: str
    sources: Sources
    growth: dict[str, int]
    """By agent, since the point before. An agent that is no longer in use has lost all it had."""
    changes: dict[str, int]
    """Signed tokens by file, the most grown first, for the agent on which each weighs most."""
    is_boundary: bool = False
    """Whether a shallow clone starts here, so that nothing is known of what the commit added."""

    @property
    def loads(self) -> dict[str, int]:
        """Startup tokens by agent."""
        return {agent: tokens.total() for agent, tokens in self.sources.items()}

    @property
    def added(self) -> int:
        return max(self.growth.values(), default=0)


class History(NamedTuple):
    directory: str
    tokenizer: str
    since: str | None
    start: Sources
    """Before the first commit that was walked."""
    points: list[Point]
    """The oldest first."""
    commits_walked: int
    is_shallow: bool
