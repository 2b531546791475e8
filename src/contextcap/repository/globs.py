"""Path patterns: `*` stays within a folder, `**` crosses folders, braces expand.

Names are matched one by one with fnmatch, which never backtracks. Libraries that turn a whole
pattern into one regular expression can take minutes over a pattern with many wildcards.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

MAX_PATTERNS = 1000
MAX_PATTERN_CHARACTERS = 1024


class GlobTooLarge(ValueError):
    pass


@cache
def _alternatives(pattern: str) -> list[list[str]]:
    """Each pattern that the braces stand for, split at its slashes."""
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        raise GlobTooLarge(f"is longer than {MAX_PATTERN_CHARACTERS:,} characters")
    expanded = _expand_braces(pattern) if "{" in pattern else [pattern]
    return [_in_fnmatch_syntax(one).removeprefix("./").split("/") for one in expanded]


def _expand_braces(pattern: str) -> list[str]:
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=MAX_PATTERNS)
    except (bracex.ExpansionLimitException, RecursionError, OverflowError, ValueError):
        raise GlobTooLarge(f"expands to more than {MAX_PATTERNS:,} patterns") from None


def _in_fnmatch_syntax(pattern: str) -> str:
    def respell(found: re.Match[str]) -> str:
        return "[!" if found[1] is None else f"[{found[1]}]" if found[1] in "*?[" else found[1]

    return re.sub(r"\\(.)|\[\^", respell, pattern)


def _fits(names: list[str], parts: list[str]) -> bool:
    consumed = {0}
    for number, part in enumerate(parts, 1):
        if part == "**":
            # At the end it means what is inside a folder, so it needs a name of its own.
            consumed = set(range(min(consumed) + (number == len(parts)), len(names) + 1))
        else:
            consumed = {
                at + 1 for at in consumed if at < len(names) and fnmatchcase(names[at], part)
            }
        if not consumed:
            return False
    return len(names) in consumed


def check_size(pattern: str) -> None:
    """Raises GlobTooLarge."""
    _alternatives(pattern)


def matches(path: str, patterns: Iterable[str]) -> bool:
    """A pattern past the limits matches nothing; `check_size` is where it gets reported."""
    names = path.split("/")
    for pattern in patterns:
        try:
            if any(_fits(names, parts) for parts in _alternatives(pattern)):
                return True
        except GlobTooLarge:
            continue
    return False
