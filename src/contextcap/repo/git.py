"""Runs Git. Agents and MCP servers aside, it is the only program that contextcap starts."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Mapping

from contextcap.errors import RunError, UnreadableFile
from contextcap.repo.files import MAX_FILE_BYTES, TOO_LARGE

# A partial clone would otherwise download a missing object as soon as it is named.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_ALWAYS = {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_FLAGS = ("--literal-pathspecs", "-c", "core.fsmonitor=false")
_OLDEST = (2, 31)
_EXIT_UNKNOWN_FLAG = 129

NOT_FETCHED = "is not in this partial clone, and contextcap never fetches"


class GitError(RunError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """Git's exit status, if it ran to its end."""


class Git:
    """Git in one directory. It cannot use the network unless it is made with `online`."""

    def __init__(
        self, directory: str, environment: Mapping[str, str], *, online: bool = False
    ) -> None:
        self._directory = directory
        self._environment = {**environment, **_ALWAYS}
        if not online:
            self._environment |= _OFFLINE
        self._reader: subprocess.Popen[bytes] | None = None
        self._known_filters: set[str] | None = None
        self.fetch_missing: Callable[[str], None] | None = None
        """For a caller that may use the network: gets an object that a partial clone lacks."""

    def run(self, *arguments: str, stdin: str = "", timeout: int | None = None) -> str:
        """The command's output. Raises GitError."""
        return self.begin(*arguments, stdin=stdin, timeout=timeout)()

    def begin(
        self, *arguments: str, stdin: str = "", timeout: int | None = None
    ) -> Callable[[], str]:
        """Starts a command. Calling the result waits for its output."""
        process = self._start(*arguments)
        # Git's own options, and the NAME=VALUE after `-c`, come before the command's name.
        name = next(word for word in arguments if not word.startswith("-") and "=" not in word)

        def finish() -> str:
            with process:
                try:
                    output, errors = process.communicate(encode(stdin), timeout)
                except subprocess.TimeoutExpired:
                    raise GitError(f"git {name} took over {timeout} seconds") from None
                finally:
                    process.kill()  # It does nothing to a process that has ended.
            if process.returncode == _EXIT_UNKNOWN_FLAG and name != "version":
                self.require_recent()
            if process.returncode:
                cause = " ".join(decode(errors).split())
                raise GitError(f"git {name} failed: {cause}", process.returncode)
            return decode(output)

        return finish

    def _start(self, *arguments: str, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                (git_program(), *_FLAGS, *arguments),
                cwd=self._directory,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except OSError as error:
            raise GitError(f"could not run git: {error.strerror}") from error

    def ask(self, *arguments: str) -> str | None:
        """The one-line answer, or None where Git has none."""
        try:
            return self.run(*arguments).removesuffix("\n")
        except GitError:
            return None

    def require_recent(self) -> None:
        """Call it after a failure: an old Git's own message hides that its age is the cause."""
        found = re.search(r"(\d+)\.(\d+)", self.run("version"))
        if found and (int(found[1]), int(found[2])) < _OLDEST:
            oldest = ".".join(map(str, _OLDEST))
            raise GitError(f"this needs Git {oldest} or later, and {git_program()} is {found[0]}")

    def filters(self, paths: str) -> dict[str, str]:
        """The filter that this clone runs for each path that has one. `paths` is NUL-separated."""
        if self._known_filters is None:
            self._known_filters = self._filter_names()
        names = self._known_filters
        if not names:
            return {}
        answer = self.run("check-attr", "-z", "--stdin", "filter", stdin=paths + "\0")
        fields = answer.split("\0")[:-1]
        pairs = zip(fields[::3], fields[2::3], strict=True)
        return {path: name for path, name in pairs if name in names}

    def _filter_names(self) -> set[str]:
        drivers = self.ask("config", "--get-regexp", r"^filter\..*\.(clean|smudge|process)$")
        return set(re.findall(r"(?m)^filter\.(.*?)\.(?:clean|smudge|process) ", drivers or ""))

    def touched_on_disk(self) -> list[str]:
        """The tracked files that may differ from the index. No filter is run to find out."""
        flags = []
        for name in self._filter_names():
            for setting in ("clean=", "process=", "required=false"):
                flags += ["-c", f"filter.{name}.{setting}"]
        listed = self.run(*flags, "diff-files", "--name-only", "-z", "--ignore-submodules")
        return listed.split("\0")[:-1]

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def ignores(self, path: str) -> bool:
        """Whether any pattern covers the path, this user's own included. It need not exist."""
        # This command rejects literal pathspecs, and `./` keeps a leading colon from being magic.
        command = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--quiet")
        try:
            self.run(*command, "--", f"./{path}")
        except GitError as error:
            if error.status == 1:
                return False
            raise
        return True

    def next_parents(self) -> list[str]:
        """HEAD, then what is being merged into it. Empty before the first commit."""
        head = self.ask("rev-parse", "--verify", "--quiet", "HEAD")
        if head is None:
            return []
        # A merge without conflicts runs its hook before it writes MERGE_HEAD, but sets these.
        names = [name for name in self._environment if name.startswith("GITHEAD_")]
        merged = {name.removeprefix("GITHEAD_").lower() for name in names}
        if recorded := self.ask("rev-parse", "--verify", "--quiet", "MERGE_HEAD"):
            merged.add(recorded)
        return [head, *sorted(merged - {head})]

    def blob(self, object_id: str) -> bytes:
        """A stored file's bytes. One `git cat-file` serves all calls. Raises UnreadableFile."""
        data = self.blob_if_present(object_id)
        if data is None and self.fetch_missing:
            self.fetch_missing(object_id)
            data = self.blob_if_present(object_id)
        if data is None:
            raise UnreadableFile(NOT_FETCHED)
        return data

    def blob_if_present(self, object_id: str) -> bytes | None:
        if self._reader is None:
            self._reader = self._start("cat-file", "--batch", stderr=subprocess.DEVNULL)
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests and replies
        os.write(requests.fileno(), f"{object_id}\n".encode())
        header = replies.readline().split()  # The object, its type and its size.
        if len(header) != 3:
            self.close()
            return None
        size = int(header[2])
        if size > MAX_FILE_BYTES:
            self.close()
            raise UnreadableFile(TOO_LARGE)
        return replies.read(size + 1).removesuffix(b"\n")

    def close(self) -> None:
        if self._reader is not None:
            with contextlib.suppress(OSError), self._reader as reader:
                reader.kill()
            self._reader = None

    def __del__(self) -> None:
        self.close()


def decode(output: bytes) -> str:
    """Git's bytes as text. Names that are not UTF-8 survive the round trip."""
    return output.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def git_program() -> str:
    """Git's full path, so that a file named `git` in the repository is never run.

    Windows looks for a bare name in the current folder first, and so does any system with a
    relative folder in PATH.
    """
    name = "git.exe" if os.name == "nt" else "git"
    for folder in os.get_exec_path():
        program = os.path.join(folder.strip('"'), name)
        if os.path.isabs(program) and os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise GitError("could not run git: it is not in any folder of PATH")
