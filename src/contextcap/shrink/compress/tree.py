"""A Markdown text's blocks and inlines, with the character offsets that edits need."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

from contextcap.markdown.frontmatter import frontmatter_length

_LEAVES = frozenset(("Paragraph", "Heading", "TableCell"))
_INLINE_PAIRS = frozenset(("Emphasis", "Strong", "Link", "Image"))
_BLOCK_EVENTS = frozenset(("Rule", "Html"))


@dataclass(slots=True, eq=False)
class Node:
    """`kind` is the parser's name. A leaf's children are all its inlines, nested ones too."""

    kind: str
    start: int
    end: int
    detail: Any = None
    children: list["Node"] = field(default_factory=list, repr=False)


def parser_events(text: str) -> Any:
    """Each event with its UTF-8 span. Blank lines in the frontmatter's place keep those true."""
    import pyromark

    skipped = frontmatter_length(text)
    body = "\n" * len(text[:skipped].encode()) + text[skipped:]
    return pyromark.events_with_range(body, options=pyromark.Options.ENABLE_TABLES)


def name_and_detail(event: Any) -> tuple[str, Any]:
    return (event, None) if event.__class__ is str else next(iter(event.items()))


class Tree:
    def __init__(self, text: str) -> None:
        self.text = text
        self.body_start = frontmatter_length(text)
        self.root = Node("Root", 0, len(text))
        self.nodes: list[Node] = []
        """Blocks and inlines, in order of their starts."""
        self._build()

    def _build(self) -> None:
        trailing_bytes = [
            found.start() for found in re.finditer(rb"[\x80-\xbf]", self.text.encode())
        ]
        open_blocks = [self.root]
        for event, span in parser_events(self.text):
            kind, detail = name_and_detail(event)
            if kind == "End":
                if name_and_detail(detail)[0] not in _INLINE_PAIRS:
                    open_blocks.pop()
                continue
            start, end = span["start"], span["end"]
            start -= bisect_left(trailing_bytes, start)
            end -= bisect_left(trailing_bytes, end)
            parent, is_start = open_blocks[-1], kind == "Start"
            if is_start:
                kind, detail = name_and_detail(detail)
            node = Node(kind, start, end, detail)
            if is_start and kind not in _INLINE_PAIRS:
                open_blocks.append(node)
            elif parent.kind in ("CodeBlock", "HtmlBlock"):
                continue
            elif parent.kind == "Item" and kind not in _BLOCK_EVENTS:
                parent = self._paragraph_of_tight_item(parent, node)
            parent.children.append(node)
            self.nodes.append(node)

    def _paragraph_of_tight_item(self, item: Node, inline: Node) -> Node:
        """The parser leaves it out."""
        if not item.children or item.children[-1].kind != "Paragraph":
            item.children.append(Node("Paragraph", inline.start, inline.end))
            self.nodes.append(item.children[-1])
        paragraph = item.children[-1]
        paragraph.end = max(paragraph.end, inline.end)
        return paragraph

    def of_kind(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes if node.kind in kinds]

    def leaves(self) -> list[Node]:
        return self.of_kind(*_LEAVES)

    def source(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def content_end(self, node: Node) -> int:
        """The end without the blank lines that the parser counts in."""
        end = node.end
        while end > node.start and self.text[end - 1] in " \t\n":
            end -= 1
        return end
