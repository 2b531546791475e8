"""A document cut at its headings."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from contextcap.documents.markdown.tree import Node, Tree
from contextcap.documents.text import normalised


class Section(NamedTuple):
    title: str
    """Empty for the text before the first heading."""
    level: int
    first_line: int
    last_line: int
    blocks: list[Node]
    """Every block below the heading and before the next one, nested blocks included."""


class Anchor(NamedTuple):
    line: int
    unnumbered: str
    """The heading's anchor in a file where no heading above it has the same title."""


def sections(tree: Tree) -> list[Section]:
    """A heading inside a quote or a list starts no section."""
    headings = {block.start for block in tree.blocks if block.kind == "heading"}
    groups: list[list[Node]] = []
    for block in tree.every_block:
        if block.start in headings or not groups:
            groups.append([])
        groups[-1].append(block)
    return [_section(blocks, tree) for blocks in groups]


def plain_text(markdown: str) -> str:
    """One line with no markup but code spans."""
    parts = []
    # After a blank line, a rule at the top cannot be taken for frontmatter.
    for node, is_entering in Tree("\n" + markdown, full=True).root.walk():
        if not is_entering:
            if node.kind in ("item", "paragraph", "cell", "line_break"):
                parts.append(" ")
        elif node.kind == "text":
            parts.append(node.detail.replace("`", "'"))
        elif node.kind == "code_span":
            parts.append("`" + node.detail.replace("`", "'") + "`")
    return " ".join("".join(parts).split())


def heading_title(source: str) -> str:
    if source.lstrip().startswith("#"):
        return plain_text(source)
    above_underline = source.split("\n")[:-1]
    return plain_text("# " + " ".join(above_underline))


def anchors(tree: Tree) -> dict[str, Anchor]:
    """By GitHub's name for each heading, with its `#`. A repeat gains `-1`, `-2` and so on."""
    found = {}
    seen: Counter[str] = Counter()
    for block in tree.of_kind("heading"):
        title = heading_title(tree.source(block)).lower()
        name = "#" + word_characters(title, also=" -_", otherwise="").replace(" ", "-")
        numbered = f"{name}-{seen[name]}" if seen[name] else name
        found[numbered] = Anchor(block.first_line, name)
        seen[name] += 1
    return found


def word_characters(text: str, *, also: str, otherwise: str) -> str:
    """Letters, their combining marks and digits, in any script."""
    kept = []
    for character in unicodedata.normalize("NFC", text):
        if character in also or unicodedata.category(character)[0] in "LMN":
            kept.append(character)
        else:
            kept.append(otherwise)
    return "".join(kept)


def _section(blocks: list[Node], tree: Tree) -> Section:
    first = blocks[0]
    last_line = max(block.last_line for block in blocks)
    if first.kind != "heading":
        return Section("", 0, first.first_line, last_line, blocks)
    title = _written_title(first, tree)
    return Section(title, int(first.detail), first.first_line, last_line, blocks[1:])


def _written_title(heading: Node, tree: Tree) -> str:
    """With its inline markup."""
    first_line = normalised(tree.source(heading)).partition("\n")[0]
    title = first_line.lstrip(" #").rstrip()
    unclosed = title.rstrip("#")
    if unclosed.endswith(" "):
        return unclosed.rstrip()
    return title
