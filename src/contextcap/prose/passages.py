"""Passages, and the fingerprints by which a reworded copy of one is found."""

import itertools
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

from contextcap.markdown.tree import Block, Structure

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")
_SEPARATORS = bytes(b if chr(b).isalnum() or b == ord("_") else 32 for b in range(256))

MIN_WORDS = 12
SKETCH_SIZE = 16
# A block below this size is hardly ever 40 tokens, so it is taken together with its neighbours.
_SHORT_BYTES = 120


class Passage(NamedTuple):
    first_line: int
    last_line: int
    is_code: bool
    sketch: list[int]
    """The smallest hashes of its three-word runs. Similar passages share several."""


def words(text: str) -> list[bytes]:
    if text.isascii():
        return text.encode().lower().translate(_SEPARATORS).split()
    return " ".join(_WORD.findall(text.lower())).encode().split()


def passages(structure: Structure) -> list[Passage]:
    found = []
    for first, last in _candidates(structure.blocks):
        run = words(structure.data[first.start : last.end].decode(errors="ignore"))
        if len(run) >= MIN_WORDS:
            hashes = set(map(crc32, map(b" ".join, zip(run, run[1:], run[2:], strict=False))))
            sketch = sorted(hashes)[:SKETCH_SIZE]
            found.append(Passage(first.first_line, last.last_line, first.kind == "code", sketch))
    return found


def _is_short_prose(block: Block) -> bool:
    return block.kind in ("paragraph", "quote", "list") and block.end - block.start < _SHORT_BYTES


def _candidates(blocks: list[Block]) -> Iterator[tuple[Block, Block]]:
    """Each passage's first and last block. Long list items get copied without their list."""
    for is_short, group in groupby(blocks, _is_short_prose):
        neighbours = list(group)
        if is_short:
            yield neighbours[0], neighbours[-1]
            continue
        for block in neighbours:
            if block.kind in ("paragraph", "quote", "code", "table", "list"):
                yield block, block
            if block.kind == "list" and len(block.children) > 1:
                yield from ((i, i) for i in block.children if i.end - i.start >= _SHORT_BYTES)


def word_pairs(text: str) -> set[tuple[bytes, bytes]]:
    run = words(text)
    return set(itertools.pairwise(run))
