"""Bytes as people save them, turned into text with LF line endings."""

import codecs
from typing import NamedTuple

from contextcap.errors import UnreadableFile

UTF_8 = "utf-8"

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, UTF_8),
)


class Decoded(NamedTuple):
    text: str
    encoding: str
    has_bom: bool
    newline: str
    is_lossy: bool = False

    def encode(self, text: str) -> bytes:
        """`text` saved the way the original was."""
        return ("\ufeff" * self.has_bom + text.replace("\n", self.newline)).encode(self.encoding)


class BinaryFile(UnreadableFile):
    pass


def decode(data: bytes) -> Decoded:
    """Raises BinaryFile."""
    mark, encoding = next(
        (known for known in _BYTE_ORDER_MARKS if data.startswith(known[0])), (b"", _guess(data))
    )
    data, is_lossy = data[len(mark) :], False
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode(encoding, "replace")
        # Intact multi-byte characters mean damaged UTF-8, not a legacy encoding.
        if not mark and encoding == UTF_8 and text.replace("\ufffd", "").isascii():
            encoding = "windows-1252"
            text = data.decode(encoding, "replace")
        is_lossy = "\ufffd" in text
    if "\0" in text:
        raise BinaryFile("is binary, not text")
    newline = "\n"
    if "\r" in text:
        endings = text.count("\r\n")
        newline = "\r" if "\n" not in text else "\r\n" if endings * 2 > text.count("\n") else "\n"
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, encoding, bool(mark), newline, is_lossy)


def _guess(data: bytes) -> str:
    """UTF-16 without a mark shows as a zero in every other byte."""
    head = data[:256]
    if b"\0" in head and len(data) % 2 == 0:
        even, odd = head[0::2].count(0), head[1::2].count(0)
        if min(even, odd) * 8 < max(even, odd) > len(head) / 4:
            return "utf-16-le" if odd > even else "utf-16-be"
    return UTF_8
