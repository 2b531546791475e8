"""`[Section]` and `Subheading:` in place of Markdown headings.

Headings of one rank change together or not at all, so that the outline can still be read.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from contextcap.markdown.edit import Edit
from contextcap.shrink.compress.edits import Change, Draft
from contextcap.shrink.compress.tree import Node, Tree

_FRAGMENT = re.compile(r"#([\w%-]++)")
_ATX = re.compile(r"#{1,6}[ \t]++(.*)")
_SECTION = re.compile(r"\[[^\[\]\n]++\]\s*+\Z")
_LABEL = re.compile(r"[^\n]{0,60}+(?<![.!?。])\s*+\Z")
_NOT_A_TITLE = re.compile(r"[\[\]@<\\\n]|\{#|\A[xX^!]?\Z")


def free_headings(tree: Tree) -> list[Node]:
    """The top-level headings that no `#fragment` in the text points to."""
    targets = {_letters(unquote(fragment)) for fragment in _FRAGMENT.findall(tree.text)}
    # A repeated heading's anchor ends in a number.
    targets |= {target.rstrip("0123456789") for target in targets}
    headings = (block for block in tree.root.children if block.kind == "Heading")
    return [heading for heading in headings if _letters(_title(tree, heading)) not in targets]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _title(tree: Tree, heading: Node) -> str:
    source = tree.source(heading).strip()
    if not (found := _ATX.match(source)):
        return source.rpartition("\n")[0].strip()
    unclosed = found[1].rstrip("#")
    return unclosed.rstrip() if unclosed.endswith((" ", "\t")) else found[1]


def _rank(block: Node) -> int:
    return int(block.detail["level"][1]) if block.kind == "Heading" else 0


def _as_line(tree: Tree, heading: Node, line: str) -> Edit:
    """A paragraph, unlike a heading, needs blank lines to stand apart."""
    start, end = tree.line_start(heading.start), tree.content_end(heading)
    before = "" if start <= tree.body_start or tree.text[start - 2 : start] == "\n\n" else "\n"
    is_set_apart = tree.text.startswith(("\n\n", "\n- ", "\n```"), end) or end + 1 >= len(tree.text)
    return Edit(start, end, before + line + ("" if is_set_apart else "\n"))


def _can_change(tree: Tree, headings: list[Node], free: set[Node]) -> bool:
    return all(h in free and not _NOT_A_TITLE.search(_title(tree, h)) for h in headings)


def bracket_sections(draft: Draft) -> Iterator[Change]:
    tree = draft.tree
    sections = [block for block in tree.root.children if _rank(block) == 2]
    if sections and _can_change(tree, sections, set(free_headings(tree))):
        change = [_as_line(tree, heading, f"[{_title(tree, heading)}]") for heading in sections]
        if draft.saving(*change) > 0:
            yield change


def label_subheadings(draft: Draft) -> Iterator[Change]:
    """Only in a section with one rank of them, and no line that already looks like a label."""
    tree = draft.tree
    free = set(free_headings(tree))
    for section in _sections(tree):
        headings = [block for block in section if block.kind == "Heading"]
        titles = [_title(tree, heading) for heading in headings]
        if (
            len(set(map(_rank, headings))) != 1
            or not _can_change(tree, headings, free)
            or not all(title[0].isalpha() and title[-1] not in ".?!：？" for title in titles)
            or any(b.kind == "Paragraph" and _LABEL.match(tree.source(b)) for b in section)
        ):
            continue
        lines = (f"{title.removesuffix(':')}:" for title in titles)
        change = [_as_line(tree, *pair) for pair in zip(headings, lines, strict=True)]
        if draft.saving(*change) > 0:
            yield change


def _sections(tree: Tree) -> list[list[Node]]:
    sections: list[list[Node]] = [[]]
    for block in tree.root.children:
        is_bracketed = block.kind == "Paragraph" and _SECTION.match(tree.source(block))
        if is_bracketed or _rank(block) in (1, 2):
            sections.append([])
        else:
            sections[-1].append(block)
    return sections
