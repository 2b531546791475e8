"""What an agent's transcript reader declares, and what it has read."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from contextcap.transcripts.model import Handoff
from contextcap.transcripts.records import Record
from contextcap.transcripts.thread import Count, Thread


class Reader(ABC):
    """Reads one file of one format. An agent has a subclass for its log, and may have more."""

    is_stream = False
    """Whether the format is what a headless run prints, which says less than the log."""
    inlines_imports = False
    """Whether an import's text is logged as part of the file that imports it."""

    def __init__(self, path: str, count: Count) -> None:
        self.path = path
        self.count = count
        self.main = Thread(count)
        self.children: dict[str, Thread] = {}
        """Subagents whose records are in this file, by the id of the child or of its call."""
        self.session = ""
        self.parent_session = ""
        """Set if the file is a subagent's, and a part of that session's run."""
        self.directory = ""
        """Where the agent was launched, on the machine where it ran."""
        self.version = ""
        self.started = ""
        """In ISO 8601."""
        self.window = 0
        """The model's limit, if the file states it."""

    @classmethod
    @abstractmethod
    def recognises(cls, record: Record) -> bool:
        """Whether only this format has such a record."""

    @abstractmethod
    def take(self, record: Record, line: int) -> bool:
        """False for a kind of record that it does not know."""

    def finish(self) -> None:  # noqa: B027
        """Called after the last record."""

    def launched_in(self, candidates: Sequence[str]) -> str:
        """`directory`, for which a format that keeps only a hash tries the candidates."""
        return self.directory

    def child_file(self, handoff: Handoff) -> str | None:
        """The subagent's own transcript, if it is at hand."""
        return None

    def child(self, key: str) -> Thread:
        if key not in self.children:
            self.children[key] = Thread(self.count)
        return self.children[key]
