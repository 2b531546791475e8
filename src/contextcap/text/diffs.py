"""Unified diffs, as `git apply` takes them."""

import difflib

from contextcap.text.patterns import lazy_pattern

_LINE = lazy_pattern(r"[^\n]*\n|[^\n]+")


def unified_diff(path: str, old: str | None, new: str) -> str:
    """`old` is None for a new file."""
    old_name = "/dev/null" if old is None else f"a/{path}"
    old_lines, new_lines = _LINE.findall(old or ""), _LINE.findall(new)
    lines = []
    for line in difflib.unified_diff(old_lines, new_lines, old_name, f"b/{path}"):
        if not line.endswith("\n"):
            line += "\n\\ No newline at end of file\n"
        lines.append(line)
    return "".join(lines)
