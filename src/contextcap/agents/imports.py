"""Imports: what each `@` token in a file refers to, and everything that loads through them."""

import unicodedata
from collections import deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from contextcap.agents import import_paths
from contextcap.agents.finder import FileFinder
from contextcap.agents.loader import Loader
from contextcap.agents.model import Item
from contextcap.agents.notes import Cycle, Fault, Outcome, Reference, TooDeep
from contextcap.documents import Document
from contextcap.documents.markdown.mentions import MAX_MENTIONS, Mention
from contextcap.documents.patterns import lazy_pattern
from contextcap.documents.text import BinaryFile
from contextcap.errors import UnreadableFile
from contextcap.repo import paths
from contextcap.repo.sources import FILE, FOLDER, SPECIAL, SUBMODULE

_MAX_PATH_CHARACTERS = 1024
_REST_OF_SPACED_PATH = lazy_pattern(r"@([^@`\n]{1,200}?\.md)\b")
_MAX_GUESSES = 200
_MAX_WORDS_IN_PATH = 3

_RESTORE = "Restore the file or remove the import. If it is only an example, put it in backticks."

MAX_IMPORTS = 5_000
_TOO_MANY = f"leads to more than {MAX_IMPORTS:,} imports, the most that are followed"
_MAX_CYCLES = 100


class Verdict(NamedTuple):
    """The fields of a `Reference` that say what became of it."""

    outcome: Outcome
    target: str
    cause: str = ""
    advice: str = ""
    respelling: tuple[str, str] | None = None


class Importer:
    """Follows imports from some files to everything that loads with them."""

    def __init__(self, agent: Loader, reader: "ReferenceReader") -> None:
        self._finder = agent.finder
        self._price = agent.price
        self._reader = reader

    def expand(
        self, roots: list[Item], directory: str, hops: int | None, *, repeats: bool = False
    ) -> list[Item]:
        """`roots` and their imports: each file once or, with `repeats`, as often as reached."""
        items = list(roots)
        seen = {item.path for item in roots}
        graph: dict[str, list[Reference]] = {}
        pending = deque(roots)
        while pending:
            item = pending.popleft()
            chain = (*item.chain, item.path)
            graph[item.path] = self.working_references(item)
            not_again = chain if repeats else seen
            for reference in graph[item.path]:
                if reference.target in not_again:
                    continue
                if hops is not None and len(chain) > hops:
                    self._finder.notes.too_deep.append(TooDeep(reference, chain, hops, directory))
                    continue
                if len(items) - len(roots) == MAX_IMPORTS:
                    self._finder.fault(Fault(chain[0], "unreadable", _TOO_MANY))
                    return items
                seen.add(reference.target)
                imported = self._imported(item, reference.target)
                items.append(imported)
                pending.append(imported)
        self._finder.notes.cycles += _cycles(graph)
        return items

    def attachments(self, item: Item) -> list[Item]:
        """The files that a skill or command attaches with `@`.

        Such a path starts from where the agent works, and not from the skill's folder. That can be
        any directory, so none is noted as broken.
        """
        document = self._finder.library.open(item.path)
        references = self._reader.from_folder(document, paths.ROOT)
        return [self._imported(item, r.target) for r in references if r.outcome == "loaded"]

    def _imported(self, importer: Item, path: str) -> Item:
        tokens = self._price(self._finder.library.open(path))
        chain = (*importer.chain, importer.path)
        return importer._replace(
            path=path, kind="import", cost=tokens, chain=chain, link=None, name=""
        )

    def working_references(self, item: Item) -> list[Reference]:
        """The imports in an item's file that load. All of its `@` tokens are noted."""
        document = self._finder.library.open(item.path)
        references = self._reader.references(document, paths.parent(item.found_at))
        # In imported code or data, an unresolved @ is that language's syntax.
        if (
            item.kind != "import"
            or import_paths.is_document(item.path)
            or "." not in paths.basename(item.path)
        ):
            self._finder.notes.references |= dict.fromkeys(references)
        for reference in references:
            if reference.outcome == "missing":
                self._note_if_unreadable(reference.target)
        return [reference for reference in references if reference.outcome == "loaded"]

    def _note_if_unreadable(self, path: str) -> None:
        """A file that is there and cannot be opened is a fault, since the total leaves it out."""
        if self._finder.repository.resolve(path).kind in (FILE, SPECIAL):
            self._finder.open_existing(path)


def without_repeats(
    items: list[Item], identity: Callable[[list[Item]], Hashable] = lambda group: group[0].identity
) -> list[Item]:
    """For agents that load an instruction file once, but an import as often as it is reached.

    A file's imports go with it. `identity` is given each file followed by its imports.
    """
    groups: list[list[Item]] = []
    for item in items:
        if item.kind == "import" and groups:
            groups[-1].append(item)
        else:
            groups.append([item])
    first: dict[Hashable, list[Item]] = {}
    for group in groups:
        first.setdefault(identity(group), group)
    return [item for group in first.values() for item in group]


def cached_mentions(
    document: Document, name: str, find: Callable[[Document], list[Mention]]
) -> list[Mention]:
    """The `@` tokens that an agent's own way of reading finds, cached under `name`."""
    if "@" not in document.text:
        return []
    return [Mention._make(row) for row in document.derive(name, lambda: find(document))]


class ReferenceReader:
    """Finds the file that each `@` token means, or why there is none.

    This is the commonest syntax. An agent with another one overrides the first five methods.
    """

    def __init__(self, finder: FileFinder) -> None:
        self._finder = finder
        self._repository = finder.repository
        self._read: dict[tuple[str, str], list[Reference]] = {}
        self._spellings = import_paths.Spellings(finder.repository)
        self._guesses_left = _MAX_GUESSES

    def mentions(self, document: Document) -> list[Mention]:
        return document.mentions

    def path_of(self, written: str) -> str:
        return written.partition("#")[0].replace("\\ ", " ")

    def when_unresolved(self, written: str) -> Verdict | None:
        """What becomes of a token that does not look like a path. None ignores it."""
        return None

    def advice_on_spaces(self, path: str, folder: str) -> str:
        return _did_you_mean(path, folder)

    def folders(self, document: Document, other_folder: str) -> list[str]:
        """Where a path is looked for, in order."""
        return list(dict.fromkeys([paths.parent(document.path), other_folder]))

    def references(self, document: Document, other_folder: str) -> list[Reference]:
        """Paths are relative to the file. `other_folder` is where a link to it stands."""
        key = (document.path, other_folder)
        if key not in self._read:
            folders = self.folders(document, other_folder)
            self._read[key] = self._references(document, folders)
        return self._read[key]

    def from_folder(self, document: Document, folder: str) -> list[Reference]:
        """The references of a file whose paths start at `folder`, and not at the file."""
        return self._references(document, [folder])

    def _references(self, document: Document, folders: list[str]) -> list[Reference]:
        mentions = self.mentions(document)
        if len(mentions) > MAX_MENTIONS:
            cause = f"has more than {MAX_MENTIONS:,} @ tokens, the most that are followed"
            self._finder.fault(Fault(document.path, "unreadable", cause))
            return []
        references = []
        for mention in mentions:
            if len(mention.written) > _MAX_PATH_CHARACTERS:
                continue
            if verdict := self._judge(document, mention, folders):
                references.append(Reference(document.path, mention, *verdict))
        return references

    def _find(self, written: str, folders: list[str]) -> str | None:
        for folder in folders:
            path = paths.follow(folder, written)
            if path and self._repository.exists(path):
                return path
        return None

    def _judge(self, document: Document, mention: Mention, folders: list[str]) -> Verdict | None:
        written = self.path_of(mention.written)
        if import_paths.names_several(written, folders[0], mention, self._repository):
            cause = "loads nothing: an import takes one file, not a folder or a pattern"
            advice = "Import the files one by one, or put the path in backticks without the @."
            return Verdict("doubtful", written, cause, advice)
        if found := self._find(written, folders):
            return self._existing(found, written)

        unquoted = written.lstrip("\"'").partition("#")[0]
        bare = import_paths.without_punctuation(unquoted)
        found = self._find(bare, folders)
        if found and self._repository.is_file(found):
            advice = f"Write {import_paths.spelled(found, folders[0])} with a space after it."
            respelling = import_paths.set_apart(mention.written, bare)
            return Verdict("punctuation", found, "", advice, respelling)

        spaced = _path_with_spaces(document, mention)
        if spaced and (found := self._find(spaced, folders)):
            advice = self.advice_on_spaces(found, folders[0])
            verdict = Verdict("missing", found, "is not imported: a space ends the path", advice)
            escaped = spaced.replace(" ", "\\ ")
            if self.path_of(escaped) == spaced and mention.written[0] not in "\"'":
                return verdict._replace(respelling=(spaced, escaped))
            return verdict

        if paths.is_absolute(bare) and (absolute := self._absolute(bare, spaced, folders[0])):
            return absolute
        if not self._is_meant_as_file(bare, mention, folders):
            return self.when_unresolved(written)
        verdict = self._absent(bare, folders[0])
        if verdict.outcome == "local" or _is_plainly_written(document, mention):
            return verdict
        return verdict._replace(outcome="doubtful")

    def _absolute(self, bare: str, spaced: str | None, folder: str) -> Verdict | None:
        """Judges an absolute path to a document. `@/ui/Button.tsx` is a bundler's alias."""
        path = bare
        if spaced and not import_paths.is_document(bare) and _is_one_path(spaced):
            path = spaced
        if not import_paths.is_document(path):
            return None
        cause = "is a path on one machine"
        if path != bare:
            cause += ", and the space in it ends the import"
        advice = "Commit the file, and import it by its path from this one."
        if found := self._find(path.lstrip("/"), [paths.ROOT]):
            advice = _did_you_mean(found, folder)
        return Verdict("absolute", path, cause, advice)

    def _is_meant_as_file(self, bare: str, mention: Mention, folders: list[str]) -> bool:
        # Without an extension, a match in another case is chance: the tag @license and LICENSE.
        if "." in paths.basename(bare):
            sought = paths.follow(folders[0], bare)
            if sought and self._spellings.other(sought):
                return True
        homes = [*folders, paths.ROOT]
        return import_paths.is_meant_as_file(bare, mention, homes, self._repository)

    def _existing(self, path: str, written: str) -> Verdict | None:
        resolved = self._repository.resolve(path)
        if resolved.kind in (FOLDER, SUBMODULE) and resolved.link is None:
            return self.when_unresolved(written)
        if resolved.kind not in (FILE, SPECIAL):
            return self._behind_failed_link(path)
        advice = "Import a readable text file, or drop the @."
        try:
            self._finder.library.open(path)
        except BinaryFile as error:
            return Verdict("doubtful", resolved.path, str(error), advice)
        except UnreadableFile as error:
            return Verdict("missing", resolved.path, str(error), advice)
        return Verdict("loaded", resolved.path)

    def _behind_failed_link(self, path: str) -> Verdict | None:
        fault = self._finder.link_fault(path)
        if fault is None:
            return None
        advice = "Point the link at something that is committed."
        if fault.kind == "local":
            return Verdict("local", fault.path, fault.cause, advice)
        return Verdict("missing", fault.path, fault.cause, advice)

    def _absent(self, written: str, folder: str) -> Verdict:
        repository = self._repository
        sought = paths.follow(folder, written)
        if sought is None or written.startswith("~"):
            return Verdict("local", written, "is outside the repository")
        if verdict := self._behind_failed_link(sought):
            return verdict
        if repository.resolve(sought).kind == SUBMODULE:
            return Verdict("local", sought, "is in a submodule or another checkout")
        if actual := self._spellings.other(sought):
            difference = _difference(actual, sought)
            cause = f"differs from {actual} in {difference}, so it does not load on Linux"
            respelling = (written, import_paths.with_names_of(actual, written))
            return Verdict("missing", sought, cause, _did_you_mean(actual, folder), respelling)
        if self._finder.library.is_ignored(repository.resolve(sought).path):
            return Verdict("local", sought, "is ignored by Git")
        if repository.is_unlisted_on_disk(sought):
            return Verdict("missing", sought, "is not tracked by Git", "Stage it with `git add`.")
        if paths.basename(sought).endswith(".local.md"):
            return Verdict("local", sought, "is a personal file that most checkouts lack")
        verdict = Verdict("missing", sought, "does not exist", self._guess(written, folder))
        with_slashes = written.replace("\\", "/")
        if self._find(with_slashes, [folder]):
            return verdict._replace(respelling=(written, with_slashes))
        return verdict

    def _guess(self, written: str, folder: str) -> str:
        # A guess searches the whole listing, and nobody reads the thousandth.
        if self._guesses_left == 0:
            return _RESTORE
        self._guesses_left -= 1
        if likely := import_paths.likely_target(written, folder, self._repository):
            return _did_you_mean(likely, folder)
        return _RESTORE


def _did_you_mean(path: str, folder: str) -> str:
    return f"Did you mean {import_paths.spelled(path, folder)}?"


def _path_with_spaces(document: Document, mention: Mention) -> str | None:
    line = document.lines[mention.line - 1]
    rest = _REST_OF_SPACED_PATH.match(line, mention.column - 1)
    if rest and " " in rest[1]:
        return rest[1].lstrip("\"'")
    return None


def _is_one_path(spaced: str) -> bool:
    """In `/Team Notes/a.md` the path goes on after the space, and in `/ui, see a.md` it ends."""
    words = spaced.split(" ")
    return len(words) <= _MAX_WORDS_IN_PATH and not any(word.endswith((",", ".")) for word in words)


def _is_plainly_written(document: Document, mention: Mention) -> bool:
    """Whether it stands outside bold text, links and quotes, and has no fragment."""
    before = document.lines[mention.line - 1][: mention.column - 1]
    if before[-1:].strip() not in ("", "|", ">"):
        return False
    return "#" not in mention.written and mention.written[0] not in "\"'"


def _difference(actual: str, sought: str) -> str:
    if unicodedata.normalize("NFC", actual) == unicodedata.normalize("NFC", sought):
        return "Unicode normal form"
    return "letter case"


def _cycles(graph: dict[str, list[Reference]]) -> list[Cycle]:
    """Each import that leads back to a file on the way to it."""
    cycles: list[Cycle] = []
    finished: set[str] = set()
    for start in graph:
        if start in finished:
            continue
        # The files on the way, each with the imports that are still to be followed.
        trail = {start: iter(graph[start])}
        while trail:
            current = next(reversed(trail))
            reference = next(trail[current], None)
            if reference is None:
                del trail[current]
                finished.add(current)
            elif reference.target in trail and len(cycles) < _MAX_CYCLES:
                files = list(trail)
                cycles.append(Cycle(reference, tuple(files[files.index(reference.target) :])))
            elif reference.target in graph and reference.target not in finished:
                trail.setdefault(reference.target, iter(graph[reference.target]))
    return cycles
