"""The hooks, installed by the real hook managers, on real commits."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import PROJECT, Repo, Run, needs_posix, needs_symlinks, unavailable, words

pytestmark = pytest.mark.external

HOOK_IDS = [
    hook["id"] for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text("utf-8"))
]
PASSAGE = " ".join(f"word{number}" for number in range(40))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """This project as a Git repository, with caches in which each runner installs it once."""
    folder = tmp_path_factory.mktemp("hooks")
    copy = Repo.init(folder / "contextcap")
    for name in ("src", "hooks", "schemas"):
        shutil.copytree(
            PROJECT / name,
            copy.path / name,
            ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"),
        )
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, copy.path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRE_COMMIT_HOME", str(folder / "pre-commit"))
        patch.setenv("PREK_HOME", str(folder / "prek"))
        patch.setenv("PIP_COMPILE", "false")  # A hook imports few of the modules that it installs.
        patch.setenv("UV_NATIVE_TLS", "1")
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        yield {"repo": copy.path.as_posix(), "rev": copy.commit()}


def execute(repo, *command):
    done = subprocess.run(command, cwd=repo.path, capture_output=True, encoding="utf-8")
    return Run(done.returncode, done.stdout + done.stderr, "")


@pytest.fixture
def install(repo, source):
    def with_hooks(*hook_ids, files=None, args=(), runner="pre-commit", **settings):
        hooks = [{"id": hook_id, "args": list(args), **settings} for hook_id in hook_ids]
        repo.write({".pre-commit-config.yaml": json.dumps({"repos": [source | {"hooks": hooks}]})})
        repo.write(files or {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "Be brief.\n"}).commit()
        assert execute(repo, shutil.which(runner), "install").code == 0

    return with_hooks


def commit(repo, *options):
    before = repo.git("rev-parse", "HEAD")
    run = execute(repo, "git", "commit", "-m", "Change", *options)
    assert (repo.git("rev-parse", "HEAD") != before) == (run.code == 0)
    return run


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_all_six_pass_a_clean_commit_and_stop_a_deletion(repo, install, runner):
    install(*HOOK_IDS, runner=runner)
    repo.write({"main.py": ""}).git("add", ".")
    clean = commit(repo)
    assert (clean.code, clean.out.count("Passed. Startup tokens")) == (0, 6), clean.out
    repo.git("rm", "-q", "docs/a.md")
    stopped = commit(repo)
    assert (stopped.code, stopped.out.count("error[import-missing]")) == (1, 3)


FAULTS = {
    "error[skill-frontmatter]": {".claude/skills/s/SKILL.md": "1. Run `make test`.\n"},
    "error[line-count]": {"CLAUDE.md": "@docs/a.md\n@docs/gone.md\n" + "x\n" * 200},
    "error[import-missing]": {},
    "warning[duplicate-content]": {"docs/a.md": PASSAGE, ".claude/rules/a.md": PASSAGE},
    "error[file-budget]": {".claude/rules/big.md": "\n".join([words(400)] * 16)},
}


@pytest.mark.parametrize(
    ("hook_id", "code", "rules"),
    [
        ("contextcap", 1, ["line-count", "import-missing", "duplicate-content", "file-budget"]),
        (
            "contextcap-compliance",
            1,
            ["skill-frontmatter", "line-count", "import-missing", "duplicate-content"],
        ),
        ("contextcap-line-length", 1, ["line-count"]),
        ("contextcap-imports", 1, ["import-missing"]),
        ("contextcap-duplicates", 0, ["duplicate-content"]),
        ("contextcap-tokens", 1, ["file-budget"]),
    ],
)
def test_each_hook_stops_or_warns_on_its_own_faults(repo, install, hook_id, code, rules):
    install(hook_id)
    for files in FAULTS.values():
        repo.write(files).git("add", ".")
    run = commit(repo)
    assert run.code == code
    assert [label.partition("[")[2][:-1] for label in FAULTS if label in run.out] == rules


def test_only_the_staged_half_of_a_file_is_judged(repo, install):
    install("contextcap")
    repo.write({"CLAUDE.md": "@docs/a.md\nStaged.\n"}).git("add", ".")
    repo.write({"CLAUDE.md": "@gone.md\n"})
    assert commit(repo).code == 0
    repo.git("add", ".")
    repo.write({"CLAUDE.md": "Fixed, but not staged.\n"})
    assert "gone.md does not exist" in commit(repo).out


def test_a_target_that_was_never_added_stops_the_commit(repo, install):
    install("contextcap")
    repo.write({"CLAUDE.md": "@new.md\n", "new.md": "x"}).git("add", "CLAUDE.md")
    run = commit(repo)
    assert (run.code, "Stage it with `git add`." in run.out) == (1, True)


def test_commit_all_is_judged_by_its_own_index(repo, install):
    install("contextcap", args=["--staged"])
    (repo.path / "docs/a.md").unlink()
    assert "docs/a.md does not exist" in commit(repo, "-a").out
    assert commit(repo.write({"CLAUDE.md": "No import.\n"}), "-a").code == 0


@needs_symlinks
def test_a_commit_that_only_adds_a_symlink(repo, install):
    install("contextcap-imports", files={"main.py": ""})
    repo.link("CLAUDE.md", "GONE.md").git("add", ".")
    run = commit(repo)
    assert (run.code, "error[link-broken]" in run.out) == (1, True)


def test_a_linked_worktree(repo, install, tmp_path):
    install("contextcap")
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    assert commit(linked.write({"docs/a.md": "Edited.\n"}), "-a").code == 0
    linked.git("rm", "-q", "docs/a.md")
    assert commit(linked).code == 1


def test_many_small_rules_give_one_finding_with_the_full_total(repo, install):
    install("contextcap-tokens", files={f".claude/rules/{n}.md": words(700) for n in range(40)})
    run = execute(repo, shutil.which("pre-commit"), "run", "--all-files")
    assert (run.code, run.out.count("error[startup-budget]")) == (1, 1)
    total = repo.load()["startup_tokens"]
    assert total > 28_000
    assert f"Claude starts with {total:,} tokens" in run.out


def test_warnings_are_shown_for_staged_files_and_counted_for_the_rest(repo, install):
    install("contextcap", files={f"{name}/CLAUDE.md": "x\n" * 300 for name in "abc"})
    run = commit(repo.write({"a/CLAUDE.md": "y\n" * 300}), "-a")
    assert (run.code, run.out.count("warning[line-count]")) == (0, 1)
    assert "2 warnings about files that are not staged" in run.out
    everything = execute(repo, shutil.which("pre-commit"), "run", "--all-files")
    assert "3 soft findings (3 line-count)" in everything.out


def test_a_policy_package_governs_the_hook(repo, install, tmp_path):
    package = Repo(tmp_path / "policy").write(
        {
            "pyproject.toml": '[project]\nname = "acme-policy"\nversion = "1"\n'
            '[tool.setuptools.package-data]\nacme_policy = ["*.yaml"]\n',
            "acme_policy/__init__.py": "raise SystemExit('imported')\n",
            "acme_policy/gate.yaml": "budgets: {file: {warn: 50, fail: 100}}\n",
        }
    )
    files = {
        "CLAUDE.md": "Be brief.\n",
        ".contextcap.yaml": "extends: package:acme-policy/gate.yaml",
    }
    install("contextcap", files=files, additional_dependencies=[package.path.as_posix()])
    repo.write({"CLAUDE.md": words(101)}).git("add", ".")
    stopped = commit(repo)
    assert stopped.code == 1
    assert "1 over the limit of 100" in stopped.out
    repo.write({"CLAUDE.md": words(100)}).git("add", ".")
    assert commit(repo).code == 0


def test_removing_a_named_file_stops_the_commit_and_a_move_is_fixed(repo, install):
    files = {"CLAUDE.md": "Read `a/one.py`.\n\nRun a/two.py.\n"}
    files |= {f"a/{name}.py": name for name in ("one", "two", "three")}
    install("contextcap", files=files, args=["--fix"])
    repo.git("rm", "-q", "a/three.py")
    assert commit(repo).code == 0
    repo.git("mv", "a/one.py", "a/first.py")
    assert commit(repo).code == 1
    assert repo.read("CLAUDE.md") == "Read `a/first.py`.\n\nRun a/two.py.\n"
    assert commit(repo, "-a").code == 0
    repo.git("checkout", "-q", "-b", "topic")
    repo.git("rm", "-q", "a/two.py")
    stopped = commit(repo)
    assert (stopped.code, stopped.out.count("error[reference-removed]")) == (1, 1)

    assert commit(repo, "--no-verify").code == 0
    repo.git("checkout", "-q", "main")
    execute(repo, shutil.which("pre-commit"), "install", "--hook-type", "pre-merge-commit")
    merged = execute(repo, "git", "merge", "--no-ff", "--no-edit", "topic")
    assert (merged.code, "Passed" in merged.out) == (0, True), merged.out


HUSKY = PROJECT / ".venv-husky" / "node_modules"
NODE = PROJECT / ".venv-node" / "bin"  # Where .ci/run puts npx on a machine that has none.
OWN_HOOK = "touch .git/own-hook-ran"
OWN_ENTRY = f'{{id = "own", name = "own", entry = "{OWN_HOOK}", language = "system"}}'
# What a team has before `init`. Each has a hook of its own, which must go on running.
TEAMS = {
    "pre-commit": {
        ".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  - {OWN_ENTRY}\n".replace(
            " =", ":"
        )
    },
    "prek": {"prek.toml": f'[[repos]]\nrepo = "local"\nhooks = [{OWN_ENTRY}]\n'},
    "Husky": {".husky/pre-commit": f"{OWN_HOOK}\nexit 0\n", "package.json": "{}"},
    "lefthook": {"lefthook.yml": f"pre-commit:\n  jobs:\n    - run: {OWN_HOOK}\n"},
    "Git": {
        "tools/hooks/pre-commit": f"#!/bin/sh\n{OWN_HOOK}\nexit 0\n",
        "Makefile": "setup:\n\tgit config core.hooksPath tools/hooks\n",
    },
}
CONTEXT = {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "Be brief.\n", "docs/b.md": "Be kind.\n"}


def adopt(repo, source, manager):
    """`init`, and then the commands that it says are left."""
    repo.write(TEAMS[manager] | CONTEXT | {".gitignore": "node_modules\n"}).commit()
    init = ("init", "--no-workflow", "--repo", source["repo"], "--rev", source["rev"])
    first = repo.run(*init).out
    assert "The gate is not on yet" in first
    for command in re.findall(r"(?m)^    (.+)", first.partition("Left to run")[2]):
        done = execute(repo, "sh", "-c", command)
        assert done.code == 0, done.out
    assert repo.run(*init).out.endswith(f"on: {manager} will check the next commit, or merge.\n")
    repo.git("add", "-A")


@needs_posix
@pytest.mark.parametrize("manager", TEAMS)
def test_after_init_each_manager_checks_what_is_committed(repo, source, manager, monkeypatch):
    if manager == "Husky":
        if not HUSKY.is_dir():
            unavailable("Husky is missing: run `npm install --prefix .venv-husky husky`")
        repo.link("node_modules", HUSKY)
        monkeypatch.setenv("npm_config_offline", "true")
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{NODE}")
    adopt(repo, source, manager)
    adopted = commit(repo)
    assert (adopted.code, "Passed. Startup" in adopted.out) == (0, True), adopted.out
    assert (repo.path / ".git/own-hook-ran").exists()

    # An unstaged repair does not save a broken commit.
    repo.write({"CLAUDE.md": "@docs/gone.md\n"}).git("add", "-A")
    stopped = commit(repo.write({"CLAUDE.md": "@docs/a.md\n"}))
    assert (stopped.code, "import-missing" in stopped.out) == (1, True), stopped.out

    # An unstaged fault does not stop a clean one.
    repo.write({"CLAUDE.md": "@docs/a.md\nMore.\n"}).git("add", "-A")
    assert commit(repo.write({"CLAUDE.md": "@docs/gone.md\n"})).code == 0
    repo.git("restore", ".")

    repo.git("rm", "-q", "docs/a.md")
    assert "import-missing" in commit(repo).out
    repo.git("reset", "-q", "--hard")

    # Each branch is sound, and their merge is not.
    repo.git("switch", "-qc", "topic")
    repo.git("rm", "-q", "docs/b.md")
    repo.git("commit", "-qnm", "Remove")
    repo.git("switch", "-q", "main")
    repo.write({"CLAUDE.md": "@docs/b.md\n"}).git("commit", "-qnam", "Import")
    merged = execute(repo, "git", "merge", "--no-edit", "topic")
    assert (merged.code, "import-missing" in merged.out) == (1, True), merged.out
    repo.git("merge", "--abort")
    repo.write({"CLAUDE.md": "@docs/a.md\n"}).git("commit", "-qnam", "Import another")
    merged = execute(repo, "git", "merge", "--no-edit", "topic")
    assert (merged.code, "Passed. Startup" in merged.out) == (0, True), merged.out


@needs_posix
def test_without_the_pinned_version_the_hook_uses_uvx_or_says_what_to_install(
    repo, source, tmp_path, monkeypatch
):
    adopt(repo, source, "Git")
    programs = Repo(tmp_path / "bin").write({"contextcap": "#!/bin/sh\necho contextcap 0.0.1\n"})
    (programs.path / "contextcap").chmod(0o755)
    uvx, uv = shutil.which("uvx"), shutil.which("uv")
    system = [os.path.dirname(shutil.which("git")), os.defpath]
    monkeypatch.setenv("PATH", os.pathsep.join([str(programs.path), *system]))
    refused = commit(repo)
    requirement = f"contextcap @ git+file://localhost{source['repo']}@{source['rev']}"
    assert (refused.code, f"pipx install --force '{requirement}'" in refused.out) == (1, True)

    programs.link("uvx", uvx).link("uv", uv).link("python3", os.path.realpath(sys.executable))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    passed = commit(repo)
    assert (passed.code, "Passed. Startup" in passed.out) == (0, True), passed.out
    repo.git("rm", "-q", "docs/a.md")
    assert "import-missing" in commit(repo).out
