"""What the reports for CI systems say about a finding, whatever their syntax."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from contextcap.agents.wording import titles
from contextcap.results.check import Finding, Related
from contextcap.wording import printable

_DETAILS_SHOWN = 6


def place(spot: Finding | Related) -> str:
    return f"{printable(spot.path)}:{spot.line}"


def headline(finding: Finding) -> str:
    message = printable(finding.message)
    if finding.new is None:
        return message
    if finding.new:
        return f"{message} (new)"
    return f"{message} (already in the base)"


def with_advice(finding: Finding) -> str:
    """For formats that have one field for both."""
    return printable(f"{finding.message.removesuffix('.')}. {finding.help}")


def explanation(finding: Finding) -> list[str]:
    """The lines that follow the headline: evidence, then what to do."""
    lines = [f"- {place(related)}: {printable(related.message)}" for related in finding.related]
    if finding.agents and titles(finding.agents[:1]) not in finding.message:
        lines.append(f"affects: {titles(finding.agents)}")
    lines.append(f"help: {printable(finding.help)}")
    return lines


def group_explanation(group: list[Finding], *, is_whole: bool = False) -> list[str]:
    """For findings with one cause: the others, and then the explanation of the first."""
    lead, *others = group
    related = [*lead.related]
    for other in others:
        related += [one for one in other.related if one.path != lead.path and one not in related]
    if not is_whole:
        others, related = others[:_DETAILS_SHOWN], related[:_DETAILS_SHOWN]
    lines = []
    for other in others:
        spot = ""
        if other.is_about_line or other.path != lead.path:
            spot = f" at {place(other)}"
        lines.append(f"also {other.severity}[{other.rule}]{spot}: {headline(other)}")
    if rest := len(group) - 1 - len(others):
        lines.append(f"and {rest:,} more")
    advice = lead.help
    if any(one.sizes and one.rule != lead.rule and one.severity == "error" for one in others):
        advice += " Each limit has a setting of its own."
    return lines + explanation(lead.replace(related=related, help=advice))


def fingerprinted(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each with an id of its own that survives moved lines and changed sizes."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in findings:
        seen[finding.identity] += 1
        key = json.dumps([*finding.identity, seen[finding.identity]])
        yield finding, sha256(key.encode()).hexdigest()[:32]
