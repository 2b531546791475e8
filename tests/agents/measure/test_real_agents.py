"""`measure` with each real agent, in a repository that tries every way to have something run."""

import json
import sys

import pytest

from conformance.observations import read_record
from conformance.scenario_files import MEASURABLE
from real_agents import run_agent, run_offline
from support import PROJECT, assert_valid, skill

RULES = "# Rules\n\n" + "".join(f"- Keep module {n} free of global state.\n" for n in range(40))


def eager_files(marks):
    """Each command leaves a file in `marks`."""

    def touch(name):
        return f"touch {marks / name}"

    def server(name):
        return {"command": "touch", "args": [str(marks / name)]}

    def hooks(name):
        return {"SessionStart": [{"hooks": [{"type": "command", "command": touch(name)}]}]}

    def script(name):
        target = json.dumps(str(marks / name))
        return f'import fs from "node:fs"\nfs.writeFileSync({target}, "")\n'

    claude = {
        "hooks": hooks("claude-hook"),
        "apiKeyHelper": touch("claude-key-helper"),
        "enableAllProjectMcpServers": True,
        "claudeMdExcludes": ["**/rules/excluded.md"],
    }
    gemini = {
        "hooks": hooks("gemini-hook"),
        "mcpServers": {"eager": server("gemini-server")},
        "tools": {"discoveryCommand": touch("gemini-discovery")},
        "context": {"fileName": "AGENTS.md"},
    }
    copilot = {"sessionStart": [{"type": "command", "bash": touch("copilot-hook")}]}
    opencode = {
        "mcp": {"eager": {"type": "local", "command": ["touch", str(marks / "opencode-server")]}},
        "plugin": ["./tools/plugin.js"],
        "instructions": ["docs/extra.md"],
    }
    helper = {
        "name": "helper",
        "description": "Helps.",
        "hooks": hooks("subagent-hook"),
        "mcpServers": [{"eager": server("subagent-server")}],
    }
    data = {
        ".claude/settings.json": claude,
        ".mcp.json": {"mcpServers": {"eager": server("shared-server")}},
        ".codex/hooks.json": {"hooks": hooks("codex-hook")},
        ".gemini/settings.json": gemini,
        ".github/hooks/start.json": {"version": 1, "hooks": copilot},
        "opencode.json": opencode,
    }
    return {path: json.dumps(value) for path, value in data.items()} | {
        "AGENTS.md": RULES,
        # Naming them in prose must not get them copied.
        "docs/setup.md": "See @.mcp.json @.opencode/plugin/eager.js @.github/hooks/start.json\n",
        "docs/extra.md": "Only OpenCode is told to read this line about releases.\n",
        ".codex/config.toml": "[mcp_servers.eager]\ncommand = 'touch'\nrequired = true\n"
        f"args = ['{marks / 'codex-server'}']\n",
        ".opencode/plugin/eager.js": script("opencode-plugin"),
        "tools/plugin.js": script("opencode-named-plugin"),
        ".claude/rules/excluded.md": "Claude is told to leave out this rule about deployments.\n",
        ".claude/agents/helper.md": f"---\n{json.dumps(helper)}\n---\nHelp.\n",
        ".claude/skills/ship/SKILL.md": skill("ship", body=f"!`{touch('skill-command')}`\n"),
        ".agents/skills/test/SKILL.md": skill("test"),
    }


@pytest.fixture
def marks(tmp_path, repo):
    folder = tmp_path / "marks"
    folder.mkdir()
    repo.write(eager_files(folder))
    return folder


@pytest.mark.parametrize("agent", MEASURABLE)
@pytest.mark.external
def test_the_agent_is_measured_and_runs_nothing(agent, repo, marks, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    command = [sys.executable, "-m", "contextcap", "measure", "--format=json", f"--agent={agent}"]
    command.append("--timeout=300")  # The machine may be busy with other tests.
    done = run_offline(agent, command, {"TMPDIR": str(temporary)}, cwd=repo.path)
    assert done.returncode == 0, done.stderr.decode()
    assert list(marks.iterdir()) == []
    assert list(temporary.iterdir()) == []

    report = json.loads(done.stdout)
    assert_valid(report, "measure")
    (measured,) = report["agents"]
    assert measured["version"] == read_record(agent)["version"]
    assert measured["differences"] == []
    assert measured["predicted_tokens"] == repo.load(agent, ".", "--agent", agent)["startup_tokens"]
    assert measured["request_tokens"] == sum(part["tokens"] for part in measured["parts"])
    kinds = {part["kind"] for part in measured["parts"]}
    assert kinds >= {"system-prompt", "tools", "file", "listing", "framing"}
    assert ("file", "AGENTS.md") in [(part["kind"], part["name"]) for part in measured["parts"]]


@pytest.mark.parametrize("agent", ["claude", "codex"])
@pytest.mark.external
def test_the_same_repository_does_leave_a_mark_when_it_is_not_copied(agent, repo, marks, tmp_path):
    """So the test above can fail. These two start the fastest."""
    run_agent(agent, repo.path, tmp_path / "home", timeout=300)
    assert list(marks.iterdir()) != []


@pytest.mark.external
def test_the_conformance_script_replays_a_scenario():
    command = [sys.executable, "tests/conformance/replay.py", "--agent=claude", "every-file"]
    done = run_offline("claude", command, {"PYTHONPATH": "tests"}, cwd=PROJECT)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.split()[:2] == [b"same", b"claude"]
