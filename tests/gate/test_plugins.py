"""What a published plugin costs those who install it, and how the gate holds that."""

import json
import sys

import pytest

from conformance.observations import modelled_agent
from contextcap.agents.measure.installation import installation
from contextcap.agents.measure.safe_copy import SafeCopy
from real_agents import run_offline
from support import assert_valid, needs_symlinks, skill, words

MARKETPLACE = ".claude-plugin/marketplace.json"
MANIFEST = "kit/.claude-plugin/plugin.json"
LIMITS = "budgets: {plugin: {warn: 100, fail: 300}}\n"


def marketplace(*entries):
    return json.dumps({"name": "shop", "plugins": entries}, indent=1)


def skills(folder, **sizes):
    return {f"{folder}/{name}/SKILL.md": skill(name, words(size)) for name, size in sizes.items()}


def kit(**sizes):
    return {MANIFEST: '{"name": "kit"}', **skills("kit/skills", **sizes)}


def plugins(repo, *arguments):
    return [(p["name"], p["path"], p["agent"]) for p in repo.check(*arguments)["plugins"]]


def listed(plugin):
    return [item["name"] for item in plugin["items"] if item["kind"].endswith("-listing")]


def test_a_plugin_costs_its_listings_and_is_no_part_of_the_loads(repo):
    repo.write(kit(lint=50) | {"CLAUDE.md": words(10), "kit/agents/check.md": skill("check")})
    result = repo.check()
    (plugin,) = result["plugins"]
    assert listed(plugin) == ["kit:lint", "kit:check"]
    at_startup = [item["tokens"] for item in plugin["items"] if item["when"] == "startup"]
    assert plugin["startup_tokens"] == sum(at_startup)
    assert plugin["listing_share"] == round(len(f"- kit:lint: {words(50)}\n") / 23_547, 4)
    assert {item["path"] for item in result["loads"][0]["items"]} == {"CLAUDE.md", "."}


def test_the_publishers_own_settings_do_not_reach_those_who_install(repo):
    alone = repo.write(kit(lint=50)).check()["plugins"]
    settings = json.dumps({"permissions": {"deny": ["Skill"]}, "language": "French"})
    repo.write({".claude/settings.json": settings, ".claude/settings.local.json": settings})
    assert repo.check()["plugins"] == alone


def test_each_agent_is_found_by_its_own_manifest_or_marketplace(repo):
    repo.write(kit(lint=5) | skills("bare/skills", ship=5))
    repo.write(
        {
            "kit/.codex-plugin/plugin.json": '{"name": "kit"}',
            "kit/gemini-extension.json": '{"name": "kit", "version": "1"}',
            ".github/plugin/marketplace.json": marketplace(
                {"name": "bare", "source": "./bare"},
                {"name": "far", "source": {"source": "github", "repo": "a/b"}},
            ),
            "dashboard/plugin.json": '{"name": "something-else"}',
            ".claude/skills/own/.claude-plugin/plugin.json": '{"name": "own"}',
        }
    )
    assert plugins(repo) == [
        ("kit", "kit", "claude"),
        ("kit", "kit", "codex"),
        ("kit", "kit", "gemini"),
        ("bare", "bare", "copilot"),
    ]
    assert plugins(repo, "--agent", "codex") == [("kit", "kit", "codex")]
    assert plugins(repo, "bare") == [("bare", "bare", "copilot")]
    repo.write({".contextcap.yaml": "exclude: [kit, bare]\n"})
    assert plugins(repo) == []


def test_a_bare_collection_counts_until_a_manifest_speaks_for_it(repo):
    (plugin,) = repo.write(skills("skills", lint=5, ship=5)).check()["plugins"]
    assert (plugin["name"], listed(plugin)) == ("skills", ["lint", "ship"])
    repo.write({".claude-plugin/plugin.json": '{"name": "kit"}'})
    assert plugins(repo) == [("kit", ".", "claude")]


@needs_symlinks
def test_skills_that_are_linked_in_for_the_repositorys_own_use_are_no_collection(repo):
    repo.write(skills("skills", lint=5)).link(".claude/skills", "../skills")
    assert plugins(repo) == []


def test_over_the_budget_it_names_the_costliest_descriptions(repo):
    repo.write(kit(small=10, large=120, medium=60) | {".contextcap.yaml": LIMITS})
    (finding,) = repo.check()["findings"]
    assert repo.findings() == [("plugin-budget", "warning", "kit/skills/large/SKILL.md", 3)]
    assert [one["path"].split("/")[2] for one in finding["related"]] == ["large", "medium", "small"]
    tokens = repo.check()["plugins"][0]["startup_tokens"]
    repo.write({".contextcap.yaml": f"budgets: {{plugin: {{warn: {tokens}}}}}\n"})
    assert repo.findings() == []


def test_an_oversized_plugin_at_the_root_leaves_the_load_there_healthy(repo):
    repo.write(skills("skills", lint=200, ship=200) | {".contextcap.yaml": LIMITS})
    result = repo.write(
        {".claude-plugin/plugin.json": '{"name": "kit"}', "CLAUDE.md": "Hi"}
    ).check()
    assert (result["status"], result["passed"]) == ("oversized", False)
    assert [one["status"] for one in result["loads"] + result["plugins"]] == [
        "healthy",
        "oversized",
    ]


def test_an_override_sets_the_budget_of_one_plugin(repo):
    override = "overrides: [{files: [kit], budgets: {plugin: {warn: 900, fail: 999}}}]\n"
    assert repo.write(kit(a=200, b=200) | {".contextcap.yaml": LIMITS + override}).findings() == []


def test_a_plugin_that_overflows_the_listing_alone_is_reported(repo):
    config = "limits: {claude: {listing_characters: 150}}\n"
    repo.write(kit(lint=100, ship=20) | {".contextcap.yaml": config})
    assert repo.findings() == [("listing-overflow", "warning", "kit/skills/lint/SKILL.md", 3)]
    (plugin,) = repo.check()["plugins"]
    assert plugin["status"] == "borderline"
    assert plugin["listing_share"] > 1


def test_the_summary_shows_what_each_installer_will_pay_and_a_limit_stops_it(repo):
    repo.write(kit(lint=20))
    assert repo.run("init", "--yes", "--no-pre-commit", "--no-workflow").code == 0
    config = repo.read(".contextcap.yaml")
    assert "  plugin: {warn: 2000}" in config
    repo.write({".contextcap.yaml": config.replace("{warn: 2000}", "{warn: 200, fail: 300}")})
    base = repo.commit()
    repo.write(skills("kit/skills", one=100, two=150, three=100))
    (plugin,) = repo.check("--base", base)["plugins"]
    before, after = plugin["base_startup_tokens"], plugin["startup_tokens"]
    run = repo.run("check", "--base", base, "--format", "markdown")
    assert run.code == 1
    assert f"adds {after - before} tokens to every Claude session of those who install" in run.out
    assert f"| `kit` | Claude | {before} | {after} | +{after - before} " in run.out
    assert repo.findings("--base", base) == [
        ("plugin-budget", "error", "kit/skills/two/SKILL.md", 3)
    ]


def test_max_growth_holds_a_new_plugin_and_a_renamed_one(repo):
    base = repo.write(kit(lint=20) | {".contextcap.yaml": "max_growth: 50\n"}).commit()
    repo.write({"new/.claude-plugin/plugin.json": '{"name": "new"}'} | skills("new/skills", a=90))
    assert repo.findings("--base", base) == [
        ("startup-growth", "error", "new/skills/a/SKILL.md", 3)
    ]
    base = repo.commit()
    repo.write({MANIFEST: '{"name": "tools"}'})
    assert repo.findings("--base", base) == []
    repo.write(skills("kit/skills", ship=90))
    assert repo.findings("--base", base) == [
        ("startup-growth", "error", "kit/skills/ship/SKILL.md", 3)
    ]


def test_the_baseline_holds_each_plugin_of_one_folder_to_its_own_ceiling(repo):
    entries = [{"name": name, "source": "./", "skills": [f"./{name}"]} for name in ("a", "b")]
    repo.write(skills("a", one=200, two=200) | skills("b", one=250, two=250))
    repo.write({MARKETPLACE: marketplace(*entries), ".contextcap.yaml": LIMITS})
    assert repo.run("baseline").code == 0
    base = repo.commit()
    assert [plugin["accepted"] for plugin in repo.check()["plugins"]] == [True, True]
    repo.write(skills("a", three=30))
    assert repo.findings("--base", base) == [("plugin-budget", "error", "a/three/SKILL.md", 3)]
    repo.write(skills("a", one=10, three=30))
    assert "baseline-loose" in [rule for rule, *_ in repo.findings("--base", base)]


def test_the_baseline_follows_a_plugin_to_another_folder(repo):
    repo.write(kit(one=200, two=210) | {".contextcap.yaml": LIMITS}).run("baseline")
    base = repo.commit()
    repo.git("mv", "kit", "moved")
    result = repo.check("--base", base)
    assert result["passed"]
    assert result["plugins"][0]["base_startup_tokens"] == result["plugins"][0]["startup_tokens"]


def test_raising_the_limit_in_the_same_change_is_reported(repo):
    base = repo.write(kit(lint=20) | {".contextcap.yaml": LIMITS}).commit()
    repo.write(kit(one=200, two=200) | {".contextcap.yaml": LIMITS.replace("300", "900")})
    (finding,) = repo.check("--base", base, "--select", "gate-loosened,plugin-*")["findings"][:1]
    assert finding["rule"] == "gate-loosened"
    assert "`budgets.plugin.fail` rises from 300 to 900" in finding["message"]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_missing_folder_in_a_marketplace_is_reported_at_its_line(repo, saved):
    entries = [
        {"name": "kit", "source": "./", "skills": ["./skills/lint", "./skills/gone", "./built"]},
        {"name": "lost", "source": "./lost"},
    ]
    repo.write(skills("skills", lint=5) | {".gitignore": "built/\n"})
    repo.write({MARKETPLACE: saved(marketplace(*entries))})
    assert repo.findings() == [
        ("reference-missing", "warning", MARKETPLACE, 9),
        ("reference-missing", "warning", MARKETPLACE, 15),
    ]


def test_a_skill_that_lies_too_deep_is_reported_unless_the_manifest_names_it(repo):
    repo.write(kit(lint=5) | skills("kit/skills/group", deep=5))
    assert repo.findings() == [
        ("instructions-shadowed", "warning", "kit/skills/group/deep/SKILL.md", 1)
    ]
    repo.write({MANIFEST: '{"name": "kit", "skills": ["./skills/group"]}'})
    assert repo.write(skills("kit/skills/drafts", left=5)).findings() == []


def test_a_part_that_is_built_later_makes_a_lower_bound(repo):
    repo.write({MANIFEST: '{"name": "kit", "skills": "./built"}', ".gitignore": "built/\n"})
    result = repo.check()
    assert (result["findings"], result["plugins"][0]["lower_bound"]) == ([], True)


@pytest.mark.parametrize("manifest", ["[]", "{", '{"name": 3}', '{"name": "kit", "skills": 3}'])
def test_a_manifest_that_claude_rejects_gets_one_finding(repo, manifest):
    repo.write(kit(lint=5) | {MANIFEST: manifest})
    assert [path for _, _, path, _ in repo.findings()] == [MANIFEST]


def test_hooks_and_servers_make_a_lower_bound_until_the_tools_are_recorded(repo):
    server = {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"]}
    repo.write(kit(lint=5) | {"kit/.mcp.json": json.dumps({"db": server})})
    (before,) = repo.check()["plugins"]
    assert (before["lower_bound"], before["unmeasured_servers"]) == (True, ["plugin:kit:db"])
    repo.write({"tools.json": json.dumps({"tools": [{"name": "query", "inputSchema": {}}]})})
    assert repo.run("mcp", "snapshot", "plugin:kit:db", "--from", "tools.json").code == 0
    (after,) = repo.check()["plugins"]
    assert "lower_bound" not in after
    assert after["startup_tokens"] > before["startup_tokens"]
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    assert repo.write({"kit/hooks/hooks.json": json.dumps(hook)}).check()["plugins"][0][
        "lower_bound"
    ]


def test_an_enabled_plugin_counts_in_the_load_and_one_from_elsewhere_is_named(repo):
    settings = {
        "extraKnownMarketplaces": {"shop": {"source": {"source": "directory", "path": "."}}},
        "enabledPlugins": {"kit@shop": True, "far@other": True, "off@other": False},
    }
    repo.write(kit(lint=5) | {".claude/settings.json": json.dumps(settings)})
    repo.write({MARKETPLACE: marketplace({"name": "kit", "source": "./kit"})})
    (load,) = repo.check()["loads"]
    assert (listed(load), load["unmeasured_plugins"]) == (["kit:lint"], ["far@other"])
    assert repo.findings() == [("startup-unmeasured", "note", ".claude/settings.json", 1)]
    assert "Claude at least " in repo.run("check").out


def test_a_marketplace_of_a_hundred_stays_within_sixty_lines(repo):
    repo.write({".contextcap.yaml": LIMITS})
    for number in range(100):
        repo.write({f"p{number}/.claude-plugin/plugin.json": f'{{"name": "p{number}"}}'})
    base = repo.commit()
    for number in range(100):
        repo.write(skills(f"p{number}/skills", a=100 + number, b=100))
    for command in (["check"], ["check", "--base", base], ["report"], ["why", "."]):
        assert len(repo.run(*command).out.splitlines()) <= 60, command


def test_report_ranks_the_plugins_and_their_descriptions(repo):
    repo.write(kit(small=10, large=120) | skills("skills", other=5) | {".contextcap.yaml": LIMITS})
    result = repo.run("report", "--format", "json").json
    assert_valid(result, "report")
    assert result["plugins"] == repo.check()["plugins"]
    for format in ("text", "markdown", "html"):
        assert repo.run("report", "--format", format, "--output", "out").code == 0
        section = repo.read("out").partition("what installing one adds to every session")[2]
        assert 0 < section.index("large/SKILL.md") < section.index("small/SKILL.md"), format


def test_why_says_what_installers_pay_for_a_file(repo):
    (plugin,) = repo.write(kit(lint=50, ship=20)).check()["plugins"]
    line, body = [item["tokens"] for item in plugin["items"] if item["name"] == "kit:lint"]
    opening = f"Installing the plugin kit adds {plugin['startup_tokens']} tokens to every Claude"
    notes = repo.run("why", "kit/skills/lint/SKILL.md", "--format", "json").json["notes"]
    part = f"{line} of them from this, which loads {body} more on demand."
    assert f"{opening} session: {part}" in notes
    assert repo.run("why", MANIFEST, "--format", "json").json["notes"] == [f"{opening} session."]


def test_history_has_each_commit_that_changed_what_installers_pay(repo):
    repo.write(kit(lint=20)).commit("Publish")
    repo.write({"kit/README.md": "Hello"}).commit("Explain")
    repo.write(kit(ship=90)).commit("Ship")
    assert_valid(repo.check("--base", "HEAD~"), "check")
    result = repo.run("history", "--format", "json").json
    assert_valid(result, "history")
    assert [commit["subject"] for commit in result["commits"]] == ["Publish", "Ship"]
    (plugin,) = result["commits"][-1]["plugins"]
    assert plugin["startup_tokens"] == repo.check()["plugins"][0]["startup_tokens"]
    assert [change["path"] for change in plugin["changes"]] == ["kit/skills/ship/SKILL.md"]
    assert "Plugin kit for Claude: " in repo.run("history").out


def test_what_measure_installs_holds_nothing_that_runs(repo, tmp_path):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}
    runs = {"hooks": hooks, "mcpServers": {"db": {"command": "date"}}}
    repo.write(kit(lint=5) | {MANIFEST: json.dumps({"name": "kit", **runs})})
    repo.write({MARKETPLACE: marketplace({"name": "kit", "source": "./kit", **runs})})
    repo.write({"kit/hooks/hooks.json": json.dumps(runs), "kit/README.md": "@hooks/hooks.json"})
    agent = modelled_agent("claude", repo.path, "kit")
    copy = tmp_path / "copy"
    SafeCopy(agent.repository, agent.launcher(), [], is_plugin=True).write(copy)
    installation(agent, copy)
    files = {file.relative_to(copy).as_posix(): file for file in copy.rglob("*") if file.is_file()}
    assert files.keys() == {MARKETPLACE, MANIFEST, "kit/README.md", "kit/skills/lint/SKILL.md"}
    assert not any("date" in file.read_text() for file in files.values())


@pytest.mark.external
def test_measure_installs_the_plugin_in_the_real_agent(repo):
    command = [sys.executable, "-m", "contextcap", "measure", "--format", "json"]
    result = json.loads(run_offline("claude", command, cwd=repo.write(kit(lint=200)).path).stdout)
    assert_valid(result, "measure")
    (plugin,) = result["plugins"]
    assert (plugin["plugin"], plugin["differences"]) == ("kit", [])
    assert plugin["repository_tokens"] == repo.check()["plugins"][0]["startup_tokens"]


def test_each_agent_has_its_own_status_under_one_finding(repo):
    repo.write(kit(lint=120) | {"kit/GEMINI.md": words(300), ".contextcap.yaml": LIMITS})
    result = repo.write({"kit/gemini-extension.json": '{"name": "kit", "version": "1"}'}).check()
    assert [finding["agents"] for finding in result["findings"]] == [["gemini", "claude"]]
    assert [plugin["status"] for plugin in result["plugins"]] == ["borderline", "oversized"]


def test_a_manifest_from_which_codex_gets_no_skill_is_reported(repo):
    manifest = json.dumps({"name": "kit", "skills": [{"path": "./lint"}]})
    repo.write(skills("kit", lint=5) | {"kit/.codex-plugin/plugin.json": manifest})
    assert repo.findings() == [
        ("instructions-shadowed", "warning", "kit/.codex-plugin/plugin.json", 1)
    ]


def test_former_names_of_a_plugin_are_the_same_plugin(repo):
    entries = [{"name": name, "source": "./kit"} for name in ("old", "kit", "older")]
    repo.write(kit(lint=5) | {MARKETPLACE: marketplace(*entries)})
    assert plugins(repo) == [("kit", "kit", "claude")]


def test_naming_the_default_folder_matters_only_where_skills_could_be_lost(repo):
    missing = [("reference-missing", "warning", MANIFEST, 1)]
    assert repo.write({MANIFEST: '{"name": "kit", "skills": "./skills/"}'}).findings() == missing
    assert repo.write({"kit/agents/check.md": skill("check")}).findings() == []
    assert repo.write(skills("kit/moved", lint=5)).findings() == missing


@pytest.mark.parametrize("path", ["kit/commands/go.md", "kit/agents/go.md"])
def test_its_commands_and_subagents_are_checked_for_size_and_hidden_text(repo, path):
    repo.write(kit(a=5) | {path: skill("go", body=f"Go.{chr(0xE0041)}\n{words(9000)}")})
    assert repo.findings() == [
        ("file-budget", "warning", path, 1),
        ("hidden-text", "warning", path, 5),
    ]
    repo.write({".contextcap.yaml": "budgets: {on_demand: {warn: 100, fail: 300}}"})
    assert repo.run("check").code == 1
    report = repo.run("report").out
    assert ("within budget" in report, "healthy" in report) == (True, False)


@pytest.mark.parametrize(
    ("agent", "folder"),
    [
        ("claude", "kit/skills"),
        ("claude", ".claude/skills"),
        ("codex", ".agents/skills"),
        ("copilot", ".github/skills"),
    ],
)
def test_adding_to_an_overflowing_listing_is_not_free(repo, agent, folder):
    # Codex sends descriptions only where it is given a limit for them.
    limits = f"limits: {{{agent}: {{listing_characters: 150, description_characters: 1024}}}}\n"
    repo.write({".contextcap.yaml": f"agents: [{agent}]\nmax_growth: 50\n{limits}"})
    base = repo.write({MANIFEST: '{"name": "kit"}'} | skills(folder, a=100, b=100)).commit()
    only = ("--base", base, "--select", "startup-growth")
    repo.write(skills(folder, c=100))
    assert repo.findings(*only) == [("startup-growth", "error", f"{folder}/c/SKILL.md", 3)]
    result = repo.check("--base", base)
    (load,) = result["plugins" if folder == "kit/skills" else "loads"]
    assert (load["status"] != "healthy", load["cut_off_tokens"] >= 100) == (True, True)
    summary = repo.run("check", "--base", base, "--format", "markdown").out
    added = load["startup_tokens"] - load["base_startup_tokens"] + load["cut_off_tokens"]
    assert added >= 100
    assert f"+{added}, and" in summary
    assert (
        "past the full skill listing"
        in repo.run("check", "--base", base, "--format=github", "--ignore=startup-growth").out
    )
    repo.write(skills(folder, a=10, b=10))
    assert repo.findings(*only) == []


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "{", "[]", "{}", '{"plugins": {}}'])
@pytest.mark.parametrize("folder", [".claude-plugin", ".agents/plugins", ".github/plugin"])
def test_a_marketplace_that_agents_refuse_is_reported(repo, folder, text):
    path = f"{folder}/marketplace.json"
    assert repo.write({path: text}).findings() == [("file-malformed", "warning", path, 1)]
    assert repo.write({path: marketplace()}).findings() == []


@pytest.mark.parametrize("path", [MANIFEST, ".codex-plugin/plugin.json", "gemini-extension.json"])
def test_an_empty_manifest_is_reported_once(repo, path):
    assert repo.write({path: "\n"}).findings() == [("file-malformed", "warning", path, 1)]


def test_what_a_full_listing_leaves_out_is_no_cost_and_still_passes_a_ceiling(repo):
    config = LIMITS + "limits: {claude: {listing_characters: 300}}\n"
    repo.write(kit(a=120, b=120) | {".contextcap.yaml": config}).run("baseline")
    before = repo.check()["plugins"][0]["startup_tokens"]
    result = repo.write(kit(c=500)).check()
    assert result["plugins"][0]["startup_tokens"] - before < 10  # Only the name is sent.
    (overflow,) = (one for one in result["findings"] if one["rule"] == "listing-overflow")
    assert "over the baseline's ceiling" in overflow["message"]
