"""The promises of `fit`, on generated documents and on public repositories."""

import posixpath
import re
from collections import Counter
from itertools import pairwise
from random import Random

import pytest
from markdown_it import MarkdownIt

from random_documents import LINKED_FILES, Writer, link_targets
from shrink.fit.fit_samples import snapshot

SIZE_RULES = ("startup-budget", "file-budget", "line-count", "instructions-truncated")
POINTER = re.compile(r", read (?:and follow )?\[[^\]]+\.md\.")


def errors(repo):
    return Counter((rule, path) for rule, level, path, _ in repo.findings() if level == "error")


def texts(repo):
    return {p: data.decode() for p, data in snapshot(repo).items() if p.endswith(".md")}


def reachable(repo, agent, files):
    """The text that an agent loads, and whatever that names, in turn."""
    found = [path for kind, path in repo.startup(agent) if path in files and "listing" not in kind]
    for path in found:
        links = re.findall(r"\]\((\S+?\.md)\)", files[path])
        named = [posixpath.normpath(f"{posixpath.dirname(path) or '.'}/{link}") for link in links]
        named += re.findall(r"`(\S+\.md)`", files[path])
        found += [name for name in named if name in files and name not in found]
    return "\n".join(files[path] for path in found)


@pytest.mark.parametrize("seed", range(20))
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

    # Text above the first heading cannot move, which puts some budgets out of reach.
    unmet = repo.run("fit", "--budget", budget, "--format", "json").json["unmet"]
    budget = max([budget, *(limit["closest"] for limit in unmet if limit["unit"] == "token")])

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
    old_links = {link for path, text in files.items() for link in link_targets(path, text)}
    assert old_links <= links <= old_links | set(after)
    everything, originally = "\n".join(after.values()), "\n".join(files.values())
    for sentence in shared.sentences + own.sentences:
        assert 1 <= everything.count(sentence) <= originally.count(sentence)
    at_startup = "".join(after[path] for kind, path in repo.startup() if "listing" not in kind)
    listed = "".join(rule["text"] for rule in run.json["moved_constraints"])
    assert [rule for rule in shared.rules + own.rules if rule not in at_startup + listed] == []
    assert repo.run("fit", "--budget", budget, "--write").code == 0
    assert texts(repo) == after


@pytest.mark.parametrize("seed", range(6))
def test_generated_files_without_a_budget(repo, seed):
    """Here sections share a document, and parts of one stay behind."""
    random = Random(seed)
    writer = Writer(random)
    small = [f"## Part {n}\n\n" + f"- Fact {n}.\n" * random.randint(3, 9) for n in range(9)]
    text = f"{writer.document(40)}\n\n" + "\n".join(small)
    config = f"max_lines: {text.count(chr(10)) - random.randint(20, 50)}\n"
    repo.write({"CLAUDE.md": text, ".contextcap.yaml": config, **LINKED_FILES})

    run = repo.run("fit", "--write", "--format", "json")

    assert (run.code, run.json["faults"], run.json["written"]) == (0, [], True)
    after = texts(repo)
    reached = reachable(repo, "claude", after)
    assert [part for part in (*writer.sentences, *writer.fences) if part not in reached] == []
    assert reached.count("- Fact") == text.count("- Fact")
    links = {link for path, text in after.items() for link in link_targets(path, text)}
    assert set(link_targets("CLAUDE.md", text)) <= links


def paragraphs(files):
    """Less what a move respells: the targets of links, and the marks of imports."""
    found = Counter()
    for text in files.values():
        tokens = MarkdownIt().parse(text)
        for opening, token in pairwise(tokens):
            if opening.type == "paragraph_open" or token.type == "fence":
                found[" ".join(re.sub(r"\]\([^)]*\)|[@`]", "", token.content).split())] += 1
    return found


@pytest.mark.parametrize("name", ["Archon", "discopy", "divinesense"])
def test_public_repositories(corpus, name):
    repo = corpus(name)
    before, errors_before = texts(repo), errors(repo)
    assert repo.load()["startup_tokens"] > 12_000

    run = repo.run("fit", "--budget", 12_000, "--write", "--format", "json")
    plan = run.json
    assert run.code == 0

    after = texts(repo)
    assert repo.load()["startup_tokens"] <= 12_000
    assert errors(repo) == {key: n for key, n in errors_before.items() if key[0] not in SIZE_RULES}
    old = paragraphs({path: text for path, text in before.items() if after[path] != text})
    changed = {path: text for path, text in after.items() if before.get(path) != text}
    new = paragraphs(changed)
    # A line that names a heading in another file gains a link, and loses its "below".
    assert len(old - new) <= len(plan["cross_references"])
    assert len([text for text in new - old if not POINTER.search(text)]) == len(old - new)
    for path, text in changed.items():
        for link in set(re.findall(r"\]\(([^):#]+)[)#]", text)):
            is_old = f"]({link}" in before.get(path, "")
            assert is_old or ((repo.path / path).parent / link).exists()
    assert after.get("README.md") == before.get("README.md")
    assert repo.run("fit", "--budget", 12_000, "--write").code == 0
    assert texts(repo) == after
