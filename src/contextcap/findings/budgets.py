"""Wording that the budget rules share."""

from contextcap.config import Budget


def overage(tokens: int, budget: Budget, tokenizer: str) -> str:
    """`7,000 tokens (cl100k_base), 1,000 over the limit of 6,000`."""
    level, limit = budget.level_passed(tokens)
    name = "limit" if level == "fail" else "warning level"
    return f"{tokens:,} tokens ({tokenizer}), {tokens - limit:,} over the {name} of {limit:,}"


def fit_command(is_error: bool) -> str:
    """Plain `fit` clears only the errors about one file."""
    return "`contextcap fit`" if is_error else "`contextcap fit --strict`"
