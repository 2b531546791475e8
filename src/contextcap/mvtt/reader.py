"""Reads and counts the files of one workspace, and keeps what went wrong on the way."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from contextcap.config import Budget
from contextcap.documents import Library
from contextcap.documents.data import MalformedData, parse_yaml
from contextcap.documents.text import BinaryFile
from contextcap.errors import UnreadableFile
from contextcap.mvtt import layout
from contextcap.mvtt.model import ARTIFACTS, DEFAULT_THRESHOLDS, SEMANTIC, Fault, File, Remark
from contextcap.repo import paths
from contextcap.repo.files import TOO_LARGE

LEADS_OUTSIDE = "is a link that leads outside the repository"

_LITTER = (".gitkeep", ".keep", ".DS_Store")
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
_BINARY_ENDINGS = (
    *(".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".psd", ".tif", ".tiff", ".webp"),
    *(".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"),
    *(".aac", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"),
    *(".7z", ".docx", ".fig", ".gz", ".pdf", ".pptx", ".sketch", ".tar", ".tgz", ".xlsx", ".zip"),
)
_SHAPES: dict[type, str] = {dict: "a mapping", list: "a list", str: "text"}
# Tried only at the first blank of a stretch, which keeps the search linear.
_TRAILING_BLANKS = r"(?m)(?<![ \t])[ \t]++$"


class Node(NamedTuple):
    """A YAML value with its line, as plain data that the cache can hold.

    `get`, `text`, `pairs` and `items` give an empty answer for a value of another shape.
    """

    line: int
    value: Any
    """None where empty. Otherwise the text as written, or a list or mapping of [line, value]."""

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def is_true(self) -> bool:
        return self.text.lower() in ("true", "yes", "on")

    @property
    def items(self) -> list["Node"]:
        if not isinstance(self.value, list):
            return []
        return [Node(*item) for item in self.value]

    @property
    def pairs(self) -> dict[str, "Node"]:
        if not isinstance(self.value, dict):
            return {}
        return {key: Node(*child) for key, child in self.value.items()}

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def get(self, key: str) -> "Node":
        if not self.has(key):
            return Node(self.line, None)
        return Node(*self.value[key])

    def expect(self, shape: type, name: str) -> "Node":
        """Raises MalformedData unless it has this shape or is empty."""
        if self.value and not isinstance(self.value, shape):
            raise MalformedData(f"{name} must be {_SHAPES[shape]}", self.line)
        return self


class Reader:
    def __init__(self, library: Library, root: str, is_excluded: Callable[[str], bool]) -> None:
        self.library = library
        self.repository = library.repository
        self.root = self.repository.resolve(root).path
        self.is_excluded = is_excluded
        self.faults: list[Fault] = []
        self.warnings: list[Remark] = []
        self.notes: list[Remark] = []
        self.thresholds = {key: Budget(*limits) for key, limits in DEFAULT_THRESHOLDS.items()}
        """The defaults, until the workspace's config has been read."""
        self._files: dict[str, File | None] = {}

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
            document = self.library.open(path)
        except UnreadableFile as error:
            raise MalformedData(f"it {error}") from None
        line, value, problem = document.derive(
            f"mvtt-yaml:{unique_keys}", lambda: _parse(document.text, unique_keys)
        )
        if problem:
            raise MalformedData(problem, line)
        return Node(line, value).expect(dict, "the top level")

    def optional_mapping(self, path: str) -> Node:
        """Empty where the file is absent and, with a warning, where it is damaged."""
        if not self.repository.exists(path):
            return Node(1, None)
        try:
            return self.mapping(path)
        except MalformedData as error:
            self.warn("unparseable", path, error.line, problem=str(error))
            return Node(1, None)

    def note_if_ignored(self, path: str) -> None:
        repository = self.repository
        if repository.exists(path) or not repository.is_unlisted_on_disk(path):
            return
        # A pattern for a folder's content matches only a path inside it.
        if repository.is_ignored(path) or repository.is_ignored(f"{path}/-"):
            self.note("local", path)

    def search(self, folder: str) -> Iterator[str]:
        """Everything below a folder but its archive, and what Git or a desktop leaves there."""
        for child in self.repository.children(folder):
            if paths.basename(child) == layout.ARCHIVE_NAME:
                continue
            found = self.repository.walk(child) if self.repository.is_folder(child) else [child]
            for path in found:
                if paths.basename(path) not in _LITTER and not self.is_excluded(path):
                    yield path

    def measure(self, path: str, category: str) -> File | None:
        """Counts each real file once. None, with a note or a fault, if it has no text."""
        resolved = self.repository.resolve(path)
        if resolved.kind == "outside" and category != ARTIFACTS:
            self.refuse(resolved.link or path, LEADS_OUTSIDE)
            return None
        if not resolved.is_file:
            self.note("not-text", path)
            return None
        if resolved.path not in self._files:
            self._files[resolved.path] = self._graded(resolved.path, category)
        return self._files[resolved.path]

    def _graded(self, path: str, category: str) -> File | None:
        text = self._text(path, category)
        if text is None:
            return None
        tokens = self.library.count(text)
        threshold = "project_context" if category == SEMANTIC else "single_file"
        status = self.thresholds[threshold].status(tokens)
        return File(path, tokens, category, threshold, status)

    def _text(self, path: str, category: str) -> str | None:
        try:
            text = self.library.open(path).text
        except UnreadableFile as error:
            if _is_binary(path, error):
                self.note("not-text", path)
            else:
                self.refuse(path, str(error))
            return None
        if not text.startswith(_LFS_POINTER):
            return text
        # Among artifacts that is usually an image, which counts nothing once it is fetched.
        if category == ARTIFACTS:
            self.note("not-text", path)
        else:
            self.refuse(path, "is a Git LFS pointer, not the text that it stands for")
        return None


def _is_binary(path: str, error: UnreadableFile) -> bool:
    if isinstance(error, BinaryFile):
        return True
    # A file past the size limit is never read, so only its name can show that it is not text.
    return str(error) == TOO_LARGE and path.lower().endswith(_BINARY_ENDINGS)


def _parse(text: str, unique_keys: bool) -> tuple[int, Any, str]:
    """The line and value of the top node, or the line of a problem and its description."""
    import yaml

    if conflict := re.search(r"(?m)^<{7} ", text):
        line = text.count("\n", 0, conflict.start()) + 1
        return line, None, "it has merge-conflict markers"
    text = re.sub(_TRAILING_BLANKS, "", text)
    try:
        parse_yaml(text, as_text=True, unique_keys=unique_keys)  # For its limits and its errors.
    except MalformedData as error:
        # The parser puts a fault at the very end on a line that the file does not have.
        last_line = text.rstrip("\n").count("\n") + 1
        return min(error.line, last_line), None, str(error)
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    top = yaml.compose(text, loader)
    if top is None:
        return 1, None, ""
    try:
        return 1, _plain(top), ""
    except yaml.MarkedYAMLError as error:
        return 1, None, str(error.problem)


def _plain(node: Any) -> Any:
    if node.id == "mapping":
        import yaml

        yaml.constructor.SafeConstructor().flatten_mapping(node)  # Merges in what `<<` names.
        return {key.value: [key.start_mark.line + 1, _plain(value)] for key, value in node.value}
    if node.id == "sequence":
        return [[item.start_mark.line + 1, _plain(item)] for item in node.value]
    if node.tag.endswith(":null"):
        return None
    return node.value or None
