"""Groups a file's blocks into the smallest stretches that make sense when moved alone."""

import re
from bisect import bisect_right
from itertools import groupby
from typing import NamedTuple

from contextcap.markdown.tree import Block
from contextcap.shrink.fit.source import Source, Sources
from contextcap.shrink.summaries import bold_label

PART_TOKENS, PART_LINES = 700, 40
"""A section much larger than this can also move in parts."""

_TAG_LINE = re.compile(r"\s*+<(/?)([A-Za-z][\w-]*+)(?:\s[^<>]*+)?(?<!/)>\s*+")
_MARKER_LINE = re.compile(r"\s*+<!--([^<>]{1,200})-->\s*+")
_OPENS = re.compile(r"(?i)(?<![a-z])(?:begin|start)(?![a-z])")
_CLOSES = re.compile(r"(?i)(?<![a-z])end(?![a-z])|^\s*/")


class Stretch(NamedTuple):
    blocks: list[Block]
    is_pinned: bool = False

    @property
    def lines(self) -> range:
        return range(self.blocks[0].first_line, self.blocks[-1].last_line + 1)

    @property
    def level(self) -> int:
        """Of a heading; otherwise 0."""
        return int(self.blocks[0].detail) if self.blocks[0].kind == "heading" else 0


def stretches(source: Source, sources: Sources) -> list[Stretch]:
    pinned = pinned_lines(source, sources)
    joined: set[int] = set()
    headings = [b.first_line for b in source.document.structure.blocks if b.kind == "heading"]
    for opening, closing in _tag_pairs(source):
        if bisect_right(headings, opening) == bisect_right(headings, closing):
            is_small = source.size(range(opening, closing)).tokens <= 4 * PART_TOKENS
            if is_small and closing - opening <= 4 * PART_LINES:
                joined.update(range(opening + 1, closing + 1))
                continue
        pinned |= {opening, closing}
    groups: list[list[Block]] = []
    for block in source.document.structure.blocks:
        is_led = bool(groups) and block.kind != "heading" and leads_in(source, groups[-1][-1])
        is_joined = bool(groups) and block.first_line in joined
        first, *others = [block] if is_joined else _split(source, block, pinned, is_led)
        if is_led or is_joined:
            groups[-1].append(first)
        else:
            groups.append([first])
        groups += ([other] for other in others)
    return [Stretch(group, not pinned.isdisjoint(Stretch(group).lines)) for group in groups]


def leads_in(source: Source, block: Block) -> bool:
    """Whether a paragraph only introduces the next block."""
    text = source.line(block.last_line).rstrip()
    is_label = block.first_line == block.last_line and bold_label(source.document.structure, block)
    return block.kind == "paragraph" and (
        text.rstrip("*_").endswith((":", "：")) or (bool(is_label) and text.endswith("**"))
    )


def _split(source: Source, block: Block, pinned: set[int], is_led: bool) -> list[Block]:
    """A large list by its items. One pinned line must not hold a large block in place."""
    lines = range(block.first_line, block.last_line + 1)
    is_large = source.size(lines).tokens > 2 * PART_TOKENS or len(lines) > 2 * PART_LINES
    is_pinned = not pinned.isdisjoint(lines)
    if block.kind == "list":
        is_worth_it = (is_large and is_pinned) if is_led else (is_large or is_pinned)
        return block.children if is_worth_it else [block]
    if block.kind != "paragraph" or not (is_large and is_pinned):
        return [block]
    starts = source.document.structure.line_starts
    runs = (list(run) for _, run in groupby(lines, pinned.__contains__))
    return [Block("paragraph", r[0], r[-1], starts[r[0] - 1], starts[r[-1]] - 1) for r in runs]


def pinned_lines(source: Source, sources: Sources) -> set[int]:
    """Imports, which would stop loading, comments to contextcap, and what a tool maintains."""
    lines = {reference.mention.line for reference in sources.references.get(source.path, ())}
    for suppression in source.document.suppressions:
        is_for_file = suppression.first_line == 0
        last = suppression.line if is_for_file else suppression.last_line
        lines.update(range(suppression.line, last + 1))
    return lines | managed_lines(source)


def managed_lines(source: Source) -> set[int]:
    """From a comment such as `<!-- tool:start -->` to its `<!-- tool:end -->`."""
    lines: set[int] = set()
    opened: list[int] = []
    for number, text in _outside_code(source):
        if marker := _MARKER_LINE.fullmatch(text):
            if _CLOSES.search(marker[1]) and opened:
                lines.update(range(opened.pop(), number + 1))
            elif _OPENS.search(marker[1]):
                opened.append(number)
    return lines


def _tag_pairs(source: Source) -> list[tuple[int, int]]:
    """The lines of `<details>` and `</details>`, or of any other tag on a line of its own."""
    pairs = []
    opened: dict[str, list[int]] = {}
    for number, text in _outside_code(source):
        if tag := _TAG_LINE.fullmatch(text):
            if not tag[1]:
                opened.setdefault(tag[2], []).append(number)
            elif opened.get(tag[2]):
                pairs.append((opened[tag[2]].pop(), number))
    return pairs


def _outside_code(source: Source) -> list[tuple[int, str]]:
    """The lines that may hold a tag or a comment."""
    code = (block for block in source.document.structure.every_block if block.kind == "code")
    skipped = {line for block in code for line in range(block.first_line, block.last_line + 1)}
    numbered = enumerate(source.document.lines, start=1)
    return [(number, text) for number, text in numbered if "<" in text and number not in skipped]
