"""The structure that readers of SARIF and JUnit rely on."""

from urllib.parse import unquote

import pytest
from junitparser import JUnitXml
from lxml import etree
from rfc3986_validator import validate_rfc3986

from support import needs_posix, skill

LEVELS = ("error", "warning", "note")


def sarif_run(repo, *arguments):
    """The log's only run, once the log has proved well formed."""
    log = repo.run("check", "--format", "sarif", *arguments).json
    assert log["version"] == "2.1.0"
    assert validate_rfc3986(log["$schema"], rule="URI")
    assert_no_null(log)
    (run,) = log["runs"]
    driver = run["tool"]["driver"]
    assert driver["name"] == "contextcap"

    rule_ids = [rule["id"] for rule in driver["rules"]]
    assert len(set(rule_ids)) == len(rule_ids)
    for rule in driver["rules"]:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]
    for result in run["results"]:
        assert rule_ids[result["ruleIndex"]] == result["ruleId"]
        assert_result_is_well_formed(result)
    for invocation in run.get("invocations", []):
        assert isinstance(invocation["executionSuccessful"], bool)
    return run


def assert_no_null(value):
    """SARIF leaves an absent property out."""
    assert value is not None
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            assert_no_null(child)


def assert_result_is_well_formed(result):
    assert result["level"] in LEVELS
    assert result["message"]["text"]
    assert all(isinstance(value, str) for value in result["partialFingerprints"].values())
    related = result.get("relatedLocations", [])
    assert all(related.count(location) == 1 for location in related)
    for location in result["locations"] + related:
        place = location["physicalLocation"]
        assert validate_rfc3986(place["artifactLocation"]["uri"], rule="URI_reference")
        assert all(number >= 1 for number in place["region"].values())


def path_of(result):
    return unquote(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])


def junit_suite(repo, *arguments):
    """The report's only suite, once its counts have proved to match its cases."""
    report = repo.run("check", "--format", "junit", *arguments).out.encode()
    root = etree.fromstring(report)
    assert root.tag == "testsuites"
    (element,) = root
    assert element.tag == "testsuite"
    assert element.get("name")
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    for attribute, path in counted.items():
        assert int(element.get(attribute)) == len(element.findall(path))
    assert int(element.get("skipped")) == len(element.findall("*/skipped"))

    (suite,) = JUnitXml.fromstring(report)
    names = [(case.classname, case.name) for case in suite]
    assert len(set(names)) == len(names)
    assert all(classname and name for classname, name in names)
    return suite


def test_sarif_has_a_result_for_each_finding(monorepo):
    results = sarif_run(monorepo)["results"]
    assert {result["level"] for result in results} == set(LEVELS)
    reported = [(result["ruleId"], result["level"], path_of(result)) for result in results]
    assert reported == [finding[:3] for finding in monorepo.findings()]


def test_sarif_for_an_empty_repository_has_an_empty_list(repo):
    assert sarif_run(repo)["results"] == []


def test_sarif_tells_new_from_old(repo):
    repo.write({"CLAUDE.md": "@docs/a.md\n"}).commit()
    repo.write({"CLAUDE.md": "@docs/a.md\n@docs/b.md\n"})
    results = sarif_run(repo, "--base", "HEAD")["results"]
    assert [result["baselineState"] for result in results] == ["unchanged", "new"]


@needs_posix
@pytest.mark.parametrize("folder", ["two words", "é%41#?", "<a>&{0}[x](y)", "##[error]\x1b\n::a"])
def test_any_file_name_stays_a_name(repo, folder):
    path = f".claude/skills/{folder}/SKILL.md"
    repo.write({path: skill("a"), ".contextcap.yaml": "budgets: {on_demand: {warn: 1}}\n"})
    (result,) = sarif_run(repo, "--select", "file-budget")["results"]
    assert path_of(result) == path
    assert "##[" not in repo.run("check", "--format", "sarif").out
    assert junit_suite(repo, "--select", "file-budget", "--strict").failures == 1


def test_sarif_keeps_the_worst_of_more_results_than_github_takes(repo):
    files = {"CLAUDE.md": "@docs/gone.md\n", ".contextcap.yaml": "max_line_length: 5\n"}
    for number in range(26):
        imports = [f"@~/notes/{number}-{line}.md\n" for line in range(1000)]
        files[f".claude/rules/{number}.md"] = "\n".join(imports)
    run = sarif_run(repo.write(files), "--select", "import-*", "--tokenizer", "chars")
    assert run["results"][0]["ruleId"] == "import-missing"
    assert len(run["results"]) <= 25_000
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert "Left out" in notice["message"]["text"]


def test_junit_fails_a_case_for_each_error(monorepo):
    failed = [case.classname for case in junit_suite(monorepo) if case.is_failure]
    errors = [rule for rule, severity, _, _ in monorepo.findings() if severity == "error"]
    assert "file-budget" in errors
    assert sorted(failed) == sorted(f"contextcap.{rule}" for rule in errors)


def test_junit_skips_a_suppressed_finding(repo):
    repo.write({"CLAUDE.md": "<!-- contextcap: ignore-file import-missing -->\n\n@docs/a.md\n"})
    (case,) = [case for case in junit_suite(repo) if case.is_skipped]
    assert case.name == "import-missing: CLAUDE.md: docs/a.md"
    assert case.result[0].message == "suppressed"
