"""A measured workspace. Paths are repository paths, and nothing here depends on the clock."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from contextcap.config import Budget
from contextcap.config.settings import HEALTHY, STATUSES

INDEX = "Index"
SEMANTIC = "Semantic Context"
SHARED = "Shared Knowledge"
PER_SKILL = "Per-Skill Knowledge"
ARTIFACTS = "Artifacts"

EVERY_PROJECT = "_all"

DEFAULT_THRESHOLDS = {
    "total": (12_000, 25_000),
    "single_file": (3_000, 6_000),
    "project_context": (4_000, 8_000),
    "shared_knowledge": (6_000, 12_000),
    "change_artifacts": (3_000, 8_000),
}
"""By threshold, the most tokens that are healthy, and the most that are borderline."""
SETTING = "preferences.context_thresholds"

Fields = Mapping[str, str | int | list[str]]
"""What fills the gaps of a phrase."""


class File(NamedTuple):
    path: str
    tokens: int
    category: str
    """The first that it belongs to."""
    threshold: str
    status: str


class Group(NamedTuple):
    """Distinct files, the largest first."""

    files: tuple[File, ...]

    @classmethod
    def of(cls, files: Iterable[File]) -> "Group":
        largest_first = sorted(set(files), key=lambda file: (-file.tokens, file.path))
        return cls(tuple(largest_first))

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files)


class Change(NamedTuple):
    name: str
    path: str
    artifacts: Group
    status: str
    is_active: bool
    is_completed: bool


class Project(NamedTuple):
    name: str
    knowledge: Group
    per_skill: Group

    @property
    def tokens(self) -> int:
        return Group.of(self.knowledge.files + self.per_skill.files).tokens


class Remark(NamedTuple):
    """Something noticed, worded later by the phrase that `kind` names."""

    kind: str
    path: str
    fields: Fields
    place: tuple[str, int] | None = None
    """The file and line to edit, where that is not `path`."""


class Fault(NamedTuple):
    """Why the workspace cannot be graded."""

    path: str
    line: int
    message: str
    help: str
    subject: str = ""


class Preferences(NamedTuple):
    language: str
    has_emojis: bool
    thresholds: dict[str, Budget]


class Workspace(NamedTuple):
    root: str
    tokenizer: str
    version: str | None
    preferences: Preferences
    categories: dict[str, Group]
    """A file can be in several. Artifacts is absent where there are none."""
    everything: Group
    skills: dict[str, Group]
    """Every skill that the registry declares, with its own knowledge."""
    projects: list[Project]
    common: Project
    """What loads whatever the project."""
    changes: list[Change]
    runs: dict[str, list[str]]
    """By skill, the timestamps in the history as they were written."""
    flaws: list[Remark]
    """Knowledge that is missing, unused or repeated."""
    warnings: list[Remark]
    """Settings that could not be used."""
    notes: list[Remark]
    faults: list[Fault]

    def grade(self, threshold: str, tokens: int) -> str:
        return self.preferences.thresholds[threshold].status(tokens)

    def status_of(self, category: str) -> str:
        group = self.categories[category]
        statuses = [file.status for file in group.files]
        if category == SHARED:
            statuses.append(self.grade("shared_knowledge", group.tokens))
        if category == ARTIFACTS:
            statuses += [change.status for change in self.changes]
        return _worst(statuses)

    @property
    def status(self) -> str:
        total = self.grade("total", self.everything.tokens)
        return _worst([total, *map(self.status_of, self.categories)])

    @property
    def settled(self) -> Group:
        """Everything but the artifacts of work in progress."""
        files = set(self.everything.files)
        for change in self.changes:
            if change.is_active:
                # An artifact that is also knowledge stays.
                files -= {file for file in change.artifacts.files if file.category == ARTIFACTS}
        return Group.of(files)


def _worst(statuses: Iterable[str]) -> str:
    return max(statuses, key=STATUSES.index, default=HEALTHY)
