"""The README's examples run, and the docs keep up with the code."""

import re
import runpy
import shlex

import pytest
import yaml
from pre_commit.clientlib import load_config

from contextcap.cli import COMMANDS
from contextcap.config.schema import load_schema
from support import PROJECT, words

README = (PROJECT / "README.md").read_text("utf-8")
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def page(name):
    return (PROJECT / "docs" / name).read_text("utf-8")


@pytest.fixture
def example(repo):
    reference = "".join(
        f"## Part {letter}\n\n{words(490).replace('a', letter)}\n\n" for letter in "abcdefghijklmno"
    )
    return repo.write(
        {
            "CLAUDE.md": "@docs/api.md\n@docs/style.md\n",
            "docs/api.md": reference,
            "docs/styles.md": "Be brief.\n",
        }
    )


def test_the_readmes_failure_is_real(example):
    # The estimate for Claude's tokenizer needs words of a usual length.
    nouns = "table index query value field route model event queue cache token store frame batch"
    parts = [(f"{noun} " * 129 + f"{noun}\n") * 4 for noun in nouns.split()]
    example.write({"docs/api.md": "\n".join(parts)})
    command, _, output = blocks(README, "console")[0].partition("\n")
    assert example.run(*shlex.split(command)[2:]) == (1, output, "")


def test_the_readmes_way_out_leads_to_a_pass(example):
    example.write({"CLAUDE.md": "@docs/api.md\n@docs/styles.md\n"}).commit()
    commands = [shlex.split(line, comments=True) for line in blocks(README, "sh")[1].splitlines()]
    assert [example.run(*command[1:]).code for command in commands] == [0] * len(commands)
    assert example.findings("--no-baseline") == []


def test_the_readmes_hook_entry_is_valid(tmp_path):
    (tmp_path / "config.yaml").write_text(blocks(README, "yaml")[0])
    (entry,) = load_config(str(tmp_path / "config.yaml"))["repos"]
    offered = [
        hook["id"] for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    ]
    assert [hook["id"] for hook in entry["hooks"]] == offered[:1]
    assert all(f"`{hook_id}`" in page("start.md") for hook_id in offered)


def test_the_config_page_has_a_valid_example_and_every_key(repo):
    text = page("config.md")
    assert repo.write({".contextcap.yaml": blocks(text, "yaml")[0]}).run("check").code == 0
    assert [key for key in load_schema("config")["properties"] if f"| `{key}" not in text] == []


def test_the_config_page_shows_comments_that_work(repo):
    text = (
        blocks(page("config.md"), "markdown")[0]
        .replace("covers that", "@a.md")
        .replace("exempt", "@b.md")
    )
    summary = repo.write({"CLAUDE.md": text}).check()["summary"]
    assert (summary["errors"], summary["suppressed"]) == (0, 2)


def test_the_rules_page_is_current():
    generated = runpy.run_path(str(PROJECT / "scripts" / "write_rule_docs.py"))["page"]()
    assert page("rules.md") == generated, "run: python scripts/write_rule_docs.py"


@pytest.mark.parametrize("command", [*(name for name in COMMANDS if name != "mcp"), "mcp snapshot"])
def test_every_flag_is_documented(repo, command):
    flags = set(re.findall(r"--[a-z][a-z-]+", repo.run(*command.split(), "--help").out))
    manual = "".join(path.read_text("utf-8") for path in PAGES)
    assert {flag for flag in flags if flag not in manual} <= {"--help"}
    assert f"contextcap {command}" in manual


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []
    assert path.name == "README.md" or f"(docs/{path.name})" in README
