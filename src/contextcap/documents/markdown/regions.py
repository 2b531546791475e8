"""A text as a model reads it: each line's kind, and the code spans and links of its prose."""

from bisect import bisect_left
from typing import NamedTuple

from contextcap.documents.markdown.fences import PLAIN_LANGUAGES, code_blocks, is_shell_language
from contextcap.documents.markdown.links import links
from contextcap.documents.markdown.tree import Tree

PROSE, SHELL, PLAIN_BLOCK, SOURCE, UNREAD = "prose", "shell", "block", "source", "unread"

_FIELDS_THAT_ARE_READ = ("description:", "allowed-tools:")


class Span(NamedTuple):
    text: str
    start: int
    """From the start of its line."""


class Regions:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.code_blocks = code_blocks(tree)
        self.kinds = [UNREAD] + [PROSE] * tree.line_at(len(tree.text) - 1)
        """By line number, so the first entry stands for no line."""
        self.code: dict[int, str] = {}
        """What stands between backticks, by its offset. One that wraps has a piece on each line."""
        self.links: dict[int, str] = {}
        """Each destination as it is written, by its offset."""
        unparsed = self._mark_lines()
        self._add_inlines(tree, 0, set(unparsed))
        # A parser sees no Markdown in frontmatter or between tags like <rules>, but a model does.
        for number, line in unparsed.items():
            # A letter in front keeps the line from being taken for HTML or indented code.
            self._add_inlines(Tree(f"a {line}"), tree.line_starts[number - 1] - len("a "), set())
        self._code_starts = sorted(self.code)

    def spans_on(self, line: int) -> list[Span]:
        first, end = self._tree.line_starts[line - 1 : line + 1]
        starts = self._code_starts
        on_line = starts[bisect_left(starts, first) : bisect_left(starts, end)]
        return [Span(self.code[start], start - first) for start in on_line]

    def is_in_code_span(self, offset: int) -> bool:
        if offset in self.code:
            return True
        before = bisect_left(self._code_starts, offset)
        start = self._code_starts[before - 1] if before else None
        return start is not None and offset < start + len(self.code[start])

    def _mark_lines(self) -> dict[int, str]:
        """Gives the lines that the parser passed over, and that may hold a code span or a link."""
        tree, kinds = self._tree, self.kinds
        unparsed = list(range(1, tree.line_at(tree.body_start - 1) + 1))
        for number in unparsed:
            if not tree.line(number).startswith(_FIELDS_THAT_ARE_READ):
                kinds[number] = UNREAD
        for html in tree.of_kind("html"):
            lines = html.lines
            unparsed += lines
            if tree.source(html).lstrip().startswith("<!--"):
                kinds[lines.start : lines.stop] = [UNREAD] * len(lines)
        for first, last, language, _ in self.code_blocks:
            kinds[first : last + 1] = [_kind_of_code(language)] * (last + 1 - first)
        prose = {number: tree.line(number) for number in unparsed if kinds[number] == PROSE}
        return {number: line for number, line in prose.items() if "`" in line or "]" in line}

    def _add_inlines(self, tree: Tree, shift: int, lines_read_apart: set[int]) -> None:
        for link in links(tree):
            if link.line not in lines_read_apart:
                self.links[link.start + shift] = link.destination
        for node in tree.of_kind("code_span"):
            code = tree.text[node.start : node.end].strip("`")
            start = (node.start + node.end - len(code)) // 2 + shift
            for piece in code.split("\n"):
                self.code[start] = piece
                start += len(piece) + 1


def _kind_of_code(language: str) -> str:
    if language in PLAIN_LANGUAGES:
        return PLAIN_BLOCK
    if is_shell_language(language):
        return SHELL
    return SOURCE
