"""With the `chars` tokenizer, a text of n characters is ceil(n / 4) tokens."""

import json

import pytest

from agents.mcp.helpers import FILES, LOCAL, SNAPSHOT, config, config_of, record, recorded, tool
from contextcap.agents.model import SERVER_INSTRUCTIONS
from contextcap.gate.surveys import open_survey
from contextcap.repo import locate
from support import words

TOOLS = [tool("read"), tool("write", "Writes a whole file to the disk.")]
UPFRONT = {"startup": {"write": 28, "read": 21}}
DEFERRED = {"startup": {"write": 5, "read": 4}, "on-demand": {"write": 23, "read": 17}}


def parts(repo, agent="claude", directory="."):
    survey = open_survey(locate(str(repo.path)).work_tree(), tokenizer="chars", agents=[agent])
    items = [item for item in survey.nearest_load(agent, directory).items if item.kind == "mcp"]
    assert all(item.tokens == sum(tokens for _, tokens in item.parts) for item in items)
    return {item.when: dict(item.parts) for item in items}


def given(repo, agent="claude", tools=TOOLS, instructions=None, **fields):
    repo.write(config_of(agent, demo=LOCAL | fields))
    record(repo, "demo", tools, instructions=instructions)
    return repo


def claude_settings(repo, **settings):
    return repo.write({".claude/settings.json": json.dumps(settings)})


def test_a_tool_costs_its_name_description_and_schema(repo):
    text = '{"name":"mcp__demo__read","description":"Does it.","input_schema":{"type":"object"}}'
    unseen = tool("read", title="Unseen " * 50, outputSchema={"type": "object"})
    assert parts(given(repo, tools=[unseen], alwaysLoad=True)) == {
        "startup": {"read": len(text) // 4}
    }


@pytest.mark.usefixtures("unframed")
def test_the_items_in_a_check(repo):
    load = given(repo, instructions="Be brief.").load("claude", ".", "--tokenizer", "chars")
    item = {"path": ".mcp.json", "kind": "mcp", "via": None, "name": "demo"}
    assert load["items"] == [
        item | {"when": "startup", "tokens": 12},
        item | {"when": "on-demand", "tokens": 40},
    ]
    assert load["startup_tokens"] == 12
    assert "unmeasured_servers" not in load
    assert parts(repo)["startup"][SERVER_INSTRUCTIONS] == 3


@pytest.mark.parametrize(
    ("agent", "choice", "defers"),
    [
        ("claude", "auto", True),
        ("codex", "auto", True),
        ("gemini", "auto", False),
        ("cursor", "auto", True),
        ("copilot", "auto", False),
        ("claude", "upfront", False),
        ("cursor", "upfront", False),
        ("gemini", "deferred", True),
    ],
)
def test_who_defers(repo, agent, choice, defers):
    given(repo, agent).write({".contextcap.yaml": f"mcp: {{schemas: {choice}}}\n"})
    assert ("on-demand" in parts(repo, agent)) == defers


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"ENABLE_TOOL_SEARCH": "false"}, UPFRONT),
        ({"ENABLE_TOOL_SEARCH": "true"}, DEFERRED),
        ({"ENABLE_TOOL_SEARCH": "auto"}, UPFRONT),
        ({"ENABLE_TOOL_SEARCH": "auto:5"}, UPFRONT),
        ({"ENABLE_TOOL_SEARCH": "auto:4.9"}, DEFERRED),
        ({"ANTHROPIC_BASE_URL": "https://gateway.invalid"}, UPFRONT),
        ({"ANTHROPIC_BASE_URL": "https://api.anthropic.com"}, DEFERRED),
        ({"ANTHROPIC_BASE_URL": "https://gateway.invalid", "ENABLE_TOOL_SEARCH": "1"}, DEFERRED),
    ],
)
def test_claudes_settings_choose(repo, variables, expected):
    claude_settings(given(repo), env=variables).write({".contextcap.yaml": "context_window: 1000"})
    assert parts(repo) == expected


def test_always_load(repo):
    assert parts(given(repo, alwaysLoad=True)) == UPFRONT
    given(repo, tools=[tool("read", _meta={"anthropic/alwaysLoad": True}), TOOLS[1]])
    assert parts(repo) == {"startup": {"read": 21, "write": 5}, "on-demand": {"write": 23}}


def test_copilot_sends_every_schema_and_no_instructions(repo):
    given(repo, "copilot", [tool(f"t{number}") for number in range(60)], "Be brief.")
    assert set(parts(repo, "copilot")["startup"]) == {f"t{number}" for number in range(60)}


def test_codex_sends_one_line_for_a_server(repo):
    given(repo, "codex", instructions=f"First.\n{'i' * 400}")
    assert parts(repo, "codex") == {
        "startup": {SERVER_INSTRUCTIONS: 5},
        "on-demand": UPFRONT["startup"],
    }


def test_what_only_vs_code_loads_is_on_demand_unless_the_config_chooses(repo):
    record(repo.write({".vscode/mcp.json": config({"demo": LOCAL}, "servers")}), "demo", TOOLS)
    assert parts(repo, "copilot") == {"on-demand": {"write": 26, "read": 20}}
    repo.write({".contextcap.yaml": "mcp: {schemas: upfront}"})
    assert parts(repo, "copilot") == {"startup": {"write": 26, "read": 20}}


def test_claude_cuts_descriptions_and_instructions(repo):
    given(repo, tools=[tool("read", "d" * 4000)], instructions="i" * 4000, alwaysLoad=True)
    assert parts(repo)["startup"] == {"read": 19 + 512, SERVER_INSTRUCTIONS: 512}
    claude_settings(repo, env={"CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": "3000"})
    assert parts(repo)["startup"][SERVER_INSTRUCTIONS] == 750
    repo.write({".contextcap.yaml": "limits: {claude: {mcp_description_characters: 400}}"})
    assert parts(repo)["startup"][SERVER_INSTRUCTIONS] == 100
    repo.write(config_of("gemini", demo=LOCAL))
    assert parts(repo, "gemini")["startup"] == {"read": 1019, SERVER_INSTRUCTIONS: 1000}


@pytest.mark.parametrize(
    ("agent", "fields", "kept"),
    [
        ("codex", {"enabled_tools": ["read"]}, {"read"}),
        ("codex", {"enabled_tools": []}, set()),
        ("codex", {"enabled_tools": ["read", "write"], "disabled_tools": ["read"]}, {"write"}),
        ("gemini", {"includeTools": ["read"]}, {"read"}),
        ("gemini", {"includeTools": ["read", "write"], "excludeTools": ["read"]}, {"write"}),
        ("copilot", {"tools": ["*"]}, {"read", "write"}),
        ("copilot", {"tools": ["write"]}, {"write"}),
        ("claude", {"excludeTools": ["read"], "disabled": True}, {"read", "write"}),
    ],
)
def test_a_filter_applies_without_a_new_snapshot(repo, agent, fields, kept):
    given(repo, agent).write(config_of(agent, demo=LOCAL | fields))
    assert set().union(*parts(repo, agent).values()) - {SERVER_INSTRUCTIONS} == kept
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("mcp__demo__read", {"write"}),
        ("mcp__demo", set()),
        ("mcp__demo__*", set()),
        ("mcp__demo__rea", {"read", "write"}),
        ("mcp__other", {"read", "write"}),
    ],
)
def test_claude_drops_denied_tools(repo, rule, kept):
    claude_settings(given(repo), permissions={"deny": [rule]})
    assert set(parts(repo)["startup"]) == kept


@pytest.mark.usefixtures("unframed")
def test_a_nested_config_adds_a_launch_directory_and_the_nearest_name_wins(repo):
    given(repo).write(
        {"app/.mcp.json": config({"demo": LOCAL, "web": LOCAL}), "lib/CLAUDE.md": "x"}
    )
    assert repo.startup() == [("mcp", ".mcp.json")]
    assert repo.startup("claude", "lib") == [
        ("instructions", "lib/CLAUDE.md"),
        ("mcp", ".mcp.json"),
    ]
    assert repo.load("claude", "app")["unmeasured_servers"] == ["demo", "web"]
    assert parts(repo, "claude", "app") == {}


def test_copilot_reads_claudes_file_first(repo):
    given(repo, "copilot").write(config_of("claude", demo=LOCAL))
    assert repo.startup("copilot") == [("mcp", ".mcp.json")]


def test_tools_count_against_the_startup_budget_and_as_growth(repo):
    given(repo, "gemini").write({".contextcap.yaml": "max_growth: 100\n"}).commit()
    record(repo, "demo", [tool("huge", words(26_000))])
    found = {(rule, severity, path) for rule, severity, path, _ in repo.findings("--base", "HEAD")}
    assert found == {
        ("startup-budget", "error", FILES["gemini"]),
        ("startup-growth", "error", FILES["gemini"]),
        ("mcp-budget", "warning", FILES["gemini"]),
    }


def test_a_check_imports_no_more_than_it_needs(repo):
    def imported():
        log = repo.spawn("check", "--tokenizer", "chars", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    repo.write({"CLAUDE.md": "Hello.\n"})
    ours = {name for name in imported() if name.startswith("contextcap.agents.mcp.")}
    assert ours == {"contextcap.agents.mcp.conventions", "contextcap.agents.mcp.servers"}
    given(repo).run("check")
    modules = imported()
    assert "contextcap.agents.mcp.config" in modules
    assert modules.isdisjoint({"mcp", "jsonschema"})


def test_a_login_that_is_also_in_a_tool_name_leaves_names_and_filters_alone(repo):
    arguments = [
        "postgresql://postgres:pw123456@localhost/db",
        "pg://admin:x@db",
    ]
    names = ["admin-drop", "postgres-query", "root-drop"]
    entry = {"command": "db", "args": arguments, "includeTools": ["postgres-query"]}
    record(
        repo.write(config_of("gemini", demo=entry)), "demo", [tool(n, "postgres") for n in names]
    )
    assert recorded(repo) == [("demo", names)]
    assert "***" not in repo.read(SNAPSHOT)
    assert repo.load("gemini")["startup_tokens"] > 0


def test_an_allowed_tool_still_counts_when_its_name_is_masked(repo):
    fields = {"env": {"DB_PASSWORD": "hazel"}, "includeTools": ["get_hazel"]}
    given(repo, "gemini", [tool("get_hazel"), tool("write")], **fields)
    assert "hazel" not in repo.read(SNAPSHOT)
    assert list(parts(repo, "gemini")["startup"]) == ["get_***"]
