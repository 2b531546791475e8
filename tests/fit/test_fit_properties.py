"""The promises of `fit`, on generated documents and on public repositories."""

import re
from collections import Counter
from random import Random

import pytest

from fit_samples import snapshot
from random_documents import LINKED_FILES, Writer, link_targets

SIZE_RULES = ("startup-budget", "file-budget", "line-count", "instructions-truncated")


def errors(repo):
    return Counter((rule, path) for rule, level, path, _ in repo.findings() if level == "error")


def texts(repo):
    return {p: data.decode() for p, data in snapshot(repo).items() if p.endswith(".md")}


def reachable(repo, agent, files):
    """The text that an agent loads, and whatever that names, in turn."""
    found = [path for kind, path in repo.startup(agent) if not kind.endswith("-listing")]
    for path in found:
        named = re.findall(r"\(see: (\S+)\)|`(\S+\.md)`", files[path])
        found += [name for name in map("".join, named) if name in files and name not in found]
    return "\n".join(files[path] for path in found)


@pytest.mark.parametrize("seed", range(30))
def test_generated_repositories(repo, seed):
    random = Random(seed)
    shared, own = Writer(random), Writer(random, "m")
    copied = shared.lines("", 8)
    agents = f"{shared.document(random.randint(20, 70))}\n\n{copied}\n"
    files = {
        "AGENTS.md": agents,
        "CLAUDE.md": f"@AGENTS.md\n@guide.md\n\n{copied}\n\n{own.document(15)}",
        "guide.md": own.document(15),
    }
    repo.write(files | LINKED_FILES)
    budget = int(repo.load()["startup_tokens"] * random.uniform(0.3, 0.9))

    run = repo.run("fit", "--budget", budget, "--write", "--format", "json")

    assert (run.code, run.json["faults"]) == (0, [])
    assert max(repo.load(agent)["startup_tokens"] for agent in ("claude", "codex")) <= budget
    assert not errors(repo)
    after = texts(repo)
    for agent, writers in {"codex": [shared], "claude": [shared, own]}.items():
        text = reachable(repo, agent, after)
        wanted = (part for writer in writers for part in (*writer.sentences, *writer.fences))
        assert [part for part in wanted if part not in text] == []
    links = {link for path, text in after.items() for link in link_targets(path, text)}
    assert links == {link for path, text in files.items() for link in link_targets(path, text)}
    at_startup = "".join(after[path] for kind, path in repo.startup() if "listing" not in kind)
    listed = "".join(rule["text"] for rule in run.json["moved_constraints"])
    assert [rule for rule in shared.rules + own.rules if rule not in at_startup + listed] == []
    assert repo.run("fit", "--budget", budget, "--write").code == 0
    assert texts(repo) == after


def sentences(text):
    """In words alone, since a move respells links and imports."""
    text = re.sub(r"\]\([^)]*\)", "", text)
    return {" ".join(re.findall(r"\w+", part)) for part in re.split(r"\n|(?<=[.。]) ", text)}


@pytest.mark.parametrize("name", ["Archon", "discopy", "divinesense"])
def test_public_repositories(corpus, name):
    repo = corpus(name)
    before, errors_before = texts(repo), errors(repo)
    assert repo.load()["startup_tokens"] > 12_000

    assert repo.run("fit", "--budget", 12_000, "--write").code == 0

    after = texts(repo)
    assert repo.load()["startup_tokens"] <= 12_000
    assert errors(repo) == {key: n for key, n in errors_before.items() if key[0] not in SIZE_RULES}
    assert sentences("\n".join(before.values())) <= sentences("\n".join(after.values()))
    assert after.get("README.md") == before.get("README.md")
    assert repo.run("fit", "--budget", 12_000, "--write").code == 0
    assert texts(repo) == after
