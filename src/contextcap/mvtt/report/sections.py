"""What the text and Markdown reports say, in the order that they say it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from contextcap.config.settings import BORDERLINE, HEALTHY, OVERSIZED
from contextcap.mvtt import layout, model
from contextcap.mvtt.advice import Advice
from contextcap.mvtt.model import Project, Workspace
from contextcap.mvtt.report.chinese import CHINESE
from contextcap.mvtt.report.english import ENGLISH

LARGEST_FILES_SHOWN = 5

_LANGUAGES = {"en-US": ENGLISH, "zh-CN": CHINESE}
_EMOJIS = {HEALTHY: "🟢", BORDERLINE: "🟡", OVERSIZED: "🔴"}
_LEFT_OUT = ("artifacts-left-out", "other-root", "not-text", "local", "dynamic", "no-auto-load")


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    numeric: tuple[int, ...]


Section = tuple[str, Table | list[str]]
"""A title, and a table or lines that both formats can print as they are."""


def skill_costs(workspace: Workspace) -> list[tuple[str | None, model.Group]]:
    """The largest first. None stands for the shared knowledge."""
    own = sorted((name, group) for name, group in workspace.skills.items() if group.files)
    rows = [(None, workspace.categories[model.SHARED]), *own]
    return sorted(rows, key=lambda row: -row[1].tokens)


def unmeasured_files(workspace: Workspace) -> list[str]:
    counts_framework = any(
        layout.belongs_to_mvtt(workspace.root, file.path) for file in workspace.everything.files
    )
    framework = [] if counts_framework else [f"{layout.FRAMEWORK}/"]
    return [*framework, "skills/mvt-*/", layout.CONFIG, layout.SESSION, layout.REGISTRY]


class Report:
    def __init__(self, workspace: Workspace, advice: Advice, quoted: Callable[[str], str]) -> None:
        self._workspace = workspace
        self._advice = advice
        self._quoted = quoted
        self._language = _LANGUAGES[workspace.preferences.language]._replace(quoted=quoted)
        self._say = self._language.say

    def summary(self) -> str:
        workspace = self._workspace
        caveat = "estimate-chars" if workspace.tokenizer == "chars" else "estimate"
        return (
            self._say("summary", root=workspace.root, tokens=workspace.everything.tokens)
            + self._status(workspace.status)
            + self._say(caveat, tokenizer=workspace.tokenizer)
        )

    def remarks(self) -> list[str]:
        """What a reader should know before trusting the tables."""
        notes = [note for note in self._workspace.notes if note.kind not in _LEFT_OUT]
        return [
            self._say(label) + self._language.remark(remark)
            for label, remarks in (("warning", self._workspace.warnings), ("note", notes))
            for remark in remarks
        ]

    def sections(self) -> Iterator[Section]:
        bodies: dict[str, Table | list[str] | None] = {
            "categories": self._categories(),
            "largest": self._largest(),
            "skills": self._skills(),
            "projects": self._projects() if len(self._workspace.projects) > 1 else None,
            "recommendations": self._recommendations(),
            "not-measured": self._not_measured(),
            "next": self._next_skills(),
        }
        for title, body in bodies.items():
            if body.rows if isinstance(body, Table) else body:
                yield self._say(title), body or []

    def _status(self, status: str) -> str:
        return f"{_EMOJIS[status]} " * self._workspace.preferences.has_emojis + self._say(status)

    def _table(self, header: str, rows: list[list[str]], *numeric: int) -> Table:
        return Table([self._say(key) for key in header.split()], rows, numeric)

    def _categories(self) -> Table:
        status_of = self._workspace.status_of
        rows = [
            [self._say(name), f"{len(g.files):,}", f"{g.tokens:,}", self._status(status_of(name))]
            for name, g in self._workspace.categories.items()
        ]
        return self._table("category files tokens status", rows, 1, 2)

    def _largest(self) -> Table:
        rows = [
            [self._quoted(f.path), f"{f.tokens:,}", self._say(f.category), self._status(f.status)]
            for f in self._workspace.everything.files[:LARGEST_FILES_SHOWN]
        ]
        return self._table("file tokens category status", rows, 1)

    def _skills(self) -> Table:
        rows = [
            [self._say("shared-row") if name is None else self._quoted(name), f"{group.tokens:,}"]
            for name, group in skill_costs(self._workspace)
        ]
        return self._table("skill tokens", rows, 1)

    def _projects(self) -> Table:
        def sizes(project: Project) -> list[str]:
            figures = (project.knowledge.tokens, project.per_skill.tokens, project.tokens)
            return [f"{figure:,}" for figure in figures]

        rows = [[self._quoted(p.name), *sizes(p)] for p in self._workspace.projects]
        common = self._workspace.common
        rows.append([self._say("common-row", scope=common.name), *sizes(common)])
        return self._table("project knowledge per-skill total", rows, 1, 2, 3)

    def _recommendations(self) -> list[str]:
        remark = self._language.remark
        lines = [f"{n}. {remark(r)}" for n, r in enumerate(self._advice.recommendations, 1)]
        notes = [self._say("note") + remark(note) for note in self._advice.notes]
        if not lines and not notes:
            return [self._say("all-well" if self._workspace.status == "healthy" else "no-advice")]
        return [*lines, *[""] * bool(lines and notes), *notes]

    def _not_measured(self) -> list[str]:
        lines = [
            self._say("own-files", names=unmeasured_files(self._workspace)),
            self._say("archives", archive=f"{layout.ARCHIVE_NAME}/"),
            *(self._language.remark(n) for n in self._workspace.notes if n.kind in _LEFT_OUT),
        ]
        return [f"- {line}" for line in lines]

    def _next_skills(self) -> list[str]:
        lines = []
        for skill in (f"/{name}" for name in self._advice.next_skills):
            purpose = self._say(skill if skill in self._language.words else "other-skill")
            lines.append(f"- {self._say('skill-line', skill=skill)}{purpose}")
        return lines
