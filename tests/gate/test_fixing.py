"""`check --fix` and `--diff`, with a made-up rule whose fixes each test chooses."""

import json
import re
import subprocess

import jsonschema
import pytest

import contextcap
from contextcap.cli import run_hook
from contextcap.documents.markdown.edit import Edit
from contextcap.rules.registry import RULES
from contextcap.rules.rule import ERROR, Finding, Fix, Rule
from support import SHARED, assert_valid

CORRECTIONS = {
    "teh": "the",
    "hte": "teh",  # Needs a second round.
    "stuck": "stuck",
    "worse": "@gone/file.md",
    "guide": "@guide.md",
}


def typos(context):
    for path, document in context.survey.documents.items():
        for typo in re.finditer(rf"(?<!@)\b({'|'.join(CORRECTIONS)})\b", document.text):
            right = CORRECTIONS[typo[0]]
            fix = Fix(f"Write {right}.", {path: [Edit(*typo.span(), right)]})
            line = document.text.count("\n", 0, typo.start()) + 1
            yield Finding(ERROR, path, line, "a typo", "Correct it.", subject=typo[0], fix=fix)


@pytest.fixture(autouse=True)
def typo_rule(monkeypatch):
    monkeypatch.setitem(RULES, "typo", Rule("typo", "A typo.", "error", "Typos.\n", typos))


def test_it_fixes_then_checks_and_a_second_run_does_nothing(repo):
    repo.write({"CLAUDE.md": "Run teh tests.\n\nRead hte docs, teh lot.\n"})
    first = repo.run("check", "--fix")
    assert repo.read("CLAUDE.md") == "Run the tests.\n\nRead the docs, the lot.\n"
    assert first.code == 0
    assert first.out.startswith("Fixed CLAUDE.md:1 (typo): Write the.\n")
    assert repo.run("check", "--fix") == repo.run("check")


def test_it_goes_on_into_a_file_that_a_fix_makes_load(repo):
    repo.write({"CLAUDE.md": "See guide\n", "guide.md": "Use teh linter.\n"}).run("check", "--fix")
    assert repo.read("guide.md") == "Use the linter.\n"


@pytest.mark.parametrize("word", ["stuck", "worse"])
def test_a_fix_that_fails_its_preview_is_left_out_and_the_others_are_made(repo, word):
    run = repo.write({"CLAUDE.md": f"It is {word}\n\nRun teh tests.\n"}).run("check", "--fix")
    assert repo.read("CLAUDE.md") == f"It is {word}\n\nRun the tests.\n"
    assert run.code == 1
    assert run.out.count("Not fixed CLAUDE.md:1 (typo): the edit would not cure it\n") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_no_other_byte_changes(repo, encoding):
    text = "Café\r\nmixed\nRun teh tests. \r\nend"
    repo.write({"CLAUDE.md": text.encode(encoding)}).run("check", "--fix")
    assert (repo.path / "CLAUDE.md").read_bytes() == text.replace("teh", "the").encode(encoding)


@pytest.mark.parametrize("data", ["語 teh ".encode() + b"\xff\n", "é teh\n".encode("cp1252")])
def test_a_damaged_file_is_not_saved(repo, data):
    run = repo.write({"CLAUDE.md": data}).run("check", "--fix")
    assert (repo.path / "CLAUDE.md").read_bytes() == data
    assert "Not fixed CLAUDE.md:1 (typo): CLAUDE.md has bytes that are not valid UTF-8" in run.out
    assert "would repair" not in run.out


def test_suppressed_and_baselined_findings_are_left(repo):
    files = {"CLAUDE.md": "<!-- contextcap: ignore typo -->\nteh\n", "AGENTS.md": "teh\n"}
    repo.write(files).run("baseline")
    assert repo.run("check", "--fix").code == 0
    assert {name: repo.read(name) for name in files} == files


@pytest.mark.parametrize("flags", [["--diff"], ["--fix", "--diff"]])
def test_the_diff_writes_nothing_and_git_applies_it(repo, flags):
    text = "\ufeffCafé\r\n\tRun teh tests.\r\nend"
    run = repo.write({"CLAUDE.md": text}).run("check", *flags)
    assert (run.code, repo.read("CLAUDE.md")) == (1, text)
    assert "--fix would repair 1 finding" in run.err
    subprocess.run(["git", "apply"], input=run.out.encode(), cwd=repo.path, check=True)
    assert repo.read("CLAUDE.md") == text.replace("teh", "the")


def test_the_diff_cannot_steer_a_terminal(repo):
    assert "+\\x1b[2J the" in repo.write({"CLAUDE.md": "\x1b[2J teh\n"}).run("check", "--diff").out


def test_a_hook_edits_and_fails(repo, monkeypatch):
    repo.write({"CLAUDE.md": "teh\n"}).git("add", "-A")
    monkeypatch.chdir(repo.path)
    assert run_hook("contextcap", None, ["--fix"]) == 1
    assert repo.read("CLAUDE.md") == "the\n"
    assert run_hook("contextcap", None, ["--fix"]) == 0


def test_staged_never_overwrites_unstaged_work(repo):
    repo.write({"CLAUDE.md": "teh\n"}).git("add", "-A")
    run = repo.write({"CLAUDE.md": "teh\nmore\n"}).run("check", "--staged", "--fix")
    assert (run.code, repo.read("CLAUDE.md")) == (2, "teh\nmore\n")
    assert "not staged" in run.err
    run = repo.write({"CLAUDE.md": "teh\r\n"}).run("check", "--staged", "--fix")
    assert (run.code, repo.read("CLAUDE.md")) == (1, "the\r\n")


def test_staged_says_why_its_report_still_has_the_finding(repo):
    repo.write({"CLAUDE.md": "teh\n"}).git("add", "-A")
    assert "so it still has what was just fixed" in repo.run("check", "--staged", "--fix").out
    assert "just fixed" not in repo.write({"CLAUDE.md": "teh\n"}).run("check", "--fix").out


def test_a_baselined_finding_is_left_alone_with_a_hint(repo):
    repo.write({"CLAUDE.md": "teh\n"}).run("baseline")
    hint = "1 fixable finding that the baseline accepts. To repair all, add --no-baseline."
    assert hint in repo.run("check", "--fix").out
    assert repo.run("check", "--diff").err == f"contextcap: Left alone: {hint}\n"
    repo.git("add", "-A")
    assert hint not in repo.run("check", "--staged", "--fix").out
    assert repo.read("CLAUDE.md") == "teh\n"
    assert hint not in repo.run("check", "--fix", "--no-baseline").out
    assert repo.read("CLAUDE.md") == "the\n"


def test_json_has_the_edits_and_stays_json_while_fixing(repo):
    report = repo.write({"CLAUDE.md": "One.\n😀 teh\n"}).check()
    assert_valid(report, "check")
    place = {"path": "CLAUDE.md", "line": 2, "column": 3, "end_line": 2, "end_column": 6}
    assert report["findings"][0]["fix"] == {
        "description": "Write the.",
        "edits": [place | {"text": "the"}],
    }
    assert repo.check("--fix")["findings"] == []


def test_sarif_has_the_edits(repo):
    log = repo.write({"CLAUDE.md": "Run teh tests.\n"}).run("check", "--format", "sarif").json
    ((change,),) = (fix["artifactChanges"] for fix in log["runs"][0]["results"][0]["fixes"])
    assert change["artifactLocation"]["uri"] == "CLAUDE.md"
    region = {"startLine": 1, "startColumn": 5, "endLine": 1, "endColumn": 8}
    assert change["replacements"] == [{"deletedRegion": region, "insertedContent": {"text": "the"}}]
    for schema in SHARED.glob("schemas/sarif*.json"):
        jsonschema.validate(log, json.loads(schema.read_text("utf-8")))


def test_the_api_shows_or_applies_fixes(repo):
    repo.write({"CLAUDE.md": "teh\n"})
    shown = contextcap.check(repo.path, diff=True)
    assert shown.findings[0].fix.edits[0].text == "the"
    assert shown.diff.endswith("-teh\n+the\n")
    assert contextcap.check(repo.path, fix=True).passed
