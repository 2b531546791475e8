"""What a change does to linked documents and to the costliest step, and what `fit` moves there."""

import shlex
import subprocess
import sys

import pytest

from support import assert_valid, needs_posix, words

LINES = "".join(f"Line {number} of the guide.\n" for number in range(20))


@pytest.fixture
def grown(repo):
    repo.write({"CLAUDE.md": "Read docs/a.md, docs/b.md and docs/new.md.", "web/app.ts": ""})
    repo.write({"docs/a.md": words(100), "docs/b.md": "b", "web/CLAUDE.md": words(200)}).commit()
    return repo.write({"docs/a.md": words(400), "docs/new.md": words(50)})


def test_json_has_the_linked_documents_apart_from_the_startup_total(grown):
    result = grown.check("--base", "HEAD")
    assert_valid(result, "check")
    assert [load["changes"] for load in result["loads"]] == [[], []]
    assert result["linked"] == {
        "tokens": 451,
        "base_tokens": 101,
        "changes": [
            {"path": "docs/a.md", "before": 100, "after": 400, "renamed_from": None},
            {"path": "docs/new.md", "before": 0, "after": 50, "renamed_from": None},
        ],
    }


def test_the_text_and_the_summary_show_both(grown):
    before = grown.load()["triggers"][0]["tokens"]
    grown.write({"web/CLAUDE.md": words(230)})
    text = grown.run("check", "--base", "HEAD").out
    assert text.partition("On demand since HEAD:\n")[2].startswith(
        "  Linked documents: 101 -> 451 (+350)\n"
        "        +300  docs/a.md, linked from CLAUDE.md\n"
        "         +50  docs/new.md, linked from CLAUDE.md\n"
        f"  Claude's costliest step: {before} -> {before + 30} (+30), touching web/app.ts\n"
    )
    summary = grown.run("check", "--base", "HEAD", "--format", "markdown").out
    assert "| **All** | 101 | 451 | +350 |" in summary
    assert "| `docs/a.md` | 100 | 400 | +300 | `CLAUDE.md` |" in summary
    assert f"| Claude, touching `web/app.ts` | {before} | {before + 30} | +30 |" in summary


def test_a_change_to_neither_says_nothing_of_them(grown):
    grown.commit()
    grown.write({"web/other.ts": ""})
    assert "On demand" not in grown.run("check", "--base", "HEAD").out


def test_a_renamed_document_is_no_growth(repo):
    repo.write({"CLAUDE.md": "Read a.md or b.md.", "a.md": LINES}).commit()
    repo.git("mv", "a.md", "b.md")
    (change,) = repo.check("--base", "HEAD")["linked"]["changes"]
    assert (change["renamed_from"], change["before"]) == ("a.md", change["after"])


def test_the_report_keeps_to_sixty_lines(repo):
    def files(size):
        texts = {f"docs/d{n}.md": words(size) + f"\n\n[x](gone{n}.md)\n" for n in range(12)}
        for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
            texts[name] = "\n".join(f"- docs/d{n}.md" for n in range(12)) + f"\n\n{words(size)}"
            texts |= {f"{folder}/{name}": words(size) for folder in ("a", "a/b", "a/b/c", "d")}
        return texts

    repo.write(files(10)).commit()
    out = repo.write(files(8000)).run("check", "--base", "HEAD").out
    assert "On demand since HEAD:" in out
    assert len(out.splitlines()) <= 60


def sections():
    text = "# Shop\n\nA small shop.\n"
    for topic in ("Billing", "Shipping", "Search"):
        prose = [f"The {topic} module keeps part {n} of its data in memory." for n in range(60)]
        text += f"\n## {topic}\n\nIts code is in `src/{topic.lower()}.py`.\n\n" + "\n".join(prose)
        text += "\n"
    return text


@needs_posix
@pytest.mark.parametrize(
    "command",
    [
        "fit --budget 400 --write",
        "extract --input AGENTS.md --detail-dir docs/parts --output AGENTS.md --force",
    ],
)
def test_deleting_a_file_that_a_moved_section_names_stops_the_commit(repo, command):
    code = {f"src/{name}.py": f"{name} = 1\n" for name in ("billing", "shipping", "search")}
    repo.write(code | {"AGENTS.md": sections()}).commit()
    run = repo.run(*command.split())
    assert run.code == 0, run.out + run.err
    assert "src/shipping.py" not in repo.read("AGENTS.md")
    head = repo.commit("Shrink")

    hook = repo.path / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m contextcap check --staged\n")
    hook.chmod(0o755)
    repo.git("rm", "-q", "src/shipping.py")
    commit = ["git", "commit", "-m", "Drop shipping"]
    done = subprocess.run(commit, cwd=repo.path, capture_output=True, text=True, check=False)
    assert (done.returncode, repo.git("rev-parse", "HEAD")) == (1, head)
    assert "error[reference-removed]: this change deletes src/shipping.py" in done.stderr


def test_what_extract_moves_out_of_a_linked_document_is_still_checked(repo):
    hidden = sections().replace("A small shop.", "").replace("part 7 ", "part\U000e0068 7 ", 1)
    repo.write({"AGENTS.md": "Read guide.md.", "guide.md": hidden})
    command = "extract --input guide.md --detail-dir parts --output guide.md --force"
    assert repo.run(*command.split()).code == 0
    assert [row[:3] for row in repo.findings("--select", "hidden-text")] == [
        ("hidden-text", "warning", "parts/billing.md")
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"CLAUDE.md": "Read web/CLAUDE.md."}, {"CLAUDE.md": "@web/CLAUDE.md"}),
        ({"CLAUDE.md": "Read docs/a.md."}, {"CLAUDE.md": "@docs/a.md"}),
    ],
)
def test_what_is_accepted_on_demand_is_not_accepted_at_startup(repo, before, after):
    path = after["CLAUDE.md"].removeprefix("@")
    limits = "budgets: {file: {warn: 50, fail: 100}, on_demand: {warn: 100, fail: 200}}\n"
    repo.write(before | {path: words(300), ".contextcap.yaml": limits}).commit()
    only = ("--select", "file-budget")
    error = [("file-budget", "error", path, 1)]
    assert repo.findings(*only, "--base", "HEAD", "--new-only") == []
    assert repo.write(after).findings(*only, "--base", "HEAD", "--new-only") == error

    assert repo.write(before).run("baseline").code == 0
    repo.commit()
    assert repo.findings(*only) == []
    assert repo.write(after).findings(*only) == error
    assert repo.run("baseline", "--tighten").code == 0
    assert repo.findings(*only) == error
    assert "now also at startup" in repo.run("baseline").out
    assert repo.findings(*only, "--base", "HEAD") == []
    assert ("gate-loosened", ".contextcap-baseline.json") in [
        (rule, place) for rule, _, place, _ in repo.findings("--base", "HEAD")
    ]
    assert repo.write(before).findings(*only) == []
