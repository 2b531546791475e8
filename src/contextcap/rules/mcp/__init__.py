"""Rules about MCP servers."""

from contextcap.findings.rule import Rule
from contextcap.rules.mcp import budget, invalid, stale, unmeasured

RULES: tuple[Rule, ...] = (invalid.RULE, unmeasured.RULE, stale.RULE, budget.RULE)
