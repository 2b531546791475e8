"""Tells the author's own prose from what it quotes, and English from other languages."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from contextcap.shrink.compress.commands import command_spans
from contextcap.shrink.compress.tree import Node, Tree

HIDDEN = "\0"
"""Stands for a character that no edit may touch. A document never contains it."""

_OPAQUE = ("Code", "InlineHtml", "Link", "Image")
_QUOTED = re.compile(
    r"""  "[^"]*+" | “[^“”]*+” | ‘[^‘’]*+’ | «[^«»]*+» | 「[^「」]*+」
        | (?<!\w)'(?:[^']|(?<=\w)'(?=\w))*+'
        | \[[^\[\]]*+\] | \{[^{}]*+\} | <(?!\s)[^<>]*+> | \$(?![\s\d])[^$\n]*+\$(?!\w) | \\.""",
    re.VERBOSE,
)
# Code, mathematics, templates, drawings and tables that the parser takes for a paragraph.
_NOT_PROSE = re.compile(r"`|\$\$|\{%|[─-╿]|^[ \t>]*+(?:\||\$ |\+--|\+\+\+)", re.MULTILINE)
_SENTENCE = re.compile(r"(?:e\.g\.|i\.e\.|[^.!?]|[.!?](?!\s))++[.!?]?")
_CODE_TAG = re.compile(r"<(?:code|pre|kbd|samp|tt|var|q)\b", re.IGNORECASE)
_ABOUT_WORDING = re.compile(
    r"\b(?:words?(?<!other words)|wording|phrases?|phrasing|(?<!-)terms?(?! of)|terminology|say"
    r"|saying|fillers?|hedges|hedging|adverbs?|articles?|abbreviat\w+|acronyms?|spell(?:ed|ing)?)\b",
    re.IGNORECASE,
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Common in English, and not words of the other languages that use the Latin alphabet.
_ENGLISH = word_set(
    """the and with that this these those from when where which while what who how are be been
    it its you your they their there not never always must should can cannot would each every any
    only if or into than then before after without instead about through between because both
    does have using uses make makes run runs add adds create creates write writes keep keeps needs
    please"""
)
# Weak alone, since each is a word elsewhere too.
_PERHAPS_ENGLISH = word_set("of to is in for on as at by use has will all an we")
_FOREIGN = word_set(
    """und der das ist nicht ein eine einen mit auf wird werden oder bitte dem zu von sie sich immer
    el los las una que por para con del es debe siempre nunca antes le les des une est pas dans
    pour avec sur du et il elle vous toujours de la um uma em da dos sempre che di gli della
    het een niet voor zijn och att inte ikke az egy nem nie jest na se je ve bir yang untuk"""
)


def masked(tree: Tree, leaf: Node) -> str:
    """`unquoted`, with commands hidden too."""
    text, pieces, position = unquoted(tree, leaf), [], 0
    for start, end in command_spans(text):
        pieces += [text[position:start], HIDDEN * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def unquoted(tree: Tree, leaf: Node) -> str:
    """A leaf's source, with HIDDEN in place of code, HTML, links and quoted text."""
    pieces, position = [], leaf.start
    for inline in leaf.children:
        if inline.kind == "InlineHtml" and _CODE_TAG.match(inline.detail):
            return HIDDEN * (leaf.end - leaf.start)
        if inline.kind in _OPAQUE and inline.start >= position:
            pieces += [tree.text[position : inline.start], HIDDEN * (inline.end - inline.start)]
            position = inline.end
    text = "".join([*pieces, tree.text[position : leaf.end]])
    if _NOT_PROSE.search(text):
        return HIDDEN * len(text)
    return _QUOTED.sub(lambda quoted: HIDDEN * len(quoted[0]), text)


@lru_cache(maxsize=1)
def english_sentences(tree: Tree) -> list[tuple[int, str]]:
    """The start and the masked text of each sentence, outside headings, that is surely English.

    `a` is a Spanish preposition and `an` a German one, so a sentence that shows no language
    counts only in a text where English is all that shows. Text about wording is left out,
    since any of its words may be the one that it speaks of.
    """
    word_lists = _word_lists(tree)
    verdicts = [
        (leaf.start + sentence.start(), sentence[0], _is_english(sentence[0]))
        for leaf in tree.of_kind("Paragraph", "TableCell")
        if not word_lists[leaf.start]
        for sentence in _SENTENCE.finditer(masked(tree, leaf))
    ]
    shown = Counter(verdict for _, _, verdict in verdicts)
    is_all_english = not shown[False] and shown[True] >= max(shown[None] / 2, 3)
    return [
        (start, sentence)
        for start, sentence, verdict in verdicts
        if (verdict or (verdict is None and is_all_english)) and not _ABOUT_WORDING.search(sentence)
    ]


def _word_lists(tree: Tree) -> bytearray:
    """1 for each character of a list or table whose lead-in or header is about wording."""
    flags = bytearray(len(tree.text) + 1)
    leads = [(table.children[0], table) for table in tree.of_kind("Table")]
    for parent in (tree.root, *tree.of_kind("Item", "BlockQuote")):
        leads += [
            (lead, block)
            for lead, block in pairwise(parent.children)
            if lead.kind in ("Paragraph", "Heading") and block.kind in ("List", "Table")
        ]
    for lead, block in leads:
        if _ABOUT_WORDING.search(tree.source(lead)):
            flags[block.start : block.end] = b"\1" * (block.end - block.start)
    return flags


def _is_english(sentence: str) -> bool | None:
    words = {word.strip(".,;:!?()*") for word in sentence.split()}
    # In capitals they are abbreviations: DES, MIT, SE.
    words = {word.lower() for word in words if not word.isupper()}
    signs = set(unicodedata.normalize("NFC", sentence))
    if words & _FOREIGN or any(not sign.isascii() and sign.isalpha() for sign in signs):
        return False
    return True if words & _ENGLISH or len(words & _PERHAPS_ENGLISH) > 1 else None
