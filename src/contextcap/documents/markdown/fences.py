"""What a code block holds, and where its author meant it to end."""

import re
from typing import NamedTuple

from contextcap.documents.markdown.tree import Fence, Node, Tree
from contextcap.documents.patterns import lazy_pattern

PLAIN_LANGUAGES = ("", "text", "txt")

_MARKDOWN_LANGUAGES = ("markdown", "md", "mdx")
_MAX_DEPTH = 3
_SHELLS = lazy_pattern(r"(?:ba|z|fi)?sh|shell\S*|console|terminal|powershell|pwsh|ps1|cmd|bat|!")
# A match starts only at the first backtick of a run, which keeps the search linear.
_MARKS_AND_INFO = lazy_pattern(r"(```(?<!````)`*+)([^`\n]*+)$", re.MULTILINE)


class CodeBlock(NamedTuple):
    first_line: int
    last_line: int
    language: str
    is_fenced: bool


class _FenceLine(NamedTuple):
    start: int
    """Of its first backtick."""
    end: int
    backticks: int
    info: str


def language(block: Node) -> str:
    return block.detail.replace(",", " ").partition(" ")[0].lower()


def is_shell_language(name: str) -> bool:
    return _SHELLS.fullmatch(name) is not None


def code_blocks(tree: Tree) -> list[CodeBlock]:
    """A block with another inside it is a sample of Markdown, whatever its fence says."""
    found = []
    for block in tree.of_kind("code"):
        source = tree.source(block)
        holds_another = source.count("```") > 3 and len(_fence_lines(source)) > 3
        name = "markdown" if holds_another else language(block)
        found.append(CodeBlock(block.first_line, block.last_line, name, isinstance(block, Fence)))
    return found


def nested_fences(text: str) -> list[int]:
    """The offsets of fences inside a sample of Markdown that has fences of the same length.

    CommonMark ends the sample at the first of them, and from there on may take code for prose and
    prose for code. So no tree can find them, and this reads the lines.
    """
    fences = _fence_lines(text)
    nested = []
    opening = 0
    while opening < len(fences):
        closing = _closing(text, fences, opening)
        for inner in fences[opening + 1 : closing]:
            if inner.backticks >= fences[opening].backticks:
                nested.append(inner.start)
        opening = closing + 1
    return nested


def _fence_lines(text: str) -> list[_FenceLine]:
    fences = []
    for found in _MARKS_AND_INFO.finditer(text):
        line_start = text.rfind("\n", 0, found.start()) + 1
        if not text[line_start : found.start()].strip():
            fences.append(_FenceLine(*found.span(), len(found[1]), found[2].strip().lower()))
    return fences


def _closing(text: str, fences: list[_FenceLine], opening: int) -> int:
    """By position in `fences`. One that is never closed takes the next."""
    outer = fences[opening]
    is_sample = outer.info in _MARKDOWN_LANGUAGES
    is_plain = outer.info.partition(" ")[0] in PLAIN_LANGUAGES
    if outer.backticks == 3 and not is_sample and not is_plain:
        return opening + 1
    depth = 1
    for position in range(opening + 1, len(fences)):
        inner = fences[position]
        if inner.backticks < outer.backticks:
            continue
        if inner.info or (is_sample and depth == 1 and _opens_output(text, inner)):
            depth += 1
        else:
            depth -= 1
        if depth == 0:
            return position
        if depth > _MAX_DEPTH:
            break
    return opening + 1


def _opens_output(text: str, fence: _FenceLine) -> bool:
    """A bare fence between "Expected output:" and more text opens a block, and closes none."""
    above = text[max(fence.start - 80, 0) : fence.start].rstrip().rstrip("*")
    below = text[fence.end + 1 : fence.end + 80].partition("\n")[0]
    return above.endswith((":", "：")) and bool(below.strip())
