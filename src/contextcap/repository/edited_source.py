"""A preview of edits, as a source."""

from collections.abc import Mapping

from contextcap.repository.sources import UNTRACKED, Source


class EditedSource(Source):
    """Another source with some files replaced, added or (None) removed."""

    def __init__(self, original: Source, changes: Mapping[str, bytes | None]) -> None:
        kept = {path: entry for path, entry in original.entries.items() if path not in changes}
        added = {path: UNTRACKED for path, data in changes.items() if data is not None}
        super().__init__(kept | added, original.git)
        self._original = original
        self._changes = dict(changes)

    def every_path(self) -> set[str]:
        listed = self._original.every_path() | self._changes.keys()
        return listed & self.entries.keys()

    def kind(self, path: str) -> str:
        if path in self._changes or path not in self.entries:
            return super().kind(path)
        return self._original.kind(path)

    def read(self, path: str) -> bytes:
        changed = self._changes.get(path)
        if changed is None:
            return self._original.read(path)
        return changed

    def size(self, path: str) -> int | None:
        changed = self._changes.get(path)
        if changed is None:
            return self._original.size(path)
        return len(changed)

    def link_target(self, path: str) -> str:
        return self._original.link_target(path)

    def is_read_from_git(self, path: str) -> bool:
        return self._original.is_read_from_git(path)

    def commits_as_lf(self, path: str) -> bool:
        return self._original.commits_as_lf(path)
