"""Passages, and the fingerprints by which a reworded copy of one is found."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from contextcap.documents.markdown import Block, Structure

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")
_SEPARATORS = bytes(b if chr(b).isalnum() or b == ord("_") else 32 for b in range(256))

MIN_WORDS = 12
SKETCH_SIZE = 16


class Passage(NamedTuple):
    first_line: int
    last_line: int
    sketch: list[int]
    """The smallest hashes of its three-word runs. Similar passages share several."""


def words(text: str) -> list[bytes]:
    if text.isascii():
        return text.encode().lower().translate(_SEPARATORS).split()
    return " ".join(_WORD.findall(text.lower())).encode().split()


def passages(structure: Structure) -> list[Passage]:
    found = []
    for block in _candidates(structure.blocks):
        run = words(structure.source(block))
        if len(run) >= MIN_WORDS:
            hashes = set(map(crc32, map(b" ".join, zip(run, run[1:], run[2:], strict=False))))
            found.append(Passage(block.first_line, block.last_line, sorted(hashes)[:SKETCH_SIZE]))
    return found


def _candidates(blocks: list[Block]) -> Iterator[Block]:
    """Top-level blocks, and long list items, which get copied without their list."""
    for block in blocks:
        if block.kind in ("paragraph", "quote", "code", "table", "list"):
            yield block
        if block.kind == "list" and len(block.children) > 1:
            yield from (item for item in block.children if item.end - item.start >= 120)


def word_pairs(text: str) -> set[tuple[bytes, bytes]]:
    run = words(text)
    return set(itertools.pairwise(run))
