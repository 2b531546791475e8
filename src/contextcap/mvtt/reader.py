"""Reads the files of one workspace, and keeps what went wrong on the way."""

from collections.abc import Callable, Iterator

from contextcap.config import Budget
from contextcap.documents import Library
from contextcap.errors import UnreadableFile
from contextcap.mvtt import layout
from contextcap.mvtt.model import ARTIFACTS, SEMANTIC, Fault, File, Remark
from contextcap.mvtt.yaml_nodes import EMPTY, Node, read_mapping
from contextcap.repository import paths
from contextcap.repository.git import TOO_LARGE
from contextcap.text.data_files import MalformedData
from contextcap.text.decoding import BinaryFile

LEADS_OUTSIDE = "is a link that leads outside the repository"

# A file past the size limit is never read, so only its name can show that it is not text.
_BINARY_ENDINGS = (
    *(".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".psd", ".tif", ".tiff", ".webp"),
    *(".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"),
    *(".aac", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"),
    *(".7z", ".docx", ".fig", ".gz", ".pdf", ".pptx", ".sketch", ".tar", ".tgz", ".xlsx", ".zip"),
)


class Reader:
    def __init__(self, library: Library, root: str, is_excluded: Callable[[str], bool]) -> None:
        self.library = library
        self.repository = library.repository
        self.root = self.repository.resolve(root).path
        self.is_excluded = is_excluded
        self.faults: list[Fault] = []
        self.warnings: list[Remark] = []
        self.notes: list[Remark] = []

    def path(self, name: str) -> str:
        return paths.join(self.root, name)

    def note(self, kind: str, path: str, **fields: str) -> None:
        self.notes.append(Remark(kind, path, fields))

    def warn(self, kind: str, path: str, line: int, **fields: str | list[str]) -> None:
        self.warnings.append(Remark(kind, path, {**fields, "line": line}, (path, line)))

    def refuse(self, path: str, cause: str) -> None:
        advice = "Put readable text there, or take it out of the workspace."
        self.faults.append(Fault(path, 1, f"{path} {cause}", advice))

    def mapping(self, path: str, *, unique_keys: bool = False) -> Node:
        """Raises MalformedData, also for a file that cannot be read."""
        try:
            return read_mapping(self.library.open(path), unique_keys=unique_keys)
        except UnreadableFile as error:
            raise MalformedData(f"it {error}") from None

    def optional_mapping(self, path: str) -> Node:
        """Empty where the file is absent and, with a warning, where it is damaged."""
        try:
            return self.mapping(path) if self.repository.exists(path) else EMPTY
        except MalformedData as error:
            self.warn("unparseable", path, error.line, problem=str(error))
            return EMPTY

    def note_if_ignored(self, path: str) -> None:
        repository = self.repository
        is_hidden = not repository.exists(path) and repository.is_unlisted_on_disk(path)
        if is_hidden and (repository.is_ignored(path) or repository.is_ignored(f"{path}/-")):
            self.note("local", path)

    def search(self, folder: str) -> Iterator[str]:
        """Everything below a folder but its archive, and what Git or a desktop leaves there."""
        for child in self.repository.children(folder):
            if paths.basename(child) == layout.ARCHIVE_NAME:
                continue
            found = self.repository.walk(child) if self.repository.is_folder(child) else [child]
            for path in found:
                is_litter = paths.basename(path) in (".gitkeep", ".keep", ".DS_Store")
                if not is_litter and not self.is_excluded(path):
                    yield path


class Scale:
    """Measures and grades each real file once."""

    def __init__(self, reader: Reader, thresholds: dict[str, Budget]) -> None:
        self._reader = reader
        self._thresholds = thresholds
        self._files: dict[str, File | None] = {}

    def weigh(self, path: str, category: str) -> File | None:
        """None, with a note or a fault, for what has no text to count."""
        resolved = self._reader.repository.resolve(path)
        if not resolved.is_file:
            if resolved.kind == "outside" and category != ARTIFACTS:
                self._reader.refuse(resolved.link or path, LEADS_OUTSIDE)
            else:
                self._reader.note("not-text", path)
            return None
        if resolved.path not in self._files:
            self._files[resolved.path] = self._measure(resolved.path, category)
        return self._files[resolved.path]

    def _measure(self, path: str, category: str) -> File | None:
        library = self._reader.library
        try:
            text = library.open(path).text
        except UnreadableFile as error:
            is_large_binary = str(error) == TOO_LARGE and path.lower().endswith(_BINARY_ENDINGS)
            if isinstance(error, BinaryFile) or is_large_binary:
                self._reader.note("not-text", path)
            else:
                self._reader.refuse(path, str(error))
            return None
        if text.startswith("version https://git-lfs.github.com/spec/"):
            # Among artifacts that is usually an image, which counts nothing once it is fetched.
            if category == ARTIFACTS:
                self._reader.note("not-text", path)
            else:
                self._reader.refuse(path, "is a Git LFS pointer, not the text that it stands for")
            return None
        threshold = "project_context" if category == SEMANTIC else "single_file"
        tokens = library.count(text)
        return File(path, tokens, category, threshold, self._thresholds[threshold].status(tokens))
