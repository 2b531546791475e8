"""`Document.saved`, for a caller that has read the file's bytes itself."""

from contextcap.documents import Document
from contextcap.markdown import edit


class SavedText(edit.SavedText):
    def __init__(self, document: Document, data: bytes) -> None:
        super().__init__(document.decoded, data)
