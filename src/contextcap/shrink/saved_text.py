"""A document's lines as they were saved, so that a rewrite changes only what it means to."""

import re

from contextcap.documents import Document


class SavedText:
    def __init__(self, document: Document, data: bytes) -> None:
        self._decoded = document.decoded
        self.newline = document.decoded.newline
        self._endings = re.findall(r"\r\n?|\n", data.decode(document.decoded.encoding, "replace"))

    def ending(self, line: int) -> str:
        """Empty for a last line that has none."""
        return self._endings[line - 1] if line <= len(self._endings) else ""

    def new_lines(self, text: str) -> str:
        return text.replace("\n", self.newline)

    def encode(self, text: str) -> bytes:
        """Text that has its line endings, in the original's encoding and with its BOM."""
        try:
            return self._decoded._replace(newline="\n").encode(text)
        except UnicodeEncodeError:  # A legacy encoding has no room for a name from another file.
            return text.encode()
