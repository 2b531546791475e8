"""Splits a document into one detail file for each section, and an index of them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.markdown.edit import SavedText
from contextcap.markdown.headings import heading_title
from contextcap.markdown.mentions import without_imports
from contextcap.markdown.tree import Block
from contextcap.repository import Repository, paths
from contextcap.shrink.constraints import constraints
from contextcap.shrink.file_names import Names, slug
from contextcap.shrink.links import Links
from contextcap.shrink.summaries import summary

_SPLIT_LEVELS = ("1", "2")
_ENTRY = re.compile(r"^\[[^\n]*\][ \t]*\n\|[^\n]* \(see: ([^\n]{1,999})\)[ \t]*$", re.MULTILINE)


class Destination(NamedTuple):
    folder: str
    shown_as: str
    """How the index spells `folder`."""
    index_path: str


class Detail(NamedTuple):
    heading: str
    path: str
    text: str
    """With the original's line endings."""


class Extraction(NamedTuple):
    index_text: str
    details: list[Detail]
    constraints_kept: int
    constraints_moved: int
    imports_moved: int


class _Section(NamedTuple):
    title: str
    path: str
    first_line: int
    body: list[Block]


def index_entry(title: str, covers: str, path: str, rules: Iterable[str] = ()) -> list[str]:
    heading = without_imports(title.replace("[", "(").replace("]", ")"))
    return [f"[{heading}]", f"|{covers} (see: {path})", *(f"|{rule}" for rule in rules)]


def extract(
    document: Document,
    saved: SavedText,
    repository: Repository,
    destination: Destination,
    *,
    keeps_constraints: bool,
) -> Extraction:
    standing = _standing_index(document)
    sections = _sections(document, destination, repository, standing)
    starts = [section.first_line for section in sections]
    links = Links(document, repository)

    def home_of(line: int) -> str:
        is_split_off = line >= standing.stop
        return (
            sections[bisect_right(starts, line) - 1].path
            if is_split_off
            else destination.index_path
        )

    rules = [r for r in constraints(document) if r.is_binding and r.lines.start not in standing]
    kept = rules if keeps_constraints else []
    rules_by_file: dict[str, list[str]] = {}
    for rule in kept:
        text = rule.text(lambda line: links.moved(line, destination.index_path, home_of))
        rules_by_file.setdefault(home_of(rule.lines.start), []).append(text)
    index = [links.moved(line, destination.index_path, home_of) for line in standing]
    while sections and index and not index[-1].strip():
        index.pop()
    details = []
    for section, end in zip(sections, [*starts[1:], len(document.lines) + 1], strict=False):
        covers = summary(document.structure, section.body) or "Heading only"
        shown = paths.join(destination.shown_as, paths.basename(section.path))
        index += index_entry(section.title, covers, shown, rules_by_file.get(section.path, ()))
        text = _detail(range(section.first_line, end), section.path, links, saved, home_of)
        details.append(Detail(section.title, section.path, text))
    kept_lines = {line for rule in kept for line in (*rule.lead_in, *rule.lines)}
    kept_lines.update(standing)
    if definitions := links.missing_definitions(kept_lines):
        index += ["", *(links.moved(line, destination.index_path, home_of) for line in definitions)]
    # The index stands in for the document, so a skill keeps its name and a rule its scope.
    frontmatter = document.text[: document.frontmatter.length].removesuffix("\n")
    if frontmatter and not standing:
        index.insert(0, frontmatter)
    return Extraction(
        "".join(f"{line}\n" for line in index),
        details,
        len(kept),
        len(rules) - len(kept),
        _imports_outside(document, repository, kept_lines),
    )


def _is_split_at(block: Block) -> bool:
    return block.kind == "heading" and block.detail in _SPLIT_LEVELS


def _standing_index(document: Document) -> range:
    """The lines above the first section, if an earlier run wrote them. They stay in the index."""
    if not _ENTRY.match(document.body.lstrip("\n")):
        return range(1, 1)
    starts = (block.first_line for block in document.structure.blocks if _is_split_at(block))
    return range(1, next(starts, len(document.lines) + 1))


def _sections(
    document: Document, destination: Destination, repository: Repository, standing: range
) -> list[_Section]:
    # Not even --force may replace the input, or a file that its index names.
    named = _ENTRY.findall(document.text) if standing else []
    own = [document.path, destination.index_path]
    names = Names(
        [*own, *(paths.join(destination.folder, paths.basename(path)) for path in named)],
        is_taken=lambda path: repository.resolve(path).path in own,
    )
    sections: list[_Section] = []

    def begin(title: str, name: str, line: int) -> None:
        path = names.unique(paths.join(destination.folder, name), ".md")
        sections.append(_Section(title, path, line if sections else standing.stop, []))

    for block in document.structure.blocks:
        if block.first_line in standing:
            continue
        if _is_split_at(block):
            title = heading_title(document.structure.source(block))
            begin(title or "Untitled", slug(title), block.first_line)
            continue
        if not sections:
            begin("Overview", "preamble", 1)
        sections[-1].body.append(block)
    if not (sections or standing) and document.text.strip():
        begin("Overview", "preamble", 1)
    return sections


def _detail(
    lines: range, path: str, links: Links, saved: SavedText, home_of: Callable[[int], str]
) -> str:
    text = "".join(links.moved(line, path, home_of) + saved.ending(line) for line in lines)
    if definitions := [links.moved(n, path, home_of) for n in links.missing_definitions(lines)]:
        gap = "\n" if saved.ending(lines[-1]) else "\n\n"
        text += saved.new_lines(gap + "\n".join(definitions) + "\n")
    return text


def _imports_outside(document: Document, repository: Repository, lines: set[int]) -> int:
    folder = paths.parent(document.path)
    targets = (
        paths.follow(folder, mention.written.partition("#")[0].replace("\\ ", " "))
        for mention in document.mentions
        if mention.line not in lines
    )
    return len({target for target in targets if target and repository.is_file(target)})
