"""One module per rule, with its documentation. Rules yield findings and never print."""

from contextcap.findings.rule import Rule
from contextcap.mvtt import rules as mvtt
from contextcap.rules import (
    duplicate_content,
    file_budget,
    file_malformed,
    file_unreadable,
    gate_loosened,
    import_cycle,
    import_depth,
    import_local,
    import_missing,
    import_punctuation,
    instructions_shadowed,
    instructions_truncated,
    line_count,
    line_length,
    link_broken,
    listing_overflow,
    mcp,
    passive_has_actions,
    rule_unscoped,
    skill_frontmatter,
    skill_no_actions,
    startup_budget,
    startup_growth,
)

RULES: dict[str, Rule] = {
    rule.id: rule
    for rule in (
        startup_budget.RULE,
        file_budget.RULE,
        startup_growth.RULE,
        line_count.RULE,
        line_length.RULE,
        link_broken.RULE,
        import_missing.RULE,
        import_depth.RULE,
        import_cycle.RULE,
        import_punctuation.RULE,
        import_local.RULE,
        file_unreadable.RULE,
        file_malformed.RULE,
        rule_unscoped.RULE,
        skill_frontmatter.RULE,
        skill_no_actions.RULE,
        passive_has_actions.RULE,
        duplicate_content.RULE,
        instructions_truncated.RULE,
        instructions_shadowed.RULE,
        listing_overflow.RULE,
        gate_loosened.RULE,
        *mcp.RULES,
        *mvtt.RULES,
    )
}
