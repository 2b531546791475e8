"""The block structure of a Markdown text, from a CommonMark parser."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from contextcap.markdown.frontmatter import frontmatter_length

MAX_NESTING = 256

_TOO_DEEP = re.compile(rf"\n(?: {{0,3}}+(?:>|[-*+] |\d{{1,9}}[.)] )){{{MAX_NESTING + 1}}}")
_TRAILING_BLANKS = re.compile(r"(?<![ \t])[ \t]++$", re.MULTILINE)
_BLOCK_KINDS = {
    "Paragraph": "paragraph",
    "Heading": "heading",
    "BlockQuote": "quote",
    "CodeBlock": "code",
    "HtmlBlock": "html",
    "List": "list",
    "Item": "item",
    "Table": "table",
}


@dataclass(slots=True)
class Block:
    """Lines count from 1 and include the last. `start` and `end` are UTF-8 offsets.

    `detail` is a heading's level, a fence's info string, or "ordered" for a numbered list.
    """

    kind: str
    first_line: int
    last_line: int
    start: int
    end: int
    detail: str = ""
    children: list["Block"] = field(default_factory=list)


class Structure(NamedTuple):
    data: bytes
    line_starts: list[int]
    blocks: list[Block]
    """The top level, in order."""
    every_block: list[Block]
    """All levels, in order of their starts."""
    prose: list[list[int]]
    """Start and end of each run of plain text outside code, HTML and frontmatter."""
    inline_html: list[tuple[int, int]]

    def source(self, block: Block) -> str:
        return self.data[block.start : block.end].decode(errors="ignore")

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)


def plain(data: bytes) -> str:
    """Text as the patterns expect it: accents composed, and no-break spaces as ordinary ones."""
    return unicodedata.normalize("NFC", data.decode(errors="ignore")).replace("\xa0", " ")


def is_nested_too_deeply(text: str) -> bool:
    return _TOO_DEEP.search(f"\n{text}") is not None


def parse_markdown(text: str) -> Structure:
    """`text` has LF line endings. Its frontmatter is skipped."""
    import pyromark

    data = text.encode()
    skipped = text[: frontmatter_length(text)].encode()
    line_starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    structure = Structure(data, line_starts, [], [], [], [])
    # Blank lines in the frontmatter's place keep every offset true.
    body = "\n" * len(skipped) + data[len(skipped) :].decode()
    if "\t" in body:  # The parser misses a closing fence or a table row that ends in a tab.
        body = _TRAILING_BLANKS.sub(lambda blanks: " " * len(blanks[0]), body)
    _collect(pyromark.events_with_range(body, options=pyromark.Options.ENABLE_TABLES), structure)
    return structure


def _collect(events: Any, structure: Structure) -> None:
    data, prose = structure.data, structure.prose
    open_blocks: list[Block | None] = []
    siblings = [structure.blocks]
    in_code = False
    for event, span in events:
        if event.__class__ is str:
            if event == "Rule":
                siblings[-1].append(_block("rule", "", span, structure))
        elif "Text" in event:
            if in_code:
                continue
            start = span["start"]
            # The parser splits text at punctuation that turned out to mean nothing.
            if prose and 0 <= start - prose[-1][1] <= (data[start - 1 : start] == b"\\"):
                prose[-1][1] = span["end"]
            else:
                prose.append([start, span["end"]])
        elif "Start" in event:
            tag = event["Start"]
            name = tag if tag.__class__ is str else next(iter(tag))
            block = None
            if kind := _BLOCK_KINDS.get(name):
                block = _block(kind, _detail(name, tag), span, structure)
                siblings[-1].append(block)
                siblings.append(block.children)
                in_code = kind == "code"
            open_blocks.append(block)
        elif "End" in event:
            if open_blocks.pop():
                siblings.pop()
                in_code = False
        elif "InlineHtml" in event:
            structure.inline_html.append((span["start"], span["end"]))


def _block(kind: str, detail: str, span: dict[str, int], structure: Structure) -> Block:
    start, end = span["start"], span["end"]
    while end > start + 1 and structure.data[end - 1] in b" \t\n":
        end -= 1
    block = Block(kind, structure.line_at(start), structure.line_at(end - 1), start, end, detail)
    structure.every_block.append(block)
    return block


def _detail(name: str, tag: Any) -> str:
    if name == "Heading":
        return str(tag[name]["level"]).removeprefix("H")
    if name == "List":
        return "" if tag[name] is None else "ordered"
    if name == "CodeBlock" and isinstance(tag[name], dict):
        return str(tag[name]["Fenced"]).strip()
    return ""
