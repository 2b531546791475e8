"""Remembers a whole run, and repeats it while everything that it looked at is unchanged."""

from __future__ import annotations

import json
import zlib

from contextcap.cache.files import CacheFiles, digest
from contextcap.repository import paths
from contextcap.repository.git import decode, encode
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
    """Most questions are about one name, and only a path with that name can change the answer."""
    by_name: dict[str, list[Any]] = {}
    others: list[Any] = []
    for (question, subject), answer in repository.observations.items():
        group = others
        if repository.is_about_a_name(question, subject):
            group = by_name.setdefault(paths.basename(subject).lower(), [])
        group += [question, subject, _fingerprint(answer)]
    record = [others, list(by_name), repository.holds_once_committed, outcome]
    listed = zlib.compress(encode("\0".join(repository.listed_paths())), zlib.Z_BEST_SPEED)
    parts = [json.dumps(record).encode(), json.dumps(by_name).encode(), listed]
    files.store(key, b"\n".join(parts))


def recall(files: CacheFiles, key: str, repository: Repository) -> object:
    """The remembered outcome, or None. Files are compared by content, never by timestamp."""
    payload = files.load(key)
    if payload is None:
        return None
    record, groups, listed = payload.split(b"\n", 2)
    others, names, holds_once_committed, outcome = json.loads(record)
    if not still_hold(others, repository, holds_once_committed):
        return None
    before = decode(zlib.decompress(listed)).split("\0")
    if in_doubt := _changed_names(before, repository.listed_paths()).intersection(names):
        by_name = json.loads(groups)
        if not all(still_hold(by_name[name], repository) for name in in_doubt):
            return None
    return outcome


def _changed_names(before: list[str], now: list[str]) -> set[str]:
    """Of the files that came or went, and of the folders above them, in lower case."""
    changed = set(before).symmetric_difference(now)
    return set("/".join(changed).lower().split("/"))
