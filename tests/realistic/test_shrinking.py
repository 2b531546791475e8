import re

import pytest

from realistic.monorepo import chinese_paragraph, handbook, paragraph


def markdown_files(repo):
    texts = {}
    for path in repo.path.rglob("*.md"):
        if not path.is_symlink():
            texts[path.relative_to(repo.path).as_posix()] = path.read_text("utf-8")
    return texts


def lines(*texts):
    """In words alone, since a move respells links and may change a heading's level."""
    text = re.sub(r"\]\([^)]*\)", "", "\n".join(texts))
    return {" ".join(re.findall(r"\w+", line)) for line in text.splitlines()}


def assert_links_lead_to_the_runbook(repo):
    targets = set()
    for name, text in markdown_files(repo).items():
        folder = (repo.path / name).parent
        for link in re.findall(r"\[the runbook\]\(([^)]+)\)", text):
            targets.add((folder / link).resolve())
    assert targets == {(repo.path / "docs/runbook.md").resolve()}


@pytest.mark.parametrize("prose", [paragraph, chinese_paragraph])
def test_fit_brings_a_long_bridged_file_under_budget_and_loses_no_line(repo, prose):
    repo.write({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": handbook("root", 70, prose)})
    repo.write({"docs/runbook.md": "Page the owner.\n", "README.md": "# Shop\n"}).commit()
    before = markdown_files(repo)
    assert repo.load()["startup_tokens"] > 12_000

    assert repo.run("fit", "--budget", 12_000, "--write").code == 0

    after = markdown_files(repo)
    assert repo.load()["startup_tokens"] <= 12_000
    assert repo.check()["summary"]["errors"] == 0
    assert lines(*before.values()) <= lines(*after.values())
    assert after["README.md"] == before["README.md"]
    assert_links_lead_to_the_runbook(repo)

    assert repo.run("fit", "--budget", 12_000, "--write").code == 0
    assert markdown_files(repo) == after


def test_extract_splits_a_long_file_and_loses_no_line(repo):
    original = handbook("root", 70)
    repo.write({"AGENTS.md": original, "docs/runbook.md": "Page the owner.\n"})

    assert repo.run("extract", "-i", "AGENTS.md", "-d", "details", "-o", "AGENTS.md").code == 0

    after = markdown_files(repo)
    assert len(after["AGENTS.md"]) < len(original) / 4
    assert lines(original) <= lines(*after.values())
    assert_links_lead_to_the_runbook(repo)


def test_each_level_of_compress_saves_more_and_keeps_code_links_and_rules(repo):
    original = handbook("root", 10)
    repo.write({"AGENTS.md": original})
    protected = re.compile(r"```.*?```|\(docs/runbook\.md\)|must not|Never", re.DOTALL)
    sizes = []
    for level in ("light", "medium", "aggressive"):
        result = repo.run("compress", "-i", "AGENTS.md", "-l", level).json
        assert protected.findall(result["compressed_content"]) == protected.findall(original)
        sizes.append(result["metrics"]["compressed_tokens"])
    assert result["metrics"]["original_tokens"] > sizes[0] > sizes[1] > sizes[2]
