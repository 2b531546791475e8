"""Rules about MCP servers."""

from contextcap.rules.mcp import budget, invalid, stale, unmeasured
from contextcap.rules.model import Rule

RULES: tuple[Rule, ...] = (invalid.RULE, unmeasured.RULE, stale.RULE, budget.RULE)
