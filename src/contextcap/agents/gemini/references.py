"""Gemini CLI's imports: it has no escapes or fragments, and tries every token."""

from contextcap.agents.references import ReferenceReader, Verdict
from contextcap.documents import Document
from contextcap.markdown.mentions import Mention, mentions_outside_backticks


class GeminiReferenceReader(ReferenceReader):
    def mentions(self, document: Document) -> list[Mention]:
        if "@" not in document.text:
            return []
        rows = document.derive("bare-mentions", lambda: mentions_outside_backticks(document.text))
        return [Mention._make(row) for row in rows]

    def path_of(self, written: str) -> str:
        return written

    def when_unresolved(self, written: str) -> Verdict:
        return Verdict("prose", written)

    def advice_on_spaces(self, path: str, folder: str) -> str:
        return "Gemini has no escape for a space: rename the file."
