"""Parses documents in a second process, while a cold run of a large repository does the rest.

The run never waits for it. What has not arrived when it is needed is worked out as usual, so any
trouble with the process costs only time.
"""

import contextlib
import gc
import marshal
import os
import subprocess
import sys
from collections.abc import Iterable
from itertools import count
from queue import PriorityQueue
from threading import Thread

from contextcap.documents import Document
from contextcap.documents.markdown.named_paths import named_paths
from contextcap.repo.facts import FactCache
from contextcap.rules.stale.named_commands import named_commands

# With less than this to parse, a run is over before the process has been of use.
WORTH_A_PROCESS_BYTES = 300_000
# Each exchange waits for the interpreter lock, so it takes as many bytes as a pipe holds.
_PIPE_BYTES = 65_536
# Not multiprocessing, which would run the caller's script again and can outlive a killed run.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

# Each job is named after one of its facts. They sort in the order in which a run needs them.
_FOR_ALL, _FOR_CONTEXT = "named-paths", "passages"


class ParsingAhead:
    """Give it each document as it is opened, and close it at the end."""

    def __init__(self, cache: FactCache) -> None:
        self._cache = cache
        self._is_wanted = not cache.is_warm and (os.cpu_count() or 1) > 1
        self._waiting: PriorityQueue[tuple[str, int, Document | None]] = PriorityQueue()
        # The run needs the oldest first, so the process starts from the other end.
        self._newest_first = count(step=-1)
        self._bytes = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._threads = [Thread(target=one, daemon=True) for one in (self._send, self._receive)]

    def add(self, document: Document, job: str = _FOR_ALL) -> None:
        if not (self._is_wanted and document.path.endswith((".md", ".mdc"))):
            return
        self._waiting.put((job, next(self._newest_first), document))
        self._bytes += len(document.data)
        if self._process is None and self._bytes >= WORTH_A_PROCESS_BYTES:
            self._start()

    def add_context(self, documents: Iterable[Document]) -> None:
        """More is asked of these than of the documents that they link."""
        for document in documents if self._process else ():
            self.add(document, _FOR_CONTEXT)

    def close(self) -> None:
        self._is_wanted = False
        if self._process:
            self._process.kill()
            self._waiting.put(("", 0, None))
            for thread in self._threads:
                thread.join()
            self._process.wait()

    def _start(self) -> None:
        # With -P, no file of the repository can stand in for a module.
        command = [sys.executable, "-P", "-c", _PROGRAM, *sys.path]
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        try:
            self._process = subprocess.Popen(
                command, _PIPE_BYTES, stdin=pipe, stdout=pipe, stderr=nowhere
            )
        except OSError:
            self._is_wanted = False
            return
        for thread in self._threads:
            thread.start()

    def _send(self) -> None:
        """A full pipe blocks this, so the next job is chosen only when there is room for it."""
        assert self._process and self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            while True:
                job, _, document = self._waiting.get()
                if document is None:
                    return
                if not document.has_derived(job):
                    marshal.dump((job, document.path, document.data), pipe)
                if self._waiting.empty():
                    pipe.flush()

    def _receive(self) -> None:
        assert self._process and self._process.stdout
        with contextlib.suppress(OSError, EOFError, ValueError), self._process.stdout as pipe:
            while True:
                self._cache.offer(marshal.load(pipe))


def serve() -> None:
    """The second process. The end of its input ends it."""
    gc.disable()
    while True:
        job, path, data = marshal.load(sys.stdin.buffer)
        cache = FactCache()
        _parse(job, Document(path, data, cache))
        marshal.dump(cache.encoded(), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _parse(job: str, document: Document) -> None:
    """Asks for what the rules want of a document's tree, which leaves it in the cache."""
    if job == _FOR_ALL:
        named_paths(document)
        if named_commands(document):
            _ = document.code_blocks
        return
    _ = document.passages
    if document.path.endswith("/SKILL.md"):
        _ = document.has_actions
