"""The code that a file names, and so the corner of the repository that each text is about."""

import re
from collections import defaultdict
from functools import cached_property

from contextcap.agents.import_paths import is_document
from contextcap.documents.markdown.named_paths import named_paths
from contextcap.documents.markdown.regions import PLAIN_BLOCK, SOURCE
from contextcap.repo import Repository, paths
from contextcap.shrink.fit.activity import Activity
from contextcap.shrink.fit.sections import Section
from contextcap.shrink.fit.sources import Source

_TYPE_NAME = re.compile(r"(?:[A-Z][a-z0-9]+){2,}")
_FIRST_WORD = re.compile(r"[^\W\d][\w.-]*")
# A text is about the places that it names if it names one this often.
_CHARACTERS_PER_PATH = 1200
UNKNOWN_SHARE = 0.5
# A pointer that names a folder with this much of the work would fire for most tasks.
_BUSY_SHARE = 0.2
_MAX_FOLDERS = 2
_FEWEST_PATHS_IN_A_MAP = 8


class Places:
    def __init__(
        self, source: Source, command_lines: set[int], repository: Repository, activity: Activity
    ) -> None:
        self._source = source
        self._command_lines = command_lines
        self._repository = repository
        self._activity = activity

    def is_map(self, section: Section) -> bool:
        """Whether it is mostly a list of where the code is."""
        named = [path for path in self._places_in(section.lines) if not path.startswith(".")]
        lines = [line for line in section.lines if self._source.line(line).strip()]
        is_list = sum(map(self._opens_with_a_path, lines)) >= len(lines) / 3
        return is_list and len(named) >= _FEWEST_PATHS_IN_A_MAP

    def folder_of(self, lines: range) -> str | None:
        """The one that holds all that the text names, unless most work is there."""
        folders = self.common_folder(lines)
        return folders[0] if folders and self._is_about(folders, lines) else None

    def folders_of(self, lines: range) -> tuple[str, ...]:
        """The narrowest few that the text is about. Those in its heading, if it names any."""
        places = self._folders_in(lines[:1] if self.are_in_heading(lines) else lines)
        outermost = sorted(one for one in places if places.isdisjoint(paths.lineage(one)[:-1]))
        for folders in (tuple(outermost), self.common_folder(lines)):
            # A dot folder holds the tools that a text uses, and not the code that it is about.
            is_code = not any(one.startswith(".") for one in folders)
            if is_code and 0 < len(folders) <= _MAX_FOLDERS and self._is_about(folders, lines):
                return folders
        return ()

    def common_folder(self, lines: range) -> tuple[str, ...]:
        """The deepest that holds all the code that the text names, if that is not the root."""
        lineages = [set(paths.lineage(folder)) for folder in self._folders_in(lines)]
        holders = set.intersection(*lineages) if lineages else {paths.ROOT}
        folder = max(holders, key=lambda holder: len(paths.lineage(holder)))
        return () if paths.is_within(paths.home(self._source.path), folder) else (folder,)

    def share_of_work(self, lines: range) -> float:
        """How much of the work touches what the text is about, if it names enough to tell."""
        places = self._places_in(lines)
        enough = max(2, len(self._source.text(lines)) / _CHARACTERS_PER_PATH)
        if len(places) >= enough or self.are_in_heading(lines):
            return self._activity.share_of_work(set(places.values()))
        return UNKNOWN_SHARE

    @cached_property
    def documents(self) -> list[tuple[int, str]]:
        """The documents that the file names, each with its line."""
        return [(line, path) for line, path in self._named if is_document(path)]

    def are_in_heading(self, lines: range) -> bool:
        return lines.start in self._places

    def _opens_with_a_path(self, line: int) -> bool:
        first = _FIRST_WORD.search(self._source.line(line))
        return first is not None and any(first[0] in path for path in self._places.get(line, ()))

    def _folders_in(self, lines: range) -> set[str]:
        """With the root, if the text names a top-level file that is no document."""
        places = set(self._places_in(lines).values())
        top_level = {path for line, path in self._named if line in lines and "/" not in path}
        return places if all(map(is_document, top_level - places)) else places | {paths.ROOT}

    def _is_about(self, folders: tuple[str, ...], lines: range) -> bool:
        if any(paths.is_within(paths.home(self._source.path), one) for one in folders):
            return False
        if self.are_in_heading(lines):
            return True
        run = [path for line, path in self._named if line in lines and line in self._command_lines]
        holds_tools = any(paths.is_within(path, folder) for path in run for folder in folders)
        enough = max(len(folders) + 1, len(self._source.text(lines)) / _CHARACTERS_PER_PATH)
        if holds_tools or len(self._places_in(lines)) < enough:
            return False
        return self._activity.share_of_work(folders) < _BUSY_SHARE

    def _places_in(self, lines: range) -> dict[str, str]:
        """The folder of each path that the lines name."""
        repository = self._repository
        named = (path for line in lines for path in self._places.get(line, ()))
        return {path: path if repository.is_folder(path) else paths.parent(path) for path in named}

    @cached_property
    def _places(self) -> dict[int, list[str]]:
        """By line, the code that it names. Documents and top-level files belong to no corner.

        A path in a command says where a tool lies, and not what the text is about.
        """
        repository = self._repository
        found = defaultdict(list)
        for line, path in self._named:
            is_code = not is_document(path) and ("/" in path or repository.is_folder(path))
            if is_code and line not in self._command_lines:
                found[line].append(path)
        return dict(found)

    @cached_property
    def _named(self) -> list[tuple[int, str]]:
        """What exists of the paths that it writes, and the files that its types are named after."""
        document = self._source.document
        repository = self._repository
        starts = (paths.parent(document.path), paths.home(document.path), paths.ROOT)
        found = []
        for named in named_paths(document):
            if named.style in (SOURCE, PLAIN_BLOCK):  # A sample's paths are not its subject.
                continue
            ending = "/".join(named.names)
            matches = [paths.follow(start, named.path.rstrip("/")) for start in starts]
            if not ending or not any(path and repository.exists(path) for path in matches):
                namesakes = repository.named(paths.basename(ending)) if ending else []
                ends_so = [path for path in namesakes if path.endswith(f"/{ending}")]
                matches = list(ends_so) if len(ends_so) == 1 else []
            existing = (path for path in matches if path and repository.exists(path))
            if (path := next(existing, None)) and path != paths.ROOT:
                found.append((named.line, path))
        for span in document.code_spans:
            if _TYPE_NAME.fullmatch(span.text):
                found += [(span.line, path) for path in self._activity.files_named_after(span.text)]
        return found
