"""No output replaces a context file by accident, or any file in silence."""

import os

import pytest

from support import Repo, needs_symlinks, skill

FILES = {
    "CLAUDE.md": "@docs/api.md @mine.md\n",
    "docs/api.md": "# API\n\nText.\n\n## Calls\n\nMore text.\n",
    "mine.md": "Imported, and ignored by Git.\n",
    "CLAUDE.local.md": "Ignored by Git.\n",
    ".gitignore": "mine.md\nCLAUDE.local.md\n",
    "pkg/AGENTS.md": "",
    ".claude/rules/binary.md": "a\0b",
    ".claude/settings.json": "{}",
    ".claude/skills/one/SKILL.md": skill("one"),
    ".cursor/rules/left-out.mdc": "Excluded, but loaded.\n",
    ".contextcap.yml": "agents: [claude]\nexclude: ['.cursor/**']\n",
    ".ai-agents/registry.yaml": "skills: {}\n",
}


@pytest.mark.parametrize("name", sorted(FILES.keys() - {".gitignore"}))
def test_a_report_never_replaces_a_context_file(repo, name):
    run = repo.write(FILES).run("report", "--format=json", "--output", name)
    assert (run.code, f"{name} is a context file" in run.err) == (2, True)
    assert repo.read(name) == FILES[name]


@pytest.mark.parametrize("has_git", [True, False])
def test_check_is_guarded_on_a_cached_run_and_outside_git(tmp_path, has_git):
    folder = Repo.init(tmp_path / "a") if has_git else Repo(tmp_path / "a")
    folder.write(FILES)
    for _ in ("cold", "cached"):
        assert folder.run("check", "--output", "json=docs/api.md").code == 2
    assert folder.read("docs/api.md") == FILES["docs/api.md"]


@needs_symlinks
def test_another_name_for_the_file_is_no_way_round(repo, tmp_path):
    repo.write(FILES).link("soft.json", "docs/api.md")
    os.link(repo.path / "docs/api.md", repo.path / "hard.json")
    for name in ("soft.json", "hard.json"):
        assert repo.run("report", "--output", name).code == 2
    other = Repo.init(tmp_path / "other")
    assert other.run("report", "--output", repo.path / "docs/api.md").code == 2
    assert repo.read("docs/api.md") == FILES["docs/api.md"]


@pytest.mark.parametrize("name", ["report.md", ".claude/report.json", "../outside.json"])
def test_a_report_says_when_it_replaces_a_file(repo, name):
    repo.write(FILES)
    assert repo.run("report", "--output", name) == (0, "", "")
    assert repo.run("report", "--output", name) == (0, "", f"contextcap: replaced {name}\n")


@pytest.mark.parametrize("command", [("compress",), ("extract", "-d", "details")])
def test_a_rewrite_that_goes_to_another_file(repo, command):
    repo.write(FILES | {"NOTES.md": "Mine.\n"})
    command = (*command, "-i", "docs/api.md", "-o")
    assert "contextcap: replaced NOTES.md\n" in repo.run(*command, "NOTES.md").err
    assert "replaced" not in repo.run(*command, "NOTES.md").err
    assert "contextcap: replaced CLAUDE.md\n" in repo.run(*command, "CLAUDE.md").err
    assert repo.run(*command, "docs/api.md").code == 0
