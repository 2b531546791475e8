"""What `fit` plans for each repository of a corpus, and what that costs beside `check`.

Usage: python benchmarks/fit.py CORPUS [NAME...], where CORPUS holds one repository per folder.
Two more are made: `large`, a monorepo of them all, and `nested`, with 200 instruction files of
42 KB. The corpus is only read. Exits 1 if a plan has a fault or misses a target.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from speed_repositories import assemble, git

BUDGET = 12_000
MAX_TIMES_CHECK = 5
MAX_MEGABYTES = 500
NESTED_FILES, NESTED_BYTES = 200, 42_000
WORDS = """the a of each queue table worker request tenant cache index schema reads writes holds
returns batch event client server token record when after before with from into retry limit"""


def handbook(seed):
    choose = random.Random(seed).choices
    words = WORDS.split()
    text = f"# Service {seed}\n"
    while len(text) < NESTED_BYTES:
        text += f"\n## {' '.join(choose(words, k=3)).title()}\n"
        for _ in range(6):
            text += f"\n{' '.join(choose(words, k=50)).capitalize()} in `src/{seed}.py`.\n"
        text += f"\n- Never drop the {' '.join(choose(words, k=5))}.\n"
    return text


def nested(target):
    for number in range(NESTED_FILES):
        folder = target / f"service{number}"
        folder.mkdir(parents=True)
        (folder / "AGENTS.md").write_text(handbook(number), "utf-8")
    (target / "AGENTS.md").write_text(handbook("root")[:24_000], "utf-8")
    git(target, "init", "-q")
    git(target, "add", ".")
    return target


def run(folder, *arguments):
    """The JSON, the CPU seconds and the peak megabytes of one uncached run."""
    command = [sys.executable, "-m", "contextcap", *arguments, "--no-cache", "--format", "json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    return json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def is_good(folder):
    """Prints the repository's row."""
    plan, seconds, megabytes = run(folder, "fit", "--budget", str(BUDGET))
    if not plan["unmet"] and not plan["steps"]:
        return True
    ratio = seconds / run(folder, "check")[1]
    before = max(load["tokens_before"] for load in plan["loads"])
    after = max(load["tokens_after"] for load in plan["loads"])
    result = "; ".join(plan["faults"]) or ("out of reach" if plan["unmet"] else "fits")
    print(
        f"| {folder.name} | {before:,} | {after:,} | {len(plan['files'])} "
        f"| {len(plan['moved_constraints'])} | {seconds:.1f} | {ratio:.1f} | {megabytes:.0f} "
        f"| {result} |",
        flush=True,
    )
    return not plan["faults"] and ratio < MAX_TIMES_CHECK and megabytes < MAX_MEGABYTES


def main(corpus, names):
    print("| Repository | Before | After | Files | Rules moved | CPU s | × `check` | MB | Result |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|---|")
    everything = [path.name for path in sorted(corpus.iterdir()) if path.is_dir()]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or [*everything, "large", "nested"]:
            folder = corpus / name
            if name == "large":
                folder = assemble(corpus, Path(scratch, name))
            elif name == "nested":
                folder = nested(Path(scratch, name))
            results.append(is_good(folder))
    return not all(results)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
