"""Sixteen public repositories."""

import json

import pytest

from contextcap.documents.tokens.counter import count_with_tiktoken, sections_of
from contextcap.documents.tokens.vocabulary import PartialVocabulary
from contextcap.gate.surveys import open_survey
from contextcap.repo import locate
from contextcap.repo.facts import FactCache
from support import SHARED, assert_valid, count_with_toktok

# For each repository: the startup files of the agents other than Claude, and every error.
EXPECTED = {
    "Archon": (
        {"codex": ["AGENTS.md"]},
        [("file-budget", "AGENTS.md"), ("line-count", "AGENTS.md")],
    ),
    "SuperClaude_Framework": ({}, [("import-missing", "SuperClaude/Core/CLAUDE.md")] * 9),
    "browser-use": ({"codex": ["AGENTS.md"]}, [("file-budget", "AGENTS.md")]),
    "claude-plugins-official": ({}, []),
    "discopy": ({"codex": ["AGENTS.md"]}, []),
    "divinesense": ({}, [("import-missing", "CLAUDE.md")] * 3),
    "gemini-cli": ({"gemini": ["GEMINI.md"]}, []),
    "growi": ({"codex": ["AGENTS.md"]}, []),
    "mvtt-healthy": ({}, []),
    "mvtt-oversized": ({}, []),
    "pydantic-ai": ({"codex": ["AGENTS.md"], "cursor": ["AGENTS.md"]}, []),
    "python-sdk": ({"codex": ["AGENTS.md"]}, []),
    "rulesync": ({}, [("file-budget", "README.md")]),
    "sentry-javascript": ({"codex": ["AGENTS.md"]}, []),
    "trigger.dev": (
        {
            "codex": ["AGENTS.md"],
            "cursor": [
                "AGENTS.md",
                "CLAUDE.md",
                *(
                    f".cursor/rules/{name}.mdc"
                    for name in ("executing-commands", "repo", "writing-tests")
                ),
            ],
            "copilot": [".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"],
        },
        [("line-count", "AGENTS.md")],
    ),
    "vscode-copilot-chat": ({"codex": [], "copilot": [".github/copilot-instructions.md"]}, []),
}
SKIPPED_IMPORTS = {"divinesense": [".env.example is not imported: Claude skips .example files"]}
CUT_FOR_CODEX = {
    "Archon": ["AGENTS.md"],
    "browser-use": ["AGENTS.md"],
    "pydantic-ai": ["tests/AGENTS.md"],
}


def startup_files(load):
    items = (item for item in load["items"] if item["when"] == "startup")
    return {
        i["path"]: i["tokens"] for i in items if i["kind"] in ("instructions", "import", "rule")
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_loads_and_findings(corpus_to_read, name):
    repo = corpus_to_read(name)
    report = repo.check("--ignore", "mvtt-*")
    assert_valid(report, "check")
    assert repo.check("--ignore", "mvtt-*", "--staged", "--no-cache") == report

    at_root = {
        load["agent"]: startup_files(load) for load in report["loads"] if load["directory"] == "."
    }
    independent = json.loads((SHARED / "corpus" / "claude-startup.json").read_text("utf-8"))
    # That script follows the documentation. The real agent skips an import with this extension.
    expected = {p: n for p, n in independent.get(name, {}).items() if not p.endswith(".example")}
    assert at_root.pop("claude", {}) == expected
    other_agents, errors = EXPECTED[name]
    assert {agent: list(files) for agent, files in at_root.items()} == other_agents

    def found(**wanted):
        return [f for f in report["findings"] if wanted.items() <= f.items()]

    assert [(f["rule"], f["path"]) for f in found(severity="error")] == errors
    assert [f["path"] for f in found(rule="instructions-truncated")] == CUT_FOR_CODEX.get(name, [])
    assert [f["path"] for f in found(rule="import-local")] == ["CLAUDE.md"] * (name == "rulesync")
    skipped = [f["message"] for f in found(rule="import-missing", severity="warning")]
    assert skipped == SKIPPED_IMPORTS.get(name, [])

    assert len(repo.run("check").out.splitlines()) <= 60

    documents = open_survey(locate(str(repo.path)).work_tree(), tokenizer="chars").documents
    for encoding in ("cl100k_base", "o200k_base"):
        for text in (document.text for document in documents.values()):
            expected = count_with_tiktoken(text, encoding)
            assert count_with_toktok(text, encoding) == expected
            assert sum(count_with_toktok(part, encoding) for part in sections_of(text)) == expected
    for text in [document.text for document in documents.values() if document.text][:1]:
        excerpt = PartialVocabulary("cl100k_base", FactCache()).encoding_for(text)
        assert len(excerpt.encode_ordinary(text)) == count_with_tiktoken(text, "cl100k_base")
