"""Our split patterns, sections and partial vocabularies all give the published counts."""

import random

import pytest
import tiktoken
from tiktoken_ext import openai_public

from contextcap.documents.tokens import vocabulary
from contextcap.documents.tokens.counter import (
    TokenCounter,
    count_with_tiktoken,
    lines_of,
    sections_of,
)
from contextcap.documents.tokens.vocabulary import PartialVocabulary
from contextcap.repo.facts import FactCache
from support import count_with_toktok

ODD = [
    "'S",
    "'ll",
    "12345",
    "\r\n",
    "\n\n",
    " " * 90,
    "<|endoftext|>",
    "👩‍👩‍👧",
    "語",
    "ÿ",
    "\0",
    "=" * 99,
]


def generated_text(chance, tokens):
    pieces = [
        token.decode(errors="ignore") for token in chance.sample(tokens, chance.randint(1, 300))
    ]
    pieces += chance.sample(ODD, 4)
    pieces += [chr(chance.randrange(0xD800)) for _ in range(10)]
    chance.shuffle(pieces)
    return "".join(pieces)


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_a_partial_vocabulary_agrees_with_the_whole(name):
    whole = vocabulary.load_encoding(name)
    tokens = vocabulary.installed_tokens(name)
    partial = PartialVocabulary(name, FactCache())
    chance = random.Random(16)
    for text in ["a", "hello", *(generated_text(chance, tokens) for _ in range(12))]:
        assert partial.encoding_for(text).encode_ordinary(text) == whole.encode_ordinary(text)


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_the_counts_of_sections_add_up(name):
    chance = random.Random(16)
    pieces = ["\n#", "\n", "\n", "'s", *"\n\r \t\xa0\x1c\x85\u0301#/.aB1語"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=12))
        for parts in (sections_of(text), lines_of(text)):
            counts = [count_with_tiktoken(part, name) for part in parts]
            assert sum(counts) == count_with_tiktoken(text, name), text


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base", "chars"])
def test_a_text_is_within_a_limit_exactly_when_its_count_is(name):
    chance = random.Random(16)
    pieces = ["Keep it short.", " and", "\n", "\n\n", "\n\n/", "1 2", "語", "🧠", "\x01\x02"]
    for _ in range(300):
        weights = [chance.random() ** 3 for _ in pieces]
        text = "".join(chance.choices(pieces, weights, k=60))
        tokens = TokenCounter(name)(text)
        for limit in (0, tokens - 1, tokens, 2 * tokens, len(text.encode())):
            assert TokenCounter(name).is_within(text, limit) == (tokens <= limit), text


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_the_split_patterns_give_the_tokens_of_tiktokens_own(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: {})
    pattern = getattr(openai_public, name)()["pat_str"]
    ranks = {token: rank for rank, token in enumerate(vocabulary.installed_tokens(name))}
    published = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    ours = vocabulary.load_encoding(name)
    chance = random.Random(20)
    pieces = ["'s", "'LL", "the", "  ", "123", *"\n\r \t\xa0\x1c\x85\u2028\u0301'#/.aB1ǅ語"]
    for _ in range(20_000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 12)))
        assert ours.encode_ordinary(text) == published.encode_ordinary(text), text


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_a_run_of_blanks_too_long_for_tiktoken_is_counted(name):
    text = "a" + " " * 1_100_000 + "b"
    assert TokenCounter(name)(text) == count_with_toktok(text, name)


def test_an_edit_is_counted_without_the_whole_vocabulary(repo):
    text = "".join(f"# Part {n % 90}\n\nKeep {n % 90} functions short. \n\n" for n in range(200))
    repo.write({"CLAUDE.md": text}).check()
    repo.write({"CLAUDE.md": text + "Écrivez 日本語, it's fine.\n"})
    expected = repo.check("--no-cache")
    vocabulary.load_encoding.cache_clear()
    assert repo.check() == expected
    assert not vocabulary.is_loaded()
