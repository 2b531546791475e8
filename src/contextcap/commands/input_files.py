"""Finds and opens the files that `classify`, `compress`, `extract` and `compliance` are given."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from contextcap.config import Config, load_config
from contextcap.documents import Document
from contextcap.errors import ContextcapError, UnreadableFile
from contextcap.gate.options import AnyPath, optional_path
from contextcap.repo import Repository, locate
from contextcap.repo.facts import FactCache
from contextcap.repo.tracking import HIDDEN, Tracking
from contextcap.repo.writing import Change, read_before, read_inside, resolve_inside

# These commands have exit codes of their own. A path outside the repository counts as an input
# that cannot be read, or as an output that cannot be written.
EXIT_BAD_INPUT = 1
EXIT_WRITE_FAILED = 3


class WorkingDirectory:
    """Where a command runs, by default the current directory, and the repository around it."""

    def __init__(self, directory: AnyPath | None) -> None:
        self.location = locate(optional_path(directory))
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
        """A relative output starts where the input does, so `-i a.md -o a.md` names one file."""
        with exit_code(EXIT_WRITE_FAILED):
            return resolve_inside(self.location, written, self.base_for(input_written))

    def output_change(self, path: str, data: bytes, document: Document) -> Change:
        """Puts what was made of `document` at `path`. Refuses to replace a file that is wanted."""
        from contextcap.commands.outputs import refuse_context_file

        if path == document.path:
            return Change(document.data, data, [document.path])
        before = read_before(self.location, path)
        if before is not None:
            refuse_context_file(self.location.on_disk(path), self.location.root, path, data)
        return Change(before, data, [document.path])

    def open(self, path: str) -> Document:
        """The file at a repository path. Raises UnreadableFile, with the path in its message."""
        try:
            return Document(path, read_inside(self.location, path))
        except UnreadableFile as error:
            raise UnreadableFile(f"{path} {error}") from None

    def open_to_rewrite(self, written: str) -> Document:
        with exit_code(EXIT_BAD_INPUT):
            path = self.find(written)
            if Tracking(self.location).is_hidden(path):
                raise UnreadableFile(f"{path} {HIDDEN}")
            document = self.open(path)
            if document.decoded.is_lossy:
                raise UnreadableFile(
                    f"{document.path} has bytes that are not valid utf-8, "
                    "which a rewrite would lose. Save it as UTF-8 first."
                )
            return document


def replaced_files(changes: Mapping[str, Change], document: Document) -> list[str]:
    """The files, apart from the input, whose content the changes overwrite."""
    return [
        path
        for path, change in changes.items()
        if path != document.path and change.before not in (None, b"", change.after)
    ]


def repository_config(repository: Repository) -> Config:
    from contextcap.gate.surveys import known_names

    return load_config(repository, FactCache(), known_names())


@contextlib.contextmanager
def exit_code(code: int, kind: type[ContextcapError] = ContextcapError) -> Iterator[None]:
    """An error of this kind that ends the command inside the block ends it with `code`."""
    try:
        yield
    except kind as error:
        error.exit_code = code
        raise
