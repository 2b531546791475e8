"""What an agent loads: items, and the load that they make up in one launch directory."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.notes import StartupHook
from contextcap.repo import paths
from contextcap.repo.paths import ROOT

NOMINAL_HOME = "/home/user"
NOMINAL_CHECKOUT = f"{NOMINAL_HOME}/src/repo"
"""Agents name files by absolute path. A fixed one keeps a count the same in every checkout."""


class Overhead(NamedTuple):
    """The agent's own prompt and tools in cl100k_base tokens, measured in an empty repository."""

    tokens: int
    version: str
    model: str


def absolute(path: str) -> str:
    """Where a path would be in the nominal checkout."""
    if path == paths.ROOT:
        return NOMINAL_CHECKOUT
    return f"{NOMINAL_CHECKOUT}/{path}"


STARTUP, ON_DEMAND = "startup", "on-demand"

TEXT_KINDS = frozenset({"instructions", "import", "rule", "skill", "command", "subagent"})

LINKED = "linked"
"""The kind of a document that the context only points to. The model may open it."""

FRAMING = "framing"
"""The kind of the one item that is no file: the text that an agent wraps around the others."""

SERVER_INSTRUCTIONS = "(server instructions)"
"""The name of the one entry in `Item.parts` that is not a tool."""


class Uncounted(NamedTuple):
    """A text that is counted only if its tokens are asked for."""

    text: str
    counter: Callable[[str], int]


class Item(NamedTuple):
    """One thing that enters an agent's context: a file, a listing's entry or an MCP server."""

    path: str
    """The real file, never a link to it. For framing, the launch directory."""
    kind: str
    when: str
    cost: int | Uncounted
    """Read it as `tokens`."""
    chain: tuple[str, ...] = ()
    """The files that import it or, for a linked document, point to it. The outermost is first."""
    link: str | None = None
    """The path by which the agent finds it, where that goes through a symlink."""
    name: str = ""
    """Of a skill, command, subagent or MCP server."""
    trigger: str = ""
    """For an on-demand item, completes "loads ..."."""
    scope: str | None = None
    """An on-demand item loads when a file in this directory is touched..."""
    globs: tuple[str, ...] = ()
    """...that matches one of these, if there are any, relative to `scope`."""
    parts: tuple[tuple[str, int], ...] = ()
    """Of an MCP server: each tool's name and tokens, the heaviest first. They sum to `tokens`."""

    @property
    def tokens(self) -> int:
        cost = self.cost
        return cost if isinstance(cost, int) else cost.counter(cost.text)

    @property
    def via(self) -> str | None:
        return self.chain[-1] if self.chain else None

    @property
    def found_at(self) -> str:
        return self.link or self.path

    @property
    def is_text(self) -> bool:
        """Whether the file's own text loads, and not a line about it."""
        return self.kind in TEXT_KINDS

    @property
    def is_listing(self) -> bool:
        """Whether it is the line by which the model learns of a skill or the like."""
        return self.kind.endswith("-listing")

    @property
    def has_server_instructions(self) -> bool:
        return any(name == SERVER_INSTRUCTIONS for name, _ in self.parts)

    @property
    def tool_count(self) -> int:
        return len([name for name, _ in self.parts if name != SERVER_INSTRUCTIONS])

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for items that put the same text into the context."""
        if self.is_text or self.kind == LINKED:
            return (self.path,)
        if self.kind == "mcp":  # A server with deferred schemas is two items.
            return (self.path, self.kind, self.name, self.when)
        return (self.path, self.kind, self.name)

    def deferred(self, trigger: str) -> "Item":
        return self._replace(when=ON_DEMAND, trigger=trigger)

    def waiting_under(self, directory: str) -> "Item":
        trigger = f"when a file under {directory}/ is touched"
        return self.deferred(trigger)._replace(scope=directory)

    def when_used(self) -> "Item":
        """The body of a skill, command or subagent."""
        return self.deferred(f"when the {self.kind} is used")

    def listed(self, tokens: int) -> "Item":
        """The entry that tells the model of this file at startup."""
        return self._replace(kind=f"{self.kind}-listing", when=STARTUP, cost=tokens, trigger="")


class Load:
    """One agent launched in one directory."""

    def __init__(
        self,
        agent: str,
        agent_title: str,
        directory: str,
        content: list[Item],
        framing_tokens: int,
        find_deferred: Callable[[], list[Item]],
        find_linked: Callable[[list[Item]], list[Item]],
    ) -> None:
        self.agent = agent
        self.agent_title = agent_title
        self.directory = directory
        self.launch = directory
        """Where the agent was launched. For a plugin, that is not the folder that it lies in."""
        self.content = content
        """The startup items that come from a file: all but the framing."""
        self.content_tokens = sum(item.tokens for item in content)
        self.framing_tokens = framing_tokens
        self.startup = list(content)
        if framing_tokens:
            self.startup.append(Item(directory, FRAMING, STARTUP, framing_tokens))
        self.startup_tokens = self.content_tokens + framing_tokens
        self.overhead: Overhead | None = None
        self.unmeasured_servers: list[str] = []
        """MCP servers with no snapshot."""
        self.unmeasured_plugins: dict[str, str] = {}
        """Those whose files are elsewhere, each with the settings file that enables it."""
        self.startup_hooks: list[StartupHook] = []
        self._find_deferred = find_deferred
        self._find_linked = find_linked

    @cached_property
    def deferred(self) -> list[Item]:
        """What the agent itself loads later."""
        return self._find_deferred()

    @cached_property
    def on_demand(self) -> list[Item]:
        """The deferred items, and then the documents that the context points to."""
        return self.deferred + self._find_linked([*self.content, *self.deferred])

    @cached_property
    def identities(self) -> set[tuple[str, ...]]:
        """Of what the context holds from the start."""
        return {item.identity for item in self.content}

    @property
    def is_lower_bound(self) -> bool:
        """Whether something joins the startup context that we cannot count."""
        return bool(self.unmeasured_servers or self.unmeasured_plugins or self.startup_hooks)

    @property
    def overhead_tokens(self) -> int | None:
        return self.overhead.tokens if self.overhead else None

    @property
    def items(self) -> list[Item]:
        return [*self.startup, *self.on_demand]

    @property
    def title(self) -> str:
        if self.directory == ROOT:
            return self.agent_title
        return f"{self.agent_title} in {self.directory}/"


def distinct(items: Iterable[Item]) -> list[Item]:
    """The first of each set of items that put the same text into the context."""
    first: dict[tuple[str, ...], Item] = {}
    for item in items:
        first.setdefault(item.identity, item)
    return list(first.values())
