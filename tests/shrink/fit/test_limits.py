"""What a plan aims for, what it leaves alone, and how it writes."""

import os
import subprocess

import pytest

from shrink.fit.fit_samples import edits, prose, section, snapshot
from support import needs_posix, needs_symlinks, skill

pytestmark = pytest.mark.usefixtures("unframed")

TWO_SECTIONS = f"# App\n\n{section('A')}{section('B')}"


def errors(repo, *flags):
    return [finding for finding in repo.findings(*flags) if finding[1] == "error"]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"## Topic {n}\n\n" + f"- Fact {n}.\n" * 4 + "\n" for n in range(40)),
        "".join(section(f"T{n}", 100) for n in range(6)),
    ],
    ids=["small sections", "tokens"],
)
def test_clears_size_errors_without_a_budget(repo, fit, text):
    assert errors(repo.write({"CLAUDE.md": text}))
    fit({})
    assert errors(repo) == []
    everything = b"".join(snapshot(repo).values()).decode()
    assert all(line.lstrip("#") in everything for line in text.split("\n"))
    assert fit({})["steps"] == []


def test_text_with_no_heading_is_not_cut_and_the_plan_says_why(repo, fit):
    plan = fit({"CLAUDE.md": "".join(f"line {n}\n" for n in range(250))}, code=1)
    assert plan["files"] == []
    assert plan["left_alone"][0]["reason"] == "has no headings, and only whole sections move"


@pytest.mark.parametrize("flags", [(), ("--agent", "codex")])
@pytest.mark.parametrize("title", ["# App", "# For Claude"])
def test_a_twin_gets_the_same_edits(repo, fit, flags, title):
    text = TWO_SECTIONS + "".join(f"- Fact {n}.\n" for n in range(5))
    fit({"AGENTS.md": text, "CLAUDE.md": text.replace("# App", title)}, "--budget", 350, *flags)
    assert repo.read("CLAUDE.md") == repo.read("AGENTS.md").replace("# App", title)
    assert prose("b") in repo.read("agent-docs/b.md")
    assert prose("b") not in repo.read("CLAUDE.md")


def test_a_section_in_which_twins_differ_stays(repo, fit):
    text = TWO_SECTIONS + "".join(f"- Fact {n}.\n" for n in range(5))
    fit({"AGENTS.md": text, "CLAUDE.md": text.replace("a table 3", "a view 3")}, "--budget", 350)
    assert "a view 3" in repo.read("CLAUDE.md")
    assert prose("b") not in repo.read("CLAUDE.md") + repo.read("AGENTS.md")


def test_a_file_is_not_set_apart_from_a_copy_that_cannot_follow_it(fit):
    files = dict.fromkeys(["CLAUDE.md", ".github/copilot-instructions.md"], TWO_SECTIONS)
    plan = fit(files, "--budget", 300, "--agent", "claude", code=1)
    assert plan["files"] == []
    assert plan["left_alone"][0]["reason"].startswith("has a copy in .github/copilot-instructions")


def test_a_generated_region_protects_only_itself(repo, fit):
    region = "<!-- BEGIN tool (generated, do not edit) -->\nHot.\n<!-- END tool -->\n\n"
    fit({"CLAUDE.md": region + section("A") + section("B")}, "--budget", 300)
    assert repo.read("CLAUDE.md").startswith(region)


def test_a_region_may_close_with_a_slash(fit):
    text = f"<!-- tool v2 -->\n{section('A')}<!-- /tool -->\n"
    assert fit({"CLAUDE.md": text}, "--budget", 100, code=1)["files"] == []


def test_meets_the_byte_limit_of_codex_along_a_chain(repo, fit):
    files = {
        ".codex/config.toml": "project_doc_max_bytes = 1500\n",
        "AGENTS.md": section("A"),
        "pkg/AGENTS.md": section("B"),
    }
    assert errors(repo.write(files))[0][0] == "instructions-truncated"
    assert len(edits(fit({}, "--agent", "codex"))) == 1
    assert errors(repo) == []


def test_a_directory_that_is_to_blame_gives_up_its_own_text(repo, fit):
    files = {"CLAUDE.md": section("Root"), "pkg/CLAUDE.md": section("A", 30) + section("B", 30)}
    assert fit(files, "--budget", 800)["files"][0] == "pkg/CLAUDE.md"
    assert repo.read("CLAUDE.md") == files["CLAUDE.md"]
    assert repo.load("claude", "pkg")["startup_tokens"] <= 800


def test_dir_and_agent_narrow_the_goal(fit):
    files = {name: section("A", 60) for name in ("a/CLAUDE.md", "b/CLAUDE.md", "a/GEMINI.md")}
    files["a/GEMINI.md"] += "Not a mirror.\n"
    plan = fit(files, "a", "--budget", 500, "--agent", "gemini")
    assert plan["files"] == ["a/GEMINI.md", "a/agent-docs/a.md"]


def test_the_default_budget_and_the_limits_come_from_the_config(repo, fit):
    config = (
        "budgets: {startup: {warn: 300, fail: 900}}\nrules: {line-count: 'off'}\nmax_lines: 2\n"
    )
    plan = fit({".contextcap.yaml": config, "CLAUDE.md": TWO_SECTIONS})
    assert (plan["loads"][0]["budget"], len(edits(plan))) == (300, 1)


def test_strict_clears_size_warnings(repo, fit):
    repo.write({"CLAUDE.md": section("A", 150) + section("B", 150)})
    assert "Add --strict to plan for 1 size warning" in repo.run("fit").out
    fit({}, "--strict")
    assert repo.findings("--ignore", "line-length") == []


def test_an_unreachable_budget_says_how_close_and_writes_nothing(repo, fit):
    repo.write({"CLAUDE.md": TWO_SECTIONS, ".claude/skills/s/SKILL.md": skill("s", prose("s", 5))})
    before = snapshot(repo)
    (unmet,) = fit({}, "--budget", 10, code=1)["unmet"]
    closest = unmet["closest"]
    assert (
        f"Claude cannot reach 10 tokens; the closest is {closest}."
        in repo.run("fit", "--budget", 10).out
    )
    assert snapshot(repo) == before
    fit({}, "--budget", closest)
    assert repo.load()["startup_tokens"] == closest


@pytest.mark.parametrize(
    ("header", "others"),
    [
        ("<!-- Generated by tool; do not edit. -->\n", {}),
        ("<!-- AUTO-GENERATED -->\n", {}),
        ("# App\n\n> This file is automatically generated.\n\n", {}),
        ("DO NOT EDIT\n\n", {}),
        ("<!-- ## DO NOT EDIT ## -->\n", {}),
        ("DO NOT EDIT\n---\n\n", {}),
        ("", {".gitattributes": "/CLAUDE.md linguist-generated=true\n"}),
        ("", {".rulesync/rules/overview.md": "Source.\n"}),
    ],
)
def test_a_generated_file_is_left_alone_and_named(repo, fit, header, others):
    plan = fit({"CLAUDE.md": header + section("A"), **others}, "--budget", 100, code=1)
    assert plan["steps"] == []
    assert "Left alone: CLAUDE.md is generated" in repo.run("fit", "--budget", 100).out


@pytest.mark.parametrize(
    "opening", ["Do not edit generated files in dist/.", "The client is generated from the spec."]
)
def test_words_about_other_generated_files_protect_nothing(fit, opening):
    assert fit({"CLAUDE.md": f"{opening}\n\n{section('A')}"}, "--budget", 100)["left_alone"] == []


def test_a_region_that_a_tool_maintains_and_imports_stay_in_place(repo, fit):
    kept = f"<!-- tool:start -->\n{section('Tool')}<!-- tool:end -->\n\n## Docs\n\nSee @gone.md\n"
    fit({"CLAUDE.md": section("A") + kept}, "--budget", 350)
    assert repo.read("CLAUDE.md").endswith(kept)


def test_a_readme_is_no_longer_imported_but_never_cut(repo, fit):
    readme = section("A", 300) + section("B", 300)
    assert fit({"CLAUDE.md": "@README.md\n", "README.md": readme})["files"] == ["CLAUDE.md"]
    assert repo.read("CLAUDE.md") == (
        "When a task involves README (A, B), read [README.md](README.md).\n"
    )


@needs_symlinks
def test_edits_the_target_of_a_symlink(repo, fit):
    repo.link("CLAUDE.md", "AGENTS.md")
    assert fit({"AGENTS.md": section("A")}, "--budget", 100)["files"][0] == "AGENTS.md"
    assert os.readlink(repo.path / "CLAUDE.md") == "AGENTS.md"


@needs_symlinks
def test_a_folder_that_leads_outside_is_passed_over(repo, fit, tmp_path):
    (tmp_path / "outside").mkdir()
    repo.link("agent-docs", tmp_path / "outside")
    assert fit({"CLAUDE.md": section("A")}, "--budget", 100)["files"][1] == "agent_docs/a.md"
    assert repo.run("fit", "--detail-dir", "agent-docs").code == 2
    assert os.listdir(tmp_path / "outside") == []


def test_new_files_are_never_ignored_and_replace_nothing(repo, fit):
    files = {".gitignore": "agent-docs/\n", "agent_docs/A.md": "Mine."}
    files["CLAUDE.md"] = f"See `agent_docs/A.md`.\n\n{section('A')}"
    assert fit(files, "--budget", 100)["files"] == ["CLAUDE.md", "agent_docs/a-1.md"]
    assert "Git ignores agent-docs" in repo.run("fit", "--detail-dir", "agent-docs").err


def test_without_write_it_prints_a_diff_that_git_can_apply(repo, fit):
    repo.write({"CLAUDE.md": TWO_SECTIONS + "\tTabbed end"})
    before = snapshot(repo)
    run = repo.run("fit", "--budget", 100)
    assert (run.code, snapshot(repo)) == (0, before)
    assert "1. Move sections to documents:\n" in run.out
    subprocess.run(["git", "apply"], input=run.out.encode(), cwd=repo.path, check=True)
    patched = snapshot(repo)
    repo.git("clean", "-fdq")
    fit(before, "--budget", 100)
    assert snapshot(repo) == patched


@needs_posix
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_keeps_encoding_line_endings_and_mode(repo, fit, encoding):
    text = f"# Äpp\n\r\n## A\r\n\r\n{prose('a')}\r\n\r\n## B\r\nEnd"
    repo.write({"CLAUDE.md": text.encode(encoding)})
    (repo.path / "CLAUDE.md").chmod(0o640)
    fit({}, "--budget", 100)
    pointer = "When a task involves A, read [a.md](agent-docs/a.md)."
    assert snapshot(repo) == {
        "CLAUDE.md": text.replace(prose("a"), pointer).encode(encoding),
        "agent-docs/a.md": f"# A\r\n\r\n{prose('a')}\r\n".encode(),
    }
    assert (repo.path / "CLAUDE.md").stat().st_mode & 0o777 == 0o640


def test_a_write_that_fails_midway_leaves_every_file_as_it_was(repo, monkeypatch):
    before = snapshot(repo.write({"CLAUDE.md": TWO_SECTIONS}))
    replace = os.replace

    def fail_on_the_last(source, target):
        if str(target).endswith("CLAUDE.md"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_on_the_last)
    run = repo.run("fit", "--budget", 100, "--write")
    assert (run.code, snapshot(repo)) == (3, before)
    assert "No space left on device" in run.err


def test_a_plan_that_would_lose_a_line_is_not_applied(repo, fit, monkeypatch):
    monkeypatch.setattr("contextcap.shrink.fit.edits.edited", lambda line, edits: line[:20])
    plan = fit({"CLAUDE.md": f"## A\n\n{prose('a')}\n"}, "--budget", 100, code=1)
    assert (plan["faults"], plan["written"]) == (["it would lose CLAUDE.md:3"], False)


def test_an_empty_repository_and_bad_flags(repo):
    assert repo.run("fit") == (0, "Nothing to change: every limit holds.\n", "")
    assert repo.run("fit", "--budget", "-5").code == repo.run("fit", "--agent", "x").code == 2


def test_errors_that_no_plan_fixes_are_mentioned(repo):
    run = repo.write({"CLAUDE.md": "@gone.md\n"}).run("fit")
    assert "This leaves 1 other error (import-missing in CLAUDE.md); see" in run.out


def test_when_one_agent_is_stuck_the_advice_is_a_command_that_helps(repo, fit):
    repo.write({"CLAUDE.md": section("A"), "AGENTS.md": f"<!-- Generated -->\n{TWO_SECTIONS}"})
    assert repo.run("fit", "--budget", 100, "--write").out.endswith(
        "No file was changed, because the budget is out of reach.\n"
        "To fit the agents that can reach it, use --agent claude --write.\n"
        "`contextcap fit --brief` prints a task for an agent, which can also reword the text.\n"
    )
    assert fit({}, "--budget", 100, "--agent", "claude")["written"]


@pytest.mark.parametrize(
    ("folder", "cause"),
    [(".claude/rules", "load at startup"), ("CLAUDE.md/more", "CLAUDE.md is not a folder")],
)
def test_a_detail_folder_that_cannot_help_is_refused(repo, folder, cause):
    run = repo.write({"CLAUDE.md": TWO_SECTIONS}).run("fit", "--detail-dir", folder)
    assert run.code == 2
    assert cause in run.err


def test_a_directory_that_is_just_over_spares_the_text_that_it_inherits(repo, fit):
    repo.write({"CLAUDE.md": section("A") + section("B", 60), "pkg/CLAUDE.md": section("C", 30)})
    budget = repo.load("claude", "pkg")["startup_tokens"] - 50
    assert edits(fit({}, "--budget", budget)) == [("extract", "pkg/CLAUDE.md")]


@pytest.mark.parametrize(("text", "is_new"), [("@README.md\n", False), (section("B"), True)])
def test_it_asks_for_git_add_only_when_a_file_is_new(repo, text, is_new):
    repo.write({"CLAUDE.md": text, "README.md": section("A")})
    run = repo.run("fit", "--budget", 100, "--write")
    assert ("Wrote" in run.out, "`git add`" in run.out) == (True, is_new)
