import contextlib
import json
import os
import sys
import threading

import pytest

from contextcap.documents import Document
from contextcap.documents.markdown.named_paths import named_paths
from contextcap.gate import parsing_ahead
from contextcap.gate.parsing_ahead import ParsingAhead
from contextcap.repo.facts import FactCache
from contextcap.rules.stale.named_commands import named_commands

PASSAGE = "Keep each function short, and name it after what it returns to its caller. " * 4
SKILL = (
    "---\nname: ship\ndescription: Ships a release.\n---\n"
    "In `docs/`:\n\n- Read [the guide](Guía.md) and `gone.md`.\n"
    f"- Run `npm run ship`.\n\n{PASSAGE}\n"
)
FILES = {
    "CLAUDE.md": f"{PASSAGE}\n\nSee [it](docs/gone.md).\n",
    ".claude/skills/ship/SKILL.md": SKILL,
    "package.json": '{"scripts": {"test": "jest"}}',
}


@pytest.fixture(autouse=True)
def any_size_is_worth_a_process(monkeypatch):
    monkeypatch.setattr(parsing_ahead, "WORTH_A_PROCESS_BYTES", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


@pytest.fixture
def waiting(monkeypatch):
    """A run waits for the process after each document, and so takes all that it offers."""
    offered = threading.Semaphore(0)
    offer, add = FactCache.offer, ParsingAhead.add

    def offer_and_tell(cache, facts):
        offer(cache, facts)
        offered.release()

    def add_and_wait(ahead, document, *job):
        add(ahead, document, *job)
        assert offered.acquire(timeout=60)

    monkeypatch.setattr(FactCache, "offer", offer_and_tell)
    monkeypatch.setattr(ParsingAhead, "add", add_and_wait)


def facts_of(document):
    facts = [named_paths(document), named_commands(document), document.passages]
    assert all(facts)
    return json.dumps([*facts, document.has_actions])


def test_the_facts_of_the_process_are_the_same_and_need_no_tree(waiting):
    cache = FactCache()
    document = Document("ship/SKILL.md", SKILL.encode(), cache)
    with contextlib.closing(ParsingAhead(cache)) as ahead:
        ahead.add(document)
        ahead.add_context([document])
    assert facts_of(document) == facts_of(Document("ship/SKILL.md", SKILL.encode()))
    assert "tree" not in vars(document)


def test_a_check_finds_the_same_and_runs_no_file_of_the_repository(repo, monkeypatch, request):
    repo.write({**FILES, "queue.py": "open('ran', 'w')", "contextcap.py": "open('ran', 'w')"})
    monkeypatch.chdir(repo.path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 1)
        alone = repo.findings("--no-cache")
    assert len(alone) >= 3
    request.getfixturevalue("waiting")
    assert repo.findings("--no-cache") == alone
    assert not (repo.path / "ran").exists()


@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexit 1\n", "#!/bin/sh\nexec sleep 600\n"])
def test_a_process_that_is_missing_fails_or_hangs_changes_nothing(repo, monkeypatch, script):
    expected = repo.write(FILES).findings("--no-cache")
    program = repo.path.parent / "python"
    if script:
        program.write_text(script)
        program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    threads = threading.active_count()
    assert repo.findings("--no-cache") == expected
    assert threading.active_count() == threads
