"""Finds a repository's transcripts, and reads them one session at a time.

A session can have several files: copies, a stream beside the log, and one for each subagent. The
files are grouped by their headers first, so that only one session's are ever in memory.
"""

import math
import os
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import cache, partial

from contextcap.errors import UsageError
from contextcap.runs.places import Places
from contextcap.runs.readers import LOGS, read
from contextcap.runs.readers.records import NoTranscript
from contextcap.runs.readers.transcript import Transcript
from contextcap.runs.thread import Kind, Piece, Request, Thread

Progress = Callable[[int, int], None]
"""Is told how many files are done, and how many there are."""

_ENDINGS = (".jsonl", ".ndjson", ".json", ".log", ".txt", ".gz", ".zst")
_NEVER_ENTERED = (".git", "node_modules", "tool-results", "tool-outputs")


class Part:
    """One transcript of a session, with the requests that no other part of it accounts for."""

    def __init__(self, transcript: Transcript, places: Places, requests: list[Request]) -> None:
        self.transcript = transcript
        self.places = places
        self.requests = requests
        self.unpaid: list[Thread] = list(transcript.children.values())
        """Subagents and copies: what they use counts for the run, and their requests do not."""
        self._ticks = [request.tick for request in requests]

    def carriers(self, piece: Piece) -> int:
        """How many of `requests` carried it."""
        return len(piece.carriers(self._ticks))

    def requests_after(self, tick: int) -> int:
        """How many of `requests` came between `tick` and the next compaction."""
        later = [one.tick for one in self.transcript.main.compactions if one.tick > tick]
        end = bisect_left(self._ticks, later[0]) if later else len(self._ticks)
        return end - bisect_right(self._ticks, tick)


Session = list[Part]
"""One run. Its fullest transcript comes first."""


def files_touched(session: Session) -> tuple[set[str], set[str]]:
    """The paths in the repository that a run and its subagents read, and those that they edited."""
    read_paths: set[str] = set()
    edited_paths: set[str] = set()
    for part in session:
        in_repository = cache(part.places.in_repository)
        for thread in (part.transcript.main, *part.unpaid):
            for call in thread.calls:
                read_paths.update(filter(None, map(in_repository, call.reads)))
                edited_paths.update(filter(None, map(in_repository, call.writes)))
    return read_paths, edited_paths


class SessionFinder:
    """Reads the files' headers when it is made, and the rest as `sessions` is iterated."""

    def __init__(
        self,
        folders: Sequence[str],
        roots: Sequence[str],
        launches: Sequence[str],
        agents: Collection[str],
        since: datetime | None,
        is_file: Callable[[str], bool] = lambda path: False,
    ) -> None:
        """Finds every transcript in `folders`, or else those of `roots` in the agents' own folders.

        `launches` are the repository's likely launch directories. No `agents` means all.
        `is_file` tells which words of a command are the repository's files, and so may be shown.
        """
        self._takes_all = bool(folders)
        self._roots = roots
        self._places_at = cache(partial(Places, roots=roots, is_file=is_file))
        self._candidates = [os.path.normpath(f"{root}/{one}") for root in roots for one in launches]
        self._agents = agents or LOGS
        self.since = since
        self.looked_in: list[str] = []
        self.directories: set[str] = set()
        """Where the runs began, which can hold the names that a report must hide."""
        self.skipped = 0
        """Files that could not be read as transcripts."""
        self.duplicates = 0
        """Transcripts that add no request to their session."""
        self.other_runs = 0
        """Transcripts of another repository, agent or time."""

        self._files: dict[tuple[str, str], list[str]] = {}
        self._starts: dict[tuple[str, str], float] = {}
        for path in dict.fromkeys(self._given_files(folders) if folders else self._usual_files()):
            if header := self._read(path, header_only=True):
                key = _session_key(header)
                self._files.setdefault(key, []).append(path)
                start = header.start_time or math.inf
                self._starts[key] = min(self._starts.get(key, start), start)

    @property
    def agents_found(self) -> set[str]:
        return {agent for agent, _ in self._files}

    def sessions(self, progress: Progress) -> Iterator[Session]:
        """The oldest first.

        A resumed session's log opens with a copy of an older session, and so is filed under that
        one. Once read, it waits for the turn of the session that it turns out to belong to.
        """
        total = sum(map(len, self._files.values()))
        done = 0
        ahead = set(self._files)
        waiting: dict[tuple[str, str], list[Transcript]] = {}
        for key in sorted(self._starts, key=self._starts.__getitem__):
            for path in self._files[key]:
                progress(done, total)
                done += 1
                if transcript := self._read(path):
                    waiting.setdefault(_session_key(transcript), []).append(transcript)
            ahead.remove(key)
            for complete in [one for one in waiting if one not in ahead]:
                yield from self._joined(waiting.pop(complete))

    def _joined(self, transcripts: list[Transcript]) -> Iterator[Session]:
        """A session's transcripts can overlap wholly, partly or not at all."""
        transcripts = [one for one in transcripts if _own_requests(one.main)]
        subagents = [one for one in transcripts if one.parent_session]
        others = [one for one in transcripts if not one.parent_session]
        if not others:
            if self._takes_all and not self.since:  # The user named these files, so they count.
                for one in subagents:
                    yield [Part(one, self._places(one), list(_own_requests(one.main).values()))]
            return
        others.sort(key=lambda one: (one.is_stream, -len(one.main.requests), one.path))
        session = []
        unpaid = subagents
        counted: set[tuple[str, int]] = set()
        for transcript in others:
            requests = _own_requests(transcript.main)
            new = [request for key, request in requests.items() if key not in counted]
            is_comparable = bool(transcript.main.requests) == bool(others[0].main.requests)
            if new and is_comparable:
                session.append(Part(transcript, self._places(transcript), new))
                counted.update(requests)
            else:
                unpaid.append(transcript)
                self.duplicates += 1
        for transcript in unpaid:
            session[0].unpaid += [transcript.main, *transcript.children.values()]
        yield session

    def _given_files(self, folders: Sequence[str]) -> Iterator[str]:
        for folder in folders:
            if not os.path.isdir(folder):
                fault = "is not a directory" if os.path.exists(folder) else "does not exist"
                raise UsageError(f"--logs: {folder} {fault}")
            self.looked_in.append(folder)
            for path in _files_below(os.path.realpath(folder), lambda _: True):
                if path.endswith(_ENDINGS):
                    yield path

    def _usual_files(self) -> Iterator[str]:
        for agent, log in LOGS.items():
            if agent not in self._agents:
                continue
            may_hold = partial(log.may_hold, roots=self._roots)
            for folder in log.folders():
                self.looked_in.append(folder)
                yield from filter(log.is_log, _files_below(folder, may_hold))

    def _read(self, path: str, *, header_only: bool = False) -> Transcript | None:
        """None for a file that is left out."""
        try:
            if self.since and os.path.getmtime(path) < self.since.timestamp():
                return None
            transcript = read(path, _rough_count, header_only=header_only)
        except (NoTranscript, OSError):  # An agent deletes old files whenever it likes.
            self.skipped += 1
            return None
        if self._is_wanted(transcript, header_only):
            self.directories.add(transcript.directory)
            return transcript
        self.other_runs += 1
        return None

    def _is_wanted(self, transcript: Transcript, header_only: bool) -> bool:
        if transcript.agent not in self._agents:
            return False
        started = transcript.start_time  # Without one, the file's own time has decided.
        if self.since and started is not None and started < self.since.timestamp():
            return False
        may_say_later = header_only and not transcript.directory
        return self._takes_all or may_say_later or self._places(transcript).is_ours

    def _places(self, transcript: Transcript) -> Places:
        return self._places_at(transcript.launched_in(self._candidates))


def _session_key(transcript: Transcript) -> tuple[str, str]:
    return transcript.agent, transcript.parent_session or transcript.session or transcript.path


def _own_requests(thread: Thread) -> dict[tuple[str, int], Request]:
    """The requests that no older session had, by a key that every transcript agrees on."""
    if not thread.requests:
        # A stream may record no requests, but a reply shows that there was one.
        sizes = str([piece.tokens for piece in thread.pieces])
        for piece in thread.pieces:
            if piece.kind == Kind.ASSISTANT:
                return {(sizes, 1): Request(piece.added, piece.line, 0, sizes)}
    requests = {}
    seen: Counter[str] = Counter()
    for request in thread.requests:
        if request.tick > thread.own_from:
            seen[request.id] += 1  # Redaction can give several requests one id.
            requests[request.id, seen[request.id]] = request
    return requests


def _rough_count(text: str) -> int:
    """Tokenizing would take far longer than the reading, and few figures depend on it."""
    return len(text) // 4


def _files_below(top: str, may_hold: Callable[[str], bool]) -> Iterator[str]:
    """`may_hold` is asked about the folders directly in `top`."""
    for folder, children, names in os.walk(top):
        children[:] = sorted(name for name in children if name not in _NEVER_ENTERED)
        if folder == top:
            children[:] = [name for name in children if may_hold(os.path.join(top, name))]
        paths = (os.path.join(folder, name) for name in sorted(names))
        yield from filter(os.path.isfile, paths)
