"""Groups files by the patterns that they match, without trying each pattern on each file.

A pattern says something about a file's folder and something about its name. Each folder and
each name is judged by itself, and a file matches the patterns that both of them allow.
"""

from __future__ import annotations

import fnmatch
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from contextcap.repo import globs

_WILDCARD = re.compile(r"\[[^\]]*\]|[*?\[]")
_EXTENSION = re.compile(r"\*\.\w+")
_PLAIN_FOLDERS = re.compile(r"(?P<start>(?:[^*?\[]+/)?)(?:\*\*/(?P<inside>[^*?\[]+/))?\*\*")
_ANY_DEPTH = ("**",)


def group(
    files: Iterable[str], patterns: Sequence[str], *, ignore_case: bool = False
) -> dict[str, list[int]]:
    """One file of each group, with the indexes of the patterns that the group matches."""
    spelled = str.lower if ignore_case else str
    in_folder: dict[str, list[str]] = defaultdict(list)
    for path in files:
        in_folder[path.rpartition("/")[0]].append(path)

    # A set of patterns is a number, with one bit for each pattern that braces stand for.
    owners: list[int] = []
    folder_patterns: dict[tuple[str, ...], int] = defaultdict(int)
    name_patterns: dict[str, int] = defaultdict(int)
    for index, pattern in enumerate(patterns):
        for parts in globs.alternatives(spelled(pattern)):
            if parts[-1] == "**":
                parts = [*parts, "*"]
            folder_patterns[tuple(parts[:-1])] |= 1 << len(owners)
            name_patterns[parts[-1]] |= 1 << len(owners)
            owners.append(index)
    by_folder = _allowed_by_folder(sorted(map(spelled, in_folder)), folder_patterns)

    # Most folders are settled by their path, and the names in them need no look.
    for_any_name = name_patterns.pop("*", 0)
    members: dict[int, list[str]] = defaultdict(list)
    unsettled = []
    for folder, inside in in_folder.items():
        bits = by_folder[spelled(folder)]
        if bits & ~for_any_name:
            unsettled += [(path, spelled(path.rpartition("/")[2]), bits) for path in inside]
        else:
            members[bits] += inside
    by_name = _allowed_by_name({name for _, name, _ in unsettled}, name_patterns)
    for path, name, bits in unsettled:
        members[bits & (for_any_name | by_name[name])].append(path)
    members.pop(0, None)
    groups = sorted((sorted(alike), bits) for bits, alike in members.items())
    return {_example(alike): _indexes(bits, owners) for alike, bits in groups}


def _allowed_by_name(names: set[str], patterns: dict[str, int]) -> dict[str, int]:
    # Most patterns name only an extension, and one pass over the names serves them all.
    by_ending = {one[1:]: patterns.pop(one) for one in list(patterns) if _EXTENSION.fullmatch(one)}
    allowed = {name: by_ending.get(name[name.rfind(".") :], 0) for name in names}
    for pattern, bits in patterns.items():
        literal = _longest_literal([pattern])
        candidates = [name for name in allowed if literal in name]
        for name in filter(re.compile(fnmatch.translate(pattern)).match, candidates):
            allowed[name] |= bits
    return allowed


def _allowed_by_folder(folders: list[str], patterns: dict[tuple[str, ...], int]) -> dict[str, int]:
    """The folders are sorted, and the root is the empty string."""
    allowed = dict.fromkeys(folders, patterns.pop(_ANY_DEPTH, 0))
    for parts, bits in patterns.items():
        start = _WILDCARD.split("/".join(parts))[0].rstrip("/")
        nearby = folders[bisect_left(folders, start) : bisect_left(folders, f"{start}\U0010ffff")]
        literal = _longest_literal(parts)
        for folder in filter(_folder_test(parts), [one for one in nearby if literal in one]):
            allowed[folder] |= bits
    return allowed


def _folder_test(parts: tuple[str, ...]) -> Callable[[str], bool]:
    """The commonest shapes, `a/b/**`, `**/c/**` and `a/**/c/**`, need no matching name by name."""
    shape = _PLAIN_FOLDERS.fullmatch("/".join(parts))
    if shape is None:
        return lambda folder: globs.fits(f"{folder}/file".lstrip("/").split("/"), [*parts, "*"])
    start, inside = shape["start"], f"/{shape['inside'] or ''}"
    return lambda folder: f"{folder}/".startswith(start) and inside in f"/{folder}/"[len(start) :]


def _longest_literal(parts: Iterable[str]) -> str:
    """Text that every match holds, which is far quicker to look for than the pattern."""
    # After a bracket it takes a parser to tell a character class from plain text.
    plain = [part.partition("[")[0] for part in parts]
    return max((piece for part in plain for piece in _WILDCARD.split(part)), key=len, default="")


def _example(files: list[str]) -> str:
    """A file that people work on, if there is one: it is not hidden, and is no document."""
    for path in files:
        if not path.endswith((".md", ".mdc")) and "/." not in f"/{path}":
            return path
    return files[0]


def _indexes(bits: int, owners: list[int]) -> list[int]:
    found = set()
    while bits:
        highest = bits.bit_length() - 1
        found.add(owners[highest])
        bits ^= 1 << highest
    return sorted(found)
