"""SARIF 2.1.0, with the fields that GitHub code scanning requires beyond the schema."""

import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from contextcap import __version__
from contextcap.gate.result import Result
from contextcap.output.details import fingerprinted, with_advice
from contextcap.output.style import Style
from contextcap.results.check import Finding, Fix, Related
from contextcap.rules.registry import hooks_running
from contextcap.rules.rule import Rule
from contextcap.wording import as_json, counted, printable, shortened

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# GitHub shows no more, and would not say which it dropped.
MAX_RESULTS = 5_000
# GitHub rejects the whole log past this.
_MAX_DESCRIPTION = 1024


def render(result: Result, style: Style) -> str:
    indexes = {rule.id: index for index, rule in enumerate(result.rules)}
    driver = {
        "name": "contextcap",
        "version": __version__,
        "rules": [_rule(rule) for rule in result.rules],
    }
    invocation: dict[str, Any] = {"executionSuccessful": True}
    left_out = result.findings[MAX_RESULTS:]
    if left_out:
        notice = f"Left out: the {counted(len(left_out), 'least severe finding')}."
        invocation["toolExecutionNotifications"] = [{"message": _message(notice)}]
    # GitHub ignores `suppressions`, so a baselined or suppressed finding would become an alert.
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(result, finding, indexes[finding.rule], fingerprint)
            for finding, fingerprint in fingerprinted(result.findings[:MAX_RESULTS])
        ],
        "properties": {"tokenizer": result.tokenizer, "status": result.verdict().status},
    }
    return as_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    first_paragraph = rule.documentation.partition("\n\n")[0]
    opening = " ".join(first_paragraph.split())
    manual = f"{rule.documentation}\nDefault: {rule.default}."
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": shortened(_literal(opening), _MAX_DESCRIPTION)},
        "help": {"text": _literal(manual), "markdown": manual},
        "properties": {"tags": ["maintainability", *hooks_running(rule.id)]},
    }


def _result(result: Result, finding: Finding, rule_index: int, fingerprint: str) -> dict[str, Any]:
    fields = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(with_advice(finding)),
        "locations": [_location(result, finding, finding.columns)],
        "partialFingerprints": _fingerprints(result, finding, fingerprint),
        "properties": {"confidence": finding.confidence, "agents": finding.agents},
    }
    if finding.related:
        fields["relatedLocations"] = [
            {"id": number, **_location(result, related), "message": _message(related.message)}
            for number, related in enumerate(finding.related, 1)
        ]
    if finding.fix:
        fields["fixes"] = [_fix(finding.fix)]
    if finding.new is not None:
        fields["baselineState"] = "new" if finding.new else "unchanged"
    return fields


def _fix(fix: Fix) -> dict[str, Any]:
    by_path: dict[str, list[dict[str, Any]]] = {}
    for edit in fix.edits:
        region = {
            "startLine": edit.line,
            "startColumn": edit.column,
            "endLine": edit.end_line,
            "endColumn": edit.end_column,
        }
        replacement = {"deletedRegion": region, "insertedContent": {"text": edit.text}}
        by_path.setdefault(edit.path, []).append(replacement)
    changes = []
    for path, edits in by_path.items():
        changes.append({"artifactLocation": _artifact(path), "replacements": edits})
    return {"description": _message(fix.description), "artifactChanges": changes}


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _fingerprints(result: Result, finding: Finding, own: str) -> dict[str, str]:
    """GitHub reads only the line's hash, which upload-sarif adds for files on disk alone."""
    survey = result.survey
    data = survey.repository.read_if_present(finding.path)
    if data is not None:
        hashes = survey.remember((LineHashes, finding.path), lambda: LineHashes(data))
        if line_hash := hashes.of(finding.line):
            return {"contextcap/v1": own, "primaryLocationLineHash": line_hash}
    return {"contextcap/v1": own}


def _location(
    result: Result, spot: Finding | Related, columns: tuple[int, int] | None = None
) -> dict[str, Any]:
    if columns is None:
        columns = _whole_line(result, spot)
    return {
        "physicalLocation": {
            "artifactLocation": _artifact(spot.path),
            "region": {
                "startLine": spot.line,
                "startColumn": columns[0],
                "endLine": spot.line,
                "endColumn": columns[1],
            },
        }
    }


def _whole_line(result: Result, spot: Finding | Related) -> tuple[int, int]:
    """At least one column wide, even if the line is empty or its text is not at hand."""
    width = 1
    document = result.survey.documents_and_linked.get(spot.path)
    if document:
        line = document.excerpt(spot.line, spot.line)
        width = max(len(line), 1)
    return 1, width + 1


def _message(text: str) -> dict[str, str]:
    """Even a plain-text message can hold a link, written `[text](target)`."""
    return {"text": _literal(printable(text)).replace("](", "] (")}


def _literal(text: str) -> str:
    """Single braces would be placeholders."""
    return text.replace("{", "{{").replace("}", "}}")


_UNITS = 100
_BASE = 37
_END_OF_FILE = "\uffff"


class LineHashes:
    """`primaryLocationLineHash`, by which GitHub matches an alert with the same one in other runs.

    upload-sarif warns about any value but the one that it computes, so this is the same function: a
    polynomial over the next 100 UTF-16 units from the start of a line, without blanks and tabs.
    """

    def __init__(self, data: bytes) -> None:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace"))
        text = re.sub(r"[ \t]", "", text) + _END_OF_FILE
        self._windows: list[tuple[bytes, int]] = []
        seen: Counter[bytes] = Counter()
        start = 0
        for line in text.split("\n"):
            window = text[start : start + _UNITS].ljust(_UNITS, "\0").encode("utf-16-be")
            window = window[: 2 * _UNITS]
            seen[window] += 1
            self._windows.append((window, seen[window]))
            start += len(line) + 1

    def of(self, line: int) -> str | None:
        """The hash, then which of the lines with that hash this is. None past the last line."""
        if not 1 <= line <= len(self._windows):
            return None
        window, occurrence = self._windows[line - 1]
        value = 0
        for at in range(0, len(window), 2):
            value = value * _BASE + int.from_bytes(window[at : at + 2])
        return f"{value % 2**64:x}:{occurrence}"
