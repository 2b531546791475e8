"""Times whole processes in alternating pairs, and prints each result beside its target.

    python benchmarks/speed.py CORPUS [--pairs N]

Run it with the Python of an environment that has contextcap (not editable) and agnix==0.59.3.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from speed_repositories import assemble, context_files, git, with_many_paths

PROGRAMS = Path(sys.executable).parent
FLOOR = [
    sys.executable,
    "-c",
    "import "
    "subprocess,json,argparse,hashlib;subprocess.run(['git','ls-files','-s','-z'],capture_output=True)",
]
AGNIX = [str(PROGRAMS / "agnix"), "."]
CHECK = [str(PROGRAMS / "contextcap"), "check"]
COLD = [*CHECK, "--no-cache"]
HOOK = [str(PROGRAMS / "contextcap-hook")]

# A child's peak memory starts at its parent's, so a small process does the measuring.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
output = [(os.POSIX_SPAWN_DUP2, 2, 1)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=output)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Case(NamedTuple):
    name: str
    repository: Path
    command: list[str]
    rival_name: str
    rival: list[str]
    target: float
    prepare: Callable[[Path], None] = lambda repository: None
    megabytes: int | None = None
    rival_repository: Path | None = None


def measure(command: list[str], repository: Path) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    environment = os.environ | {"AGNIX_TELEMETRY": "0"}
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *command],
        cwd=repository,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds, kilobytes, code = done.stdout.split()
    if int(code) not in (0, 1) or "Too many files" in done.stderr:
        sys.exit(f"{command[0]} did not finish in {repository}: {done.stderr[-500:]}")
    return float(seconds), int(kilobytes) / 1024


def edit_source(repository: Path) -> None:
    """Like most commits: it adds and stages a file that no agent loads."""
    name = f"change_{os.urandom(4).hex()}.py"
    (repository / name).write_text("print()\n")
    git(repository, "add", "--force", name)


def edit_context(repository: Path) -> None:
    with (repository / "AGENTS.md").open("a") as file:
        file.write(f"\nRule {os.urandom(4).hex()}: keep functions short.\n")


def run(case: Case, pairs: int) -> None:
    ours, theirs = [], []
    for _ in range(pairs + 1):
        case.prepare(case.repository)
        ours.append(measure(case.command, case.repository))
        theirs.append(measure(case.rival, case.rival_repository or case.repository))
    del ours[0], theirs[0]  # That pair fills the caches.
    ratio = statistics.median(a[0] / b[0] for a, b in zip(ours, theirs, strict=True))
    peak = max(megabytes for _, megabytes in ours)
    is_met = ratio <= case.target and peak < (case.megabytes or float("inf"))
    times = [f"{statistics.median(s for s, _ in side) * 1000:,.0f} ms" for side in (ours, theirs)]
    result = f"{ratio:.2f} ×" + f", {peak:.0f} MB" * bool(case.megabytes)
    target = f"{case.target} ×" + f", {case.megabytes} MB" * bool(case.megabytes)
    print(
        f"| {case.name} | {times[0]} | {case.rival_name}, {times[1]} | {result} | {target} | "
        f"{'met' if is_met else 'missed'} |",
        flush=True,
    )


def against_agnix(name: str, repository: Path) -> list[Case]:
    return [
        Case(
            f"{name}, no context file changed", repository, CHECK, "agnix", AGNIX, 0.25, edit_source
        ),
        Case(
            f"{name}, one context file edited", repository, CHECK, "agnix", AGNIX, 0.6, edit_context
        ),
        Case(f"{name}, `--no-cache`", repository, COLD, "agnix", AGNIX, 1.5, megabytes=250),
    ]


def cases(corpus: Path, scratch: Path) -> list[Case]:
    ordinary = [
        shutil.copytree(corpus / name, scratch / name, symlinks=True)
        for name in ("python-sdk", "pydantic-ai")
    ]
    large = assemble(corpus, scratch / "large")
    tenfold = assemble(corpus, scratch / "tenfold", 10)
    bare = assemble(corpus, scratch / "bare", only_context=True)
    many = with_many_paths(corpus / "pydantic-ai", scratch / "many", 200_000)
    for repository in (large, tenfold, bare):
        files, paths = context_files(repository), git(repository, "ls-files", "-z").count("\0")
        size = sum(len(text.encode()) for text in files.values()) / 1e6
        print(f"{repository.name}: {paths:,} paths, {len(files):,} context files, {size:.1f} MB")
    return [
        *(
            Case(f"{r.name}, no context file changed", r, CHECK, "floor", FLOOR, 1.5, edit_source)
            for r in ordinary
        ),
        *against_agnix("Large", large),
        Case(
            "Ten times large, `--no-cache`",
            tenfold,
            COLD,
            "large",
            COLD,
            12,
            megabytes=1000,
            rival_repository=large,
        ),
        Case("A hook on 200,000 paths", many, HOOK, "floor", FLOOR, 3, edit_source),
        *against_agnix("Bare", bare),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="a folder of unpacked corpus repositories")
    parser.add_argument("--pairs", type=int, default=15)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        planned = cases(args.corpus.resolve(), Path(scratch))
        os.sync()  # Writing the new files out would slow the first cases.
        print("\n| Case | contextcap | Against | Result | Target | |\n|---|---|---|---|---|---|")
        for case in planned:
            run(case, args.pairs)


if __name__ == "__main__":
    main()
