"""A soft limit that the change did not add to is one line."""

import pytest

from support import skill

LINE = "1 soft finding (1 file-budget) in CLAUDE.md: see `contextcap check --all`."
IN_FULL = "CLAUDE.md:1: warning[file-budget]"
BASE = ("--base", "HEAD")
LARGE = ("a " * 30 + "\n") * 120
PASSAGE = " ".join(f"Step {name} follows the build of its own module." for name in "abcdefgh")


@pytest.fixture
def large(repo):
    repo.write({"CLAUDE.md": LARGE}).commit()
    return repo


def stage(repo, text):
    repo.write({"CLAUDE.md": text}).git("add", "-A")


def test_text_sums_it_up_and_json_keeps_it(large):
    summary, verdict = large.run("check").out.splitlines()
    assert summary == LINE
    assert verdict.startswith("Passed: 1 warning.")
    assert large.findings() == [("file-budget", "warning", "CLAUDE.md", 1)]


@pytest.mark.parametrize(("flag", "code"), [("--all", 0), ("--strict", 1)])
def test_it_is_shown_where_it_is_asked_for_or_fails(large, flag, code):
    run = large.run("check", flag)
    assert (run.code, IN_FULL in run.out, LINE in run.out) == (code, True, False)


@pytest.mark.parametrize("flags", [BASE, ("--staged",)])
def test_only_the_change_that_adds_to_it_is_told(large, flags):
    for changed, is_told in ((LARGE, False), (LARGE[20:], False), (f"More. {LARGE}", True)):
        stage(large, changed)
        out = large.run("check", *flags).out
        assert (IN_FULL in out, LINE in out) == (is_told, not is_told)
    large.commit()
    assert LINE in large.run("check", *flags).out


def test_a_first_commit_is_told(repo):
    stage(repo, LARGE)
    assert IN_FULL in repo.run("check", "--staged").out


def test_a_pull_request_annotates_only_what_grew(large):
    large.write({"main.py": ""})
    out = large.run("check", *BASE, "--format", "github").out
    assert out.splitlines()[:-1] == [LINE]
    stage(large, f"More. {LARGE}")
    out = large.run("check", *BASE, "--format", "github").out
    assert out.startswith("::warning file=CLAUDE.md,line=1,title=contextcap file-budget::")


def test_a_file_past_fail_is_shown_even_as_a_warning(large):
    config = "budgets: {file: {fail: 3500}}\nrules: {file-budget: warning}"
    assert IN_FULL in large.write({".contextcap.yaml": config}).run("check").out


def test_a_limit_at_which_an_agent_drops_text_is_not_soft(repo):
    repo.write({"pkg/AGENTS.md": ("information " * 10 + "\n") * 300, "CLAUDE.md": "x"})
    headline, *details = repo.run("check").out.splitlines()
    assert "warning[instructions-truncated]" in headline
    assert not any("also" in line for line in details)
    assert "also warning[line-count]" in repo.run("check", "--all").out


def test_an_oversized_file_is_told_once(repo):
    repo.write({"AGENTS.md": ("information " * 10 + "\n") * 1300, ".cursor/cli.json": "{}"})
    out = repo.run("check").out
    assert out.startswith("AGENTS.md:1: error[file-budget]")
    also = [line.split()[1] for line in out.splitlines() if line.startswith("  also")]
    assert also == ["warning[instructions-truncated]"]
    assert "also warning[line-count]" in repo.run("check", "--strict").out
    assert {"line-count", "startup-budget"} < {rule for rule, *_ in repo.findings()}


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"CLAUDE.md": PASSAGE, ".claude/rules/a.md": PASSAGE}, "duplicate-content"),
        ({"skills/a/SKILL.md": skill("b")}, "skill-frontmatter"),
        ({".claude/skills/a/SKILL.md": skill("a", "Use: now")}, "skill-frontmatter"),
    ],
)
def test_what_costs_little_and_loses_nothing_is_soft(repo, files, rule):
    repo.commit()
    assert repo.write(files).run("check").out.startswith(f"1 soft finding (1 {rule})")
    assert f"warning[{rule}]" in repo.run("check", *BASE).out


def test_yaml_that_others_will_install_is_not_soft(repo):
    repo.write({"skills/a/SKILL.md": skill("a", "Use: now")})
    assert "warning[skill-frontmatter]" in repo.run("check").out


@pytest.mark.parametrize("flags", [("--all",), ("--format", "github"), ("--format", "markdown")])
def test_every_report_puts_it_after_a_fault(large, flags):
    out = (
        large.write({"pkg/CLAUDE.md": "@a.md\n", "pkg/a.md": "@CLAUDE.md\n"})
        .run("check", *flags)
        .out
    )
    assert out.index("import-cycle") < out.index("file-budget")
