"""Files, fields and imports that are meant for an agent, and that it skips or rejects.

tests/conformance has what the real agents do with the same inputs.
"""

import json

import pytest

from support import needs_posix, skill, words

CODEX = {".codex/config.toml": ""}
COPILOT = {".github/copilot-instructions.md": "Use tabs.\n"}
NAMELESS = "---\ndescription: Ships a release.\n---\nRun `make`.\n"
CURSOR = {".cursor/mcp.json": "{}"}
GEMINI = {"GEMINI.md": "Use tabs.\n"}
OPENCODE = {"opencode.json": "{}"}
IMPORTING = {"AGENTS.md": "# Rules\n\n@docs/rules.md\n", "docs/rules.md": "Use tabs.\n"}
ROLE = 'name = "a"\ndescription = "Checks."\ndeveloper_instructions = "Check."\n'
SKILL = ".claude/skills/s/SKILL.md"
COPILOT_RULE = ".github/instructions/a.instructions.md"
SUBAGENT = "name: a\ndescription: Checks."
COMMENT = "<!-- Generated from\n  a template. -->\n"

SKIPPED, IGNORED, MALFORMED = "instructions-shadowed", "settings-ignored", "file-malformed"
OF_SKILL, UNSCOPED = "skill-frontmatter", "rule-unscoped"


def headed(header):
    return f"---\n{header}\n---\n1. Run `make test`.\n"


def hook(command):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})


def only_warning(repo, files):
    (finding,) = repo.write(files).check()["findings"]
    assert finding["severity"] == "warning"
    return finding


@pytest.mark.parametrize(
    ("own", "title"), [(CODEX, "Codex"), (OPENCODE, "OpenCode"), (CURSOR, "Cursor")]
)
def test_an_import_that_the_agent_does_not_follow(repo, own, title):
    finding = only_warning(repo, IMPORTING | own)
    assert (finding["rule"], finding["path"], finding["line"]) == ("import-missing", "AGENTS.md", 3)
    assert finding["message"].startswith(f"docs/rules.md does not load: {title} follows no imports")
    assert f"{title} follows no imports" in repo.run("why", "docs/rules.md").out


@pytest.mark.parametrize(
    ("root", "count"),
    [
        ("For `api/`, read [the rules](core/AGENTS.md).", 0),
        ("For `api/`, read `core/AGENTS.md`.", 0),
        ("Each folder has an AGENTS.md.", 1),
    ],
)
def test_an_import_whose_target_a_parent_points_to(repo, root, count):
    files = {"AGENTS.md": root, "api/AGENTS.md": "@../core/AGENTS.md\n", "core/AGENTS.md": "Tabs."}
    assert len(repo.write(files | CODEX).findings("--select", "import-missing")) == count


def test_a_file_has_one_finding_for_all_its_imports(repo):
    files = {"AGENTS.md": "See @a.md.\n\n@b.md\n", "a.md": "A.", "b.md": "B."}
    finding = only_warning(repo, files | CODEX | OPENCODE)
    assert (finding["line"], finding["agents"]) == (3, ["codex", "opencode"])
    assert finding["related"] == [{"path": "AGENTS.md", "line": 1, "message": "nor does a.md"}]


@pytest.mark.parametrize(
    ("own", "path", "content", "rule", "words"),
    [
        # The wrong folder.
        ({}, ".claude/skill/s/SKILL.md", skill("s"), SKIPPED, ".claude/skills/"),
        ({}, ".claude/Commands/a.md", "Go.", SKIPPED, ".claude/commands/"),
        ({}, ".claude/agent/a.md", headed(SUBAGENT), SKIPPED, ".claude/agents/"),
        ({}, ".claude/claude.md", "Go.", SKIPPED, "letter case"),
        ({}, ".claude/s/SKILL.md", skill("s"), SKIPPED, "not inside"),
        (CODEX, ".codex/AGENTS.md", "Go.", SKIPPED, "is read is AGENTS.md"),
        (CODEX, ".codex/rules/a.md", "Go.", SKIPPED, "no folder of Markdown"),
        (CODEX, ".codex/agents/a.md", headed(SUBAGENT), SKIPPED, ".toml"),
        (COPILOT, ".github/a.instructions.md", "Go.", SKIPPED, "not inside"),
        (COPILOT, "copilot-instructions.md", "Go.", SKIPPED, "is read is .github"),
        (CURSOR, ".cursor/rule/a.mdc", "Go.", SKIPPED, ".cursor/rules/"),
        (GEMINI, ".gemini/GEMINI.md", "Go.", SKIPPED, "is read is GEMINI.md"),
        (GEMINI, ".gemini/commands/a.md", "Go.", SKIPPED, ".toml"),
        ({}, ".opencode/rules/a.md", "Go.", SKIPPED, "no folder of Markdown"),
        # A misspelt key.
        ({}, SKILL, skill("s", "x\ndisable_model_invocation: true"), OF_SKILL, "called"),
        ({}, SKILL, skill("s", "x\nuser-invokable: false"), OF_SKILL, "user-invocable"),
        ({}, ".claude/commands/a.md", headed("descripton: x"), IGNORED, "`description`"),
        ({}, ".claude/agents/a.md", headed(f"{SUBAGENT}\nallowed-tools: Read"), IGNORED, "`tools`"),
        ({}, ".claude/rules/a.md", headed("pahts: .claude/**"), UNSCOPED, "`pahts:`"),
        ({}, ".claude/settings.json", '{"permissions": {"denny": []}}', IGNORED, "denny"),
        ({}, ".codex/agents/a.toml", f'{ROLE}sandbox-mode = "x"', SKIPPED, "sandbox-"),
        ({}, COPILOT_RULE, headed("applyto: a"), UNSCOPED, "applyTo"),
        ({}, ".cursor/rules/a.mdc", headed("always_apply: true"), SKIPPED, "alwaysApply"),
        ({}, ".gemini/settings.json", '{"context": {"filename": "a"}}', IGNORED, "filename"),
        ({}, ".gemini/agents/a.md", headed(f"{SUBAGENT}\ncolor: red"), SKIPPED, "color"),
        ({}, "opencode.json", '{"instruction": []}', IGNORED, "`instruction`"),
        # A value of the wrong type.
        ({}, SKILL, skill("s", "[a, b]"), OF_SKILL, "not text"),
        ({}, ".codex/config.toml", 'project_doc_max_bytes = "9999"', MALFORMED, "from starting"),
        ({}, ".codex/agents/a.toml", f'{ROLE}tools = ["Read"]', SKIPPED, "`tools`"),
        ({}, ".gemini/settings.json", '{"context": "a.md"}', MALFORMED, "`context`"),
        ({}, ".gemini/agents/a.md", headed(f"{SUBAGENT}\ntools: [Read]"), SKIPPED, "`tools`"),
        ({}, ".gemini/commands/a.toml", 'description = "x"', SKIPPED, "no `prompt`"),
        ({}, "opencode.json", '{"instructions": "a.md"}', MALFORMED, "not a list"),
        ({}, ".opencode/agents/a.md", headed("color: #aabbcc"), MALFORMED, "`color`"),
        ({}, ".opencode/commands/a.md", headed('subtask: "true"'), MALFORMED, "`subtask`"),
        # A header that is not on the first line.
        ({}, SKILL, COMMENT + skill("s"), OF_SKILL, "line 1"),
        ({}, ".claude/agents/a.md", COMMENT + headed(SUBAGENT), SKIPPED, "line 1"),
        ({}, ".claude/commands/a.md", "# A\n" + headed("description: x"), IGNORED, "line 1"),
        ({}, COPILOT_RULE, COMMENT + headed("applyTo: a"), UNSCOPED, "line 1"),
        (COPILOT, ".github/agents/a.md", COMMENT + headed(SUBAGENT), SKIPPED, "line 1"),
        ({}, ".cursor/rules/a.mdc", COMMENT + headed("globs: a"), SKIPPED, "line 1"),
        ({}, ".gemini/agents/a.md", COMMENT + headed(SUBAGENT), SKIPPED, "line 1"),
        ({}, ".opencode/agents/a.md", COMMENT + headed(SUBAGENT), IGNORED, "line 1"),
        # An import that is not followed, and a path that only one machine has.
        ({"a.md": "A."}, COPILOT_RULE, "@../../a.md", "import-missing", "Copilot"),
        ({}, "CLAUDE.md", "@/Users/someone/notes.md", "import-local", "one machine"),
        ({}, "GEMINI.md", "@C:/notes/tabs.md", "import-local", "one machine"),
        ({}, ".claude/settings.json", hook("sh /home/someone/go.sh"), IGNORED, "home folder"),
        ({}, ".codex/config.toml", 'model_instructions_file = "/Users/a/p.md"', IGNORED, "home"),
        ({}, ".codex/config.toml", 'model_instructions_file = "p.md"', MALFORMED, ".codex/p.md"),
        ({}, "opencode.json", '{"instructions": ["/home/a/b.md"]}', IGNORED, "home folder"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_is_passed_over(repo, own, path, content, rule, words):
    finding = only_warning(repo, own | {path: content})
    assert (finding["rule"], finding["path"]) == (rule, path)
    assert words in finding["message"]


@pytest.mark.parametrize(
    "files",
    [
        IMPORTING,
        {".opencode/agents/a.md": headed("temperature: .5\ntop_p: 1e-1\nhidden: True # why")},
        {".claude/agents/a.md": headed(f"{SUBAGENT}\nmode: subagent")},
        IMPORTING | {"tests/data/.codex/config.toml": ""},
        {".claude/_agents/a.md": headed(SUBAGENT)},
        IMPORTING | {"opencode.json": '{"instructions": ["docs/rules.md"]}'},
        CODEX | {"AGENTS.md": "Ask @alice. Do not write `@a.md`.\n", "a.md": "A."},
        CURSOR | {"CLAUDE.md": "@a.md\n", "a.md": "A."},
        {".claude/rule/a.md": "Go.", "CLAUDE.md": "Read the files in .claude/rule/ first.\n"},
        {".claude/rule/README.md": "Go."},
        {
            ".gemini/commands/a.toml": "prompt = '@{.gemini/commands/b.md}'",
            ".gemini/commands/b.md": "B.",
        },
        {".opencode/rules/a.md": "Go.", "opencode.json": '{"instructions": [".opencode/rules/*"]}'},
        {".opencode/skill/s/SKILL.md": skill("s"), ".opencode/command/a.md": "Go."},
        {".codex/AGENTS.md": "Go.", "AGENTS.md": "Go."},
        {SKILL: skill("s", "x\nuser_invocable: true\ndisallowed-tools: Read\nversion: 2")},
        {SKILL: skill("s", '"Shelf #4"')},
        {SKILL: skill("s", "For C# code  # and F#")},
        {".claude/rules/a.md": "# Rule\n\n---\n\nNote: paths matter.\n\n---\n"},
        {".claude/rules/a.md": "```\n---\npaths: src/**\n---\n```\n"},
        {".claude/settings.local.json": hook("sh /home/someone/go.sh")},
        {".gemini/agents/a.md": headed(f"{SUBAGENT}\ntools: [read_file]\nmax_turns: 3")},
        {".gemini/commands/plan.toml": "prompt = 'Look in C:\\work'\n"},
        {
            ".opencode/agents/a.md": headed(
                'color: "#aabbcc"\ntemperature: 0.1\ntools:\n  edit: false'
            )
        },
        {"CLAUDE.md": "Import from @/components/ui, as in guide.md.\n", "guide.md": "G."},
    ],
)
def test_near_misses_are_quiet(repo, files):
    assert repo.write(files).findings() == []


def test_a_wrong_folder_is_one_finding_and_why_knows_each_file(repo):
    finding = only_warning(repo, {".claude/rule/a.md": "A.", ".claude/rule/b.md": "B."})
    cause = "the folder that is read is .claude/rules/"
    assert finding["message"] == f"Claude skips .claude/rule/: {cause}"
    assert repo.run("why", ".claude/rule/b.md", "--format", "json").json["agents"][0][
        "why_not"
    ] == [f"It is skipped: {cause}. Move what it holds to .claude/rules/."]


def test_the_files_in_a_folder_that_one_move_would_mend_stand_together(repo):
    repo.write({f".claude/skills/group/{name}/SKILL.md": skill(name) for name in "abcd"})
    assert len(repo.findings()) == 4
    assert repo.run("check").out.count("help:") == 1


def test_no_fix_grants_a_permission(repo):
    finding = only_warning(repo, {SKILL: skill("s", "x\nallowed_tools: Bash")})
    assert (finding["help"], finding.get("fix")) == ("Write `allowed-tools`.", None)


def test_a_server_on_one_machine_is_told_once_and_its_path_is_not_quoted(repo):
    servers = {"mcpServers": {"a": {"command": "node", "args": ["/Users/someone/server.js"]}}}
    repo.write(COPILOT | {".mcp.json": json.dumps(servers)})
    assert repo.findings("--select", IGNORED) == [(IGNORED, "warning", ".mcp.json", 1)]
    assert "someone" not in repo.run("check", "--all").out


def test_a_subagent_that_opencode_rejects(repo):
    path = ".opencode/agents/checker.md"
    finding = only_warning(repo, {path: headed("description: x\ncolor: green\ntools: Read, Grep")})
    assert (finding["rule"], finding["line"]) == ("file-malformed", 3)
    assert all(
        word in finding["message"] for word in ("rejected by OpenCode", "`color`", "`tools`")
    )
    assert repo.items("opencode") == []


def test_a_gemini_command_that_does_not_parse(repo):
    files = {".gemini/commands/plan.toml": 'description = "x"\nprompt = "Look in C:\\work"\n'}
    finding = only_warning(repo, files)
    assert (finding["rule"], finding["line"]) == ("file-malformed", 2)
    assert finding["help"] == "Fix it; until then Gemini has no such command."


@needs_posix
@pytest.mark.parametrize(
    ("command", "is_stuck"),
    [
        (".claude/hooks/go.sh", True),
        ('MODE=x "$CLAUDE_PROJECT_DIR"/.claude/hooks/go.sh --all', True),
        ("bash .claude/hooks/go.sh", False),
        ("chmod +x .claude/hooks/go.sh && .claude/hooks/go.sh", False),
    ],
)
def test_a_hook_that_cannot_run(repo, command, is_stuck):
    repo.write({".claude/settings.json": hook(command), ".claude/hooks/go.sh": "#!/bin/sh\n"})
    assert repo.findings() == []
    repo.commit()
    stuck = [("settings-ignored", "warning", ".claude/settings.json", 1)]
    assert repo.findings() == (stuck if is_stuck else [])
    repo.git("update-index", "--chmod=+x", ".claude/hooks/go.sh")
    assert repo.findings() == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "before", "rule", "after"),
    [
        (
            ".claude/rules/a.md",
            f"{COMMENT}---\npaths: .claude/**\n---\nGo.\n",
            "rule-unscoped",
            f"---\npaths: .claude/**\n---\n{COMMENT}Go.\n",
        ),
        (
            SKILL,
            skill("s", "Sort shelf #4 of the catalogue"),
            "skill-frontmatter",
            skill("s", '"Sort shelf #4 of the catalogue"'),
        ),
        ("skills/s/SKILL.md", skill("s", "A #4"), "skill-frontmatter", skill("s", '"A #4"')),
        (SKILL, skill("s").replace("desc", "Desc"), "skill-frontmatter", skill("s")),
    ],
)
def test_fix_corrects_the_frontmatter(repo, path, before, rule, after, ending):
    assert only_warning(repo, {path: before.replace("\n", ending)})["rule"] == rule
    repo.run("check", "--fix")
    assert repo.read(path) == after.replace("\n", ending)
    assert repo.findings() == []


def test_a_path_on_one_machine_that_a_space_cuts(repo):
    finding = only_warning(repo, {"CLAUDE.md": "@C:\\Team Notes\\tabs.md\n"})
    assert finding["message"] == (
        "C:\\Team Notes\\tabs.md is a path on one machine, and the space in it ends the import"
    )


@pytest.mark.parametrize(
    "stray", [".github/skills/x.md", ".gemini/commands/README.md", ".cursor/rules/.gitkeep"]
)
def test_a_stray_file_does_not_put_an_agent_in_use(repo, stray):
    report = repo.write({stray: "Notes.\n", SKILL: skill("s", "x\nargument-hint: [a]")}).check()
    assert ([load["agent"] for load in report["loads"]], report["findings"]) == (["claude"], [])


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (
            {"p/.claude-plugin/plugin.json": '{"name": "p"}', "p/skills/s/SKILL.md": NAMELESS},
            "1 soft finding",
        ),
        ({"AGENTS.md": words(100), "CLAUDE.md": "@AGENTS.md\n"} | COPILOT, "1 soft finding"),
        ({".claude/skills/archive/s/SKILL.md": skill("s")}, "1 note (1 instructions-shadowed)"),
    ],
    ids=["a plugin's skill without a name", "the usual bridge", "an archived skill"],
)
def test_what_no_maintainer_would_mend_is_not_shown_in_full(repo, files, line):
    report = repo.write({"CLAUDE.md": "Hello.\n"} | files).run("check").out
    assert "warning[" not in report
    assert line in report
