"""The part of a repository that an agent may be shown: text to load, and nothing to run.

It is chosen by what is allowed, so a kind of hook that we have never heard of stays behind too.
It holds more than the model predicts, or a measurement could not prove the model wrong.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from contextcap.agents.launcher import Launcher
from contextcap.errors import RunError, UnreadableFile
from contextcap.measure.safe_settings import kept_values, serialised
from contextcap.repository import Repository, globs, paths
from contextcap.repository.sources import FILE, FOLDER, LINK

_PROSE = (".md", ".mdc", ".mdx", ".markdown", ".cursorrules")
_DATA = (".json", ".jsonc", ".toml", ".yaml")
_MOST_SPELLINGS = 64
# Wider than any agent's idea of an import.
_MENTION = re.compile(r"@((?:\\ |[^\s#@`*\"'()\[\]<>|])+)")
_ENDING_PUNCTUATION = ".,:;!?。，：；！？"


class SafeCopy:
    def __init__(
        self, repository: Repository, launcher: Launcher, predicted: Iterable[str]
    ) -> None:
        """`predicted` has the paths that the model expects to load, whatever their type."""
        self._launcher = launcher
        self._repository = repository
        self.files: dict[str, bytes] = {}
        self.links: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        """What each file could put in a request."""
        self.names: dict[str, str] = {}
        """The `name` in a settings file that defines a subagent."""
        self.withheld: set[str] = set()
        """Files that might load, but that the agent might also act on."""

        entries = dict(self._entries())
        links = [path for path, kind in entries.items() if kind == LINK]
        self._links_to = self._by_target(links)
        for path, kind in entries.items():
            if kind == FILE:
                self._add_settings(path)
        prose = [path for path in entries if path.lower().endswith(_PROSE)]
        self._add_with_imports([*prose, *predicted])
        for target, links in self._links_to.items():
            if target in self.files or self._repository.is_folder(target):
                for link in links:
                    self.links[link] = paths.relative(target, paths.parent(link))

    def write(self, root: Path) -> None:
        try:
            for path, data in self.files.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(data)
            for path, target in self.links.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).symlink_to(target, ((root / path).parent / target).is_dir())
        except OSError as error:
            raise RunError(f"could not copy {path} to {root}: {error.strerror}") from error

    def _entries(self) -> Iterator[tuple[str, str]]:
        """Every file and link by its real path. Ignored files are not in the view."""
        folders = [paths.ROOT]
        while folders:
            for path in self._repository.children(folders.pop()):
                kind = self._repository.observe("kind", path)
                if kind == FOLDER:
                    folders.append(path)
                elif kind in (FILE, LINK):
                    yield path, kind

    def _by_target(self, links: list[str]) -> dict[str, list[str]]:
        """The links that stay inside the repository and do not lead to a folder above them."""
        by_target: dict[str, list[str]] = {}
        for link in links:
            resolved = self._repository.resolve(link)
            is_inside = resolved.is_file or resolved.is_folder
            if is_inside and not paths.is_within(link, resolved.path):
                by_target.setdefault(resolved.path, []).append(link)
        return by_target

    def spellings(self, path: str) -> list[str]:
        """The paths by which an agent could come upon a file. A link can make anything a hook."""
        found = [path]
        for known in found:  # It grows as it is read.
            for target in paths.lineage(known):
                for link in self._links_to.get(target, ()):
                    spelling = link + known.removeprefix(target)
                    if spelling not in found and len(found) < _MOST_SPELLINGS:
                        found.append(spelling)
        return found

    def _add_settings(self, path: str) -> None:
        for spelling in self.spellings(path):
            if not spelling.endswith(_DATA):
                continue
            for pattern, keys in self._launcher.settings.items():
                if not globs.matches(spelling, [pattern]):
                    continue
                if kept := kept_values(self._repository, self._launcher, spelling, keys):
                    self.files[path] = serialised(spelling, kept)
                    self.texts[path] = "\n".join(v for v in kept.values() if isinstance(v, str))
                    self.names[path] = str(kept.get("name", ""))
                    return

    def _add_with_imports(self, pending: list[str]) -> None:
        seen = set()
        while pending:
            found_at = pending.pop()
            resolved = self._repository.resolve(found_at)
            if found_at in seen or not resolved.is_file:
                continue
            seen.add(found_at)
            self._add_text(resolved.path)
            for written in set(_MENTION.findall(self.texts.get(resolved.path, ""))):
                pending += _meanings(written, found_at, resolved.path)

    def _add_text(self, path: str) -> None:
        if path in self.files:
            return
        try:
            data = self._repository.read(path)
        except UnreadableFile:
            return
        text = data.decode("utf-8-sig", "replace")  # As the agents read it.
        spellings = self.spellings(path)
        has_endless_names = len(spellings) == _MOST_SPELLINGS
        if not has_endless_names and all(self._is_inert(one, text) for one in spellings):
            self.files[path] = data
            self.texts[path] = text
        else:
            self.withheld.add(path)

    def _is_inert(self, path: str, text: str) -> bool:
        folded = path.lower()  # Some file systems ignore letter case.
        if ".git" in folded.split("/"):
            return False
        if folded.endswith((*_PROSE, ".txt")):
            return self._launcher.is_inert(folded, text)
        return not globs.matches(folded, self._launcher.acts_on)


def _meanings(written: str, *importers: str) -> Iterator[str]:
    name = written.replace("\\ ", " ").replace("\\", "/")
    for directory in {paths.ROOT, *map(paths.parent, importers)}:
        for spelling in {name, name.rstrip(_ENDING_PUNCTUATION)}:
            if path := paths.follow(directory, spelling):
                yield path
