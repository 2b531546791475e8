"""What a text points to: the destinations of its links and images, and its code spans."""

import re
from typing import Literal, NamedTuple

from contextcap.documents.markdown.tree import LinkNode, Tree
from contextcap.documents.patterns import lazy_pattern

# The parser says neither where a destination stands nor where a label is defined.
_DESTINATION = r"[\s>]*+(?:<(?P<angled>[^>\n]*+)>|(?P<bare>\S++))"
_AFTER_TEXT = lazy_pattern(r"\]\(" + _DESTINATION, re.ASCII)
_DEFINITION = lazy_pattern(
    r"^[ \t>]*+\[(?P<label>[^^\[\]\n][^\[\]\n]*+)\]:" + _DESTINATION, re.ASCII | re.MULTILINE
)
_ATTRIBUTE = lazy_pattern(r"""\s(?:href|src)=["'](?P<bare>[^"'\n]*+)""", re.ASCII)

LinkKind = Literal["link", "image", "definition", "html"]


class Link(NamedTuple):
    """A destination where it is written. That of `[text][label]` is in the label's definition."""

    kind: LinkKind
    destination: str
    """As written, without angle brackets."""
    line: int
    column: int
    start: int
    """A character offset, as in an Edit."""

    @property
    def end(self) -> int:
        return self.start + len(self.destination)


class CodeSpan(NamedTuple):
    """The position is that of the opening backtick."""

    text: str
    line: int
    column: int


def links(tree: Tree) -> list[Link]:
    """In the order of the text. An autolink is left out, since it is never relative."""
    found = []
    for node in _link_nodes(tree):
        if link := _inline_link(tree, node):
            found.append(link)
    for html in tree.of_kind("html", "inline_html"):
        for attribute in _ATTRIBUTE.finditer(tree.text, html.start, html.end):
            found.append(_link(tree, "html", attribute))
    for definition in _definitions(tree):
        found.append(_link(tree, "definition", definition))
    return sorted(found, key=lambda link: link.start)


def code_spans(tree: Tree) -> list[CodeSpan]:
    return [CodeSpan(node.detail, *tree.position(node.start)) for node in tree.of_kind("code_span")]


def definition_lines(tree: Tree) -> dict[int, set[int]]:
    """For each line with a `[text][label]` link, the lines that define its labels."""
    defined_at: dict[str, range] = {}
    for definition in _definitions(tree):
        defined_at.setdefault(_normalised(definition["label"]), tree.lines(*definition.span()))
    needed: dict[int, set[int]] = {}
    for node in _link_nodes(tree):
        label = _normalised(node.label)
        if label in defined_at:
            line, _ = tree.position(node.start)
            needed.setdefault(line, set()).update(defined_at[label])
    return needed


def _link_nodes(tree: Tree) -> list[LinkNode]:
    return [node for node in tree.of_kind("link", "image") if isinstance(node, LinkNode)]


def _inline_link(tree: Tree, node: LinkNode) -> Link | None:
    if not node.is_inline:
        return None
    destination = _AFTER_TEXT.search(tree.text, node.text_end, node.end - 1)
    if destination is None:
        return None
    if node.kind == "image":
        return _link(tree, "image", destination)
    return _link(tree, "link", destination)


def _link(tree: Tree, kind: LinkKind, found: re.Match[str]) -> Link:
    group = "angled" if found["bare"] is None else "bare"
    start = found.start(group)
    line, column = tree.position(start)
    return Link(kind, found[group], line, column, start)


def _definitions(tree: Tree) -> list[re.Match[str]]:
    """A definition leaves nothing in the tree, which tells it from text that looks like one."""
    if "]:" not in tree.text:
        return []
    candidates = list(_DEFINITION.finditer(tree.text, tree.body_start))
    if not candidates:
        return []
    content_lines: set[int] = set()
    for node in tree.of_kind("code", "html", "rule", "code_span", "inline_html"):
        content_lines.update(node.lines)
    for start, end in tree.text_runs:
        content_lines.update(tree.lines(start, end))
    return [found for found in candidates if tree.lines(*found.span())[0] not in content_lines]


def _normalised(label: str) -> str:
    return " ".join(label.casefold().split())
