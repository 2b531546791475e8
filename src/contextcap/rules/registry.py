"""Every rule, in the order in which they run. `file-budget` is in file_budget.py, and so on."""

from contextcap.results.check import Finding
from contextcap.rules import (
    baseline_loose,
    baseline_renamed,
    constraint_lost,
    context_lost,
    duplicate_content,
    file_budget,
    file_filtered,
    file_malformed,
    file_unreadable,
    file_untracked,
    gate_loosened,
    glob_unmatched,
    hidden_text,
    imports,
    instructions_shadowed,
    instructions_truncated,
    line_count,
    line_length,
    link_broken,
    listing_overflow,
    mcp,
    mirror_drift,
    mvtt,
    name_collision,
    passive_has_actions,
    plugin_budget,
    rule_unscoped,
    runs,
    settings_ignored,
    skill_frontmatter,
    skill_no_actions,
    startup_budget,
    startup_growth,
    startup_unmeasured,
    trigger_budget,
)
from contextcap.rules.rule import ERROR, WARNING, Rule
from contextcap.rules.stale import (
    command_missing,
    name_missing,
    reference_missing,
    reference_removed,
    version_stale,
)

RULES: dict[str, Rule] = {
    rule.id: rule
    for rule in (
        startup_budget.RULE,
        file_budget.RULE,
        trigger_budget.RULE,
        plugin_budget.RULE,
        startup_growth.RULE,
        startup_unmeasured.RULE,
        line_count.RULE,
        line_length.RULE,
        link_broken.RULE,
        *imports.RULES,
        reference_removed.RULE,
        *reference_missing.RULES,
        command_missing.RULE,
        name_missing.RULE,
        version_stale.RULE,
        file_unreadable.RULE,
        file_malformed.RULE,
        file_filtered.RULE,
        file_untracked.RULE,
        rule_unscoped.RULE,
        skill_frontmatter.RULE,
        skill_no_actions.RULE,
        passive_has_actions.RULE,
        duplicate_content.RULE,
        instructions_truncated.RULE,
        instructions_shadowed.RULE,
        listing_overflow.RULE,
        glob_unmatched.RULE,
        mirror_drift.RULE,
        settings_ignored.RULE,
        name_collision.RULE,
        hidden_text.RULE,
        context_lost.RULE,
        constraint_lost.RULE,
        gate_loosened.RULE,
        baseline_renamed.RULE,
        baseline_loose.RULE,
        *mcp.RULES,
        *mvtt.RULES,
        *runs.RULES,
    )
}

# The `contextcap` hook runs every rule. These narrower ones run a share each.
HOOKS = {
    "compliance": (
        "line-count",
        "import-missing",
        "skill-frontmatter",
        "skill-no-actions",
        "passive-has-actions",
        "duplicate-content",
    ),
    "line-length": ("line-count", "line-length", "baseline-loose"),
    "imports": (
        "link-broken",
        "import-missing",
        "import-depth",
        "import-cycle",
        "import-punctuation",
        "import-local",
    ),
    "duplicates": ("duplicate-content",),
    "tokens": (
        "startup-budget",
        "file-budget",
        "trigger-budget",
        "plugin-budget",
        "startup-growth",
        "startup-unmeasured",
        "file-filtered",
        "instructions-truncated",
        "listing-overflow",
        "baseline-loose",
        "mcp-unmeasured",
        "mcp-stale",
        "mcp-budget",
        "mvtt-total-budget",
        "mvtt-file-budget",
        "mvtt-shared-budget",
        "mvtt-change-budget",
        "mvtt-active-change",
        "mvtt-invalid",
        "mvtt-config",
    ),
}
# Whatever a hook checks, it must say when it lacks a file or misreads the baseline.
_IN_EVERY_HOOK = ("file-unreadable", "file-untracked", "baseline-renamed")

ABOUT_TWO_FILES = ("duplicate-content", "name-collision")
"""Their findings have the second file as their subject, and are the same in either order."""
ALSO_IN_TEMPLATES = ("hidden-text", "gate-loosened", "baseline-renamed", "baseline-loose")
"""Other rules' findings about templates and samples are dropped. See gate/templates.py."""


def hooks_running(rule_id: str) -> list[str]:
    return [hook for hook, rules in HOOKS.items() if rule_id in (*rules, *_IN_EVERY_HOOK)]


def limits_tokens(rule_id: str) -> bool:
    """Whether it is a size rule of the hook `tokens`, which leaves out the limits on lines."""
    return RULES[rule_id].size is not None and "tokens" in hooks_running(rule_id)


def severity_in_compliance(finding: Finding) -> str:
    """The `compliance` command and hook are stricter than `check`."""
    if (finding.rule, finding.subject) == ("skill-frontmatter", "missing"):
        return ERROR
    return WARNING if finding.is_advice else finding.severity
