"""What each level does, in order, and which words and signs that lets it add or drop."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from contextcap.shrink.compress import (
    decoration,
    headings,
    lists,
    phrases,
    tables,
    whitespace,
    words,
    wrapping,
)
from contextcap.shrink.compress.draft import Transform


class Level(NamedTuple):
    transforms: tuple[Transform, ...]
    spare: frozenset[str]


def _vocabulary(*tables: Mapping[str, str]) -> set[str]:
    phrases_and_forms = []
    for table in tables:
        phrases_and_forms += [*table.keys(), *table.values()]
    text = " ".join(phrases_and_forms)
    return set(re.findall(r"[a-z]+|\S", text.lower()))


_LIGHT = Level(
    (
        wrapping.unwrap,
        whitespace.close_gaps,
        decoration.drop_emphasis,
        decoration.drop_ornaments,
        decoration.drop_rules,
        whitespace.trim_line_ends,
        whitespace.close_up_code,
        tables.strip_tables,
        headings.bracket_sections,
    ),
    frozenset("[]" + decoration.ORNAMENTS),
)
_MEDIUM = Level(
    (
        *_LIGHT.transforms,
        words.drop_openers,
        words.drop_filler,
        words.drop_conjunctions,
        words.drop_serial_commas,
    ),
    _LIGHT.spare | _vocabulary(phrases.OPENERS, phrases.FILLER, phrases.CONJUNCTIONS),
)
_AGGRESSIVE = Level(
    (
        *_MEDIUM.transforms,
        words.abbreviate,
        words.drop_articles,
        lists.close_up_items,
        lists.colon_after_terms,
        headings.label_subheadings,
    ),
    _MEDIUM.spare | _vocabulary(phrases.ABBREVIATIONS, phrases.ARTICLES) | set(":-–—"),
)
LEVELS = {"light": _LIGHT, "medium": _MEDIUM, "aggressive": _AGGRESSIVE}
