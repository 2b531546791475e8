"""Remembers a whole run, and repeats it while everything that it looked at is unchanged."""

from __future__ import annotations

import json

from contextcap.cache.files import CacheFiles, digest
from contextcap.repository.view import PENDING_CHANGE, Repository

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from typing import Any


def _fingerprint(answer: object) -> object:
    if isinstance(answer, bytes):
        return digest(answer)
    if isinstance(answer, Exception):
        return f"!{answer}"
    return answer


def answers(observations: dict[tuple[str, str], object]) -> list[Any]:
    """Three values for each: the question, its subject and the answer, as JSON can hold them."""
    flat = []
    for (question, subject), answer in observations.items():
        flat += [question, subject, _fingerprint(answer)]
    return flat


def still_hold(flat: list[Any], repository: Repository, also_committed: bool = False) -> bool:
    """With `also_committed`, having no pending change is as good as having the recorded one."""
    # In their first order, so a path is read only after it has again proved a regular file.
    for question, subject, recorded in zip(flat[::3], flat[1::3], flat[2::3], strict=True):
        answer = repository.observe(question, subject)
        if question == "kind" and answer == recorded:  # Most questions are these.
            continue
        if also_committed and question == PENDING_CHANGE and answer == b"":
            continue
        if _fingerprint(answer) != recorded:
            return False
    return True


def remember(files: CacheFiles, key: str, repository: Repository, outcome: object) -> None:
    record = [answers(repository.observations), repository.holds_once_committed, outcome]
    files.store(key, json.dumps(record).encode())


def recall(files: CacheFiles, key: str, repository: Repository) -> object:
    """The remembered outcome, or None. Files are compared by content, never by timestamp."""
    payload = files.load(key)
    if payload is None:
        return None
    seen, holds_once_committed, outcome = json.loads(payload)
    if not still_hold(seen, repository, holds_once_committed):
        return None
    return outcome
