"""`primaryLocationLineHash`, by which GitHub matches an alert with the same one in other runs.

upload-sarif warns about any value but the one that it computes, so this is the same function: a
polynomial over the next 100 UTF-16 units from the start of a line, without blanks and tabs.
"""

import re
from collections import Counter

_UNITS = 100
_BASE = 37
_END_OF_FILE = "\uffff"


class LineHashes:
    def __init__(self, data: bytes) -> None:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace"))
        text = re.sub(r"[ \t]", "", text) + _END_OF_FILE
        self._windows: list[tuple[bytes, int]] = []
        seen: Counter[bytes] = Counter()
        start = 0
        for line in text.split("\n"):
            window = text[start : start + _UNITS].ljust(_UNITS, "\0").encode("utf-16-be")
            window = window[: 2 * _UNITS]
            seen[window] += 1
            self._windows.append((window, seen[window]))
            start += len(line) + 1

    def of(self, line: int) -> str | None:
        """The hash, then which of the lines with that hash this is. None past the last line."""
        if not 1 <= line <= len(self._windows):
            return None
        window, occurrence = self._windows[line - 1]
        value = 0
        for at in range(0, len(window), 2):
            value = value * _BASE + int.from_bytes(window[at : at + 2])
        return f"{value % 2**64:x}:{occurrence}"
