"""The parsed tree of a Markdown text. Everything that reads Markdown starts here."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate, count
from operator import add, attrgetter
from typing import Any, Literal, TypeVar

from contextcap.documents.markdown.frontmatter import frontmatter_length
from contextcap.documents.patterns import lazy_pattern

MAX_NESTING = 256

Kind = Literal[
    "root", "paragraph", "heading", "quote", "code", "html", "list", "item", "table", "rule",
    "code_span", "link", "image", "inline_html",
    # These are only in a tree that is parsed with `full=True`.
    "table_head", "row", "cell", "emphasis", "strong", "text", "html_line", "line_break",
]  # fmt: skip

INLINE_CONTAINERS: tuple[Kind, ...] = ("emphasis", "strong", "link", "image")

_BLOCKS = frozenset(
    ("paragraph", "heading", "quote", "code", "html", "list", "item", "table", "rule")
)
# From the parser's names to ours. Its tags are bare names, or mappings that hold attributes.
_BARE_BLOCKS: dict[str, Kind] = {"Paragraph": "paragraph", "Item": "item", "HtmlBlock": "html"}
_KINDS: dict[str, Kind] = {
    "BlockQuote": "quote",
    "CodeBlock": "code",
    "Table": "table",
    "Link": "link",
    "Image": "image",
}
_OTHER_CONTAINERS: dict[str, Kind] = {
    "TableHead": "table_head",
    "TableRow": "row",
    "TableCell": "cell",
    "Emphasis": "emphasis",
    "Strong": "strong",
}
_TOO_DEEP = lazy_pattern(
    rf"\n(?=[-*+> \d.)]{{{MAX_NESTING}}})"  # Most lines fail this test, which is far quicker.
    rf"(?: {{0,3}}+(?:>|[-*+] |\d{{1,9}}[.)] )){{{MAX_NESTING + 1}}}"
)
_TRAILING_BLANKS = lazy_pattern(r"(?<![ \t])[ \t]++$", re.MULTILINE)
# 1 for each UTF-8 byte that continues a character, and 0 for each that starts one.
_CONTINUES = bytes(0x80 <= byte < 0xC0 for byte in range(256))
_START = attrgetter("start")


class Node:
    """`start` and `end` count characters. A block ends at its last one that is not blank.

    `detail` is a heading's level, a fence's info string, a numbered list's first number, a link's
    destination, or the content of text, a code span or HTML.
    """

    __slots__ = ("_line_starts", "children", "detail", "end", "kind", "start")

    def __init__(
        self, kind: Kind, start: int, end: int, detail: str, line_starts: list[int]
    ) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.detail = detail
        self.children: list[Node] = []
        # There is no link to the parent or the tree: the command line runs without the garbage
        # collector, so a cycle would never be freed.
        self._line_starts = line_starts

    @property
    def first_line(self) -> int:
        return bisect_right(self._line_starts, self.start)

    @property
    def last_line(self) -> int:
        return bisect_right(self._line_starts, self.end - 1)

    @property
    def lines(self) -> range:
        return range(self.first_line, self.last_line + 1)

    def walk(self) -> Iterator[tuple["Node", bool]]:
        """Each node below this one twice: with True on the way in, and False on the way out."""
        # Not recursive: emphasis can nest to any depth.
        pending = [(child, True) for child in reversed(self.children)]
        while pending:
            node, is_entering = pending.pop()
            yield node, is_entering
            if is_entering:
                pending.append((node, False))
                for child in reversed(node.children):
                    pending.append((child, True))

    def descendants(self, *kinds: Kind) -> list["Node"]:
        """Those of the given kinds, in order of their starts."""
        found = []
        pending = self.children[::-1]
        while pending:
            node = pending.pop()
            if node.kind in kinds:
                found.append(node)
            pending += node.children[::-1]
        return found


class Fence(Node):
    """A code block between fences, as against an indented one."""

    __slots__ = ()


class LinkNode(Node):
    """A link or an image."""

    __slots__ = ("is_inline", "label", "text_end", "title")

    is_inline: bool
    """Whether it is written `[text](destination)`."""
    label: str
    """That of `[text][label]`."""
    text_end: int
    title: str


_N = TypeVar("_N", bound=Node)


class Tree:
    """A CommonMark text with tables and LF line endings. Its frontmatter is skipped.

    A node's children are the blocks in it, and `of_kind` also finds code spans, links and inline
    HTML. That is all that a check needs. With `full`, rows, cells, emphasis and text get nodes too,
    every node is a child of the one around it, and a list item's text is always in a paragraph.

    `not_fences` are the offsets of fence marks to read as ordinary text.
    """

    def __init__(self, text: str, *, full: bool = False, not_fences: Collection[int] = ()) -> None:
        self.text = text
        self.body_start = frontmatter_length(text)
        self.line_starts = line_starts(text)
        self.root = Node("root", 0, len(text), "", self.line_starts)
        self.blocks = self.root.children
        """The top level, in order."""
        self.every_block: list[Node] = []
        """All levels, in order of their starts."""
        self._full = full
        self._by_kind: dict[Kind, list[Node]] = defaultdict(list)
        self._text_spans = array("Q")
        body = _as_parsed(text, not_fences)[self.body_start :]
        self._extra_bytes = _continuation_bytes(body)
        self._build(body)

    def of_kind(self, *kinds: Kind) -> list[Node]:
        """In order of their starts."""
        found = []
        for kind in kinds:
            found += self._by_kind[kind]
        return sorted(found, key=_START)

    def source(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def content_end(self, node: Node) -> int:
        """Its end without the blanks and the newline that end a table's row."""
        end = node.end
        while end > node.start + 1 and self.text[end - 1] in " \t\n":
            end -= 1
        return end

    def line(self, number: int) -> str:
        return self.text[self.line_starts[number - 1] : self.line_starts[number] - 1]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, both from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def lines(self, start: int, end: int) -> range:
        """The lines that a span touches."""
        return range(self.line_at(start), self.line_at(end - 1) + 1)

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line_at(offset) - 1]

    def follows_blank_line(self, offset: int) -> bool:
        return self.text.endswith("\n\n", 0, offset)

    def blocks_around(self, offset: int) -> list[Node]:
        """The blocks that hold a character, such as a list, its item and a fence in that."""
        around = []
        siblings = self.blocks
        while block := _last_starting_by(siblings, offset):
            if offset >= block.end:
                break
            around.append(block)
            siblings = block.children
        return around

    def heading_above(self, offset: int) -> Node | None:
        """The heading of the section that holds a character."""
        return _last_starting_by(self._headings, offset)

    def section_end(self, heading: Node) -> int:
        """Where the next heading of any level starts."""
        following = _first_after(self._headings, heading.start)
        return following.start if following else len(self.text)

    def block_after(self, offset: int) -> Node | None:
        """The next one of the top level."""
        return _first_after(self.blocks, offset)

    def without_code(self, start: int, end: int) -> str:
        """A span of the text, with a space in place of each code block and code span."""
        pieces = []
        index = bisect_right(self._code, start, key=lambda node: node.end)
        while index < len(self._code) and self._code[index].start < end:
            code = self._code[index]
            pieces.append(self.text[start : code.start])
            start = code.end
            index += 1
        pieces.append(self.text[start:end])
        return " ".join(pieces)

    @cached_property
    def text_runs(self) -> list[list[int]]:
        """Start and end of each run of plain text outside code and HTML."""
        runs: list[list[int]] = []
        edges = map(self._offset, self._text_spans)
        for start, end in zip(edges, edges, strict=True):
            # The parser splits text at escapes, and at punctuation that turned out to mean nothing.
            if runs and self.text[runs[-1][1] : start] in ("", "\\"):
                runs[-1][1] = end
            else:
                runs.append([start, end])
        return runs

    @cached_property
    def _code(self) -> list[Node]:
        return self.of_kind("code", "code_span")

    @cached_property
    def _headings(self) -> list[Node]:
        return [block for block in self.blocks if block.kind == "heading"]

    def _build(self, body: str) -> None:
        """This loop is most of the cost of a parse, so the commonest events are tested first."""
        import pyromark

        events: Any = pyromark.events_with_range(body, options=pyromark.Options.ENABLE_TABLES)
        full = self._full
        text_spans = self._text_spans
        parent = self.root
        ancestors: list[Node] = []
        previous: dict[str, int] = {}
        # An event is a mapping with one key, or one of "Rule", "SoftBreak" and "HardBreak".
        for event, span in events:
            if "Text" in event:
                if parent.kind != "code":
                    text_spans.append(span["start"])
                    text_spans.append(span["end"])
                if full:
                    self._add(Node, "text", span, event["Text"], parent)
            elif "End" in event:
                if type(parent) is LinkNode and previous != span:
                    parent.text_end = self._offset(previous["end"])
                parent = ancestors.pop()
            elif "Start" in event:
                ancestors.append(parent)
                tag = event["Start"]
                if type(tag) is not str:
                    parent = self._add_with_attributes(tag, span, parent)
                elif tag in _BARE_BLOCKS:
                    parent = self._add(Node, _BARE_BLOCKS[tag], span, "", parent)
                elif full:
                    parent = self._add(Node, _OTHER_CONTAINERS[tag], span, "", parent)
            elif "Code" in event:
                self._add(Node, "code_span", span, event["Code"], parent)
            elif event == "Rule":
                self._add(Node, "rule", span, "", parent)
            elif "InlineHtml" in event:
                self._add(Node, "inline_html", span, event["InlineHtml"], parent)
            elif full and "Html" in event:
                self._add(Node, "html_line", span, event["Html"], parent)
            elif full:
                self._add(Node, "line_break", span, "", parent)
            previous = span

    def _add_with_attributes(self, tag: dict[str, Any], span: dict[str, int], parent: Node) -> Node:
        [(name, parsed)] = tag.items()
        if name == "Heading":
            return self._add(Node, "heading", span, parsed["level"].removeprefix("H"), parent)
        if name == "List":
            return self._add(Node, "list", span, "" if parsed is None else str(parsed), parent)
        if name == "CodeBlock" and parsed != "Indented":
            return self._add(Fence, "code", span, parsed["Fenced"].strip(), parent)
        kind = _KINDS[name]
        if kind not in ("link", "image"):
            return self._add(Node, kind, span, "", parent)
        link = self._add(LinkNode, kind, span, parsed["dest_url"], parent)
        link.is_inline = parsed["link_type"] == "Inline"
        link.label = parsed["id"]
        link.title = parsed["title"]
        link.text_end = link.start
        return link

    def _add(
        self, node_type: type[_N], kind: Kind, span: dict[str, int], detail: str, parent: Node
    ) -> _N:
        start, end = span["start"], span["end"]
        if self._extra_bytes:
            start -= bisect_left(self._extra_bytes, start)
            end -= bisect_left(self._extra_bytes, end)
        start += self.body_start
        end += self.body_start
        node = node_type(kind, start, end, detail, self.line_starts)
        if kind in _BLOCKS:
            node.end = self.content_end(node)
            self.every_block.append(node)
            parent.children.append(node)
        elif self._full:
            if parent.kind == "item":
                parent = self._paragraph_of_tight_item(parent, node)
            parent.children.append(node)
        self._by_kind[kind].append(node)
        return node

    def _paragraph_of_tight_item(self, item: Node, inline: Node) -> Node:
        """The parser leaves it out where no blank line parts the items."""
        if not item.children or item.children[-1].kind != "paragraph":
            item.children.append(Node("paragraph", inline.start, inline.end, "", self.line_starts))
            self._by_kind["paragraph"].append(item.children[-1])
        paragraph = item.children[-1]
        paragraph.end = max(paragraph.end, inline.end)
        return paragraph

    def _offset(self, byte: int) -> int:
        """The parser counts the bytes of the body, and we count the characters of the text."""
        return self.body_start + byte - bisect_left(self._extra_bytes, byte)


def line_starts(text: str) -> list[int]:
    """The offset of each line, and of one more after the last."""
    lengths = accumulate(map(len, text.split("\n")), initial=0)
    return list(map(add, lengths, count()))  # And a newline for each line above.


def is_nested_too_deeply(text: str) -> bool:
    return _TOO_DEEP.search(f"\n{text}") is not None


def _last_starting_by(nodes: list[Node], offset: int) -> Node | None:
    before = bisect_right(nodes, offset, key=_START)
    return nodes[before - 1] if before else None


def _first_after(nodes: list[Node], offset: int) -> Node | None:
    before = bisect_right(nodes, offset, key=_START)
    return nodes[before] if before < len(nodes) else None


def _as_parsed(text: str, not_fences: Collection[int]) -> str:
    """The text that the parser is given. Each character keeps its offset."""
    if not_fences:
        characters = list(text)
        for offset in not_fences:
            characters[offset] = "'"
        text = "".join(characters)
    # The parser misses a closing fence or a table row that ends in a tab.
    if "\t" in text:
        text = _TRAILING_BLANKS.sub(lambda blanks: " " * len(blanks[0]), text)
    return text


def _continuation_bytes(text: str) -> list[int]:
    """The offsets of the UTF-8 bytes that start no character."""
    if text.isascii():
        return []
    *stretches, _ = text.encode().translate(_CONTINUES).split(b"\1")
    return list(map(add, accumulate(map(len, stretches)), count()))
