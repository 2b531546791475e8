"""Cutting the amount that a size finding states ends it, and so does the command that it gives."""

import json
import re
import shlex

import pytest

from agents.mcp.helpers import record, tool
from contextcap.rules.registry import RULES
from contextcap.rules.size import UNMEASURED
from mvtt.building import Workspace, entry
from shrink.fit.fit_samples import section
from support import skill, words
from transcripts import ClaudeLog, traced

CONFIG = ".contextcap.yaml"
SKILL = ".claude/skills/demo/SKILL.md"


def files(make):
    return lambda repo, size: repo.write(make(size))


def server(repo, size):
    repo.write({".mcp.json": json.dumps({"mcpServers": {"demo": {"command": "node"}}})})
    record(repo, "demo", [tool("big", inputSchema={"title": words(size)})])


def growth(repo, size):
    if not (repo.path / "CLAUDE.md").exists():
        repo.write({"CLAUDE.md": f"@AGENTS.md\n\n{words(900)}", "AGENTS.md": words(100)}).commit()
    repo.write({"AGENTS.md": words(size)})


def workspace(repo, size):
    knowledge = {"_all": [entry("a.md", id="a")]}
    texts = {"knowledge/project/a.md": size, "workspace/artifacts/old/a.md": 1}
    Workspace(repo).write({"registry.yaml": {"knowledge": knowledge}, **texts})


def change(repo, size):
    Workspace(repo).register().write({"workspace/artifacts/old/a.md": size})


def plugin(size):
    described = skill("a", words(size))
    return {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        "skills/a/SKILL.md": described,
    }


def scoped_rules(size):
    header = "---\npaths: a.py\n---\n"
    rules = {".claude/rules/a.md": header + words(size), ".claude/rules/b.md": header + "b " * 200}
    return {"a.py": "", **rules}


# By rule: a config, what makes a repository of a size, and a size that is too large.
SIZES = {
    "file-budget": ("", files(lambda size: {"CLAUDE.md": words(size)}), 3100),
    "line-count": ("", files(lambda size: {"CLAUDE.md": "x\n" * size}), 230),
    "line-length": ("", files(lambda size: {"CLAUDE.md": "x" * size}), 1100),
    "startup-budget": ("", files(lambda size: {"CLAUDE.md": words(size)}), 12_100),
    "startup-growth": ("max_growth: 10%", growth, 400),
    "instructions-truncated": ("", files(lambda size: {"AGENTS.md": ("x " * size)[:size]}), 33_000),
    "listing-overflow": (
        "limits: {claude: {listing_characters: 200}}",
        files(lambda size: {SKILL: skill("demo", "w" * size)}),
        300,
    ),
    "mcp-budget": ("", server, 10_100),
    "plugin-budget": ("budgets: {plugin: {warn: 100}}", files(plugin), 150),
    "trigger-budget": ("budgets: {trigger: {warn: 600}}", files(scoped_rules), 500),
    "mvtt-total-budget": ("", workspace, 12_100),
    "mvtt-file-budget": ("", workspace, 3100),
    "mvtt-shared-budget": ("", workspace, 6100),
    "mvtt-change-budget": ("", change, 3100),
}


def stated(finding):
    return int(re.search(r"([\d,]+) over ", finding["message"])[1].replace(",", ""))


def test_every_size_rule_is_tried():
    sized = {rule.id for rule in RULES.values() if rule.size and rule.size.of != UNMEASURED}
    assert sized == {*SIZES, "run-budget"}


@pytest.mark.parametrize("rule", SIZES)
def test_the_stated_amount_is_enough_and_no_more(repo, rule):
    config, make, size = SIZES[rule]
    flags = ("--base", "HEAD") if rule == "startup-growth" else ()

    def found_at(size):
        make(repo, size)
        return repo.check("--select", rule, *flags)["findings"]

    repo.write({CONFIG: config})
    amount = stated(found_at(size)[0])
    assert found_at(size - amount) == []
    assert found_at(size - amount + 1) != []


def test_the_stated_amount_of_a_run_is_enough_and_no_more(repo):
    def found_at(size):
        return traced(repo, ClaudeLog().user().reply(size))["findings"]

    amount = stated(found_at(130_000)[0])
    assert found_at(130_000 - amount) == []
    assert found_at(130_000 - amount + 1) != []


def manual(sections, sentences):
    return "# App\n\n" + "".join(section(f"Part {n}", sentences) for n in range(sections))


LONG = "# App\n\n" + "".join(f"## Part {n}\n\n" + f"- Row {n}.\n" * 60 + "\n" for n in range(5))
SMALL_STARTUP = "budgets: {startup: {warn: 1000, fail: 2000}}"
SMALL_CHAIN = "limits: {codex: {instruction_bytes: 5000}}"


@pytest.mark.parametrize(
    ("rule", "config", "path", "text"),
    [
        ("file-budget", "", "CLAUDE.md", manual(8, 70)),
        ("file-budget", "", "CLAUDE.md", manual(5, 60)),
        ("file-budget", "", SKILL, skill("demo", body=manual(10, 70))),
        ("line-count", "", "CLAUDE.md", LONG),
        ("line-count", "", "AGENTS.md", LONG),
        ("line-count", "", "pkg/CLAUDE.md", LONG),
        ("startup-budget", SMALL_STARTUP, "CLAUDE.md", manual(5, 40)),
        ("startup-budget", SMALL_STARTUP, "pkg/CLAUDE.md", manual(4, 30)),
        ("startup-growth", "max_growth: 500", "CLAUDE.md", manual(4, 30)),
        ("startup-growth", "max_growth: 500", "my pkg/CLAUDE.md", manual(4, 30)),
        ("instructions-truncated", SMALL_CHAIN, "AGENTS.md", manual(5, 30)),
    ],
    ids=lambda value: value[:24],
)
def test_the_suggested_command_ends_the_finding(repo, rule, config, path, text):
    repo.write({CONFIG: config, path: "Hi.\n"}).commit()
    flags = ("--select", rule, *(("--base", "HEAD") if rule == "startup-growth" else ()))
    (finding,) = repo.write({path: text}).check(*flags)["findings"]

    command = shlex.split(re.search(r"`contextcap ([^`]+)`", finding["help"])[1])
    rest = ["--write"] if command[0] == "fit" else ["-i", path, "-o", path, "-d", "details"]
    assert repo.run(*command, *rest).code == 0

    # What was an error may remain as a warning, whose own command must then end it.
    for left in repo.check(*flags)["findings"]:
        assert (finding["severity"], left["severity"]) == ("error", "warning")
        command = shlex.split(re.search(r"`contextcap ([^`]+)`", left["help"])[1])
        assert repo.run(*command, "--write").code == 0
    assert repo.check(*flags)["findings"] == []


def test_fit_is_not_suggested_where_no_text_is_to_blame(repo):
    repo.write({CONFIG: "budgets: {startup: {warn: 150}}", SKILL: skill("demo", words(200))})
    (finding,) = repo.check("--select", "startup-budget")["findings"]
    assert finding["help"].startswith("Shorten the longest descriptions")


STARTUP = "budgets: {startup: {warn: 300, fail: 300}}\nrules: {line-length: off}\n"


@pytest.mark.parametrize(
    ("config", "before", "between", "flags"),
    [
        ("", {}, {}, ()),
        ("", {"CLAUDE.md": f"@AGENTS.md\n\n{'b ' * 20}"}, {"CLAUDE.md": "@AGENTS.md\n"}, ()),
        ("", {"pkg/AGENTS.md": "b"}, {"pkg/AGENTS.md": "b " * 30}, ()),
        ("max_growth: 5\nbaseline_slack: 38\n", {}, {}, ("--base", "HEAD")),
        ("overrides: [{files: [AGENTS.md], budgets: {file: {warn: 402, fail: 402}}}]\n"
         "baseline_slack: 38\n", {}, {}, ()),
    ],
    ids=["one ceiling", "two agents", "two directories", "growth too", "a new limit too"],
)  # fmt: skip
def test_the_cut_that_a_ceiling_asks_for_passes(repo, config, before, between, flags):
    repo.write({CONFIG: STARTUP + config, "AGENTS.md": words(400), **before})
    assert repo.run("baseline").code == 0
    repo.commit()
    run = repo.write({"AGENTS.md": words(440), **between}).run("check", *flags)
    assert run.code == 1

    amount = max(map(int, re.findall(r"cutting (\d+) token", run.out)))
    assert repo.write({"AGENTS.md": words(440 - amount)}).run("check", *flags).code == 0
