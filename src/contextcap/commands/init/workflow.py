"""Writes the GitHub Actions workflow."""

import re

from contextcap.commands.init.files import Step, is_on_disk, read_existing, runs_gate
from contextcap.commands.init.origin import (
    USE_A_REPOSITORY,
    Origin,
    extras_for,
    installed_origin,
    path_inside,
)
from contextcap.commands.init.yaml_list import inline
from contextcap.config import Config
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile
from contextcap.repo import Location, Repository

WORKFLOW_FILE = ".github/workflows/contextcap.yml"
_SOURCE_VARIABLE = "CONTEXTCAP_SOURCE"
_OPENING = """\
name: contextcap

on:
  pull_request:
  merge_group:
  push:
    branches: {branches}

permissions:
  contents: read

jobs:
  contextcap:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
"""
# A push or a merge group can hold many commits, and the checkout keeps no token to fetch them with.
# HEAD^1 is the target branch in a pull request's merge commit, and missing in a first commit.
_PIP_STEPS = """\
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install contextcap
        env:
          {variable}: {source}
        run: python -m pip install "${{{variable}:?set it to a URL that pip can install}}"
      - name: Check the context that agents load
        env:
          PUSHED_ON: ${{{{ github.event_name == 'push' && github.event.before || '' }}}}
          QUEUED_ON: ${{{{ github.event.merge_group.base_sha }}}}
        run: |
          for base in "$PUSHED_ON" "$QUEUED_ON" HEAD^1 HEAD; do
            git cat-file -e "$base^{{commit}}" 2>/dev/null && break
          done
          contextcap check --base "$base" --output markdown="$GITHUB_STEP_SUMMARY"
"""


def workflow_step(location: Location, origin: Origin, config: Config) -> Step:
    path = WORKFLOW_FILE
    text = _workflow_for(origin, location, extras_for(config))
    before = read_existing(location, path)
    installed = installed_origin()
    # An earlier `init` may have written a workflow that installs from a path on this machine.
    is_replaceable = (
        not installed.is_shared
        and origin != installed
        and before == _workflow_for(installed, location, extras_for(config)).encode()
    )
    if not is_replaceable:
        if existing := _workflow_with_gate(location.work_tree()):
            return Step(existing, remarks=["already runs contextcap"])
        if is_on_disk(location, path):
            return Step(path, remarks=["already exists"])
    return Step(path, before, text.encode(), _runner_needs(origin, location), addition=text)


def _workflow_for(origin: Origin, location: Location, extras: str) -> str:
    """It uses the Action if the origin is on GitHub, and otherwise installs with pip."""
    opening = _OPENING.format(branches=inline([_default_branch(location)]))
    if origin.is_repository and not extras and (name := _on_github(origin.url)):
        return f"{opening}      - uses: {name}@{origin.revision}\n"
    if not origin.address:
        # Never by name: whoever registers it on an index would run code in every workflow.
        source = f"${{{{ vars.{_SOURCE_VARIABLE} }}}}"
    elif inside := path_inside(origin, location):
        source = inline(f"./{inside}{extras}")
    else:
        source = inline(origin.requirement(extras))
    return opening + _PIP_STEPS.format(variable=_SOURCE_VARIABLE, source=source)


def _runner_needs(origin: Origin, location: Location) -> list[str]:
    if not origin.address:
        return [
            "contextcap's installer did not record where it came from. Runners need the repository "
            f"variable {_SOURCE_VARIABLE}: a URL that pip can install. {USE_A_REPOSITORY}"
        ]
    if not origin.is_shared and not path_inside(origin, location):
        return [
            f"The workflow installs from {origin.address}, which GitHub's runners lack. "
            f"{USE_A_REPOSITORY} Or commit a wheel, and use `--package FILE`."
        ]
    if origin.was_redacted or origin.url.startswith("ssh:"):
        return [f"The workflow holds no credentials: give its runner access to {origin.address}."]
    return []


def _on_github(url: str) -> str | None:
    found = re.fullmatch(
        r"\w+://(?:[^/@]+@)?github\.com(?::\d+)?/([\w.-]+/[\w.-]+?)(\.git)?/?", url
    )
    return found[1] if found else None


def _default_branch(location: Location) -> str:
    git = location.require_git("a workflow")
    if remote := git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("refs/remotes/origin/")
    for usual in ("main", "master"):
        if git.ask("show-ref", usual):
            return usual
    return git.ask("branch", "--show-current") or "main"


def _workflow_with_gate(repository: Repository) -> str | None:
    """An existing workflow that runs the Action or the command."""
    for path in repository.children(".github/workflows"):
        if not path.endswith((".yml", ".yaml")):
            continue
        try:
            text = read_text(repository, path)
        except UnreadableFile:
            continue
        for line in text.split("\n"):
            code = line.partition("#")[0]
            action = code.partition("uses:")[2]
            if runs_gate(code) or "contextcap" in action.lower():
                return path
    return None
