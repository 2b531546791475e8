"""Counts tokens. No vocabulary is loaded until a text turns up that the cache has not seen."""

import importlib.util
import math
import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from contextcap.errors import UsageError
from contextcap.repo.cache import digest
from contextcap.repo.facts import FactCache

if TYPE_CHECKING:
    from contextcap.documents.tokens.vocabulary import PartialVocabulary

Key = TypeVar("Key")

TOKENIZERS = ("cl100k_base", "o200k_base", "chars", "claude")

# No token of either encoding spans a line break and a next character other than a blank or a
# slash. So a text can be cut there, and its count is the sum of the parts' counts.
_SECTION_START = re.compile(r"\n(?=#)")
_PARAGRAPH_START = re.compile(r"\n\n(?=[^\s/])")
_LINE_START = re.compile(r"(?<=\n)(?=[^\s/])")
_SHORTEST_TO_CUT = 500
# A partial vocabulary costs time for each character, and as much as 1,000 characters for each
# call. Past this total, loading the whole vocabulary would have been quicker.
_PARTIAL_CHARACTERS = 40_000
_PARTIAL_CALL_COST = 1000
# tiktoken's regular expression overflows its stack on a run of about a million blanks.
_MAX_BLANKS = 2**19

CURRENT_CLAUDE, OLDER_CLAUDE = "4.8", "3.0"
"""Claude's two tokenizers, as ctok names them. Models before 4.7 have the older one."""


class TokenCounter:
    """Call it with a text. Counts are cached by section, so an edit leaves little to count."""

    def __init__(self, tokenizer: str, cache: FactCache | None = None) -> None:
        if tokenizer == "claude" and importlib.util.find_spec("ctok") is None:
            raise UsageError(
                "the claude tokenizer needs the ctok package and Python 3.12 or later. "
                'Install it with: pip install "ctok>=1.3,<2" (the extra contextcap[claude])'
            )
        self.tokenizer = tokenizer
        self._cache = cache or FactCache()
        self._counts: dict[str, int] = {"": 0}
        # A first run counts every file, which needs the whole vocabulary.
        self._partial_room = _PARTIAL_CHARACTERS if self._cache.is_warm else 0

    def __call__(self, text: str) -> int:
        if self.tokenizer == "chars":
            return math.ceil(len(text) / 4)
        if text not in self._counts:
            count = self._cache.get(self._key(text), partial(self._count_sections, text))
            self._counts[text] = count
        return self._counts[text]

    def is_within(self, text: str, limit: int) -> bool:
        """No token is shorter than a byte, so it is mostly enough to count a beginning."""
        if self.tokenizer in ("chars", "claude"):
            return self(text) <= limit
        excess = len(text.encode()) - limit
        if excess <= 0:
            return True
        # At three bytes or more for a token, counting this much takes the excess off.
        if cut := _PARAGRAPH_START.search(text, excess * 3 // 2):
            beginning, rest = text[: cut.end()], text[cut.end() :]
            tokens = self._cache.get(self._key(beginning), partial(self.once, beginning))
            if tokens + len(rest.encode()) <= limit:
                return True
        return self(text) <= limit

    def once(self, text: str) -> int:
        """For text that is private or will not come again: nothing of it is cached."""
        if self.tokenizer == "chars" or not text:
            return math.ceil(len(text) / 4)
        return self._count_each([_encodable(text)])[0]

    def _key(self, text: str) -> str:
        return f"{self.tokenizer}:{digest(text.encode('utf-8', 'replace'))}"

    def _count_sections(self, text: str) -> int:
        if self.tokenizer == "claude" or len(text) < _SHORTEST_TO_CUT:
            return self.once(text)
        sections = sections_of(_encodable(text))
        if self._partial_room > 0:  # After an edit, most lines of a new section are not new.
            sections = [part for section in sections for part in self._parts_of(section)]
        keys = [self._key(section) for section in sections]
        unseen = {}
        for key, section in zip(keys, sections, strict=True):
            if key not in self._cache:
                unseen[key] = section
        counts = dict(zip(unseen, self._count_each(list(unseen.values())), strict=True))
        return sum(self._cache.get(key, partial(counts.__getitem__, key)) for key in keys)

    def _parts_of(self, section: str) -> list[str]:
        return [section] if self._key(section) in self._cache else lines_of(section)

    def _count_each(self, texts: list[str]) -> list[int]:
        if not texts:
            return []
        if self.tokenizer == "claude":
            return [count_for_claude(text) for text in texts]
        from contextcap.documents.tokens.vocabulary import is_loaded, load_encoding

        size = sum(map(len, texts))
        self._partial_room -= size + _PARTIAL_CALL_COST
        if size >= _MAX_BLANKS:
            return [count_with_tiktoken(text, self.tokenizer) for text in texts]
        if self._partial_room <= 0 or is_loaded():
            encoding = load_encoding(self.tokenizer)
        else:
            encoding = self._partial_vocabulary.encoding_for("".join(texts))
        return [len(encoding.encode_ordinary(text)) for text in texts]

    @cached_property
    def _partial_vocabulary(self) -> "PartialVocabulary":
        from contextcap.documents.tokens.vocabulary import PartialVocabulary

        return PartialVocabulary(self.tokenizer, self._cache)


def _encodable(text: str) -> str:
    """With `?` for each lone surrogate."""
    return text.encode("utf-8", "replace").decode()


def sections_of(text: str) -> list[str]:
    """Parts whose counts add up to that of the text.

    The last section is split into paragraphs, since that is where a text grows or is cut off.
    """
    cuts = [0, *(line_break.end() for line_break in _SECTION_START.finditer(text))]
    cuts += [blank.end() for blank in _PARAGRAPH_START.finditer(text, cuts[-1])]
    cuts.append(len(text))
    return [text[start:end] for start, end in pairwise(cuts)]


def lines_of(text: str) -> list[str]:
    """Smaller parts whose counts add up too. An indented line stays with the one above."""
    return _LINE_START.split(text)


def count_with_tiktoken(text: str, encoding: str) -> int:
    from contextcap.documents.tokens.vocabulary import load_encoding

    encode = load_encoding(encoding).encode_ordinary
    if len(text) < _MAX_BLANKS:
        return len(encode(text))
    return sum(len(encode(part)) for part in _cut_long_blank_runs(text))


def _cut_long_blank_runs(text: str) -> Iterator[str]:
    start = 0
    for run in re.finditer(rf"(?<!\s)\s{{{_MAX_BLANKS},}}", text):
        for cut in range(run.start() + _MAX_BLANKS, run.end(), _MAX_BLANKS):
            yield text[start:cut]
            start = cut
    yield text[start:]


def count_for_claude(text: str, version: str = CURRENT_CLAUDE) -> int:
    """ctok's count, less the tokens that frame a message."""
    import ctok

    framing = ctok.token_count("a", version) - 1
    return max(int(ctok.token_count(text, version) - framing), 1)


def apportion(total: int, weights: Mapping[Key, float]) -> dict[Key, int]:
    """Whole numbers in proportion to the weights, which add up to `total`."""
    whole = sum(weights.values())
    shares = {}
    running = 0.0
    given = 0
    for key, weight in weights.items():
        if weight > 0:
            running += weight
            shares[key] = round(total * running / whole) - given
            given += shares[key]
    return {key: share for key, share in shares.items() if share}
