"""The baseline as it is stored. schemas/baseline.schema.json describes the format."""

import json
import re
from typing import Any

from contextcap.agents.registry import AGENTS
from contextcap.cache.files import digest
from contextcap.config.schema import require_format
from contextcap.documents import Library
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile, UsageError
from contextcap.findings.model import Fix, Identity
from contextcap.gate.baseline import BASELINE_FILE, Baseline, Entry
from contextcap.markdown.edit import Edit
from contextcap.text.data_files import MalformedData, parse_json
from contextcap.text.patterns import lazy_pattern

FORMAT_VERSION = 1

# Files that 0.1.0 wrote, before the counts were checked against the agents, have no stamp.
_STAMP = {"counting": 2}

_WAY_OUT = (
    f"Restore it with `git checkout HEAD -- {BASELINE_FILE}`, or record a new one with "
    "`contextcap baseline`."
)
_CONFLICT_MARKER = lazy_pattern(r"^(<|\||=|>)\1{6,}(?:[ \t].*)?$", re.MULTILINE)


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
        for (rule, path, subject), entry in baseline.entries.items()
    ]
    document: dict[str, Any] = {"version": FORMAT_VERSION, "tokenizer": baseline.tokenizer}
    if not any(entry.is_uncorrected for entry in baseline.entries.values()):
        document |= _STAMP
    document["findings"] = findings
    return json.dumps(document, indent=2) + "\n"


def rewriting_fix(library: Library, baseline: Baseline) -> Fix:
    stored = read_text(library.repository, BASELINE_FILE)
    edit = Edit(0, len(stored), to_json(baseline))
    return Fix(f"Write the new name into {BASELINE_FILE}", {BASELINE_FILE: [edit]})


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
    rows = []
    for document in documents:
        is_stamped = _STAMP.keys() <= document.keys()
        rows += [_entry(row, is_stamped) for row in document["findings"]]
    return Baseline.of_entries(rows, documents[0]["tokenizer"])


def require_tokenizer(baseline: Baseline, tokenizer: str) -> None:
    if baseline.tokenizer != tokenizer:
        raise UsageError(
            f"{BASELINE_FILE} was recorded with the tokenizer {baseline.tokenizer}, and this run "
            f"counts with {tokenizer}. Use `--tokenizer {baseline.tokenizer}`, record it again "
            f"with `contextcap baseline --tokenizer {tokenizer}`, or check with `--no-baseline`."
        )


def _entry(row: dict[str, Any], is_stamped: bool) -> tuple[Identity, Entry]:
    depends_on_agents = any(measure in AGENTS for measure in row["ceilings"])
    is_uncorrected = depends_on_agents and not is_stamped
    entry = Entry(row["severity"], row["count"], row["ceilings"], is_uncorrected)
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
