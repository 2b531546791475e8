"""Moves and deletes files in real repositories, and commits each change through pre-commit.

    python benchmarks/stale_references.py REPOSITORY...

Each is cloned first. Of ten files that its context names, and ten that it does not, each is moved
in one commit and deleted in another. The hook must stop the commits of the first ten alone, and
--fix must repair their moves. A plain search, which shares no code with the rule, picks the files.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path, PurePosixPath

import contextcap

FILES = 10
HOOK = {
    "id": "contextcap",
    "name": "contextcap",
    "entry": "contextcap-hook",
    "language": "system",
    "always_run": True,
    "pass_filenames": False,
}
TEXT_KINDS = ("instructions", "import", "rule", "skill", "command", "subagent")


def run(clone, *command, check=True):
    return subprocess.run(command, cwd=clone, capture_output=True, text=True, check=check)


def adopt(source, clone):
    """With a baseline, so that only the change can stop a commit."""
    run(".", "git", "clone", "-q", source, clone)
    run(clone, "git", "config", "user.name", "Benchmark")
    run(clone, "git", "config", "user.email", "benchmark@example.invalid")
    config = {"repos": [{"repo": "local", "hooks": [HOOK]}]}
    (clone / ".pre-commit-config.yaml").write_text(json.dumps(config))
    run(clone, "contextcap", "baseline")
    run(clone, "git", "add", "-f", ".pre-commit-config.yaml", ".contextcap-baseline.json")
    run(clone, "git", "commit", "-m", "Adopt contextcap")
    run(clone, "pre-commit", "install")


def choose(clone):
    """Files whose whole path stands in the context, and files whose name stands nowhere in it."""
    context = set()
    for load in contextcap.check(str(clone)).loads:
        context.update(item.path for item in load.items if item.kind in TEXT_KINDS)
    text = "\n".join((clone / path).read_text(errors="replace") for path in sorted(context))
    words = {word.rstrip(".") for word in re.findall(r"[\w./@~$-]+", text)}
    tracked = [PurePosixPath(path) for path in run(clone, "git", "ls-files").stdout.splitlines()]
    in_folder = Counter(path.parent for path in tracked)
    named, unnamed = [], []
    for path in tracked:
        is_plain = path.suffix and len(path.parts) > 1 and (clone / path).is_file()
        if not is_plain or str(path) in context or (clone / path).is_symlink():
            continue
        if str(path) in words:
            named.append(path)
        elif path.name not in text and in_folder[path.parent] > 1:
            unnamed.append(path)
    chance = random.Random(0)
    return chance.sample(named, min(FILES, len(named))), chance.sample(unnamed, FILES)


def is_stopped(clone):
    done = run(clone, "git", "commit", "-m", "Change", check=False)
    if done.returncode and "error[reference-removed]" not in done.stdout + done.stderr:
        sys.exit(f"stopped for another reason:\n{done.stdout}{done.stderr}")
    return done.returncode != 0


def is_repaired(clone, new):
    run(clone, "contextcap", "check", "--staged", "--fix", check=False)
    has_new_name = new.name in run(clone, "git", "diff").stdout
    done = run(clone, "git", "commit", "-a", "-m", "Change", check=False)
    return has_new_name and done.returncode == 0


def replay(clone, files):
    start = run(clone, "git", "rev-parse", "HEAD").stdout.strip()
    outcomes = {"moves stopped": [], "moves repaired": [], "deletions stopped": []}
    for path in files:
        new = path.parent / "moved" / f"new-{path.name}"
        (clone / new).parent.mkdir(exist_ok=True)
        run(clone, "git", "mv", path, new)
        if is_stopped(clone):
            outcomes["moves stopped"].append(path)
            if is_repaired(clone, new):
                outcomes["moves repaired"].append(path)
        run(clone, "git", "reset", "--hard", start)
        run(clone, "git", "rm", path)
        if is_stopped(clone):
            outcomes["deletions stopped"].append(path)
        run(clone, "git", "reset", "--hard", start)
    return outcomes


def main(sources):
    surprises = 0
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            clone = Path(folder) / "clone"
            adopt(source, clone)
            named, unnamed = choose(clone)
            for label, files, expected in (("named", named, named), ("not named", unnamed, [])):
                for outcome, found in replay(clone, files).items():
                    wrong = sorted(map(str, set(found) ^ set(expected)))
                    surprises += len(wrong)
                    figure = f"{outcome} {len(found)} of {len(files)}"
                    print(f"{Path(source).name}, {label}: {figure}", *wrong, flush=True)
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
