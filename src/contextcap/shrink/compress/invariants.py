"""What compression must never change, read from the two texts alone.

Nothing here knows how the text was rewritten: a faulty transform cannot vouch for itself.
"""

import re
from collections.abc import Collection, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from contextcap.markdown import comments, mentions
from contextcap.markdown.frontmatter import frontmatter_length
from contextcap.markdown.tree import parse_markdown
from contextcap.shrink.compress.tree import name_and_detail, parser_events
from contextcap.wording import shortened

_NEGATION = re.compile(
    r"(?<![a-z])(?:no|not|never|none|nor|neither|nothing|nobody|nowhere|cannot|without|unless"
    r"|[a-z]{2,6}n['’]t)(?![a-z])",
    re.IGNORECASE,
)
_OBLIGATION = re.compile(
    r"(?<![a-z])(?:must|should|shall|always|never|may|only|required?|mandatory|optional|forbidden"
    r"|avoid|prefer)(?![a-z])",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?\d++(?:[.,:]\d++)*+%?")
_WORD = re.compile(r"[A-Za-z]++|[^\W_]")
_WORD_OR_SIGN = re.compile(r"[A-Za-z]++|\S")
_PATH_LIKE = re.compile(r"[/\\_]|\A(?!(?i:e\.g|i\.e)\Z).*?\.\w|\A--?\w")
# Markdown reads these stars and underscores as emphasis, and an agent does not.
_GLOB_OR_DUNDER = re.compile(r"\*/|/\*|\*\.\w|__[^\W_]++__")
_CONTAINERS = ("List", "Item", "BlockQuote", "Table", "TableHead", "TableRow", "TableCell")
_INLINE = ("Emphasis", "Strong", "Link", "Image")
_BLOCK_EDGE = "<block>"

Facts = dict[str, list[Any]]


class Breach(NamedTuple):
    invariant: str
    before: object
    after: object

    def __str__(self) -> str:
        before, after = (
            "nothing" if side is None else shortened(repr(side), 80)
            for side in (self.before, self.after)
        )
        return f"{self.invariant}: {before} became {after}"


class Invariants:
    """`spare` holds the words, in lower case, and the signs that may come and go.

    It loosens only the last two checks: no list of spare words can excuse a lost `not`.
    """

    def __init__(self, original: str, spare: Collection[str] = ()) -> None:
        self._spare = spare
        self._expected = _facts(original, spare)

    def breaches(self, rewritten: str) -> list[Breach]:
        """The first difference under each invariant that does not hold."""
        found = []
        for name, actual in _facts(rewritten, self._spare).items():
            if actual != self._expected[name]:
                pairs = zip_longest(self._expected[name], actual)
                found.append(Breach(name, *next(pair for pair in pairs if pair[0] != pair[1])))
        return found


def _facts(text: str, spare: Collection[str]) -> Facts:
    parsed = _Parsed(text, spare)
    chunks = [chunk.strip("()[]:,;.!?\"'") for chunk in "".join(parsed.prose).split()]
    return {
        "frontmatter": [text[: frontmatter_length(text)]],
        "code": parsed.code,
        "HTML and comments": parsed.html,
        "links": parsed.links,
        "URLs": [chunk for chunk in chunks if "://" in chunk],
        "paths": [*filter(_PATH_LIKE.search, chunks), *_GLOB_OR_DUNDER.findall(text)],
        **_instructions_to_tools(text),
        "numbers": _NUMBER.findall(text),
        "negations": _NEGATION.findall(text),
        "words of obligation": _OBLIGATION.findall(text),
        "list nesting, order and table columns": parsed.layout,
        # The parser passes over link definitions and a row's surplus cells.
        "words": [word for word in _WORD.findall(text.lower()) if word not in spare],
    }


def _instructions_to_tools(text: str) -> Facts:
    if "@" not in text and "contextcap:" not in text:
        return {"imports": [], "contextcap comments": []}
    structure = parse_markdown(text)
    readings = (mentions.mentions_in_prose(structure), mentions.mentions_outside_backticks(text))
    covered = []
    for suppression in comments.suppressions(structure):
        reach = suppression.last_line - suppression.line
        covered.append((suppression.rules, suppression.first_line == 0 or reach > 0))
    return {
        "imports": [(n, m.written, m.stands_alone) for n, r in enumerate(readings) for m in r],
        "contextcap comments": covered,
    }


class _Parsed:
    def __init__(self, text: str, spare: Collection[str]) -> None:
        self.code: list[object] = []
        self.html: list[object] = []
        self.links: list[object] = []
        self.prose: list[str] = []
        self.layout: list[str] = [_BLOCK_EDGE]
        """Containers as tags, and between them every word and sign that is not spare."""
        self._spare = spare
        self._laid_out = 0
        self._in_code = False
        for event, _ in parser_events(text):
            self._read(*name_and_detail(event))

    def _read(self, kind: str, detail: Any) -> None:
        if kind in ("Start", "End"):
            self._read_tag(kind == "Start", *name_and_detail(detail))
        elif kind == "Text":
            (self.code if self._in_code else self.prose).append(detail)
        elif kind in ("Code", "Html", "InlineHtml"):
            (self.code if kind == "Code" else self.html).append((kind, detail))
            self.prose.append(" \ufffc ")
        elif kind == "Rule":
            self._mark(_BLOCK_EDGE)
        else:
            self.prose.append(" ")

    def _read_tag(self, opens: bool, tag: str, detail: Any) -> None:
        if tag in ("Link", "Image"):
            self.prose.append(" \ufffc ")
            if opens:
                self.links.append((tag, detail["dest_url"], detail["title"]))
        elif tag in _CONTAINERS:
            first_number = (
                f" from {detail}" if opens and tag == "List" and detail is not None else ""
            )
            self._mark(f"<{tag}{first_number}>" if opens else f"</{tag}>")
        elif tag == "CodeBlock":
            self._in_code = opens
            self.code.append(detail)
            self._mark("<code>")
        elif tag not in _INLINE:
            self._mark(_BLOCK_EDGE)

    def _mark(self, tag: str) -> None:
        """Any tag stands for a block's edge, as only a loose list has paragraphs in its items."""
        self.layout += self._new_words()
        self.prose.append(" ")
        if tag != _BLOCK_EDGE and self.layout[-1] == _BLOCK_EDGE:
            self.layout[-1] = tag
        elif tag != _BLOCK_EDGE or not self.layout[-1][1:].endswith(">"):
            self.layout.append(tag)

    def _new_words(self) -> Iterator[str]:
        text, self._laid_out = "".join(self.prose[self._laid_out :]), len(self.prose)
        return (word for word in _WORD_OR_SIGN.findall(text.lower()) if word not in self._spare)
