"""What each `@` token in a file refers to."""

import re
import unicodedata

from contextcap.agents import import_paths
from contextcap.agents.finder import Finder
from contextcap.agents.notes import Fault, Outcome, Reference
from contextcap.documents import Document
from contextcap.errors import UnreadableFile
from contextcap.markdown.mentions import MAX_MENTIONS, Mention, mentions_outside_backticks
from contextcap.repository import paths
from contextcap.repository.sources import FILE, FOLDER, SPECIAL, SUBMODULE
from contextcap.text.decoding import BinaryFile

_MAX_PATH_CHARACTERS = 1024
_REST_OF_SPACED_PATH = re.compile(r"@([^@`\n]{1,200}?\.md)\b")
_MAX_GUESSES = 200

Verdict = tuple[Outcome, str, str, str]


class ReferenceReader:
    """Claude Code's syntax, which Copilot shares."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._repository = finder.repository
        self._read: dict[tuple[str, str], list[Reference]] = {}
        self._spellings = import_paths.Spellings(finder.repository)
        self._guesses_left = _MAX_GUESSES

    def mentions(self, document: Document) -> list[Mention]:
        return document.mentions

    def path_of(self, written: str) -> str:
        return written.partition("#")[0].replace("\\ ", " ")

    def when_unresolved(self, written: str) -> Verdict | None:
        """For a token that does not look like a path."""
        return None

    def references(self, document: Document, other_folder: str) -> list[Reference]:
        """Paths are relative to the file. `other_folder` is where a link to it stands."""
        key = (document.path, other_folder)
        if key not in self._read:
            folders = list(dict.fromkeys([paths.parent(document.path), other_folder]))
            mentions = self.mentions(document)
            if len(mentions) > MAX_MENTIONS:
                cause = f"has more than {MAX_MENTIONS:,} @ tokens, the most that are followed"
                self._finder.fault(Fault(document.path, "unreadable", cause))
                mentions = []
            self._read[key] = [
                Reference(document.path, mention, *verdict)
                for mention in mentions
                if len(mention.written) <= _MAX_PATH_CHARACTERS
                and (verdict := self._judge(document, mention, folders))
            ]
        return self._read[key]

    def _find(self, written: str, folders: list[str]) -> str | None:
        places = (paths.follow(folder, written) for folder in folders)
        exists = self._repository.exists
        return next((place for place in places if place and exists(place)), None)

    def _judge(self, document: Document, mention: Mention, folders: list[str]) -> Verdict | None:
        written = self.path_of(mention.written)
        if found := self._find(written, folders):
            return self._existing(found, written)
        bare = import_paths.without_punctuation(written.lstrip("\"'").partition("#")[0])
        found = self._find(bare, folders)
        if found and self._repository.is_file(found):
            advice = f"Write {import_paths.spelled(found, folders[0])} with a space after it."
            return "punctuation", found, "", advice
        if found := self._find(self._with_spaces(document, mention), folders):
            return (
                "missing",
                found,
                "is not imported: a space ends the path",
                self._for_spaces(found, folders[0]),
            )
        if not self._is_meant_as_file(bare, mention, folders):
            return self.when_unresolved(written)
        outcome, target, cause, advice = self._absent(bare, folders[0])
        before = document.lines[mention.line - 1][max(mention.column - 2, 0) : mention.column - 1]
        is_verified = (
            before.strip() in ("", "|", ">")
            and "#" not in mention.written
            and written[0] not in "\"'"
        )
        return outcome if is_verified or outcome == "local" else "doubtful", target, cause, advice

    def _is_meant_as_file(self, bare: str, mention: Mention, folders: list[str]) -> bool:
        # Without an extension, a match in another case is chance: the tag @license and LICENSE.
        sought = paths.follow(folders[0], bare) if "." in paths.basename(bare) else None
        if sought and self._spellings.other(sought):
            return True
        return import_paths.is_meant_as_file(
            bare, mention, [*folders, paths.ROOT], self._repository
        )

    def _with_spaces(self, document: Document, mention: Mention) -> str:
        rest = _REST_OF_SPACED_PATH.match(document.lines[mention.line - 1], mention.column - 1)
        return rest[1].lstrip("\"'") if rest and " " in rest[1] else "/"

    def _for_spaces(self, path: str, folder: str) -> str:
        return f"Did you mean {import_paths.spelled(path, folder)}?"

    def _existing(self, path: str, written: str) -> Verdict | None:
        resolved = self._repository.resolve(path)
        if resolved.kind in (FOLDER, SUBMODULE) and resolved.link is None:
            return self.when_unresolved(written)
        if resolved.kind not in (FILE, SPECIAL):
            return self._behind_failed_link(path)
        try:
            self._finder.library.open(path)
        except UnreadableFile as error:
            outcome: Outcome = "doubtful" if isinstance(error, BinaryFile) else "missing"
            return outcome, resolved.path, str(error), "Import a readable text file, or drop the @."
        return "loaded", resolved.path, "", ""

    def _behind_failed_link(self, path: str) -> Verdict | None:
        fault = self._finder.link_fault(path)
        if fault is None:
            return None
        outcome: Outcome = "local" if fault.kind == "local" else "missing"
        return outcome, fault.path, fault.cause, "Point the link at something that is committed."

    def _absent(self, written: str, folder: str) -> Verdict:
        repository = self._repository
        sought = None if written.startswith("~") else paths.follow(folder, written)
        if sought is None:
            return "local", written, "is outside the repository", ""
        if verdict := self._behind_failed_link(sought):
            return verdict
        if repository.resolve(sought).kind == SUBMODULE:
            return "local", sought, "is in a submodule or another checkout", ""
        if actual := self._spellings.other(sought):
            same = unicodedata.normalize("NFC", actual) == unicodedata.normalize("NFC", sought)
            difference = "Unicode normal form" if same else "letter case"
            cause = f"differs from {actual} in {difference}, so it does not load on Linux"
            return "missing", sought, cause, f"Did you mean {import_paths.spelled(actual, folder)}?"
        if self._finder.library.is_ignored(repository.resolve(sought).path):
            return "local", sought, "is ignored by Git", ""
        if repository.is_unlisted_on_disk(sought):
            return "missing", sought, "is not tracked by Git", "Stage it with `git add`."
        return "missing", sought, "does not exist", self._advice(written, folder)

    def _advice(self, written: str, folder: str) -> str:
        # A guess searches the whole listing, and nobody reads the thousandth.
        self._guesses_left -= 1
        if self._guesses_left >= 0 and (
            likely := import_paths.likely_target(written, folder, self._repository)
        ):
            return f"Did you mean {import_paths.spelled(likely, folder)}?"
        return (
            "Restore the file or remove the import. If it is only an example, put it in backticks."
        )


class GeminiReferenceReader(ReferenceReader):
    """Gemini CLI has no escapes or fragments, and tries every token."""

    def mentions(self, document: Document) -> list[Mention]:
        if "@" not in document.text:
            return []
        rows = document.derive("bare-mentions", lambda: mentions_outside_backticks(document.text))
        return [Mention._make(row) for row in rows]

    def path_of(self, written: str) -> str:
        return written

    def when_unresolved(self, written: str) -> Verdict:
        return "prose", written, "", ""

    def _for_spaces(self, path: str, folder: str) -> str:
        return "Gemini has no escape for a space: rename the file."
