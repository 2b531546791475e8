"""The JSON report. schemas/check.schema.json describes it."""

from functools import cache
from typing import Any

from contextcap.agents import Item, Load
from contextcap.blocks.style import Style
from contextcap.findings.model import SEVERITIES, Finding
from contextcap.gate import Result
from contextcap.wording import as_json

SCHEMA_VERSION = 1
# No string can hold this, since JSON escapes line breaks.
_ITEMS = '\n      "items": ['


def render(result: Result, style: Style) -> str:
    report: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "tokenizer": result.tokenizer,
        "status": result.status,
        "passed": result.passed,
        "summary": {f"{severity}s": result.number_of(severity) for severity in SEVERITIES}
        | {"baselined": len(result.baselined), "suppressed": len(result.suppressed)},
    }
    if result.comparison:
        report["base"] = {"ref": result.comparison.ref, "commit": result.comparison.commit}
    report["loads"] = [_load(result, load) for load in result.loads]
    report["findings"] = [_finding(finding) for finding in result.findings]
    return _with_items(as_json(report), result.loads)


def _with_items(skeleton: str, loads: list[Load]) -> str:
    """One line for each item, encoded once: every launch directory repeats those above it."""
    line = cache(lambda item: "\n        " + as_json(item_fields(item), indent=None).rstrip())
    head, *tails = skeleton.split(f"{_ITEMS}]")
    lists = (",".join(map(line, load.items)) for load in loads)
    return head + "".join(
        f"{_ITEMS}{items}\n      ]{tail}" for items, tail in zip(lists, tails, strict=True)
    )


def _load(result: Result, load: Load) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "agent": load.agent,
        "directory": load.directory,
        "startup_tokens": load.startup_tokens,
        "status": result.survey.status(load),
    }
    if load.unmeasured_servers:
        fields["unmeasured_servers"] = load.unmeasured_servers
    if result.comparison:
        change = result.comparison.change(load)
        fields["base_startup_tokens"] = change.before
        fields["changes"] = [
            {
                "path": file.path,
                "before": file.before,
                "after": file.after,
                "renamed_from": file.renamed_from,
            }
            for file in change.files
        ]
    return fields | {"items": []}


def item_fields(item: Item) -> dict[str, Any]:
    fields = {
        "path": item.path,
        "kind": item.kind,
        "when": item.when,
        "tokens": item.tokens,
        "via": item.via,
    }
    return fields | {"name": item.name} if item.name else fields


def _finding(finding: Finding) -> dict[str, Any]:
    fields = {
        "rule": finding.rule,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "path": finding.path,
        "line": finding.line,
        "column": finding.columns[0] if finding.columns else None,
        "message": finding.message,
        "help": finding.help,
        "related": [related._asdict() for related in finding.related],
        "agents": finding.agents,
        "new": finding.is_new,
    }
    return {key: value for key, value in fields.items() if value is not None}
