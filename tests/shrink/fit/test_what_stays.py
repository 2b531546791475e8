"""Binding text moves last and never silently, and pinned text never moves."""

import pytest

from contextcap.documents.prose.constraints import binds, is_emphatic
from shrink.fit.fit_samples import edits, prose, section

pytestmark = pytest.mark.usefixtures("unframed")

RULES = "".join(f"- Never touch the ledger of tenant {n} by hand.\n" for n in range(40))
KEEP = "<!-- contextcap: keep -->"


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


@pytest.mark.parametrize(
    "binding",
    [
        f"## Ledgers\n\n{RULES}\n",
        section("Principles", 40),
        section("Tables (BLOCKING)", 40),
        f"## Tables\n\n**CRITICAL:** {prose('b', 40)}\n\n",
    ],
    ids=["rules", "title", "marked title", "marked text"],
)
def test_binding_text_stays_while_smaller_sections_are_enough(repo, fit, binding):
    repo.write({"CLAUDE.md": binding + section("A") + section("B")})
    plan = fit({}, "--budget", repo.load()["startup_tokens"] - 350)
    assert repo.read("CLAUDE.md").startswith(binding)
    assert (len(edits(plan)), plan["moved_constraints"]) == (2, [])


def test_where_rules_must_move_the_pointer_says_so_and_the_plan_lists_each(repo, fit):
    plan = fit({"CLAUDE.md": f"## Ledgers\n\n{RULES}"}, "--budget", 200)
    assert repo.read("CLAUDE.md") == (
        "## Ledgers\n\n"
        "When a task involves ledgers, read and follow [ledgers.md](agent-docs/ledgers.md).\n"
    )
    assert [step["kind"] for step in plan["steps"]] == ["constraints"]
    assert "".join(f"- {rule['text']}\n" for rule in plan["moved_constraints"]) == RULES


def test_one_rule_in_reference_text_moves_with_it_and_is_listed(repo, fit):
    plan = fit({"CLAUDE.md": f"{section('A')}You must sign commits.\n"}, "--budget", 200)
    assert "read and follow" in repo.read("CLAUDE.md")
    assert "sign" not in repo.read("CLAUDE.md")
    (rule,) = plan["moved_constraints"]
    assert (rule["line"], rule["destination"]) == (5, "agent-docs/a.md")


@pytest.mark.parametrize(
    ("pinned", "flags"),
    [
        (f"## Big\n\n{KEEP}\n\n{prose('big', 40)}\n\n", ()),
        (f"## Big {KEEP}\n\n{prose('big', 40)}\n\n", ()),
        (f"{KEEP}\n## Big\n\n#{section('Inner', 40)}", ()),
        (f"## The `Big` one\n\n#{section('Inner', 40)}", ("--keep", "## the big one")),
        (f"## Outer\n\n#{section('Big', 40)}", ("--keep", "Big")),
    ],
    ids=["below", "in the heading", "above", "flag", "subsection"],
)
def test_a_pinned_section_never_moves(repo, fit, pinned, flags):
    repo.write({"CLAUDE.md": section("A") + pinned + section("B")})
    plan = fit({}, "--budget", 300, *flags, code=1)
    assert "that are pinned" in plan["left_alone"][0]["reason"]
    assert len(edits(fit({}, "--budget", plan["unmet"][0]["closest"], *flags))) == 2
    assert pinned in repo.read("CLAUDE.md")


def test_the_comment_pins_nothing_from_inside_code(fit):
    assert fit({"CLAUDE.md": f"{section('A')}`{KEEP}`\n"}, "--budget", 200)["written"]


def test_a_document_with_a_pinned_section_stays_imported(repo, fit):
    files = {"CLAUDE.md": "Hi.\n\n@a.md\n\nBye.\n", "a.md": section("A") + section("B")}
    assert edits(fit(files, "--budget", 400, "--keep", "A")) == [("extract", "a.md")]


def test_a_mistyped_heading_is_refused(repo):
    run = repo.write({"CLAUDE.md": section("Schema")}).run("fit", "--keep", "Shema")
    assert run.code == 2
    assert "no context file has the heading `Shema`; did you mean `Schema`?" in run.err


def test_the_brief_has_limits_costs_homes_rules_and_a_check_and_writes_nothing(repo):
    text = f"{section('Schema', 40)}## Ledgers\n\nNever edit one.\n\n{section('Kept')}"
    run = repo.write({"CLAUDE.md": text}).run("fit", "--brief", "--budget", 500, "--keep", "Kept")
    assert (run.code, repo.read("CLAUDE.md")) == (0, text)
    assert "- Claude: at most 500 tokens at startup" in run.out
    assert "| 1 | ## Schema | 483 | Move to agent-docs/schema.md |" in run.out
    assert "Pinned: leave it as it is" in run.out
    assert "- Line 7: Never edit one." in run.out
    assert "`contextcap check --base HEAD`" in run.out
    assert "`contextcap fit --budget 500`" in run.out
    assert repo.run("fit", "--brief", "--write").code == 2


def test_the_same_words_under_a_heading_that_forbids_are_no_copy(fit):
    text = f"## Allowed\n\n{prose('a')}\n\n## Forbidden\n\n{prose('a')}\n\nAnd the rest.\n"
    assert edits(fit({"CLAUDE.md": text}, "--budget", 300)) == [("extract", "CLAUDE.md")]


def test_the_printed_plan_quotes_commands_and_points_to_descriptions(repo):
    text = f"{section('A')}It is old. You must sign it.\n\nThe list is never empty.\n"
    assert (
        "Lines that leave startup and say must, never or the like. Other rules may too:\n"
        "   CLAUDE.md -> agent-docs/a.md\n"
        "      line 5: You must sign it.\n"
        "      in passing: line 7\n"
    ) in repo.write({"CLAUDE.md": text}).run("fit", "--budget", 200).out


def test_rules_about_the_everyday_commands_outlast_rules_on_one_topic(repo, fit):
    commands = f"## Commands\n\nNEVER run `make test` twice. {prose('a')}\n\n"
    ledgers = f"## Ledgers\n\nNEVER edit one. {prose('b', 25)}\n"
    assert fit({"CLAUDE.md": commands + ledgers}, "--budget", 400)["files"][1:] == [
        "agent-docs/ledgers.md"
    ]


def test_a_rule_file_gives_up_its_sections_later(fit):
    files = {"CLAUDE.md": section("A", 25), ".claude/rules/security.md": section("B")}
    assert edits(fit(files, "--budget", 400)) == [("extract", "CLAUDE.md")]


def test_the_brief_lists_the_rules_of_a_mirror_only_under_its_source(repo):
    text = f"{section('A')}Never edit a ledger.\n"
    repo.write(dict.fromkeys(["AGENTS.md", "CLAUDE.md"], text))
    source, mirror = repo.run("fit", "--brief", "--budget", 100).out.split("## CLAUDE.md")
    assert "Never edit a ledger." in source
    assert "is kept like AGENTS.md" in mirror
    assert "ledger" not in mirror


def test_a_vendored_file_is_not_edited(repo, fit):
    plan = fit({"vendor/lib/CLAUDE.md": section("A")}, "vendor/lib", "--budget", 100, code=1)
    assert plan["files"] == []
    assert plan["left_alone"][0]["reason"] == "seems to be a vendored copy, in vendor/"


def test_the_words_that_introduce_a_list_are_quoted_once(repo):
    text = f"{section('A')}Tests must be quiet. For that:\n- Capture it.\n- Stub it.\n"
    printed = repo.write({"CLAUDE.md": text}).run("fit", "--budget", 100, "--no-diff").out
    assert printed.count("Tests must be quiet.") == 1
    assert "the list at line 6: Tests must be quiet." in printed
