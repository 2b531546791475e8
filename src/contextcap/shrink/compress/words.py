"""Transforms that drop and shorten English words, outside headings, code, links and quotations."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from contextcap.documents.markdown.edit import Edit
from contextcap.documents.markdown.tree import Node, Tree
from contextcap.shrink.compress import phrases
from contextcap.shrink.compress.draft import HIDDEN, Change, Draft, masked

_REACH = 80
_SERIAL_COMMA = re.compile(r", (?:[^\s,;:()]++ ){0,2}[^\s,;:()]++(,)(?= (?:and|or) )")
_KEEPS_ITS_CASE = re.compile(
    r"never|always|not?|none|nothing|must|should|shall|may|only|avoid|prefer|requires?|required"
)

_SENTENCE = re.compile(r"(?:e\.g\.|i\.e\.|[^.!?]|[.!?](?!\s))++[.!?]?")
_ABOUT_WORDING = re.compile(
    r"\b(?:words?(?<!other words)|wording|phrases?|phrasing|(?<!-)terms?(?! of)|terminology|say"
    r"|saying|fillers?|hedges|hedging|adverbs?|articles?|abbreviat\w+|acronyms?|spell(?:ed|ing)?)\b",
    re.IGNORECASE,
)

# Any program's name may follow "run". Without punctuation, it may also open a line or a value.
_AFTER_RUN = re.compile(r"\b(?:[Rr]un|[Ee]xecute|[Ii]nvoke|[Tt]ype) ++(?=([a-z][\w-]*+) )")
_AT_A_START = re.compile(r"(?m)(?:^[ \t>]*+|:\**+ ++|\b[Tt]hen )(?=([a-z][\w-]*+) )")
_PUNCTUATION = re.compile(r"\S[.,;!?](?:\s|\Z)")

Language = Literal["english", "foreign", "unknown"]


class _Found(NamedTuple):
    """A phrase, and the nearest words of its sentence as they are written."""

    written: str
    short: str
    before: list[str]
    """Nearest first."""
    after: list[str]
    """Empty unless one space follows."""
    surroundings: str

    def ahead(self, distance: int = 1) -> str:
        if distance > len(self.after):
            return ""
        return self.after[distance - 1].rstrip(".,;:!?)").lower()

    def behind(self, distance: int = 1) -> str:
        if distance > len(self.before):
            return ""
        return self.before[distance - 1].lower()

    @property
    def starts_a_clause(self) -> bool:
        return not self.before or self.behind().endswith(":")


class _Sentence(NamedTuple):
    start: int
    text: str
    """With HIDDEN in place of what no edit may touch."""
    language: Language


def drop_openers(draft: Draft) -> Iterator[Change]:
    return _shorten(draft, phrases.OPENERS, _is_opener)


def drop_filler(draft: Draft) -> Iterator[Change]:
    return _shorten(draft, phrases.FILLER, _is_filler)


def drop_conjunctions(draft: Draft) -> Iterator[Change]:
    return _shorten(draft, phrases.CONJUNCTIONS, _is_spare_conjunction)


def abbreviate(draft: Draft) -> Iterator[Change]:
    return _shorten(draft, phrases.ABBREVIATIONS, _is_not_a_definition)


def drop_articles(draft: Draft) -> Iterator[Change]:
    return _shorten(draft, phrases.ARTICLES, _is_spare_article)


def drop_serial_commas(draft: Draft) -> Iterator[Change]:
    """Where the sentence has no other `and` or `or` that the comma keeps apart."""
    for sentence in _english_sentences(draft.tree):
        comma = _SERIAL_COMMA.search(sentence.text)
        conjunctions = sentence.text.count(" and ") + sentence.text.count(" or ")
        if comma is None or conjunctions != 1:
            continue
        edit = Edit(comma.start(1), comma.end(1)).shifted(sentence.start)
        if draft.saving(edit) > 0:
            yield [edit]


def _is_mentioned(found: _Found) -> bool:
    """Whether the sentence speaks of the phrase, as in `Replace prior to with before`."""
    phrase = found.written.lower()
    ahead = found.ahead()
    if phrase in phrases.ARTICLES or phrase in phrases.CONJUNCTIONS:
        return False  # Their own rules ask for the words that follow a real use.
    if ahead in phrases.AFTER_A_MENTION or not (found.before or found.after):
        return True
    if phrase in phrases.ABBREVIATIONS:  # A noun is the object of "use" in any sentence.
        return found.short in re.findall(r"\w+", found.surroundings)
    if phrase == "please" and not (found.starts_a_clause or found.behind().endswith((",", ";"))):
        return found.behind() not in ("you", "so", "then", "but") or not ahead
    if found.behind() in phrases.BEFORE_A_MENTION:
        return True
    needs_a_word = phrase.endswith(("please", " to"))
    return needs_a_word and (not ahead or ahead in phrases.NEVER_AFTER_PLEASE_OR_TO)


def _is_opener(found: _Found) -> bool:
    return found.starts_a_clause and found.ahead() not in ("put", "note", "is")


def _is_filler(found: _Found) -> bool:
    if found.short:
        is_literal = found.behind() in phrases.BEFORE_A_LITERAL_USE.get(found.written.lower(), ())
        return not is_literal and found.ahead() != "of"
    is_denied = any(word.lower().endswith(phrases.DENIALS) for word in found.before[:2])
    neighbours = {found.behind(), found.ahead()}
    return not (is_denied or neighbours & phrases.AROUND_A_MEANINGFUL_ADVERB)


def _is_spare_conjunction(found: _Found) -> bool:
    if found.written == "that":
        return found.behind() in phrases.TAKE_A_CLAUSE and found.ahead() in phrases.START_A_CLAUSE
    # "Files that are generated by the build".
    is_participle = found.ahead().endswith("ed") and found.ahead(2) in ("by", "in", "from", "with")
    return found.behind().isalpha() and found.behind().endswith("s") and is_participle


def _is_not_a_definition(found: _Found) -> bool:
    """Both forms are needed in `pull request (PR)` and `PR (pull request)`."""
    neighbours = (found.behind().strip("()"), found.ahead().strip("()"))
    return found.short.lower() not in neighbours


def _is_spare_article(found: _Found) -> bool:
    word = found.ahead()
    if word in phrases.FUNCTION_WORDS or word in phrases.NEED_THEIR_ARTICLE:
        return False
    if not word.startswith(HIDDEN) and not (len(word) > 1 and word[0].isalpha()):
        return False
    # Only its articles show where the clause starts in "the setting the user chose".
    if found.ahead(2) in phrases.ARTICLES and found.after[0].isalpha():
        return False
    if found.behind(2) in phrases.ARTICLES and found.behind().isalpha():
        return False
    if found.written.lower() == "the":
        return found.behind() not in ("word", "article")
    # In "if a equals b", a verb follows.
    is_verb = word.isalpha() and word.endswith("s") and not word.endswith(("ss", "us"))
    is_a_name = found.written == "A" and word in ("record", "record's", "major", "minor")
    return not (is_verb or is_a_name or found.behind() in phrases.BEFORE_A_FIXED_ARTICLE)


@cache
def _pattern(choices: tuple[str, ...]) -> re.Pattern[str]:
    """Whole words only: nothing that is part of a path, a flag or a hyphenated name."""
    spellings = []
    # In reverse order, a phrase is tried before any that it starts with.
    for phrase in sorted(choices, reverse=True):
        initial = phrase[0]
        spellings.append(f"[{initial}{initial.upper()}]{re.escape(phrase[1:])}")
    any_phrase = "|".join(spellings)
    return re.compile(rf"(?<!\S\()(?<![^\s(])(?:{any_phrase})(?=[.,;:!?)]{{0,3}}(?:\s|\Z))")


def _shorten(
    draft: Draft, shorter: Mapping[str, str], applies: Callable[[_Found], bool]
) -> Iterator[Change]:
    pattern = _pattern(tuple(shorter))
    capitalised = set(re.findall(r"\b[A-Z][a-z]++\b", draft.tree.text))
    for sentence in _english_sentences(draft.tree):
        for match in pattern.finditer(sentence.text):
            found = _in_context(match, shorter[match[0].lower()])
            # A capital in mid-sentence belongs to a name: "The Hague", "Plan A".
            is_a_name = not found.written.islower() and not found.starts_a_clause
            if is_a_name or not applies(found) or _is_mentioned(found):
                continue
            for edit in _edits(sentence.start + match.start(), found, capitalised):
                if draft.saving(edit) > 0:
                    yield [edit]
                    break


def _in_context(match: re.Match[str], short: str) -> _Found:
    before = match.string[max(match.start() - _REACH, 0) : match.start()].removesuffix("(")
    after = match.string[match.end() : match.end() + _REACH]
    is_spaced = after[:1] == " " and not after[1:2].isspace()
    following = after.split() if is_spaced else []
    return _Found(match[0], short, before.split()[::-1], following, f"{before} {after}")


def _edits(start: int, found: _Found, capitalised: Collection[str]) -> Iterator[Edit]:
    """The ways to make the edit, best first."""
    end = start + len(found.written)
    is_capital = found.written[0].isupper()
    if found.short:
        short = found.short
        if is_capital:
            short = short[0].upper() + short[1:]
        yield Edit(start, end, short)
        return
    word = found.ahead()
    if not (word[:1].isalpha() or word.startswith(HIDDEN)):
        return
    # Any other word might be a name whose case matters, such as npm.
    is_ordinary = (
        word in phrases.FUNCTION_WORDS
        or word.capitalize() in capitalised
        or found.written.endswith(("lease", "ly", " to"))
    )
    is_plain = word.isalpha() and found.after[0].islower() and not _KEEPS_ITS_CASE.fullmatch(word)
    if is_capital and is_ordinary and is_plain:
        yield Edit(start, end + 2, word[0].upper())
    yield Edit(start, end + 1)


@lru_cache(maxsize=1)
def _english_sentences(tree: Tree) -> list[_Sentence]:
    """Each sentence, outside headings, that is surely English.

    `a` is a Spanish preposition and `an` a German one, so a sentence that shows no language
    counts only in a text where English is all that shows. Text about wording is left out,
    since any of its words may be the one that it speaks of.
    """
    sentences = _sentences(tree)
    shown = Counter(sentence.language for sentence in sentences)
    accepted = {"english"}
    if not shown["foreign"] and shown["english"] >= max(shown["unknown"] / 2, 3):
        accepted.add("unknown")
    english = [sentence for sentence in sentences if sentence.language in accepted]
    return [sentence for sentence in english if not _ABOUT_WORDING.search(sentence.text)]


def _sentences(tree: Tree) -> list[_Sentence]:
    about_wording = _leaves_of_word_lists(tree)
    sentences = []
    for leaf in tree.of_kind("paragraph", "cell"):
        if leaf in about_wording:
            continue
        for found in _SENTENCE.finditer(_without_possible_commands(masked(tree, leaf))):
            sentences.append(_Sentence(leaf.start + found.start(), found[0], _language(found[0])))
    return sentences


def _without_possible_commands(text: str) -> str:
    """Hides the rest of a sentence from a word that stands where a program's name would.

    Some of that is prose, which then stays a little longer than it could be.
    """
    starts = list(_AFTER_RUN.finditer(text))
    if not _PUNCTUATION.search(text):
        starts += _AT_A_START.finditer(text)
    for start in starts:
        is_english = start[1] in phrases.FUNCTION_WORDS or start[1] in phrases.ENGLISH
        if not is_english and (rest := _SENTENCE.match(text, start.end())):
            end = rest.start() + len(rest[0].rstrip(".!?"))
            text = text[: rest.start()] + HIDDEN * (end - rest.start()) + text[end:]
    return text


def _leaves_of_word_lists(tree: Tree) -> set[Node]:
    """The paragraphs and cells of each list or table whose lead-in or header is about wording."""
    leads = [(table.children[0], table) for table in tree.of_kind("table")]
    for parent in (tree.root, *tree.of_kind("item", "quote")):
        for lead, block in pairwise(parent.children):
            if lead.kind in ("paragraph", "heading") and block.kind in ("list", "table"):
                leads.append((lead, block))
    leaves = set()
    for lead, block in leads:
        if _ABOUT_WORDING.search(tree.source(lead)):
            leaves.update(block.descendants("paragraph", "cell"))
    return leaves


def _language(sentence: str) -> Language:
    words = {word.strip(".,;:!?()*") for word in sentence.split()}
    # In capitals they are abbreviations: DES, MIT, SE.
    words = {word.lower() for word in words if not word.isupper()}
    signs = set(unicodedata.normalize("NFC", sentence))
    if words & phrases.FOREIGN or any(not sign.isascii() and sign.isalpha() for sign in signs):
        return "foreign"
    if words & phrases.ENGLISH or len(words & phrases.PERHAPS_ENGLISH) > 1:
        return "english"
    return "unknown"
