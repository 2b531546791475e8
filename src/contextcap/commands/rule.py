"""Looks rules up."""

from contextcap.findings.rule import Rule
from contextcap.gate.selection import matching_rules
from contextcap.rules import RULES


def find_rules(pattern: str | None) -> list[Rule]:
    """The rules that an id or a pattern names, or all of them."""
    if pattern is None:
        return list(RULES.values())
    wanted = matching_rules([pattern])
    return [rule for rule in RULES.values() if rule.id in wanted]
