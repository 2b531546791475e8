"""Everything that `contextcap report` says, in whatever format."""

from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents import Load
from contextcap.breakdown.load_costs import Bill, LargeFile, add_up, largest_files
from contextcap.breakdown.recommendations import RULES_CONSULTED, Recommendation, recommend
from contextcap.breakdown.texts import Texts
from contextcap.gate import Options, run_gate
from contextcap.survey import Survey
from contextcap.wording import listed

_NEVER_SEEN = (
    "The agent's system prompt and built-in tools.",
    "Personal and managed instructions, memory, skills, plugins and MCP servers, such as those in "
    "a home directory, and files that Git ignores.",
    "The conversation: prompts, replies, hook output, and the files that the agent chooses to "
    "read.",
)


class Breakdown(NamedTuple):
    survey: Survey
    texts: Texts
    scope: str
    status: str
    bills: list[Bill]
    largest_files: list[LargeFile]
    recommendations: list[Recommendation]
    not_counted: list[str]

    @property
    def tokenizer(self) -> str:
        return self.survey.config.tokenizer

    @property
    def context_window(self) -> int:
        return self.survey.config.context_window

    @property
    def has_estimate(self) -> bool:
        """With Claude's own tokenizer there is nothing to estimate."""
        return self.tokenizer != "claude"

    @property
    def is_empty(self) -> bool:
        return not any(bill.load.items or bill.load.unmeasured_servers for bill in self.bills)


def break_down(survey: Survey, scope: str) -> Breakdown:
    # A finding in the baseline still costs its tokens.
    result = run_gate(survey, Options(RULES_CONSULTED, uses_baseline=False, scope=scope))
    texts = Texts(survey)
    return Breakdown(
        survey,
        texts,
        scope,
        result.status,
        [add_up(survey, texts, load) for load in result.loads],
        largest_files(result.loads),
        recommend(result),
        [*dict.fromkeys(_unseen(survey, result.loads)), *_NEVER_SEEN],
    )


def _unseen(survey: Survey, loads: list[Load]) -> Iterator[str]:
    """What this repository points to, and that could not be measured."""
    if names := dict.fromkeys(name for load in loads for name in load.unmeasured_servers):
        yield (
            f"MCP servers with no snapshot, which make a total a lower bound: {listed(names)}. "
            "Record them with `contextcap mcp snapshot`."
        )
    loaded = {item.path for load in loads for item in load.items}
    for agent in survey.agents:
        for reference in agent.notes.references:
            if reference.outcome == "local" and reference.source in loaded:
                yield f"{reference.target}, which {reference.source} imports: it {reference.cause}."
        yield from (f"{fault.path}: it {fault.cause}." for fault in agent.notes.faults)
