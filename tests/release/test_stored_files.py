"""A release's config, baseline and MCP snapshot open whole, and mean the same."""

import json

import pytest

from contextcap.gate.baseline_file import COUNTING, read_baseline, to_json
from contextcap.gate.surveys import open_survey
from contextcap.repo import locate
from release.observing import (
    BASELINE,
    CONFIG,
    RULES_ABOUT_TOTALS,
    SNAPSHOT,
    config_without,
    findings,
    record_servers,
)
from support import words

# Totals may be corrected (docs/api.md), so their ceilings are tested with this much room.
ROOM = 2000
# Wrong results that were corrected since: CLAUDE.md imports this file, so its length is an error.
CORRECTED = {"line-count AGENTS.md": "error"}


def test_the_config_finds_and_hides_the_same(sample, surface):
    today = findings(sample.check("--base", "HEAD~1"))
    recorded = surface["config"]["finds"] | CORRECTED
    assert recorded.keys() <= today.keys()
    assert today.keys() & set(surface["config"]["hides"]) == set()
    # A warning may become a note, but what failed a build still fails it, and what passed passes.
    for name, severity in recorded.items():
        assert (today[name] == "error") == (severity == "error"), name


def test_no_config_key_is_ignored(sample, release, surface):
    def check():
        # This rule would notice a missing key even if the key had no effect.
        arguments = ("--base", "HEAD~1", "--ignore", "gate-loosened")
        return sample.run("check", "--format", "json", *arguments).out

    def report():
        return sample.run("report", "--format", "json").out

    def trace():
        return sample.run("trace", "logs/run.jsonl", "--format", "json").out

    complete = {output: output() for output in (check, report, trace)}
    ignored = []
    for key in surface["config"]["keys"]:
        sample.write({CONFIG: config_without(release, key)})
        if all(output() == text for output, text in complete.items()):
            ignored.append(key)
    assert ignored == []


@pytest.mark.parametrize(
    ("name", "source"), [(".contextcap.yml", "config.yaml"), ("pyproject.toml", "config.toml")]
)
def test_the_config_means_the_same_in_its_other_places(sample, release, name, source):
    def results():
        report = sample.check()
        return findings(report), report["loads"]

    expected = results()
    (sample.path / CONFIG).unlink()
    sample.write({name: (release / source).read_bytes()})
    assert results() == expected


def test_the_config_that_init_wrote_keeps_its_budgets(repo, release):
    repo.write({CONFIG: (release / "config-from-init.yaml").read_bytes()})
    for tokens, severities in [(3000, []), (3001, ["warning"]), (6001, ["error"])]:
        found = repo.write({"CLAUDE.md": words(tokens)}).findings("--select", "file-budget")
        assert [severity for _, severity, _, _ in found] == severities


@pytest.fixture
def baseline(release):
    return json.loads((release / "baseline.json").read_bytes())


def entries_about_files(baseline):
    return [entry for entry in baseline["findings"] if entry["rule"] not in RULES_ABOUT_TOTALS]


def name_of(entry):
    return f"{entry['rule']} {entry['path']}"


def test_the_baseline_covers_what_it_recorded(sample, release, baseline):
    recorded = {name_of(entry) for entry in entries_about_files(baseline)}
    sample.write({BASELINE: (release / "baseline.json").read_bytes()})
    assert recorded <= findings(sample.check("--no-baseline")).keys()

    still_reported = findings(sample.check())
    assert {still_reported[name] for name in recorded & still_reported.keys()} <= {"note"}


@pytest.mark.parametrize("unit", ["tokens", "lines", "characters", "bytes", "chars_tokens"])
def test_a_files_ceiling_holds_to_the_last_unit(sample, baseline, unit):
    lowered = set()
    for entry in entries_about_files(baseline):
        if unit in entry["ceilings"]:
            entry["ceilings"][unit] -= 1
            lowered.add(name_of(entry))
    assert lowered
    sample.write({BASELINE: json.dumps(baseline)})
    assert lowered <= findings(sample.check()).keys()


def test_an_agents_ceiling_holds(sample, baseline):
    for entry in baseline["findings"]:
        if entry["rule"] in RULES_ABOUT_TOTALS:
            entry["ceilings"] = {name: size + ROOM for name, size in entry["ceilings"].items()}
    sample.write({BASELINE: json.dumps(baseline)})
    selection = ("--select", ",".join(RULES_ABOUT_TOTALS))
    assert sample.findings(*selection) == []

    sample.write({"GEMINI.md": words(2 * ROOM)})
    (finding,) = sample.check(*selection, "--agent", "gemini")["findings"]
    assert (finding["rule"], finding["agents"]) == ("startup-budget", ["gemini"])


def test_a_total_past_its_ceiling_says_that_the_counts_were_corrected(sample, release, baseline):
    sample.write({BASELINE: (release / "baseline.json").read_bytes(), "GEMINI.md": words(ROOM)})
    findings = sample.check("--select", "startup-budget", "--agent", "gemini")["findings"]
    is_older = baseline.get("counting") != COUNTING
    assert ("counts were corrected" in findings[0]["message"]) == is_older
    assert ("`contextcap baseline`" in findings[0]["message"]) == is_older


def test_a_baseline_is_written_back_as_it_was_read(sample, release):
    stored = (release / "baseline.json").read_text("utf-8")
    library = open_survey(locate(str(sample.write({BASELINE: stored}).path)).work_tree()).library
    assert to_json(read_baseline(library)) == stored


def test_the_slack_that_init_wrote_holds(repo, release):
    config = (release / "config-from-init.yaml").read_text("utf-8")
    repo.write({CONFIG: config, "CLAUDE.md": words(10_000)}).run("baseline")
    allowed = 10_200 if "baseline_slack" in config else 10_000
    for tokens, count in [(allowed, 0), (allowed + 1, 1)]:
        repo.write({"CLAUDE.md": words(tokens)})
        assert len(repo.findings("--select", "file-budget")) == count


def test_tightening_the_baseline_loses_nothing_that_still_holds(sample, release, baseline):
    severities = findings(sample.check())
    sample.write({BASELINE: (release / "baseline.json").read_bytes()})
    assert sample.run("baseline", "--tighten").code == 0

    rewritten = json.loads(sample.read(BASELINE))["findings"]
    for entry in entries_about_files(baseline):
        if severities[name_of(entry)] != "note":
            assert any(entry.items() <= kept.items() for kept in rewritten), entry


def test_the_snapshot_prices_every_tool(sample):
    assert sample.findings("--select", "mcp-stale,mcp-invalid") == []
    load = sample.run("report", "--format", "json", "--agent", "claude").json["loads"][0]
    priced = {server["name"]: server["tools"] for server in load["mcp_servers"]}
    for server in json.loads(sample.read(SNAPSHOT))["servers"]:
        tokens = {tool["name"]: tool["startup_tokens"] for tool in priced[server["name"]]}
        for tool in server["tools"]:
            assert tokens[tool["name"]] > 0


def test_the_snapshot_notices_a_changed_server(sample):
    sample.write({".mcp.json": sample.read(".mcp.json").replace("--read-only", "--write")})
    assert [rule for rule, *_ in sample.findings("--select", "mcp-stale")] == ["mcp-stale"]


def test_recording_the_same_servers_again_loses_nothing(sample):
    recorded = json.loads(sample.read(SNAPSHOT))["servers"]
    record_servers(sample)
    rewritten = json.loads(sample.read(SNAPSHOT))["servers"]
    for before, after in zip(recorded, rewritten, strict=True):
        assert before.items() <= after.items()
