"""The baseline as it is stored. schemas/baseline.schema.json describes the format.

Only this module knows what older releases wrote.
"""

import json
import re
from typing import Any

from contextcap.agents.registry import AGENTS
from contextcap.agents.survey import Survey
from contextcap.config.schema import require_format
from contextcap.documents import Library
from contextcap.documents.data import MalformedData, parse_json
from contextcap.documents.library import read_text
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.patterns import lazy_pattern
from contextcap.errors import UnreadableFile, UsageError
from contextcap.gate.baseline import (
    BASELINE_FILE,
    Baseline,
    Counting,
    Entry,
    Identity,
    sorted_entries,
)
from contextcap.gate.options import Options
from contextcap.repo.cache import digest
from contextcap.rules.rule import Fix

FORMAT_VERSION = 1
COUNTING = 3
"""The stamp of today's way to count the agents' totals. It rises when a release corrects them."""
_UNSTAMPED = 1
"""Stands for the first release, which wrote none."""
_CORRECTED = (
    "counts were corrected since this baseline was recorded, and `contextcap baseline` records them"
)

_WAY_OUT = (
    f"Restore it with `git checkout HEAD -- {BASELINE_FILE}`, or record a new one with "
    "`contextcap baseline`."
)
_CONFLICT_MARKER = lazy_pattern(r"^(<|\||=|>)\1{6,}(?:[ \t].*)?$", re.MULTILINE)


def baseline_in_force(survey: Survey, options: Options) -> Baseline | None:
    baseline = None if options.no_baseline else read_baseline(survey.library)
    if baseline is None:
        return None
    require_tokenizer(baseline, survey.config.tokenizer)
    return baseline._replace(slack=survey.config.baseline_slack)


def to_json(baseline: Baseline) -> str:
    """Sorted, with no line numbers, dates or totals, so that unrelated changes merge."""
    findings = [
        {
            "path": path,
            "rule": rule,
            "subject": subject,
            "severity": entry.severity,
            "count": entry.times,
            "ceilings": dict(sorted(entry.ceilings.items())),
        }
        | ({"on_demand": True} if entry.is_on_demand else {})
        for (rule, path, subject), entry in baseline.entries.items()
    ]
    document: dict[str, Any] = {"version": FORMAT_VERSION, "tokenizer": baseline.tokenizer}
    if baseline.counting.stamp != _UNSTAMPED:
        document["counting"] = baseline.counting.stamp or COUNTING
    document["findings"] = findings
    return json.dumps(document, indent=2) + "\n"


def rewriting_fix(library: Library, baseline: Baseline, action: str) -> Fix:
    """`action` is its description, up to the name of the file: "Lower the ceilings in"."""
    stored = read_text(library.repository, BASELINE_FILE)
    edit = Edit(0, len(stored), to_json(baseline))
    return Fix(f"{action} {BASELINE_FILE}", {BASELINE_FILE: [edit]})


def read_baseline(library: Library, *, joins_conflict: bool = False) -> Baseline | None:
    """With `joins_conflict`, a half-merged file accepts whatever either side accepts."""
    if not library.repository.exists(BASELINE_FILE):
        return None
    try:
        text = read_text(library.repository, BASELINE_FILE)
    except UnreadableFile as error:
        raise UsageError(f"{BASELINE_FILE} {error}. {_WAY_OUT}") from None
    if joins_conflict and _CONFLICT_MARKER.search(text):
        documents = [_validated(side) for side in _sides(text)]
    else:
        key = f"baseline:{digest(text.encode())}"
        documents = [library.cache.get(key, lambda: _validated(text))]
    rows: list[tuple[Identity, Entry]] = []
    for document in documents:
        rows += map(_entry, document["findings"])
    stamp = min(document.get("counting", _UNSTAMPED) for document in documents)
    return Baseline(documents[0]["tokenizer"], sorted_entries(rows), counting=_counting(stamp))


def _counting(stamp: int) -> Counting:
    if stamp >= COUNTING:
        return Counting(None if stamp == COUNTING else stamp)
    # An upgrade alone must not make an error of a recorded warning. An imported AGENTS.md has been
    # held to `max_lines` since these releases, and framing has counted since the first.
    measures = ["lines", *AGENTS] if stamp == _UNSTAMPED else ["lines"]
    return Counting(stamp, dict.fromkeys(AGENTS, _CORRECTED), frozenset(measures))


def require_tokenizer(baseline: Baseline, tokenizer: str) -> None:
    if baseline.tokenizer != tokenizer:
        raise UsageError(
            f"{BASELINE_FILE} was recorded with the tokenizer {baseline.tokenizer}, and this run "
            f"counts with {tokenizer}. Use `--tokenizer {baseline.tokenizer}`, record it again "
            f"with `contextcap baseline --tokenizer {tokenizer}`, or check with `--no-baseline`."
        )


def _entry(row: dict[str, Any]) -> tuple[Identity, Entry]:
    entry = Entry(
        row["severity"], row["count"], row["ceilings"], is_on_demand=row.get("on_demand", False)
    )
    return (row["rule"], row["path"], row["subject"]), entry


def _sides(text: str) -> list[str]:
    """The file as it would be if every conflict were settled for us, and then for them."""
    pieces = _CONFLICT_MARKER.split(text)
    sections = list(zip([">", *pieces[1::2]], pieces[::2], strict=True))
    sides = []
    for marker in "<=":
        bodies = [body for opener, body in sections if opener in (">", marker)]
        sides.append("".join(bodies))
    return sides


def _validated(text: str) -> dict[str, Any]:
    if marker := _CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise UsageError(
            f"{BASELINE_FILE}:{line}: it has merge-conflict markers. `contextcap baseline "
            "--tighten` joins the two sides."
        )
    try:
        document: dict[str, Any] = parse_json(text)
    except MalformedData as error:
        raise UsageError(f"{BASELINE_FILE}:{error.line}: damaged: {error}. {_WAY_OUT}") from None
    require_format(BASELINE_FILE, document, "baseline", FORMAT_VERSION, _WAY_OUT)
    return document
