"""Files decoded, parsed and counted. Everything here depends on a file's content alone."""

from contextcap.documents.document import Document
from contextcap.documents.library import Library

__all__ = ["Document", "Library"]
