"""The result of `contextcap.why`. schemas/why.schema.json describes each field."""

from contextcap.results.check import Item
from contextcap.results.record import Record


class TracedItem(Item):
    chain: list[str]
    link: str | None
    trigger: str | None


class Route(TracedItem):
    directory: str


class Answer(Record):
    agent: str
    loads: list[Route]
    why_not: list[str]
    at_startup: list[TracedItem]
    on_touch: list[TracedItem]
    on_touch_tokens: int
    on_launch: list[Route]


class WhyResult(Record):
    schema_version: int
    tokenizer: str
    path: str
    real_path: str
    type: str
    loaded: bool
    notes: list[str]
    agents: list[Answer]
