"""What an agent sends besides the repository's own text."""

from typing import NamedTuple

from contextcap.repository import paths

NOMINAL_CHECKOUT = "/home/user/src/repo"
"""Agents name files by absolute path. A fixed one keeps a count the same in every checkout."""


class Overhead(NamedTuple):
    """The agent's system prompt and tools in an empty repository, in cl100k_base tokens."""

    tokens: int
    version: str
    model: str


def absolute(path: str) -> str:
    """Where a path would be in the nominal checkout."""
    if path == paths.ROOT:
        return NOMINAL_CHECKOUT
    return f"{NOMINAL_CHECKOUT}/{path}"
