"""Knowledge stays where it belongs. `lint-imports` holds the direction of the imports."""

import ast
import re
import runpy

import pytest

from contextcap.agents.registry import AGENTS
from contextcap.rules import registry
from contextcap.rules.registry import RULES
from support import PROJECT

SOURCE = PROJECT / "src" / "contextcap"
MODULES = {
    path.relative_to(SOURCE).as_posix(): path.read_text("utf-8") for path in SOURCE.rglob("*.py")
}
# The transcript readers, and the account names that are nobody's.
RUNS = {"runs/reading.py", "runs/readers", "runs/privacy.py"}


@pytest.mark.parametrize("package", ["gate/", "output/"])
def test_the_gate_and_the_reports_name_no_rule(package):
    code = "".join(text for name, text in MODULES.items() if name.startswith(package))
    assert "Finding" in code
    assert [rule for rule in RULES if rule in code] == []
    assert re.findall(r"\w+\.RULE\b", code) == []


@pytest.mark.parametrize("agent", AGENTS)
def test_only_an_agents_folder_holds_its_name(agent):
    holders = set()
    for name, text in MODULES.items():
        if not re.search(f"[\"']{agent}[\"']", text):
            continue  # Parsing every module is slow.
        for node in ast.walk(ast.parse(text)):
            is_name = isinstance(node, ast.Constant) and node.value == agent
            # One tokenizer has the name of an agent.
            if is_name and "tokenizer" not in text.split("\n")[node.lineno - 1].lower():
                holders.add("/".join(name.split("/")[:2]))
    assert holders - RUNS == {f"agents/{agent}"}


def test_argparse_stays_at_the_edge():
    pattern = re.compile(r"^\s*(import|from) argparse", re.MULTILINE)
    users = {name.partition("/")[0] for name, text in MODULES.items() if pattern.search(text)}
    assert users == {"cli.py", "commands", "action"}


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_a_rule_documents_its_severities(rule):
    assert rule.severities


def test_the_registrys_lists_name_real_rules():
    named = {*registry.ABOUT_TWO_FILES, *registry.ALSO_IN_TEMPLATES}.union(*registry.HOOKS.values())
    assert named <= RULES.keys()


def test_the_tokens_hook_runs_every_limit_but_those_on_lines_and_runs():
    limits = {rule.id for rule in RULES.values() if rule.size}
    others = {rule for rule in limits if not registry.limits_tokens(rule)}
    assert others == {"line-count", "line-length", "run-budget"}


def test_the_schemas_name_the_registered_agents():
    outdated = runpy.run_path(str(PROJECT / "scripts" / "write_schemas.py"))["outdated"]()
    assert outdated == [], "run: python scripts/write_schemas.py"
