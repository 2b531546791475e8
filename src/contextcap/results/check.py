"""The result of `contextcap.check`. schemas/check.schema.json describes each field."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self

from contextcap.results.record import Record


class Related(Record):
    path: str
    line: int
    message: str


class Edit(Record):
    """Lines and columns count from 1, and the end is the character after the last."""

    not_in_json = ("offsets",)

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    offsets: tuple[int, int]


class Fix(Record):
    description: str
    edits: list[Edit]


class Overrun(Record):
    """A size that is past its ceiling. Only the gate reads it."""

    measure: str
    unit: str
    allowed: int
    """The ceiling with its slack."""
    claim: str
    """Such as `12 tokens over the baseline's ceiling of 7,000`."""
    remarks: str


class Finding(Record):
    """A rule's finding as the gate settled it. `rules.rule` and `rules.size` say more."""

    not_in_json = (
        "columns",
        "is_about_line",
        "source",
        "subject",
        "cause",
        "sizes",
        "size_severities",
        "cost",
        "directory",
        "plugin",
        "is_on_demand",
        "is_advice",
        "is_soft",
        "is_from_commit",
        "overrun",
        "joined",
    )

    rule: str
    severity: str
    confidence: str
    path: str
    line: int
    column: int | None = None
    message: str
    help: str
    related: list[Related]
    agents: list[str]
    new: bool | None = None
    """With --base: whether the base lacks it, or has it at a milder severity."""
    fix: Fix | None = None
    commit: str | None = None
    """With --history: the commit that removed or changed the thing."""

    columns: tuple[int, int] | None = None
    is_about_line: bool = True
    source: str = ""
    """The text of the line."""
    subject: str = ""
    cause: str = ""
    sizes: Mapping[str, int] = MappingProxyType({})
    size_severities: Mapping[str, str] = MappingProxyType({})
    cost: int = 0
    directory: str | None = None
    plugin: str = ""
    is_on_demand: bool = False
    is_advice: bool = False
    is_soft: bool = False
    """Whether reports for people sum it up. It is false once a change adds to it."""
    is_from_commit: bool = False
    """In a hook: whether the commit causes it, although its own files are not staged."""
    overrun: Overrun | None = None
    joined: Sequence["Finding"] = ()
    """Those of other limits that the same growth passes. `related` has their figures."""

    @property
    def place(self) -> str:
        return self.directory or self.path

    @property
    def identity(self) -> tuple[str, str, str]:
        """It has no line, so it survives moved text."""
        return self.rule, self.place, self.subject

    def replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)

    def rated_by(self, measure: str) -> Self:
        """With the severity of one of its sizes alone, such as one agent's total."""
        return self.replace(severity=self.size_severities.get(measure, self.severity))

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in super().as_dict().items() if value is not None}


class Item(Record):
    path: str
    kind: str
    when: str
    tokens: int
    via: str | None
    name: str | None = None


class Change(Record):
    path: str
    before: int
    after: int
    renamed_from: str | None
    cut_off: bool | None = None


class Trigger(Record):
    """One step of a conversation, and what it loads."""

    not_in_json = ("cuts",)

    kind: str
    name: str
    tokens: int
    paths: list[str]

    cuts: Sequence[str] = ()
    """The files that the agent does not send whole."""


class Linked(Record):
    """With --base: the documents that any agent is sent to."""

    tokens: int
    base_tokens: int
    changes: list[Change]


class Load(Record):
    agent: str
    directory: str
    startup_tokens: int
    overhead_tokens: int | None
    status: str
    accepted: bool | None = None
    unmeasured_servers: list[str] | None = None
    unmeasured_plugins: list[str] | None = None
    base_startup_tokens: int | None = None
    cut_off_tokens: int | None = None
    changes: list[Change] | None = None
    triggers: list[Trigger]
    items: list[Item]


class Plugin(Record):
    """What installing a plugin that the repository publishes adds to each session of one agent."""

    not_in_json = ("label",)

    name: str
    path: str
    agent: str
    startup_tokens: int
    status: str
    label: str = ""
    """In a report: the status, in words for people."""
    accepted: bool | None = None
    lower_bound: bool | None = None
    unmeasured_servers: list[str] | None = None
    listing_share: float | None = None
    base_startup_tokens: int | None = None
    cut_off_tokens: int | None = None
    changes: list[Change] | None = None
    items: list[Item]


class Summary(Record):
    errors: int
    warnings: int
    notes: int
    baselined: int
    suppressed: int
    inherited: int | None = None


class Base(Record):
    ref: str
    commit: str


class CheckResult(Record):
    not_in_json = ("diff",)

    schema_version: int
    tokenizer: str
    status: str
    accepted: bool | None = None
    passed: bool
    summary: Summary
    base: Base | None = None
    loads: list[Load]
    plugins: list[Plugin]
    linked: Linked | None = None
    findings: list[Finding]
    diff: str | None = None
    """With `fix` or `diff`: the edits as a unified diff. JSON has no such field."""
