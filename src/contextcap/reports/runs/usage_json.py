"""The JSON of `usage`. schemas/usage.schema.json describes it."""

from typing import Any

from contextcap.runs.usage.model import Usage

SCHEMA_VERSION = 1


def fields(usage: Usage) -> dict[str, Any]:
    return {
        "schema_version": SCHEMA_VERSION,
        "tokenizer": usage.tokenizer,
        "since": usage.since,
        "runs": usage.runs,
        "agents": [agent._asdict() for agent in usage.agents],
        "items": [item._asdict() for item in usage.items],
        "unused": [unused._asdict() for unused in usage.unused],
        "often_read": [file._asdict() for file in usage.often_read],
        "first_requests": [first._asdict() for first in usage.first_requests],
        "looked_in": usage.looked_in,
        "skipped": usage.skipped,
        "duplicates": usage.duplicates,
        "other_runs": usage.other_runs,
    }
