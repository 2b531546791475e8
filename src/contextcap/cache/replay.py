"""Remembers a whole run, and repeats it while everything that it looked at is unchanged."""

from __future__ import annotations

import json

from contextcap.cache.files import CacheFiles, digest
from contextcap.repository.view import PENDING_CHANGE, Repository


def _fingerprint(answer: object) -> object:
    if isinstance(answer, bytes):
        return digest(answer)
    if isinstance(answer, Exception):
        return f"!{answer}"
    return answer


def remember(files: CacheFiles, key: str, repository: Repository, outcome: object) -> None:
    seen = []
    for (question, subject), answer in repository.observations.items():
        accepted = [_fingerprint(answer)]
        if question == PENDING_CHANGE and repository.holds_once_committed:
            accepted.append(_fingerprint(b""))
        seen.append([question, subject, accepted])
    files.store(key, json.dumps([seen, outcome]).encode())


def recall(files: CacheFiles, key: str, repository: Repository) -> object:
    """The remembered outcome, or None. Files are compared by content, never by timestamp."""
    payload = files.load(key)
    if payload is None:
        return None
    seen, outcome = json.loads(payload)
    # In their first order, so a path is read only after it has again proved a regular file.
    for question, subject, accepted in seen:
        if _fingerprint(repository.observe(question, subject)) not in accepted:
            return None
    return outcome
