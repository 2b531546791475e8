"""tiktoken with only the tokens that a few texts can need, which loads many times as fast.

Byte-pair encoding looks up nothing but substrings of its text. So any part of the vocabulary that
holds all of those, with their ranks, gives the same tokens as the whole.
"""

from bisect import bisect_left

import tiktoken

from contextcap.cache.facts import FactCache
from contextcap.tokens.vocabulary import encoding_of, installed_tokens

# A token is taken if the text holds this many of its first bytes. More would take fewer idle
# tokens, and need more look-ups.
_HEAD_BYTES = 5
# UTF-8 never holds these bytes, so no text needs a token that does.
_BEFORE_RANK = b"\xfe"
_AFTER_ENTRY = b"\xff"


class VocabularyExcerpt:
    def __init__(self, name: str, cache: FactCache) -> None:
        self._name = name
        self._entries = cache.blob(f"vocabulary {name}", lambda: _index(name)).split(_AFTER_ENTRY)
        self._looked_up: set[bytes] = set()
        self._ranks: dict[bytes, int] = {}

    def encoding_for(self, text: str) -> tiktoken.Encoding:
        """Right for this text and its parts, and maybe for no other. `text` is not empty."""
        heads = _short_substrings(text.encode()) - self._looked_up
        self._looked_up |= heads
        for head in heads:
            if len(head) == _HEAD_BYTES:
                self._take_entries(head)
            else:
                self._take_entries(head + _BEFORE_RANK)
        return encoding_of(self._name, self._ranks)

    def _take_entries(self, beginning: bytes) -> None:
        entries = self._entries
        at = bisect_left(entries, beginning)
        while at < len(entries) and entries[at].startswith(beginning):
            token, _, rank = entries[at].partition(_BEFORE_RANK)
            self._ranks[token] = int(rank)
            at += 1


def _short_substrings(data: bytes) -> set[bytes]:
    longest = {data[start : start + _HEAD_BYTES] for start in range(len(data))}
    found = set(longest)
    for length in range(1, _HEAD_BYTES):
        found.update([substring[:length] for substring in longest])
    return found


def _index(name: str) -> bytes:
    """Each token with its rank, in the order of their bytes."""
    entries = []
    for rank, token in enumerate(installed_tokens(name)):
        if _BEFORE_RANK not in token and _AFTER_ENTRY not in token:
            entries.append(b"%b%b%d" % (token, _BEFORE_RANK, rank))
    return _AFTER_ENTRY.join(sorted(entries))
