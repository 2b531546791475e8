"""Counts where the input tokens of many runs went. `advice.py` says what to do about each cause.

Every token has one cause that says what it was: a file, a command's output, the conversation. It
can have more that say why it was paid: a long run, a lost cache, a command that keeps failing. So
tokens are counted by their whole set of causes, which shows exactly where two of them overlap.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import add
from typing import NamedTuple

from contextcap.agents.survey import Survey
from contextcap.documents import Document
from contextcap.documents.markdown.regions import PLAIN_BLOCK, SHELL
from contextcap.runs.places import Places
from contextcap.runs.privacy import command_label, command_name
from contextcap.runs.sessions import Session
from contextcap.runs.shares import Shares
from contextcap.runs.shell import working_commands
from contextcap.runs.thread import Call, Kind, Piece, Request, Thread, seconds

FILE, COMMAND, TOOL, SERVER, SKILL, SUBAGENT = "file", "command", "tool", "mcp", "skill", "subagent"
FAILING, LINKED = "failing-command", "linked"

LARGE_RESULT = 2000
"""What a file or a result could save is what it had beyond this many tokens."""
HOUR = 3600
SHORT_PAUSE, LONG_PAUSE, NO_PAUSE = "short pause", "long pause", "no pause"

_SHORTEST_CACHE_LIFE = 300
_LEAST_LOSS = 2000  # Providers cache in blocks, so a little is always paid again.
_FEWEST_FAILURES = 3
_MOSTLY = 2 / 3
_CONVERSATION_KINDS = (Kind.USER, Kind.ASSISTANT, Kind.SUMMARIES)


class Key(NamedTuple):
    kind: str
    name: str


STARTUP = Key("startup", "the agent's prompt, tools and instructions")
CONVERSATION = Key("conversation", "messages, edits and reasoning")
HOOKS = Key("hooks", "the output of hooks")
OTHER_FILES = Key("other-files", "files that are outside the repository, or gone")
LONG_RUN = Key("long-run", "requests past budgets.run")
CACHE_LOST = Key("cache-lost", "input paid again after the cache was lost")
NAMED_BY_US = (STARTUP, CONVERSATION, HOOKS, OTHER_FILES, LONG_RUN, CACHE_LOST)


@dataclass
class Tally:
    """What the advice about one cause rests on."""

    runs: int = 0
    agents: set[str] = field(default_factory=set)
    times: int = 0
    """Reads, calls or requests."""
    whole_reads: int = 0
    failures: int = 0
    largest: int = 0
    """The largest result or request."""
    avoidable: float = 0


class Paid(NamedTuple):
    cached: int
    uncached: int
    overlap: int
    """How much of both a larger cause has too."""

    @property
    def total(self) -> int:
        return self.cached + self.uncached


class _Way(NamedTuple):
    """A way to pay for a token, with the causes that this adds to the token's own."""

    causes: tuple[Key, ...]
    is_cached: bool


# Within a request they come in this order, since a cache is a prefix.
_WITHIN_BUDGET = (_Way((), True), _Way((CACHE_LOST,), False), _Way((), False))
_PAST_BUDGET = tuple(_Way((*way.causes, LONG_RUN), way.is_cached) for way in _WITHIN_BUDGET)
_WAYS = (*_WITHIN_BUDGET, *_PAST_BUDGET)


class Causes:
    """Is given one session at a time, and keeps only totals."""

    def __init__(self, survey: Survey) -> None:
        self.budget = survey.config.defaults.run.warn
        self.cached = 0
        self.uncached = 0
        self.runs_without_sizes = 0
        self.tallies: dict[Key, Tally] = defaultdict(Tally)
        self.lost_after: Counter[str] = Counter()
        """Tokens that were paid again, by the pause before their request."""
        self._paid: dict[tuple[Key, ...], list[float]] = {}
        """By the causes that the text itself has: its tokens in each of `_WAYS`."""
        self._given = _commands_given(survey)
        self._in_this_run: set[Key] = set()

    def add(self, session: Session) -> None:
        self._in_this_run = set()
        for thread, requests, places in _paying_threads(session):
            if any(request.tokens for request in requests):
                self._add_thread(thread, requests, places)
        self.runs_without_sizes += not self._in_this_run
        for key in self._in_this_run:
            self.tallies[key].runs += 1
            self.tallies[key].agents.add(session[0].transcript.agent)

    def largest_first(self) -> dict[Key, Paid]:
        cached: dict[Key, float] = defaultdict(float)
        total: dict[Key, float] = defaultdict(float)
        shared = []
        for contents, by_way in self._paid.items():
            for way, tokens in zip(_WAYS, by_way, strict=True):
                causes = [key for key in (*contents, *way.causes) if self._is_cause(key)]
                shared.append((causes, tokens))
                for key in causes:
                    total[key] += tokens
                    cached[key] += tokens if way.is_cached else 0
        order = sorted(total, key=lambda key: (-round(total[key]), key))
        rank = {key: position for position, key in enumerate(order)}
        overlap: dict[Key, float] = defaultdict(float)
        for causes, tokens in shared:
            for key in sorted(causes, key=rank.__getitem__)[1:]:
                overlap[key] += tokens
        paid = {}
        for key in order:
            if tokens := round(total[key]):
                from_cache = round(cached[key])
                paid[key] = Paid(from_cache, tokens - from_cache, round(overlap[key]))
        return paid

    def _is_cause(self, key: Key) -> bool:
        """A test that fails now and then is doing its job."""
        tally = self.tallies[key]
        return key.kind != FAILING or tally.failures >= max(_FEWEST_FAILURES, _MOSTLY * tally.times)

    def _tally(self, key: Key) -> Tally:
        self._in_this_run.add(key)
        return self.tallies[key]

    def _add_thread(self, thread: Thread, requests: list[Request], places: Places) -> None:
        bill = _Bill(thread, requests, self.budget)
        for request in requests:
            self.cached += request.paid_from_cache
            self.uncached += request.paid - request.paid_from_cache
            if request.tokens > self.budget:
                self._note(LONG_RUN, request.tokens, request.tokens - self.budget)
        for tokens, pause in bill.losses:
            self._note(CACHE_LOST, tokens, tokens)
            self.lost_after[_kind_of_pause(pause)] += tokens
        self._tally(STARTUP).times += len(requests)
        self._pay((STARTUP,), bill.overhead)
        self._pay((CONVERSATION,), bill.unlogged)

        ticks = thread.request_ticks
        # Most pieces are the conversation, so those that the same requests carried are joined.
        conversation: dict[range, int] = defaultdict(int)
        for piece in thread.pieces:
            carriers = piece.carriers(ticks)
            if carriers and piece.kind in _CONVERSATION_KINDS:
                conversation[carriers] += piece.tokens
            elif carriers:
                is_own = piece.added > thread.own_from and bill.is_paid[carriers.start]
                self._add_piece(piece, _sources(piece, places), bill, carriers, is_own)
        for carriers, size in conversation.items():
            self._pay((CONVERSATION,), bill.cost(size, carriers))
            self.tallies[CONVERSATION].avoidable += bill.cost_after_long_pause(size, carriers)

    def _add_piece(
        self, piece: Piece, sources: list[Key], bill: "_Bill", carriers: range, is_own: bool
    ) -> None:
        """A piece that is not the thread's own is paid for here, but happened in another."""
        size = piece.tokens / len(sources)
        paid = bill.cost(size, carriers)
        scaled = round(size * bill.scale)
        call = piece.call
        failing = self._add_outcome(call, sum(paid)) if call and is_own else ()
        for key in sources:
            self._pay((key, *failing), paid)
            tally = self.tallies[key]
            if scaled > LARGE_RESULT:
                tally.avoidable += sum(paid) * (1 - LARGE_RESULT / scaled)
            tally.largest = max(tally.largest, scaled)
            # A poll of a running command is no further call of it.
            is_event = not call.is_poll if call else key.kind in (SKILL, SUBAGENT, HOOKS.kind)
            if is_own and is_event:
                tally.times += 1
                tally.whole_reads += bool(call and call.reads and not call.has_range)

    def _add_outcome(self, call: Call, tokens: float) -> tuple[Key, ...]:
        """Gives the further cause of the output, if the instructions give a command that failed."""
        if call.failed is None or not call.command or not self._given:
            return ()
        key = self._given.get(_as_run(call.command))
        if key is None:
            return ()
        tally = self.tallies[key]
        tally.times += 1
        if not call.failed:
            return ()
        tally.failures += 1
        tally.avoidable += tokens
        return (key,)

    def _note(self, key: Key, size: int, avoidable: int) -> None:
        tally = self._tally(key)
        tally.times += 1
        tally.largest = max(tally.largest, size)
        tally.avoidable += avoidable

    def _pay(self, contents: tuple[Key, ...], paid: list[float]) -> None:
        if any(paid):
            earlier = self._paid.get(contents)
            self._paid[contents] = list(map(add, earlier, paid)) if earlier else paid
            self._in_this_run.update(contents)


class _Bill:
    """What a thread's requests paid, in each of `_WAYS`, for each part of the window.

    A request is laid out as the agent's own prompt, the text that the request before it had, what
    the log does not show, and the new text. The provider says how far into that the cache reached.
    """

    def __init__(self, thread: Thread, paying: list[Request], budget: int) -> None:
        shares = Shares(thread)
        requests = thread.requests
        paying_ticks = {request.tick for request in paying}
        self.scale = shares.scale
        self.is_paid = [request.tick in paying_ticks for request in requests]
        self.overhead = [0.0] * len(_WAYS)
        self.unlogged = [0.0] * len(_WAYS)
        self.losses: list[tuple[int, float]] = []
        """For each request that lost the cache: the tokens paid again, and the pause before it."""
        self._pauses = _pauses(requests)
        # What one token of logged text cost in each request, where it was new and where it was not.
        self._new = [[0.0] * len(requests) for _ in _WAYS]
        old = [[0.0] * len(requests) for _ in _WAYS]
        added = shares.added
        for index, request in enumerate(requests):
            if not (request.tokens and self.is_paid[index]):
                continue
            cached = request.paid_from_cache
            lost = _paid_again(thread, index)
            if lost:
                self.losses.append((lost, self._pauses[index]))
            split = shares.split(index)
            logged = shares.logged[index]
            fresh = split.logged * added[index] / logged if logged else 0
            parts = (split.overhead, split.logged - fresh, split.unlogged, fresh)
            steps = request.paid / request.tokens
            amounts = (cached, lost, request.paid - cached - lost)
            first_way = len(_WITHIN_BUDGET) if request.tokens > budget else 0
            divided = _laid_over([part * steps for part in parts], amounts)
            for way, (overhead, kept, unlogged, new) in enumerate(divided, first_way):
                self.overhead[way] += overhead
                self.unlogged[way] += unlogged
                old[way][index] = kept / max(logged - added[index], 1)
                self._new[way][index] = new / max(added[index], 1)
        self._old_before = [list(accumulate(rates, initial=0.0)) for rates in old]
        self._long_pauses = [index for index, pause in enumerate(self._pauses) if pause > HOUR]

    def cost(self, size: float, carriers: range) -> list[float]:
        """What logged text of that size cost in those requests, for each of `_WAYS`."""
        first, end = carriers.start, carriers.stop
        ways = zip(self._new, self._old_before, strict=True)
        return [size * (new[first] + (old[end] - old[first + 1])) for new, old in ways]

    def cost_after_long_pause(self, size: float, carriers: range) -> float:
        """The part of `cost` that a new session after each long pause would have spared."""
        for index in self._long_pauses:
            if carriers.start < index < carriers.stop:
                return size * sum(old[carriers.stop] - old[index] for old in self._old_before)
        return 0


def _laid_over(parts: Sequence[float], amounts: Sequence[int]) -> Iterator[list[float]]:
    """Two ways to divide one length: for each of `amounts`, how much of each part lies in it."""
    edges = list(pairwise(accumulate(parts, initial=0.0)))
    for start, end in pairwise(accumulate(amounts, initial=0)):
        within = [0.0] * len(edges)
        for index, (left, right) in enumerate(edges):
            if left < end and start < right:
                within[index] = min(end, right) - max(start, left)
        yield within


def _paid_again(thread: Thread, index: int) -> int:
    """What the request before had sent, and this one did not get from the cache."""
    request = thread.requests[index]
    if not index or request.cached is None:
        return 0
    before = thread.requests[index - 1]
    if any(before.tick < one.tick < request.tick for one in thread.compactions):
        return 0
    lost = min(before.tokens, request.tokens) - request.cached
    return lost if lost >= _LEAST_LOSS else 0


def _pauses(requests: list[Request]) -> list[float]:
    """The seconds before each request, or 0 where the log gives no times."""
    pauses = [0.0]
    for before, time in pairwise(seconds(request.time) for request in requests):
        pauses.append(time - before if time and before else 0)
    return pauses


def _kind_of_pause(pause: float) -> str:
    if pause > HOUR:
        return LONG_PAUSE
    return SHORT_PAUSE if pause > _SHORTEST_CACHE_LIFE else NO_PAUSE


def _paying_threads(session: Session) -> Iterator[tuple[Thread, list[Request], Places]]:
    """The main threads and the subagents', each with the requests that no earlier one had."""
    seen: set[tuple[str, int]] = set()
    for part in session:
        thread = part.transcript.main
        seen.update((request.id, request.tokens) for request in thread.requests)
        yield thread, part.requests, part.places
    for part in session:
        for thread in sorted(part.unpaid, key=lambda one: -len(one.requests)):
            own = [request for request in thread.requests if request.tick > thread.own_from]
            new = [request for request in own if (request.id, request.tokens) not in seen]
            seen.update((request.id, request.tokens) for request in new)
            yield thread, new, part.places


def _sources(piece: Piece, places: Places) -> list[Key]:
    """What the text is. A command that printed several files has one cause for each."""
    call = piece.call
    if piece.kind == Kind.FILES:
        return [_file(path, call, places) for path in (call.reads if call else [piece.name])]
    if piece.kind == Kind.RESULTS and call:
        return [_tool(call, places)]
    if piece.kind == Kind.MCP and call:
        return [Key(SERVER, piece.name)]
    if piece.kind == Kind.SKILLS and piece.name != "listing":
        return [Key(SKILL, piece.name)]
    if piece.kind == Kind.HANDOFFS:
        return [Key(SUBAGENT, piece.name)]
    if (piece.kind, piece.name) == (Kind.AGENT, "hook output"):
        return [HOOKS]
    return [STARTUP]


def _file(path: str, call: Call | None, places: Places) -> Key:
    """A command's argument may be a secret, unless it is a file that the repository has."""
    if call and call.command:
        name = places.file_name(path)
    else:
        name = places.in_repository(path)
    return Key(FILE, name) if name else OTHER_FILES


def _tool(call: Call, places: Places) -> Key:
    if call.command:
        return Key(COMMAND, command_name(call.command, places) or call.name)
    return Key(TOOL, call.name)


def _commands_given(survey: Survey) -> dict[str, Key]:
    """All code in the instructions, as it would be run. It is a command if a run ran it."""
    places = Places("", (), survey.repository.is_file)
    given: dict[str, Key] = {}
    # What loads at startup comes first, since that is where every run learns a command.
    for path, file in sorted(survey.files.items(), key=lambda pair: not pair[1].at_startup):
        for place, code in _code_in(file.document):
            command = _as_run(code)
            if command and command not in given:
                given[command] = Key(FAILING, f"{command_label(code, places)} ({path}:{place})")
    return given


def _code_in(document: Document) -> Iterator[tuple[str, str]]:
    """Each line of shell and each code span, after its `line` or `line:column`."""
    kinds = document.regions.kinds
    for number, line in enumerate(document.lines, 1):
        if kinds[number] in (SHELL, PLAIN_BLOCK):
            yield str(number), line.strip().removeprefix("$ ")
    for span in document.code_spans:
        yield f"{span.line}:{span.column}", span.text


def _as_run(command: str) -> str:
    """The same for `make test` and `cd /work && make  test 2>&1`."""
    return "\n".join(" ".join(words) for words in working_commands(command))
