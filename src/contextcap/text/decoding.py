"""Bytes as people save them, turned into text with LF line endings."""

import codecs
import math
from typing import TYPE_CHECKING, NamedTuple

from contextcap.errors import UnreadableFile

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

UTF_8 = "utf-8"
WINDOWS_1252 = "windows-1252"

# With every encoding as a candidate, a Windows-1252 "modèles" is read as "modčles".
_NAMES = {
    "utf_8": UTF_8,
    "cp1252": WINDOWS_1252,
    "utf_16_le": "utf-16-le",
    "utf_16_be": "utf-16-be",
}
_WITH_BOM = ["utf_16", "utf_32"]
_BOM = "\ufeff"


class Decoded(NamedTuple):
    text: str
    encoding: str
    has_bom: bool
    newline: str
    is_lossy: bool = False
    """Whether the bytes are damaged, so that saving an edit could lose characters."""

    def encode(self, text: str) -> bytes:
        """`text` saved the way the original was."""
        if self.has_bom:
            text = _BOM + text
        return text.replace("\n", self.newline).encode(self.encoding)


class BinaryFile(UnreadableFile):
    pass


def decode(data: bytes) -> Decoded:
    """Raises BinaryFile."""
    return decode_as(data, *identify(data))


def identify(data: bytes) -> tuple[str, bool]:
    """The encoding, and whether the bytes are damaged. This is the part worth caching."""
    from charset_normalizer import from_bytes

    # Markdown is too full of symbols to be judged by how much it looks like prose. With a sample
    # of one byte and no threshold, what decides is the BOM, and which candidates the bytes fit.
    match = from_bytes(
        data,
        cp_isolation=_candidates(data),
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    encoding = _encoding_to_save_in(match)
    return encoding, match is None or (encoding == WINDOWS_1252 and _holds_utf_8(data))


def decode_as(data: bytes, encoding: str, is_lossy: bool) -> Decoded:
    """Raises BinaryFile."""
    saved = data.decode(encoding, "replace")
    if "\0" in saved:
        raise BinaryFile("is binary, not text")
    return Decoded(
        text=saved.removeprefix(_BOM).replace("\r\n", "\n").replace("\r", "\n"),
        encoding=encoding,
        has_bom=saved.startswith(_BOM),
        newline=_usual_newline(saved),
        is_lossy=is_lossy,
    )


def _candidates(data: bytes) -> list[str]:
    """Without its zero bytes, UTF-16 is no candidate: a short UTF-8 file can pass for Chinese."""
    head = data[:256]
    if head[1::2].count(0) * 4 > len(head):
        return [*_WITH_BOM, "utf_16_le"]
    if head[0::2].count(0) * 4 > len(head):
        return [*_WITH_BOM, "utf_16_be"]
    return [*_WITH_BOM, "utf_8", "cp1252"]


def _encoding_to_save_in(match: "CharsetMatch | None") -> str:
    """The name includes the byte order, which a file keeps when it is written back."""
    if match is None:
        return UTF_8
    if match.encoding not in _WITH_BOM:
        return _NAMES[match.encoding]
    name = match.encoding.replace("_", "-")
    if match.raw.startswith(codecs.BOM_UTF16_LE):  # The little-endian BOM of UTF-32 starts so too.
        return f"{name}-le"
    return f"{name}-be"


def _holds_utf_8(data: bytes) -> bool:
    """An edit made in Windows-1252 could cut such characters in two."""
    return not data.decode(UTF_8, "ignore").isascii()


def _usual_newline(text: str) -> str:
    if "\r" not in text:
        return "\n"
    if "\n" not in text:
        return "\r"
    if text.count("\r\n") * 2 > text.count("\n"):
        return "\r\n"
    return "\n"
