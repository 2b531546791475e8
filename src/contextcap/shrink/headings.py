"""Markdown as plain words, for labels, summaries and file names."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

_MAX_NAME_BYTES = 60
# An agent would load the first four by name on macOS, and Windows reserves the rest.
_RESERVED = re.compile(r"claude|agents|gemini|skill|con|prn|aux|nul|(?:com|lpt)\d")
_CODE_OR_MENTION = re.compile(r"(`++[^`]*+`++)|(?<![^\s*_])@[^\s`*]++")


def plain_text(markdown: str) -> str:
    """One line with no markup but code spans."""
    import pyromark

    parts = []
    events: Any = pyromark.events(markdown)
    for event in events:
        if event in ("SoftBreak", "HardBreak") or event in ({"End": "Item"}, {"End": "Paragraph"}):
            parts.append(" ")
        elif isinstance(event, dict) and "Text" in event:
            parts.append(event["Text"].replace("`", "'"))
        elif isinstance(event, dict) and "Code" in event:
            parts.append("`" + event["Code"].replace("`", "'") + "`")
    return " ".join("".join(parts).split())


def heading_title(source: str) -> str:
    return plain_text(source if source.lstrip().startswith("#") else "# " + _unlined(source))


def _unlined(setext_heading: str) -> str:
    return " ".join(setext_heading.split("\n")[:-1])


def without_imports(text: str) -> str:
    """With each `@path` in backticks, where no agent follows it."""
    return _CODE_OR_MENTION.sub(lambda found: found[1] or f"`{found[0]}`", text)


def word_characters(text: str, *, also: str, otherwise: str) -> str:
    """Letters, their combining marks and digits, in any script."""
    return "".join(
        c if c in also or unicodedata.category(c)[0] in "LMN" else otherwise
        for c in unicodedata.normalize("NFC", text)
    )


def slug(title: str, fallback: str = "section") -> str:
    """A lowercase, hyphenated name that every file system accepts."""
    title = re.sub("['’\ufe0f\u20e3]", "", title.lower())
    name = "-".join(word_characters(title, also="", otherwise=" ").split())
    if len(name.encode()) > _MAX_NAME_BYTES:
        name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
        name = name.rpartition("-")[0] or name
    return f"{name}-{fallback}" if _RESERVED.fullmatch(name) else name or fallback


class Names:
    """Hands out each name once. A repeat gains `-1`, `-2` and so on."""

    def __init__(
        self, reserved: Iterable[str] = (), is_taken: Callable[[str], bool] = lambda name: False
    ) -> None:
        self._given = {name.casefold() for name in reserved}
        self._numbers: dict[str, count[int]] = {}
        self._is_taken = is_taken

    def unique(self, stem: str, suffix: str = "") -> str:
        name = stem + suffix
        while name.casefold() in self._given or self._is_taken(name):
            name = f"{stem}-{next(self._numbers.setdefault(stem, count(1)))}{suffix}"
        self._given.add(name.casefold())
        return name
