"""What the text report leads with, joins and folds."""

import json

from support import skill, words

PASSAGE = (
    "Every handler validates its input against the shared schema before it touches the database, "
    "logs one structured line for each rejected request, and returns the same error envelope to "
    "callers whether the fault was theirs or ours, so that clients need only one parser.\n"
)
SKILL = ".claude/skills/demo/SKILL.md"


def test_one_large_file_is_one_problem_in_text_and_annotations(repo):
    repo.write({"CLAUDE.md": (words(50) + "\n") * 300})
    only = ("--select", "file-budget,line-count,startup-budget")
    assert len(repo.findings(*only)) == 3
    text = repo.run("check", *only).out
    assert (text.count("help:"), text.count("  also ")) == (1, 1)
    assert ".contextcap.yaml. Each limit has a setting of its own.\n" in text
    assert "1 soft finding (1 startup-budget) in CLAUDE.md" in text
    assert repo.run("check", "--all", *only).out.count("  also ") == 2
    annotation, _ = repo.run("check", "--format", "github", *only).out.splitlines()
    assert all(rule in annotation for rule in only[1].split(","))


def test_errors_lead_then_the_costliest_and_repeats_fold(repo):
    repo.write({f"skills/s{n}/SKILL.md": skill(f"s{n}") + "x\n" * (700 + n * 50) for n in range(6)})
    repo.write({"z/CLAUDE.md": "@docs/gone.md\n", SKILL: skill("demo", body="Money is exact.\n")})
    lines = repo.run("check", "--strict").out.splitlines()
    heads = [line.partition(":")[0] for line in lines if "]: " in line]
    assert heads == [
        "z/CLAUDE.md",
        *(f"skills/s{n}/SKILL.md" for n in (5, 4, 3, 2, 1, 0)),
    ]
    assert lines[-2] == "1 note (1 skill-no-actions): see `contextcap check --all`."
    everything = repo.run("check", "--all").out
    assert (everything.count("warning[line-count]"), everything.count("note[")) == (6, 1)


def test_no_report_is_longer_than_60_lines(repo):
    repo.commit()
    hooks = {"hooks": {"pretooluse": [{}]}}
    for n in range(14):
        files = {
            "CLAUDE.md": f"@docs/gone.md @loop.md{chr(0xE0041)}\n\n{PASSAGE}\n{PASSAGE}"
            + "x\n" * 300,
            "AGENTS.md": words(n + 1),
            ".claude/rules/a.md": "---\npaths: ['*.go']\n---\nx\n",
            ".claude/rules/b.md": "---\nglobs: '*.go'\n---\nx\n",
            ".claude/rules/c.mdc": "x\n",
            ".claude/skills/a/SKILL.md": "x\n",
            ".claude/commands/a.md": "x\n",
            ".claude/settings.json": json.dumps(hooks),
            ".mcp.json": "{",
        }
        repo.write({f"p{n}/{path}": text for path, text in files.items()})
    assert len({finding[0] for finding in repo.findings()}) >= 10
    for flags in ((), ("--strict", "--base", "HEAD")):
        lines = repo.run("check", *flags).out.splitlines()
        assert 45 < len(lines) <= 60
        assert "error[" in lines[0]


def test_a_line_with_several_folded_findings_is_named_once(repo):
    links = " ".join(f"[guide](docs/gone{number}.md)" for number in range(5))
    out = repo.write({"AGENTS.md": f"Read {links}\n", "docs/here.md": ""}).run("check").out
    assert "2 more warning[reference-missing]: AGENTS.md:1\n" in out
