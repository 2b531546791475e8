"""The result of `contextcap.fit`. schemas/fit.schema.json describes each field."""

from contextcap.results.record import Record


class Load(Record):
    agent: str
    directory: str
    budget: int
    tokens_before: int
    tokens_after: int


class Edit(Record):
    kind: str
    path: str
    line: int
    new_files: list[str]
    description: str


class Step(Record):
    kind: str
    saving: int
    edits: list[Edit]


class MovedConstraint(Record):
    path: str
    line: int
    text: str
    destination: str


class CrossReference(Record):
    path: str
    line: int
    name: str
    holder: str
    destination: str


class LeftAlone(Record):
    path: str
    reason: str


class Unmet(Record):
    subject: str
    unit: str
    limit: int
    closest: int


class FitResult(Record):
    schema_version: int
    tokenizer: str
    success: bool
    written: bool
    loads: list[Load]
    steps: list[Step]
    moved_constraints: list[MovedConstraint]
    cross_references: list[CrossReference]
    left_alone: list[LeftAlone]
    unmet: list[Unmet]
    faults: list[str]
    unmeasured: list[str]
    files: list[str]
    diff: str
