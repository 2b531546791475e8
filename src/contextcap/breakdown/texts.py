"""What lies behind an item's count: its sections, and the count that Claude would give it."""

import json
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from contextcap.agents import STARTUP, Item
from contextcap.agents.mcp_pricing import Priced
from contextcap.agents.model import SERVER_INSTRUCTIONS
from contextcap.markdown.tree import parse_markdown
from contextcap.survey import Survey
from contextcap.tokens.claude_estimate import ClaudeEstimator
from contextcap.wording import shortened

_TITLE_CHARACTERS = 80


class Section(NamedTuple):
    title: str
    tokens: int


class Texts:
    def __init__(self, survey: Survey) -> None:
        self._agents = survey.agents
        self._library = survey.library
        self._estimate = ClaudeEstimator(survey.library.count, survey.library.cache)
        self._claude_tokens: dict[tuple[tuple[str, ...], int], int] = {}

    def claude_tokens(self, item: Item) -> int:
        if self._library.count.tokenizer == "claude" or not item.tokens:
            return item.tokens
        key = (item.identity, item.tokens)
        if key not in self._claude_tokens:
            text = self._loaded_text(item) or self._similar_text(item)
            self._claude_tokens[key] = round(
                item.tokens * self._estimate(text) / self._library.count(text)
            )
        return self._claude_tokens[key]

    def _loaded_text(self, item: Item) -> str | None:
        """Agents strip different parts of a file, and the count tells which this one kept."""
        if not item.is_text:
            return None
        document = self._library.open(item.path)
        forms = (document.body_without_comments, document.body, document.text)
        return next((text for text in forms if self._library.count(text) == item.tokens), None)

    def _similar_text(self, item: Item) -> str:
        """For a listing, an MCP server or a file that is cut short."""
        if item.kind == "mcp":
            return _server_text(self._servers[item], item)
        document = self._library.open(item.path)
        if item.is_text:
            return document.text
        description = document.frontmatter.text("description") or document.body[:200]
        return f"- {item.name}: {description}\n"

    @cached_property
    def _servers(self) -> dict[Item, Priced]:
        servers = (server for agent in self._agents for server in agent.mcp.everywhere)
        return {item: server for server in servers for item in server.items}

    def sections(self, item: Item) -> list[Section]:
        """A Markdown file, split at the highest level of heading that occurs twice."""
        text = self._loaded_text(item)
        if not text or not item.path.endswith((".md", ".mdc")):
            return []
        structure = parse_markdown(text)
        headings = [block for block in structure.blocks if block.kind == "heading"]
        levels = sorted(heading.detail for heading in headings)
        if len(levels) < 2:
            return []
        titles = {0: "(opening)"} | {
            heading.start: structure.source(heading).partition("\n")[0].strip("# \t")
            for heading in headings
            if heading.detail <= levels[1]
        }
        spans = pairwise([*titles, len(structure.data)])
        return [
            Section(shortened(titles[start], _TITLE_CHARACTERS), self._library.count(part))
            for start, end in spans
            if (part := structure.data[start:end].decode()).strip()
        ]


def _server_text(server: Priced, item: Item) -> str:
    """The tools' names where their schemas are deferred, and otherwise their definitions."""
    assert server.recording is not None
    names = dict(item.parts)
    tools = [tool for tool in server.recording.tools if tool["name"] in names]
    if item.when == STARTUP and len(server.items) > 1:
        text = "".join(f"mcp__{item.name}__{tool['name']}\n" for tool in tools)
    else:
        fields = [
            {k: tool.get(k) for k in ("name", "description", "inputSchema")} for tool in tools
        ]
        text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return text + server.recording.instructions * (SERVER_INSTRUCTIONS in names)
