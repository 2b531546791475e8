"""Finds and opens one agent's files, noting those that cannot be used."""

from collections.abc import Iterator
from typing import Any

from contextcap.agents.notes import IS_SUBMODULE, Fault, LoadNotes, Problem
from contextcap.config import Config
from contextcap.documents import Document, Library
from contextcap.documents.data import (
    MalformedData,
    PastLimit,
    parse_settings_json,
    parse_toml,
    require_strict_json,
)
from contextcap.documents.library import read_text
from contextcap.errors import UnreadableFile
from contextcap.repo import paths
from contextcap.repo.sources import MISSING, SUBMODULE
from contextcap.repo.view import LOOP, OUTSIDE


class FileFinder:
    """Honours `exclude`, and keeps in `notes` whatever it finds and cannot use."""

    def __init__(self, library: Library, config: Config) -> None:
        self.library = library
        self.repository = library.repository
        self.config = config
        self.notes = LoadNotes()
        self.searched: dict[str, str] = {}
        """Each folder that the agent looks in, with how the names that it wants there end."""
        self.parsed: set[str] = set()
        """The settings files that could be parsed."""

    def directories_with(self, *names: str) -> set[str]:
        """The directories that hold one of these relative paths."""
        found = set()
        for name in names:
            first = name.partition("/")[0]
            for directory in map(paths.parent, self.repository.named(first)):
                path = paths.join(directory, name)
                if self.repository.exists(path) and not self.config.is_excluded(path):
                    found.add(directory)
        return found

    def open(self, path: str) -> Document | None:
        """A file that the agent looks for by name."""
        if self.config.is_excluded(path) or not self.leads_somewhere(path):
            return None
        if self.repository.is_folder(path):
            return None
        return self.open_existing(path)

    def open_existing(self, path: str) -> Document | None:
        try:
            return self.library.open(path)
        except UnreadableFile as error:
            self.fault(Fault(self.repository.resolve(path).path, "unreadable", str(error)))
            return None

    def fault(self, fault: Fault) -> None:
        if not self.config.is_excluded(fault.path):
            self.notes.faults[fault] = None
            if fault.kind == "unreadable":
                self.library.refused.add(fault.path)

    def leads_somewhere(self, path: str) -> bool:
        """Whether a path exists in the repository. Notes the link if one fails on the way."""
        if self.repository.resolve(path).kind not in (MISSING, SUBMODULE, OUTSIDE, LOOP):
            return True
        if fault := self.link_fault(path) or self._submodule_fault(path):
            self.fault(fault)
        return False

    def _submodule_fault(self, path: str) -> Fault | None:
        if self.repository.resolve(path).kind != SUBMODULE:
            return None
        steps = map(self.repository.resolve, paths.lineage(path))
        submodule = next(step for step in steps if step.kind == SUBMODULE)
        return Fault(submodule.path, "local", IS_SUBMODULE)

    def link_fault(self, path: str) -> Fault | None:
        """What is wrong with the last symlink on a path, if anything."""
        link = self.repository.resolve(path).link
        if link is None:
            return None
        target = self.repository.resolve(link)
        if target.kind == LOOP:
            return Fault(link, "dangling", "is part of a loop of symlinks")
        if target.kind == OUTSIDE:
            return Fault(link, "local", "links to a place outside the repository")
        if target.kind == SUBMODULE:
            return Fault(link, "local", f"links to {target.path}, in a submodule")
        if target.kind != MISSING:
            return None
        # A pattern such as `build/` names the target only if that is a folder.
        if any(map(self.library.is_ignored, (target.path, f"{target.path}/SKILL.md"))):
            return Fault(link, "local", f"links to {target.path}, which Git ignores")
        return Fault(
            link, "dangling", f"is a symlink to {target.path}, which is not in the repository"
        )

    def _files_under(self, folder: str) -> Iterator[str]:
        if not self.leads_somewhere(folder):
            return
        for path in self.repository.walk(folder):
            # A dangling link with no extension most likely stood for a folder.
            is_submodule = self.repository.resolve(path).kind == SUBMODULE
            is_file_name = "." in paths.basename(path) and not is_submodule
            is_usable = is_file_name or self.leads_somewhere(path)
            if is_usable and not self.config.is_excluded(path):
                yield path

    def documents_under(
        self, folder: str, suffix: str, near_misses: tuple[str, ...] = ()
    ) -> Iterator[tuple[str, Document]]:
        """Each file with this suffix, and the path that it was found by.

        One that ends in a suffix from `near_misses` is noted as skipped.
        """
        self.searched[folder] = suffix
        files = list(self._files_under(folder))
        wanted = [path for path in files if path.endswith(suffix)]
        for path in files:
            name = paths.basename(path).lower()
            if path.endswith(suffix):
                if document := self.open(path):
                    yield path, document
            elif name.endswith((suffix, *near_misses)) and not self._is_aside(path, wanted):
                cause = f"only files ending in {suffix} are read from {folder}/"
                self.skip(path, cause, f"Rename it to end in {suffix}.", folder)

    def documents_at(self, place: str, suffix: str) -> Iterator[tuple[str, Document]]:
        """As `documents_under`, for a place in a manifest, which may be one file."""
        if not self.repository.is_file(place):
            yield from self.documents_under(place, suffix)
        elif place.endswith(suffix) and (document := self.open(place)):
            yield place, document

    def _is_aside(self, path: str, wanted: list[str]) -> bool:
        """A README, or plain text that one of the files beside it names, is not meant to load."""
        name = paths.basename(path)
        if name.lower().startswith("readme."):
            return True
        document = self.library.find(path)
        if document is None or document.frontmatter.status != "absent":
            return False
        return any(name in other.text for other in filter(None, map(self.library.find, wanted)))

    def skip(self, path: str, cause: str, advice: str, folder: str = "") -> None:
        """Notes a file that looks meant for the agent, and that the agent does not load."""
        resolved = self.repository.resolve(path)
        if resolved.is_file:
            self.notes.skipped[Problem(resolved.path, cause, advice, folder=folder)] = None

    def miscased(self, name: str) -> list[str]:
        """Files with this name in another letter case, which load on macOS and Windows only.

        A page such as docs/agents.md is left out, since it is not meant for an agent.
        """
        stem = name.rpartition(".")[0]
        found = []
        for path in self.repository.named(name):
            directory, actual = paths.parent(path), paths.basename(path)
            if actual == name or self.config.is_excluded(path):
                continue
            looks_meant = directory in (paths.ROOT, ".claude") or stem in actual
            if looks_meant and not self.repository.exists(paths.join(directory, name)):
                found.append(path)
        return found

    def reject(self, path: str, effect: str, wrong: dict[str, str], line: int = 0) -> None:
        """Notes values that make a whole file invalid. `wrong` has a clause for each key."""
        key = next(iter(wrong)).rpartition(".")[2]
        line = line or self.line_of(path, key if path.endswith(".toml") else f'"{key}"')
        cause = f"{effect}, because {' and '.join(wrong.values())}"
        self.fault(Fault(path, "malformed", cause, line, "Correct the value, or remove its key."))

    def line_of(self, path: str, key: str) -> int:
        """Where a key first stands in a settings file that could be read."""
        before, found, _ = read_text(self.repository, path).partition(key)
        return before.count("\n") + 1 if found else 1

    def settings(
        self, path: str, *, is_strict_json: bool = False, advice: str = ""
    ) -> dict[str, Any]:
        """An agent's JSON or TOML settings; empty where there are none that can be read."""
        if not self.leads_somewhere(path):
            return {}
        try:
            text = read_text(self.repository, path)
            values = parse_toml(text) if path.endswith(".toml") else parse_settings_json(text)
            if is_strict_json:
                require_strict_json(text)
        except UnreadableFile as error:
            self.fault(Fault(path, "unreadable", str(error)))
        except PastLimit as error:
            self.fault(Fault(path, "unreadable", f"is past a limit: {error}", error.line))
        except MalformedData as error:
            self.fault(Fault(path, "malformed", f"cannot be parsed: {error}", error.line, advice))
        else:
            if isinstance(values, dict):
                self.parsed.add(path)
                return values
            self.fault(Fault(path, "malformed", "does not hold a JSON object"))
        return {}
