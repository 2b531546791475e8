"""Plain text: decoded as the agents do it, with LF line endings, and compared as a diff."""

import unicodedata
from typing import NamedTuple

import webencodings

from contextcap.documents.patterns import lazy_pattern
from contextcap.errors import UnreadableFile

UTF_8 = "utf-8"
REPLACEMENT = "\ufffd"
_BOM = "\ufeff"


_LINE = lazy_pattern(r"[^\n]*\n|[^\n]+")


class Decoded(NamedTuple):
    text: str
    encoding: str
    has_bom: bool
    newline: str
    is_lossy: bool = False
    """Whether bad bytes were replaced, so that saving the text would not give them back."""

    def encode(self, text: str) -> bytes:
        """`text` saved the way the original was."""
        if self.has_bom:
            text = _BOM + text
        return text.replace("\n", self.newline).encode(self.encoding)


class BinaryFile(UnreadableFile):
    pass


def decode(data: bytes) -> Decoded:
    """UTF-8, unless a byte order mark says UTF-16. Raises BinaryFile."""
    text, encoding = webencodings.decode(data, UTF_8, errors="replace")
    if "\0" in text:
        raise BinaryFile("is binary, or text in neither UTF-8 nor UTF-16 with a byte order mark")
    bom = _BOM.encode(encoding.name)
    return Decoded(
        text=text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text,
        encoding=encoding.name,
        has_bom=data.startswith(bom),
        newline=_usual_newline(text),
        is_lossy=REPLACEMENT in text and text.encode(encoding.name) != data.removeprefix(bom),
    )


def normalised(text: str) -> str:
    """Text as word patterns expect it: accents composed, and no-break spaces as ordinary ones."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def unified_diff(path: str, old: str | None, new: str) -> str:
    """`old` is None for a new file."""
    import difflib

    old_name = "/dev/null" if old is None else f"a/{path}"
    old_lines, new_lines = _LINE.findall(old or ""), _LINE.findall(new)
    lines = []
    for line in difflib.unified_diff(old_lines, new_lines, old_name, f"b/{path}"):
        if not line.endswith("\n"):
            line += "\n\\ No newline at end of file\n"
        lines.append(line)
    return "".join(lines)


def _usual_newline(text: str) -> str:
    if "\r" not in text:
        return "\n"
    if "\n" not in text:
        return "\r"
    if text.count("\r\n") * 2 > text.count("\n"):
        return "\r\n"
    return "\n"
