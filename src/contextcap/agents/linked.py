"""Linked documents: those that the context sends an agent to, and that it opens by itself.

A context file's own pointers are followed, and then those of an index among them. It ends there,
or a link to the README would bring in the whole manual.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from contextcap.agents.finder import FileFinder
from contextcap.agents.import_paths import DOCUMENT_EXTENSIONS, is_document
from contextcap.agents.model import LINKED, ON_DEMAND, Item, Uncounted
from contextcap.agents.notes import Fault
from contextcap.documents import Document
from contextcap.documents.markdown.named_paths import DRAWN, NamedPath, named_paths
from contextcap.documents.patterns import lazy_pattern
from contextcap.errors import UnreadableFile
from contextcap.repo import paths

EXTRACT_ENTRY = lazy_pattern(r"(?m)^\[[^\n]*\][ \t]*\n\|[^\n]* \(see: ([^\n]{1,999})\)[ \t]*$")
"""An entry of the index that `extract` writes."""

_CHANGELOG = lazy_pattern(r"(?i)(?:change-?log|changes|history|news|release[-_]?notes)\b")
_FOR_PEOPLE = lazy_pattern(
    r"(?i)(?:readme|contributing|licen[cs]e|notice|authors|code[-_]of[-_]conduct)\b"
)
_FOR_PROGRAMS = lazy_pattern(r"(?i)(?:cmakelists|robots)\.txt")
_PIP_NAME = lazy_pattern(r"(?i).*(?:requirements|constraints).*\.txt")
# A comment, an option, or one package, path or URL with at most a version or a marker after it.
_PIP_LINE = lazy_pattern(r"\s*+(?:$|#|--?[a-z]|[!-~]+?\s*+(?:$|[<>=;@#\[\\]|[!~]=|\([<>=!~]))")
_LINE_WITH_NAME = lazy_pattern(rf"(?i)\.(?:{'|'.join(DOCUMENT_EXTENSIONS)})\b.*")

# An index names a document at least as often as this, with a line or two about each.
_CHARACTERS_FOR_AN_ENTRY = 300
_FEWEST_ENTRIES = 2


def has_conventional_name(path: str) -> bool:
    """Whether it is a README, a changelog or the like, which a project keeps for people."""
    return is_changelog(path) or _FOR_PEOPLE.match(paths.basename(path)) is not None


def is_changelog(path: str) -> bool:
    return _CHANGELOG.match(paths.basename(path)) is not None


class Pointers:
    """Follows one agent's pointers. Each file's are worked out once, for all launch directories."""

    def __init__(self, finder: FileFinder) -> None:
        self._library = finder.library
        self._repository = finder.repository
        self._config = finder.config
        self._notes = finder.notes
        self._named: dict[tuple[str, ...], dict[str, int]] = {}
        self._reached: dict[Item, list[Item]] = {}

    def linked_from(self, items: Iterable[Item]) -> list[Item]:
        """What these items point to and do not hold. Each comes once, by its shortest way."""
        sources = [item for item in items if item.is_text]
        reached = [linked for source in sources for linked in self._reached_from(source)]
        first: dict[str, Item] = {}
        for linked in sorted(reached, key=lambda item: len(item.chain)):
            first.setdefault(linked.path, linked)
        for source in sources:
            first.pop(source.path, None)
        return list(first.values())

    def leading_to(self, path: str, items: list[Item]) -> dict[str, int | None]:
        """Each file that points to a document, and on which line. A skill's own needs no line."""
        by_path = {item.path: item for item in items if item.is_text or item.kind == LINKED}
        lines: dict[str, int | None] = {}
        for source in items:
            for linked in self._reached_from(source) if source.is_text else ():
                if linked.path == path:
                    pointing = by_path[linked.chain[-1]]
                    lines[pointing.path] = self.named_by(pointing).get(path)
        return lines

    def named_by(self, item: Item) -> dict[str, int]:
        """The documents that an item's file names, each with the first line that does."""
        entrances = (item.path, item.found_at, *item.chain)
        if entrances not in self._named:
            self._named[entrances] = self._find_named(item.path, folders_above(entrances))
        return self._named[entrances]

    def is_index(self, item: Item) -> bool:
        """Whether a linked document is little more than a list of others."""
        document = self._library.open(item.path)
        if _is_extracted(document):
            return True
        if paths.parent(item.path) == paths.ROOT and has_conventional_name(item.path):
            return False
        needed = max(len(document.body) / _CHARACTERS_FOR_AN_ENTRY, _FEWEST_ENTRIES)
        # Most documents are ruled out by this count, and need no parsing.
        if document.derive("document-names", lambda: _count_names(document)) < needed:
            return False
        return len(set(self.named_by(item).values())) >= needed

    def _reached_from(self, source: Item) -> list[Item]:
        if source not in self._reached:
            self._reached[source] = self._follow(source)
        return self._reached[source]

    def _follow(self, source: Item) -> list[Item]:
        if source.kind == "import" and not is_document(source.path):
            return []
        reached = {}
        for path in (*self.named_by(source), *self._reference_files(source)):
            reached[path] = self._item(path, (source.path,))
        pending = list(reached.values())
        for linked in pending:
            is_direct = len(linked.chain) == 1
            # What `extract` leaves stands in for the document that it split, at any depth.
            if not (is_direct or _is_extracted(self._library.open(linked.path))):
                continue
            if not self.is_index(linked):
                continue
            for path in self.named_by(linked):
                if path not in reached:
                    reached[path] = self._item(path, (*linked.chain, linked.path))
                    pending.append(reached[path])
        return list(reached.values())

    def _item(self, path: str, chain: tuple[str, ...]) -> Item:
        # Most reports need to know only that it is within its limit.
        cost = Uncounted(self._library.open(path).text, self._library.count)
        trigger = f"when the model opens it from {chain[-1]}"
        return Item(path, LINKED, ON_DEMAND, cost, chain, trigger=trigger)

    def _find_named(self, source: str, folders: list[str]) -> dict[str, int]:
        if source in self._library.refused:
            return {}
        document = self._library.open(source)
        find = partial(self._files_named, document, folders)
        found: dict[str, int] = {}
        for path, line in self._library.derive(document, "named-files", folders, find).items():
            if (real := self._real_document(path)) and real != source:
                found.setdefault(real, line)
        return found

    def _files_named(self, document: Document, folders: list[str]) -> dict[str, int]:
        found: dict[str, int] = {}
        for named in _document_names(document):
            candidates = self._candidates(named, document, folders)
            if path := next(filter(self._repository.is_file, candidates), None):
                found.setdefault(path, named.line)
        return found

    def _candidates(self, named: NamedPath, source: Document, folders: list[str]) -> Iterator[str]:
        if named.path.startswith("/"):
            folders = [paths.ROOT]
        written = named.path.lstrip("/")
        for folder in self._repository.may_start_in(folders, written):
            if path := paths.follow(folder, written):
                yield path
        # A text may give a folder once, as in "In `docs/agents/`:", and then only files' names.
        ending = "/" + "/".join(named.names)
        alike = self._repository.observe("named", ending[1:])
        namesakes = (one for one in alike if one.endswith(ending) and self._repository.exists(one))
        only, another = next(namesakes, None), next(namesakes, None)
        if only and not another and f"{only.removesuffix(ending)}/" in source.text:
            yield only

    def _reference_files(self, source: Item) -> Iterator[str]:
        """A skill's own documents. An agent that uses the skill is shown its folder."""
        folder = paths.parent(source.path)
        if source.kind != "skill" or folder == paths.ROOT:
            return
        files = list(self._repository.walk(folder))
        name = paths.basename(source.path)
        skills = [paths.parent(path) for path in files if paths.basename(path) == name]
        inner_skills = tuple(f"{other}/" for other in skills if other != folder)
        for path in files:
            if path == source.path or path.startswith(inner_skills) or has_conventional_name(path):
                continue
            if real := self._real_document(path):
                yield real

    def _real_document(self, path: str) -> str | None:
        if not is_document(path) or _FOR_PROGRAMS.fullmatch(paths.basename(path)):
            return None
        real = self._repository.resolve(path).path
        if self._config.is_excluded(path) or self._config.is_excluded(real):
            return None
        try:
            document = self._library.open(path)
        except UnreadableFile as error:
            self._notes.unreadable_links[Fault(real, "unreadable", str(error))] = None
            return None
        return None if _is_for_pip(document) else real


def _is_for_pip(document: Document) -> bool:
    """The name alone does not tell: a product has requirements too."""
    if not _PIP_NAME.fullmatch(paths.basename(document.path)):
        return False
    return all(map(_PIP_LINE.match, document.lines))


def folders_above(files: Iterable[str]) -> list[str]:
    """The folders that a written path may start from, for a text that is reached by these files."""
    folders: list[str] = []
    for file in files:
        folders += reversed(paths.lineage(paths.parent(file)))
    return list(dict.fromkeys(folders))


def _document_names(document: Document) -> list[NamedPath]:
    if not _count_names(document):
        return []
    # A drawn tree shows what there is, and sends the agent nowhere.
    pointers = [named for named in named_paths(document) if named.style != DRAWN]
    return [named for named in pointers if is_document(named.path)]


def _count_names(document: Document) -> int:
    """At least the number of lines that name a document."""
    return len(_LINE_WITH_NAME.findall(document.text))


def _is_extracted(document: Document) -> bool:
    return EXTRACT_ENTRY.match(document.body.lstrip("\n")) is not None
