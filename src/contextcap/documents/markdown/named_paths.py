"""Finds what is written like a path: in a link, backticks, a code block or a tree, or bare."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from contextcap.documents import Document
from contextcap.documents.markdown.regions import PLAIN_BLOCK, PROSE, SHELL, UNREAD, Regions
from contextcap.documents.markdown.tree import Tree
from contextcap.documents.patterns import lazy_pattern

LINK, CODE, BARE, DRAWN = "link", "code", "bare", "drawn"

EXTENSION = lazy_pattern(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")

_OWN_FOLDER = r"(?:\$\{?\w*(?:SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR|REPO_ROOT)\}?\"?|\{baseDir\})/"
# It takes in the marks of URLs, variables and home folders, so that no tail of one is a match.
_WORD = lazy_pattern(
    rf"{_OWN_FOLDER}(?P<rest>[\w.@+/-]++)|(?<![\w.@~$%+/\\-])"
    r"(?:[a-z]++://[^\s`)]++|(?P<word>[\w@~$%+\\-]*+[./][\w.@~$%+/\\-]*+))"
)
_SLASH = lazy_pattern(r"/[^ ]*+")
_SLASH_OR_DOT = lazy_pattern(r"[/.](?:(?<=/)|[A-Za-z])[^ ]*+")
# `Makefile`, `docs/User Guide.md` and `app/[id]/page.tsx` are no plain words with a dot.
_UNUSUAL_NAME = lazy_pattern(
    r"[\w.@-]++/[\w.@/)\]+-]*+[ (\[$][\w.@/ ()\[\]$+-]*+|[A-Z][a-z]+file|[A-Z]{6,}"
)
_AFTER_PATH_IN_LINK = lazy_pattern(r"[#?]|:\d")
_NO_NAMES = frozenset(("", ".", ".."))
_NO_PLAIN_PATH = lazy_pattern(r"[\\%]|//")
_NOT_RELATIVE = lazy_pattern(r"[A-Za-z][\w+.-]*:|//|~")
# Chinese, Japanese and Korean put no space between a path and the words around it.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORDS_BEFORE = lazy_pattern(rf"[{_UNSPACED}]++(?=[A-Za-z.][\w.-]*/|[A-Za-z][\w-]*\.)")
_WORDS_AFTER = lazy_pattern(rf"(\.[A-Za-z0-9]++|/(?=[^./]*$))[{_UNSPACED}].*")
_ENTRY_OF_TREE = lazy_pattern(
    r"(?:[\s│┃]*+(?:\|\s++)*+(?P<branch>[├└┣┗][─━]*+|[|`+\\]--++))?"
    r"[^\w.@#<{\[($~*/]*+(?P<name>[^\s#]*+)"
)
_BRANCHES = ("├", "└", "┣", "┗", "-- ")
_FOLDER = lazy_pattern(r"/[\s#]")
_PLAIN_NAME = lazy_pattern(r"[\w.@+][\w.@+/\[\]()-]*+")
_MAX_FOLDERS = 6
_EMOJI_SELECTOR = "\ufe0f"


class NamedPath(NamedTuple):
    written: str
    """Without a fragment, a line number or a variable that stands for a folder."""
    style: str
    """link, code or bare in prose, drawn in a tree, and otherwise the kind of its line."""
    line: int
    column: int
    start: int
    """A character offset, as in an Edit."""
    is_partial: bool = False
    """Whether it is only the folder before a wildcard or a placeholder, or may hold arguments."""
    variable: str = ""
    """What stands before it for a folder, such as `${CLAUDE_SKILL_DIR}/`."""
    folders: Sequence[str] = ()
    """What its list or heading names, nearest first. In a tree, its folder with and without the
    tree's first line, which may be the project's name."""
    tree: int = 0
    """The first line of the block in which it is drawn."""

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def columns(self) -> tuple[int, int]:
        return self.column, self.column + len(self.written)

    @property
    def path(self) -> str:
        if self.style != LINK:
            return self.written
        path = self.written
        if "%" in path:
            from urllib.parse import unquote

            path = unquote(path)
        return path.replace("\\_", "_")

    @property
    def names(self) -> list[str]:
        """Its folders and its file, without `.` and `..`."""
        names = self.path.split("/")
        if _NO_NAMES.isdisjoint(names):
            return names
        return [name for name in names if name not in _NO_NAMES]

    @property
    def has_extension(self) -> bool:
        return EXTENSION.search(self.path) is not None


def named_paths(document: Document) -> list[NamedPath]:
    rows = document.derive("named-paths", lambda: _find(document))
    return [NamedPath._make(row) for row in rows]


def _find(document: Document) -> list[NamedPath]:
    tree, regions = document.tree_as_meant, document.regions
    kinds = list(regions.kinds)
    found = []
    for number, entries in _drawn(tree, regions):
        kinds[number] = UNREAD
        found += entries
    in_links: set[int] = set()
    for start, destination in regions.links.items():
        if kinds[tree.line_at(start)] == PROSE:
            in_links.update(range(start, start + len(destination)))
            found += _linked(tree, start, destination)
    for start, code in regions.code.items():
        if _UNUSUAL_NAME.fullmatch(code):
            found.append(NamedPath(code, CODE, *tree.position(start), start, is_partial=True))
    for kind, match in _words(tree, kinds):
        start = match.start()
        if start in in_links:
            continue
        style = kind
        if kind == PROSE:
            style = CODE if regions.is_in_code_span(start) else BARE
        if named := _word(tree, match, style):
            found.append(named)
    return list(_with_folders(tree, sorted(found, key=attrgetter("start"))))


def _drawn(tree: Tree, regions: Regions) -> Iterator[tuple[int, list[NamedPath]]]:
    """Each line of a folder tree, with its entry if any. A tree has branches, or only indents."""
    for block in regions.code_blocks:
        is_plain = regions.kinds[block.first_line] in (PLAIN_BLOCK, SHELL)
        first = block.first_line + block.is_fenced
        text = tree.text[tree.line_starts[first - 1] : tree.line_starts[block.last_line]]
        if not any(mark in text for mark in _BRANCHES) and not (is_plain and _FOLDER.search(text)):
            continue
        above: list[tuple[int, str]] = []  # The column and name of each line around this one.
        has_title = False
        for number, line in enumerate(text.split("\n"), first):
            entry = _ENTRY_OF_TREE.match(line)
            if not entry or not entry["name"]:
                continue
            name, column = entry["name"], entry.start("name")
            while above and above[-1][0] >= column:
                above.pop()
            if not above:
                has_title = not entry["branch"]
            is_indented = is_plain and bool(above) and above[-1][1].endswith("/")
            above.append((column, name))
            if not (entry["branch"] or is_indented):
                continue
            names = [outer.rstrip("/") or "." for _, outer in above[:-1]]
            folders = ["/".join(names), "/".join(names[1:])] if has_title else ["/".join(names)]
            start = tree.line_starts[number - 1] + column
            named = NamedPath(
                name, DRAWN, number, column + 1, start, folders=folders, tree=block.first_line
            )
            yield number, [named] if _PLAIN_NAME.fullmatch(name) and named.names else []


def _with_folders(tree: Tree, found: list[NamedPath]) -> Iterator[NamedPath]:
    """The first folder that a line names holds for all that the line introduces."""
    scopes: list[tuple[int, list[str]]] = []  # The end and the folders of each, nearest first.
    last_line = 0
    for named in found:
        if named.style not in (CODE, BARE) or named.variable:
            yield named
            continue
        folders: list[str] = []
        if scopes:
            scopes = [scope for scope in scopes if named.start < scope[0]]
            folders = [folder for _, in_scope in scopes for folder in in_scope]
            folders = list(dict.fromkeys(folders))[:_MAX_FOLDERS]
        is_folder = named.written.endswith("/") or (named.style == CODE and not named.has_extension)
        if is_folder and named.line != last_line:
            last_line = named.line
            own = named.written.rstrip("/")
            inside = [*(f"{folder}/{own}" for folder in folders), own]
            scopes.insert(0, (_end_of_scope(tree, named), inside))
        yield named._replace(folders=folders) if folders else named


def _end_of_scope(tree: Tree, named: NamedPath) -> int:
    """A line introduces its own item, the list or table after it or, as a heading, its section."""
    ends = [tree.line_starts[named.line]]
    around = tree.blocks_around(named.start)
    ends += [one.end for one in around if one.kind == "item" and one.first_line == named.line]
    if (heading := tree.heading_above(named.start)) and heading.first_line == named.line:
        ends.append(tree.section_end(heading))
    if block := tree.block_after(named.start):
        lead_in = block.first_line - 1 - tree.follows_blank_line(block.start)
        if block.kind in ("list", "table") and lead_in == named.line:
            ends.append(block.end)
    return max(ends)


def _words(tree: Tree, kinds: list[str]) -> Iterator[tuple[str, re.Match[str]]]:
    """`_WORD` is slow and spans no space, so it is tried only around a slash or an inner dot."""
    text = tree.text
    last_line = 0
    for kind, lines in groupby(kinds[1:]):
        position = tree.line_starts[last_line]
        last_line += len(list(lines))
        if kind == UNREAD:
            continue
        hints = _SLASH_OR_DOT if kind in (PROSE, SHELL) else _SLASH
        for hint in hints.finditer(text, position, tree.line_starts[last_line]):
            start = text.rfind(" ", position, hint.start()) + 1 or position
            position = hint.end()
            for word in _WORD.finditer(text, start, position):
                yield kind, word


def _linked(tree: Tree, start: int, destination: str) -> Iterator[NamedPath]:
    written = destination.removeprefix("mdc:")  # As Cursor writes a link to a file.
    start += len(destination) - len(written)
    written = _AFTER_PATH_IN_LINK.split(written)[0]
    if written and not _NOT_RELATIVE.match(written):
        yield NamedPath(written, LINK, *tree.position(start), start)


def _word(tree: Tree, match: re.Match[str], style: str) -> NamedPath | None:
    group = match.lastgroup
    if group is None:  # A URL.
        return None
    text, written = tree.text, match[group]
    start, end = match.span(group)
    variable = text[match.start() : start]
    preceding, following = text[start - 1 : start], text[end : end + 1]
    if written[0] == "/" and preceding in ("*", ">", "}", ")", "]", ":", "<"):
        return None
    if written[0] == "." and preceding in ("*", ">", "}"):  # As in `<topic>.md`.
        return None
    # `\w` stops at a combining accent or vowel sign, which leaves only a piece of the name.
    if not (preceding + following).isascii() and (_is_mark(preceding) or _is_mark(following)):
        return None
    if written[0] == "@":
        written, start = written[1:], start + 1
    if style == BARE and not written.isascii():
        if words := _WORDS_BEFORE.match(written):
            written, start = written[words.end() :], start + words.end()
        written = _WORDS_AFTER.sub(r"\1", written)
        following = text[start + len(written) : start + len(written) + 1]

    is_partial = following in ("{", "<", "[") or "$" in written
    if following == "*" and (style != BARE or written.endswith("/")):
        is_partial = True
    if is_partial:
        fixed = written.partition("$")[0]
        written = fixed[: fixed.rfind("/") + 1]
    written = written.rstrip(".")
    is_one_name = "/" not in written
    if is_one_name and (style not in (CODE, BARE, SHELL) or not EXTENSION.search(written)):
        return None
    if not written.strip("./") or written[0] == "~" or _NO_PLAIN_PATH.search(written):
        return None
    line, column = tree.position(start)
    return NamedPath(written, style, line, column, start, is_partial, variable)


def _is_mark(character: str) -> bool:
    if character.isascii() or character == _EMOJI_SELECTOR:
        return False
    return unicodedata.category(character).startswith("M")
