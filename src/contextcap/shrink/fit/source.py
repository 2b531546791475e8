"""A file as it is before the plan, with the facts that choosing and making edits take."""

from bisect import bisect_left
from functools import cached_property
from itertools import accumulate

from contextcap.agents.import_paths import is_document
from contextcap.agents.notes import Reference
from contextcap.agents.registry import AGENTS
from contextcap.documents.constraints import Constraint, constraints
from contextcap.shrink.fit.model import Size
from contextcap.shrink.fit.protection import Protection, is_record
from contextcap.shrink.links import Links
from contextcap.survey import Survey


class Source:
    def __init__(self, path: str, sources: "Sources") -> None:
        self.path = path
        self._sources = sources
        self._library = sources.survey.library
        self.document = self._library.open(path)
        file = sources.survey.files.get(path)
        self.items = file.items if file else {}
        """By agent, for all that read it."""

    @cached_property
    def why_protected(self) -> str | None:
        return self._sources.protection.reason(self.document)

    @cached_property
    def links(self) -> Links:
        return Links(self.document, self._library.repository)

    @property
    def every_line(self) -> range:
        return range(1, len(self.document.lines) + 1)

    def line(self, number: int) -> str:
        """Empty beyond either end."""
        return self.document.lines[number - 1] if number in self.every_line else ""

    @property
    def is_prose(self) -> bool:
        return is_document(self.path) or "." not in self.path.rpartition("/")[2][1:]

    @cached_property
    def constraints(self) -> list[Constraint]:
        return constraints(self.document) if self.is_prose and not is_record(self.path) else []

    def constraints_in(self, lines: range) -> list[Constraint]:
        first, end = (
            bisect_left(self.constraints, line, key=lambda constraint: constraint.lines.start)
            for line in (lines.start, lines.stop)
        )
        return self.constraints[first:end]

    def rules_in(self, lines: range) -> list[Constraint]:
        """Those that say must, never or the like."""
        return [constraint for constraint in self.constraints_in(lines) if constraint.is_binding]

    def size(self, lines: range) -> Size:
        tokens, sizes = self._running_tokens, self.document.structure.line_starts
        first, end = lines.start - 1, lines.stop - 1
        return Size(tokens[end] - tokens[first], len(lines), sizes[end] - sizes[first])

    @cached_property
    def _running_tokens(self) -> list[int]:
        sees_comments = any(AGENTS[agent].sees_comments for agent in self.items)
        unseen = {
            line
            for block in self.document.structure.blocks
            if self.items and not sees_comments and self.line(block.first_line).startswith("<!--")
            for line in range(block.first_line, block.last_line + 1)
        }
        counts = (
            self._library.count(f"{text}\n") if text and number not in unseen else 0
            for number, text in enumerate(self.document.lines, start=1)
        )
        return [0, *accumulate(counts)]


class Sources:
    """`survey` has every agent that the repository uses, whichever the plan is for."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.protection = Protection(survey)
        self._opened: dict[str, Source] = {}
        self.references: dict[str, list[Reference]] = {}
        """Each file's imports, broken ones included, in order."""
        found = {
            (reference.source, reference.mention.line, reference.mention.column): reference
            for agent in reversed(survey.agents)
            for reference in agent.notes.references
            if reference.outcome != "prose"
        }
        for place in sorted(found):
            self.references.setdefault(place[0], []).append(found[place])

    def __getitem__(self, path: str) -> Source:
        if path not in self._opened:
            self._opened[path] = Source(path, self)
        return self._opened[path]

    def editable(self, candidates: tuple[str, ...]) -> list[Source]:
        known = (self[path] for path in candidates if path in self.survey.documents)
        return [source for source in known if not source.why_protected]

    def imports(self, path: str) -> list[Reference]:
        return [r for r in self.references.get(path, ()) if r.outcome == "loaded"]

    def measure(self, lines: list[str] | tuple[str, ...]) -> Size:
        text = "".join(f"{line}\n" for line in lines)
        return Size(self.survey.library.count(text), len(lines), len(text.encode()))
