"""How likely a maintainer is to object when a text leaves startup, by its words and its shape.

The weights of these logistic regressions are in objections.json. benchmarks/objections.py fits
them to labelled files, and must be run again when a feature changes.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from contextcap.documents.markdown.tree import Node
from contextcap.documents.prose.constraints import ends_in_colon, is_emphatic
from contextcap.documents.prose.statements import is_action
from contextcap.shrink.fit.limits import Size
from contextcap.shrink.fit.sections import Section
from contextcap.shrink.fit.sources import Source

Features = dict[str, float]
Question = Literal["section", "statement"]

# Six letters stand for a word's stem. Scripts without spaces are read in pairs of characters.
_STEM = re.compile(r"\b([a-zà-ÿа-я]{2,6})|(?=([\u3040-\u9fff\uac00-\ud7af]{2}))")
# A fence without a language often holds prose.
_CODE = re.compile(r"(?s)```(?!text\b)\w.*?(?:```|\Z)|`[^`\n]+`|\]\([^)\n]*\)")
_MARKS = re.compile(r"```[a-z]+|\*\*|[|├→❌✅⚠🚨]")
_SHOUTED = re.compile(r"\b(?:MUST|NEVER|ALWAYS|NOT|ONLY|CRITICAL|IMPORTANT|REQUIRED)\b")
# Most labelled files are in English. One feature for all languages lets the others share in that.
_ANNOUNCES_RULES = re.compile(
    r"""(?ix) \b(?: rules | principles | conventions | guidelines | standards | style | regeln
    | règles | reglas | regras | правила | стиль )\b
    | 规则|规范|原则|约定|ルール|規約|規則|規範|原則|方針|규칙|원칙|컨벤션"""
)
# Few labelled sections are longer, so a greater length says nothing more.
_LONG = Size(tokens=400, lines=25)
_OPENING = 80
_TEXT = ("paragraph", "item", "quote")


class Statement(NamedTuple):
    """A paragraph, a list item, a table or a piece of code."""

    block: Node
    lead_in: Node | None
    """For an item, the paragraph that introduces its list."""
    example: Node | None
    """For a paragraph that ends in a colon, what it introduces."""


def log_odds(question: Question, features: Features) -> float:
    """That a section should stay, or that a statement should when its section leaves."""
    weights = _weights()[question]
    return sum(weights.get(name, 0) * value for name, value in features.items())


def as_chance(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def of_section(source: Source, section: Section) -> Features:
    """Of its own text, above any subsection."""
    lines = range(section.heading.stop, section.opening.stop)
    text = source.text(lines) if lines else ""
    blocks = [one.block for one in statements_of(source, section)]
    listed = sum(block.end - block.start for block in blocks if block.kind not in _TEXT)
    rules = sum(len(source.text(one.lines)) for one in source.constraints_in(lines))
    return {
        "base": 1,
        "tokens": math.log1p(min(section.opening_tokens, _LONG.tokens)) / 2,
        "lines": math.log1p(min(len(lines), _LONG.lines)) / 2,
        "depth": len(section.outer_titles),
        "place": math.log1p(section.lines.start) / 2,
        "file": math.log1p(len(source.every_line)) / 2,
        "preface": section.is_preface,
        "listing": listed / max(len(text), 1),
        "rules": min(rules / max(len(text), 1), 1),
        "orders": math.log1p(len(source.orders.intersection(lines))),
        **dict.fromkeys(_named("title", _stems_of_title(section.title)), 1),
        **dict.fromkeys(_named("under", _stems_of_title(" ".join(section.outer_titles))), 0.5),
        **_of_words(text),
    }


def of_statements(source: Source, section: Section) -> Iterator[tuple[Statement, Features]]:
    every = list(statements_of(source, section))
    title = dict.fromkeys(_named("title", _stems_of_title(section.title)), 0.5)
    for at, statement in enumerate(every):
        text = source.text(statement.block.lines)
        prose = text if statement.block.kind in _TEXT else ""
        features: Features = {
            "base": 1,
            f"kind:{statement.block.kind}": 1,
            f"place:{min(at, 3)}": 1,
            "among": math.log(min(len(every), _LONG.lines)) / 2,
            "length": math.log1p(len(text)) / 2,
            "depth": len(section.outer_titles),
            "order": is_emphatic(prose),
            "step": is_action(prose),
            "introduces": statement.example is not None,
            **dict.fromkeys(_named("first", _stems(prose[:_OPENING])[:1]), 1),
            **title,
            **_of_words(text),
        }
        yield statement, features


def statements_of(source: Source, section: Section) -> Iterator[Statement]:
    """Those of its own text."""
    blocks = [one for one in section.blocks if one.first_line in section.opening]
    lead_in = None
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "list":
            yield from (Statement(item, lead_in, None) for item in block.children)
        introduces = ends_in_colon(source.line(block.last_line))
        lead_in = block if block.kind == "paragraph" and introduces else None
        if block.kind not in ("list", "rule", "html"):
            yield Statement(block, None, following if lead_in else None)


def _of_words(text: str) -> Features:
    """A long text has more words, and each counts for less."""
    words = sorted({*_stems(_CODE.sub(" ", text)), *_MARKS.findall(text)})
    features = dict.fromkeys(_named("word", words), 2 / math.sqrt(len(words) + 4))
    return features | {"shouted": math.log1p(len(_SHOUTED.findall(text)))}


def _stems_of_title(title: str) -> list[str]:
    return _stems(_ANNOUNCES_RULES.sub(" rules ", title))


def _stems(text: str) -> list[str]:
    return [latin or pair for latin, pair in _STEM.findall(text.lower())]


def _named(kind: str, words: Iterable[str]) -> Iterator[str]:
    return (f"{kind}:{word}" for word in words)


@cache
def _weights() -> dict[Question, Features]:
    data = files("contextcap.shrink.fit").joinpath("objections.json").read_bytes()
    weights: dict[Question, Features] = json.loads(data)
    return weights
