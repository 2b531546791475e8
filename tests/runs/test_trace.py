"""What `trace` makes of a run."""

import contextcap
from contextcap.runs.shell import files_printed
from contextcap.runs.thread import names_own_file, references
from support import words
from transcripts import ClaudeLog, run_of


def sources(run):
    return {(source["kind"], source["name"]): source["tokens"] for source in run["sources"]}


def growing_run():
    """Its provider counts 1.5 tokens for each of ours, and 10,000 for what it does not log."""
    log = ClaudeLog().user(words(200))
    log.tool(10_300, "Read", {"file_path": "/elsewhere/shop/a.py"}, words(6000))
    log.tool(19_300, "Bash", {"command": "make"}, words(2000))
    return log.tool(22_300, "mcp__db__query", {}, words(4000)).reply(28_300)


def test_shares_follow_the_providers_tokenizer_and_add_up(repo):
    run = run_of(repo, growing_run())
    found = sources(run)
    assert sum(found.values()) == run["peak_tokens"] == 28_300
    expected = {("files", "a.py"): 9000, ("results", "Bash"): 3000, ("mcp", "db"): 6000}
    expected["agent", "not in the log, like any startup file"] = 10_000
    assert all(abs(found[key] - tokens) < 20 for key, tokens in expected.items())
    assert ["mcp" in window["by_kind"] for window in run["windows"]] == [False, False, False, True]
    assert all(sum(one["by_kind"].values()) == one["tokens"] for one in run["windows"])


def test_growth_that_the_log_does_not_explain_is_named(repo):
    run = run_of(repo, ClaudeLog().user().reply(10_000).user().reply(30_000))
    assert sources(run)["unlogged", "reasoning, images and framing"] > 19_900


def test_results_are_weighed_by_the_requests_that_carried_them(repo):
    log = ClaudeLog().user().tool(100, "Bash", {"command": "early"}, words(1000))
    log.reply(1100).reply(1100).tool(1100, "Bash", {"command": "late"}, words(2500)).reply(3600)
    run = run_of(repo, log.compact().reply(300))
    found = [(one["label"], one["tokens"], one["requests"]) for one in run["results"]]
    assert found == [("early", 1000, 4), ("late", 2500, 1)]
    (summary,) = run["summaries"]
    assert (summary["before_tokens"], summary["after_tokens"]) == (3600, 300)
    assert abs(summary["dropped"]["results"] - 3500) < 20
    assert "▁▃▃▃█│▁  first 100, peak 3,600 tokens" in repo.run("trace", "run.jsonl").out


def test_advice_has_a_figure(repo):
    log = growing_run()
    for part in range(4):
        log.tool(30_000, "Read", {"file_path": "b.py"}, words(1000 + part))
    messages = [advice["message"] for advice in run_of(repo, log)["advice"]]
    assert messages[0].startswith("`Read a.py` gave 6,000 tokens, which 7 requests carried.")
    assert messages[-1].startswith("`b.py` was read 4 times, whole or in part, for 4,006 tokens.")


def test_startup_files_come_from_the_log_or_else_from_the_repository(repo):
    repo.write({"CLAUDE.md": words(700), "pkg/a.py": ""})
    silent = ClaudeLog(repo.path / "pkg").user().reply(9000)
    assert sources(run_of(repo, silent))["instructions", "CLAUDE.md (as it is today)"] == 700
    assert "instructions" not in dict(list(sources(run_of(repo, ClaudeLog().reply(9000)))))

    files = [{"path": str(repo.path / "CLAUDE.md"), "content": words(50)}]
    found = sources(
        run_of(repo, ClaudeLog(repo.path).attach("instructions", files=files).reply(900))
    )
    assert found == {("instructions", "CLAUDE.md"): 50, ("agent", "not in the log"): 850}


def test_the_python_function_gives_the_commands_json(repo):
    file = growing_run().save(repo.path / "run.jsonl")
    result = contextcap.trace(file, cwd=repo.path)
    assert result.runs[0].windows[0].tokens == 10_300
    assert result.as_dict() == repo.run("trace", file, "--format", "json").json


def test_which_commands_are_reads():
    assert files_printed("cd src && nl -ba 'a.py' | sed -n '1,80p'") == ("src/a.py",)
    assert files_printed("head -n 20 a.py 2>/dev/null; sed -n 5p b.py") == ("a.py", "b.py")
    for other in ("cat a > b", "sed -i s/a/b/ c", "cat a | grep b", "cat <<E\na\nE", "catkin a"):
        assert files_printed(other) == ()


def test_what_counts_as_a_reference():
    cited = "See `src/a.py:12`, [b](docs/b.md), Makefile and https://example.com/c."
    assert references(cited) == {"src/a.py:12", "docs/b.md", "Makefile", "https://example.com/c"}
    assert not references("Use fmt.Errorf, e.g. in Node.js 20.1, and/or os.path at 10:30.")
    assert names_own_file("The full list is written to `out/list.md`.")
    assert not names_own_file("It is written in Go. See main.go.")


def test_many_runs_end_with_totals_and_show_the_worst(repo):
    repo.write({".contextcap.yaml": "budgets:\n  run: {warn: 100, fail: 5000}\n"})
    logs = {f"run{size}.jsonl": ClaudeLog().reply(size).reply(size) for size in (1000, 4000, 4500)}
    logs |= {"fails.jsonl": ClaudeLog().reply(6000), "run200.jsonl": ClaudeLog().reply(200)}
    repo.write({name: str(log) for name, log in logs.items()})
    run = repo.run("trace", *logs)
    shown = [line.partition(":")[0] for line in run.out.splitlines() if ": Claude 2" in line]
    assert (run.code, shown) == (1, ["fails.jsonl", "run4500.jsonl", "run4000.jsonl"])
    assert "The others have 2 findings: 2 run-budget." in run.out
    *_, totals, _, verdict = run.out.splitlines()
    assert totals.endswith("paid for 25,200 input tokens: 25,176 cached and 24 uncached.")
    assert verdict.startswith("Failed: 1 error, 4 warnings.")
    for name in ("markdown", "html"):
        report = repo.run("trace", *logs, "--format", name).out
        assert (report.count(": Claude 2"), "25,200" in report) == (3, True)
    report = repo.run("trace", *logs, "--format", "json").json
    assert (len(report["runs"]), report["totals"]["tokens_paid"]) == (5, 25_200)


def test_many_long_runs_fit_a_screen(repo):
    repo.write({".contextcap.yaml": "budgets:\n  tool_result: {warn: 100, fail: 5000}\n"})
    logs = {f"run{number}.jsonl": str(growing_run()) for number in range(20)}
    lines = repo.write(logs).run("trace", *logs).out.splitlines()
    assert 50 < len(lines) <= 60
    assert sum("first 10,300, peak 28,300" in line for line in lines) == 3
    assert sum("error[result-budget]" in line for line in lines) == 3
    assert lines[-1].startswith("Failed: 20 errors")
