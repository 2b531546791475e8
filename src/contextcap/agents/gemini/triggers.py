"""What Gemini CLI sends for one step, as measured in 0.72.0. It comes as a tool's result."""

from contextcap.agents.model import Item
from contextcap.agents.triggers import Part, Triggers
from contextcap.repo import paths

_RESULT_CHARACTERS = 65_536
_LIMIT = f"a tool's result ends at {_RESULT_CHARACTERS:,} characters"
_WRAPPER_CHARACTERS = 300
_MOST_LISTED = 200

# Framing, in tokens, without the paths that it names.
_CONTEXT_MARKS = 14
_FILE_MARKS = 14
_IMPORT_MARKS = 14
_SKILL_TAGS = 48
_TREE_ENTRY = 5
_CUT_NOTICE = 70


class GeminiTriggers(Triggers):
    repeats_imports = True

    def on_touch(self, items: list[Item], launch: str) -> list[Part]:
        parts = []
        room = _RESULT_CHARACTERS - _WRAPPER_CHARACTERS
        framing = _CONTEXT_MARKS
        for item in items:
            text = self.library.open(item.path).text
            if room > 0 and item.kind == "import":
                framing += _IMPORT_MARKS + self.count(paths.basename(item.path))
            elif room > 0:
                framing += _FILE_MARKS + 2 * self.path_tokens(item.found_at)
            parts.append(self.cut_short(item.path, text, room, _LIMIT)._replace(framing=framing))
            room -= len(text)
            framing = 0
        return parts

    def on_use(self, item: Item, attached: list[Item]) -> list[Part]:
        """A command is the user's own message. A tree of a skill's folder follows its body."""
        if item.kind == "command":
            return [Part(item.path, item.tokens)]
        body = self.library.open(item.path).body
        part = self.cut_short(item.path, body, _RESULT_CHARACTERS - _WRAPPER_CHARACTERS, _LIMIT)
        if part.cut:
            return [part._replace(framing=_CUT_NOTICE)]
        folder = paths.parent(item.found_at)
        entries = {step for path in self.files_beside(item) for step in paths.lineage(path)}
        entries -= set(paths.lineage(folder))
        names = [paths.basename(path) for path in sorted(entries)[:_MOST_LISTED]]
        tree = sum(_TREE_ENTRY + self.count(name) for name in names)
        return [part._replace(framing=_SKILL_TAGS + self.path_tokens(folder) + tree)]
