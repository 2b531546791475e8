"""Rules about MVTT workspaces."""

from contextcap.rules.model import Rule
from contextcap.rules.mvtt import active_change, budgets, knowledge, validity

RULES: tuple[Rule, ...] = (*budgets.RULES, active_change.RULE, *validity.RULES, *knowledge.RULES)
