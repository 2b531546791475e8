"""The words that make a sentence a rule."""

import re
from collections.abc import Callable
from typing import NamedTuple

from contextcap.text.patterns import lazy_pattern

_OBLIGATION = lazy_pattern(
    r"""\b(?: must(?:n['’]t)? | shall | do\ not | don['’]t | should(?:\ not|n['’]t)
        | never | always | forbidden | prohibited | mandatory | not\ allowed
        | niemals | müssen | muss | jamais | toujours | doit | doivent | nunca | siempre | sempre
        | никогда | всегда | нельзя | должны? )\b(?!-)
    | 必须|必須|禁止|严禁|嚴禁|不得|不要|不允许|务必|切勿|始终|永远
    | 必ず|絶対に|てはいけ|てはなら|ないこと|なければな | 반드시|절대|금지""",
    re.IGNORECASE | re.VERBOSE,
)
# "If you don't", "we never", "don't worry".
_NOT_A_RULE = lazy_pattern(
    r"(?i)\b(?:(?:if (?:you|we|it|they)|we(?: are|['’]re)) (?:do not|don['’]t|always|never)"
    r"|(?:do not|don['’]t) (?:hesitate|worry|need|have to))\b"
)
# "Never throws", "is always set", "(never a list)", "scripts don't have one".
_DESCRIBES = lazy_pattern(
    r"""\b(?:[Nn]ever|[Aa]lways)\ (?!embed|shred)(?:[a-z]+-)?
      (?:[a-z]+[^\Wsu]s|[a-z]{2,}[^\We]ed|available|active)\b(?!-)
    | \b(?:is|are|was|were|can|will)\ (?:never|always)\b
    | \(never\ (?:an?|the|on|in|at)\b
    | \b(?:that|which)\ (?:do\ not|don['’]t)\b | \b(?:do\ not|don['’]t)\ (?:have|exist)\b""",
    re.VERBOSE,
)
# A sentence that opens with a verb such as "prefer", or that says "should" anywhere.
_ADVICE = lazy_pattern(
    r"""^\W*+(?:prefer|use|keep|avoid|no|only|ensure|make\ sure|follow|favou?r|treat|let)\b
    | \bshould\b | 应该|应当|避免|优先|すること|べき""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_SPAN = lazy_pattern(r"`[^`\n]*+`")
_SENTENCE_BREAK = lazy_pattern(
    r"""(?<=[.!?][ ]) (?<!e\.g\.[ ]) (?<!i\.e\.[ ]) (?=[^a-z])  # No small letter follows a stop.
    | (?<=[。！？])""",
    re.VERBOSE,
)
_REFERS_BACK = lazy_pattern(
    r"(?:It|Its|They|This|That|These|Those|So|Then|Therefore|Consequently|Otherwise|Either)\b"
)
_QUALIFIES = lazy_pattern(r"(?:Except|Unless|But|However|Instead|The (?:one |only )?exception)")
_BOLD_OPENING = lazy_pattern(r"\*\*[^*]{1,100}\*\*")
MAX_WHOLE_CHARACTERS = 600


def binds(text: str) -> bool:
    prose = _CODE_SPAN.sub("", text).replace("_", " ")
    prose = _NOT_A_RULE.sub("", prose)
    return bool(_OBLIGATION.search(prose))


def is_emphatic(rule: str) -> bool:
    """Whether a rule commands, unlike "the list never holds secrets", which may only describe."""
    prose = _CODE_SPAN.sub("`code`", rule)
    for sentence in _SENTENCE_BREAK.split(prose):
        # Deep inside a sentence as long as a paragraph, "must" is a detail of a reference.
        opening = sentence[:MAX_WHOLE_CHARACTERS]
        if binds(_DESCRIBES.sub("", opening)):
            return True
    return False


class Brevity(NamedTuple):
    """Which rules are worth repeating, and which sentences of one that is too long."""

    keeps: Callable[[str], bool]
    max_whole_characters: int


EVERY_RULE = Brevity(binds, MAX_WHOLE_CHARACTERS)


def binding_sentences(text: str, is_wanted: Callable[[str], bool]) -> str:
    """The wanted sentences and those that they depend on, or the whole text if none is wanted."""
    sentences = split_sentences(text)
    kept = set()
    for index, sentence in enumerate(sentences):
        if not is_wanted(sentence):
            continue
        kept.add(index)
        if index > 0 and _REFERS_BACK.match(sentence):
            kept.add(index - 1)
        if index + 1 < len(sentences) and _QUALIFIES.match(sentences[index + 1]):
            kept.add(index + 1)
    if not kept:
        return text
    excerpt = "".join(sentences[index] for index in sorted(kept)).strip()
    label = _BOLD_OPENING.match(text)
    if label and 0 not in kept:
        return f"{label[0]} ... {excerpt}"
    return excerpt


def split_sentences(text: str) -> list[str]:
    """A stop inside a code span ends no sentence, unless the span is never closed."""
    sentences = []
    sentence = ""
    for part in _SENTENCE_BREAK.split(text):
        sentence += part
        is_inside_code = sentence.count("`") % 2 == 1
        if not is_inside_code or len(sentence) > MAX_WHOLE_CHARACTERS:
            sentences.append(sentence)
            sentence = ""
    if sentence:
        sentences.append(sentence)
    return sentences


def advises(text: str) -> bool:
    return bool(_ADVICE.search(text))
