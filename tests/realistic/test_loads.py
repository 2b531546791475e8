import pytest

from mvtt.building import ARTIFACTS, CONTEXT, Workspace
from realistic.monorepo import chinese_paragraph, handbook
from support import assert_valid, count_with_toktok

FILE_KINDS = ("instructions", "import", "rule")


def startup_files(repo, agent, directory="."):
    return [path for kind, path in repo.startup(agent, directory) if kind in FILE_KINDS]


def test_each_agent_loads_its_own_files_and_a_diamond_once(monorepo):
    assert sorted(startup_files(monorepo, "claude")) == [
        "AGENTS.md",
        "CLAUDE.md",
        "docs/common.md",
        "docs/left.md",
        "docs/right.md",
    ]
    assert startup_files(monorepo, "codex") == ["AGENTS.md"]
    assert {"AGENTS.md", ".cursor/rules/always.mdc"} <= set(startup_files(monorepo, "cursor"))
    assert ".github/copilot-instructions.md" in startup_files(monorepo, "copilot")


def test_linked_skills_are_listed_once_for_each_agent(monorepo):
    for agent in ("claude", "codex", "cursor"):
        listed = [path for kind, path in monorepo.startup(agent) if kind == "skill-listing"]
        assert sorted(path.split("/")[-2] for path in listed) == ["deploy", "review"], agent


def test_one_cause_is_one_finding_however_many_agents_reach_it(monorepo):
    found = monorepo.findings("--select", "file-budget,import-*,instructions-truncated")
    assert sorted((rule, path) for rule, _, path, _ in found) == [
        ("file-budget", "AGENTS.md"),
        ("import-missing", "docs/right.md"),
        ("instructions-truncated", "AGENTS.md"),
    ]


def test_a_plugins_servers_are_not_the_repositorys(monorepo):
    assert monorepo.findings("--select", "mcp-*") == [
        ("mcp-unmeasured", "note", ".cursor/mcp.json", 3),
        ("mcp-unmeasured", "note", ".mcp.json", 3),
    ]


def test_the_index_and_the_work_tree_give_one_valid_report(monorepo):
    report = monorepo.check()
    assert_valid(report, "check")
    assert monorepo.check("--staged", "--no-cache") == report


def test_report_agrees_with_check(monorepo):
    loads = monorepo.run("report", "--format", "json").json["loads"]
    for load, checked in zip(loads, monorepo.check()["loads"], strict=True):
        by_category = [cost["startup_tokens"] for cost in load["categories"].values()]
        assert sum(by_category) == load["startup_tokens"] == checked["startup_tokens"]
        assert len(load["items"]) == len(checked["items"])


@pytest.mark.parametrize("tokenizer", ["cl100k_base", "o200k_base"])
def test_a_long_file_counts_the_same_as_by_another_tokenizer(repo, tokenizer):
    text = handbook("en", 40) + handbook("zh", 40, chinese_paragraph)
    (item,) = repo.write({"CLAUDE.md": text}).items("claude", ".", "--tokenizer", tokenizer)
    assert item["tokens"] == count_with_toktok(text, tokenizer)


def mvtt_project(repo, changes):
    """5,000 tokens of knowledge, and finished changes of 2,400 each."""
    workspace = Workspace(repo).share({"domain.md": 1500, "style.md": 500})
    workspace.write({CONTEXT: 3000})
    for number in range(changes):
        folder = f"{ARTIFACTS}/change-{number}"
        workspace.write({f"{folder}/analysis.md": 900, f"{folder}/design.md": 1500})
    return workspace


def test_a_young_mvtt_workspace_is_healthy(repo):
    report = mvtt_project(repo, changes=1).report()
    assert (report["total_tokens"], report["status"]) == (7400, "healthy")
    assert repo.run("check").code == 0


def test_an_old_mvtt_workspace_fails_until_it_is_in_the_baseline(repo):
    report = mvtt_project(repo, changes=30).report()
    assert (report["total_tokens"], report["status"]) == (77_000, "oversized")
    assert report["largest_files"][0]["tokens"] == 3000
    assert repo.check()["status"] == "oversized"
    assert repo.run("check").code == 1
    assert repo.run("baseline").code == 0
    assert repo.run("check", "--strict").code == 0
