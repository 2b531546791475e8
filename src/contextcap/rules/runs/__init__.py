"""Rules about an agent's run. `trace` runs them, and `check` never does."""

from contextcap.findings.rule import Rule
from contextcap.rules.runs import (
    handoff_budget,
    handoff_unsourced,
    result_budget,
    result_repeated,
    run_budget,
    run_compacted,
)

RULES: tuple[Rule, ...] = (
    run_budget.RULE,
    result_budget.RULE,
    handoff_budget.RULE,
    run_compacted.RULE,
    result_repeated.RULE,
    handoff_unsourced.RULE,
)
