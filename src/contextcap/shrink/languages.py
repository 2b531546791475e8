"""The few words of a pointer, in the language of the text around it."""

import re
from collections import Counter
from typing import NamedTuple


class Phrases(NamedTuple):
    """`{}` stands for the file."""

    reference: str
    rules: str
    this_file: str
    more: str
    """Ends a list of topics that is not complete."""
    comma: str = ", "
    colon: str = ": "
    stop: str = "."
    brackets: str = " ({})"


ENGLISH = Phrases(
    "Read {} when working in this area",
    "Read the rules in {} before working in this area",
    "this file",
    " and more",
)
# Below a heading such as "Before committing" or "Overview", which names no area.
ENGLISH_FIRST = ENGLISH._replace(reference="Read {} first", rules="Read the rules in {} first")
_WORDLESS = Phrases("→ {}", "⚠ → {}", "", ", …", stop="")
_CHINESE = Phrases(
    "涉及相关工作时，请阅读 {}", "开始相关工作前，必须先阅读 {} 中的规则", "此文件", "等",
    "、", "：", "。", "（{}）",
)  # fmt: skip
_JAPANESE = Phrases(
    "関連する作業では {} を参照してください", "関連する作業の前に {} のルールを必ず読んでください",
    "このファイル", "など", "、", "：", "。", "（{}）",
)  # fmt: skip
_KOREAN = Phrases(
    "관련 작업을 할 때 {} 문서를 읽으세요",
    "관련 작업 전에 {} 문서의 규칙을 먼저 읽으세요",
    "이",
    " 등",
)
_RUSSIAN = Phrases(
    "При работе в этой области прочитайте {}",
    "Перед работой в этой области прочитайте правила (см. {})",
    "этот файл",
    " и др",
)
_GERMAN = Phrases(
    "Lies {} bei Arbeiten in diesem Bereich",
    "Lies {} mit den Regeln, bevor du in diesem Bereich arbeitest",
    "diese Datei",
    " und mehr",
)
_FRENCH = Phrases(
    "Lire {} pour toute tâche dans ce domaine",
    "Lire les règles de {} avant toute tâche dans ce domaine",
    "ce fichier",
    ", etc",
    colon=" : ",
)
_SPANISH = Phrases(
    "Lee {} cuando trabajes en esta área",
    "Lee las reglas de {} antes de trabajar en esta área",
    "este archivo",
    " y más",
)
_PORTUGUESE = Phrases(
    "Leia {} ao trabalhar nesta área",
    "Leia {} e suas regras antes de trabalhar nesta área",
    "este arquivo",
    " e mais",
)
_COMMON_WORDS = {
    ENGLISH: "the and of to is are for with in on not that use when each",
    _GERMAN: "der die das und ist nicht mit für werden wird ein eine sind",
    _FRENCH: "le les des est et pour dans une pas sont avec du",
    _SPANISH: "el los las y es con del una para que por se",
    _PORTUGUESE: "os não são é com uma para que por se em da dos",
    _WORDLESS: "il di che per della sono het een van niet voor och att är yang dan untuk",
}
_CODE = re.compile(r"```.*?```|`[^`\n]*`|\]\([^)\n]*\)", re.DOTALL)
_SAMPLE_CHARACTERS = 3000
_MIN_COMMON_WORDS = 3
# Technical prose in any script is full of Latin names.
_SCRIPT_SHARE = 0.15
_ACCENT_SHARE = 0.03


def phrases_for(*texts: str) -> Phrases:
    """By the first text that shows its language. One with no phrases here gets signs."""
    for text in texts:
        if phrases := _recognised(_CODE.sub(" ", text[:_SAMPLE_CHARACTERS]).lower()):
            return phrases
    return ENGLISH


def _recognised(prose: str) -> Phrases | None:
    words = re.findall(r"[^\W\d_]+", prose)
    letters = "".join(words)
    if len(re.findall("[^\0-\u024f]", letters)) > _SCRIPT_SHARE * len(letters):
        return _by_script(letters)
    counts = Counter(words)
    scores = {}
    for phrases, common in _COMMON_WORDS.items():
        scores[phrases] = sum(counts[word] for word in common.split())
    best = max(scores, key=lambda phrases: scores[phrases])
    if scores[best] >= _MIN_COMMON_WORDS:
        return best
    if len(re.findall("[^a-z]", letters)) > max(_ACCENT_SHARE * len(letters), _MIN_COMMON_WORDS):
        return _WORDLESS
    return None


def _by_script(letters: str) -> Phrases:
    if re.search("[\u3040-\u30ff]", letters):
        return _JAPANESE
    if re.search("[\uac00-\ud7af]", letters):
        return _KOREAN
    if re.search("[\u4e00-\u9fff]", letters):
        return _CHINESE
    if re.search("[ыэ]", letters) and not re.search("[іїєў]", letters):
        return _RUSSIAN
    return _WORDLESS
