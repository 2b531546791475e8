"""What lies behind an item's count: its sections, and the count that Claude would give it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from contextcap.agents.model import FRAMING, SERVER_INSTRUCTIONS, STARTUP, Item, absolute
from contextcap.agents.survey import Survey
from contextcap.documents.markdown.tree import Tree
from contextcap.documents.tokens.claude_estimate import ClaudeEstimator
from contextcap.documents.tokens.counter import CURRENT_CLAUDE, apportion
from contextcap.wording import shortened

if TYPE_CHECKING:  # Imported only where a repository has an MCP server.
    from contextcap.agents.mcp.pricing import Priced

_TITLE_CHARACTERS = 80
_LIKE_FRAMING = f"These are the instructions of the project, from {absolute('AGENTS.md')}:\n\n"


class Section(NamedTuple):
    title: str
    tokens: int


class ItemTexts:
    def __init__(self, survey: Survey) -> None:
        self._agents = survey.readers
        self._library = survey.library
        self._estimate = ClaudeEstimator(survey.library.count, survey.library.cache)
        self._claude_tokens: dict[tuple[tuple[str, ...], int, str], int] = {}

    def claude_tokens(self, item: Item, version: str = CURRENT_CLAUDE) -> int:
        is_counted = self._library.count.tokenizer == "claude" and version == CURRENT_CLAUDE
        if is_counted or not item.tokens:
            return item.tokens
        key = (item.identity, item.tokens, version)
        if key not in self._claude_tokens:
            text = self._loaded_text(item) or self._similar_text(item)
            # The text may only resemble what loads, so its ratio is used and not its count.
            scaled = item.tokens * self._estimate(text, version) / self._library.count(text)
            self._claude_tokens[key] = round(scaled)
        return self._claude_tokens[key]

    def _loaded_text(self, item: Item) -> str | None:
        """Agents strip different parts of a file, and the count tells which this one kept."""
        if not item.is_text:
            return None
        document = self._library.open(item.path)
        for text in (document.body_without_comments, document.body, document.text):
            if self._library.count(text) == item.tokens:
                return text
        return None

    def _similar_text(self, item: Item) -> str:
        """For a listing, an MCP server, the framing or a file that is cut short."""
        if item.kind == FRAMING:
            return _LIKE_FRAMING
        if item.kind == "mcp":
            return _server_text(self._servers[item], item)
        document = self._library.open(item.path)
        if item.is_text:
            return document.text
        description = document.frontmatter.text("description") or document.body[:200]
        return f"- {item.name}: {description}\n"

    @cached_property
    def _servers(self) -> dict[Item, Priced]:
        servers = {}
        for agent in self._agents:
            for server in agent.mcp.everywhere:
                servers.update(dict.fromkeys(server.items, server))
        return servers

    def sections(self, item: Item) -> list[Section]:
        """A Markdown file, split at the highest level of heading that occurs twice.

        The sections add up to the item, although texts count differently apart than together.
        """
        text = self._loaded_text(item) or self._text_before_cut(item)
        if not text or not item.path.endswith((".md", ".mdc")):
            return []
        tree = Tree(text)
        headings = [block for block in tree.blocks if block.kind == "heading"]
        levels = sorted(heading.detail for heading in headings)
        if len(levels) < 2:
            return []
        titles = {0: "(opening)"}
        outermost = headings[0].detail
        for heading in headings:
            # A deeper heading counts too if none above it holds it.
            outermost = min(outermost, heading.detail)
            if heading.detail <= max(levels[1], outermost):
                first_line = tree.source(heading).partition("\n")[0]
                titles[heading.start] = first_line.strip("# \t")
        counts = {}
        for start, end in pairwise([*titles, len(text)]):
            part = text[start:end]
            if part.strip():
                counts[start] = self._library.count(part)
        return [
            Section(shortened(titles[start], _TITLE_CHARACTERS), tokens)
            for start, tokens in apportion(item.tokens, counts).items()
        ]

    def _text_before_cut(self, item: Item) -> str | None:
        """Launch directories can cut a file at different lines, and the count tells which."""
        last_lines: set[int] = set()
        for agent in self._agents:
            last_lines.update(cut.line for cut in agent.notes.cuts if cut.path == item.path)
        if not item.is_text or not last_lines:
            return None
        lines = self._library.open(item.path).text.split("\n")
        beginnings = ["\n".join(lines[:last]) for last in sorted(last_lines)]
        return min(beginnings, key=lambda text: abs(self._library.count(text) - item.tokens))


def _server_text(server: Priced, item: Item) -> str:
    """The tools' names where their schemas are deferred, and otherwise their definitions."""
    assert server.recording is not None
    names = dict(item.parts)
    tools = [tool for tool in server.recording.tools if tool["name"] in names]
    if item.when == STARTUP and len(server.items) > 1:
        text = "".join(f"mcp__{item.name}__{tool['name']}\n" for tool in tools)
    else:
        definitions = [_definition(tool) for tool in tools]
        text = json.dumps(definitions, ensure_ascii=False, separators=(",", ":"))
    if SERVER_INSTRUCTIONS in names:
        text += server.recording.instructions
    return text


def _definition(tool: Mapping[str, object]) -> dict[str, object]:
    return {key: tool.get(key) for key in ("name", "description", "inputSchema")}
