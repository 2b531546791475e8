"""Finds and opens the files that `classify`, `compress`, `extract` and `compliance` are given."""

import contextlib
import os
from collections.abc import Iterator

from contextcap.cache.facts import FactCache
from contextcap.config import Config, load_config
from contextcap.documents import Document
from contextcap.errors import ContextcapError, UnreadableFile
from contextcap.repository import Repository, locate
from contextcap.repository.writing import read_inside, resolve_inside

# The exit codes of the replaced scripts. A path outside the repository counts as the input
# that cannot be read, or the output that cannot be written.
EXIT_BAD_INPUT = 1
EXIT_WRITE_FAILED = 3


class WorkingDirectory:
    """Where a command runs, by default the current directory, and the repository around it."""

    def __init__(self, directory: str | None) -> None:
        self.location = locate(directory)
        self._path = os.path.realpath(directory or os.curdir)

    def base_for(self, written: str) -> str:
        """The directory that a command's relative paths start at, given its input.

        That is the repository's root, unless only this directory has the input.
        """
        root = self.location.root
        is_at_root = os.path.lexists(os.path.join(root, written))
        if not is_at_root and os.path.lexists(os.path.join(self._path, written)):
            return self._path
        return root

    def find(self, written: str) -> str:
        """The real repository path of a file or folder, present or not."""
        return resolve_inside(self.location, written, self.base_for(written))

    def find_output(self, written: str, input_written: str) -> str:
        """It starts where the input does, so that `-i a.md -o a.md` always names one file."""
        with exit_code(EXIT_WRITE_FAILED):
            return resolve_inside(self.location, written, self.base_for(input_written))

    def replaced_by_output(self, path: str, data: bytes) -> list[str]:
        """`path`, if writing `data` there loses other text."""
        on_disk = self.location.on_disk(path)
        if not os.path.isfile(on_disk):
            return []
        with contextlib.suppress(UnreadableFile):
            if read_inside(self.location, path) in (data, b""):
                return []
        return [path]

    def open(self, path: str) -> Document:
        """The file at a repository path. Raises UnreadableFile, with the path in its message."""
        try:
            return Document(path, read_inside(self.location, path))
        except UnreadableFile as error:
            raise UnreadableFile(f"{path} {error}") from None

    def open_to_rewrite(self, written: str) -> Document:
        with exit_code(EXIT_BAD_INPUT):
            document = self.open(self.find(written))
            if document.decoded.is_lossy:
                raise UnreadableFile(
                    f"{document.path} has bytes that are not valid utf-8, "
                    "which a rewrite would lose. Save it as UTF-8 first."
                )
            return document


def repository_config(repository: Repository) -> Config:
    from contextcap.gate.session import known_names

    return load_config(repository, FactCache(), known_names())


@contextlib.contextmanager
def exit_code(code: int, kind: type[ContextcapError] = ContextcapError) -> Iterator[None]:
    """An error of this kind that ends the command inside the block ends it with `code`."""
    try:
        yield
    except kind as error:
        error.exit_code = code
        raise
