"""What lies behind an item's count: its sections, and the count that Claude would give it."""

from itertools import pairwise
from typing import NamedTuple

from contextcap.agents import Item
from contextcap.documents import Library
from contextcap.documents.claude_estimate import ClaudeEstimator
from contextcap.documents.markdown import parse_markdown
from contextcap.wording import shortened

_TITLE_CHARACTERS = 80


class Section(NamedTuple):
    title: str
    tokens: int


class Texts:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._estimate = ClaudeEstimator(library.count, library.cache)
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
            return " ".join(name for name, _ in item.parts) or item.name
        document = self._library.open(item.path)
        if item.is_text:
            return document.text
        description = document.frontmatter.text("description") or document.body[:200]
        return f"- {item.name}: {description}\n"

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
