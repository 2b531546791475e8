"""A repository's files as documents, each opened once."""

import functools
from collections.abc import Callable

from contextcap.documents.document import Document
from contextcap.documents.text import decode
from contextcap.documents.tokens.counter import TokenCounter
from contextcap.errors import UnreadableFile
from contextcap.repo import Repository
from contextcap.repo.cache import digest
from contextcap.repo.facts import FactCache, Plain


class Library:
    def __init__(
        self,
        repository: Repository,
        count: TokenCounter,
        cache: FactCache,
        on_open: Callable[[Document], None] | None = None,
    ) -> None:
        self.repository = repository
        self.count = count
        self.cache = cache
        self.refused: set[str] = set()
        """Files past an input limit. Each has its error, and searching it could take minutes."""
        self._on_open = on_open
        self._digest_of_rules = functools.cache(_digest_of_all)
        self._opened: dict[str, Document | UnreadableFile] = {}

    def open(self, path: str) -> Document:
        """The document at the real path behind `path`. Raises UnreadableFile."""
        resolved = self.repository.resolve(path)
        key = resolved.path if resolved.is_file else path
        if key not in self._opened:
            self._opened[key] = self._read(path, key)
        elif resolved.is_file:
            self.repository.observe("read", key)  # Cached work that opens it depends on it.
        document = self._opened[key]
        if isinstance(document, UnreadableFile):
            raise document
        return document

    def _read(self, path: str, real_path: str) -> Document | UnreadableFile:
        try:
            document = Document(real_path, self.repository.read(path), self.cache)
        except UnreadableFile as error:
            return error
        if self._on_open:
            self._on_open(document)
        return document

    def find(self, path: str) -> Document | None:
        try:
            return self.open(path)
        except UnreadableFile:
            return None

    def derive(
        self, document: Document, name: str, inputs: object, compute: Callable[[], Plain]
    ) -> Plain:
        """As `Document.derive`, for work that also asks the repository. See ResultCache.get.

        `inputs` are plain values: all that it takes from anywhere else.
        """

        def read_and_compute() -> Plain:
            self.open(document.path)
            return compute()

        key = ascii((name, document.path, inputs))
        return self.cache.results.get(key, self.repository, read_and_compute)

    def is_ignored(self, path: str) -> bool:
        """`Repository.is_ignored`, cached because its pattern library is slow to import."""
        rules = self.repository.ignore_files(path)
        if not any(rules):
            return False
        key = f"ignored:{self._digest_of_rules(*rules)}:{path!a}"
        return self.cache.get(key, lambda: self.repository.is_ignored(path))


def _digest_of_all(*files: bytes | None) -> str:
    return digest(" ".join(digest(data or b"") for data in files).encode())


def read_text(repository: Repository, path: str) -> str:
    """A file that is data and not Markdown. Raises UnreadableFile."""
    return decode(repository.read(path)).text
