"""A config that extends others."""

import sys

import pytest

from support import Repo, assert_valid, words

CONFIG = ".contextcap.yaml"
TIGHT = "budgets: {file: {warn: 10, fail: 20}}\n"


def settings(repo, *arguments):
    run = repo.run("config", "--format", "json", *arguments)
    assert run.code == 0, run.err
    assert_valid(run.json, "effective-config")
    return {one["key"]: (one["value"], one["origin"]) for one in run.json["settings"]}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of installed packages."""
    files = {
        "acme_policy/__init__.py": "raise SystemExit('imported')\n",
        "acme_policy/gate.yaml": "extends: parts/sizes.yaml\n",
        "acme_policy/parts/sizes.yaml": TIGHT,
        "acme_rules-1.dist-info/METADATA": "Name: acme-rules\nVersion: 1\n",
        "acme_rules-1.dist-info/RECORD": "acme_policy/gate.yaml\nacme_policy/parts/sizes.yaml\n",
    }
    folder = Repo(tmp_path / "site").write(files)
    monkeypatch.syspath_prepend(folder.path)
    return folder


def test_later_files_win_key_by_key_and_a_list_replaces(repo):
    repo.write(
        {
            CONFIG: "extends: [policy/a.yaml, policy/b.toml]\nrules: {line-length: off}\n",
            "policy/a.yaml": f"extends: ../root.yaml\n{TIGHT}exclude: [a]\n",
            "policy/b.toml": 'exclude = ["b"]\n[budgets.file]\nfail = 30\n',
            "root.yaml": "max_lines: 7\nrules: {line-count: note, line-length: error}\n",
        }
    )
    found = settings(repo)
    assert found["budgets.file.warn"] == (10, "policy/a.yaml")
    assert found["budgets.file.fail"] == (30, "policy/b.toml")
    assert found["budgets.on_demand.warn"] == (30, "default")
    assert found["exclude"] == (["b"], "policy/b.toml")
    assert found["rules.line-count"] == ("note", "root.yaml")
    assert found["rules.line-length"] == ("off", CONFIG)
    assert ["max_lines", "root.yaml", "7"] in map(str.split, repo.run("config").out.splitlines())
    assert repo.write({"CLAUDE.md": words(25)}).findings() == [
        ("file-budget", "warning", "CLAUDE.md", 1)
    ]


def test_a_file_that_two_extend_does_not_undo_the_first(repo):
    files = {"a.yaml": "extends: c.yaml\nmax_lines: 5\n", "b.yaml": "extends: c.yaml\n"}
    repo.write({CONFIG: "extends: [a.yaml, b.yaml]\n", "c.yaml": "max_lines: 9\n", **files})
    assert settings(repo)["max_lines"] == (5, "a.yaml")


@pytest.mark.parametrize("name", ["acme_policy", "acme-policy", "acme-rules"])
def test_a_package_is_read_and_never_imported(repo, site, name):
    repo.write({CONFIG: f"extends: package:{name}/gate.yaml\n"})
    assert settings(repo)["budgets.file.fail"] == (20, f"package:{name}/parts/sizes.yaml")
    assert "acme_policy" not in sys.modules


def test_the_cache_notices_a_changed_policy(repo, site):
    extends = "extends: [package:acme-policy/gate.yaml, own.yaml]\n"
    repo.write({CONFIG: extends, "own.yaml": "", "CLAUDE.md": words(25)})
    assert repo.run("check").code == 1
    site.write({"acme_policy/parts/sizes.yaml": TIGHT.replace("20", "90")})
    assert repo.run("check").code == 0
    assert repo.write({"own.yaml": TIGHT}).run("check").code == 1


def test_a_config_from_elsewhere_extends_its_neighbours(repo, tmp_path):
    central = Repo(tmp_path).write({"team/gate.yaml": "extends: ../all.yaml\n", "all.yaml": TIGHT})
    repo.write({"CLAUDE.md": words(25)})
    assert repo.run("check", "--config", "../team/gate.yaml").code == 1
    central.write({"all.yaml": ""})
    assert repo.run("check", "--config", "../team/gate.yaml").code == 0


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("gone.yaml", ".contextcap.yaml:2: `extends` names gone.yaml, which does not exist"),
        ("loop.yaml", "cycle: .contextcap.yaml -> loop.yaml -> .contextcap.yaml"),
        ("bad.yaml", "bad.yaml:1: unknown key `max_line`"),
        ("ignored.yaml", "is not tracked by Git"),
        ("pyproject.toml", "has no [tool.contextcap] table"),
        ("../site/acme_policy/gate.yaml", "leads outside the repository"),
        ("https://example.invalid/gate.yaml", "never uses the network"),
        ("package:acme-policy", "must have the form package:NAME/FILE"),
        ("package:acme-policy/../x.yaml", "leads outside the package"),
        ("package:acme-policy/gone.yaml", "is not among the files of the package acme-policy"),
        ("package:absent/gate.yaml", "needs the package absent, which is not installed"),
    ],
)
def test_what_cannot_be_extended_is_exit_2(repo, site, written, cause):
    repo.write(
        {
            CONFIG: f"max_lines: 5\nextends: {written}\n",
            "loop.yaml": f"extends: {CONFIG}\n",
            "bad.yaml": "max_line: 5\n",
            ".gitignore": "ignored.yaml\n",
            "ignored.yaml": "",
            "pyproject.toml": "[project]\n",
        }
    )
    run = repo.run("check")
    assert run.code == 2
    assert cause in run.err


def loosenings(repo):
    findings = repo.check("--base", "HEAD", "--select", "gate-loosened")["findings"]
    return [finding["message"].partition(": ")[2] for finding in findings]


def test_loosening_the_extended_file_is_seen(repo):
    repo.write({CONFIG: "extends: a.yaml\n", "a.yaml": "max_lines: 5\n"}).commit()
    assert loosenings(repo.write({"a.yaml": "max_lines: 6\n"})) == ["`max_lines` rises from 5 to 6"]


def test_dropping_a_package_that_is_no_longer_installed_is_seen(repo):
    repo.write({CONFIG: "extends: package:absent/gate.yaml\n"}).commit()
    expected = ["`extends` changes from package:absent/gate.yaml to nothing"]
    assert loosenings(repo.write({CONFIG: ""})) == expected


@pytest.mark.parametrize(
    "key", ["rules", "exclude", "agents", "overrides", "budgets", "limits", "mcp", "extends"]
)
def test_a_key_with_every_entry_commented_out_means_none(repo, key):
    plain = repo.write({"CLAUDE.md": "@gone/file.md\n"}).check()
    assert repo.write({CONFIG: f"{key}:\n  # - something\n"}).check() == plain


def test_that_holds_at_every_depth(repo):
    config = "budgets:\n  file:\noverrides:\n  - files:\n    rules:\n      # line-count: off\n"
    assert settings(repo.write({CONFIG: config}))["overrides"][0] == [{"files": [], "rules": {}}]
