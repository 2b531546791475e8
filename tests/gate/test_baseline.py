import json
import subprocess
import sysconfig
from pathlib import Path

import pytest

from contextcap.config.schema import first_fault
from support import needs_symlinks, skill, words

pytestmark = pytest.mark.usefixtures("unframed")

FILE = ".contextcap-baseline.json"
SMALL = (
    "budgets: {startup: {warn: 100, fail: 200}, file: {warn: 9000, fail: 9000}}\n"
    "max_line_length: 99999\nrules: {duplicate-content: off}\n"
)
PASSAGE = (
    "Every migration must be reversible, reviewed by a second engineer, and tested against a copy "
    "of production data before release, because a failed schema change locks the orders table and "
    "stops checkout for all customers in every region until somebody restores it by hand.\n"
)


def entries(repo):
    rows = json.loads(repo.read(FILE))["findings"]
    return [(row["rule"], row["path"], row["ceilings"]) for row in rows]


def recorded(repo, files):
    assert repo.write(files).run("baseline").code == 0
    assert repo.findings("--strict") == []
    return repo


def test_recorded_findings_pass_and_are_counted(repo):
    repo.write({"CLAUDE.md": "@docs/gone.md\n"})
    assert repo.run("baseline").out == (
        "+ import-missing in CLAUDE.md (docs/gone.md): error\n"
        f"Wrote {FILE}. Commit it, so that the hooks and CI read it.\n"
    )
    assert first_fault("baseline", json.loads(repo.read(FILE))) is None
    assert repo.run("check").out.startswith("Passed: 1 in the baseline.")
    assert repo.findings("--no-baseline") == [("import-missing", "error", "CLAUDE.md", 1)]
    assert repo.run("baseline").out == f"{FILE} is up to date.\n"


def test_the_stored_version_1_is_still_read_and_written(repo):
    stored = (Path(__file__).parent / "baseline-version-1.json").read_text("utf-8")
    repo.write({"CLAUDE.md": "@big.md\n\n@docs/gone.md\n\n@docs/gone.md\n", "big.md": words(26000)})
    repo.run("baseline")
    assert repo.read(FILE).replace('  "counting": 3,\n', "") == stored
    assert repo.write({FILE: stored}).check("--strict")["summary"]["baselined"] == 5


def test_moved_lines_stay_recorded_and_one_more_alike_fails(repo):
    recorded(repo, {"CLAUDE.md": "@a/x.md\n\n@a/y.md\n"})
    assert repo.write({"CLAUDE.md": "# Title\n\nSee @a/y.md\n\n@a/x.md\n"}).findings() == []
    repo.write({"CLAUDE.md": "@a/x.md\n@a/y.md\n@a/x.md\n@a/z.md\n"})
    assert [line for *_, line in repo.findings()] == [3, 4]


def test_a_size_is_a_ceiling(repo):
    recorded(repo, {".contextcap.yaml": SMALL, "CLAUDE.md": words(300)})
    assert repo.write({"CLAUDE.md": words(299)}).findings() == []
    (finding,) = repo.write({"CLAUDE.md": words(301)}).check()["findings"]
    assert finding["severity"] == "error"
    assert finding["message"].endswith("; Claude is 1 over the baseline's ceiling of 300")


def test_a_recorded_warning_fails_once_it_is_an_error(repo):
    recorded(repo, {".claude/skills/a/SKILL.md": "1. Run `make`.\n"})
    assert repo.findings("--agent", "claude,codex") == []
    repo.write({".contextcap.yaml": "rules: {skill-frontmatter: error}"})
    assert repo.run("check").code == 1


def test_the_hooks_read_it(repo):
    recorded(repo, {".claude/skills/a/SKILL.md": "1. Run `make`.\n", "CLAUDE.md": "@a/x.md\n"})
    repo.commit()
    for hook in ("contextcap-hook", "contextcap-compliance"):
        program = Path(sysconfig.get_path("scripts")) / hook
        done = subprocess.run([program], cwd=repo.path, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stdout[:26]) == (0, "Passed: 2 in the baseline.")


def test_shrinking_the_root_does_not_blame_a_subdirectory(repo):
    files = {".contextcap.yaml": SMALL, "CLAUDE.md": words(210), "api/CLAUDE.md": words(50)}
    recorded(repo, files)
    assert repo.write({"CLAUDE.md": words(190)}).findings("--strict") == []
    repo.run("baseline", "--tighten")
    assert entries(repo) == [
        ("startup-budget", ".", {"claude": 190}),
        ("startup-budget", "api", {"claude": 240}),
    ]
    repo.write({"api/CLAUDE.md": words(51)})
    assert repo.findings() == [("startup-budget", "error", "api/CLAUDE.md", 1)]


def test_shrinking_the_root_does_not_blame_the_next_file_for_codexs_cut(repo):
    config = "agents: [codex]\nlimits: {codex: {instruction_bytes: 100}}\n"
    recorded(repo, {".contextcap.yaml": config, "AGENTS.md": words(60), "a/AGENTS.md": words(20)})
    repo.write({"AGENTS.md": words(45)})
    assert repo.findings("--no-baseline") == [("instructions-truncated", "error", "a/AGENTS.md", 1)]
    assert repo.findings() == []


def test_shrinking_the_roots_listing_does_not_blame_a_subdirectory(repo):
    files = {
        ".contextcap.yaml": "agents: [codex]\n"
        "limits: {codex: {listing_characters: 1900, description_characters: 1024}}\n",
        ".agents/skills/a/SKILL.md": skill("a", words(200)),
        "api/AGENTS.md": "API\n",
        "api/.agents/skills/b/SKILL.md": skill("b", words(200)),
    }
    recorded(repo, files).write({".agents/skills/a/SKILL.md": skill("a")})
    assert [rule for rule, *_ in repo.findings("--no-baseline")] == ["listing-overflow"]
    assert repo.findings() == []


def test_a_borderline_agent_does_not_revive_anothers_error(repo):
    files = {
        ".contextcap.yaml": SMALL,
        "CLAUDE.md": f"@shared.md\n\n{words(130)}",
        "shared.md": words(110),
    }
    recorded(repo, files).write({"GEMINI.md": "@./shared.md\n"})
    (finding,) = repo.check()["findings"]
    assert finding["severity"] == "warning"
    assert finding["message"].endswith("; the baseline does not cover Gemini")


def test_reordered_imports_keep_a_duplicate_recorded(repo):
    recorded(repo, {"CLAUDE.md": "@a.md\n@b.md\n", "a.md": PASSAGE, "b.md": PASSAGE})
    report = repo.write({"CLAUDE.md": "@b.md\n@a.md\n"}).check()
    assert (report["findings"], report["summary"]["baselined"]) == ([], 1)


def test_tighten_lowers_and_drops_but_never_adds_or_raises(repo):
    files = {"a.md": words(6500), "b.md": words(6500), "CLAUDE.md": "@a.md\n@b.md\n@x/gone.md\n"}
    config = "max_line_length: 99999\nrules: {startup-budget: off, duplicate-content: off}\n"
    recorded(repo, files | {".contextcap.yaml": config})
    repo.write({"a.md": words(6400), "b.md": words(6600), "CLAUDE.md": "@a.md\n@b.md\n@x/n.md\n"})
    before = repo.read(FILE)
    assert repo.run("baseline", "--tighten", "--dry-run").out == (
        "- import-missing in CLAUDE.md (x/gone.md)\n"
        f"~ file-budget in a.md: tokens 6,500 -> 6,400\nWould write {FILE}.\n"
    )
    assert repo.read(FILE) == before
    repo.run("baseline", "--tighten")
    assert entries(repo) == [
        ("file-budget", "a.md", {"tokens": 6400}),
        ("file-budget", "b.md", {"tokens": 6500}),
    ]
    assert repo.run("baseline", "--tighten").out == "Nothing to tighten.\n"


def test_tighten_refuses_to_lose_what_it_cannot_see(repo):
    assert "Record one with `contextcap baseline`" in repo.run("baseline", "--tighten").err
    before = recorded(repo, {"CLAUDE.md": words(6500)}).read(FILE)
    assert repo.run("baseline", "--tighten", "--agent", "codex").code == 2
    run = repo.write({"CLAUDE.md": b"\x00\x01\x02"}).run("baseline", "--tighten")
    assert (run.code, repo.read(FILE)) == (3, before)
    newer = before.replace("file-budget", "rule-of-the-future")
    repo.write({FILE: newer, "CLAUDE.md": "Short.\n"}).run("baseline", "--tighten")
    assert entries(repo) == [("rule-of-the-future", "CLAUDE.md", {"tokens": 6500})]


def branches(repo, ours, theirs, *command):
    """Two branches that each change files and the baseline. Gives the merge's exit code."""
    start = repo.commit()
    for name, files in (("theirs", theirs), ("ours", ours)):
        repo.git("checkout", "-q", "-b", name, start)
        repo.write(files).run("baseline", *command)
        repo.commit()
    merge = ["git", "merge", "--no-edit", "theirs"]
    return subprocess.run(merge, cwd=repo.path, capture_output=True, check=False).returncode


BROKEN = {f"{name}/CLAUDE.md": "@x/gone.md\n" for name in "bdf"}


@pytest.mark.parametrize(
    ("ours", "theirs", "left"),
    [
        ({"b/CLAUDE.md": "Fixed."}, {"f/CLAUDE.md": "Fixed."}, "d"),
        ({"a/CLAUDE.md": "@x/y.md"}, {"g/CLAUDE.md": "@x/y.md"}, "abdfg"),
        ({"b/CLAUDE.md": "Fixed."}, {"e/CLAUDE.md": "@x/y.md"}, "def"),
    ],
)
def test_two_branches_merge(repo, ours, theirs, left):
    assert branches(recorded(repo, BROKEN), ours, theirs) == 0
    assert "".join(path[0] for _, path, _ in entries(repo)) == left
    assert repo.run("baseline").out == f"{FILE} is up to date.\n"


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_tighten_settles_a_conflict(repo, style):
    repo.git("config", "merge.conflictStyle", style)
    files = {"CLAUDE.md": "@a.md @b.md", "a.md": words(150), "b.md": words(150)}
    recorded(repo, files | {".contextcap.yaml": SMALL})
    assert branches(repo, {"a.md": words(140)}, {"b.md": words(130)}, "--tighten") == 1
    run = repo.run("check")
    assert run.code == 2
    assert "merge-conflict markers. `contextcap baseline --tighten` joins" in run.err
    assert repo.run("baseline", "--tighten").code == 0
    assert entries(repo) == [("startup-budget", ".", {"claude": repo.load()["startup_tokens"]})]


def test_tighten_settles_a_conflict_between_neighbours(repo):
    recorded(repo, BROKEN)
    branches(repo, {"d/CLAUDE.md": "Fixed."}, {"f/CLAUDE.md": "Fixed."}, "--tighten")
    assert repo.run("baseline", "--tighten").code == 0
    assert entries(repo) == [("import-missing", "b/CLAUDE.md", {})]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", ":1: damaged: Expecting value"),
        ('{\n"version": 1,', ":2: damaged"),
        ("[]", "the top level must be a mapping"),
        ('{"version": 1, "tokenizer": "chars"}', "'findings' is a required property"),
        ('{"version": 1, "tokenizer": "chars", "findings": [3]}', "`findings[0]` must be a map"),
        ('{"version": 2}', "format version 2, from a newer contextcap"),
        (b"\x00\x01\x02", "is binary"),
        pytest.param("[" * 100_000, "nested more than", id="deep"),
        ('{"version": 1, "tokenizer": "chars", "findings": []}', "with the tokenizer chars"),
    ],
)
def test_an_unusable_baseline_is_exit_2_and_recording_is_the_way_out(repo, content, cause):
    repo.write({"CLAUDE.md": "@x/gone.md\n", FILE: content})
    for command in (["check"], ["baseline", "--tighten"], ["init"]):
        run = repo.run(*command)
        assert (run.code, run.out) == (2, "")
        assert cause in run.err
        assert "`contextcap baseline" in run.err
    assert repo.run("baseline").code == 0
    assert repo.findings() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_another_way_is_the_same(repo, encoding):
    text = recorded(repo, {"CLAUDE.md": "@ü/gone.md\n"}).read(FILE)
    data = text.strip().replace("\n", " \t\r\n").encode(encoding)
    assert repo.write({FILE: data}).findings() == []
    repo.run("baseline")
    assert (repo.path / FILE).read_bytes() == data


def test_it_is_written_at_the_root_and_says_when_git_ignores_it(repo):
    repo.write({".gitignore": "*.json\n", "a/CLAUDE.md": "@x/y.md\n", "CLAUDE.md": "@x/y.md\n"})
    assert repo.run("baseline", cwd="a").out.endswith(f"until: git add -f {FILE}\n")
    assert len(entries(repo)) == 2


@needs_symlinks
def test_a_link_out_of_the_repository_is_not_written_through(repo, tmp_path):
    (tmp_path / "other").write_text("mine")
    assert repo.link(FILE, tmp_path / "other").run("baseline").code == 3
    assert (tmp_path / "other").read_text("utf-8") == "mine"


def test_advice_that_the_config_makes_an_error_is_no_longer_covered(repo):
    path = ".claude/skills/a/SKILL.md"
    repo.write({path: "---\nname: a\ndescription: Facts.\n---\nThe sky is blue.\n"}).run("baseline")
    assert repo.check()["summary"]["baselined"] == 1
    repo.write({".contextcap.yaml": "rules: {skill-no-actions: error}"})
    assert repo.findings() == [("skill-no-actions", "error", path, 1)]
