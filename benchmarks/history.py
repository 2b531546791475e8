"""Times `history` on 3,000 commits, of which 100 touch context, against one uncached `check`.

python benchmarks/history.py CORPUS
"""

import argparse
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from speed import COLD, PROGRAMS, Program, measure
from speed_repositories import git

COMMITS, CONTEXT_COMMITS, TARGET = 3000, 100, 40


def add_commits(repository: Path) -> None:
    """Every other ordinary commit adds a file, which is dearer to rule out than an edit."""
    chance = random.Random(1)
    text = (repository / "AGENTS.md").read_text("utf-8")
    vocabulary = [word for word in text.split() if word.isalpha()]
    branch = git(repository, "symbolic-ref", "HEAD").strip()
    stream = []
    for number in range(1, COMMITS + 1):
        path, content = f"src/generated/module_{number // 2}.py", f"value = {number}\n"
        if number % (COMMITS // CONTEXT_COMMITS) == 0:
            text += f"\n{' '.join(chance.choices(vocabulary, k=60))}.\n"
            path, content = "AGENTS.md", text
        stream += [
            f"commit {branch}",
            f"committer Bench <bench@example.invalid> {1_700_000_000 + number * 9000} +0000",
            f"data <<END\nChange {number}\nEND",
        ]
        if number == 1:
            stream.append(f"from {branch}^0")
        stream += [f"M 100644 inline {path}", f"data {len(content.encode())}", content]
    git(repository, "fast-import", "--quiet", stdin="\n".join(stream) + "\n")
    git(repository, "reset", "--quiet", "--hard")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="a folder of unpacked corpus repositories")
    args = parser.parse_args()
    history = Program("history", [str(PROGRAMS / "contextcap"), "history", "--no-cache"])
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch) / "repository"
        shutil.copytree(args.corpus / "pydantic-ai", repository, symlinks=True)
        add_commits(repository)
        pairs = []
        for _ in range(3):
            pairs.append([measure(program, repository, False) for program in (history, COLD)])
    ours = statistics.median(pair[0].seconds for pair in pairs)
    check = statistics.median(pair[1].seconds for pair in pairs)
    peak = max(pair[0].megabytes for pair in pairs)
    print(f"history {ours:.1f} s and {peak:.0f} MB, check {check:.2f} s")
    print(f"{ours / check:.1f} ×, target {TARGET} ×")


if __name__ == "__main__":
    main()
