"""Times `usage` on 50 and 500 MB of transcripts, against `json.loads` on each of their lines.

python benchmarks/usage.py TRANSCRIPTS [--ccusage PROGRAM]

TRANSCRIPTS is a folder of Claude Code's and Codex's logs, named claude*.jsonl.gz and
codex*.jsonl.gz. They are copied with new ids into a throwaway home. Linux only.
"""

import argparse
import gzip
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MEGABYTE = 10**6
SIZES = (50, 500)
FLOOR = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with path.open(encoding="utf-8", newline="\\n") as file:
        for line in file:
            json.loads(line)
"""
UUID_END = re.compile(r"(?<=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-)[0-9a-f]{6}")


class Cost(NamedTuple):
    seconds: float
    """Of the processor, in user and system mode."""
    megabytes: float
    output: str


def make_repository(root: Path) -> None:
    files = dict.fromkeys(("CLAUDE.md", "AGENTS.md"), "Run the tests.\n" * 100)
    for number in range(20):
        text = f"---\nname: skill-{number}\ndescription: Does thing {number}.\n---\n1. Do it.\n"
        files[f".claude/skills/skill-{number}/SKILL.md"] = text
        files[f".claude/rules/{number}.md"] = f"---\npaths: ['**/*{number}.go']\n---\nTake care.\n"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)


def fill_home(home: Path, root: Path, samples: Path, megabytes: int) -> int:
    """Gives the number of runs."""
    folders = {
        "claude": home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root)),
        "codex": home / ".codex/sessions/2026/03/01",
    }
    texts = []
    for agent, folder in folders.items():
        folder.mkdir(parents=True)
        for file in sorted(samples.glob(f"{agent}*.jsonl.gz")):
            text = gzip.decompress(file.read_bytes()).decode()
            launch = re.search(r'"cwd": ?"([^"]+)"', text)[1]
            texts.append((folder, text.replace(launch, str(root))))
    written = 0
    for number, (folder, text) in enumerate(itertools.cycle(texts), 1):
        copy = UUID_END.sub(f"{number:06x}", text).replace('"msg_', f'"msg_{number}')
        written += (folder / f"rollout-{number}.jsonl").write_bytes(copy.encode())
        if written >= megabytes * MEGABYTE:
            return number
    raise SystemExit(f"{samples} has no transcripts")


def measure(command: list[object], root: Path, home: Path) -> Cost:
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
    offline = ["unshare", "--map-root-user", "--net", *map(str, command)]
    with subprocess.Popen(offline, cwd=root, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read().decode()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed")
    return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / MEGABYTE, output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--ccusage", type=Path, help="also run this program, from npm")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, metavar="MB")
    args = parser.parse_args()
    usage = [sys.executable, "-m", "contextcap", "usage", "--format", "json"]
    seconds = []
    for megabytes in args.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            root, home = Path(scratch).resolve() / "repository", Path(scratch) / "home"
            make_repository(root)
            measure(usage, root, home)  # Fills the cache of the repository's own files.
            runs = fill_home(home, root, args.transcripts, megabytes)
            floor = measure([sys.executable, "-c", FLOOR, home], root, home)
            ours = measure(usage, root, home)
            assert json.loads(ours.output)["runs"] == runs
            print(
                f"{megabytes} MB, {runs} runs: json.loads {floor.seconds:.2f} s; "
                f"usage {ours.seconds:.2f} s, {ours.seconds / floor.seconds:.2f} times that "
                f"(target 3), {ours.megabytes:.0f} MB (target 300)"
            )
            if args.ccusage:
                theirs = measure([args.ccusage, "daily", "--offline", "--json"], root, home)
                assert json.loads(theirs.output)["daily"]
                print(f"  ccusage {theirs.seconds:.2f} s, {theirs.megabytes:.0f} MB")
        seconds.append(ours.seconds)
    print(f"The largest took {seconds[-1] / seconds[0]:.1f} times as long as the smallest")


if __name__ == "__main__":
    main()
