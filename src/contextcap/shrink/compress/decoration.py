"""Bold, italics, horizontal rules and the pictures in front of headings."""

import re
from collections import Counter
from collections.abc import Iterator

from contextcap.markdown.edit import Edit
from contextcap.shrink.compress import phrases
from contextcap.shrink.compress.edits import Change, Draft
from contextcap.shrink.compress.headings import free_headings
from contextcap.shrink.compress.prose import HIDDEN, masked

# Ticks, crosses, warning signs and coloured dots say something, and are not among these.
ORNAMENTS = "🚀✨📦🔧🎯📝📚📋🛠🏗💡🧪🔍📁📂🎨📖📊🔄🌟⚙🎉🤖🧠💻🌐🔗📄🤝\ufe0f"

_LEADING_ORNAMENT = re.compile(f"([{ORNAMENTS}])\ufe0f? ++(?=\\w)")
_OPENS_AFTER = re.compile(r"[\s(|>-]|[^\x00-\x7f]|\Z")
_CLOSES_BEFORE = re.compile(r"[\s)|'-]|[.,;:!?](?![A-Za-z0-9*/])|[^\x00-\x7f]|\Z")
# `**/src/**` and `*.md or notes.*` are globs, `__init__` is a name, `**a**` names a letter,
# one word in italics is stressed or is a pattern, and `**@x.md**` imports for some agents only.
_NOT_DECORATION = re.compile(
    r"\A[*_]++(?:[./@#>=+-]|\d++[.)]|(?i:an?|the)[*_]++\Z)|/[*_]|\A(?:_|\*(?!\*))\S*+\Z"
)
# Emphasis may be all that shows one of these to be mentioned and not used.
_PHRASES = {*phrases.OPENERS, *phrases.FILLER, *phrases.ABBREVIATIONS}


def drop_emphasis(draft: Draft) -> Iterator[Change]:
    tree = draft.tree
    for leaf in tree.leaves():
        spans = [inline for inline in leaf.children if inline.kind in ("Strong", "Emphasis")]
        prose = masked(tree, leaf) if spans else ""
        outer_end = 0
        for span in spans:
            start, end = span.start - leaf.start, span.end - leaf.start
            is_nested, outer_end = start < outer_end, max(outer_end, end)
            if is_nested or HIDDEN in (prose[start], prose[end - 1]):
                continue
            source = tree.source(span)
            width = 2 if span.kind == "Strong" else 1
            if (
                _OPENS_AFTER.match(prose[start - 1 : start] if start else "")
                and _CLOSES_BEFORE.match(prose, end)
                and not _NOT_DECORATION.search(source)
                and source.strip("*_").lower() not in _PHRASES
                and not source.rpartition(" ")[2].startswith("@")
            ):
                yield [Edit(span.start, span.start + width), Edit(span.end - width, span.end)]


def drop_rules(draft: Draft) -> Iterator[Change]:
    tree = draft.tree
    blocks = tree.root.children
    for before, rule, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        if rule.kind != "Rule":
            continue
        end = tree.line_start(after.start) if after else len(tree.text)
        # Text right below a rule may be frontmatter in the wrong place.
        if after and end == rule.end and not tree.text.startswith("#", end):
            continue
        if before and before.kind == "List" and after and after.kind == "List":
            continue
        start = tree.line_start(rule.start)
        is_set_apart = not before or not after or tree.text[start - 2 : start] == "\n\n"
        yield [Edit(start, end, "" if is_set_apart else "\n")]


def drop_ornaments(draft: Draft) -> Iterator[Change]:
    """A picture that the text uses elsewhere may be a key to something, and stays."""
    text = draft.tree.text
    headings = (heading for heading in free_headings(draft.tree) if heading.children)
    found = [m for h in headings if (m := _LEADING_ORNAMENT.match(text, h.children[0].start))]
    uses = Counter(ornament[1] for ornament in found)
    unexplained = {picture for picture, number in uses.items() if text.count(picture) == number}
    return ([Edit(*ornament.span())] for ornament in found if ornament[1] in unexplained)
