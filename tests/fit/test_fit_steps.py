"""Each kind of edit, and the order that they come in."""

import pytest
from skills_ref import validate

from fit_samples import PROCEDURE, STEPS, edits, prose, section
from support import needs_symlinks

pytestmark = pytest.mark.usefixtures("unframed")

RULES = "".join(f"- Never touch the ledger of tenant {n} by hand.\n" for n in range(20))
EVERYTHING = {
    "CLAUDE.md": f"# App\n\n@docs/api.md\n\n## Rules\n\n{RULES}\n{PROCEDURE}{section('Schema')}"
    + f"{section('Shared')}",
    "docs/api.md": f"# API\n\n{section('Users', 10)}{section('Orders', 10)}",
    ".claude/rules/copy.md": f"Intro.\n\n{prose('shared')}\n",
    ".claude/rules/web.md": f"---\nglobs: web/**\n---\n{prose('web')}\n",
}
ORDER = ["duplicate", "scope", "import", "skill", "extract", "constraints"]


@pytest.mark.parametrize(
    ("budget", "steps"), [(2000, 0), (1600, 1), (1400, 2), (1200, 3), (950, 4), (550, 5), (250, 6)]
)
def test_takes_only_as_many_steps_as_the_budget_needs(repo, fit, budget, steps):
    plan = fit(EVERYTHING, "--budget", budget)
    assert [step["kind"] for step in plan["steps"]] == ORDER[:steps]
    (load,) = plan["loads"]
    assert load["tokens_after"] == repo.load()["startup_tokens"] <= budget
    saved = sum(step["saving"] for step in plan["steps"])
    assert saved == load["tokens_before"] - load["tokens_after"]
    assert (RULES in repo.read("CLAUDE.md")) == (steps < 6)
    moved = [f"- {rule['text']}\n" for rule in plan["moved_constraints"]]
    assert "".join(moved) == (RULES if steps == 6 else "")


def test_a_copy_goes_from_the_file_that_no_other_agent_depends_on(repo, fit):
    agents = f"Intro.\n\n{prose('shared')}\n"
    files = {"CLAUDE.md": f"@AGENTS.md\n\n{prose('shared')}\n\nEnd.\n", "AGENTS.md": agents}
    fit(files, "--budget", 300, "--agent", "claude")
    assert (repo.read("CLAUDE.md"), repo.read("AGENTS.md")) == ("@AGENTS.md\n\nEnd.\n", agents)


def test_a_reworded_copy_is_not_removed(fit):
    reworded = section("Schema").replace("table 7", "view 7")
    plan = fit({"CLAUDE.md": section("Schema") + reworded}, "--budget", 400)
    assert edits(plan) == [("extract", "CLAUDE.md")]


def test_a_heading_is_not_left_empty(repo, fit):
    fit({"CLAUDE.md": f"{section('One')}## Two\n\n{prose('one')}\n"}, "--budget", 300)
    assert repo.read("CLAUDE.md").endswith('## Two\n\nSee "One" in `CLAUDE.md`.\n')


def test_a_copy_stays_if_the_other_stops_loading(repo, fit):
    files = {
        "CLAUDE.md": f"@README.md\n\nOurs.\n\n{prose('shared', 5)}\n",
        "README.md": f"{prose('shared', 5)}\n\n{prose('readme', 60)}\n",
    }
    assert edits(fit(files, "--budget", 200)) == [("import", "README.md")]
    assert prose("shared", 5) in repo.read("CLAUDE.md")


def test_gemini_loses_the_second_import_of_one_file(repo, fit):
    files = {"GEMINI.md": "@a.md\n@b.md\n", "a.md": prose("a"), "b.md": "Also @a.md here.\n"}
    assert edits(fit(files, "--budget", 300)) == [("duplicate", "b.md")]
    assert repo.read("b.md") == "Also `a.md` here.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\nglobs: a/**, *.py\n---\n", '---\npaths:\n  - "a/**"\n  - "**/*.py"\n---\n'),
        ("---\napplyTo:\n  - a/**\nx: 1\n---\n", '---\nx: 1\npaths:\n  - "a/**"\n---\n'),
        ("---\npaths:\n  - **/*.c\n---\n", '---\npaths:\n  - "**/*.c"\n---\n'),
        ("\n---\npaths: a/**\n---\n", '---\npaths:\n  - "a/**"\n---\n'),
    ],
)
def test_scopes_a_rule_that_meant_to_be_scoped(repo, fit, before, after):
    fit({"CLAUDE.md": "Hi.\n", ".claude/rules/r.md": before + prose("r")}, "--budget", 100)
    assert repo.read(".claude/rules/r.md") == after + prose("r")
    assert repo.startup() == [("instructions", "CLAUDE.md")]


def test_a_rule_that_always_applies_is_not_scoped(fit):
    rule = f"---\nglobs: a/**\nalwaysApply: true\n---\n{section('R')}"
    plan = fit({".claude/rules/r.md": rule}, "--budget", 100)
    assert edits(plan) == [("extract", ".claude/rules/r.md")]


@needs_symlinks
def test_a_rule_shared_with_cursor_keeps_its_globs(repo, fit):
    repo.link(".claude/rules/r.md", "../../.cursor/rules/r.mdc")
    fit({".cursor/rules/r.mdc": f"---\nglobs: a/**\n---\n{prose('r')}"}, "--budget", 100)
    assert repo.read(".cursor/rules/r.mdc").startswith('---\nglobs: a/**\npaths:\n  - "a/**"\n---')


def test_every_import_of_a_document_becomes_an_entry_and_its_rules_stay(repo, fit):
    document = f"# API\n\n{section('Users')}Never delete [users](users.md).\n\n{section('Orders')}"
    files = {
        "CLAUDE.md": "@docs/api.md\n@STYLE.md\n\nEnd.\n",
        "STYLE.md": "Prefer the names in @docs/api.md to new ones.\n",
        "docs/api.md": document,
    }
    assert fit(files, "--budget", 100)["moved_constraints"] == []
    assert repo.read("CLAUDE.md") == (
        "API: Users, Orders (see: docs/api.md)\n@STYLE.md\n\n"
        "From `docs/api.md`:\n- Never delete [users](docs/users.md).\n\nEnd.\n"
    )
    assert repo.read("STYLE.md") == "Prefer the names in `docs/api.md` to new ones.\n"
    assert repo.read("docs/api.md") == document


def test_the_bridge_to_agents_md_stays(repo, fit):
    fit({"CLAUDE.md": "@AGENTS.md\n\nMore.\n", "AGENTS.md": section("A")}, "--budget", 100)
    assert repo.startup() == [("instructions", "CLAUDE.md"), ("import", "AGENTS.md")]


@pytest.mark.parametrize(
    ("agent", "file", "folder"),
    [
        ("claude", "CLAUDE.md", ".claude"),
        ("codex", "AGENTS.md", ".agents"),
        ("gemini", "GEMINI.md", ".gemini"),
        ("cursor", ".cursorrules", ".cursor"),
        ("copilot", ".github/copilot-instructions.md", ".github"),
    ],
)
def test_a_procedure_becomes_a_valid_skill_that_the_agent_lists(repo, fit, agent, file, folder):
    fit({file: f"# App\n\n{PROCEDURE}"}, "--budget", 150, "--agent", agent)
    skill = f"{folder}/skills/releasing/SKILL.md"
    assert (
        repo.read(file)
        == f"# App\n\n## Releasing\n\nFollow the `releasing` skill (see: {skill})\n\n"
    )
    assert STEPS in repo.read(skill)
    assert validate((repo.path / skill).parent) == []
    assert ("skill-listing", skill) in repo.startup(agent, ".", "--agent", agent)


def test_a_generic_title_does_not_name_a_skill(repo, fit):
    fit(
        {".claude/rules/deploy.md": "# Deploy\n\n" + PROCEDURE.replace("Releasing", "Procedure")},
        "--budget",
        150,
    )
    assert ("skill-listing", ".claude/skills/deploy-steps/SKILL.md") in repo.startup()


def test_a_procedure_that_is_marked_as_needed_stays(repo, fit):
    marked = f"## Releasing\n\n<!-- contextcap: ignore passive-has-actions -->\n{STEPS}\n"
    fit({"CLAUDE.md": marked + section("A")}, "--budget", 400)
    assert repo.read("CLAUDE.md").startswith(marked)


def test_text_that_a_skill_would_run_goes_to_a_plain_file(fit):
    text = PROCEDURE.replace("Run `make release-3`", "Run !`make release-3`")
    assert edits(fit({"CLAUDE.md": text}, "--budget", 150)) == [("extract", "CLAUDE.md")]


def test_the_smallest_section_that_is_enough_moves(repo, fit):
    text = section("Large", 60) + section("Medium", 20) + section("Small", 5)
    fit({"CLAUDE.md": text}, "--budget", 900)
    pointer = "The medium table 0 holds one row for each tenant (see: agent-docs/medium.md)"
    assert repo.read("CLAUDE.md") == text.replace(prose("medium"), pointer)
    assert repo.read("agent-docs/medium.md") == section("Medium").removesuffix("\n")


def test_a_rule_inside_reference_text_stays_below_the_pointer(repo, fit):
    plan = fit({"CLAUDE.md": f"{section('A')}You must sign commits.\n"}, "--budget", 100)
    assert repo.read("CLAUDE.md").endswith("(see: agent-docs/a.md)\n- You must sign commits.\n")
    assert plan["moved_constraints"] == []


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_of_a_long_paragraph_only_the_rule_stays(repo, fit, separator):
    rule = "Never edit `a. B` by hand."
    text = separator.join([prose("a"), rule, prose("b")])
    assert fit({"CLAUDE.md": f"## A\n\n{text}\n"}, "--budget", 100)["moved_constraints"] == []
    assert repo.read("CLAUDE.md").endswith(f"(see: agent-docs/a.md)\n- {rule}\n")


def test_copies_for_different_agents_stay_copies_and_share_their_detail_files(repo, fit):
    names = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]
    plan = fit(dict.fromkeys(names, section("A") + section("B")), "--budget", 100)
    assert sorted(plan["files"]) == [*names, "agent-docs/a.md", "agent-docs/b.md"]
    assert len(set(map(repo.read, names))) == 1


def test_sections_under_a_title_keep_a_pointer_each(fit):
    plan = fit({"CLAUDE.md": f"# App\n\n{section('A')}{section('B')}"}, "--budget", 100)
    assert plan["files"] == ["CLAUDE.md", "agent-docs/a.md", "agent-docs/b.md"]
