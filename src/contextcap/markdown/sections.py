"""A document cut at its headings."""

from typing import NamedTuple

from contextcap.markdown.tree import Block, Structure, plain


class Section(NamedTuple):
    title: str
    """Empty for the text before the first heading."""
    level: int
    first_line: int
    last_line: int
    blocks: list[Block]
    """Every block below the heading and before the next one, nested blocks included."""


def sections(structure: Structure) -> list[Section]:
    """A heading inside a quote or a list starts no section."""
    headings = {block.start for block in structure.blocks if block.kind == "heading"}
    groups: list[list[Block]] = []
    for block in structure.every_block:
        if block.start in headings or not groups:
            groups.append([])
        groups[-1].append(block)
    return [_section(blocks, structure) for blocks in groups]


def _section(blocks: list[Block], structure: Structure) -> Section:
    first = blocks[0]
    last_line = max(block.last_line for block in blocks)
    if first.kind != "heading":
        return Section("", 0, first.first_line, last_line, blocks)
    title = _written_title(first, structure)
    return Section(title, int(first.detail), first.first_line, last_line, blocks[1:])


def _written_title(heading: Block, structure: Structure) -> str:
    """With its inline markup."""
    first_line = plain(structure.data[heading.start : heading.end]).partition("\n")[0]
    title = first_line.lstrip(" #").rstrip()
    unclosed = title.rstrip("#")
    if unclosed.endswith(" "):
        return unclosed.rstrip()
    return title
