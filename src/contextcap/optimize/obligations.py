"""The words that make a sentence a rule."""

import re

_OBLIGATION = re.compile(
    r"""\b(?: must(?:n['’]t)? | shall | do\ not | don['’]t | should(?:\ not|n['’]t)
        | never | always | forbidden | prohibited | mandatory | not\ allowed
        | niemals | müssen | muss | jamais | toujours | doit | doivent | nunca | siempre | sempre
        | никогда | всегда | нельзя | должны? )\b(?!-)
    | 必须|必須|禁止|严禁|嚴禁|不得|不要|不允许|务必|切勿|始终|永远
    | 必ず|絶対に|てはいけ|てはなら|ないこと|なければな | 반드시|절대|금지""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_A_RULE = re.compile(
    r"(?i)\b(?:(?:if (?:you|we|it|they)|we(?: are|['’]re)) (?:do not|don['’]t|always|never)"
    r"|(?:do not|don['’]t) (?:hesitate|worry|need|have to))\b"
)
_IN_PASSING = re.compile(r"(?<=[a-z`),] )(?<!should )(?:never|always|do not|don['’]t)\b")
_ADVICE = re.compile(
    r"""^\W*+(?:prefer|use|keep|avoid|no|only|ensure|make\ sure|follow|favou?r|treat|let)\b
    | \bshould\b | 应该|应当|避免|优先|すること|べき""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_SPAN = re.compile(r"`[^`\n]*+`")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. )(?=[^a-z])|(?<=[。！？])")
_REFERS_BACK = re.compile(r"(?:It|Its|They|This|That|These|Those|So|Then|Otherwise|Either)\b")
_QUALIFIES = re.compile(r"(?:Except|Unless|But|However|Instead|The (?:one |only )?exception)")
_BOLD_OPENING = re.compile(r"\*\*[^*]{1,100}\*\*")
MAX_WHOLE_CHARACTERS = 600


def binds(text: str) -> bool:
    prose = _CODE_SPAN.sub("", text).replace("_", " ")
    return bool(_OBLIGATION.search(_NOT_A_RULE.sub("", prose)))


def is_emphatic(rule: str) -> bool:
    """Whether a rule commands, unlike "the list never holds secrets", which may only describe."""
    return binds(_IN_PASSING.sub("", rule))


def binding_sentences(text: str) -> str:
    sentences = [""]
    for part in _SENTENCE_BREAK.split(text):
        sentences[-1] += part
        if sentences[-1].count("`") % 2 == 0 or len(sentences[-1]) > MAX_WHOLE_CHARACTERS:
            sentences.append("")
    kept = {at for at, sentence in enumerate(sentences) if binds(sentence)}
    kept |= {at - 1 for at in kept if at and _REFERS_BACK.match(sentences[at])}
    kept |= {
        at + 1 for at in kept if at + 1 < len(sentences) and _QUALIFIES.match(sentences[at + 1])
    }
    label = _BOLD_OPENING.match(text)
    opening = f"{label[0]} ... " if label and 0 not in kept else ""
    return opening + "".join(sentences[at] for at in sorted(kept)).strip() if kept else text


def advises(text: str) -> bool:
    return bool(_ADVICE.search(text))
