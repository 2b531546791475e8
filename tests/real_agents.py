"""Runs a real agent against the stand-in API, in a network namespace that has only loopback.

The agents are those in .venv-agents, or in the folder of programs that CONTEXTCAP_AGENTS names.

    script = [Reply(calls=[Call("Read", {"file_path": "a.py"})]), Reply("Done.")]
    recording = run_agent("claude", repo.path, tmp_path / "home", script=script)
    assert "print(" in recording.requests[1].text
"""

import os
import pickle
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from contextcap.agents.measure.running import Turn, drive
from contextcap.agents.registry import AGENTS
from support import PROJECT, unavailable

PROGRAMS = Path(os.environ.get("CONTEXTCAP_AGENTS", PROJECT / ".venv-agents/node_modules/.bin"))
OFFLINE = PROJECT / "scripts" / "offline"
# Running this file in its place would import pytest for every agent.
CALL_PICKLED = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)"


def run_offline(agent, command, env=None, **options):
    """Runs any command with the agents on PATH. Skips the test if `agent` cannot be run."""
    if not (PROGRAMS / AGENTS[agent].launcher().program).exists():
        unavailable(f"{agent} is not in {PROGRAMS}: run `scripts/conformance --install`")
    if sys.platform != "linux" or not shutil.which("unshare"):
        unavailable("a real agent must run without a network, which needs Linux and unshare")
    if subprocess.run([OFFLINE, "true"], capture_output=True, check=False).returncode:
        unavailable("a real agent must run without a network, and `unshare -rn` is not allowed")
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"} | (env or {})
    return subprocess.run(
        [OFFLINE, *command], env=environment, capture_output=True, check=False, **options
    )


def run_agent(agent, root, home, **turn):
    """Gives a `Recording`. The keywords are those of `Turn`; transcripts stay in `home`."""
    launcher = AGENTS[agent].launcher()
    job = partial(drive, launcher, Path(root).resolve(), Path(home).resolve(), Turn(**turn))
    done = run_offline(agent, [sys.executable, "-c", CALL_PICKLED], input=pickle.dumps(job))
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)
