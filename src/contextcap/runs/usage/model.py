"""The data behind `usage`."""

from typing import NamedTuple


class ItemUsage(NamedTuple):
    """One file or server, for one agent."""

    path: str
    kind: str
    name: str
    agent: str
    tokens: int | None
    """What it adds to a request without being called. None for a server with no snapshot."""
    runs_loaded: int = 0
    runs_confirmed: int = 0
    """Those of `runs_loaded` whose log shows it."""
    runs_used: int = 0
    tokens_paid: int = 0


class Unused(NamedTuple):
    path: str
    kind: str
    name: str
    agent: str
    tokens: int | None
    tokens_paid: int
    runs: int
    """That the verdict rests on."""
    advice: str


class OftenRead(NamedTuple):
    path: str
    runs: int
    tokens: int
    """Read in a run: the median, estimated."""


class FirstRequest(NamedTuple):
    """Medians over an agent's runs."""

    agent: str
    runs: int
    median_tokens: int
    predicted_tokens: int
    overhead_tokens: int | None
    prompt_tokens: int
    other_tokens: int


class AgentRuns(NamedTuple):
    agent: str
    runs: int
    requests: int


class Usage(NamedTuple):
    tokenizer: str
    since: str | None
    looked_in: list[str]
    skipped: int
    """Files that could not be read as transcripts."""
    duplicates: int
    other_runs: int
    """Transcripts that were opened, and are of another repository, agent or time."""
    agents: list[AgentRuns]
    items: list[ItemUsage]
    """The costliest first."""
    unused: list[Unused]
    often_read: list[OftenRead]
    first_requests: list[FirstRequest]

    @property
    def runs(self) -> int:
        return sum(agent.runs for agent in self.agents)
