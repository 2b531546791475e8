"""The text and JSON reports, and whatever they are written to."""

import json
import os
import signal
import subprocess
import sys

import pytest

from contextcap.output import FORMATS
from support import assert_valid, needs_posix, words

CHECK = [sys.executable, "-m", "contextcap", "check"]


def test_a_pass_is_one_line(repo):
    repo.write({"CLAUDE.md": "Keep every handler free of global state.\n" * 20})
    (load,) = repo.run("report", "--format", "json").json["loads"]
    assert repo.run("check").out == (
        f"Passed. Startup tokens (cl100k_base): Claude {load['startup_tokens']}. "
        f"By its own tokenizer, Claude has about {load['claude_estimate']['startup_tokens']}.\n"
    )


def test_a_finding_reads_like_a_compilers(repo):
    repo.write({"CLAUDE.md": "# Rules\n\n见 @docs/style.md first\n", "docs/styles.md": "x"})
    assert repo.run("check").out.startswith(
        "CLAUDE.md:3:3: error[import-missing]: docs/style.md does not exist\n"
        "  3 | 见 @docs/style.md first\n"
        "    |    ^^^^^^^^^^^^^^\n"
        "  affects: Claude\n"
        "  help: Did you mean @docs/styles.md?\n"
        "\n"
        "Failed: 1 error. Startup tokens (cl100k_base): Claude "
    )


@pytest.mark.usefixtures("unframed")
def test_a_budget_failure_explains_itself(repo):
    repo.write({"CLAUDE.md": "@a.md", "a.md": "@b.md", "b.md": words(26_000)})
    assert repo.run("check", "--select", "startup-budget").out.splitlines()[:5] == [
        "b.md:1: error[startup-budget]: Claude starts with 26,005 tokens (cl100k_base), 1,005 "
        "over the limit of 25,000",
        "  - b.md:1: 26,000 tokens, imported: CLAUDE.md -> a.md -> b.md",
        "  - a.md:1: 3 tokens, imported: CLAUDE.md -> a.md",
        "  - CLAUDE.md:1: 2 tokens, instructions",
        "  help: Run `contextcap fit` for a plan that shrinks it, or raise "
        "`budgets.startup.fail` in .contextcap.yaml.",
    ]


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_format_fails_alike_and_can_go_to_a_file(repo, tmp_path, format_name):
    printed = repo.write({"CLAUDE.md": "@gone.md"}).run("check", "--format", format_name)
    for name in ("cold", "cached"):
        outputs = ["--output", f"{format_name}=../out/report", "--output", "json=../out/j"]
        assert printed.code == repo.run("check", *outputs).code == 1, name
        assert (tmp_path / "out/report").read_bytes().decode() == printed.out
        (tmp_path / "out/report").unlink()
    assert_valid(json.loads((tmp_path / "out/j").read_text("utf-8")), "check")


def test_a_report_that_cannot_be_written_is_exit_3(repo):
    run = repo.write({"file": ""}).run("check", "--output", "json=file/report.json")
    assert (run.code, run.err.startswith("contextcap: cannot write file/report.json")) == (3, True)


def test_repository_text_cannot_steer_a_terminal_or_a_runner(repo, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    out = (
        repo.write({"CLAUDE.md": "\x1b[2J\u202e ##[error]x @gone.md"})
        .run("check", "--format", "text")
        .out
    )
    assert "\\x1b[2J\\u202e ##\\[error]x @gone.md" in out


@needs_posix
@pytest.mark.parametrize(
    ("variables", "is_coloured"),
    [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_on_a_terminal(repo, variables, is_coloured):
    reader, terminal = os.openpty()
    subprocess.run(
        CHECK, cwd=repo.path, stdout=terminal, env=os.environ | {"TERM": "xterm"} | variables
    )
    assert (b"\x1b[" in os.read(reader, 1000)) == is_coloured
    os.close(reader), os.close(terminal)


def test_a_terminal_that_is_not_utf8(repo):
    run = repo.write({"CLAUDE.md": "@語.md"}).spawn("check", env={"PYTHONIOENCODING": "ascii"})
    assert (run.code, run.err) == (1, "")
    assert "\\u8a9e.md does not exist" in run.out


@needs_posix
def test_a_closed_pipe_keeps_the_verdict(repo):
    reader, writer = os.pipe()
    os.close(reader)
    repo.write({"CLAUDE.md": "@gone.md"})
    done = subprocess.run(CHECK, cwd=repo.path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@needs_posix
def test_ctrl_c_leaves_no_traceback(repo, tmp_path):
    os.mkfifo(tmp_path / "unread")  # The check waits for a reader of this report.
    command = [*CHECK, "--output", f"json={tmp_path / 'unread'}"]
    with subprocess.Popen(
        command,
        cwd=repo.path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"contextcap: interrupted\n")
