"""Keeps a document's links and imports working when its lines go to other files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from urllib.parse import unquote

from contextcap.agents.import_paths import is_document, spelled
from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit, edited
from contextcap.documents.markdown.links import Link, definition_lines
from contextcap.documents.markdown.mentions import Mention
from contextcap.documents.markdown.sections import Anchor, anchors
from contextcap.repo import Repository, paths

_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:|[/~${]")
_HOST = re.compile(r"(?:[\w-]+\.)+(?:com|org|net|io|dev)/")
_UNSAFE_IN_LINK = re.compile(r"""[ ()<>#?%"']""")


class Links:
    def __init__(self, document: Document, repository: Repository) -> None:
        self._document = document
        self._repository = repository
        self._folder = paths.parent(document.path)
        self._definitions: dict[int, set[int]] = {}
        if "]:" in document.text:
            self._definitions = definition_lines(document.tree)
        self._links_by_line: defaultdict[int, list[Link]] = defaultdict(list)
        for link in document.links:
            self._links_by_line[link.line].append(link)
        self._mentions_by_line: defaultdict[int, list[Mention]] = defaultdict(list)
        for mention in document.mentions:
            self._mentions_by_line[mention.line].append(mention)

    @cached_property
    def _anchors(self) -> dict[str, Anchor]:
        return anchors(self._document.tree)

    def edits(self, line: int, to: str, home_of: Callable[[int], str]) -> list[Edit]:
        """The edits to a line's own text that it needs in the file `to`.

        `home_of` names the file that any line ends up in.
        """
        found = []
        for link in self._links_by_line.get(line, ()):
            start = link.column - 1
            destination = self._destination(link.destination, to, home_of)
            found.append(Edit(start, start + len(link.destination), destination))
        for mention in self._mentions_by_line.get(line, ()):
            end = mention.column + len(mention.written)
            token = self._import(mention.written, paths.parent(to))
            found.append(Edit(mention.column - 1, end, token))
        return found

    def moved(self, line: int, to: str, home_of: Callable[[int], str]) -> str:
        return edited(self._document.lines[line - 1], self.edits(line, to, home_of))

    def missing_definitions(self, lines: Collection[int]) -> list[int]:
        """The lines elsewhere that define the `[text][label]` links among these."""
        needed: set[int] = set()
        for line in lines:
            needed.update(self._definitions.get(line, ()))
        return sorted(needed.difference(lines))

    def _destination(self, written: str, to: str, home_of: Callable[[int], str]) -> str:
        if not written or _NOT_RELATIVE.match(written):
            return written
        path = re.split(r"[#?]", written, maxsplit=1)[0]
        suffix = written[len(path) :]
        target = self.target_of(path)

        if target == self._document.path and (place := self.heading_place(suffix, home_of)):
            home, fragment = place
            if home != to:
                return link_to(home, to) + fragment
            return path + fragment if to == target else fragment

        folder = paths.parent(to)
        is_placeholder = not re.search(r"[./]", path) and not self._exists(target)
        lacks_scheme = _HOST.match(path) and not self._exists(target)
        if not path or is_placeholder or lacks_scheme or folder == self._folder:
            return written
        return self._path_from(folder, path) + suffix

    def target_of(self, path: str) -> str | None:
        """For the path in one of the document's links."""
        if not path:
            return self._document.path
        if path.startswith("/"):
            return paths.follow(paths.ROOT, unquote(path[1:]))
        return paths.follow(self._folder, unquote(path))

    def heading_place(self, fragment: str, home_of: Callable[[int], str]) -> tuple[str, str] | None:
        """The file that one of the document's headings ends up in, and its anchor there."""
        anchor = self._anchors.get(unquote(fragment).lower())
        if anchor is None:
            return None
        home = home_of(anchor.line)
        namesakes = [one for one in self._anchors.values() if one.unnumbered == anchor.unnumbered]
        earlier = [one for one in namesakes if one.line < anchor.line]
        repeats = sum(home_of(one.line) == home for one in earlier)
        if repeats == len(earlier):
            return home, fragment
        return home, f"{anchor.unnumbered}-{repeats}" if repeats else anchor.unnumbered

    def _path_from(self, folder: str, path: str) -> str:
        """A link's path, spelled so that it leads to the same place from `folder`."""
        if target := paths.follow(_quoted(self._folder), path):
            respelled = paths.relative(target, _quoted(folder))
        else:  # Such as `../../issues`, which GitHub resolves.
            way_back = _quoted(paths.relative(self._folder, folder))
            respelled = posixpath.normpath(f"{way_back}/{path}")
        if path.endswith("/"):
            return respelled + "/"
        return respelled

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


def link_to(path: str, holder: str) -> str:
    """How a link in the file `holder` spells `path`."""
    return _quoted(paths.relative(path, paths.parent(holder)))


def _quoted(path: str) -> str:
    return _UNSAFE_IN_LINK.sub(lambda found: f"%{ord(found[0]):02X}", path)
