"""One file's text, and the facts that are derived from it on first use."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from contextcap.documents.markdown import comments, fences, mentions
from contextcap.documents.markdown.edit import SavedText
from contextcap.documents.markdown.frontmatter import (
    Frontmatter,
    frontmatter_length,
    parse_frontmatter,
)
from contextcap.documents.markdown.links import CodeSpan, Link, code_spans, links
from contextcap.documents.markdown.regions import Regions
from contextcap.documents.markdown.tree import MAX_NESTING, Tree, is_nested_too_deeply
from contextcap.documents.prose import actions, passages, procedures
from contextcap.documents.text import decode
from contextcap.errors import UnreadableFile
from contextcap.repo.cache import digest
from contextcap.repo.facts import FactCache, Plain


class Document:
    def __init__(self, path: str, data: bytes, cache: FactCache | None = None) -> None:
        """Raises UnreadableFile."""
        self.path = path
        self.data = data
        self.digest = digest(data)
        self._cache = cache or FactCache()
        self._suppressed_lines: dict[str, set[int]] = {}
        self.decoded = decode(data)
        self.text = self.decoded.text
        if self.derive("too-deep", lambda: is_nested_too_deeply(self.text)):
            raise UnreadableFile(f"nests quotes or lists more than {MAX_NESTING} levels deep")

    def derive(self, name: str, compute: Callable[[], Plain]) -> Plain:
        """A fact about this content, cached under `name`. See FactCache.get."""
        return self._cache.get(f"{name}:{self.digest}", compute)

    def has_derived(self, name: str) -> bool:
        return f"{name}:{self.digest}" in self._cache

    @cached_property
    def lines(self) -> list[str]:
        if not self.text:
            return []
        return self.text.removesuffix("\n").split("\n")

    @property
    def line_count(self) -> int:
        """Far quicker than making `lines`."""
        if not self.text:
            return 0
        return self.text.count("\n", 0, -1) + 1

    @cached_property
    def saved(self) -> SavedText:
        """`saved.with_edits(edits)` gives the file's new bytes."""
        return SavedText(self.decoded, self.data)

    def offset_of(self, line: int, column: int = 1) -> int:
        return self._line_offsets[line - 1] + column - 1

    def position_of(self, offset: int) -> tuple[int, int]:
        """The line and the column, counted from 1."""
        line = bisect_right(self._line_offsets, offset)
        return line, offset - self._line_offsets[line - 1] + 1

    @cached_property
    def _line_offsets(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def line(self, number: int) -> str:
        return self.lines[number - 1]

    def excerpt(self, first_line: int, last_line: int) -> str:
        return "\n".join(self.lines[first_line - 1 : last_line])

    @cached_property
    def tree(self) -> Tree:
        """Never cached between runs: reach it through `derive` on the path of a check."""
        return Tree(self.text)

    @cached_property
    def tree_as_meant(self) -> Tree:
        """The same tree, unless a sample of Markdown has fences as long as its own inside it.

        An agent's parser ends such a sample too soon, which decides what it imports. The model
        reads it as the author meant it, which decides what the text claims.
        """
        nested = fences.nested_fences(self.text)
        return Tree(self.text, not_fences=nested) if nested else self.tree

    @cached_property
    def regions(self) -> Regions:
        """It needs the tree, so reach it through `derive` too."""
        return Regions(self.tree_as_meant)

    @cached_property
    def code_blocks(self) -> list[fences.CodeBlock]:
        """As the author meant them."""
        rows = self.derive("code-blocks", lambda: fences.code_blocks(self.tree_as_meant))
        return [fences.CodeBlock._make(row) for row in rows]

    @cached_property
    def frontmatter(self) -> Frontmatter:
        row = self.derive("frontmatter", lambda: list(parse_frontmatter(self.text)))
        return Frontmatter._make(row)

    @cached_property
    def body(self) -> str:
        return self.text[frontmatter_length(self.text) :]

    @cached_property
    def body_without_comments(self) -> str:
        if "<!--" not in self.body:
            return self.body
        kept = []
        position = frontmatter_length(self.text)
        for start, end in self.derive("comments", lambda: comments.block_comments(self.tree)):
            kept.append(self.text[position:start])
            position = end
        return "".join([*kept, self.text[position:]])

    @cached_property
    def mentions(self) -> list[mentions.Mention]:
        if "@" not in self.text:
            return []
        rows = self.derive("mentions", lambda: mentions.mentions_in_prose(self.tree))
        return [mentions.Mention._make(row) for row in rows]

    @cached_property
    def links(self) -> list[Link]:
        rows = self.derive("links", lambda: links(self.tree))
        return [Link._make(row) for row in rows]

    @cached_property
    def code_spans(self) -> list[CodeSpan]:
        if "`" not in self.text:
            return []
        rows = self.derive("code-spans", lambda: code_spans(self.tree))
        return [CodeSpan._make(row) for row in rows]

    @cached_property
    def suppressions(self) -> list[comments.Suppression]:
        if "contextcap:" not in self.text:
            return []
        rows = self.derive("suppressions", lambda: comments.suppressions(self.tree))
        return [comments.Suppression._make(row) for row in rows]

    def suppresses(self, rule: str, line: int) -> bool:
        if rule not in self._suppressed_lines:
            self._suppressed_lines[rule] = comments.lines_covered(self.suppressions, rule)
        return line in self._suppressed_lines[rule]

    @cached_property
    def passages(self) -> list[passages.Passage]:
        rows = self.derive("passages", lambda: passages.passages(self.tree))
        return [passages.Passage._make(row) for row in rows]

    @cached_property
    def procedures(self) -> list[procedures.Procedure]:
        rows = self.derive("procedures", lambda: procedures.procedures(self.tree))
        return [procedures.Procedure._make(row) for row in rows]

    @cached_property
    def has_actions(self) -> bool:
        return self.derive("actions", lambda: actions.has_actions(self.tree))
