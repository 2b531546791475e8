"""Rules about MVTT workspaces."""

from contextcap.findings.rule import Rule
from contextcap.mvtt.rules import active_change, budgets, knowledge, validity

RULES: tuple[Rule, ...] = (*budgets.RULES, active_change.RULE, *validity.RULES, *knowledge.RULES)
