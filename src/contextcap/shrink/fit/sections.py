"""The sections of a file at every level, and the words by which one refers to another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextcap.documents.markdown.tree import Node
from contextcap.shrink.fit.limits import Size
from contextcap.shrink.fit.sources import Source, is_main_file, titles
from contextcap.shrink.pointers import name_of

_MAX_PREFACE_TOKENS = 400
_POINTS = re.compile(r"(?i)\b(?:see|above|below|section|under)\b|参见|详见|参照|上記|下記|後述")
_NAME = re.compile(
    r"""(?: (?P<marked>(?:\*\*?|["“「『]) (?P<inner>[^\s*"“”「」『』][^*"“”「」『』\n]{1,80})
          (?:\*\*?|["”」』]))
      | (?:\(|\b[Ss]ee\ |\b[Tt]he\ |\bper\ |\bin\ )
        (?P<bare>[A-Z][\w-]*(?:\ [\w&-]+){0,5}?)
        (?=,?\ (?:section|above|below|near|for)\b | \) | \.(?!\S))
      | \b[Tt]he\ (?P<loose>(?!example|command|section)[a-z]{6,})(?=\ (?:above|below)\b)
    ) (?P<noun>\ section)? (?P<direction>,?\ (?:above|below)\b)?""",
    re.VERBOSE,
)
_LABEL_OF_ITEM = re.compile(r"[\s\d.+*-]+\*\*([^*:`]+)[*:]")
_SEE = re.compile(r"(?i)(?:\bsee(?: also)?(?: the)?|参见|详见)\s*$")
_UNCLEAR = re.compile(r"(?:\(see|\bsection|\bguide) (above|below)\b")
_BACKWARDS = re.compile(r"(?i)\babove\b|\bprevious section|上記|上述|前述")
_FORWARDS = re.compile(r"(?i)\bbelow\b|\bnext section|下記|後述")


class Section(NamedTuple):
    title: str
    level: int
    lines: range
    """From its heading to its last text. A horizontal rule after that is not part of it."""
    heading: range
    opening: range
    """Its heading and the text above its first subsection."""
    opening_tokens: int
    blocks: list[Node]
    """Those below the heading, subsections included."""
    size: Size
    children: list["Section"]
    parent: range
    """The opening of the section around it. Empty at the top level."""
    outer_titles: tuple[str, ...]
    is_preface: bool = False
    """Whether it says what the whole file, or the project, is for."""

    @property
    def has_text(self) -> bool:
        """Whether anything stands above its first subsection."""
        return len(self.opening) > len(self.heading)

    def with_subsections(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.with_subsections()


class Tie(NamedTuple):
    """Words such as "see *Logging* below", which hold only while two lines share a file."""

    line: int
    target: int
    words: re.Match[str] | None
    """In the line, if they name a heading or a bold label. A bare "above" has none."""


def outline(source: Source) -> list[Section]:
    """In the order of the text, each before its subsections."""
    if not source.is_prose:
        return []
    headings = titles(source.document)
    _, groups = _split(_without_footer(source.document.tree.blocks))
    prefaces = []
    if groups and groups[0][0].detail == "1":
        opening, below_title = _split(groups[0][1:], below=groups[0][0])
        groups = below_title + groups[1:]
        if len(opening) > 1:
            prefaces.append(_section(source, headings, opening, range(0), ()))
    top = [_section(source, headings, group, range(0), ()) for group in groups]
    # Authors open with what matters most, and a file that lacks it reads as beheaded.
    room = _MAX_PREFACE_TOKENS if is_main_file(source.path) else 0
    while top[2:] and top[0].size.tokens <= room:
        room -= top[0].size.tokens
        prefaces.append(top.pop(0))
    top = [one._replace(is_preface=True) for one in prefaces] + top
    return [one for section in top for one in section.with_subsections()]


def ties(source: Source) -> list[Tie]:
    tree = source.document.tree
    places: dict[str, list[int]] = {}
    for block in tree.blocks:
        # "Timing tests: polling" is called "Timing tests".
        whole = name_of(tree, block)
        for name in {whole, whole.partition(":")[0]}:
            places.setdefault(name, []).append(block.first_line)
    for item in tree.of_kind("item"):
        if label := _LABEL_OF_ITEM.match(source.line(item.first_line)):
            places.setdefault(label[1], [item.first_line])
    headings = list(titles(source.document).items())
    in_code = {line for block in tree.of_kind("code") for line in block.lines}
    found = []
    blocks = tree.blocks
    for at, block in enumerate(blocks):
        if block.kind == "heading" or not _POINTS.search(tree.source(block)):
            continue
        named = []
        for line in sorted(set(block.lines) - in_code):
            for words in _NAME.finditer(source.line(line)):
                targets = places.get(words["inner"] or words["bare"], [])
                if noun := words["loose"]:  # "The checklist above" is "Summary Checklist".
                    targets = [at for at, title in headings if title.casefold().endswith(noun)]
                if len(targets) == 1 and targets[0] != line and _refers(words):
                    named.append(Tie(line, targets[0], words))
        found += named
        text = tree.source(block)
        if not named and (unclear := _UNCLEAR.search(text)):
            # Whatever is meant lies towards that end of the file.
            end = blocks[0].first_line if unclear[1] == "above" else blocks[-1].last_line
            found.append(Tie(block.first_line, end, None))
        if named or block.kind != "paragraph":
            continue
        if at > 1 and blocks[at - 1].kind == "heading" and _BACKWARDS.search(text):
            found.append(Tie(block.first_line, blocks[at - 2].last_line, None))
        if blocks[at + 2 :] and blocks[at + 1].kind == "heading" and _FORWARDS.search(text):
            found.append(Tie(block.first_line, blocks[at + 2].first_line, None))
    return found


def _refers(words: re.Match[str]) -> bool:
    """Bold or quoted words may only be a label, unless the words right beside them point."""
    before, after = words.string[: words.start()], words.string[words.end() :]
    if before.count("[") > before.count("]") or before.count("`") % 2:  # In a link, or in code.
        return False
    says_see = _SEE.search(before) or words[0].lower().startswith("see ")
    is_pointed_at = says_see or after.startswith("を参照")
    return bool(words["noun"] or words["direction"] or is_pointed_at)


def _section(
    source: Source,
    headings: dict[int, str],
    blocks: list[Node],
    parent: range,
    outer_titles: tuple[str, ...],
) -> Section:
    # A comment at the end is about the next heading.
    last_line = source.line(blocks[-1].first_line)
    if last_line.startswith("<!--") and last_line.endswith("-->"):
        blocks = blocks[:-1]
    blocks = _without_final_rule(blocks)
    heading, lines = blocks[0], _lines(blocks)
    title = headings[heading.first_line]
    own, groups = _split(blocks[1:], below=heading)
    opening = _lines(own)
    children = [_section(source, headings, one, opening, (*outer_titles, title)) for one in groups]
    opening_tokens = source.size(opening).tokens
    tokens = opening_tokens + sum(child.size.tokens for child in children)
    return Section(
        title=title,
        level=int(heading.detail),
        lines=lines,
        heading=heading.lines,
        opening=opening,
        opening_tokens=opening_tokens,
        blocks=blocks[1:],
        size=Size(tokens, len(lines), len(source.text(lines).encode()) + 1),
        children=children,
        parent=parent,
        outer_titles=outer_titles,
    )


def _split(blocks: list[Node], below: Node | None = None) -> tuple[list[Node], list[list[Node]]]:
    """The heading `below` with the text that opens it, and the blocks of each subsection."""
    opening = [below] if below else []
    groups: list[list[Node]] = []
    for block in blocks:
        if block.kind == "heading" and (not groups or block.detail <= groups[-1][0].detail):
            groups.append([block])
        elif groups:
            groups[-1].append(block)
        else:
            opening.append(block)
    return _without_final_rule(opening), groups


def _without_footer(blocks: list[Node]) -> list[Node]:
    """What follows a horizontal rule in the last section is about the whole file."""
    for at in reversed(range(len(blocks))):
        if blocks[at].kind == "heading":
            break
        if blocks[at].kind == "rule":
            return blocks[:at]
    return blocks


def _without_final_rule(blocks: list[Node]) -> list[Node]:
    if blocks and blocks[-1].kind == "rule":
        return blocks[:-1]
    return blocks


def _lines(blocks: list[Node]) -> range:
    return range(blocks[0].first_line, blocks[-1].last_line + 1)
