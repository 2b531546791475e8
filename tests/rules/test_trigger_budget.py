"""What one step loads, and `trigger-budget`. tests/conformance has the real agents' figures."""

import json

import pytest

from support import assert_valid, skill, words

CONFIG = ".contextcap.yaml"
STRICT = {CONFIG: "budgets: {trigger: {warn: 1000, fail: 2000}}"}


def rule(patterns, tokens, word="a"):
    return f"---\npaths: {json.dumps(patterns)}\n---\n{words(tokens).replace('a', word)}"


def python_rules(*sizes):
    rules = {"CLAUDE.md": "Hello.", "src/app.py": ""}
    for word, tokens in zip("abcdefg", sizes, strict=False):
        rules[f".claude/rules/{word}.md"] = rule("**/*.py", tokens, word)
    return rules


def attaching(name, tokens):
    body = f"1. Run `make {name}`.\n\n@docs/{name}.md\n\n{words(tokens)}"
    return {
        f".claude/skills/{name}/SKILL.md": skill(name, body=body),
        f"docs/{name}.md": words(400),
    }


def steps(repo, agent="claude", directory="."):
    triggers = repo.load(agent, directory, "--agent", agent)["triggers"]
    return [(trigger["kind"], trigger["name"], trigger["paths"]) for trigger in triggers]


def found(repo, *flags):
    return repo.check("--select", "trigger-budget", *flags)["findings"]


def test_each_group_of_files_is_one_step_with_all_that_it_sets_off(repo):
    repo.write(python_rules(300) | {"src/other.py": "", "web/a.py": "", "web/b.ts": "", "c.go": ""})
    repo.write({"web/CLAUDE.md": f"@../shared.md {words(100)}", "shared.md": words(50)})
    assert steps(repo) == [
        ("file", "web/a.py", [".claude/rules/a.md", "web/CLAUDE.md", "shared.md"]),
        ("file", "src/app.py", [".claude/rules/a.md"]),
        ("file", "web/b.ts", ["web/CLAUDE.md", "shared.md"]),
    ]
    assert steps(repo, directory="web") == [("file", "web/a.py", [".claude/rules/a.md"])]
    assert_valid(repo.check(), "check")


def test_a_folders_name_is_no_pattern(repo):
    repo.write({"app/[id]/CLAUDE.md": "Hi.", "app/[id]/page.ts": "", "app/i/page.ts": ""})
    assert steps(repo) == [("file", "app/[id]/page.ts", ["app/[id]/CLAUDE.md"])]


def test_a_touch_adds_nothing_for_codex(repo):
    repo.write({"AGENTS.md": "Hi.", "web/AGENTS.md": "Hello.", "web/a.py": ""})
    assert steps(repo, "codex") == []


def test_skills_commands_and_subagents_are_steps(repo):
    lead = "---\nname: lead\ndescription: Leads.\nskills: [ship, gone]\nmemory: project\n---\nLead."
    repo.write(attaching("ship", 500) | {".claude/commands/go.md": "Go. @docs/ship.md"})
    repo.write({".claude/agents/lead.md": lead, ".claude/agent-memory/lead/MEMORY.md": words(9)})
    ship = ".claude/skills/ship/SKILL.md"
    assert steps(repo) == [
        (
            "subagent",
            "lead",
            [ship, ".claude/agent-memory/lead/MEMORY.md", ".claude/agents/lead.md"],
        ),
        ("skill", "ship", [ship, "docs/ship.md"]),
        ("command", "go", ["docs/ship.md", ".claude/commands/go.md"]),
    ]


def test_only_the_costliest_ten_are_listed(repo):
    repo.write({f".claude/commands/c{size}.md": words(size) for size in range(1, 13)})
    assert [name for _, name, _ in steps(repo)] == [f"c{size}" for size in range(12, 2, -1)]


def test_one_finding_for_an_agent_has_the_largest_parts_and_counts_the_other_steps(repo):
    repo.write(python_rules(5000, 4500, 4000) | {"web/CLAUDE.md": words(100), "web/a.py": ""})
    (finding,) = repo.check("--select", "*-budget")["findings"]
    tokens = repo.load()["triggers"][0]["tokens"]
    assert 13_600 < tokens < 13_800
    assert (finding["rule"], finding["severity"]) == ("trigger-budget", "warning")
    assert finding["message"] == (
        f"for Claude, touching web/a.py loads {tokens:,} tokens (cl100k_base), {tokens - 12_000:,} "
        "over the warning level of 12,000, from 4 files; 1 other step is over too"
    )
    assert [(part["path"], part["message"]) for part in finding["related"]] == [
        (".claude/rules/a.md", "5,000 tokens"),
        (".claude/rules/b.md", "4,500 tokens"),
        (".claude/rules/c.md", "4,000 tokens"),
        ("web/CLAUDE.md", "100 tokens"),
    ]


@pytest.mark.parametrize("sizes", [(5000, 5000), (13_000,), (13_000, 200)])
def test_neither_a_step_within_the_limit_nor_one_large_file_is_reported(repo, sizes):
    assert found(repo.write(python_rules(*sizes))) == []


def test_rules_that_no_file_matches_together_do_not_add_up(repo):
    repo.write(python_rules(5000, 5000) | {".claude/rules/go.md": rule("*.go", 5000), "a.go": ""})
    assert found(repo) == []


def test_each_agent_has_a_finding_and_is_told_what_it_gets_twice(repo):
    text = "".join(f"Rule {number} is about Python.\n" for number in range(100))
    repo.write(STRICT | python_rules(900))
    repo.write({".claude/rules/py.md": f"---\npaths: '**/*.py'\n---\n{text}"})
    repo.write({".github/instructions/py.instructions.md": f"---\napplyTo: '**/*.py'\n---\n{text}"})
    copilot, claude = found(repo)
    assert (copilot["agents"], copilot["severity"]) == (["copilot"], "error")
    assert (claude["agents"], claude["severity"]) == (["claude"], "warning")
    assert copilot["message"].endswith("from 3 files; it gets 1 text twice")
    assert copilot["related"][2]["message"].endswith(f"a copy of {copilot['related'][1]['path']}")
    assert "twice" not in claude["message"]


def test_where_claude_cuts_a_file_depends_on_the_model(repo):
    repo.write(python_rules(4000) | {"src/CLAUDE.md": f"{words(50)}\n" * 500})
    (whole,) = found(repo)
    repo.write({".claude/settings.json": '{"model": "claude-sonnet-4-5"}'})
    (cut,) = found(repo)
    assert ("cut off" in whole["message"], "cut off" in cut["message"]) == (False, True)
    assert cut["related"][0]["message"] == (
        "20,400 tokens, and Claude cuts it off at line 401: with this model it sends 40,000 "
        "characters of a file"
    )


def test_one_file_that_is_cut_off_is_told_by_its_own_budget(repo):
    repo.write({"src/CLAUDE.md": f"{words(500)}\n" * 160, "src/app.py": ""})
    (finding,) = repo.check("--select", "file-budget,trigger-budget")["findings"]
    assert finding["rule"] == "file-budget"
    assert finding["message"].endswith(
        "; Claude cuts it off at line 151: with this model it sends 150,000 characters of a file"
    )


def test_a_step_in_a_template_does_not_hide_the_next(repo):
    repo.write(python_rules(5000, 4500, 4000))
    repo.write({"templates/app/CLAUDE.md": words(5500), "templates/app/a.py": ""})
    (finding,) = found(repo)
    assert "touching src/app.py" in finding["message"]


@pytest.mark.parametrize("flags", [(), ("--base", "HEAD", "--new-only")])
def test_a_ceiling_passes_cuts_and_new_files_and_stops_growth(repo, flags):
    repo.write(STRICT | python_rules(2000, 1900) | attaching("ship", 1700))
    if not flags:
        assert repo.run("baseline").code == 0
    repo.commit()
    repo.write(python_rules(1800, 1900) | {"a.py": ""})
    assert found(repo, *flags) == []

    repo.write(python_rules(2000, 1950))
    (grown,) = found(repo, *flags)
    assert (grown["severity"], "Claude is 50 over the" in grown["message"]) == ("error", True)

    # These two stay far below the costliest step, which is accepted.
    repo.write(python_rules(2000, 1900) | attaching("ship", 1750))
    (grown,) = found(repo, *flags)
    assert "using the skill ship" in grown["message"]
    repo.write(attaching("ship", 1700) | attaching("new", 1700))
    (added,) = found(repo, *flags)
    assert "using the skill new" in added["message"]


def test_a_change_is_shown_at_the_file_that_it_edited(repo):
    repo.write(STRICT | python_rules(600, 100)).commit()
    (finding,) = found(repo.write(python_rules(600, 500)), "--base", "HEAD")
    assert (finding["path"], finding["new"]) == (".claude/rules/b.md", True)


def test_raising_the_limit_in_the_same_change_is_named(repo):
    repo.write(STRICT | python_rules(100, 100)).commit()
    repo.write(python_rules(1500, 1400) | {CONFIG: "budgets: {trigger: {warn: 4000, fail: 5000}}"})
    findings = repo.check("--base", "HEAD", "--select", "trigger-budget,gate-*")["findings"]
    assert {finding["rule"] for finding in findings} == {"gate-loosened"}
    (finding,) = [one for one in findings if "trigger.fail` rises from 2,000" in one["message"]]
    assert "trigger-budget" in json.dumps(finding)


def test_a_cached_result_notices_a_file_that_sets_off_more(repo):
    repo.write(STRICT | python_rules(900) | {"web/CLAUDE.md": words(900), "web/a.ts": ""}).commit()
    check = ("check", "--strict", "--select", "trigger-budget")
    assert [repo.run(*check).code for _ in range(2)] == [0, 0]
    assert repo.write({"web/b.py": ""}).run(*check).code == 1


def test_a_directory_is_told_only_of_steps_that_load_there(repo):
    repo.write(STRICT | {"web/CLAUDE.md": words(700), "web/ui/CLAUDE.md": words(600), "api/a": ""})
    assert (len(found(repo, "web")), found(repo, "api")) == (1, [])


@pytest.mark.parametrize("flags", [[], ["--base", "HEAD", "--new-only"]])
@pytest.mark.parametrize("is_recorded", [False, True])
def test_the_costliest_touch_is_no_cover_for_a_smaller_one(repo, flags, is_recorded):
    def web(tokens):
        rules = {f".claude/rules/{word}.md": rule("web/**", tokens, word) for word in "xy"}
        return rules | {"web/a.ts": ""}

    repo.write(STRICT | python_rules(2000, 1900) | (web(1100) if is_recorded else {}))
    if not flags:
        assert repo.run("baseline").code == 0
    repo.commit()
    assert found(repo, *flags) == []
    (finding,) = found(repo.write(web(1200)), *flags)
    assert (finding["severity"], "web/a.ts" in finding["message"]) == ("error", True)
    if is_recorded:  # A cut passes, also where another touch becomes the costliest.
        assert found(repo.write(web(1100) | python_rules(1050, 1000)), *flags) == []
