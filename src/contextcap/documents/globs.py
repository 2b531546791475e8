"""Path patterns: `*` stays within a folder, `**` crosses folders, braces expand."""

import re
from collections.abc import Iterable
from functools import cache

MAX_PATTERNS = 1000
MAX_PATTERN_CHARACTERS = 4096
# Matching backtracks once for each wildcard, so their number bounds its time.
MAX_WILDCARDS = 8


class GlobTooLarge(ValueError):
    pass


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        raise GlobTooLarge(f"is longer than {MAX_PATTERN_CHARACTERS:,} characters")
    import bracex
    from wcmatch import glob

    try:
        expanded = list(bracex.iexpand(pattern, keep_escapes=True, limit=MAX_PATTERNS))
    except (bracex.ExpansionLimitException, RecursionError, OverflowError, ValueError):
        raise GlobTooLarge(f"expands to more than {MAX_PATTERNS:,} patterns") from None
    if any(len(re.findall(r"\*+", one)) > MAX_WILDCARDS for one in expanded):
        raise GlobTooLarge(f"has more than {MAX_WILDCARDS} wildcards")
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX | glob.CASE
    try:
        expressions, _ = glob.translate(expanded, flags=flags, limit=0)
        return re.compile("|".join(expressions) or "(?!)")
    except re.error:
        return re.compile("(?!)")  # A malformed pattern matches nothing, as in Claude Code.


def check_size(pattern: str) -> None:
    """Raises GlobTooLarge."""
    plain = "{" not in pattern and len(re.findall(r"\*+", pattern)) <= MAX_WILDCARDS
    if not plain or len(pattern) > MAX_PATTERN_CHARACTERS:
        _compile(pattern)


def matches(path: str, patterns: Iterable[str]) -> bool:
    """A pattern past the limits matches nothing; `check_size` is where it gets reported."""
    for pattern in patterns:
        try:
            if _compile(pattern.removeprefix("./")).match(path):
                return True
        except GlobTooLarge:
            continue
    return False
