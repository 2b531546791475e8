"""tiktoken with only the tokens that a few texts can need, which loads several times as fast.

Byte-pair encoding looks up nothing but substrings of its text. So any part of the vocabulary that
holds all of those, with their ranks, gives the same tokens as the whole.
"""

import tiktoken

from contextcap.cache.facts import FactCache
from contextcap.tokens.vocabulary import encoding_of, installed_tokens

# A token is kept if the text holds this many of its first bytes. More would keep fewer idle
# tokens, and take longer to collect.
_HEAD_BYTES = 5
# UTF-8 never holds this byte, so no text needs a token that does.
_SEPARATOR = b"\xff"


class VocabularyExcerpt:
    def __init__(self, name: str, cache: FactCache) -> None:
        self._name = name
        self._tokens = cache.blob(f"vocabulary {name}", lambda: _packed(name)).split(_SEPARATOR)
        # Any one byte may be left over by the merges.
        self._heads = {bytes([byte]) for byte in range(256)}
        self._encoding: tiktoken.Encoding | None = None
        self.builds = 0

    def encoding_for(self, text: str) -> tiktoken.Encoding:
        """Right for this text and the earlier ones, and for no other."""
        known = len(self._heads)
        self._heads |= _short_substrings(text.encode())
        if self._encoding is None or len(self._heads) > known:
            self._encoding = self._build()
            self.builds += 1
        return self._encoding

    def _build(self) -> tiktoken.Encoding:
        heads = self._heads
        ranks = {}
        for rank, token in enumerate(self._tokens):
            if token[:_HEAD_BYTES] in heads:
                ranks[token] = rank
        return encoding_of(self._name, ranks)


def _short_substrings(data: bytes) -> set[bytes]:
    longest = {data[start : start + _HEAD_BYTES] for start in range(len(data))}
    found = set(longest)
    for length in range(2, _HEAD_BYTES):
        found.update([substring[:length] for substring in longest])
    return found


def _packed(name: str) -> bytes:
    """The tokens in the order of their ranks. One that no text needs leaves its place empty."""
    tokens = installed_tokens(name)
    for rank, token in enumerate(tokens):
        if _SEPARATOR in token:
            tokens[rank] = b""
    return _SEPARATOR.join(tokens)
