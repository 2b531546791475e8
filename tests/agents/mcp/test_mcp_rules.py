import json

import pytest

from agents.mcp.helpers import FILES, LOCAL, config, config_of, record, recorded, tool
from support import needs_symlinks, words

URL = "https://mcp.invalid/mcp"
PLUGIN = '{"name": "demo"}'


def messages(repo, *flags):
    return [(f["rule"], f["line"], f["message"]) for f in repo.check(*flags)["findings"]]


def test_a_server_with_no_snapshot_makes_the_total_a_lower_bound(repo):
    repo.write(config_of("claude", demo=LOCAL))
    message = "MCP server `demo` has no snapshot, so the total for Claude is a lower bound"
    assert messages(repo) == [("mcp-unmeasured", 3, message)]
    assert repo.load()["unmeasured_servers"] == ["demo"]
    run = repo.run("check", "--strict")
    assert (run.code, "Claude at least 0" in run.out) == (0, True)


def test_one_server_in_five_spellings_is_one_finding_and_one_entry(repo):
    def entry(variable, script):
        return {"command": "node", "args": [script], "env": {"REGION": variable}}

    repo.write(
        config_of("claude", demo=entry("${REGION}", "./s.js") | {"type": "stdio"})
        | config_of("codex", demo={"command": "node", "args": ["s.js"], "env_vars": ["REGION"]})
        | config_of("gemini", demo=entry("$REGION", "s.js"))
        | config_of("cursor", demo=entry("${env:REGION}", "${workspaceFolder}/s.js"))
        | {".github/copilot-instructions.md": "Hello.\n"}
    )
    (finding,) = repo.check()["findings"]
    assert finding["agents"] == list(FILES)
    assert [finding["path"], *(r["path"] for r in finding["related"])] == list(FILES.values())[:4]
    record(repo, "demo", [tool("big", words(900), inputSchema={"title": words(11_000)})])
    assert recorded(repo) == [("demo", ["big"])]
    (finding,) = repo.check()["findings"]
    assert (finding["rule"], finding["agents"]) == ("mcp-budget", list(FILES))


def test_one_name_with_two_configs_is_two_servers(repo):
    repo.write(config_of("claude", demo=LOCAL) | config_of("cursor", demo={"url": URL}))
    assert len(repo.findings()) == 2
    record(repo, "demo", [tool("local")], "--agent", "claude")
    assert repo.findings() == [("mcp-unmeasured", "note", ".cursor/mcp.json", 3)]
    record(repo, "demo", [tool("remote")], "--agent", "cursor")
    assert recorded(repo) == [("demo", ["remote"]), ("demo", ["local"])]
    assert repo.findings() == []
    record(repo.write(config_of("cursor", demo=LOCAL)), "demo", [tool("both")])
    assert recorded(repo) == [("demo", ["both"])]


COMMAND = {"command": "a", "args": ["--token", "one"], "env": {"SET": "x", "API_KEY": "one"}}
REMOTE = {"type": "http", "url": f"{URL}?set=x&api_key=one", "headers": {"Authorization": "one"}}


@pytest.mark.parametrize(
    ("entry", "change", "is_stale"),
    [
        (COMMAND, {"command": "b"}, True),
        (COMMAND, {"args": ["--token", "one", "--all"]}, True),
        (COMMAND, {"env": {"SET": "y", "API_KEY": "one"}}, True),
        (COMMAND, {"env": {"API_KEY": "two", "SET": "x"}}, False),
        (COMMAND, {"args": ["--token", "two"]}, False),
        (COMMAND, {"timeout": 5, "alwaysLoad": True, "type": "stdio"}, False),
        (REMOTE, {"url": f"{URL}?set=y&api_key=one"}, True),
        (REMOTE, {"headers": {"Authorization": "one", "X-Toolsets": "all"}}, True),
        (REMOTE, {"url": f"{URL}?set=x&api_key=two"}, False),
        (REMOTE, {"headers": {"authorization": "Bearer ${LOGIN}"}}, False),
    ],
)
def test_what_makes_a_snapshot_stale(repo, entry, change, is_stale):
    record(repo.write(config_of("claude", demo=entry)), "demo", [tool("a")])
    repo.write(config_of("claude", demo=entry | change))
    assert repo.findings() == [("mcp-stale", "warning", ".mcp.json", 3)] * is_stale
    assert repo.startup() == [("mcp", ".mcp.json")]


def test_only_the_config_that_changed_is_stale(repo):
    repo.write(config_of("claude", demo=LOCAL) | config_of("cursor", demo=LOCAL))
    record(repo, "demo", [tool("a")])
    repo.write(config_of("cursor", demo={"command": "other"}))
    assert repo.findings() == [("mcp-stale", "warning", ".cursor/mcp.json", 3)]


def test_the_budget_names_the_heaviest_tools_and_the_filter(repo):
    repo.write(config_of("claude", demo=LOCAL))
    sizes = {"a": 1000, "b": 4000, "c": 3000, "d": 1920}
    tools = [tool(name, "", inputSchema={"": "x" * 4 * size}) for name, size in sizes.items()]
    tools[0]["description"] = "x" * 4 * 16
    record(repo, "demo", tools)
    assert messages(repo, "--tokenizer", "chars") == []
    record(repo, "demo", tools, instructions="x")
    (finding,) = repo.check("--tokenizer", "chars")["findings"]
    assert finding["message"] == (
        "MCP server `demo` is 10,001 tokens (chars), 1 over the warning level of 10,000; Claude "
        "loads 17 of them at startup; heaviest: b (4,016), c (3,016) and d (1,936)"
    )
    assert "`mcp__demo__b` to `permissions.deny`" in finding["help"]
    repo.write({".contextcap.yaml": "tokenizer: chars\nbudgets: {mcp_server: {fail: 10000}}"})
    assert repo.findings() == [("mcp-budget", "error", ".mcp.json", 3)]
    deny = json.dumps({"permissions": {"deny": ["mcp__demo__b"]}})
    assert repo.write({".claude/settings.json": deny}).findings() == []


@pytest.mark.parametrize(
    ("agent", "entry", "cause"),
    [
        ("claude", {"url": URL}, "it has a `url` but no `type`"),
        ("claude", {"type": "local", "command": "a"}, "its `type` is unknown"),
        ("claude", {"type": ["http"], "url": URL}, "its `type` is unknown"),
        ("claude", {"type": "http"}, "it has no `url`"),
        ("claude", {"type": "http", "url": "mcp.invalid"}, "its `url` is not a URL"),
        ("claude", {}, "it has no `command`"),
        ("claude", "npx demo", "its entry is not a mapping"),
        ("claude", {"command": ["a"]}, "its `command` is empty or not a string"),
        ("claude", {"command": "a", "args": "b c"}, "its `args` is not a list of strings"),
        ("claude", {"command": "a", "env": {"N": 1}}, "its `env` is not a mapping of strings"),
        ("claude", {"type": "streamable-http", "url": "${BASE}/mcp"}, None),
        ("codex", {"command": "a", "url": URL}, "it has both `command` and `url`"),
        ("codex", {"url": URL}, None),
        ("gemini", {"httpUrl": URL}, None),
        ("gemini", {"args": []}, "it has no `command`"),
        ("cursor", {"url": URL}, None),
        ("cursor", {"command": "a", "env": {"N": 1}}, None),
        ("copilot", {"type": "local", "command": "a"}, None),
    ],
)
def test_each_agent_judges_its_own_entries(repo, agent, entry, cause):
    repo.write(config_of(agent, good=LOCAL, demo=entry))
    found = [message for _, _, message in messages(repo, "--select", "mcp-invalid")]
    assert found == [f"{agent.title()} skips MCP server `demo`: {cause}"] * bool(cause)
    assert repo.load(agent)["unmeasured_servers"] == ["demo"] * (not cause) + ["good"]


@pytest.mark.parametrize(
    ("path", "text", "line", "cause"),
    [
        (".mcp.json", '{\n"mcpServers": {\n"a" 1}}', 3, "cannot be parsed: Missing a colon"),
        (".mcp.json", "[]", 1, "it does not hold a JSON object"),
        (".mcp.json", "\0\0\0\1\2", 1, "it is binary"),
        (".mcp.json", '{"mcpServers": []}', 1, "`mcpServers` is not a mapping"),
        (".mcp.json", json.dumps({"demo": LOCAL}), 1, "it has no `mcpServers`"),
        (".mcp.json", config({"workspace": LOCAL}), 3, "its name is reserved"),
        (".vscode/mcp.json", config({"a": LOCAL}), 1, "its servers are under `mcpServers`"),
        (".codex/config.toml", "[mcpServers.a]\ncommand='a'", 1, "are under `mcpServers`"),
        (".codex/config.toml", "[mcp_servers.a]\ncommand = a\n", 2, "it cannot be parsed"),
        (".codex/config.toml", "a = 1\n[mcp_servers]\n\na = {}\n", 4, "it has no `command`"),
        (".gemini/settings.json", '{"mcpServers": {', 1, "it cannot be parsed"),
    ],
)
def test_a_broken_config_is_one_finding(repo, path, text, line, cause):
    ((rule, found_line, message),) = messages(repo.write({path: text}))
    assert (rule, found_line) == ("mcp-invalid", line)
    assert cause in message


def test_a_file_that_two_agents_read(repo):
    repo.write({".github/copilot-instructions.md": "Hello.\n", ".mcp.json": "{"})
    assert [f["agents"] for f in repo.check()["findings"]] == [["claude", "copilot"]]
    findings = repo.write({".mcp.json": json.dumps({"demo": LOCAL})}).check()["findings"]
    assert [(f["rule"], f["agents"]) for f in findings] == [
        ("mcp-invalid", ["claude"]),
        ("mcp-unmeasured", ["copilot"]),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {".mcp.json": "{}"},
        {".mcp.json": ""},
        {".claude/settings.json": '{"disabledMcpjsonServers": ["a", "b"]}'}
        | config_of("claude", a=LOCAL, b={}),
        config_of("codex", a=LOCAL | {"enabled": False}, b={"enabled": False}),
        config_of("cursor", a=LOCAL | {"disabled": True}),
        {FILES["gemini"]: config({"a": LOCAL}, mcp={"excluded": ["a"]})},
        {FILES["gemini"]: config({"a": LOCAL}, mcp={"allowed": ["b"]})},
        {".contextcap.yaml": "exclude: [samples]", "samples/.mcp.json": "{"},
        {"p/.claude-plugin/plugin.json": PLUGIN, "p/sub/.mcp.json": "{"},
        {".claude-plugin/marketplace.json": '{"plugins": [{"source": "./p"}]}', "p/.mcp.json": "{"},
    ],
)
def test_what_is_left_alone(repo, files):
    assert repo.write(files).findings() == []
    assert repo.run("mcp", "snapshot").out.startswith("No MCP server is enabled")


@pytest.mark.parametrize("folder", ["", "p/"])
def test_a_plugins_broken_config_is_no_config_of_the_project(repo, folder):
    repo.write({f"{folder}.claude-plugin/plugin.json": PLUGIN, f"{folder}.mcp.json": "{"})
    assert repo.findings() == [("file-malformed", "warning", f"{folder}.mcp.json", 1)]
    assert repo.run("mcp", "snapshot").out.startswith("No MCP server is enabled")


def test_a_marketplace_and_a_plugin_keep_their_own_project_config(repo):
    repo.write({".claude-plugin/marketplace.json": '{"plugins": [{"source": "./p"}]}'})
    assert len(repo.write(config_of("claude", demo=LOCAL)).findings()) == 1
    repo.write({".claude-plugin/plugin.json": PLUGIN} | config_of("cursor", demo=LOCAL))
    assert repo.findings() == [("mcp-unmeasured", "note", ".cursor/mcp.json", 3)]


def test_a_plugin_under_the_marketplaces_root_has_no_config_of_the_project(repo):
    market = '{"metadata": {"pluginRoot": "./kits"}, "plugins": [{"name": "p", "source": "p"}]}'
    servers = config_of("claude", demo=LOCAL)[".mcp.json"]
    repo.write({".claude-plugin/marketplace.json": market, "kits/p/.mcp.json": servers})
    assert [load["directory"] for load in repo.check("--agent", "claude")["loads"]] == ["."]


@needs_symlinks
def test_a_linked_config_is_reported_at_the_real_file(repo):
    repo.write(config_of("claude", demo=LOCAL)).link(".cursor/mcp.json", "../.mcp.json")
    (finding,) = repo.check()["findings"]
    assert (finding["path"], finding["related"]) == (".mcp.json", [])
    assert finding["agents"] == ["claude", "cursor"]


def test_comments_and_trailing_commas(repo):
    text = """{
      // "demo": {
      "inputs": [{"demo": "}"}], /* {
      */ "servers": {
        "other": {"command": "a", "env": {"demo": "//"}},
        "demo": {"url": "https://mcp.invalid/*"},
      },
    }"""
    assert [line for *_, line in repo.write({".vscode/mcp.json": text}).findings()] == [5, 6]


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("growi", [".mcp.json"]),
        ("trigger.dev", [".cursor/mcp.json"]),
        ("vscode-copilot-chat", [".vscode/mcp.json"]),
        ("claude-plugins-official", []),
    ],
)
def test_the_corpus(corpus_to_read, name, paths):
    found = corpus_to_read(name).findings("--select", "mcp-*", "--tokenizer", "chars")
    assert found == [("mcp-unmeasured", "note", path, 3) for path in paths]
