"""Small helpers that keep messages grammatical and safe to print."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

# Controls, line separators, bidirectional overrides and undecodable file-name bytes.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_TAGS = "[\U000e0000-\U000e007f]+"


def counted(number: int, noun: str) -> str:
    """`1 error`, `1,200 tokens`."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *leading, last = list(words) or [""]
    if not leading:
        return last
    return f"{', '.join(leading)} {conjunction} {last}"


def printable(text: str) -> str:
    """Repository text on one line, with everything that could steer a terminal spelled out."""
    if text.isascii() and text.isprintable():
        return text
    if not text.isascii():
        text = re.sub(_TAGS, "<invisible>", text)
    return re.sub(_UNPRINTABLE, lambda found: _spell(found[0]), text)


def _spell(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    if character == "\t":
        return " "
    return character.encode("unicode_escape").decode()


def shortened(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    return text[: width - 3] + "..."


def without_workflow_commands(text: str) -> str:
    """GitHub's runner obeys `::` at the start of a log line, and `##[` anywhere in one."""
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", text).replace("##[", "##\\[")


def cell_width(text: str) -> int:
    """The terminal cells that printable text takes."""
    if text.isascii():  # Spares most runs the import, which takes as long as a cached check.
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(printable(text)))


def as_json(document: object, indent: int | None = 2) -> str:
    """Safe to print in GitHub Actions, where `##[` starts a command even inside a string."""
    return json.dumps(document, indent=indent).replace("##[", "##\\u005b") + "\n"
