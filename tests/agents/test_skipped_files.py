"""Skills and instructions that an agent drops, and the findings that say why."""

import pytest

from support import needs_symlinks, skill, words

AGENTS = ("codex", "gemini", "copilot", "opencode")
SHARED = ".agents/skills/s/SKILL.md"


def described(description):
    return skill("s", description)


# Who dropped each file, in the versions that docs/agents.md names.
@pytest.mark.parametrize(
    ("content", "dropping"),
    [
        (described("Fine."), ""),
        (described("Use when: asked"), "copilot"),
        (described("[Beta] does it"), "copilot opencode"),
        (described('"Quoted" and not'), "codex copilot opencode"),
        (described("One\n  two: three"), "codex copilot opencode"),
        (described("[a, b]"), "codex copilot opencode"),
        (described("456"), "copilot opencode"),
        (described('"456"'), ""),
        (described("x\ndescription: y"), "codex copilot opencode"),
        (described("x\npaths: **/*.py"), "codex copilot opencode"),
        (described("x\nmetadata:\n  a: b: c"), "copilot opencode"),
        (described("x\nargument-hint: [file]"), "copilot"),
        (described("x\nuser-invocable: maybe"), "copilot"),
        (described("x" * 1024), ""),
        (described("x" * 1025), "copilot"),
        (skill("sl/ash"), "copilot"),
        (skill("s" * 65), "codex copilot"),
        ("---\nname: s\n---\nText.\n", "codex gemini opencode"),
        ("---\ndescription: x\n---\nText.\n", "gemini opencode"),
        ("Text.\n", "codex gemini copilot opencode"),
        ("\ufeff" + described("x"), "codex"),
        (described("café").encode("cp1252"), "codex"),
        (described("x").encode("utf-16"), "codex copilot opencode"),
    ],
    ids=lambda value: ascii(value)[:48],
)
def test_who_drops_what(repo, content, dropping):
    report = repo.write({SHARED: content}).check("--agent", ",".join(AGENTS))
    assert [load["agent"] for load in report["loads"] if not load["items"]] == dropping.split()
    errors = [f for f in report["findings"] if f["severity"] == "error"]
    assert {agent for error in errors for agent in error["agents"]} == set(dropping.split())
    assert all(" drop" in error["message"] for error in errors)


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({".github/skills/s/SKILL.md": described("a: b")}, "error"),
        ({".claude/skills/s/SKILL.md": described("a: b"), ".github/mcp.json": "{}"}, "warning"),
        ({SHARED: "\ufeff" + described("x")}, "warning"),
        ({SHARED: "\ufeff" + described("x"), ".codex/config.toml": ""}, "error"),
        ({SHARED: "Run `make`.\n"}, "error"),
    ],
)
def test_a_drop_is_an_error_only_where_the_skill_is_for_that_agent(repo, files, severity):
    (finding,) = repo.write(files).check("--select", "skill-frontmatter")["findings"]
    assert finding["severity"] == severity
    assert finding["message"].endswith("drops it")


@pytest.mark.parametrize(
    ("written", "fixed"),
    [
        ("Use when: asked", '"Use when: asked"'),
        ('Say "hi": now', "'Say \"hi\": now'"),
        ('It\'s "a": C:\\x', '"It\'s \\"a\\": C:\\\\x"'),
        ("a: b\nargument-hint: [file]", '"a: b"\nargument-hint: "[file]"'),
        ("x\npaths: [**/*.py]", "x\npaths: [**/*.py]"),
    ],
)
def test_fix_quotes_values_and_keeps_line_endings(repo, written, fixed):
    path = ".github/skills/s/SKILL.md"
    repo.write({path: described(written).replace("\n", "\r\n")}).run("check", "--fix")
    assert repo.read(path) == described(fixed).replace("\n", "\r\n")


@needs_symlinks
def test_codex_skips_a_linked_skill_file(repo):
    repo.write({"common/s.md": skill("s")}).link(SHARED, "../../../common/s.md")
    assert repo.startup("codex") == []
    assert repo.findings() == [("instructions-shadowed", "warning", "common/s.md", 1)]


def test_a_cursor_rule_without_frontmatter_is_a_note(repo):
    repo.write({".cursor/rules/a.mdc": "Use tabs.\n"})
    assert repo.findings() == [("instructions-shadowed", "note", ".cursor/rules/a.mdc", 1)]


@pytest.mark.parametrize("token", ["@01-style.md", "@*.md"])
def test_an_import_that_gemini_does_not_try(repo, token):
    repo.write({"GEMINI.md": f"{token}\n\nAt @2x.\n", "01-style.md": "x"})
    assert repo.findings() == [("import-missing", "warning", "GEMINI.md", 1)]


@pytest.mark.parametrize(
    ("before", "severity", "after"),
    [
        ("AGENTS.md\n", "warning", "@AGENTS.md\n"),
        ("See [it](AGENTS.md).\n", "warning", "@AGENTS.md\n\nSee [it](AGENTS.md).\n"),
        ("# Notes\n\nUse tabs.\n", "note", "# Notes\n\n@AGENTS.md\n\nUse tabs.\n"),
    ],
)
def test_a_missing_bridge_is_added(repo, before, severity, after):
    repo.write({"CLAUDE.md": before, "AGENTS.md": words(60)})
    assert repo.findings() == [("instructions-shadowed", severity, "CLAUDE.md", 1)]
    repo.run("check", "--fix")
    assert repo.read("CLAUDE.md") == after
    assert ("import", "AGENTS.md") in repo.startup()


@pytest.mark.parametrize(
    "files",
    [
        {".github/copilot-instructions.md": "x"},
        {"AGENTS.md": f"{words(60)}\n\n@more.md\n", "more.md": "x"},
        {"AGENTS.md": words(13_000)},
    ],
    ids=["Copilot would pay twice", "it has imports", "it is over the budget"],
)
def test_a_bridge_that_could_do_harm_has_no_fix(repo, files):
    repo.write({"CLAUDE.md": "See AGENTS.md\n", "AGENTS.md": words(60)} | files)
    (finding,) = repo.check("--select", "instructions-shadowed")["findings"]
    assert not finding.get("fix")


@pytest.mark.parametrize("text", [f"{words(60)} too", f"Read CLAUDE.md. {'b ' * 60}"])
def test_a_copy_or_a_signpost_needs_no_bridge(repo, text):
    repo.write({"CLAUDE.md": words(60), "AGENTS.md": text})
    assert repo.findings("--select", "instructions-shadowed") == []


@pytest.mark.parametrize(
    ("field", "is_shown"), [("", True), ("disable-model-invocation: true\n", False)]
)
def test_a_cut_description_is_soft_if_only_people_choose_the_skill(repo, field, is_shown):
    text = f"---\nname: s\ndescription: As in PR #12.\n{field}---\nRun `make test`.\n"
    printed = repo.write({".claude/skills/s/SKILL.md": text}).run("check").out
    assert ("warning[skill-frontmatter]" in printed) == is_shown
    assert "skill-frontmatter" in printed


def test_a_guide_at_the_root_that_is_named_like_a_skill_is_soft(repo):
    printed = repo.write({"SKILL.md": "# How to fork this\n\nRun `make test`.\n"}).run("check").out
    assert "1 soft finding" in printed
