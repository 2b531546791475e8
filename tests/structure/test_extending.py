"""A new agent and a new rule each need one registry entry, and nothing else."""

import json

import pytest

from contextcap.agents.base import Agent
from contextcap.agents.registry import AGENTS
from contextcap.commands.report.recommendations import SAVINGS, Saving
from contextcap.config import Limit
from contextcap.rules.registry import RULES
from contextcap.rules.rule import ERROR, Finding, Rule
from contextcap.rules.size import Size
from support import words


class Heron(Agent):
    name = "heron"
    title = "Heron"
    own_files = ("HERON.md",)
    looks_for = "HERON.md"
    limits = {"files": Limit(9)}  # noqa: RUF012

    def directories(self):
        return self.finder.directories_with("HERON.md")

    def items_in(self, directory, launch):
        return self.instructions(directory, "HERON.md")

    def combine(self, items, launch):
        return items[: self.limit("files")]


def shouting(context):
    for path, document in context.survey.documents.items():
        if marks := document.text.count("!"):
            yield Finding(
                ERROR, path, 1, "this file shouts", "Calm down.", size=Size({"marks": marks})
            )


SHOUTING = Rule(
    id="text-shouts",
    summary="A file shouts.",
    default="error",
    documentation="Exclamation marks.\n",
    check=shouting,
)


def calming(survey, finding):
    return Saving("calm-down", finding.sizes["marks"], "Calm down.")


@pytest.fixture
def extended(repo, monkeypatch):
    monkeypatch.setitem(AGENTS, Heron.name, Heron)
    monkeypatch.setitem(RULES, SHOUTING.id, SHOUTING)
    return repo.write({"HERON.md": "Be brief!\n", "pkg/HERON.md": "Be kind.\n"})


def test_check_measures_the_agent_and_runs_the_rule(extended):
    assert extended.startup("heron", "pkg") == [
        ("instructions", "HERON.md"),
        ("instructions", "pkg/HERON.md"),
    ]
    assert extended.findings() == [("text-shouts", "error", "HERON.md", 1)]
    assert "Heron 3" in extended.run("check").out
    assert "heron" in extended.run("check", "--help").out


def test_sarif_carries_the_rules_documentation(extended):
    (run,) = extended.run("check", "--format", "sarif").json["runs"]
    rule = run["tool"]["driver"]["rules"][run["results"][0]["ruleIndex"]]
    assert rule["id"] == "text-shouts"
    assert "Exclamation marks." in rule["help"]["markdown"]


@pytest.mark.parametrize("format_name", ["text", "markdown", "html"])
def test_report_shows_both(extended, format_name, monkeypatch):
    monkeypatch.setitem(SAVINGS, SHOUTING.id, calming)
    report = extended.run("report", "--format", format_name, "--output", "out")
    assert report.code == 0
    assert "Heron" in extended.read("out")
    assert "Calm down" in extended.read("out")


def test_why_explains_what_the_agent_loads_and_skips(extended):
    extended.write({"CLAUDE.md": "Hello.\n"})
    assert "Heron" in extended.run("why", "HERON.md").out
    assert "Heron looks for HERON.md." in extended.run("why", "CLAUDE.md").out


def test_a_baseline_holds_ceilings_for_both(extended):
    extended.write({"HERON.md": f"{words(13_000)}!\n"}).run("baseline")
    entries = json.loads(extended.read(".contextcap-baseline.json"))["findings"]
    ceilings = {entry["rule"]: entry["ceilings"] for entry in entries if entry["path"] != "pkg"}
    assert ceilings["text-shouts"] == {"marks": 1}
    assert ceilings["startup-budget"] == {"heron": 13_001}
    assert extended.findings() == []
    extended.write({"HERON.md": f"{words(12_000)}!!\n"})
    assert extended.findings() == [("text-shouts", "error", "HERON.md", 1)]


def test_fit_shrinks_the_agents_file(extended):
    parts = [f"## Part {name}\n\n{words(900).replace('a', name)}\n\n" for name in "bcdefgh"]
    extended.write({"HERON.md": "# Notes\n\n" + "".join(parts)}).commit()
    assert extended.run("fit", "--budget", "3000", "--write").code == 0
    assert extended.load("heron")["startup_tokens"] <= 3000


def test_the_config_knows_both(extended):
    config = "agents: [heron]\nrules: {text-shouts: note}\nlimits: {heron: {files: 1}}\n"
    extended.write({".contextcap.yaml": config})
    assert extended.findings() == [("text-shouts", "note", "HERON.md", 1)]
    assert extended.startup("heron", "pkg") == [("instructions", "HERON.md")]
    extended.write({".contextcap.yaml": "limits: {heron: {file: 1}}\n"})
    assert "did you mean `files`?" in extended.run("check").err
    extended.write({".contextcap.yaml": "rules: {text-shout: note}\n"})
    assert "did you mean `text-shouts`?" in extended.run("check").err


def test_lowering_the_rule_or_raising_the_limit_loosens_the_gate(extended):
    extended.commit()
    extended.write({".contextcap.yaml": "rules: {text-shouts: note}\nlimits: {heron: {files: 20}}"})
    findings = extended.check("--base", "HEAD", "--select", "gate-loosened")["findings"]
    assert {finding["message"].partition(": ")[2] for finding in findings} == {
        "`text-shouts` goes from error to note, which hides text-shouts in HERON.md",
        "`limits.heron.files` rises from 9 to 20",
    }
