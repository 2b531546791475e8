"""Keeps a document's links and imports working when its lines go to other files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from urllib.parse import unquote

from contextcap.agents.import_paths import is_document, spelled
from contextcap.documents import Document
from contextcap.markdown.edit import Edit, edited
from contextcap.markdown.headings import Anchor, anchors
from contextcap.markdown.links import Link, definition_lines
from contextcap.markdown.mentions import Mention
from contextcap.repository import Repository, paths

_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:|[/~${]")
_UNSAFE_IN_LINK = re.compile(r"""[ ()<>#?%"']""")


class Links:
    def __init__(self, document: Document, repository: Repository) -> None:
        self._document = document
        self._repository = repository
        self._folder = paths.parent(document.path)
        self._anchors = anchors(document.structure)
        self._definitions = definition_lines(document.structure.syntax)
        self._links_by_line: defaultdict[int, list[Link]] = defaultdict(list)
        for link in document.links:
            self._links_by_line[link.line].append(link)
        self._mentions_by_line: defaultdict[int, list[Mention]] = defaultdict(list)
        for mention in document.mentions:
            self._mentions_by_line[mention.line].append(mention)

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
        target = paths.follow(self._folder, unquote(path)) if path else self._document.path

        anchor = self._anchors.get(unquote(suffix).lower())
        if anchor and target == self._document.path:
            home = home_of(anchor.line)
            if home == to == target:
                return written
            return self._link_to_heading(anchor, suffix, home, to)

        folder = paths.parent(to)
        is_placeholder = not re.search(r"[./]", path) and not self._exists(target)
        if not path or is_placeholder or folder == self._folder:
            return written
        return self._path_from(folder, path) + suffix

    def _link_to_heading(self, anchor: Anchor, written_fragment: str, home: str, to: str) -> str:
        """From the file `to`, for a heading that ends up in the file `home`."""
        fragment = written_fragment if home == self._document.path else anchor.unnumbered
        if home == to:
            return fragment
        return _quoted(paths.relative(home, paths.parent(to))) + fragment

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


def _quoted(path: str) -> str:
    return _UNSAFE_IN_LINK.sub(lambda found: f"%{ord(found[0]):02X}", path)
