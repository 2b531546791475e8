"""No output replaces a context file by accident, or any file in silence."""

import json
import os
import subprocess
import sys

import pytest

from shrink.fit.fit_samples import section
from support import Repo, needs_posix, needs_symlinks, skill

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
    for name in ("CLAUDE.md", "CLAUDE.local.md", "mine.md", ".claude/settings.json"):
        run = repo.run(*command, name)
        assert (run.code, f"{name} is a context file" in run.err) == (2, True)
        assert repo.read(name) == FILES[name]
    assert repo.run(*command, "docs/api.md").code == 0


@pytest.mark.parametrize(
    "name",
    [
        "GEMINI.md",
        "docs/new.md",
        ".claude/rules/new.md",
        ".claude/agents/new.md",
        ".claude/commands/new.md",
        ".claude/settings.local.json",
    ],
)
def test_a_report_never_becomes_a_context_file(repo, name):
    run = repo.write({"CLAUDE.md": "@docs/new.md\n"}).run("report", "--output", name)
    assert (run.code, (repo.path / name).exists()) == (2, False)


@pytest.mark.parametrize("name", ["notes.md", ".claude/rules/mine.md"])
def test_a_report_never_replaces_ignored_context(repo, name):
    repo.write({".gitignore": "*.md\n", "CLAUDE.local.md": "@notes.md\n", name: "Mine.\n"})
    assert (repo.run("report", "--output", name).code, repo.read(name)) == (2, "Mine.\n")


@pytest.mark.parametrize("name", ["../policy.yaml", "../logs/run.jsonl", ".git/config"])
def test_a_report_never_replaces_an_input(repo, name):
    message = {"role": "assistant", "id": "m", "content": [], "usage": {"input_tokens": 9}}
    row = {"type": "assistant", "sessionId": "s", "uuid": "u", "message": message}
    repo.write({"../policy.yaml": "agents: [claude]\n", "../logs/run.jsonl": json.dumps(row)})
    before = repo.read(name)
    run = repo.run("usage", "--logs", "../logs", "--config", "../policy.yaml", "--output", name)
    assert (run.code, repo.read(name)) == (2, before)


@needs_posix
def test_a_report_goes_to_standard_output_wherever_that_leads(repo):
    command = ("report", "--format=json", "--output", "/dev/stdout")
    piped = repo.write({"CLAUDE.md": "Be brief.\n"}).spawn(*command)
    with open(repo.path / "out.json", "w+") as file:
        program = [sys.executable, "-m", "contextcap", *command]
        subprocess.run(program, cwd=repo.path, stdout=file, check=True)
        assert json.load(file) == piped.json


@pytest.mark.parametrize(
    "name",
    [
        ".claude/output-styles/terse.md",
        ".claude/agent-memory-local/helper/MEMORY.md",
        ".github/prompts/review.prompt.md",
        ".contextcap-hook.sh",
        "web/.unheard-of/rules.md",
    ],
)
def test_no_output_replaces_what_a_tool_keeps_under_a_hidden_name(repo, name):
    repo.write({"a.md": "Text.\n", ".gitignore": "agent-memory-local/\n", name: "Mine.\n"})
    for command in (("report", "--output"), ("compress", "-i", "a.md", "-o")):
        run = repo.run(*command, name)
        assert (run.code, "under a hidden name" in run.err) == (2, True)
    assert repo.read(name) == "Mine.\n"


def test_an_agents_folder_is_guarded_outside_any_project(repo):
    name = "../home/.claude/output-styles/terse.md"
    assert repo.write({name: "Mine.\n"}).run("report", "--output", name).code == 2
    assert repo.read(name) == "Mine.\n"


def test_an_earlier_report_and_scratch_space_are_replaced_under_a_hidden_name(repo):
    repo.write({"CLAUDE.md": "Be brief.\n", ".gitignore": ".tmp/\n", ".tmp/out.md": "Old.\n"})
    assert repo.run("report", "--output", ".github/context.md").code == 0
    repo.write({"CLAUDE.md": "Be brief, and kind too.\n"}).commit()
    for name in (".github/context.md", ".tmp/out.md"):
        assert repo.run("report", "--output", name) == (0, "", f"contextcap: replaced {name}\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kit/output-styles/terse.md", "Answer in one line.\n"),
        ("index.html", '<!doctype html>\n<html lang="en">\n<title>Shop</title>\n'),
        ("prices.json", "[1, 2]\n"),
    ],
)
def test_no_output_replaces_a_tracked_file(repo, name, text):
    repo.write({"a.md": section("Billing"), name: text}).commit()
    rewrites = ("compress -i a.md -o", "extract -i a.md -d details -o")
    for command in ("report --output", "history --output", *rewrites):
        run = repo.run(*command.split(), name)
        assert (run.code, f"{name} is tracked by Git" in run.err) == (2, True)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "command",
    [
        "report --output out.md",
        "report --output out.html",
        "check --output markdown=out.md",
        "check --output junit=out.xml",
        "check --output sarif=out.sarif",
        "compress -i CLAUDE.md -o out.md",
    ],
)
def test_a_tracked_output_can_be_made_again(repo, command):
    repo.write({"CLAUDE.md": "# Rules\n\nBe brief.\n"}).run(*command.split())
    repo.commit()
    repo.write({"CLAUDE.md": "# Rules\n\n@gone.md\n"})
    assert "contextcap: replaced out." in repo.run(*command.split()).err


@pytest.mark.parametrize(
    ("name", "opening"),
    [(".tool/b.md", "# Instructions\n\n"), ("site/b.md", "---\nlayout: page\n---\n")],
)
def test_a_document_that_only_opens_like_the_input_is_no_earlier_output(repo, name, opening):
    repo.write({"a.md": opening + section("Billing"), name: f"{opening}Mine.\n"}).commit()
    for command in ("compress -i a.md -o", "extract -i a.md -d details -o"):
        assert repo.run(*command.split(), name).code == 2
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["compress -i a.md -o", "extract -i a.md -d details -o"])
def test_a_rewrite_does_not_replace_edits_that_git_lacks(repo, command):
    arguments = (*command.split(), "out.md")
    assert repo.write({"a.md": section("Billing")}).run(*arguments).code == 0
    repo.commit()
    edited = repo.read("out.md") + "A line by hand.\n"
    run = repo.write({"out.md": edited}).run(*arguments)
    assert (run.code, "not staged" in run.err, repo.read("out.md")) == (2, True, edited)
    repo.git("add", "out.md")
    assert [repo.run(*arguments).code for _ in range(2)] == [0, 0]
