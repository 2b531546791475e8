"""The subagents in .claude/agents/."""

from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.claude.header import header
from contextcap.agents.claude.listing import ClaudeListing, Entry
from contextcap.agents.claude.settings import Settings
from contextcap.agents.model import Item
from contextcap.documents import Document
from contextcap.markdown.frontmatter import Frontmatter
from contextcap.repository import paths
from contextcap.text.patterns import lazy_pattern
from contextcap.text.settings import setting, strings

_TOOL = lazy_pattern(r"(?:\([^()]*\)|[^\s,])+")
_ADVICE = "A subagent needs valid frontmatter with a plain `name` and a `description`."


def subagents_in(
    agent: Agent, listing: ClaudeListing, directory: str, settings: Settings
) -> Iterator[Item]:
    denied = strings(setting(settings, "permissions", "deny"))
    folder = paths.join(directory, ".claude/agents")
    listed = {}
    for found_at, document in agent.finder.documents_under(folder, ".md"):
        fields = header(document)
        if fields.status == "absent" and not fields.problem:
            continue  # Notes that sit beside the subagents.
        if cause := _why_dropped(document):
            agent.finder.shadow(found_at, cause, _ADVICE)
            continue
        name = fields.text("name")
        if f"Agent({name})" in denied or f"Task({name})" in denied:
            continue
        file = agent.item(found_at, document, "subagent")._replace(name=name)
        description = fields.text("description").replace("\\n", "\n")
        line = f"- {name}: {description} (Tools: {_tools(fields)})\n"
        listed[name] = listing.add(file, Entry(name, line))
        yield file.deferred("when the subagent is used")
    yield from listed.values()


def _tools(fields: Frontmatter) -> str:
    allowed, denied = _names(fields, "tools"), _names(fields, "disallowedTools")
    if allowed and "*" not in allowed:
        return ", ".join(name for name in allowed if name not in denied) or "None"
    if denied:
        return f"All tools except {', '.join(denied)}"
    return "All tools"


def _names(fields: Frontmatter, field: str) -> list[str]:
    return _TOOL.findall(" ".join(strings(fields.fields.get(field))))


def _why_dropped(document: Document) -> str | None:
    fields = header(document)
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
