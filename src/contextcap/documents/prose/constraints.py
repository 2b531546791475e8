"""Finds the rules in a document: what an agent must, or must never, do."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from contextcap.documents.document import Document
from contextcap.documents.markdown.tree import Fence, Node
from contextcap.documents.patterns import lazy_pattern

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


_MARKERS = lazy_pattern(r"\A(?:[ \t>]++|(?:[-*+]|\d{1,9}[.)]|#{1,6})(?=[ \t]))*+")
_NO_LINES = range(0)
_MAX_LEAD_IN_CHARACTERS = 100
_MAX_CODE_LINES = 5


class Brevity(NamedTuple):
    """Which rules are worth repeating, and which sentences of one that is too long."""

    keeps: Callable[[str], bool]
    max_whole_characters: int


class Constraint(NamedTuple):
    """A paragraph, list item or table row, whole: half of one may not say what it forbids."""

    lines: range
    is_binding: bool
    """Whether it says must, never or the like, and does not merely advise."""
    lead_in: range = _NO_LINES
    """The lines that introduce its list, such as "When you edit a migration:"."""
    fence: range = _NO_LINES
    """Its last lines, if they are a short fenced example."""

    def text(self, line_at: Callable[[int], str], brevity: Brevity | None = None) -> str:
        """On one line."""
        lead_in = _joined(self.lead_in, line_at)
        own = self.own_text(line_at)
        if brevity and len(own) > brevity.max_whole_characters and not binds(lead_in):
            own = _binding_sentences(own, brevity.keeps)
        if not lead_in:
            return own
        return f"{_with_colon(lead_in)} {own}"

    def own_text(self, line_at: Callable[[int], str]) -> str:
        """Without the words that introduce its list."""
        return _joined(self.lines, line_at, self.fence)


def constraints(document: Document) -> list[Constraint]:
    """In the order of their lines."""
    return sorted(_RuleFinder(document).run(), key=lambda constraint: constraint.lines.start)


def binding_statements(document: Document) -> list[tuple[int, str]]:
    """Each sentence that commands, with the first line of its block. It is cached."""
    rows = document.derive("binding-statements", lambda: list(_binding_statements(document)))
    return [(line, text) for line, text in rows]


def binds(text: str) -> bool:
    """Whether a text says must, never or the like."""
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


EVERY_RULE = Brevity(binds, MAX_WHOLE_CHARACTERS)


def _binding_sentences(text: str, is_wanted: Callable[[str], bool]) -> str:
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


def advises(text: str) -> bool:
    """Whether a text opens with a verb such as "prefer", or says "should"."""
    return bool(_ADVICE.search(text))


def _binding_statements(document: Document) -> Iterator[tuple[int, str]]:
    for constraint in constraints(document):
        if not constraint.is_binding:
            continue
        own = constraint.own_text(document.line)
        commands = [sentence.strip() for sentence in split_sentences(own) if is_emphatic(sentence)]
        lead_in = _joined(constraint.lead_in, document.line)
        if not commands and binds(lead_in):
            commands = [f"{_with_colon(lead_in)} {own}"]
        for command in commands:
            yield constraint.lines.start, command


def _joined(lines: range, line_at: Callable[[int], str], fence: range = _NO_LINES) -> str:
    """Lines as one, without the marks of their blocks. Each fenced line becomes a code span."""
    parts = []
    for number in lines:
        line = line_at(number)
        text = _MARKERS.sub("", line, count=1).strip()
        if number in fence:
            # The last line is code, and no closing fence, where the block is never closed.
            is_mark = number == fence[0] or (number == fence[-1] and not line.strip(" \t>`~"))
            if line.strip() and not is_mark:
                parts.append(f"`{line.strip()}`")
        elif text.startswith("|"):
            parts.append(" ".join(text.strip("|").split()))
        elif text.strip("=-"):
            parts.append(text)
    return " ".join(parts)


def ends_in_colon(text: str) -> bool:
    return text.rstrip("*_ \t").endswith((":", "："))


def _with_colon(text: str) -> str:
    return text if ends_in_colon(text) else f"{text}:"


def _introduces(block: Node, text: str, is_binding: bool) -> bool:
    """Whether a block's text reads as the label of what follows it."""
    if ends_in_colon(text):
        return True
    if block.kind == "heading":
        return is_binding
    return text.startswith("**") and text.endswith("**")


def _is_short_code(block: Node) -> bool:
    return block.kind == "code" and len(block.lines) <= _MAX_CODE_LINES


class _LeadIn(NamedTuple):
    lines: range
    binds: bool
    """After "Never:", every item is a rule."""


_NO_LEAD_IN = _LeadIn(_NO_LINES, binds=False)


class _RuleFinder:
    """Walks the blocks, and carries each lead-in down to the items of its list."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._pending = [(document.tree.blocks, _NO_LEAD_IN)]

    def run(self) -> Iterator[Constraint]:
        while self._pending:  # Not recursive: lists and quotes can nest to any depth.
            siblings, lead_in = self._pending.pop()
            yield from self._in_blocks(siblings, lead_in)

    def _in_blocks(self, siblings: list[Node], outer: _LeadIn) -> Iterator[Constraint]:
        lead_in = outer
        for block, following in zip_longest(siblings, siblings[1:]):
            next_lead_in = _NO_LEAD_IN
            if block.kind in ("list", "quote"):
                self._pending.append((block.children, lead_in))
            elif block.kind in ("table", "html"):
                yield from self._line_by_line(block)
            elif block.kind == "item":
                yield from self._in_item(block, outer)
            elif block.kind in ("paragraph", "heading"):
                rule, next_lead_in = self._read_block(block, block.lines, following, _NO_LEAD_IN)
                if rule and block.kind == "paragraph":
                    yield from self._split(rule)
                elif rule:
                    yield rule
            lead_in = next_lead_in

    def _in_item(self, item: Node, lead_in: _LeadIn) -> Iterator[Constraint]:
        """Judges its opening text, and queues the blocks that it holds after that."""
        inner_blocks = item.children
        if inner_blocks and inner_blocks[0].kind == "paragraph":
            inner_blocks = inner_blocks[1:]
        lines = item.lines
        following = None
        if inner_blocks:
            following = inner_blocks[0]
            lines = range(item.first_line, following.first_line)
        rule, inner_lead_in = self._read_block(item, lines, following, lead_in)
        self._pending.append((inner_blocks, inner_lead_in))
        if rule:
            yield rule

    def _split(self, paragraph: Constraint) -> Iterator[Constraint]:
        """A very long paragraph is judged by its lines, where those end sentences."""
        fence = paragraph.fence
        if len(self._text(paragraph.lines, fence)) <= MAX_WHOLE_CHARACTERS:
            yield paragraph
            return
        start = paragraph.lines.start
        for line in paragraph.lines:
            ends_a_sentence = self._document.lines[line - 1].rstrip().endswith((".", "!", "。"))
            if (not ends_a_sentence or line in fence) and line != paragraph.lines[-1]:
                continue
            lines = range(start, line + 1)
            text = self._text(lines, fence)
            if binds(text) or advises(text):
                yield Constraint(lines, binds(text), fence=fence)
            start = line + 1

    def _text(self, lines: range, fence: range = _NO_LINES) -> str:
        return _joined(lines, self._document.line, fence)

    def _read_block(
        self, block: Node, lines: range, following: Node | None, lead_in: _LeadIn
    ) -> tuple[Constraint | None, _LeadIn]:
        """The block's rule, if it is one, and the lead-in that it gives a list below it."""
        text = self._text(lines)
        is_binding = lead_in.binds or binds(text)
        for_list = _NO_LEAD_IN
        fence = _NO_LINES
        if following and _introduces(block, text, is_binding):
            if following.kind == "list" and len(text) > _MAX_LEAD_IN_CHARACTERS:
                for_list = _LeadIn(_NO_LINES, is_binding)
            elif following.kind == "list":
                for_list = _LeadIn(lines, is_binding)
                if not lead_in.lines:  # The list's items repeat it, so it is no rule itself.
                    return None, for_list
            elif _is_short_code(following):
                lines = range(lines.start, following.last_line + 1)
                if isinstance(following, Fence):
                    fence = following.lines
        is_rule = is_binding or (block.kind != "heading" and advises(text))
        if not text or not is_rule:
            return None, for_list
        return Constraint(lines, is_binding, lead_in.lines, fence), for_list

    def _line_by_line(self, block: Node) -> Iterator[Constraint]:
        if self._document.lines[block.first_line - 1].lstrip().startswith("<!--"):
            return
        for line in block.lines:
            if binds(self._document.lines[line - 1]):
                yield Constraint(range(line, line + 1), is_binding=True)
