"""Puts repository text into Markdown so that it stays text."""

import re
from collections.abc import Collection, Iterable, Sequence

from contextcap.wording import printable, without_workflow_commands

# GitHub finds mentions, addresses, issue numbers and emoji after it has undone backslash escapes.
# Only a code span stops that, and unlike an invisible character it survives copy and paste.
_LIVE = re.compile(r"@|://|www\.|#\d|gh-\d|:[\w+-]+:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?=[-+](?![^\s-])|[=:])|^\d{1,9}(?=[.)](?!\S))")
_OWN_CODE = re.compile(r"(?<!\S)(\(?)`([^`]+)`([.,;:?!)]*)(?!\S)|\S+")


def escape(text: str) -> str:
    """One line that shows as `text`: no markup, HTML, table break, link or mention."""
    return _inline(re.sub(r"\S+", lambda word: _word(word[0]), printable(text)))


def prose(text: str) -> str:
    """Like `escape`, for our own messages: what they put in backticks shows as code."""
    return _inline(
        _OWN_CODE.sub(
            lambda found: found[1] + code(found[2]) + found[3] if found[2] else _word(found[0]),
            printable(text),
        )
    )


def code(text: str) -> str:
    """A code span. A pipe goes between two spans, where it reads the same in a table and out."""
    return "\\|".join(_span(part) if part else "" for part in printable(text).split("|"))


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Collection[int] = ()
) -> list[str]:
    """The lines of a table of escaped cells. `numeric` indexes the right-aligned columns."""
    ruler = ["---:" if index in numeric else "---" for index in range(len(header))]
    return [f"| {' | '.join(cells)} |" for cells in (header, ruler, *rows)]


def _word(word: str) -> str:
    if _LIVE.search(word):
        core = word.rstrip(".,;:?!)")
        return code(core) + word[len(core) :]
    escaped = _MARKUP.sub(r"\\\g<0>", word)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _inline(line: str) -> str:
    """At the start of a line, it opens no list, rule, code block or workflow command."""
    return _BLOCK_START.sub(r"\g<0>\\", line.lstrip(), count=1)


def _span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # A parser drops one space from each end of a span that has both.
    padding = " " * bool(text.strip(" ") and {text[0], text[-1]} & {"`", " "})
    return without_workflow_commands(f"{fence}{padding}{text}{padding}{fence}")
