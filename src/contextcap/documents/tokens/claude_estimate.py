"""Estimates Claude's token count without ctok. benchmarks/claude_estimate.py fits the weights."""

import re
from collections.abc import Mapping
from functools import cache
from string import ascii_letters, ascii_uppercase, punctuation

from contextcap.documents.patterns import may_hold_cjk
from contextcap.documents.tokens.counter import CURRENT_CLAUDE, OLDER_CLAUDE, TokenCounter
from contextcap.repo.cache import digest
from contextcap.repo.facts import FactCache

# Claude splits English much finer than cl100k_base does, and Chinese and Japanese no finer, so
# one factor cannot serve both. What a text is made of decides.
_CHARACTERS = {"letters": ascii_letters, "capitals": ascii_uppercase}
_RUNS = {"words": ascii_letters, "punctuation": punctuation}
_CJK = {"han": "[\u3400-\u9fff]", "kana": "[\u3040-\u30ff]"}
WEIGHTS = {
    CURRENT_CLAUDE: {
        "cl100k_base": 0.9384,
        "letters": 0.2251,
        "words": -0.5563,
        "capitals": 0.4617,
        "punctuation": 0.6868,
        "han": 0.2317,
        "kana": -0.1271,
    },
    OLDER_CLAUDE: {
        "cl100k_base": 0.9834,
        "letters": 0.0318,
        "words": -0.1346,
        "capitals": 0.0197,
        "punctuation": 0.4377,
        "han": 0.1699,
        "kana": -0.1711,
    },
}


def measure(text: str, cl100k_tokens: int) -> dict[str, int]:
    measures = {"cl100k_base": cl100k_tokens}
    data = b" " + text.encode("utf-8", "surrogatepass")
    for name, characters in _CHARACTERS.items():
        measures[name] = data.translate(_marking(characters)).count(b"x")
    for name, characters in _RUNS.items():
        measures[name] = data.translate(_marking(characters)).count(b" x")
    for name, pattern in _CJK.items():
        # `subn` counts without keeping the matches.
        measures[name] = re.subn(pattern, "", text)[1] if may_hold_cjk(text) else 0
    return measures


@cache
def _marking(characters: str) -> bytes:
    """Turns these into `x` and all else into spaces, which is far quicker than a pattern."""
    return bytes(ord("x" if chr(byte) in characters else " ") for byte in range(256))


def weigh(measures: Mapping[str, int], weights: Mapping[str, float]) -> float:
    return sum(weights[name] * amount for name, amount in measures.items())


class ClaudeEstimator:
    def __init__(self, count: TokenCounter, cache: FactCache) -> None:
        """`count` is the configured tokenizer, which has no bearing on the estimate."""
        self._cache = cache
        self._cl100k = count
        if count.tokenizer != "cl100k_base":
            self._cl100k = TokenCounter("cl100k_base", cache)

    def __call__(self, text: str, version: str) -> int:
        key = f"claude-estimate:{version}:{digest(text.encode('utf-8', 'replace'))}"
        return self._cache.get(key, lambda: self._estimate(text, version))

    def _estimate(self, text: str, version: str) -> int:
        measures = measure(text, self._cl100k(text))
        return round(weigh(measures, WEIGHTS[version]))
