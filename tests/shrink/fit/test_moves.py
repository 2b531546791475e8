"""Each kind of edit, and the order that they come in."""

import posixpath

import pytest
from skills_ref import validate

from shrink.fit.fit_samples import PROCEDURE, STEPS, edits, prose, section
from support import needs_symlinks, skill

pytestmark = pytest.mark.usefixtures("unframed")

RULES = "".join(f"- Never touch the ledger of tenant {n} by hand.\n" for n in range(20))
EVERYTHING = {
    "CLAUDE.md": f"# App\n\n@docs/api.md\n\n## Rules\n\n{RULES}\n{PROCEDURE}{section('Schema')}"
    + f"{section('Shared')}",
    ".claude/skills/other/SKILL.md": skill("other"),
    "docs/api.md": f"# API\n\n{section('Users', 10)}{section('Orders', 10)}",
    ".claude/rules/copy.md": f"Intro.\n\n{prose('shared')}\n",
    ".claude/rules/web.md": f"---\nglobs: web/**\n---\n{prose('web')}\n",
}
ORDER = ["duplicate", "scope", "import", "skill", "extract", "constraints"]


@pytest.mark.parametrize(
    ("excess", "steps"), [(0, 0), (200, 1), (400, 2), (600, 3), (1250, 5), (1450, 6)]
)
def test_takes_only_as_many_steps_as_the_budget_needs(repo, fit, excess, steps):
    budget = repo.write(EVERYTHING).load()["startup_tokens"] - excess
    plan = fit({}, "--budget", budget)
    assert [step["kind"] for step in plan["steps"]] == ORDER[:steps]
    (load,) = plan["loads"]
    assert load["tokens_after"] == repo.load()["startup_tokens"] <= budget
    saved = sum(step["saving"] for step in plan["steps"])
    assert saved == pytest.approx(load["tokens_before"] - load["tokens_after"], rel=0.2)
    assert (RULES in repo.read("CLAUDE.md")) == (steps < 6)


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


def test_every_import_of_a_document_becomes_a_pointer(repo, fit):
    document = f"# API\n\n{section('Users')}Never delete [users](users.md).\n\n{section('Orders')}"
    files = {
        "CLAUDE.md": "@docs/api.md\n@STYLE.md\n\nEnd.\n",
        "STYLE.md": "Names are in @docs/api.md too.\n\n| A |\n|---|\n| @docs/api.md   |\n",
        "docs/api.md": document,
    }
    (rule,) = fit(files, "--budget", 300)["moved_constraints"]
    assert (rule["path"], rule["line"]) == ("docs/api.md", 7)
    assert repo.read("CLAUDE.md") == (
        "When a task involves API (Users, Orders), read and follow [api.md](docs/api.md)."
        "\n@STYLE.md\n\nEnd.\n"
    )
    assert repo.read("STYLE.md") == (
        "Names are in `docs/api.md` too.\n\n| A |\n|---|\n| `docs/api.md`  |\n"
    )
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
    repo.write({f"{folder}/skills/other/SKILL.md": skill("other")})
    fit({file: f"# App\n\n{PROCEDURE}"}, "--budget", 200, "--agent", agent)
    new = f"{folder}/skills/releasing/SKILL.md"
    link = posixpath.relpath(new, posixpath.dirname(file) or ".")
    pointer = f"Before you prepare a release, read [SKILL.md]({link})."
    assert repo.read(file) == f"# App\n\n## Releasing\n\n{pointer}\n\n"
    assert STEPS in repo.read(new)
    assert validate((repo.path / new).parent) == []
    assert ("skill-listing", new) in repo.startup(agent, ".", "--agent", agent)


def test_no_skill_is_made_where_the_repository_has_none(fit):
    plan = fit({"CLAUDE.md": PROCEDURE}, "--budget", 150)
    assert plan["files"] == ["CLAUDE.md", "agent-docs/releasing.md"]


def test_a_generic_title_does_not_name_a_skill(repo, fit):
    repo.write({".claude/skills/other/SKILL.md": skill("other")})
    fit(
        {".claude/rules/deploy.md": "# Deploy\n\n" + PROCEDURE.replace("Releasing", "Procedure")},
        "--budget",
        150,
    )
    assert ("skill-listing", ".claude/skills/deploy-procedure/SKILL.md") in repo.startup()


def test_a_procedure_that_is_marked_as_needed_stays(repo, fit):
    marked = f"## Releasing\n\n<!-- contextcap: ignore passive-has-actions -->\n{STEPS}\n"
    fit({"CLAUDE.md": marked + section("A")}, "--budget", 400)
    assert repo.read("CLAUDE.md").startswith(marked)


def test_text_that_a_skill_would_run_goes_to_a_plain_file(repo, fit):
    repo.write({".claude/skills/other/SKILL.md": skill("other")})
    text = PROCEDURE.replace("Run `make release-3`", "Run !`make release-3`")
    assert edits(fit({"CLAUDE.md": text}, "--budget", 150)) == [("extract", "CLAUDE.md")]


def test_the_smallest_section_that_is_enough_moves(repo, fit):
    text = section("Large", 60) + section("Medium", 20) + section("Small", 5)
    fit({"CLAUDE.md": text}, "--budget", 900)
    pointer = "When a task involves medium, read [medium.md](agent-docs/medium.md)."
    assert repo.read("CLAUDE.md") == text.replace(prose("medium"), pointer)
    assert repo.read("agent-docs/medium.md") == f"# Medium\n\n{prose('medium')}\n"


def test_sections_under_a_title_keep_a_pointer_each(fit):
    plan = fit({"CLAUDE.md": f"# App\n\n{section('A')}{section('B')}"}, "--budget", 200)
    assert plan["files"] == ["CLAUDE.md", "agent-docs/a.md", "agent-docs/b.md"]


def test_a_small_excess_does_not_move_a_scrap(fit, repo):
    repo.write({"CLAUDE.md": section("Large", 60) + section("Medium") + section("Scrap", 6)})
    plan = fit({}, "--budget", repo.load()["startup_tokens"] - 10)
    assert plan["files"] == ["CLAUDE.md", "agent-docs/medium.md"]


def test_a_title_is_no_section_though_another_heading_has_its_level(fit):
    text = f"# App\n\n## Ledgers\n\nNever edit one.\n\n{section('A')}# More\n\nShort.\n"
    assert fit({"CLAUDE.md": text}, "--budget", 100)["files"] == ["CLAUDE.md", "agent-docs/a.md"]


def test_a_file_that_loads_twice_saves_twice(repo, fit):
    files = {"GEMINI.md": "<!-- Generated -->\n\n@a.md\n\n@a.md\n"}
    repo.write(files | {"a.md": section("A") + section("B")})
    plan = fit({}, "--budget", repo.load("gemini")["startup_tokens"] - 400)
    assert edits(plan) == [("extract", "a.md")]


@pytest.mark.parametrize(
    ("code", "moves"), [("go.mod", [("import", "b/CLAUDE.md")]), ("x.png", [])]
)
def test_an_import_of_a_packages_instructions_goes_though_they_have_commands(fit, code, moves):
    files = {f"{name}/CLAUDE.md": f"## Tests\n\n`make test`. {prose(name, 40)}\n" for name in "bc"}
    files |= {f"b/{code}": "", ".contextcap.yaml": "budgets: {startup: {warn: 800}}\n"}
    root = f"{section('Checklist', 10)}@b/CLAUDE.md\n\n@c/CLAUDE.md\n"
    assert edits(fit({"CLAUDE.md": root, **files}, code=0 if moves else 1)) == moves


@pytest.mark.parametrize(
    ("claude", "removed"), [("Be brief.", 1), ("Read `.github/copilot-instructions.md`.", 0)]
)
def test_a_copy_stays_in_a_file_that_another_agent_is_sent_to(repo, fit, claude, removed):
    copilot = {".github/copilot-instructions.md": f"{prose('same')}\n\n{section('Checklist', 30)}"}
    repo.write({"CLAUDE.md": claude, "AGENTS.md": f"{prose('same')}\n", **copilot})
    budget = repo.load("copilot")["startup_tokens"] - 100
    plan = repo.run("fit", "--budget", budget, "--agent", "copilot", "--format", "json").json
    assert edits(plan).count(("duplicate", *copilot)) == removed


def test_no_heading_is_left_to_point_at_its_own_name(fit):
    text = f"## Hooks\n\n{prose('same')}\n\n{section('Checklist', 3)}## Hooks\n\n{prose('same')}\n"
    assert "duplicate" not in dict(edits(fit({"CLAUDE.md": text}, "--budget", 400)))
