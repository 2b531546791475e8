"""What a rule that judges a change is given, and what that costs an ordinary commit."""

import pytest

from contextcap.commands import check as check_command
from contextcap.gate import change
from contextcap.rules.registry import RULES
from contextcap.rules.rule import CHANGE, WARNING, Finding, Rule


def lost_lines(context):
    before = context.comparison.base.documents
    for path, document in context.survey.documents.items():
        if path in before and len(document.lines) < len(before[path].lines):
            yield Finding(WARNING, path, 1, "it got shorter", "Look.")


SHORTER = [("text-shorter", "warning", "CLAUDE.md", 1)]


@pytest.fixture
def project(repo, monkeypatch):
    rule = Rule("text-shorter", "Shorter.", "warning", "Docs.\n", lost_lines, judges=CHANGE)
    monkeypatch.setitem(RULES, rule.id, rule)
    return repo.write({"CLAUDE.md": "One.\nTwo.\n", "main.py": "", "other.py": ""})


def calls(monkeypatch, module, name):
    made = []
    real = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: made.append(1) or real(*arguments))
    return made


def stage(repo, files):
    repo.write(files).git("add", "-A")
    return repo


def test_it_runs_against_head_or_the_base_and_not_otherwise(project):
    project.git("add", "-A")
    assert project.findings("--staged") == []
    project.commit()
    stage(project, {"CLAUDE.md": "One.\n"})
    assert project.findings() == []
    assert project.findings("--staged") == project.findings("--base", "HEAD") == SHORTER
    report = project.check("--staged")
    assert "base" not in report
    assert not report["findings"][0].get("new")


def test_the_same_files_are_judged_again_when_head_moves(project):
    project.commit()
    stage(project, {"CLAUDE.md": "One.\n"})
    assert project.findings("--staged") == SHORTER
    project.commit()
    assert project.findings("--staged") == []
    project.git("reset", "-q", "--soft", "HEAD~")
    assert project.findings("--staged") == SHORTER


def test_ordinary_commits_repeat_the_remembered_run(project, monkeypatch):
    project.commit()
    assert stage(project, {"CLAUDE.md": "One.\nTwo.\nThree.\n"}).findings("--staged") == []
    evaluations = calls(monkeypatch, check_command, "_fresh_reports")
    assert project.findings("--staged") == []
    for number in range(2):
        project.commit()
        assert (
            stage(project, {"main.py": str(number), f"{number}.py": ""}).findings("--staged") == []
        )
    assert evaluations == []


def test_head_is_surveyed_only_if_context_changes(project, monkeypatch):
    project.write({"pkg/CLAUDE.md": "Nested.\n"}).commit()
    surveys = calls(monkeypatch, change, "survey_another")
    project.git("rm", "-q", "other.py")
    project.check("--staged")
    assert surveys == []
    project.git("rm", "-q", "pkg/CLAUDE.md")
    project.check("--staged")
    assert surveys == [1]


def test_a_merge_does_not_answer_for_the_other_branch(project):
    project.write({"pkg/CLAUDE.md": "One.\nTwo.\n"}).commit()
    project.git("checkout", "-q", "-b", "topic")
    project.write({"CLAUDE.md": "One.\n"}).commit()
    project.git("checkout", "-q", "main")
    project.write({"main.py": "edited"}).commit()
    project.git("merge", "-q", "--no-commit", "topic")
    assert project.findings("--staged") == []
    stage(project, {"pkg/CLAUDE.md": "One.\n"})
    assert project.findings("--staged") == [("text-shorter", "warning", "pkg/CLAUDE.md", 1)]


def test_no_fix_puts_the_new_name_in_a_sentence_twice(repo):
    both = (
        "- `get_user` will become `load_user`.\n"
        "- `src/old.py` is moving\n  to `src/new.py`.\n"
        "- Run `npm run lint` (soon `npm run check`).\n"
    )
    plain = "- To check `{}` in `src/{}.py`, run `npm run {}`.\n"
    code, scripts = "def {}(a):\n    return a\n", '{{"scripts": {{"{}": "eslint ."}}}}'
    repo.write({"AGENTS.md": plain.format("get_user", "old", "lint") + both})
    repo.write({"src/old.py": code.format("get_user") + "X = 1\n" * 20})
    repo.write({"package.json": scripts.format("lint")}).commit()
    repo.git("mv", "src/old.py", "src/new.py")
    repo.write({"src/new.py": code.format("load_user") + "X = 1\n" * 20})
    repo.write({"package.json": scripts.format("check")}).git("add", "-A")
    repo.run("check", "--staged", "--fix")
    assert repo.read("AGENTS.md") == plain.format("load_user", "new", "check") + both


@pytest.mark.parametrize(
    ("text", "is_fixed"),
    [
        ("The routes were first in `src/routes.py`.", False),
        ("The routes were first in [this file](src/routes.py).", True),
        ("The routes are in `src/routes.py`.", True),
    ],
)
def test_a_line_about_the_past_is_not_rewritten_but_its_link_is(repo, text, is_fixed):
    repo.write({"AGENTS.md": f"{text}\n", "src/routes.py": "ROUTES = []\n"}).commit()
    repo.git("mv", "src/routes.py", "src/urls.py")
    assert [rule for rule, *_ in repo.findings("--staged")] == ["reference-removed"]
    repo.run("check", "--staged", "--fix")
    assert ("src/urls.py" in repo.read("AGENTS.md")) == is_fixed
