import json

import pytest

from support import skill, words


def gemini_settings(**context):
    return {".gemini/settings.json": "// comment\n" + json.dumps({"context": context})}


def test_gemini_adds_configured_names_to_its_own(repo):
    repo.write({"GEMINI.md": "x", "AGENTS.md": "y"})
    assert repo.startup("gemini") == [("instructions", "GEMINI.md")]
    repo.write(gemini_settings(fileName="AGENTS.md"))
    assert repo.startup("gemini") == [("instructions", "AGENTS.md"), ("instructions", "GEMINI.md")]


def test_gemini_includes_a_file_for_each_import_unless_flat(repo):
    repo.write({"GEMINI.md": "@a.md @b.md", "a.md": "@c.md", "b.md": "@c.md", "c.md": words(60)})
    assert repo.startup("gemini").count(("import", "c.md")) == 2
    assert repo.findings() == [("duplicate-content", "warning", "c.md", 1)]
    repo.write(gemini_settings(importFormat="flat"))
    assert repo.startup("gemini").count(("import", "c.md")) == 1
    assert repo.findings() == []


def test_gemini_follows_five_hops(repo):
    repo.write(
        {"GEMINI.md": "@./1.md", "6.md": "x"} | {f"{n}.md": f"@./{n + 1}.md" for n in range(1, 6)}
    )
    assert repo.findings() == [("import-depth", "error", "5.md", 1)]


@pytest.mark.parametrize(
    ("text", "imports"),
    [
        ("~~~\n@a.md\n~~~", True),
        ("<!-- @a.md -->", True),
        ("``x ` @a.md ``", False),
        ("` @a.md", True),
        ("**@a.md**", False),
    ],
)
def test_only_backticks_shield_text_from_gemini(repo, text, imports):
    repo.write({"GEMINI.md": text, "a.md": "x"})
    assert (("import", "a.md") in repo.startup("gemini")) == imports


def test_gemini_prefers_the_shared_skill_folder(repo):
    repo.write({f"{home}/skills/s/SKILL.md": skill("s") for home in (".gemini", ".agents")})
    assert repo.startup("gemini") == [("skill-listing", ".agents/skills/s/SKILL.md")]


def test_gemini_takes_settings_and_skills_from_the_launch_directory_alone(repo):
    repo.write(gemini_settings(fileName="AGENTS.md") | {"AGENTS.md": "x", "p/GEMINI.md": "y"})
    repo.write({f"{home}.gemini/skills/s/SKILL.md": skill("s") for home in ("", "p/")})
    found = [path for _, path in repo.startup("gemini", "p")]
    assert found == ["p/GEMINI.md", "p/.gemini/skills/s/SKILL.md"]


def test_a_gemini_command_loads_on_demand_and_its_links_are_checked(repo):
    command = 'description = "Commits."\nprompt = """\nRead [the guide](docs/gone.md).\n"""\n'
    repo.write({".gemini/commands/git/commit.toml": command, "docs/a.md": "Text.\n"})
    (trigger,) = repo.load("gemini")["triggers"]
    assert (trigger["kind"], trigger["name"], repo.startup("gemini")) == (
        "command",
        "git:commit",
        [],
    )
    assert repo.findings() == [
        ("reference-missing", "warning", ".gemini/commands/git/commit.toml", 3)
    ]
