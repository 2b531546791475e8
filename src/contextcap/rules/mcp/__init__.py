"""Rules about MCP servers."""

from contextcap.rules.model import Rule

RULES: tuple[Rule, ...] = ()
