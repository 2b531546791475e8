"""Claude Code's subagents, of which one can take the place of the main agent."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.claude.frontmatter import body_of, frontmatter_of
from contextcap.agents.claude.listing import ClaudeListing, Entry
from contextcap.agents.claude.models import has_older_model
from contextcap.agents.claude.plugins import Component
from contextcap.agents.claude.settings import Settings, printing_events
from contextcap.agents.fields import ANY, NAMES, note_fields
from contextcap.agents.finder import FileFinder
from contextcap.agents.loader import Loader
from contextcap.agents.model import Item
from contextcap.agents.notes import StartupHook
from contextcap.documents import Document
from contextcap.documents.data import mappings, strings
from contextcap.documents.markdown.frontmatter import Frontmatter
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths

_TOOL = lazy_pattern(r"(?:\([^()]*\)|[^\s,])+")
_ADVICE = "A subagent needs valid frontmatter with a plain `name` and a `description`."
_FIELDS = {
    "tools": NAMES,
    "disallowedTools": NAMES,
    **dict.fromkeys(("model", "permissionMode", "maxTurns", "mcpServers", "initialPrompt"), ANY),
}
_NAMES_IN_SKILLS = {"allowed-tools": "tools", "allowedTools": "tools", "allowed_tools": "tools"}

# Tokens, as measured in 2.1.358.
_BUILT_IN_PROMPT, _OLDER_BUILT_IN_PROMPT = 1541, 5894
_MEMORY_GUIDE = 2754
_MEMORY_CUT_NOTICE = 60

_MEMORY_FOLDERS = {
    "project": ".claude/agent-memory",
    "local": ".claude/agent-memory-local",
    "user": None,
}
_MEMORY_LINES, _MEMORY_CHARACTERS = 200, 25_000


def subagents_in(finder: FileFinder, directory: str) -> Iterator[Component]:
    folder = paths.join(directory, ".claude/agents")
    for found_at, document in finder.documents_under(folder, ".md"):
        fields = frontmatter_of(document)
        if fields.status == "absent" and not fields.problem:
            continue  # Notes that sit beside the subagents.
        if cause := _why_dropped(document):
            finder.skip(found_at, cause, _ADVICE)
        else:
            yield Component(fields.text("name"), found_at, document)


def subagent_items(
    agent: Agent, listing: ClaudeListing, subagents: Iterable[Component], denied: list[str]
) -> Iterator[Item]:
    listed = {}
    for name, found_at, document, _ in subagents:
        if f"Agent({name})" in denied or f"Task({name})" in denied:
            continue
        note_fields(agent, document, _FIELDS, _NAMES_IN_SKILLS)
        fields = frontmatter_of(document)
        description = fields.text("description")
        plugin, is_in_plugin, _ = name.partition(":")
        if is_in_plugin:
            description = description or fields.text("when_to_use") or f"Agent from {plugin} plugin"
        else:
            description = description.replace("\\n", "\n")
        file = agent.item(found_at, document, "subagent", name)
        line = f"- {name}: {description} (Tools: {_tools(fields)})\n"
        listed[name] = listing.add(file, Entry(name, line))
        yield file.when_used()
    yield from listed.values()


def tool_names(fields: Frontmatter, field: str) -> list[str]:
    """With `Task` as `Agent`, which is the tool's name today."""
    return [re.sub(r"^Task\b", "Agent", name) for name in names_in(fields, field)]


class Memory(NamedTuple):
    framing: int = 0
    """The guide to using it, which is sent even while there is nothing to remember."""
    item: Item | None = None
    cut: str = ""
    """Completes "Claude ..."."""


def memory_of(
    agent: Loader, name: str, subagent: Document, launch: str, settings: Settings
) -> Memory:
    place = frontmatter_of(subagent).text("memory")
    if place not in _MEMORY_FOLDERS or settings.get("autoMemoryEnabled") is False:
        return Memory()
    folder = _MEMORY_FOLDERS[place]
    path = paths.join(launch, f"{folder}/{re.sub(r'[^A-Za-z0-9_-]', '-', name)}/MEMORY.md")
    if folder is None or not (document := agent.finder.open(path)):
        return Memory(_MEMORY_GUIDE)
    whole = document.text.strip()
    kept = "\n".join(whole.split("\n")[:_MEMORY_LINES])
    if len(kept) > _MEMORY_CHARACTERS:
        kept = kept[: _MEMORY_CHARACTERS + 1].rpartition("\n")[0] or kept[:_MEMORY_CHARACTERS]
    item = agent.item(path, document, "instructions", f"remembered by {name}")
    item = item._replace(cost=agent.library.count(kept))
    if kept == whole:
        return Memory(_MEMORY_GUIDE, item)
    cut = f"cuts it off at {_MEMORY_LINES} lines or {_MEMORY_CHARACTERS:,} characters"
    return Memory(_MEMORY_GUIDE + _MEMORY_CUT_NOTICE, item, cut)


class MainAgent:
    """The `agent` setting: a subagent's prompt, memory and tools take the place of Claude's own."""

    def __init__(self, agent: Agent, file: Component, launch: str, settings: Settings) -> None:
        self._agent = agent
        self._file = file
        self._fields = frontmatter_of(file.document)
        # Only a plugin's subagent has a colon in its name. Claude ignores its hooks and servers.
        self._own_fields = {} if ":" in file.name else self._fields.fields
        self.opening = "" if ":" in file.name else self._fields.text("initialPrompt")
        """It is sent before the user's first words."""
        self._prompt = body_of(file.document).strip()
        memory = memory_of(agent, file.name, file.document, launch, settings)
        self._has_memory = memory.framing > 0
        self.model = self._fields.text("model").replace("inherit", "") or settings.get("model", "")
        self._has_older_model = has_older_model(settings | {"model": self.model})
        self.items = [memory.item] if memory.item else []
        self.framing = memory.framing
        self._add_prompt()

    def _add_prompt(self) -> None:
        """Comments stay in the prompt, and neither its imports nor its `skills` are loaded.

        It replaces Claude's built-in prompt. That saving comes off this agent's framing and then
        off its prompt, and never off the repository's other files.
        """
        count = self._agent.library.count
        tokens = count(self._prompt)
        if self._prompt or self._has_memory:
            self.framing -= _OLDER_BUILT_IN_PROMPT if self._has_older_model else _BUILT_IN_PROMPT
        if self.framing < 0:
            tokens, self.framing = max(tokens + self.framing, 0), 0
        name, found_at, document, _ = self._file
        item = self._agent.item(found_at, document, "subagent", name)
        self.items.insert(0, item._replace(cost=tokens + count(self.opening)))

    @property
    def denied(self) -> list[str]:
        """The tools that it lacks. Without `Skill` or `Agent`, that tool's listing is not sent."""
        allowed = {name.partition("(")[0] for name in tool_names(self._fields, "tools")}
        denied = tool_names(self._fields, "disallowedTools")
        if allowed and "*" not in allowed:
            denied += [tool for tool in ("Skill", "Agent") if tool not in allowed]
        return denied

    def may_call(self, subagent: str) -> bool:
        tools = " ".join(tool_names(self._fields, "tools"))
        named = re.findall(r"[^\s,]+", ",".join(re.findall(r"\bAgent\((.*?)\)", tools)))
        return not named or subagent in named

    def hooks(self) -> Iterator[StartupHook]:
        for event in printing_events(self._own_fields):
            yield StartupHook(self._file.document.path, self._fields.line_of("hooks"), event)

    def servers(self) -> Iterator[str]:
        """Those that it defines itself. A bare name refers to one that is already counted."""
        for entry in mappings(self._own_fields.get("mcpServers")):
            yield from map(str, entry)


def _tools(fields: Frontmatter) -> str:
    allowed, denied = names_in(fields, "tools"), names_in(fields, "disallowedTools")
    if allowed and "*" not in allowed:
        return ", ".join(name for name in allowed if name not in denied) or "None"
    if denied:
        return f"All tools except {', '.join(denied)}"
    return "All tools"


def names_in(fields: Frontmatter, field: str) -> list[str]:
    return _TOOL.findall(" ".join(strings(fields.fields.get(field))))


def _why_dropped(document: Document) -> str | None:
    fields = frontmatter_of(document)
    if fields.status == "absent":
        return f"it has no frontmatter: {fields.problem}"
    if fields.status in ("broken", "past-limit"):
        problem = fields.problem or "Claude ends it at the first `---`, even inside a line"
        return f"its frontmatter is not valid YAML ({problem})"
    for field in ("name", "description"):
        if isinstance(fields.fields.get(field), list | dict):
            return f"its `{field}` is not text: quote it"
        if not fields.text(field):
            return f"it has no `{field}`"
    name = fields.text("name")
    if ":" in name or name.startswith("-"):
        return "its name holds a colon or starts with a hyphen"
    return None
