"""The cache never changes a result."""

import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from contextcap.repo import cache as cache_files
from contextcap.repo import locate
from contextcap.repo.facts import FactCache
from support import skill, words

FILES = {
    "CLAUDE.md": "@docs/a.md\n<!-- note -->\n",
    "docs/a.md": "one two",
    ".claude/skills/s/SKILL.md": skill("s"),
    ".contextcap.yaml": "max_lines: 50",
    "main.py": "",
}
SLOW_MODULES = {"tiktoken", "yaml", "jsonschema", "pyromark"}


def imported(repo, *arguments):
    run = repo.spawn("check", *arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert run.code == 0
    return {line.rpartition("|")[2].strip() for line in run.err.splitlines()}


def stored(repo):
    return sorted((repo.path / ".git" / "contextcap").iterdir())


def test_a_cached_run_loads_no_parser_or_vocabulary(repo):
    assert imported(repo.write(FILES)) >= SLOW_MODULES
    assert not imported(repo, "--strict") & SLOW_MODULES
    replayed = imported(repo.write({"main.py": "edited", "new.py": ""}))
    assert not replayed & {"contextcap.rules.registry", "webencodings", "platformdirs", "wcwidth"}


def test_an_edit_that_keeps_size_and_timestamp_is_seen(repo):
    repo.write(FILES).commit()
    before, status = repo.load(), (repo.path / "docs/a.md").stat()
    repo.write({"docs/a.md": "a a a a"})
    os.utime(repo.path / "docs/a.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert repo.load()["startup_tokens"] == before["startup_tokens"] + 2


PATHS = [
    *FILES,
    "AGENTS.md",
    "docs/A2.md",
    "p/CLAUDE.md",
    ".gitignore",
    ".claude/rules/r.md",
    "GEMINI.md",
    "package.json",
]
POINTED_AT = ["docs/guide.md", "p/docs/Guide.md", "p/lib/dates.ts", "AGENTS.md.tmpl"]
TEXTS = [
    "",
    "@docs/a.md",
    "@../docs/a.md",
    "docs/\n",
    "max_lines: 1",
    "a\nb\n",
    skill("s"),
    " ".join(map(str, range(60))),
    "exclude: [docs]",
    '{"scripts": {"lint": "a"}}',
    "---\npaths: lib/**\n---\nRead `a.md` in `docs/`.\n",
]
POINTING = "Read [it](docs/guide.md) and `docs/A2.md`. Edit `lib/dates.ts`: `npm run lint`.\n"
OTHER_CHECKS = [("--format", "json", "--staged"), ("--select", "*-budget")]


def edit_at_random(repo, chance):
    path, other = chance.choice(chance.choice([PATHS, POINTED_AT])), chance.choice(PATHS)
    file = repo.path / path
    action = chance.choice(["write", "write", "point", "delete", "rename", "stage", "commit"])
    if action == "write":
        text = chance.choice(["max_lines: 1", "exclude: [docs]"] if "yaml" in path else TEXTS)
        repo.write({path: text})
    elif action == "point" and path.endswith(".md"):
        repo.write({path: POINTING})
    elif action == "delete":
        file.unlink(missing_ok=True)
    elif action == "rename" and file.exists() and "yaml" not in other:
        os.renames(file, repo.path / other)
    elif action == "stage":
        repo.git("add", "-A")
    elif action == "commit":
        repo.commit()


@pytest.mark.parametrize("seed", range(4))
def test_cached_and_uncached_runs_agree_after_any_edits(repo, seed):
    chance = random.Random(seed)
    repo.write(FILES | dict.fromkeys(["AGENTS.md", "p/CLAUDE.md"], POINTING)).commit()
    for _ in range(25):
        edit_at_random(repo, chance)
        for flags in (("--format", "json"), chance.choice(OTHER_CHECKS)):
            assert repo.run("check", *flags) == repo.run("check", *flags, "--no-cache")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"1", b"7"),
        lambda data: b"\xff" * 99,
    ],
)
def test_a_damaged_cache_costs_only_time(repo, damage):
    expected = repo.write(FILES).check()
    for file in stored(repo):
        file.write_bytes(damage(file.read_bytes()))
    assert repo.check() == expected


def test_a_cache_that_cannot_be_written_costs_only_time(repo):
    repo.write(FILES | {".git/contextcap": "a file in the folder's place"})
    assert repo.check() == repo.check("--no-cache")


def test_no_cache_writes_nothing(repo):
    repo.write(FILES).check("--no-cache")
    assert not (repo.path / ".git" / "contextcap").exists()


def test_the_cache_is_bounded(repo):
    for number in range(cache_files.MAX_CACHE_FILES + 4):
        repo.write({"CLAUDE.md": words(number + 1), f"{number}.yaml": "max_lines: 100\n"})
        assert repo.run("check", "--config", f"{number}.yaml").code == 0
    assert len(stored(repo)) == cache_files.MAX_CACHE_FILES


def test_other_code_does_not_trust_this_cache(repo, monkeypatch):
    repo.write(FILES).check()
    before = stored(repo)
    monkeypatch.setattr(sys, "version", "another interpreter")
    repo.check()
    assert len(stored(repo)) == 2 * len(before)


def test_a_count_does_not_depend_on_the_size_of_the_repository(repo):
    one = repo.write({"p0/CLAUDE.md": "語 <|endoftext|> it's 12345"}).load("claude", "p0")
    repo.write({f"p{n}/CLAUDE.md": f"Rule {n}." for n in range(1, 80)})
    assert repo.load("claude", "p0", "--no-cache") == one


def test_parallel_runs_agree(repo):
    expected = repo.write(FILES).run("check", "--no-cache", "--tokenizer", "chars")
    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(lambda _: repo.spawn("check", "--tokenizer", "chars"), range(6)))
    assert runs == [expected] * 6
    assert len(stored(repo)) == 3


def test_a_missing_path_follows_the_files_while_its_text_stays_the_same(repo):
    def missing():
        assert repo.check() == repo.check("--no-cache")
        return [f["message"] for f in repo.check()["findings"] if f["rule"] == "reference-missing"]

    repo.write({"CLAUDE.md": "Read [the guide](docs/guide.md).\n", "docs/other.md": ""})
    assert missing() == ["docs/guide.md does not exist"]
    repo.write({".gitignore": "guide.md\n"})
    assert missing() == []
    repo.write({".gitignore": "", "docs/Guide.md": ""})
    assert missing() == ["docs/guide.md is in the wrong letter case, which fails on Linux"]
    (repo.path / "docs/Guide.md").rename(repo.path / "docs/guide.md")
    assert missing() == []


@pytest.mark.parametrize(
    "path",
    [
        "docs/guide.md",
        "DOCS/Guide.md",
        "docs/guide.md/a",
        "p/.claude/rules/a.md",
    ],
)
def test_a_remembered_run_notices_a_path_that_comes_or_goes(repo, path):
    repo.write({"CLAUDE.md": "Read [the guide](docs/guide.md).\n", "main.py": ""}).commit()
    without = repo.check()
    repo.write({path: "Be brief.\n"})
    assert repo.check() == repo.check("--no-cache") != without
    (repo.path / path).unlink()
    os.removedirs((repo.path / path).parent)
    assert repo.check() == without


def test_a_remembered_run_notices_a_path_with_the_same_ending(repo):
    repo.write({"CLAUDE.md": "Edit `lib/dates.ts`.\n"}).commit()
    assert [f["rule"] for f in repo.check()["findings"]] == ["reference-unproven"]
    assert repo.write({"web/lib/dates.ts": ""}).check()["findings"] == []


def test_a_remembered_run_notices_a_tracked_file_that_is_put_back(repo):
    repo.write({"CLAUDE.md": "Read [the guide](guide.md).\n", "guide.md": ""}).commit()
    (repo.path / "guide.md").unlink()
    assert [f["rule"] for f in repo.check()["findings"]] == ["reference-missing"]
    assert repo.write({"guide.md": ""}).check()["findings"] == []


def test_facts_that_are_added_run_by_run_stay_bounded_and_keep_the_newest(repo):
    files = cache_files.CacheFiles(locate(str(repo.path)))
    for run in range(40):
        facts = FactCache(files)
        assert facts.get("in use", lambda run=run: run) == 0
        for number in range(100):
            facts.get(f"fact:{run}-{number}", lambda: "once" * 25)
        facts.save()
        assert sum(file.stat().st_size for file in stored(repo)) < 430_000
    facts = FactCache(files)
    assert all(f"fact:{run}-0" in facts for run in range(30, 40))
    assert "fact:0-0" not in facts


def test_facts_about_content_in_use_outlast_newer_ones(repo):
    files = cache_files.CacheFiles(locate(str(repo.path)))
    for run in range(5):
        facts = FactCache(files)
        facts.get("always:content", lambda: 1)
        if run == 0:
            facts.get("seldom:content", lambda: 2)
        facts.get(f"large:{run}", lambda: "a" * 150_000)
        facts.save()
    facts = FactCache(files)
    assert "seldom:content" in facts
    assert "large:0" not in facts
