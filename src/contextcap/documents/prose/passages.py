"""Passages, and the fingerprints by which a reworded copy of one is found."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice, pairwise
from typing import NamedTuple
from zlib import crc32

from contextcap.documents.markdown.tree import Node, Tree
from contextcap.documents.patterns import lazy_pattern

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = (("\u3040", "\u30ff"), ("\u3400", "\u4dbf"), ("\u4e00", "\u9fff"), ("\uf900", "\ufaff"))
_BEYOND_ASCII = lazy_pattern(rb"[\x80-\xff][\x80-\xff]*")
# For `bytes.translate`: ASCII letters become small, and ASCII punctuation becomes spaces.
_LOWER_AND_SPACED = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)).lower())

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


def passages(tree: Tree) -> list[Passage]:
    found = []
    for first, last in _candidates(tree):
        passage_words = words(tree.text[first.start : last.end])
        if len(passage_words) >= MIN_WORDS:
            is_code = first.kind == "code"
            sketch = _sketch(passage_words)
            found.append(Passage(first.first_line, last.last_line, is_code, sketch))
    return found


def words(text: str) -> list[bytes]:
    """In lower case. Replacing what parts them is several times as quick as matching each word."""
    data = text.encode()
    if not text.isascii():
        data = _BEYOND_ASCII.sub(_lower_and_spaced, data)
    return data.translate(_LOWER_AND_SPACED).split()


def word_pairs(text: str) -> set[tuple[bytes, bytes]]:
    return set(pairwise(words(text)))


def _lower_and_spaced(run: re.Match[bytes]) -> bytes:
    return "".join(map(_spaced, run[0].decode().lower())).encode()


@lru_cache(maxsize=4096)
def _spaced(character: str) -> str:
    if any(first <= character <= last for first, last in _UNSPACED):
        return f" {character} "
    return character if character.isalnum() else " "


def _sketch(passage_words: list[bytes]) -> list[int]:
    triples = zip(passage_words, passage_words[1:], passage_words[2:], strict=False)
    phrases = map(b" ".join, triples)
    hashes = sorted(map(crc32, phrases))
    return [value for value, _repeats in islice(groupby(hashes), SKETCH_SIZE)]


def _candidates(tree: Tree) -> Iterator[tuple[Node, Node]]:
    """Each passage's first and last block. Long list items get copied without their list."""

    def is_short(block: Node) -> bool:
        return len(tree.source(block).encode()) < _SHORT_BYTES

    def is_short_prose(block: Node) -> bool:
        return block.kind in ("paragraph", "quote", "list") and is_short(block)

    for are_short, group in groupby(tree.blocks, is_short_prose):
        neighbours = list(group)
        if are_short:
            yield neighbours[0], neighbours[-1]
            continue
        for block in neighbours:
            if block.kind in ("paragraph", "quote", "code", "table", "list"):
                yield block, block
            if block.kind == "list" and len(block.children) > 1:
                yield from ((item, item) for item in block.children if not is_short(item))
