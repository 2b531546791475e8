"""What Claude Code sends for one step, as measured in 2.1.358."""

from collections.abc import Iterable, Iterator

from contextcap.agents.claude.frontmatter import body_of, frontmatter_of
from contextcap.agents.claude.models import window_in_characters
from contextcap.agents.claude.subagents import memory_of, names_in
from contextcap.agents.model import Item
from contextcap.agents.triggers import Part, Selector, Triggers
from contextcap.repo import paths

# A file that a touch brings in may take this share of the window, and at least so many characters.
_SHARE_FOR_A_FILE = 0.05
_FEWEST_CHARACTERS = 40_000

# It reads an attached file as its Read tool would.
_ATTACHED_BYTES = 256 * 1024
_ATTACHED_CHARACTERS = 100_000
_ATTACHED_LINES = 2000

# Framing, in tokens, without the paths that it names.
_FILE_TAGS = 16
_CUT_NOTICE = 28
_NEW_SKILL = 20
_LAUNCH = 5
_SKILL_FOLDER = 7
_ATTACHMENT_TAGS = 42
_PRELOAD_TAGS = 26


class ClaudeTriggers(Triggers):
    ignores_case = True

    def selectors(self, patterns: list[str]) -> Iterator[Selector]:
        """As in .gitignore, once a closing `/**` is dropped."""
        patterns = [pattern.removesuffix("/**") for pattern in patterns]
        for index, pattern in enumerate(patterns):
            if pattern.startswith(("!", "./")):
                continue
            yield Selector(f"{_as_glob(pattern)}/**")
            if not pattern.endswith("/"):
                later = [one[1:] for one in patterns[index:] if one.startswith("!")]
                yield Selector(_as_glob(pattern), tuple(map(_as_glob, later)))

    def waiting_in(self, directory: str, launch: str) -> Iterable[Item]:
        """It announces a directory's skills, and neither its commands nor its subagents."""
        for item in super().waiting_in(directory, launch):
            if item.kind == "skill-listing" or (item.is_text and not item.name):
                yield item

    def touched(self, item: Item, launch: str) -> Part:
        if item.is_listing:
            return Part(item.path, 0, item.tokens + _NEW_SKILL)
        if not item.tokens:
            return Part(item.path, 0)
        path = self.path_tokens(item.found_at)
        text = self.library.open(item.path).body_without_comments
        window = window_in_characters(self.agent.config, self.agent.settings(launch))
        share = round(window * _SHARE_FOR_A_FILE)
        characters = self.agent.limit("touched_file_characters", max(share, _FEWEST_CHARACTERS))
        if len(text) <= characters:
            return Part(item.path, item.tokens, _FILE_TAGS + path)
        limit = f"with this model it sends {characters:,} characters of a file"
        part = self.cut_short(item.path, text, characters, limit)
        return part._replace(framing=_FILE_TAGS + _CUT_NOTICE + 2 * path)

    def on_use(self, item: Item, attached: list[Item]) -> list[Part]:
        return [self._body(item, _LAUNCH), *map(self._attached, attached)]

    def _body(self, item: Item, framing: int) -> Part:
        """A skill's or command's text after its frontmatter, comments included."""
        if item.kind == "skill":
            framing += _SKILL_FOLDER + self.path_tokens(paths.parent(item.found_at))
        return Part(item.path, self.count(body_of(self.library.open(item.path))), framing)

    def _attached(self, item: Item) -> Part:
        document = self.library.open(item.path)
        framing = _ATTACHMENT_TAGS + self.path_tokens(item.path)
        if len(document.data) > _ATTACHED_BYTES:
            cut = f"leaves it out: it attaches no file over {_ATTACHED_BYTES:,} bytes"
            return Part(item.path, 0, framing, cut)
        lines = document.text.split("\n")
        cut = ""
        if len(document.text) > _ATTACHED_CHARACTERS and len(lines) > _ATTACHED_LINES:
            lines = lines[:_ATTACHED_LINES]
            cut = f"cuts it off at line {_ATTACHED_LINES + 1:,}: it is too large to attach whole"
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
        return Part(item.path, self.count(numbered), framing, cut)

    def preloaded(self, subagent: Item, skills: list[Item]) -> list[Item]:
        """It passes over a skill that only a person may start."""
        found = []
        for name in names_in(frontmatter_of(self.library.open(subagent.path)), "skills"):
            skill = next((one for one in skills if name in _names_of(one, subagent)), None)
            if skill is None:
                continue
            if not frontmatter_of(self.library.open(skill.path)).is_on("disable-model-invocation"):
                found.append(skill)
        return found

    def on_start(self, subagent: Item, preloaded: list[Item], launch: str) -> list[Part]:
        """Neither the prompt nor a preloaded skill attaches anything."""
        document = self.library.open(subagent.path)
        memory = memory_of(self.agent, subagent.name, document, launch, self.agent.settings(launch))
        parts = [Part(subagent.path, self.count(body_of(document).strip()), memory.framing)]
        parts += [self._body(skill, _PRELOAD_TAGS) for skill in preloaded]
        if memory.item:
            parts.append(Part(memory.item.path, memory.item.tokens, cut=memory.cut))
        return parts


def _as_glob(pattern: str) -> str:
    """A pattern with no slash before its end matches at any depth."""
    pattern = pattern.rstrip("/")
    if "/" in pattern:
        return pattern.removeprefix("/")
    return f"**/{pattern}"


def _names_of(skill: Item, subagent: Item) -> list[str]:
    """A plugin's subagent may name that plugin's skills without their prefix."""
    plugin = subagent.name.rpartition(":")[0]
    names = [skill.name, skill.name.removeprefix(f"{plugin}:")]
    if skill.kind == "skill":
        names.append(paths.basename(paths.parent(skill.found_at)))
    return names
