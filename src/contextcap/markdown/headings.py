"""Headings as plain words, and the anchors that lead to them."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from contextcap.markdown.parser import fragment_events, name_and_detail
from contextcap.markdown.tree import Structure


class Anchor(NamedTuple):
    line: int
    unnumbered: str
    """The heading's anchor in a file where no heading above it has the same title."""


def plain_text(markdown: str) -> str:
    """One line with no markup but code spans."""
    parts = []
    for event in fragment_events(markdown):
        kind, detail = name_and_detail(event)
        ends_a_block = kind == "End" and detail in ("Item", "Paragraph")
        if ends_a_block or kind in ("SoftBreak", "HardBreak"):
            parts.append(" ")
        elif kind == "Text":
            parts.append(detail.replace("`", "'"))
        elif kind == "Code":
            parts.append("`" + detail.replace("`", "'") + "`")
    return " ".join("".join(parts).split())


def heading_title(source: str) -> str:
    if source.lstrip().startswith("#"):
        return plain_text(source)
    above_underline = source.split("\n")[:-1]
    return plain_text("# " + " ".join(above_underline))


def anchors(structure: Structure) -> dict[str, Anchor]:
    """By GitHub's name for each heading, with its `#`. A repeat gains `-1`, `-2` and so on."""
    found = {}
    seen: Counter[str] = Counter()
    for block in structure.every_block:
        if block.kind != "heading":
            continue
        title = heading_title(structure.source(block)).lower()
        name = "#" + word_characters(title, also=" -_", otherwise="").replace(" ", "-")
        numbered = f"{name}-{seen[name]}" if seen[name] else name
        found[numbered] = Anchor(block.first_line, name)
        seen[name] += 1
    return found


def word_characters(text: str, *, also: str, otherwise: str) -> str:
    """Letters, their combining marks and digits, in any script."""
    kept = []
    for character in unicodedata.normalize("NFC", text):
        if character in also or unicodedata.category(character)[0] in "LMN":
            kept.append(character)
        else:
            kept.append(otherwise)
    return "".join(kept)
