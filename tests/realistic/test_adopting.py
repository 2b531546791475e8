import os
import subprocess
import sys
import sysconfig

import pytest

# What `init` writes for a hook depends on how this copy was installed, and may need the network.
INSTALLED_HOOK = """\
repos:
  - repo: local
    hooks:
      - id: contextcap
        name: contextcap
        entry: contextcap-hook
        language: system
        always_run: true
        pass_filenames: false
"""


@pytest.fixture(autouse=True)
def installed_programs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))


def commit_through_hook(repo):
    repo.git("add", "-A")
    command = ["git", "commit", "-m", "Change"]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=False)


def test_an_oversized_repository_adopts_the_gate_and_may_only_shrink(monorepo):
    assert monorepo.run("check").code == 1
    assert monorepo.run("init", "--no-pre-commit").code == 0
    monorepo.write({".pre-commit-config.yaml": INSTALLED_HOOK})
    install = [sys.executable, "-m", "pre_commit", "install"]
    subprocess.run(install, cwd=monorepo.path, capture_output=True, check=True)
    assert commit_through_hook(monorepo).returncode == 0

    original = monorepo.read("AGENTS.md")
    refused = commit_through_hook(
        monorepo.write({"AGENTS.md": original + "\nAnswer in English.\n" * 100})
    )
    assert refused.returncode == 1
    assert "over the baseline's ceiling" in refused.stderr

    shorter = original.partition("## Service root65")[0]
    assert commit_through_hook(monorepo.write({"AGENTS.md": shorter})).returncode == 0

    assert monorepo.run("baseline", "--tighten").code == 0
    assert monorepo.run("check", "--strict").code == 0
    assert monorepo.write({"AGENTS.md": original}).run("check").code == 1
