"""`check --history`: a thing is stale if it existed when its line was written, and is gone now."""

import subprocess

import pytest

import contextcap
from support import Repo, skill

CODE = {
    "src/routes.py": "def old_helper(a):\n    return a\n",
    "src/main.py": "",
    "docs/flow.md": "# Flow\n",
    "go.mod": "go 1.24\n",
    "Makefile": "check:\n\ttest\nall:\n",
}
TEXT = (
    "To add a new route, edit `src/routes.py`.\n\nRead `docs/flow.md` before you open a branch.\n"
)


def stale(repo, *flags):
    findings = repo.check("--history", *flags)["findings"]
    return [(f["rule"], f["severity"], f["line"], f.get("commit")) for f in findings]


def remove(repo, *paths):
    repo.git("rm", "-rq", *paths)
    return repo.commit()


@pytest.fixture
def project(repo):
    repo.write(CODE | {"AGENTS.md": TEXT}).commit()
    return repo


def test_each_dead_path_names_its_commit(project):
    first, second = remove(project, "src/routes.py"), remove(project, "docs/flow.md")
    project.write({"AGENTS.md": f"{TEXT}\nBe brief.\n"}).commit()
    assert [finding[:2] for finding in project.findings()] == [("reference-unproven", "note")] * 2
    assert "`contextcap check --history` can tell" in project.run("check").out
    assert stale(project) == [
        ("reference-missing", "warning", 1, first),
        ("reference-missing", "warning", 3, second),
    ]
    result = contextcap.check(project.path, history=True)
    assert [finding.commit for finding in result.findings] == [first, second]


def test_names_commands_and_versions(repo):
    repo.write(CODE | {"AGENTS.md": "`old_helper()`\n\n`make check`\n\nGo 1.24\n"}).commit()
    name = repo.write({"src/routes.py": "def new_helper(a):\n    return a\n"}).commit()
    command = repo.write({"Makefile": "verify:\n\ttest\nall:\n"}).commit()
    version = repo.write({"go.mod": "go 1.25\n"}).commit()
    repo.write({"go.mod": "go 1.26\n"}).commit()
    assert stale(repo) == [
        ("name-missing", "warning", 1, name),
        ("command-missing", "warning", 3, command),
        ("version-stale", "warning", 5, version),
    ]
    assert "`contextcap check --history --fix`" in repo.run("check", "--history").out
    repo.run("check", "--history", "--fix")
    assert repo.read("AGENTS.md") == "`new_helper()`\n\n`make verify`\n\nGo 1.24\n"


@pytest.mark.parametrize(
    "text",
    [
        "Run `npx mocha test/filename.spec.ts`.",
        "See `docs/conventions.md` in the platform's repository.",
        "- Create the module:\n  - `src/orders.py` holds its code",
        "Do not use `old_helper()`; it was removed.",
        "`src/routes.py` is gone.",
    ],
)
def test_what_did_not_exist_when_the_line_was_written(project, text):
    remove(project, "src/routes.py")
    project.write({"AGENTS.md": f"{text}\n"}).commit()
    assert [finding for finding in project.findings() if finding[1] != "note"] == []
    assert stale(project) == []


def test_the_fix_follows_several_moves(project):
    project.git("mv", "docs", "manual")
    project.commit()
    project.git("mv", "manual/flow.md", "manual/branches.md")
    project.commit()
    project.run("check", "--history", "--fix")
    assert project.read("AGENTS.md") == TEXT.replace("docs/flow", "manual/branches")


def test_a_line_keeps_its_age_in_another_document(project):
    commit = remove(project, "docs/flow.md")
    project.git("mv", "AGENTS.md", "CLAUDE.md")
    project.commit()
    project.write({"CLAUDE.md": "Hello.\n", ".claude/rules/r.md": TEXT}).commit()
    assert stale(project) == [("reference-missing", "warning", 3, commit)]


def test_a_line_and_a_removal_on_two_branches(repo):
    repo.write(CODE).commit()
    repo.git("checkout", "-qb", "topic")
    repo.write({"AGENTS.md": TEXT}).commit()
    repo.git("checkout", "-q", "main")
    commit = remove(repo, "docs")
    repo.git("merge", "-q", "--no-edit", "topic")
    assert stale(repo) == [("reference-missing", "warning", 3, commit)]


def test_a_removal_that_a_merge_makes_by_itself(project):
    project.git("checkout", "-qb", "topic")
    project.write({"a.py": "1"}).commit()
    project.git("checkout", "-q", "main")
    project.write({"b.py": "2"}).commit()
    project.git("merge", "-q", "--no-commit", "topic")
    merge = remove(project, "docs")
    assert stale(project) == [("reference-missing", "warning", 3, merge)]


def test_a_file_that_the_line_has_the_agent_write_is_a_note(repo):
    repo.write(CODE | {"AGENTS.md": "Write the plan to `docs/flow.md`.\n"}).commit()
    commit = remove(repo, "docs")
    assert stale(repo) == [("reference-missing", "note", 1, commit)]


def test_what_a_change_does_is_reported_once(project):
    remove(project, "docs")
    assert stale(project, "--base", "HEAD~") == [("reference-removed", "error", 3, None)]


def test_the_same_files_with_another_history(project):
    remove(project, "docs")
    assert len(stale(project)) == 1
    project.git("checkout", "-q", "--orphan", "fresh")
    assert stale(project) == []
    project.commit()
    assert stale(project) == []


@pytest.mark.parametrize(
    ("flag", "sentence"),
    [
        ("--depth=1", "This clone is shallow, so --history saw no further back than"),
        ("--filter=blob:none", "This partial clone lacks earlier files"),
        ("--filter=tree:0", "This partial clone lacks earlier files"),
    ],
)
def test_an_incomplete_clone_says_so_and_fetches_nothing(project, tmp_path_factory, flag, sentence):
    commit = remove(project, "docs")
    project.write({"AGENTS.md": f"{TEXT}\nBe brief.\n"}).commit()
    project.git("config", "uploadpack.allowFilter", "true")
    clone = Repo(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "-q", flag, project.path.as_uri(), ".")
    objects = clone.git("count-objects", "-v")
    assert sentence in clone.run("check", "--history").out
    if flag == "--filter=blob:none":  # Its trees show which commit removed the path.
        assert stale(clone) == [("reference-missing", "warning", 3, commit)]
    else:
        assert stale(clone) == [("reference-unproven", "note", 3, None)]
    assert clone.git("count-objects", "-v") == objects


def test_it_needs_git(tmp_path):
    run = Repo(tmp_path).write({"AGENTS.md": TEXT}).run("check", "--history")
    assert run.code == 2
    assert "--history needs a Git repository" in run.err


def test_the_number_of_git_processes_does_not_grow_with_the_names(repo, monkeypatch):
    started = []
    real = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or real(*a, **k))
    counts = []
    for size in (1, 30):
        files = {f"{size}/m{n}.py": f"def f_{size}_{n}(): ...\n" for n in range(size)}
        text = "".join(f"- `{size}/m{n}.py` has `f_{size}_{n}`\n" for n in range(size))
        repo.write(files | {"AGENTS.md": text}).commit()
        remove(repo, str(size))
        started.clear()
        assert len(stale(repo)) == 2 * size
        counts.append(len(started))
    assert counts[0] == counts[1]


def test_init_looks_back_once(project):
    flags = ("init", "--dry-run", "--no-workflow", "--no-pre-commit")
    assert "Git's history shows no stale line." in project.run(*flags).out
    remove(project, "docs")
    assert "Git's history shows 1 stale line (AGENTS.md:3)" in project.run(*flags).out


def test_a_line_that_was_moved_and_then_corrected_keeps_its_age(repo):
    line = "Read the docs: GUIDE.md, {}\n"
    repo.write({"GUIDE.md": "# Guide\n", "CLAUDE.md": line.format("A.md")}).commit()
    repo.write({"docs/GUIDE.md": "# Guide\n"})
    commit = remove(repo, "GUIDE.md")
    repo.write({"CLAUDE.md": "Hello.\n", "AGENTS.md": line.format("A.md")}).commit()
    repo.write({"AGENTS.md": line.format("B.md")}).commit()
    assert stale(repo, "--select", "reference-missing") == [
        ("reference-missing", "warning", 1, commit)
    ]


def test_a_pattern_of_go_packages(repo):
    repo.write(CODE | {"AGENTS.md": "```sh\ngo test ./docs/...\n```\n"}).commit()
    commit = remove(repo, "docs")
    assert stale(repo) == [("reference-missing", "warning", 2, commit)]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("- **Language**: Go 1.24+", 1),
        ("Go 1.24+ has `os.Root`.", 0),
        ("Use `os.Root` (Go 1.24+)", 0),
        ("We left Go 1.24", 0),
        ("- **Stack**: Go 1.24 (backend), Vue 3", 1),
        ("- **Language**: Go 1.26", 0),
    ],
)
def test_a_minimum_that_was_out_of_date_when_it_was_written(project, text, count):
    commit = project.write({"go.mod": "go 1.25\n"}).commit()
    project.write({"AGENTS.md": f"{text}\n"}).commit()
    assert stale(project) == [("version-stale", "warning", 1, commit)] * count


def test_repeats_are_related_places(repo):
    text = "`old_helper()` in `src/routes.py`, [a](no.md), `make check`, Go 1.24\n"
    repo.write(CODE | {"AGENTS.md": f"{text}\nAlso {text}"}).commit()
    repo.write({"Makefile": "all:\n", "go.mod": "go 1.25\n"})
    commit = remove(repo, "src/routes.py")
    findings = repo.check("--history")["findings"]
    repeat = {"path": "AGENTS.md", "line": 3, "message": "names it too"}
    assert [(one["line"], one["related"]) for one in findings] == [(1, [repeat])] * 5
    (version,) = [one["message"] for one in findings if one["rule"] == "version-stale"]
    assert version.startswith(f"commit {commit[:7]}")
    assert version.endswith("replaced go 1.24 in go.mod, which now has 1.25")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- **Language**: Go 1.20+", [("version-stale", "warning", 1, None)]),
        ("It needs more than Go 1.20", []),
        (f"{'The build is slow. ' * 20}It was timed with go@1.20.0.", []),
    ],
)
def test_a_version_that_no_manifest_ever_had(project, text, expected):
    project.write({"go.mod": "go 1.24\nrequire x.org/db/go v0.4.0\n", "AGENTS.md": text}).commit()
    assert stale(project) == expected


@pytest.mark.parametrize(
    "text",
    ["Add routes to `src/routes.py`.", "- `routes.py`: URLs", "```sh\npython src/routes.py\n```"],
)
def test_a_path_that_had_gone_before_its_line_was_written(project, text):
    commit = remove(project, "src/routes.py")
    project.write({"AGENTS.md": f"{text}\n"}).commit()
    assert stale(project) == [("reference-missing", "warning", 1 + ("\n" in text), commit)]


def test_a_sentence_may_name_a_lone_file_that_had_gone(project):
    commit = remove(project, "go.mod")
    project.write({"AGENTS.md": "Keep `go.mod` out of commits.\n"}).commit()
    assert stale(project) == [("reference-missing", "note", 1, commit)]


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("- `src/billing.py`: invoices", "note"),
        ("- `src/`: Node.js code", None),
        ("Invoices are in `src/billing.py`.", "note"),
        ("Name it well, e.g. `src/route.py`.", None),
        ("Invoices are in `lib/billing.py`.", None),
        ("Invoices are in `src/billing.csv`.", None),
        ("Create `src/route.py`.", None),
        ("- `src/main.{c,route.py}`: both halves", None),
        ("| `src/` | route/main code |", None),
        ("- `src/NNN_step.py`: a migration", None),
        ("Use `src/[id]-route.py`.", None),
        ("- `src/billing.py`: generated by the build", None),
    ],
)
def test_a_file_that_no_commit_has(project, text, severity):
    project.write({"AGENTS.md": f"- `src/main.py`: the start\n{text}\n"}).commit()
    assert stale(project) == [("reference-missing", severity, 2, None)] * bool(severity)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("AGENTS.md", "The design was based on `docs/flow.md`."),
        ("AGENTS.md", "The design was based on\n`docs/flow.md`, in part."),
        ("AGENTS.md", "Generated pages are in `docs/`."),
        ("AGENTS.md", "```sh\npandoc a.rst -o docs/flow.md\n```"),
        ("AGENTS.md", "```sh\nmkdir -p docs/\n```"),
        ("archive/v1/AGENTS.md", "Read `docs/flow.md`."),
        (".claude/skills/s/examples.md", "Read `docs/flow.md`."),
        (".claude/commands/c.md", "Report it so:\n```\nRead docs/flow.md\n```"),
    ],
)
def test_a_record_or_a_sample_is_a_note(repo, path, text):
    repo.write(CODE | {path: text, ".claude/skills/s/SKILL.md": skill("s")}).commit()
    remove(repo, "docs")
    assert [severity for _, severity, *_ in stale(repo, "--select", "reference-*")] == ["note"]


@pytest.mark.parametrize(("more", "severity"), [("", "note"), ("See `src/main.py`.", "warning")])
def test_a_broken_link_in_a_text_that_was_copied_in(project, more, severity):
    project.write({".claude/rules/r.md": f"Link so: [db](prisma/schema.prisma). {more}"}).commit()
    assert stale(project) == [("reference-missing", severity, 1, None)]


@pytest.mark.parametrize(
    ("reworded", "count"), [("- `old_helper()`: totals", 1), ("Stop calling `old_helper()`.", 0)]
)
def test_a_name_that_is_taken_along_into_a_new_line(repo, reworded, count):
    repo.write(CODE | {"AGENTS.md": "Call `old_helper()`.\n"}).commit()
    commit = remove(repo, "src/routes.py")
    repo.write({"AGENTS.md": f"{reworded}\n"}).commit()
    assert stale(repo) == [("name-missing", "warning", 1, commit)] * count


def test_a_later_patch_release_is_a_note(repo):
    repo.write({"go.mod": "go 1.24.1\n", "AGENTS.md": "Go 1.24.1\n"}).commit()
    commit = repo.write({"go.mod": "go 1.24.2\n"}).commit()
    assert stale(repo) == [("version-stale", "note", 1, commit)]


@pytest.mark.parametrize(("other", "count"), [("routes.py", 1), ("...", 0)])
def test_a_folder_that_only_a_drawn_tree_has_among_real_ones(project, other, count):
    tree = f"src/\n├── main.py\n├── billing/\n│   └── tax.py\n└── {other}"
    project.write({"AGENTS.md": f"See `src/main.py`.\n```\n{tree}\n```\n"}).commit()
    assert stale(project) == [("reference-missing", "note", 5, None)] * count


def test_a_librarys_version_that_was_old_from_the_start_is_a_note(project):
    files = {"package.json": '{"dependencies": {"vue": "3"}}', "AGENTS.md": "- Vue 2 から移行\n"}
    project.write(files).commit()
    assert stale(project) == [("version-stale", "note", 1, None)]


@pytest.mark.parametrize(("written", "count"), [("src/chat/ask.py", 1), ("chat/ask.py", 0)])
def test_only_a_long_path_is_followed_into_a_sample_project(project, written, count):
    project.write({"examples/ai/src/chat/ask.py": "", "AGENTS.md": f"Run `{written}`.\n"}).commit()
    commit = remove(project, "examples")
    assert stale(project) == [("reference-missing", "warning", 1, commit)] * count


def test_an_old_version_in_a_new_sentence_is_a_note(project):
    commit = project.write({"go.mod": "go 1.25\n"}).commit()
    project.write({"AGENTS.md": "This is a Go 1.24 service.\n"}).commit()
    assert stale(project) == [("version-stale", "note", 1, commit)]


@pytest.mark.parametrize(("more", "severity"), [("", "note"), ("See `src/main.py`.", "warning")])
def test_a_name_in_a_text_for_any_project(repo, more, severity):
    repo.write(CODE | {".claude/commands/c.md": f"Call `old_helper()`. {more}\n"}).commit()
    commit = remove(repo, "src/routes.py")
    assert stale(repo) == [("name-missing", severity, 1, commit)]


def test_an_installed_skill_is_its_authors_to_mend(repo):
    text = skill("s", body="Read `docs/flow.md` and [this](gone.md).\n")
    lock = '{"skills": {"s": {"sourceType": "github"}}}'
    repo.write(CODE | {".claude/skills/s/SKILL.md": text, "skills-lock.json": lock}).commit()
    remove(repo, "docs")
    assert [severity for _, severity, *_ in stale(repo, "--select", "reference-*")] == ["note"] * 2


@pytest.mark.parametrize(("name", "severity"), [("guide", "warning"), ("v2_plan", "note")])
def test_a_linked_plan_is_a_record(repo, name, severity):
    documents = {"AGENTS.md": f"Read [it](notes/{name}.md).\n", f"notes/{name}.md": TEXT}
    repo.write(CODE | documents).commit()
    remove(repo, "src/routes.py")
    assert [level for _, level, *_ in stale(repo, "--select", "reference-*")] == [severity]


@pytest.mark.parametrize("name", ["guide", "plan"])
def test_a_linked_document_is_summed_up_and_not_rewritten(repo, name):
    documents = {"AGENTS.md": f"Read [it](notes/{name}.md).\n", f"notes/{name}.md": TEXT}
    repo.write(CODE | documents).commit()
    repo.git("mv", "src/routes.py", "src/urls.py")
    repo.commit()
    assert "src/urls.py" not in repo.run("check", "--history", "--fix").out
    assert repo.read(f"notes/{name}.md") == TEXT
    assert "src/urls.py" in repo.run("check", "--history", "--all").out


def test_a_command_in_a_line_about_the_past_is_not_fixed(repo):
    text = "The old `npm run lint` was removed from CI.\n"
    repo.write({"AGENTS.md": text, "package.json": '{"scripts": {"lint": "eslint ."}}'}).commit()
    repo.write({"package.json": '{"scripts": {"check": "eslint ."}}'}).commit()
    repo.run("check", "--history", "--fix")
    assert repo.read("AGENTS.md") == text
    assert repo.findings("--history") == [("command-missing", "note", "AGENTS.md", 1)]


@pytest.mark.parametrize(("new", "is_shown"), [("docs/NOTES.md", False), ("docs/OLD.md", True)])
def test_a_name_that_still_finds_its_file_is_soft(project, new, is_shown):
    project.write({"NOTES.md": "Notes.\n", "AGENTS.md": "Read `NOTES.md`.\n"}).commit()
    project.git("mv", "NOTES.md", new)
    commit = project.commit()
    assert stale(project) == [("reference-missing", "warning", 1, commit)]
    assert ("warning[reference-missing]" in project.run("check", "--history").out) == is_shown
