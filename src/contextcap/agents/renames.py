"""Finds renamed files by their content, since Git cannot see a rename that is not yet staged."""

from itertools import product

from contextcap.agents.survey import Survey
from contextcap.repo import Repository, paths

# As in Git: half of the content must be the same, compared in pieces of at most a line.
MIN_SIMILARITY = 0.5
_PIECE_CHARACTERS = 64
_MAX_PAIRS = 250_000
_MAX_BRIDGE_LINES = 20

Pieces = frozenset[str]
"""A file's lines, with the long ones cut into pieces."""


def renamed_files(base: Survey, head: Survey) -> dict[str, str]:
    """Each renamed context file's old path, by its new one."""
    return paired(_only_in(base, head), _only_in(head, base))


def paired(gone: dict[str, Pieces], added: dict[str, Pieces]) -> dict[str, str]:
    """Each old path by its new one, for like files. Removes the pairs from both arguments."""
    renames: dict[str, str] = {}

    def pair(new: str, old: str) -> None:
        renames[new] = old
        del added[new], gone[old]

    # Equal copies are common, so those that kept their name pair up first.
    for name_of in (paths.basename, lambda path: ""):
        waiting: dict[tuple[Pieces, str], list[str]] = {}
        for old in reversed(gone):
            waiting.setdefault((gone[old], name_of(old)), []).append(old)
        for new, pieces in list(added.items()):
            if equals := waiting.get((pieces, name_of(new))):
                pair(new, equals.pop())
    if len(gone) * len(added) <= _MAX_PAIRS:
        scored = []
        for new, old in product(added, gone):
            scored.append((similarity(added[new], gone[old]), new, old))
        for likeness, new, old in sorted(scored, reverse=True):
            if likeness >= MIN_SIMILARITY and new in added and old in gone:
                pair(new, old)
    return renames


def renamed_directories(renames: dict[str, str], base: Survey, head: Survey) -> dict[str, str]:
    """A new directory takes the place of one that is gone, if files moved from one to the other."""
    directories: dict[str, str] = {}
    for new, old in renames.items():
        while paths.basename(new) == paths.basename(old) or new in renames:
            new, old = paths.parent(new), paths.parent(old)
            if base.repository.is_folder(new) or head.repository.is_folder(old):
                break
            directories.setdefault(new, old)
    return directories


def is_bridge(survey: Survey, path: str) -> bool:
    """Whether a file is little more than imports, as is left when its text moves to another."""
    file = survey.files.get(path)
    if file is None or len(file.document.lines) > _MAX_BRIDGE_LINES:
        return False
    return bool(file.document.mentions)


def pieces_of_file(repository: Repository, path: str) -> Pieces:
    """The pieces of any file, text or not. Empty if it cannot be read."""
    data = repository.read_if_present(path) or b""
    return pieces_of(data.decode(errors="replace").splitlines())


def are_alike(one: Pieces, other: Pieces) -> bool:
    return bool(one) and similarity(one, other) >= MIN_SIMILARITY


def _only_in(one: Survey, other: Survey) -> dict[str, Pieces]:
    pieces_by_path = {}
    for path, document in sorted(one.documents_and_linked.items()):
        found = other.repository.resolve(path)
        is_in_other = found.is_file and found.path == path
        if not is_in_other and document.text.strip():
            pieces_by_path[path] = pieces_of(document.lines)
    return pieces_by_path


def pieces_of(lines: list[str]) -> Pieces:
    pieces = set()
    for line in lines:
        for start in range(0, len(line), _PIECE_CHARACTERS):
            pieces.add(line[start : start + _PIECE_CHARACTERS])
    return frozenset(pieces)


def similarity(one: Pieces, other: Pieces) -> float:
    return len(one & other) / max(len(one), len(other))
