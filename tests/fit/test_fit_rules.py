"""Which rules stay at startup when not all of them can."""

import pytest

from contextcap.prose.obligations import binds, is_emphatic
from fit_samples import edits, prose

pytestmark = pytest.mark.usefixtures("unframed")

COMMAND = "Never log a token."
DESCRIPTIONS = [f"The cache of region {n} is never cleared between requests." for n in range(12)]
MIXED = "".join(
    f"## Topic {n}\n\n{prose(f't{n}')}\n\n{rule}\n\n"
    for n, rule in enumerate(["\n\n".join([*DESCRIPTIONS, COMMAND]), "Jobs must be idempotent."])
)


@pytest.mark.parametrize(
    ("rule", "commands"),
    [
        ("Never bypass review.", True),
        ("Always focus on one task.", True),
        ("Never embed a key.", True),
        ("Please do not push to main.", True),
        ("In tests do not mock the clock.", True),
        ("Log it and never swallow it.", True),
        ("Use anchors, never line numbers.", True),
        ("It is never empty, so callers must not check.", True),
        ("Defaults to `docs/`. Never throws.", False),
        ("Lists the keys (never a value).", False),
        ("A worktree always gets the same port.", False),
        ("The list is never empty.", False),
        ("Scripts don't have a label.", False),
    ],
)
def test_tells_a_command_from_a_description(rule, commands):
    assert (binds(rule), is_emphatic(rule)) == (True, commands)


def test_every_rule_stays_while_the_budget_allows(fit):
    assert fit({"CLAUDE.md": MIXED}, "--budget", 260)["moved_constraints"] == []


def test_descriptions_leave_before_any_command_and_are_listed(repo, fit):
    plan = fit({"CLAUDE.md": MIXED}, "--budget", 100)
    assert [rule["text"] for rule in plan["moved_constraints"]] == DESCRIPTIONS
    items = [line for line in repo.read("CLAUDE.md").split("\n") if line.startswith("- ")]
    assert items == [f"- {COMMAND}", "- Jobs must be idempotent."]


def test_a_lead_in_that_rules_share_is_repeated_once(repo, fit):
    rules = [f"- Never drop column {n}.\n" for n in range(3)]
    text = f"## A\n\n{prose('a')}\n\nIn a migration:\n{''.join(rules)}"
    assert fit({"CLAUDE.md": text}, "--budget", 100)["moved_constraints"] == []
    assert repo.read("CLAUDE.md").endswith("a.md)\n- In a migration:\n  " + "  ".join(rules))


def test_the_same_words_under_a_heading_that_forbids_are_no_copy(fit):
    text = f"## Allowed\n\n{prose('a')}\n\n## Forbidden\n\n{prose('a')}\n\nAnd the rest.\n"
    assert edits(fit({"CLAUDE.md": text}, "--budget", 300)) == [("extract", "CLAUDE.md")]
