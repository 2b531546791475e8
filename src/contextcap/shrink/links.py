"""Keeps a document's links and imports working when its lines go to other files."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import unquote

from contextcap.agents.import_paths import is_document, spelled
from contextcap.documents import Document
from contextcap.markdown.edit import Edit, edited
from contextcap.repository import Repository, paths
from contextcap.shrink.headings import heading_title, word_characters

_DESTINATION = rb"[\s>]*+(?:<(?P<angled>[^>\n]*+)>|(?P<bare>\S++))"
_AFTER_LABEL = re.compile(rb"\]\(" + _DESTINATION)
_DEFINITION = re.compile(rb"(?m)^[ \t>]*+\[(?P<label>[^^\[\]\n][^\[\]\n]*+)\]:" + _DESTINATION)
_ATTRIBUTE = re.compile(rb"""\s(?:href|src)=["'](?P<bare>[^"'\n]*+)""")
_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:|[/~${]")
_UNSAFE_IN_LINK = re.compile(r"""[ ()<>#?%"']""")


class Links:
    def __init__(self, document: Document, repository: Repository) -> None:
        self._document = document
        self._repository = repository
        self._folder = paths.parent(document.path)
        self._destinations: dict[int, list[Edit]] = {}
        self._imports: dict[int, list[Edit]] = {}
        self._labels_used: dict[int, list[str]] = {}
        self._definitions: dict[str, range] = {}
        self._anchors: dict[str, tuple[int, str]] = {}
        self._last_place = (0, 0, 0)
        self._read_links()
        self._read_anchors()
        for mention in document.mentions:
            place = Edit(mention.column - 1, mention.column + len(mention.written), mention.written)
            self._imports.setdefault(mention.line, []).append(place)

    def edits(self, line: int, to: str, home_of: Callable[[int], str]) -> list[Edit]:
        """What a line needs in the file `to`. `home_of` names the file that any line ends up in."""
        found = [
            link._replace(text=self._destination(link.text, to, home_of))
            for link in self._destinations.get(line, ())
        ]
        return found + [
            mention._replace(text=self._import(mention.text, paths.parent(to)))
            for mention in self._imports.get(line, ())
        ]

    def moved(self, line: int, to: str, home_of: Callable[[int], str]) -> str:
        return edited(self._document.lines[line - 1], self.edits(line, to, home_of))

    def missing_definitions(self, lines: Collection[int]) -> list[int]:
        """The lines elsewhere that define the `[text][label]` links among these."""
        labels = {label for line in lines for label in self._labels_used.get(line, ())}
        defining = (self._definitions.get(label, ()) for label in labels)
        return sorted({line for span in defining for line in span}.difference(lines))

    def _destination(self, written: str, to: str, home_of: Callable[[int], str]) -> str:
        path = re.split(r"[#?]", written, maxsplit=1)[0]
        rest, folder = written[len(path) :], paths.parent(to)
        if not written or _NOT_RELATIVE.match(written):
            return written
        target = paths.follow(self._folder, unquote(path)) if path else self._document.path
        if target == self._document.path and (anchor := self._anchors.get(unquote(rest).lower())):
            line, name = anchor
            if (home := home_of(line)) == to == target:
                return written
            fragment = rest if home == target else name
            return ("" if home == to else _quoted(paths.relative(home, folder))) + fragment
        is_placeholder = not re.search(r"[./]", path) and not self._exists(target)
        if not path or is_placeholder or folder == self._folder:
            return written
        if target := paths.follow(_quoted(self._folder), path):
            path_now = paths.relative(target, _quoted(folder))
        else:  # Such as `../../issues`, which GitHub resolves.
            path_now = posixpath.normpath(f"{_quoted(paths.relative(self._folder, folder))}/{path}")
        return path_now + "/" * path.endswith("/") + rest

    def _import(self, written: str, folder: str) -> str:
        path, mark, fragment = written.partition("#")
        target = paths.follow(self._folder, path.replace("\\ ", " "))
        if folder == self._folder or not target or path.startswith("~"):
            return f"@{written}"
        if not (self._repository.is_file(target) or is_document(target)):
            return f"@{written}"
        return spelled(target, folder) + mark + fragment

    def _exists(self, path: str | None) -> bool:
        return path is not None and self._repository.exists(path)

    def _read_links(self) -> None:
        import pyromark

        structure = self._document.structure
        data, body = structure.data, self._document.body
        skipped = len(data) - len(body.encode())
        events: Any = pyromark.events_with_range(
            "\n" * skipped + body, options=pyromark.Options.ENABLE_TABLES
        )
        is_inline: list[bool] = []
        content_lines: set[int] = set()
        reached = 0
        for event, span in events:
            kind, tag = (event, "") if isinstance(event, str) else next(iter(event.items()))
            start, end = span["start"], span["end"]
            if kind == "Start":
                reached = start
                if link := isinstance(tag, dict) and (tag.get("Link") or tag.get("Image")):
                    is_inline.append(link["link_type"] == "Inline")
                    if link["id"]:
                        line = structure.line_at(start)
                        self._labels_used.setdefault(line, []).append(_label(link["id"]))
                continue
            if kind != "End":
                content_lines.update(
                    range(structure.line_at(start), structure.line_at(end - 1) + 1)
                )
            if kind in ("Html", "InlineHtml"):
                for attribute in _ATTRIBUTE.finditer(data, start, end):
                    self._add_destination(attribute)
            elif kind == "End" and tag in ("Link", "Image") and is_inline.pop():
                self._add_destination(_AFTER_LABEL.search(data, reached, end - 1))
            reached = end
        for found in _DEFINITION.finditer(data, skipped):
            first, last = structure.line_at(found.start()), structure.line_at(found.end() - 1)
            if first not in content_lines:
                self._definitions.setdefault(
                    _label(found["label"].decode()), range(first, last + 1)
                )
                self._add_destination(found)

    def _add_destination(self, found: re.Match[bytes] | None) -> None:
        if found is None:
            return
        structure = self._document.structure
        offset, end = found.span("bare" if found["bare"] is not None else "angled")
        line = structure.line_at(offset)
        # Counting on from the last link keeps a line of many links linear.
        last_line, counted_to, column = self._last_place
        if last_line != line or counted_to > offset:
            counted_to, column = structure.line_starts[line - 1], 0
        column += len(structure.data[counted_to:offset].decode())
        self._last_place = (line, offset, column)
        written = structure.data[offset:end].decode()
        self._destinations.setdefault(line, []).append(Edit(column, column + len(written), written))

    def _read_anchors(self) -> None:
        """GitHub's names for headings, where a repeat gains `-1`, `-2` and so on."""
        structure = self._document.structure
        seen: Counter[str] = Counter()
        for block in (block for block in structure.every_block if block.kind == "heading"):
            title = heading_title(structure.source(block)).lower()
            name = "#" + word_characters(title, also=" -_", otherwise="").replace(" ", "-")
            self._anchors[f"{name}-{seen[name]}" if seen[name] else name] = (block.first_line, name)
            seen[name] += 1


def _label(written: str) -> str:
    return " ".join(written.casefold().split())


def _quoted(path: str) -> str:
    return _UNSAFE_IN_LINK.sub(lambda found: f"%{ord(found[0]):02X}", path)
