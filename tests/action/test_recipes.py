"""The recipes in docs/ci.md, taken from the page itself."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

from support import PROJECT, needs_posix, words

PAGE = (PROJECT / "docs/ci.md").read_text("utf-8")
ACTION = yaml.safe_load((PROJECT / "action.yml").read_bytes())
WORKFLOW, PERMISSIONS, INPUTS, GITLAB = re.findall(r"(?s)```yaml\n(.*?)```", PAGE)
PROGRAMS = Path(sys.executable).parent


@pytest.fixture
def clone(hub):
    """A full clone of a change that adds 20 tokens, where 10 are allowed."""
    hub.write({".contextcap.yaml": "max_growth: 10\n"}).commit()
    return hub.checkout(hub.branch({"docs/api.md": words(30)}), "--no-tags")


def shell(script, clone, **variables):
    environment = os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"} | variables
    return subprocess.run(["sh", "-ec", script], cwd=clone.path, env=environment).returncode


def assert_valid(schema, text, tmp_path):
    (tmp_path / "recipe.yml").write_text(text)
    checker = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema]
    subprocess.run([*checker, tmp_path / "recipe.yml"], check=True)


def test_the_github_recipe_runs_the_copy_that_it_checks_out(tmp_path):
    assert_valid("vendor.github-workflows", WORKFLOW, tmp_path)
    *_, checkout, action = yaml.safe_load(WORKFLOW)["jobs"]["context"]["steps"]
    assert action["uses"] == f"./{checkout['with']['path']}"


def test_that_copy_is_not_checked_with_the_repository(repo):
    path = yaml.safe_load(WORKFLOW)["jobs"]["context"]["steps"][1]["with"]["path"]
    repo.write({"CLAUDE.md": "Be brief.\n"}).commit()
    repo.write({f"{path}/CLAUDE.md": "@gone.md\n"})
    repo.git("init", "--quiet", path)
    assert repo.findings() == []


def test_the_recipe_for_comments_is_valid_and_uses_real_inputs(tmp_path):
    workflow = WORKFLOW.replace("permissions:\n  contents: read\n", PERMISSIONS)
    workflow += textwrap.indent(INPUTS, " " * 8)
    assert_valid("vendor.github-workflows", workflow, tmp_path)
    step = yaml.safe_load(workflow)["jobs"]["context"]["steps"][-1]
    assert step["with"].keys() <= ACTION["inputs"].keys()


@pytest.mark.parametrize("section", ["inputs", "outputs"])
def test_the_page_lists_what_the_action_has(section):
    table = PAGE.partition(f"### {section.title()}\n")[2].partition("###")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", table))
    assert set(re.findall("`(.*?)`", first_cells)) == set(ACTION[section])


@needs_posix
def test_the_gitlab_recipe(clone, hub, tmp_path):
    assert_valid("vendor.gitlab-ci", GITLAB, tmp_path)
    job = yaml.safe_load(GITLAB)["contextcap"]
    script, reports = "\n".join(job["script"]), job["artifacts"]["reports"]
    assert shell(script, clone) == 0
    assert shell(script, clone, CI_MERGE_REQUEST_DIFF_BASE_SHA=hub.git("rev-parse", "main")) == 1
    (entry,) = json.loads(clone.read(reports["codequality"]))
    assert entry["check_name"] == "startup-growth"
    assert JUnitXml.fromfile(str(clone.path / reports["junit"])).failures == 1


@needs_posix
def test_the_jenkins_recipe(clone, tmp_path):
    _, script = re.findall(r"(?s)sh '''(.*?)'''", PAGE)
    (tmp_path / "contextcap").symlink_to(PROGRAMS.parent)
    assert shell(script, clone, WORKSPACE_TMP=str(tmp_path)) == 0
    assert shell(script, clone, WORKSPACE_TMP=str(tmp_path), CHANGE_TARGET="main") == 1
    assert JUnitXml.fromfile(str(clone.path / "contextcap.xml")).failures == 1
