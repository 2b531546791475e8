"""CI logs are public."""

import json
import os
from pathlib import Path

import pytest

from contextcap.reports.runs import FORMATS
from contextcap.runs.labels import command_label
from contextcap.runs.places import Places
from support import words
from transcripts import ClaudeLog, CodexLog, copilot_event, gemini_call, gemini_reply, lines

MARK = "confidentialquokka"  # No word of the vocabulary, which the cache also holds.
PRIVATE = f"{MARK} {words(300)}"
SECRET = "hunter2"
KEY = "Zq81Lm03Xv72Rt64Yb55"


def private_logs():
    calls = {
        "Bash": {"command": f'git commit -m "{PRIVATE}"', "description": PRIVATE},
        "Grep": {"pattern": MARK},
        "WebSearch": {"query": MARK},
        "WebFetch": {"url": f"https://example.com/{MARK}?q={MARK}", "prompt": PRIVATE},
        "Write": {"file_path": "a.py", "content": PRIVATE},
        "Read": {"file_path": f"/home/{MARK}/notes.md"},
        "Agent": {"prompt": PRIVATE, "description": MARK},
        "Skill": {"skill": "ship", "args": MARK},
        "mcp__db__query": {"sql": MARK},
    }
    claude = ClaudeLog().user(PRIVATE).reply(900, {"type": "thinking", "thinking": PRIVATE})
    for name, arguments in calls.items():
        claude.tool(5000, name, arguments, PRIVATE)
    claude.tool(5000, "Agent", {}, f"Saved to {MARK}.md").row("ai-title", aiTitle=MARK)
    claude.compact(PRIVATE).reply(900, {"type": "text", "text": PRIVATE})

    codex = CodexLog().say(PRIVATE).tool(900, "exec_command", PRIVATE, cmd=f"echo {MARK}")
    codex.tool(900, "write_stdin", PRIVATE, chars=MARK)
    codex.tool(900, "spawn_agent", {"task_name": f"/root/{MARK}"}, message=PRIVATE)
    codex.tool(900, "wait_agent", {"status": {f"/root/{MARK}": {"completed": PRIVATE}}})
    call = gemini_call("c", "invoke_agent", PRIVATE, agent_name="scout", prompt=PRIVATE)
    gemini = [{"sessionId": "s", "projectHash": "0"}, gemini_reply("g", 900, call, text=PRIVATE)]
    copilot = [
        copilot_event("user.message", content=PRIVATE),
        copilot_event("tool.execution_start", toolName="task", arguments={"name": MARK}),
        copilot_event("tool.execution_complete", result={"content": PRIVATE}),
        copilot_event("assistant.message", content=PRIVATE),
    ]
    texts = [str(claude), str(codex), lines(gemini), lines(copilot), f"{claude!s}{PRIVATE}"]
    return {f"logs/{number}.jsonl": text for number, text in enumerate(texts)}


def test_no_format_quotes_a_message_or_a_result(repo):
    logs = private_logs()
    limits = "budgets: {run: {warn: 1}, tool_result: {warn: 1}, handoff: {warn: 1}}"
    repo.write({**logs, ".contextcap.yaml": limits, "CLAUDE.md": "Be brief.\n"})
    reports = {name: repo.run("trace", *logs, "--format", name) for name in FORMATS}
    assert len({one["rule"] for one in json.loads(reports["json"].out)["findings"]}) == 6
    for name in ("text", "json", "markdown", "html"):
        reports[f"usage {name}"] = repo.run("usage", "--logs", "logs", "--format", name)
    for name, run in reports.items():
        assert (run.code, run.err, bool(run.out)) == (0, "", True)
        assert MARK not in run.out, name
        assert "a a a" not in run.out, name
    stored = [*Path(os.environ["XDG_CACHE_HOME"]).rglob("*"), *(repo.path / ".git").rglob("*")]
    assert not [file for file in stored if file.is_file() and MARK.encode() in file.read_bytes()]


def test_an_error_quotes_nothing_either(repo):
    for content in (PRIVATE, json.dumps({"type": MARK})):
        run = repo.write({"x": content}).run("trace", "x")
        assert (run.code, MARK in run.err) == (2, False)


@pytest.mark.parametrize(
    "command",
    [
        f"DB={SECRET} make",
        f"export ANYTHING='{SECRET}' && make",
        f"curl -H 'Authorization: Bearer {SECRET}' https://example.com",
        f"curl -HX-Key:{SECRET} example.com",
        f"curl -su me:{SECRET} https://example.com",
        f"curl -fsSLu me:{SECRET} https://example.com",
        f"curl https://me:{SECRET}@example.com",
        f"curl https://{SECRET}:a/b@example.com",
        f"curl https://example.com/hook/{SECRET}?x={SECRET}",
        f"psql me:{SECRET}@db",
        f"mysql -p{SECRET}",
        f"sshpass -p {SECRET} ssh db",
        f"sshpass -p -{SECRET} ssh db",
        f"redis-cli -a {SECRET}",
        f"redis-cli AUTH me {SECRET}",
        f"tool --password {SECRET}",
        f"tool --anything={SECRET}",
        f"tool --api-key \\\n  {SECRET}",
        f"openssl enc -pass pass:{SECRET}",
        f"aws configure set aws_secret_access_key {SECRET}",
        f"gh secret set NAME --body {SECRET}",
        f"npm config set //registry.example.com/:_authToken {SECRET}",
        f"echo {SECRET} | docker login --password-stdin",
        f"sudo /bin/echo -n {SECRET}",
        f"python -c 'connect(\"{SECRET}\")'",
        f"bash -c 'tool {SECRET}'",
        f"cat <<END\n{SECRET}\nEND",
        f"tool <<< {SECRET}",
        f"tool 'left open {SECRET}",
        f"make # it's not; {SECRET}",
        f"make # first; {SECRET}",
        f"deploy {KEY}",
        f"deploy ghp_{KEY}",
        f"deploy sk-ant-{SECRET}-abc",
        "deploy 3f2b8c1e-9a47-4d05-b6e3-hunter2c5d91",
        "deploy wJalr/K7MDENG/hunter2CYEXAMPLE+KEYabcdef",
    ],
)
def test_a_secret_in_a_command_is_masked(command):
    label = command_label(command, Places("/shop", []))
    assert label
    assert SECRET not in label
    assert KEY[:8] not in label


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("cd /shop && go test ./... 2>&1 | tail -50", "go test ./... 2>&1 | tail -50"),
        ("cat /shop/auth/token.go /home/me/x.md", "cat auth/token.go ~/x.md"),
        ("git diff main...HEAD\ngit status", "git diff main...HEAD; git status"),
        ("python -m pytest -q tests", "python -m pytest -q tests"),
        ("curl -s https://example.com/a", "curl -s example.com"),
    ],
)
def test_an_ordinary_command_can_still_be_recognised(command, label):
    assert command_label(command, Places("/shop", [])) == label


def test_a_name_cannot_steer_a_terminal_or_a_workflow(repo):
    path = "\x1b[2J\n::error::<b>.py"
    log = ClaudeLog().user().tool(900, "Read", {"file_path": path}, words(11_000)).reply(12_000)
    repo.write({"run.jsonl": str(log)})
    for name in ("text", "github", "markdown"):
        out = repo.run("trace", "run.jsonl", "--format", name).out
        assert ".py" in out
        assert "\x1b" not in out
        assert "\n::error" not in out
