"""Runs a real agent against the stand-in API, with a throwaway home and a clean environment."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from contextcap.agents.launcher import Installation, Launcher, Stage
from contextcap.agents.measure.stand_in import Reply, Request, Section, StandIn
from contextcap.agents.model import NOMINAL_CHECKOUT, NOMINAL_HOME
from contextcap.agents.supervisor import supervised
from contextcap.errors import RunError
from contextcap.repo.git import Git
from contextcap.wording import shortened

TIMEOUT = 120.0

_KEY = "made-up-key-for-the-stand-in"
_WINDOWS_NEEDS = ("COMSPEC", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "WINDIR")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NOMINAL_UUID = "3f2b8c1e-7a4d-4e9b-b5c6-0d1e2f3a4b5c"
_VERSION = re.compile(r"\d+\.\d+\.\d+(-[\w.]*\w)?")


class NotMeasured(RunError):
    """The message completes "<agent> ..."."""


class Turn(NamedTuple):
    """What to have the agent do."""

    directory: str = "."
    """Where it is launched, from the root."""
    prompt: str = "Say ok."
    script: Sequence[Reply] | None = None
    """With None, the agent is stopped at its first request. Otherwise it runs to its end."""
    model: str | None = None
    arguments: Sequence[str] = ()
    environment: Mapping[str, str] = {}
    timeout: float = TIMEOUT
    plugin: Installation | None = None


class Recording(NamedTuple):
    requests: list[Request]
    """The requests that offer tools, in order."""
    status: int | None
    """None if the agent was stopped."""
    output: str
    refused: list[str]
    """The other hosts that it asked for."""


class FirstRequest(NamedTuple):
    """An agent's first request, with fixed temporary paths and ids, so that runs compare."""

    model: str
    sections: list[Section]


class AgentRunner:
    """Gets an agent's first request for one repository after another, in a temporary folder."""

    def __init__(self, launcher: Launcher, timeout: float = TIMEOUT) -> None:
        self.launcher = launcher
        self._timeout = timeout
        self._baselines: dict[tuple[str, str | None], FirstRequest] = {}

    def __enter__(self) -> Self:
        self._temporary = tempfile.TemporaryDirectory(
            prefix="contextcap-", ignore_cleanup_errors=True
        )
        self._folder = Path(self._temporary.name).resolve()
        return self

    def __exit__(self, *_: object) -> None:
        self._temporary.cleanup()

    @cached_property
    def version(self) -> str | None:
        if find_program(self.launcher) is None:
            raise NotMeasured(
                f"is not installed: `{self.launcher.program}` is not on PATH. "
                f"`npm install --global {self.launcher.package}` installs it."
            )
        root, home = self._cleared()
        turn = Turn(environment=self._caches(), timeout=self._timeout)
        recording = drive(self.launcher, root, home, turn, only_arguments=["--version"])
        found = _VERSION.search(recording.output)
        return found[0] if found and recording.status == 0 else None

    def baseline(self, directory: str, model: str | None) -> FirstRequest:
        """What the agent sends from an empty repository."""
        if (directory, model) not in self._baselines:
            self._baselines[directory, model] = self.first_request(
                lambda root: None, directory, model
            )
        return self._baselines[directory, model]

    def first_request(
        self,
        fill: Callable[[Path], object],
        directory: str,
        model: str | None,
        plugin: Installation | None = None,
    ) -> FirstRequest:
        """`fill` writes the repository's files. The agent trusts them."""
        root, home = self._cleared()
        Git(str(root), _clean_environment(home)).run("init", "--quiet", "--template=")
        fill(root)
        (root / directory).mkdir(parents=True, exist_ok=True)
        turn = Turn(directory, model=model, environment=self._caches(), timeout=self._timeout)
        recording = drive(self.launcher, root, home, turn._replace(plugin=plugin))
        if not recording.requests:
            raise NotMeasured(self._why_silent(recording))
        request = recording.requests[0]
        sections = [one._replace(text=self._normalised(one.text)) for one in request.sections]
        return FirstRequest(request.model, sections)

    def _cleared(self) -> tuple[Path, Path]:
        """An empty repository and home, at the same paths in every run."""
        root, home = self._folder / "repository", self._folder / "home"
        for folder in (root, home):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
        return root, home

    def _caches(self) -> dict[str, str]:
        """An agent unpacks or compiles itself at its first start. Later runs are spared that."""
        cache = self._folder / "cache"
        return {"XDG_CACHE_HOME": str(cache), "NODE_COMPILE_CACHE": str(cache / "node")}

    def _normalised(self, text: str) -> str:
        root = self._folder / "repository"
        for spelling in (str(root), root.as_posix()):
            text = text.replace(spelling, NOMINAL_CHECKOUT)
        text = text.replace(str(self._folder / "home"), NOMINAL_HOME)
        name = self._folder.name
        for spelling in (name, name.replace("_", "-")):  # An agent names folders after the path.
            text = text.replace(spelling, "contextcap")
        return _UUID.sub(_NOMINAL_UUID, text)

    def _why_silent(self, recording: Recording) -> str:
        if recording.status is None:
            cause = f"sent no request in {self._timeout:g} s, and was stopped."
        else:
            cause = f"exited with status {recording.status} and sent no request."
        last_lines = " ".join(recording.output.strip().splitlines()[-3:])
        if not last_lines:
            return cause
        return f"{cause} It said: {shortened(last_lines, 400)}"


def find_program(launcher: Launcher) -> str | None:
    return shutil.which(launcher.program, path=_search_path())


def drive(
    launcher: Launcher, root: Path, home: Path, turn: Turn, only_arguments: Sequence[str] = ()
) -> Recording:
    """The agent trusts `root`, so it runs whatever hooks and servers are there. `home` is kept."""
    program = find_program(launcher)
    if program is None:
        raise RunError(f"`{launcher.program}` is not on PATH")
    environment = _clean_environment(home)
    deadline = time.monotonic() + turn.timeout
    with StandIn(turn.script or ()) as api, tempfile.TemporaryFile() as output:
        stage = Stage(api.url, _KEY, home, root, turn.prompt, turn.model, turn.plugin)
        invocation = launcher.prepare(stage)
        environment |= {**_proxied(api.url), **invocation.environment, **turn.environment}
        last = only_arguments or [*invocation.arguments, *turn.arguments]
        for arguments in (*invocation.preparations, last):
            # Leaving this block in any way closes the supervisor's input, which ends the agent.
            with subprocess.Popen(
                supervised([program, *arguments], is_server=False),
                cwd=root / turn.directory,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C must not end it before it has cleaned up.
            ) as supervisor:
                while supervisor.returncode is None and time.monotonic() < deadline:
                    if turn.script is None and api.requests:
                        break
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        supervisor.wait(0.02)
                status = supervisor.returncode
            if status != 0:
                break
        output.seek(0)
        printed = output.read().decode("utf-8", "replace")
    return Recording(api.requests, status, printed, api.refused)


def _search_path() -> str:
    """PATH without its relative entries, which would lead into the repository."""
    return os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))


def _clean_environment(home: Path) -> dict[str, str]:
    """Nothing of the user's but PATH, so no key, proxy or setting comes along."""
    temporary = home / "tmp"
    temporary.mkdir(parents=True, exist_ok=True)
    environment = {
        "PATH": _search_path(),
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "LANG": "C.UTF-8",
        "NO_COLOR": "1",
        "DO_NOT_TRACK": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    if os.name != "nt":
        return environment | {"SHELL": "/bin/bash"}
    for name in ("USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        environment[name] = str(home)
    for name in ("TEMP", "TMP"):
        environment[name] = str(temporary)
    return environment | {name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ}


def _proxied(url: str) -> dict[str, str]:
    """Sends any other request, such as telemetry, to the stand-in, which refuses it."""
    proxies = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "ALL_PROXY": url, "NO_PROXY": "127.0.0.1"}
    return proxies | {name.lower(): value for name, value in proxies.items()}
