"""The line that stays behind when text moves: it names the new file and says when to open it.

It quotes only headings and paths, and is worded in the language of its file.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from contextcap.documents import Document
from contextcap.documents.markdown.mentions import without_imports
from contextcap.documents.markdown.sections import heading_title, plain_text
from contextcap.documents.markdown.tree import Node, Tree
from contextcap.documents.prose.constraints import binds

_MAX_LIST_CHARACTERS = 160
_MAX_HEADINGS_CHARACTERS = 400
_MAX_TOPIC_CHARACTERS = 60
_MAX_LABEL_WORDS = 6
_BOLD_LABEL = re.compile(
    r"\*\*(?=\S)([^*\n]{2,200})\*\*(?P<after>[:：]| \(|[ \t]*$)?", re.MULTILINE
)
_LONG_TEXT_CHARACTERS = 2400
_LABEL_OF_ENTRY = re.compile(r"[-*+\d. ]*?\*\*([^*\n.]{2,40})\.?\*\*")
_NUMBERING = re.compile(
    r"""^(?: (?:\d+(?:\.\d+)*|[IVX]+)[.):]\s+ | \d+(?:\.\d+)+\s+
    | (?i:step|phase)\ \d+(?:[.):]|\ [-–—])\s+ | [一二三四五六七八九十]+、\s*)""",
    re.VERBOSE,
)
_ASIDE = re.compile(r" \([^)]*\)+|（[^）]*）| [-–—] .*")
_LEADING_MARKS = re.compile(r"^[^\w`(.$/@\"'“]+")
# Chinese and Japanese put spaces only around Latin text.
_SPACE_IN_CJK = re.compile("(?<=[\u3000-\u9fff）]) (?=[\u3000-\u9fff])")
_SAYS_WHEN = re.compile(r"(?i)(?:when(?! to )|before|after|if) ")
_GERUND = re.compile(r"[a-z]{3,}ing \w")
_SAYS_NOTHING = re.compile(
    r"(?i)(?:important|critical|notes?|warning|examples?|tips?|why|how|good|bad|correct|wrong"
    r"|incorrect|do|do not|usage|overview|summary|quick reference|format|patterns|注意|示例|例)"
)
# These words tell what kind of text follows a title, and not what it is about.
_NO_SUBJECT = re.compile(
    r"""(?ix) \b(?: key | core | main | common | important | additional | current | available
    | high-level | quick | essential | general | project | repo(?:sitory)? | codebase | development
    | cod(?:e|ing) | overview | notes | details | deep\ dive | highlights | essentials | reference
    | context | guidelines | guide | rules | standards | conventions | practices | examples? | tips
    | process | resources | information | patterns | style | workflows? | tasks | recipes
    | practical | considerations | references | for | understanding | the | universal | specific
    | what\ to\ avoid )\b"""
)
_ABOUT_ALL_CODE = re.compile(
    r"(?i)\b(?:cod(?:e|ing)|development) (?:rules|guidelines|standards|conventions|formatting)"
    r"|^(?!markdown|doc|writing|commit|prose).*\bstyle(?: guide\w*| rules| (?:and|&) \w+)?$"
)
# No task "involves key files". A title of one of these kinds gets the occasion in its place.
_TO_FIND_CODE = "to find where code lives"
_OCCASIONS = {
    _TO_FIND_CODE: r"(?:\w+ )?(?:structure|layout)|navigation"
    r"|(?:files|directories|modules|classes|packages)(?: \W.*| map)?",
    "before you add a component or change how the parts work together": (
        r"(?:system )?architecture(?::.*| (?:and|&) \w+)?|design(?: decisions)?|concepts"
        r"|components|data flow|implementation"
    ),
    "before writing or changing tests": r"(?:writing )?test(?:s|ing)(?: strategy)?",
    "before you prepare a release": r"releas(?:es?|ing)(?: procedure)?|publishing",
    "when something fails or behaves oddly": (
        r"troubleshooting|debugging|(?:known )?issues(?: (?:and|&) solutions)?|gotchas|pitfalls"
    ),
    "before adding or upgrading a dependency": (
        r"dependencies|technologies|(?:\w+ used )?libraries|(?:tech\w* )?stack"
    ),
    "before you look up, add or change a setting": (
        r"(?:environment )?configuration(?: & environment)?|environment (?:variables|files)"
    ),
    "before changing CI, or when it fails": (r"ci(?:/cd)?(?: pipeline)?|github(?: actions)?"),
    "before writing or changing documentation": r"documentation",
    "before you open a pull request": r"(?:submitting )?(?:pr|pull request)s?(?: \w+ template)?",
    "before writing a commit message": r"(?:git )?commits?(?: messages?)?",
}


class Phrases(NamedTuple):
    """The words of a pointer in one language."""

    subject: str
    """Says when, with `{}` for what the text is about."""
    folder: str
    """Says when, with `{}` for a folder. `subject` follows it."""
    read: str
    obey: str
    """For a text with rules."""
    this_file: str
    reference: str
    """The heading of a pointer to several small sections."""
    comma: str = ", "
    brackets: str = " ({})"


_ENGLISH = Phrases(
    "when a task involves {}, ", "before changing anything under {}, or ",
    "read {}.", "read and follow {}.", "this file", "Reference",
)  # fmt: skip
_WORDLESS = Phrases("{} ", "{}, ", "→ {}", "⚠ → {}", "", "…")
_CHINESE = Phrases(
    "任务涉及 {} 时，", "修改 {} 下的内容前，或", "请先阅读 {}。", "请先阅读并遵守 {}。",
    "此文件", "参考资料", "、", "（{}）",
)  # fmt: skip
_TRADITIONAL_CHINESE = Phrases(
    "任務涉及 {} 時，", "修改 {} 下的內容前，或", "請先閱讀 {}。", "請先閱讀並遵守 {}。",
    "此檔案", "參考資料", "、", "（{}）",
)  # fmt: skip
_JAPANESE = Phrases(
    "「{}」に関わる作業では、", "{} 以下の変更や、", "先に {} を読んでください。",
    "先に {} を読み、それに従ってください。", "このファイル",
    "リファレンス", "、", "（{}）",
)  # fmt: skip
_KOREAN = Phrases(
    "{} 관련 작업을 할 때는 ", "{} 아래를 변경하거나 ", "먼저 {} 문서를 읽으세요.",
    "먼저 {} 문서를 읽고 따르세요.", "이", "참고 자료",
)  # fmt: skip
_RUSSIAN = Phrases(
    "если задача касается темы «{}», ", "перед изменениями в {} или ", "прочитайте {}.",
    "прочитайте и соблюдайте {}.", "этот файл", "Справка",
)  # fmt: skip
_GERMAN = Phrases(
    "bei Aufgaben zum Thema {} ", "vor Änderungen unter {} oder ", "zuerst {} lesen.",
    "zuerst {} lesen und befolgen.", "diese Datei", "Referenz",
)  # fmt: skip
_FRENCH = Phrases(
    "pour une tâche qui concerne « {} », ", "avant de modifier {}, ou ", "lire {}.",
    "lire et suivre {}.", "ce fichier", "Référence",
)  # fmt: skip
_SPANISH = Phrases(
    "si la tarea trata de {}, ", "antes de cambiar algo en {}, o ", "lee {}.",
    "lee y sigue {}.", "este archivo", "Referencia",
)  # fmt: skip
_PORTUGUESE = Phrases(
    "se a tarefa envolver {}, ", "antes de alterar algo em {}, ou ", "leia {}.",
    "leia e siga {}.", "este arquivo", "Referência",
)  # fmt: skip
_COMMON_WORDS = {
    _ENGLISH: "the and of to is are for with in on not that use when each",
    _GERMAN: "der die das und ist nicht mit für werden wird ein eine sind",
    _FRENCH: "le les des est et pour dans une pas sont avec du",
    _SPANISH: "el los las y es con del una para que por se",
    _PORTUGUESE: "os não são é com uma para que por se em da dos",
    _WORDLESS: "il di che per della sono het een van niet voor och att är yang dan untuk",
}
_CODE_SPAN_OR_DESTINATION = re.compile(r"`[^`\n]*`|\]\([^)\n]*\)")
_MIN_COMMON_WORDS = 3
_WORDS_PER_COMMON_WORD = 20
# Technical prose in any script is full of Latin names.
_SCRIPT_SHARE = 0.15
_ACCENT_SHARE = 0.03


class Pointer(NamedTuple):
    title: str
    topics: tuple[str, ...]
    has_rules: bool
    phrases: Phrases
    folders: tuple[str, ...] = ()
    """Those that the text is about."""
    is_complete: bool = False
    """Whether the topics are all that left, so that none may be cut from the list."""
    subjects: tuple[str, ...] = ()
    """The title, or the titles of several sections, as they read inside a sentence."""
    is_map: bool = False
    """Whether the text tells where things are."""

    def sentence(self, target: str) -> str:
        return self._about(as_link(target))

    def below_heading(self, target: str) -> str:
        phrases = self.phrases
        order = phrases.obey if self.has_rules else phrases.read
        # One subheading would pass for the subject of the whole.
        topics = self.listed_topics if self.topics[1:] else ""
        when = self._when()
        if topics and phrases is _ENGLISH and " involves " in when:
            # An agent that does not see its task in the title may see it in a topic.
            when, order = f"{when.removesuffix(', ')} ({topics}), ", order.format(as_link(target))
        elif topics and phrases is _ENGLISH:
            order = f"{order.format(as_link(target))} It covers: {topics.removesuffix('.')}."
        else:
            order = order.format(as_link(target) + (topics and phrases.brackets.format(topics)))
        sentence = when + order
        return _SPACE_IN_CJK.sub("", sentence[0].upper() + sentence[1:])

    @property
    def says_when(self) -> bool:
        """Not so for "Additional resources", with no subheadings or paths to tell more."""
        title = self.title
        return bool(self.subjects[1:] or self.folders or _subject(title) or _occasion(title))

    def _when(self) -> str:
        phrases, subjects = self.phrases, self.subjects
        if not subjects:
            return ""
        subject, place = self._any_of(subjects), self._before_changing()
        if phrases is not _ENGLISH:
            return place + phrases.subject.format(subject)
        if _SAYS_WHEN.match(subject) and not subjects[1:]:
            return f"{subject}, "
        occasion = None if subjects[1:] else _occasion(subject.strip('"'))
        if self.is_map:
            where = f" under {self._listed_folders()}" if self.folders else ""
            place = f"{_TO_FIND_CODE}{where}, or "
        if occasion and occasion.startswith("before ") and not self.is_map:
            place = ""  # The occasion says when already, and more exactly.
        if occasion == _TO_FIND_CODE and place:
            return place.removesuffix("or ")
        return place + (f"{occasion}, " if occasion else phrases.subject.format(subject))

    def _before_changing(self) -> str:
        if not self.folders or self.is_map:
            return ""
        return self.phrases.folder.format(self._listed_folders())

    def _listed_folders(self) -> str:
        return self._any_of([f"`{folder}/`" for folder in self.folders])

    def _any_of(self, names: Sequence[str]) -> str:
        if self.phrases is _ENGLISH and names[1:]:
            return f"{', '.join(names[:-1])} or {names[-1]}"
        return self.phrases.comma.join(names)

    def in_index(self, target: str) -> str:
        return f"{self.as_description().rstrip('.。 ')} (see: {target})"

    def as_description(self) -> str:
        """With "this file" in place of a link."""
        return self._about(self.phrases.this_file)

    @property
    def listed_topics(self) -> str:
        """As many whole topics as fit."""
        if self.is_complete:
            return self.phrases.comma.join(self.topics)
        shown = []
        room = _MAX_LIST_CHARACTERS
        for one in self.topics:
            if len(one) <= min(room, _MAX_TOPIC_CHARACTERS):
                shown.append(one)
                room -= len(one) + len(self.phrases.comma)
        if shown and len(shown) < len(self.topics):
            shown.append("…")
        return self.phrases.comma.join(shown)

    def _about(self, file: str) -> str:
        phrases = self.phrases
        subject = self.title
        if self.listed_topics:
            subject += phrases.brackets.format(self.listed_topics)
        if not self.title or says_nothing(subject):  # Such as an overview, which any task needs.
            when = ""
        elif phrases is _ENGLISH and _SAYS_WHEN.match(subject):
            when = f"{subject}, "
        else:
            when = self._before_changing() + phrases.subject.format(subject)
        order = phrases.obey if self.has_rules else phrases.read
        sentence = when + order.format(file)
        return _SPACE_IN_CJK.sub("", sentence[0].upper() + sentence[1:])


def pointer_to(
    document: Document, title: str, blocks: Sequence[Node], *, has_rules: bool, phrases: Phrases
) -> Pointer:
    """`blocks` are those below the heading."""
    topics = tuple(one for one in _topics(document.tree, blocks) if one != topic(title))
    return Pointer(topic(title), topics, has_rules, phrases)


def pointer_with_headings(
    document: Document, title: str, blocks: Sequence[Node], *, has_rules: bool, phrases: Phrases
) -> Pointer:
    """It lists every heading of the top level or none: an agent takes a list for the whole."""
    titles = [heading_title(document.tree.source(heading)) for heading in _main_headings(blocks)]
    titles = titles or _labels(document.tree, blocks)
    names: tuple[str, ...] = ()
    for shorten in (label, topic):
        listing = tuple(dict.fromkeys(filter(None, map(shorten, titles))))
        if not names and len(phrases.comma.join(listing)) <= _MAX_HEADINGS_CHARACTERS:
            names = listing
    pointer = Pointer(topic(title), names, has_rules, phrases, is_complete=True)
    parts = tuple(in_a_sentence(name, document, phrases) for name in names)
    # "Adding a route" and "Debugging a job" say when better than "Common workflows" does.
    are_better = not (_subject(title) or _occasion(title)) or all(map(_GERUND.match, parts))
    if parts[1:] and are_better and not any(map(_SAYS_WHEN.match, parts)):
        return pointer._replace(subjects=parts, topics=())
    return pointer._replace(subjects=(in_a_sentence(title, document, phrases),))


def _subject(title: str) -> str:
    """ "Logging" for "Key logging guidelines", and nothing for "Important notes"."""
    words = _NO_SUBJECT.sub("", topic(title)).split()
    return re.sub(r"^(?:and|&|-)(?: |$)| (?:and|&)$", "", " ".join(words))


def _occasion(title: str) -> str | None:
    if is_about_all_code(title):
        return "before writing or changing code"
    subject = _subject(title).lower()
    return next((when for when, kind in _OCCASIONS.items() if re.fullmatch(kind, subject)), None)


def _labels(tree: Tree, blocks: Sequence[Node]) -> list[str]:
    """In a long text without headings, the bold words that open most of its entries."""
    if not blocks or blocks[-1].end - blocks[0].start < _LONG_TEXT_CHARACTERS:
        return []
    entries = [entry for block in blocks for entry in (block.children or [block])]
    texts = [tree.source(entry) for entry in entries if entry.kind in ("paragraph", "item")]
    labels = [found[1] for found in map(_LABEL_OF_ENTRY.match, texts) if found]
    return labels if 2 * len(labels) > len(texts) else []


def in_a_sentence(title: str, document: Document, phrases: Phrases) -> str:
    """ "Plan System (Lite)" reads "plan system". A name that the text capitalises stays so."""
    name = topic(title)
    if phrases is not _ENGLISH:
        return name
    words = name.split()
    if not words or len(words) > _MAX_LABEL_WORDS or re.search(r"[:,.?!](?: |$)", name):
        return name if _SAYS_WHEN.match(name) else f'"{name}"'
    lines = [line for line in document.lines if not line.startswith(("#", "|"))]
    prose = "\n".join(lines)
    spelled: list[str] = []
    for at, word in enumerate(words):
        is_in_a_name = at and spelled[-1].istitle() and f"{spelled[-1]} {word}" in prose
        spelled.append(word if is_in_a_name or _is_name(word, prose) else word.lower())
    return " ".join(spelled)


def _is_name(word: str, prose: str) -> bool:
    if not re.fullmatch(r"[A-Z][a-z]+(?:-[A-Za-z][a-z]*)*", word):
        return True
    # The pattern opens with the word, which makes the search several times as quick.
    starts = (found.start() for found in re.finditer(rf" {word}\b(?! [A-Z])", prose))
    is_capitalised = any(re.search(r" [a-z]+,?$", prose[max(at - 20, 0) : at]) for at in starts)
    return is_capitalised and not re.search(rf" {word.lower()}\b(?![/.-]\w)", prose)


def as_link(target: str) -> str:
    if target.startswith("`"):
        return target
    return f"[{unquote(target).rpartition('/')[2]}]({target})"


def phrases_for(document: Document) -> Phrases:
    """In the language of most of its prose. One that we have no words for gets symbols."""
    tree = document.tree
    prose = tree.without_code(tree.body_start, len(tree.text))
    prose = _CODE_SPAN_OR_DESTINATION.sub(" ", prose)
    letters = "".join(re.findall(r"[^\W\d_]", prose.lower()))
    if len(re.findall("[^\0-\u024f]", letters)) > _SCRIPT_SHARE * len(letters):
        return _by_script(letters)
    # Only whole words in their usual case count: ES5 and `y-axis` are not Spanish.
    counts = Counter(word.lower() for word in prose.split() if not word.isupper())
    scores = {}
    for phrases, common in _COMMON_WORDS.items():
        found = [counts[word] for word in common.split() if word in counts]
        # Turkish has "da" and "de" too, and none of the other common words of Portuguese.
        is_varied = len(found) >= min(len(counts) / _WORDS_PER_COMMON_WORD, len(common.split()) / 3)
        scores[phrases] = sum(found) if is_varied else 0
    best = max(scores, key=lambda phrases: scores[phrases])
    if scores[best] >= _MIN_COMMON_WORDS:
        return best
    accents = len(re.findall("[^a-z]", letters))
    return _WORDLESS if accents > max(_ACCENT_SHARE * len(letters), 3) else _ENGLISH


def says_nothing(title: str) -> bool:
    """Whether a title such as "Examples" could stand above any subject."""
    return bool(_SAYS_NOTHING.fullmatch(topic(title)))


def is_about_all_code(title: str) -> bool:
    """As "Kotlin style" and "Coding rules" are. No pointer to such a text spares many tasks."""
    return bool(_ABOUT_ALL_CODE.search(topic(title)))


def is_numbered(title: str) -> bool:
    return bool(_NUMBERING.match(_LEADING_MARKS.sub("", title)))


def label(title: str) -> str:
    """Plain text that cannot import a file, open a block, or break a link or an index line."""
    text = _NUMBERING.sub("", _LEADING_MARKS.sub("", title)).rstrip(":： ")
    text = text.translate(str.maketrans("|[]", "/()"))
    return without_imports(text)


def bold_label(tree: Tree, block: Node) -> str:
    """The bold words that open a paragraph, which authors use as a minor heading."""
    if block.kind != "paragraph":
        return ""
    found = _BOLD_LABEL.match(tree.source(block))
    if found is None or (found["after"] is None and not found[1].endswith((":", "："))):
        return ""
    return plain_text(f"**{found[1].strip()}**").rstrip(":： ")


def name_of(tree: Tree, block: Node) -> str:
    """What other text would call a heading or a bold label. Empty for any other block."""
    if block.kind == "heading":
        return topic(heading_title(tree.source(block)))
    return topic(bold_label(tree, block))


def _main_headings(blocks: Sequence[Node]) -> list[Node]:
    """Those of the top level, or all if that has only one."""
    headings = [block for block in blocks if block.kind == "heading"]
    top = min((block.detail for block in headings), default="")
    at_top = [block for block in headings if block.detail == top]
    return at_top if len(at_top) > 1 else headings


def _topics(tree: Tree, blocks: Sequence[Node]) -> list[str]:
    headings = _main_headings(blocks)
    names = [name_of(tree, block) for block in headings or blocks]
    telling = []
    for name in filter(None, names):
        is_sentence = binds(name) or name.endswith((".", "。", "!", " when", " if"))
        if len(name.split()) <= _MAX_LABEL_WORDS and not (is_sentence or says_nothing(name)):
            telling.append(name)
    # One label among plain paragraphs would pass for the subject of them all.
    if not headings and len(telling) < 2:
        return []
    return list(dict.fromkeys(telling))


@cache
def topic(title: str) -> str:
    """A title without its number and its aside."""
    brief = _ASIDE.sub("", _NUMBERING.sub("", title))
    if brief.count("`") % 2 or not label(brief):
        brief = title
    return label(brief)


def _by_script(letters: str) -> Phrases:
    if re.search("[\u3040-\u30ff]", letters):
        return _JAPANESE
    if re.search("[\uac00-\ud7af]", letters):
        return _KOREAN
    if re.search("[\u4e00-\u9fff]", letters):
        traditional = len(re.findall("[這個為與說時應檔]", letters))
        is_traditional = traditional > len(re.findall("[这个为与说时应档]", letters))
        return _TRADITIONAL_CHINESE if is_traditional else _CHINESE
    if re.search("[ыэ]", letters) and not re.search("[іїєў]", letters):
        return _RUSSIAN
    return _WORDLESS
