"""Replacing parts of a text, and saving it so that no other byte of its file changes."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from contextcap.documents.patterns import lazy_pattern
from contextcap.documents.text import Decoded
from contextcap.errors import UnreadableFile

_LINE_ENDING = lazy_pattern(r"\r\n?|\n")
_ENDED_LINE = lazy_pattern(r"(?<![^\r\n])([^\r\n]*+)(\r\n?|\n)")


class Edit(NamedTuple):
    """Puts `text` in place of the characters from `start` up to `end`. Lines end in LF."""

    start: int
    end: int
    text: str = ""

    def shifted(self, distance: int) -> "Edit":
        return Edit(self.start + distance, self.end + distance, self.text)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the first is made."""
    pieces = []
    position = 0
    for edit in sorted(edits):
        if edit.start < position:
            continue
        pieces.append(text[position : edit.start])
        pieces.append(edit.text)
        position = edit.end
    pieces.append(text[position:])
    return "".join(pieces)


class SavedText:
    """How a text was saved: its encoding, its BOM and the ending of each line."""

    def __init__(self, decoded: Decoded, data: bytes) -> None:
        self._decoded = decoded
        self._endings: list[str] = _LINE_ENDING.findall(data.decode(decoded.encoding, "replace"))
        self.newline = decoded.newline
        """The ending that a new line gets."""

    def with_edits(self, edits: Iterable[Edit]) -> bytes:
        """The file's new bytes. Raises UnreadableFile if saving it would lose characters."""
        if self._decoded.is_lossy:
            raise UnreadableFile("has bytes that are not valid UTF-8, which an edit would lose")
        saved, crlf_offsets = self._text_with_endings()
        saved_edits = []
        for edit in edits:
            start = edit.start + bisect_left(crlf_offsets, edit.start)
            end = edit.end + bisect_left(crlf_offsets, edit.end)
            saved_edits.append(Edit(start, end, self._ended_like(saved[start:end], edit.text)))
        return self.encode(edited(saved, saved_edits))

    def ending(self, line: int) -> str:
        """Empty for a last line that has none."""
        if line > len(self._endings):
            return ""
        return self._endings[line - 1]

    def new_lines(self, text: str) -> str:
        return text.replace("\n", self.newline)

    def encode(self, text: str) -> bytes:
        """Text that has its line endings, in the original's encoding and with its BOM."""
        return self._decoded._replace(newline="\n").encode(text)

    def _text_with_endings(self) -> tuple[str, list[int]]:
        """The text as it was saved, and the offset of each LF that stands for a CRLF in it."""
        pieces = []
        crlf_offsets = []
        offset = 0
        for number, line in enumerate(self._decoded.text.split("\n"), start=1):
            ending = self.ending(number)
            pieces.append(line + ending)
            if ending == "\r\n":
                crlf_offsets.append(offset + len(line))
            offset += len(line) + 1
        return "".join(pieces), crlf_offsets

    def _ended_like(self, replaced: str, replacement: str) -> str:
        """A line that an edit spans and leaves as it was keeps its own ending."""
        endings: defaultdict[str, deque[str]] = defaultdict(deque)
        for line, ending in _ENDED_LINE.findall(replaced):
            endings[line].append(ending)
        *lines, unended = replacement.split("\n")
        pieces = []
        for line in lines:
            ending = endings[line].popleft() if endings[line] else self.newline
            pieces.append(line + ending)
        return "".join(pieces) + unended
