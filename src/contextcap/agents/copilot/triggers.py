"""What Copilot CLI sends for one step, as measured in 1.0.102."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from contextcap.agents.model import Item
from contextcap.agents.triggers import Part, Selector, Triggers
from contextcap.documents.data import strings
from contextcap.repo import paths

if TYPE_CHECKING:
    from contextcap.agents.copilot.agent import Copilot

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
_MOST_LISTED_IN_A_FOLDER = 50

# Framing, in tokens, without the paths that it names.
_FILE_TAGS = 24
_IMPORT_TAGS = 22
_LOADED = 16
_SKILL_TAGS = 18
_LIST_HEADING = 9
_LIST_ENTRY = 3


class CopilotTriggers(Triggers):
    agent: "Copilot"
    repeats_imports = True

    def selectors(self, patterns: list[str]) -> Iterator[Selector]:
        """Each pattern stands alone, so one with `!` matches all other files."""
        for pattern in patterns:
            if pattern.startswith("!"):
                yield Selector("**", (_as_glob(pattern[1:]),))
            else:
                yield Selector(_as_glob(pattern))

    def waiting_in(self, directory: str, launch: str) -> Iterator[Item]:
        """Unlike at startup, it sends files with the same text, and .claude/CLAUDE.md too."""
        for item in self.agent.instructions_in(directory, ".claude/CLAUDE.md"):
            yield item.waiting_under(directory)
        yield from (item for item in super().waiting_in(directory, launch) if item.kind == "rule")

    def touched(self, item: Item, launch: str) -> Part:
        text = self.library.open(item.path).text
        for character, escape in _ESCAPES.items():  # Many times as quick as `translate`.
            text = text.replace(character, escape)
        tokens = self.count(text)
        if item.kind == "import":
            return Part(item.path, tokens, _IMPORT_TAGS + self.path_tokens(item.path))
        return Part(item.path, tokens, _FILE_TAGS + self.count(item.found_at))

    def on_use(self, item: Item, attached: list[Item]) -> list[Part]:
        return [self._body(item, _LOADED)]

    def _body(self, item: Item, framing: int = 0) -> Part:
        """A skill's text, and a list of the files beside it, less those of a crowded subfolder."""
        folder = paths.parent(item.found_at)
        framing += _SKILL_TAGS + self.path_tokens(folder)
        files = self.files_beside(item)
        if item.kind == "command":
            files.append(item.found_at)
        sizes = Counter(map(paths.parent, files))
        sizes[folder] = 0
        listed = [path for path in files if sizes[paths.parent(path)] <= _MOST_LISTED_IN_A_FOLDER]
        if listed:
            framing += _LIST_HEADING + sum(_LIST_ENTRY + self.path_tokens(path) for path in listed)
        return Part(item.path, self.body_tokens(item), framing)

    def preloaded(self, subagent: Item, skills: list[Item]) -> list[Item]:
        names = strings(self.library.open(subagent.path).frontmatter.fields.get("skills"))
        return [skill for skill in skills if skill.name in names]

    def on_start(self, subagent: Item, preloaded: list[Item], launch: str) -> list[Part]:
        return [*super().on_start(subagent, [], launch), *map(self._body, preloaded)]


def _as_glob(pattern: str) -> str:
    return pattern if "/" in pattern else f"**/{pattern}"
