"""How the startup loads differ between a base commit and the files being checked."""

from itertools import groupby
from typing import NamedTuple

from contextcap.agents.model import Item, Load
from contextcap.agents.survey import Survey
from contextcap.repository import paths

_RENAME_SIMILARITY = 0.5
_MAX_RENAME_PAIRS = 250_000


class FileChange(NamedTuple):
    path: str
    before: int
    after: int
    renamed_from: str | None
    chain: tuple[str, ...]

    @property
    def growth(self) -> int:
        return self.after - self.before


class Cause(NamedTuple):
    """The edited line behind most of a growth, and the file that it brings in."""

    path: str
    line: int
    through: str


class LoadChange(NamedTuple):
    load: Load
    before: int
    files: list[FileChange]
    """Those that changed in size or name, the most grown first."""

    @property
    def growth(self) -> int:
        return self.load.startup_tokens - self.before


class Comparison:
    def __init__(self, ref: str, commit: str, base: Survey, head: Survey) -> None:
        self.ref = ref
        self.commit = commit
        self.base = base
        self.head = head
        self.renames = _renames(base, head)
        """Each renamed file's old path, by its new one."""
        self._changes: dict[tuple[str, str], LoadChange] = {}

    def old_directory(self, directory: str) -> str:
        if self.base.repository.is_folder(directory):
            return directory
        moved = (old for new, old in self.renames.items() if paths.parent(new) == directory)
        return paths.parent(next(moved, paths.join(directory, "-")))

    def change(self, load: Load) -> LoadChange:
        key = (load.agent, load.directory)
        if key not in self._changes:
            earlier = self.base.nearest_load(load.agent, self.old_directory(load.directory))
            items = earlier.startup if earlier else []
            files = self._file_changes(items, load.startup)
            self._changes[key] = LoadChange(load, sum(item.tokens for item in items), files)
        return self._changes[key]

    def _file_changes(self, earlier: list[Item], later: list[Item]) -> list[FileChange]:
        before, after = _tokens_by_path(earlier), _tokens_by_path(later)
        chains = {item.path: item.chain for item in (*earlier, *later)}
        changes = []
        for path, tokens in after.items():
            old = self.renames.get(path)
            changes.append(FileChange(path, before.pop(old or path, 0), tokens, old, chains[path]))
        changes += [
            FileChange(path, tokens, 0, None, chains[path]) for path, tokens in before.items()
        ]
        changed = [change for change in changes if change.growth or change.renamed_from]
        return sorted(changed, key=lambda change: (-change.growth, change.path))

    def cause(self, change: LoadChange) -> Cause:
        """For a load that grew. An untouched file is charged to the edit that imports it."""
        charged: dict[str, list[FileChange]] = {}
        for file in (file for file in change.files if file.growth > 0):
            # A file that was already there grew by an import, whatever else was edited in it.
            is_newly_imported = not file.before and self._old_text(file.path) is not None
            suspects = [*reversed(file.chain), file.path] if is_newly_imported else [file.path]
            edited = next((path for path in suspects if self._is_edited(path)), file.path)
            charged.setdefault(edited, []).append(file)
        path = max(charged, key=lambda edited: sum(file.growth for file in charged[edited]))
        largest = charged[path][0]
        if path == largest.path:
            return Cause(path, self._largest_addition(path), path)
        route = (*largest.chain, largest.path)
        return Cause(path, self.head.import_line(path, route[route.index(path) + 1]), largest.path)

    def _old_text(self, path: str) -> str | None:
        document = self.base.library.find(self.renames.get(path, path))
        return document.text if document else None

    def _is_edited(self, path: str) -> bool:
        document = self.head.library.find(path)
        return document is not None and document.text != self._old_text(path)

    def _largest_addition(self, path: str) -> int:
        """The first line of the longest run of new lines."""
        document = self.head.library.find(path)
        old_lines = (self._old_text(path) or "").split("\n")
        lines = document.lines if document else []
        old = set(old_lines)
        written = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        runs = [
            list(run) for is_old, run in groupby(written, lambda row: row[1] in old) if not is_old
        ]
        if runs:
            return max(runs, key=lambda run: sum(len(line) for _, line in run))[0][0]
        # Every added line repeats an old one, so take the first place where the two differ.
        pairs = zip(lines, old_lines, strict=False)
        differing = (number for number, (new, was) in enumerate(pairs, 1) if new != was)
        return next(differing, max(min(len(old_lines), len(lines)), 1))


def _tokens_by_path(items: list[Item]) -> dict[str, int]:
    tokens: dict[str, int] = {}
    for item in items:
        tokens[item.path] = tokens.get(item.path, 0) + item.tokens
    return tokens


def _renames(base: Survey, head: Survey) -> dict[str, str]:
    """Matched by content, since Git cannot see a rename to a file that is not yet staged."""

    def only_in(one: Survey, other: Survey) -> dict[str, frozenset[str]]:
        return {
            path: frozenset(filter(None, document.lines))
            for path, document in sorted(one.documents.items())
            if (found := other.repository.resolve(path)).path != path or not found.is_file
        }

    gone, added = only_in(base, head), only_in(head, base)
    by_content: dict[frozenset[str], list[str]] = {}
    for path, lines in gone.items():
        by_content.setdefault(lines, []).append(path)
    renames = {
        new: by_content[lines].pop(0) for new, lines in added.items() if by_content.get(lines)
    }
    for new, old in renames.items():
        del added[new], gone[old]
    if len(gone) * len(added) <= _MAX_RENAME_PAIRS:
        scored = [
            (len(lines & old_lines) / max(len(lines), len(old_lines), 1), new, old)
            for new, lines in added.items()
            for old, old_lines in gone.items()
        ]
        for similarity, new, old in sorted(scored, reverse=True):
            if similarity >= _RENAME_SIMILARITY and new not in renames and old in gone:
                renames[new] = old
                del gone[old]
    return renames
