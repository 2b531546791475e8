"""Times whole processes in alternating pairs, and prints each result beside its target.

    python benchmarks/speed.py CORPUS [--only WORD] [--pairs N] [--processor-time]

Run it with the Python of an environment that has contextcap (not editable) and agnix==0.59.3.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from speed_repositories import Repositories, git

PROJECT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(sys.executable).parent
ORDINARY = ("python-sdk", "pydantic-ai")
INSTALL_ROW = "What `pip install .` adds to an empty environment"
INSTALL_MEGABYTES = 50

_FLOOR_PROGRAM = """
import subprocess, json, argparse, hashlib
subprocess.run(['git', 'ls-files', '-s', '-z'], capture_output=True)
"""
# A child's peak memory starts at its parent's, so a small process does the measuring.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
output = [(os.POSIX_SPAWN_DUP2, 2, 1)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=output)
_, status, usage = os.wait4(child, 0)
elapsed = time.perf_counter() - start
print(elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Program(NamedTuple):
    name: str
    command: list[str]
    stdin: str = ""
    repository: str | None = None
    """Where it runs, if not in the case's repository."""


_EDITED_SOURCE = "edited_by_an_agent.py"
_EDIT_CALL = {"session_id": "one", "tool_name": "Edit", "tool_input": {"file_path": _EDITED_SOURCE}}

FLOOR = Program("floor", [sys.executable, "-c", _FLOOR_PROGRAM])
AGNIX = Program("agnix", [str(PROGRAMS / "agnix"), "."])
CHECK = Program("check", [str(PROGRAMS / "contextcap"), "check"])
COLD = Program("check", [*CHECK.command, "--no-cache"])
COLD_ON_LARGE = Program("large", COLD.command, repository="large")
HOOK = Program("hook", [str(PROGRAMS / "contextcap-hook")])
AGENT_HOOK = Program(
    "agent-hook",
    [str(PROGRAMS / "contextcap"), "agent-hook", "--agent", "claude"],
    stdin=json.dumps(_EDIT_CALL),
)


def change_nothing(repository: Path) -> None:
    pass


def add_source(repository: Path) -> None:
    """Like most commits: it adds and stages a file that no agent loads."""
    name = f"change_{os.urandom(4).hex()}.py"
    (repository / name).write_text("print()\n")
    git(repository, "add", "--force", name)


def edit_source(repository: Path) -> None:
    with (repository / _EDITED_SOURCE).open("a") as file:
        file.write("print()\n")


def edit_context(repository: Path) -> None:
    with (repository / "AGENTS.md").open("a") as file:
        file.write(f"\nRule {os.urandom(4).hex()}: keep functions short.\n")


def stage_context(repository: Path) -> None:
    edit_context(repository)
    git(repository, "add", "AGENTS.md")


class Case(NamedTuple):
    name: str
    repository: str
    prepare: Callable[[Path], None]
    program: Program
    rival: Program
    target: float
    megabytes: int | None = None


def cases() -> list[Case]:
    found = []
    for name in ORDINARY:
        found += [
            Case(f"{name}, no context file changed", name, add_source, CHECK, FLOOR, 1.3),
            Case(f"{name}, the same as a hook", name, add_source, HOOK, FLOOR, 1.3),
            Case(f"{name}, `agent-hook`, source edited", name, edit_source, AGENT_HOOK, FLOOR, 1.5),
            Case(f"{name}, root instruction file edited", name, edit_context, CHECK, FLOOR, 4),
            Case(f"{name}, that edit staged, as a hook", name, stage_context, HOOK, FLOOR, 4),
        ]
    tenfold = "Ten times large, `--no-cache`"
    return [
        *found,
        Case("Large, no context file changed", "large", add_source, CHECK, AGNIX, 0.25),
        Case("Large, one context file edited", "large", edit_context, CHECK, AGNIX, 0.6),
        Case("Large, `--no-cache`", "large", change_nothing, COLD, AGNIX, 1.5, 250),
        Case(tenfold, "tenfold", change_nothing, COLD, COLD_ON_LARGE, 12, 1000),
        Case("A hook on 200,000 paths", "many", add_source, HOOK, FLOOR, 3),
        # The target is to be no slower than release 0.1.0, and this was its result.
        Case("Bare, no context file changed", "bare", add_source, CHECK, AGNIX, 0.39),
        Case("Bare, one context file edited", "bare", edit_context, CHECK, AGNIX, 1.5),
        Case("Bare, `--no-cache`", "bare", change_nothing, COLD, AGNIX, 3, 250),
    ]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(program: Program, repository: Path, is_processor_time: bool) -> Cost:
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *program.command],
        cwd=repository,
        env=os.environ | {"AGNIX_TELEMETRY": "0"},
        input=program.stdin,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds, processor_seconds, kilobytes, code = done.stdout.split()
    # `agent-hook` exits with 0 whatever happens, and here it has nothing to say.
    has_complained = program is AGENT_HOOK and done.stderr
    if int(code) not in (0, 1) or has_complained or "Too many files" in done.stderr:
        sys.exit(f"{program.name} did not finish in {repository}: {done.stderr[-500:]}")
    if is_processor_time:
        seconds = processor_seconds
    return Cost(float(seconds), int(kilobytes) / 1024)


def run(case: Case, repositories: Repositories, pairs: int, is_processor_time: bool) -> None:
    repository = repositories.get(case.repository)
    rival_repository = repositories.get(case.rival.repository or case.repository)
    ours, theirs = [], []
    for _ in range(pairs + 1):
        case.prepare(repository)
        ours.append(measure(case.program, repository, is_processor_time))
        theirs.append(measure(case.rival, rival_repository, is_processor_time))
    del ours[0], theirs[0]  # That pair fills the caches.

    ratio = statistics.median(a.seconds / b.seconds for a, b in zip(ours, theirs, strict=True))
    result = f"{ratio:.2f} ×"
    target = f"{case.target} ×"
    is_met = ratio <= case.target
    if case.megabytes:
        peak = max(cost.megabytes for cost in ours)
        result += f", {peak:.0f} MB"
        target += f", {case.megabytes} MB"
        is_met = is_met and peak < case.megabytes
    against = f"{case.rival.name}, {median_time(theirs)}"
    print_row([case.name, median_time(ours), against, result, target], is_met)


def median_time(costs: list[Cost]) -> str:
    seconds = statistics.median(cost.seconds for cost in costs)
    return f"{seconds * 1000:,.0f} ms"


def run_install(environment: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    empty = megabytes_in(environment)
    subprocess.run([environment / "bin" / "pip", "install", "--quiet", PROJECT], check=True)
    added = megabytes_in(environment) - empty
    cells = [INSTALL_ROW, "", "", f"{added:.1f} MB", f"{INSTALL_MEGABYTES} MB"]
    print_row(cells, added < INSTALL_MEGABYTES)


def megabytes_in(folder: Path) -> float:
    """The sum of the files' sizes, compiled bytecode included."""
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def print_row(cells: list[str], is_met: bool) -> None:
    verdict = "met" if is_met else "missed"
    print("|", " | ".join([*cells, verdict]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="a folder of unpacked corpus repositories")
    parser.add_argument("--only", default="", metavar="WORD", help="the rows whose name holds it")
    parser.add_argument("--pairs", type=int, default=15)
    parser.add_argument(
        "--processor-time", action="store_true", help="user and system time, for a busy machine"
    )
    args = parser.parse_args()
    word = args.only.lower()
    chosen = [case for case in cases() if word in case.name.lower()]
    wants_install = word in INSTALL_ROW.lower()
    if not chosen and not wants_install:
        parser.error(f"no row's name holds {args.only!r}")

    with tempfile.TemporaryDirectory() as scratch:
        repositories = Repositories(args.corpus.resolve(), Path(scratch))
        for case in chosen:
            repositories.get(case.repository)
            repositories.get(case.rival.repository or case.repository)
        os.sync()  # Writing the new files out would slow the first cases.
        print("\n| Case | contextcap | Against | Result | Target | |\n|---|---|---|---|---|---|")
        for case in chosen:
            run(case, repositories, args.pairs, args.processor_time)
        if wants_install:
            run_install(Path(scratch) / "environment")


if __name__ == "__main__":
    main()
