"""Skill folders, and the listing by which an agent offers their skills to its model."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.finder import Finder
from contextcap.agents.model import ON_DEMAND, STARTUP, Item
from contextcap.agents.notes import Overflow, SkillReading
from contextcap.documents import Document
from contextcap.repository import paths

SKILL_FILE = "SKILL.md"
MAX_NAME_CHARACTERS = 64
_LONGEST_KEPT = 10
_NOT_PUBLISHED = frozenset(
    {
        "node_modules",
        "fixtures",
        "__fixtures__",
        "testdata",
        "test-data",
        "__tests__",
        "test",
        "tests",
    }
)


class Skill(NamedTuple):
    found_at: str
    document: Document

    @property
    def folder_name(self) -> str:
        return paths.basename(paths.parent(self.found_at))

    @property
    def name(self) -> str:
        return self.document.frontmatter.text("name") or self.folder_name

    @property
    def description(self) -> str:
        return self.document.frontmatter.text("description")


def find_skills(
    finder: Finder, folder: str, depth: int = 1, *, nested: bool = False
) -> Iterator[Skill]:
    """Skills at most `depth` folders down. `nested` looks inside skills, but no hidden folder."""
    pending = [(folder, 0)] if finder.leads_somewhere(folder) else []
    entered = set()
    for current, level in pending:
        for path in finder.repository.children(current):
            is_hidden = nested and paths.basename(path).startswith(".")
            if is_hidden or finder.config.is_excluded(path):
                continue
            # Deeper down, a link that leads nowhere is most likely one of a skill's own files.
            if not level and not finder.leads_somewhere(path):
                continue
            resolved = finder.repository.resolve(path)
            if not resolved.is_folder:
                _note_misplaced(finder, path, level)
                continue
            skill_file = paths.join(path, SKILL_FILE)
            is_skill = finder.repository.exists(skill_file)
            if is_skill and level == depth:
                cause = f"it lies deeper than skills are searched for in {folder}/"
                finder.shadow(skill_file, cause, f"Move its folder directly into {folder}/.")
            elif is_skill and (document := finder.open(skill_file)):
                yield Skill(skill_file, document)
            if (nested or not is_skill) and level < depth and resolved.path not in entered:
                entered.add(resolved.path)
                pending.append((path, level + 1))


def _note_misplaced(finder: Finder, path: str, level: int) -> None:
    name = paths.basename(path)
    if level and name != SKILL_FILE and name.lower() == SKILL_FILE.lower():
        finder.shadow(path, f"a skill's file is named {SKILL_FILE}", "Rename it with `git mv`.")
    elif not level and name.endswith(".md"):
        document = finder.library.find(path)
        if document and document.frontmatter.text("description"):
            cause = "a skill needs a folder of its own"
            finder.shadow(path, cause, f"Move it to {paths.parent(path)}/NAME/{SKILL_FILE}.")


def published_skills(finder: Finder) -> Iterator[Skill]:
    """Skills kept for others to install: in a `skills` folder, at the root, or a plugin's own."""
    for directory in sorted(finder.holders(SKILL_FILE)):
        folders = directory.split("/")
        is_plugin = any(
            finder.repository.exists(paths.join(above, ".claude-plugin"))
            for above in paths.lineage(directory)
        )
        is_published = "skills" in folders or directory == paths.ROOT or is_plugin
        path = paths.join(directory, SKILL_FILE)
        if (
            is_published
            and _NOT_PUBLISHED.isdisjoint(folders[:-1])
            and (document := finder.open(path))
        ):
            yield Skill(path, document)


class _Entry(NamedTuple):
    characters: int
    saving: int
    shortened: Item


class Listing:
    """One agent's entries for its skills and commands."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._entries: dict[Item, _Entry] = {}

    def note(
        self, skill: Skill, *, is_dropped: bool = False, length: int = 0, limit: int | None = None
    ) -> None:
        reading = SkillReading(skill.document.path, skill.folder_name, is_dropped, length, limit)
        self._agent.notes.skills[reading] = None

    def items(
        self, skill: Skill, name: str, entry: str | None, *, kind: str = "skill", shortest: str = ""
    ) -> list[Item]:
        """The body, after its `entry` if it is listed. `shortest` is what an overflow leaves."""
        body = self._agent.item(skill.found_at, skill.document, kind, f"when the {kind} is used")
        body = body._replace(name=name)
        if entry is None:
            return [body]
        tokens = self._agent.library.count(entry)
        listed = body._replace(kind=f"{kind}-listing", when=STARTUP, tokens=tokens, trigger="")
        if shortest:
            shortened = listed._replace(tokens=self._agent.library.count(shortest))
            self._entries[listed] = _Entry(len(entry), len(entry) - len(shortest), shortened)
        return [listed, body]

    def within_budget(
        self, items: list[Item], launch: str, limit: int, consequence: str
    ) -> list[Item]:
        """`items` with the last entries shortened until the listing fits."""
        known = self._entries.get
        entries = {at: entry for at, item in enumerate(items) if (entry := known(item))}
        total = sum(entry.characters for entry in entries.values())
        if total <= limit:
            return items
        longest = heapq.nlargest(_LONGEST_KEPT, entries.values(), lambda entry: entry.characters)
        sizes = [(entry.shortened.path, entry.characters) for entry in longest]
        self._agent.notes.overflows.append(Overflow(launch, total, limit, sizes, consequence))
        fitted = list(items)
        for at, entry in reversed(entries.items()):
            if total <= limit:
                break
            total -= entry.saving
            fitted[at] = entry.shortened
        return fitted


def scoped(items: list[Item], directory: str, globs: tuple[str, ...]) -> list[Item]:
    """`items` with their startup ones waiting for a matching file, if there are `globs`."""
    if not globs:
        return items
    trigger = f"when a file matching {', '.join(globs)} is touched"
    return [
        item._replace(when=ON_DEMAND, trigger=trigger, scope=directory, globs=globs)
        if item.when == STARTUP
        else item
        for item in items
    ]


def tagged_entry(skill: Skill) -> str:
    """The form in which Gemini CLI and Copilot list a skill."""
    return (
        f"<skill>\n<name>{skill.name}</name>\n<description>{skill.description}</description>\n"
        f"<location>{skill.found_at}</location>\n</skill>\n"
    )
