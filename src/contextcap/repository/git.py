"""Runs Git, with fetching switched off."""

from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Callable, Mapping

from contextcap.errors import RunError, UnreadableFile
from contextcap.repository.files import MAX_FILE_BYTES, TOO_LARGE

# A partial clone would otherwise download a missing object as soon as it is named.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
_COMMAND = ("git", "--literal-pathspecs", "-c", "core.fsmonitor=false")


class GitError(RunError):
    pass


def decode(output: bytes) -> str:
    """Git's bytes as text. Names that are not UTF-8 survive the round trip."""
    return output.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class Git:
    def __init__(self, directory: str, environment: Mapping[str, str]) -> None:
        self._directory = directory
        self._environment = {**environment, **_OFFLINE, "LC_ALL": "C"}
        self._reader: subprocess.Popen[bytes] | None = None

    def _start(self, *arguments: str, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                (*_COMMAND, *arguments),
                cwd=self._directory,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except OSError as error:
            raise GitError(f"could not run git: {error.strerror}") from error

    def begin(self, *arguments: str) -> Callable[[], str]:
        """Starts a command. Calling the result waits for its output."""
        process = self._start(*arguments)

        def finish() -> str:
            output, complaint = process.communicate()
            if process.returncode:
                raise GitError(f"git {arguments[0]} failed: {decode(complaint).strip()}")
            return decode(output)

        return finish

    def run(self, *arguments: str) -> str:
        return self.begin(*arguments)()

    def ask(self, *arguments: str) -> str | None:
        """The one-line answer, or None where Git has none."""
        try:
            return self.run(*arguments).removesuffix("\n")
        except GitError:
            return None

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
        if self._reader is None:
            self._reader = self._start("cat-file", "--batch", stderr=subprocess.DEVNULL)
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests and replies
        os.write(requests.fileno(), f"{object_id}\n".encode())
        header = replies.readline().split()  # The object, its type and its size.
        if len(header) != 3:
            self.close()
            raise UnreadableFile("is not in this partial clone, and contextcap never fetches")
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
