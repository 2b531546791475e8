"""`history` against `check` at each commit, in real repositories."""

import os
import random
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

import contextcap
from support import Repo, assert_valid, needs_posix, needs_symlinks, skill, words


def history(repo, *arguments):
    run = repo.run("history", "--format", "json", *arguments)
    assert run.code == 0, run.err
    assert_valid(run.json, "history")
    return run.json["commits"]


def totals(loads, directory="."):
    here = [load for load in loads if load.get("directory", directory) == directory]
    return {load["agent"]: load["startup_tokens"] for load in here}


def assert_equals_check(repo, directory="."):
    """At every first-parent commit: a commit that is not listed must have changed nothing."""
    points = {point["commit"]: point for point in history(repo, directory)}
    expected = {}
    for commit in repo.git("rev-list", "--first-parent", "--reverse", "HEAD").split():
        if commit in points:
            expected = totals(points[commit]["loads"])
        repo.git("checkout", "-q", commit)
        assert totals(repo.check(directory)["loads"], directory) == expected, commit
    repo.git("checkout", "-q", "main")
    return list(points.values())


def test_renames_merges_and_an_import_that_appears_later(repo):
    repo.write({"main.py": "", "docs/old.md": words(70)}).commit("Start")
    repo.write({"AGENTS.md": "@docs/later.md\n"}).commit("Instruct")
    repo.write({"main.py": "edited", "docs/other.md": words(9)}).commit("Unrelated")
    repo.write({"docs/later.md": words(40)}).commit("The import appears")
    repo.git("switch", "-q", "-c", "side")
    repo.write({"docs/later.md": words(50)}).commit("On a branch")
    repo.write({"docs/later.md": words(55)}).commit("On a branch again")
    repo.git("switch", "-q", "main")
    repo.write({"GEMINI.md": "@docs/old.md\n"}).commit("Import an old file")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "side")
    repo.git("mv", "GEMINI.md", "CLAUDE.md")
    repo.commit("Rename")
    repo.write({"docs/old.md": words(70).replace("a", "b")}).commit("Reword")

    points = {point["subject"]: point["changes"] for point in assert_equals_check(repo)}
    assert list(points) == [
        "Instruct",
        "The import appears",
        "Import an old file",
        "Merge",
        "Rename",
        "Reword",
    ]
    assert points["Merge"] == [{"path": "docs/later.md", "tokens": 15, "agent": "claude"}]
    assert {"path": "docs/old.md", "tokens": 70, "agent": "gemini"} in points["Import an old file"]
    signs = {change["path"]: change["tokens"] > 0 for change in points["Rename"]}
    assert (signs["CLAUDE.md"], signs["GEMINI.md"]) == (True, False)
    assert points["Reword"] == []


PLACES = [
    "CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
    "pkg/AGENTS.md",
    "docs/a.md",
    "docs/b.md",
    "docs",
    "src/main.py",
    ".gitignore",
    ".claude/rules/x.md",
    ".claude/skills/s/SKILL.md",
    ".agents/skills/s/SKILL.md",
    ".cursor/rules/x.mdc",
    ".github/copilot-instructions.md",
]


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


@needs_symlinks
@pytest.mark.parametrize(("seed", "directory"), [(1, "."), (2, "."), (3, "pkg")])
def test_every_point_of_a_random_history_equals_check(repo, seed, directory):
    chance = random.Random(seed)
    repo.write({"pkg/main.py": "", "shared/a.md": words(33)}).commit()
    for _ in range(25):
        place = chance.choice(PLACES)
        if place.startswith("docs/") and not (repo.path / "docs").is_dir():
            remove(repo.path / "docs")
        remove(repo.path / place)
        action = chance.random()
        if action < 0.15 and "/" not in place and place != ".gitignore":
            repo.link(place, chance.choice(["AGENTS.md", "shared", "shared/a.md"]))
        elif action < 0.8:
            text = f"{words(chance.randint(1, 60))}\n\n@docs/{chance.choice('ab')}.md\n"
            repo.write({place: skill("s", text.split("\n")[0]) if "SKILL" in place else text})
        repo.commit()
    assert len(assert_equals_check(repo, directory)) > 5


@pytest.fixture
def grown(repo):
    for size, subject in [(100, "Start"), (150, "Add \x1b[2J <b>|`"), (1150, "Add much")]:
        repo.write({"CLAUDE.md": words(size)}).commit(subject)
    repo.write({"CLAUDE.md": words(900)}).commit("Trim")
    repo.write({"main.py": ""}).commit("Code")
    return repo


def test_the_text_ranks_the_commits_and_the_files(grown):
    out = grown.run("history", "--since", "HEAD~4").out
    assert "Of 4 commits since HEAD~4, 3 changed the startup context and 2 added to it" in out
    assert "▂█▇  Claude: " in out
    rows = [line.split() for line in out.splitlines() if line.lstrip().startswith("+")]
    assert [row[0] for row in rows] == ["+1,000", "+50", "+800"]
    assert rows[2] == ["+800", "Claude", "3", "CLAUDE.md"]
    assert "\x1b" not in out


def test_a_subject_stays_text_in_markdown(grown):
    report = grown.run("history", "--format", "markdown").out
    html = MarkdownIt("commonmark").enable("table").render(report)
    assert "&lt;b&gt;|`</td>" in html


def test_since_starts_from_that_commits_figures(grown):
    assert history(grown, "--since", "HEAD~2") == history(grown)[-1:]
    assert history(grown, "--since", "HEAD") == []
    assert "Nothing that loads" in grown.run("history", "--since", "HEAD~1").out
    assert contextcap.startup_history(grown.path, since="HEAD~2").commits[0].subject == "Trim"


def test_todays_config_applies_to_every_commit(grown):
    grown.write({".contextcap.yaml": "tokenizer: chars\n"})
    assert history(grown)[0]["changes"] == [{"path": "CLAUDE.md", "tokens": 50, "agent": "claude"}]


def test_the_users_git_config_changes_nothing(grown):
    plain = history(grown)
    settings = {"log.showRoot": "false", "color.ui": "always", "log.diffMerges": "combined"}
    for name, value in {**settings, "i18n.logOutputEncoding": "UTF-16"}.items():
        grown.git("config", name, value)
    assert history(grown) == plain


def test_a_snapshot_that_was_once_damaged_hides_nothing(grown):
    servers = '{"mcpServers": {"demo": {"command": "demo"}}}'
    grown.write({".mcp.json": servers, ".contextcap-mcp.json": "{"}).commit()
    grown.git("rm", "-q", ".contextcap-mcp.json")
    grown.write({"CLAUDE.md": words(901)}).commit()
    assert history(grown)[-1]["changes"] == [{"path": "CLAUDE.md", "tokens": 1, "agent": "claude"}]


def clone(repo, tmp_path, option):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", option, repo.path.as_uri(), str(tmp_path / "clone"))
    return Repo(tmp_path / "clone")


def test_a_shallow_clone_is_named_and_its_first_commit_is_not_blamed(grown, tmp_path):
    out = clone(grown, tmp_path, "--depth=3").run("history").out
    assert "This clone is shallow" in out
    assert "Add much" not in out
    assert "shallow" not in grown.run("history").out


def test_a_partial_clone_is_told_how_to_get_the_old_files(grown, tmp_path):
    partial = clone(grown, tmp_path, "--filter=blob:none")
    run = partial.run("history")
    assert run.code == 2
    partial.git(*run.err.partition("with: git ")[2].split())
    assert history(partial) == history(grown)


def test_bad_starts_are_exit_2(repo, tmp_path):
    assert "has no commit yet" in repo.run("history").err
    repo.commit()
    run = repo.run("history", "--since=--all")
    assert (run.code, "is not the name of a branch" in run.err) == (2, True)
    (tmp_path / "plain").mkdir()
    assert "history needs a Git repository" in Repo(tmp_path / "plain").run("history").err


@needs_posix
def test_progress_is_shown_on_a_terminal_alone(grown):
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "contextcap", "history"]
    subprocess.run(command, cwd=grown.path, stdout=subprocess.PIPE, stderr=terminal, check=True)
    assert os.read(reader, 1000).startswith(b"\r0 of 5 commits")
    os.close(reader)
    os.close(terminal)
    assert grown.run("history").err == ""


def test_no_file_grows_by_more_than_its_size(repo):
    repo.write(
        {"CLAUDE.md": "Be brief.\n", ".contextcap.yaml": "agents: [claude, codex, copilot]\n"}
    ).commit()
    repo.write({"AGENTS.md": words(900)}).commit()
    repo.write({"CLAUDE.md": "@AGENTS.md\n"}).commit()
    rows = repo.run("history").out.partition("Files that grew most")[2].splitlines()
    (row,) = (row.split() for row in rows if "AGENTS.md" in row)
    assert row == ["+900", "Codex", "1", "AGENTS.md"]
    commits = repo.run("history", "--format", "json").json["commits"]
    assert [commit["changes"][0] for commit in commits[1:]] == [
        {"path": "AGENTS.md", "tokens": 900, "agent": "codex"},
        {"path": "AGENTS.md", "tokens": 900, "agent": "claude"},
    ]


def test_a_new_name_is_no_growth(repo):
    repo.write({".claude/rules/old.md": words(500)}).commit()
    repo.git("mv", ".claude/rules/old.md", ".claude/rules/new.md")
    repo.commit()
    assert "grew most" not in repo.run("history", "--since", "HEAD~1").out
    gain, _ = repo.run("history", "--format", "json").json["commits"][-1]["changes"]
    assert gain["renamed_from"] == ".claude/rules/old.md"


def rankings(repo, *arguments):
    """The figures of the commits that added most, and then of the files that grew most."""
    lines = repo.run("history", *arguments).out.splitlines()
    return [line.split()[0] for line in lines if line.lstrip().startswith("+")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (".claude/rules/a.md", ".claude/rules/a-much-longer-name.md"),
        (".claude/skills/a/SKILL.md", ".claude/skills/a-much-longer-name/SKILL.md"),
        ("CLAUDE.md", "AGENTS.md"),
    ],
)
def test_a_rename_does_not_rank(repo, old, new):
    text = skill("a", body=words(500))
    repo.write({old: text}).commit()
    (repo.path / old).unlink()
    repo.write({new: text}).commit()
    assert rankings(repo, "--since", "HEAD~1") == []
    assert "1 changed the startup context and 0 added" in repo.run("history", "--since=HEAD~1").out


RULES = "".join(f"Rule {number} holds.\n" for number in range(100))


@needs_symlinks
def test_nor_does_one_that_leaves_a_link(repo):
    repo.write({"CLAUDE.md": RULES}).commit()
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.link("CLAUDE.md", "AGENTS.md").commit()
    assert rankings(repo, "--since", "HEAD~1") == []


def test_only_the_new_text_of_a_rename_ranks(repo):
    repo.write({"CLAUDE.md": RULES}).commit()
    repo.write({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": RULES + words(40)}).commit()
    assert rankings(repo, "--since", "HEAD~1") == ["+44", "+40", "+4"]
    assert rankings(repo)[2:] == ["+540", "+4"]


def test_a_copy_that_gives_way_to_an_import_is_a_rename(repo):
    repo.write({"CLAUDE.md": RULES, "AGENTS.md": RULES}).commit()
    repo.write({"CLAUDE.md": "@AGENTS.md"}).commit()
    assert rankings(repo, "--since", "HEAD~1") == ["+4", "+4"]


def test_a_copy_or_a_file_that_begins_to_load_is_growth(repo):
    repo.write({"CLAUDE.md": f"{RULES}Go.\n", "docs/b.md": words(70)}).commit()
    repo.write({"CLAUDE.md": RULES, ".claude/rules/a.md": RULES}).commit()
    repo.git("mv", "docs/b.md", ".claude/rules/b.md")
    repo.commit()
    assert rankings(repo, "--since", "HEAD~2")[2:] == ["+500", "+70"]


@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_a_subject_is_whole(repo, format_name):
    subject = "Explain " + "at great length " * 9 + "why"
    repo.write({"CLAUDE.md": words(50)}).commit(subject)
    assert subject in repo.run("history", "--format", format_name).out


def test_a_lower_bound_is_named(grown):
    assert "cannot be counted" not in grown.run("history").out
    grown.write({".mcp.json": '{"mcpServers": {"a": {"command": "a"}}}', "CLAUDE.md": "x"}).commit()
    assert "and more that cannot be counted" in grown.run("history").out


@pytest.mark.parametrize(
    ("text", "path"),
    [("Read docs/a.md.", "docs/a.md"), ("In `web/`, read `docs/a.md`.", "web/docs/a.md")],
)
def test_a_linked_document_that_comes_after_its_mention_is_seen(repo, text, path):
    repo.write({"AGENTS.md": text}).commit("Point")
    repo.write({path: words(100)}).commit("Write")
    linked = repo.run("history", "--format", "json").json["linked_commits"]
    assert [(one["subject"], one["linked_tokens"]) for one in linked][-1:] == [("Write", 100)]


def test_linked_documents_have_a_history_of_their_own(repo):
    repo.write({"AGENTS.md": "Hello.", "docs/a.md": words(100)}).commit("Start")
    repo.write({"AGENTS.md": "Read docs/a.md."}).commit("Point")
    repo.write({"docs/a.md": words(150), "docs/other.md": words(9)}).commit("Grow")
    repo.write({"docs/other.md": words(90)}).commit("Unrelated")
    repo.git("mv", "docs/a.md", "docs/b.md")
    repo.write({"AGENTS.md": "Read docs/b.md."}).commit("Rename")

    assert [point["subject"] for point in history(repo)] == ["Start", "Point", "Rename"]
    linked = repo.run("history", "--format", "json").json["linked_commits"]
    assert [(one["subject"], one["linked_tokens"], one["changes"]) for one in linked] == [
        ("Point", 100, [{"path": "docs/a.md", "tokens": 100}]),
        ("Grow", 150, [{"path": "docs/a.md", "tokens": 50}]),
        ("Rename", 150, [{"path": "docs/b.md", "tokens": 0, "renamed_from": "docs/a.md"}]),
    ]
    section = repo.run("history").out.partition("Linked documents")[2]
    assert "On demand: 100 to 150" in section
    assert section.split()[-3:] == ["+150", "3", "docs/b.md"]
