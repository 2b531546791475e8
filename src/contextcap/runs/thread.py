"""One conversation with a model, as a reader fills it in: sizes and names, and no message's text.

Each event gets the next tick, a counter that puts events in order. A request carries every piece
that was added before its tick and not yet dropped.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

Count = Callable[[str], int]
"""Gives the number of tokens in a text."""

SKILL, COMMAND, SUBAGENT = "skill", "command", "subagent"
"""What a run can be offered and can use. A load's items have the same kinds."""

_EXTENSIONS = (
    "c|cc|cfg|cjs|cpp|cs|css|csv|dart|ex|exs|go|gradle|h|hpp|hs|html|ini|ipynb|java|js|json|jsonl"
    "|jsx|kt|lock|log|lua|md|mdc|mdx|mjs|mod|php|proto|ps1|py|rb|rs|rst|scala|scss|sh|sql|svelte"
    "|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml|zig"
)
_FILE = re.compile(
    rf"""(?x)
        .*\w\.(?:{_EXTENSIONS})  # Not fmt.Errorf, nor e.g.
      | .*[/\\].*\w\.[a-z]\w{{1,7}}
      | (?:.*[/\\])?(?:Makefile|Dockerfile)
    """
)
_PRODUCT = re.compile(r"[A-Z][a-z]+\.js")  # Node.js
_WORD = re.compile(r"https?://[^\s)>\]]+|[\w./\\@~-]+(?::\d+)?", re.ASCII)
_WROTE = re.compile(
    r"(?i)\b(?:wrote|written|saved|stored)\b[^\n]{0,60}?\b(?:to|in|at|as):?\s+[`*\[(]*"
    r"([\w./\\@~-]{1,300})"
)
_LONGEST_PATH = 300


class Kind:
    """Where a piece of the window came from."""

    AGENT = "agent"
    INSTRUCTIONS = "instructions"
    SKILLS = "skills"
    MCP = "mcp"
    FILES = "files"
    RESULTS = "results"
    USER = "user"
    ASSISTANT = "assistant"
    HANDOFFS = "handoffs"
    SUMMARIES = "summaries"
    UNLOGGED = "unlogged"


KIND_TITLES = {
    Kind.AGENT: "The agent's prompt and tools",
    Kind.INSTRUCTIONS: "Instruction files",
    Kind.SKILLS: "Skills",
    Kind.MCP: "MCP",
    Kind.FILES: "Files read",
    Kind.RESULTS: "Other tool results",
    Kind.USER: "The user's messages",
    Kind.ASSISTANT: "The agent's messages",
    Kind.HANDOFFS: "Hand-offs",
    Kind.SUMMARIES: "Summaries",
    Kind.UNLOGGED: "Not in the log",
}
"""In the order in which a chart stacks them."""


@dataclass(slots=True)
class Request:
    """One call of the model."""

    tick: int
    line: int
    tokens: int
    """The provider's figure for the input, or 0 if there is none."""
    id: str
    """The same in every transcript that holds this request."""
    cached: int | None = None
    """How much of `paid` was read from the prompt cache, if the log says."""
    all_steps: int = 0
    """The input of all its steps, where the provider read the window more than once."""
    time: str = ""
    """In ISO 8601."""

    @property
    def paid(self) -> int:
        return max(self.tokens, self.all_steps)

    @property
    def paid_from_cache(self) -> int:
        return min(self.cached or 0, self.paid)


@dataclass(slots=True)
class Call:
    """One call of a tool."""

    name: str
    command: str = ""
    """A shell command as it was typed, secrets and all."""
    path: str = ""
    """The file or folder that it works on."""
    url: str = ""
    reads: tuple[str, ...] = ()
    """The files whose text is its result."""
    writes: tuple[str, ...] = ()
    servers: tuple[str, ...] = ()
    """The MCP servers that it calls."""
    has_range: bool = False
    """Whether it asks for only a part of what it reads."""
    is_poll: bool = False
    """Whether it fetches more output of a `command` that an earlier call began."""
    failed: bool | None = None
    """None while its outcome is unknown."""


@dataclass(slots=True)
class Piece:
    """Some text in the window, from the tick `added` until the tick `dropped`."""

    kind: str
    name: str
    tokens: int
    line: int
    added: int
    dropped: int | None = None
    call: Call | None = None
    """The call that it is the result of."""
    fingerprint: int = 0
    """Equal for equal results."""

    def carriers(self, ticks: Sequence[int]) -> range:
        """Which of the requests at `ticks` carried it, as indexes."""
        end = len(ticks) if self.dropped is None else bisect_left(ticks, self.dropped)
        return range(bisect_right(ticks, self.added), end)

    def is_in_window(self, tick: int) -> bool:
        return self.added < tick and (self.dropped is None or self.dropped > tick)


class Use(NamedTuple):
    """One use of a skill, a command or a type of subagent."""

    kind: str
    name: str
    tick: int


class Compaction(NamedTuple):
    tick: int
    line: int


class Answer(NamedTuple):
    """What a subagent returned."""

    tokens: int
    line: int
    references: frozenset[str]
    names_own_file: bool
    """Whether it says that it wrote its findings to a file."""


@dataclass(slots=True)
class SubagentCall:
    name: str
    """The type of subagent, and never its task."""
    line: int
    call_id: str
    child_id: str = ""
    is_refused: bool = False
    answer: Answer | None = None
    tokens: int = 0
    """The size of the child's window, as the parent was told."""
    tool_calls: int = 0
    """The number of the child's calls, as the parent was told."""


def seconds(time: str) -> float | None:
    """Since the epoch. A time without a zone is in UTC."""
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


class Thread:
    def __init__(self, count: Count) -> None:
        self._count = count
        self.line = 1
        """The line of the record that is being read."""
        self.now = 0
        self.requests: list[Request] = []
        self.pieces: list[Piece] = []
        self.calls: list[Call] = []
        self.compactions: list[Compaction] = []
        self.handoffs: list[SubagentCall] = []
        self.uses: list[Use] = []
        self.offered: dict[str, set[str]] = {}
        """The skills and subagents by kind, where the log lists them."""
        self.shows_instructions = False
        """Whether the log would name each instruction file that loads at startup."""
        self.own_from = 0
        """What happened before this tick is copied from another transcript."""
        self.opening: Request | None = None
        """In a fork: the first request of the parent that it copies."""
        self.client_tokens = 0
        """The largest window by the agent's own count, where the provider's is missing."""
        self._live: list[Piece] = []
        self._pinned: dict[str, Piece] = {}
        self._unanswered: dict[str, list[Call]] = {}

    @property
    def request_ticks(self) -> list[int]:
        return [request.tick for request in self.requests]

    def tick(self) -> int:
        self.now += 1
        return self.now

    def request(self, request_id: str, time: str) -> Request:
        """The reader fills in its sizes, which can come in a later record."""
        request = Request(self.tick(), self.line, 0, request_id, time=time)
        self.requests.append(request)
        return request

    def add(self, kind: str, name: str, text: str) -> Piece:
        piece = self._piece(kind, name, text)
        self._live.append(piece)
        return piece

    def pin(self, kind: str, name: str, text: str, key: str = "") -> None:
        """Adds text that compactions keep. It replaces pinned text of the same name or `key`."""
        key = key or name
        if key in self._pinned:
            self._pinned[key].dropped = self.tick()
        self._pinned[key] = self._piece(kind, name, text)

    def _piece(self, kind: str, name: str, text: str) -> Piece:
        self.now += 1
        piece = Piece(kind, name, self._count(text), self.line, self.now)
        self.pieces.append(piece)
        return piece

    def call(self, call_id: str, call: Call, arguments: str, is_own: bool = True) -> Piece:
        if is_own:
            self.calls.append(call)
        # Redaction can give several calls one id. Their results then come in order.
        self._unanswered.setdefault(call_id, []).append(call)
        return self.add(Kind.ASSISTANT, "tool calls", arguments)

    def answered(self, call_id: str) -> Call:
        """The call that a result belongs to. A file can open between the two."""
        waiting = self._unanswered.get(call_id)
        if not waiting:
            return Call("unknown tool")
        if len(waiting) == 1:
            del self._unanswered[call_id]
        return waiting.pop(0)

    def result(self, call: Call, text: str, is_error: bool = False) -> Piece:
        if is_error:
            call.reads = call.writes = ()
            call.failed = True
        if call.servers:
            piece = self.add(Kind.MCP, call.servers[0], text)
        elif call.reads:
            piece = self.add(Kind.FILES, call.reads[0], text)
        else:
            piece = self.add(Kind.RESULTS, call.name, text)
        piece.call = call
        piece.fingerprint = hash(text)
        return piece

    def drop(self, pieces: Iterable[Piece]) -> None:
        tick = self.tick()
        for piece in pieces:
            if piece.dropped is None:
                piece.dropped = tick

    def rewind(self, tick: int) -> None:
        undone = []
        while self._live and self._live[-1].added > tick:
            undone.append(self._live.pop())
        self.drop(undone)

    def compact(self, is_own: bool = True) -> None:
        self.rewind(0)
        if is_own:
            self.compactions.append(Compaction(self.now, self.line))

    def use(self, kind: str, name: str) -> Use:
        use = Use(kind, name, self.now)
        if name:
            self.uses.append(use)
        return use

    def offer(self, kind: str, names: Iterable[str]) -> None:
        self.offered.setdefault(kind, set()).update(names)

    def hand_off(self, call_id: str, name: str) -> SubagentCall:
        self.use(SUBAGENT, name)
        handoff = SubagentCall(name or "subagent", self.line, call_id)
        self.handoffs.append(handoff)
        return handoff

    def handoff_with(self, some_id: str) -> SubagentCall | None:
        """By the id of the child or of the call. Of several, the first that is still open."""
        if not some_id:
            return None
        found = [one for one in self.handoffs if some_id in (one.child_id, one.call_id)]
        for handoff in found:
            if not (handoff.answer or handoff.child_id or handoff.is_refused):
                return handoff
        return found[-1] if found else None

    def hand_back(self, handoff: SubagentCall | None, text: str, answer: str = "") -> Piece:
        """Adds what a subagent returned. `text` is its `answer`, as the agent wraps that."""
        self.note_answer(handoff, answer)
        return self.add(Kind.HANDOFFS, handoff.name if handoff else "subagent", text)

    def note_answer(self, handoff: SubagentCall | None, answer: str) -> None:
        """A subagent may answer again, or be quoted again. The longest answer is kept."""
        if handoff is None or not answer.strip():
            return
        tokens = self._count(answer)
        if handoff.answer is None or tokens > handoff.answer.tokens:
            handoff.answer = Answer(tokens, self.line, references(answer), names_own_file(answer))


def references(answer: str) -> frozenset[str]:
    """The addresses and files that it names, the files with their lines."""
    found = set()
    for word in set(_WORD.findall(answer)):
        word = word.rstrip(".")
        if "://" in word or _is_file(word.partition(":")[0]):
            found.add(word)
    return frozenset(found)


def names_own_file(answer: str) -> bool:
    return any(_is_file(path.rstrip(".")) for path in _WROTE.findall(answer))


def _is_file(word: str) -> bool:
    if len(word) > _LONGEST_PATH or ("." not in word and not word.endswith("file")):
        return False
    return _FILE.fullmatch(word) is not None and not _PRODUCT.fullmatch(word)
