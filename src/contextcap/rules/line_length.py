from collections.abc import Iterator

from contextcap.documents import Document
from contextcap.documents.patterns import lazy_pattern
from contextcap.rules.passive_has_actions import passive_files
from contextcap.rules.rule import WARNING, Context, Finding, Rule
from contextcap.rules.size import ONE_FILE, Size, SizeRule

DOCUMENTATION = """\
A very long line of prose in a startup file hides size from the line count, and its edits are hard
to review.

Break it up, or raise `max_line_length`.
"""

_ID = "line-length"
_ADDRESS = lazy_pattern(r"(?:https?://|data:)[^\s)]+")


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for file in passive_files(survey):
        limit = survey.config.for_path(file.path).max_line_length
        if long_lines := _long_lines(file.document, limit):
            number, length = long_lines[0]
            longest = max(length for _, length in long_lines)
            more = ""
            if len(long_lines) > 1:
                more = f"; {len(long_lines):,} lines in this file are too long"
            yield Finding(
                WARNING,
                file.path,
                number,
                f"this line has {length:,} characters, {length - limit:,} over the limit of "
                f"{limit:,}{more}",
                f"Break it up, or raise {survey.config.where('max_line_length')}.",
                agents=tuple(file.at_startup),
                size=Size({"lines": len(long_lines), "characters": longest}),
            )


def _long_lines(document: Document, limit: int) -> list[tuple[int, int]]:
    lengths = [
        (number, len(line.rstrip()))
        for number, line in enumerate(document.lines, 1)
        if len(line) > limit and len(_ADDRESS.sub("", line).rstrip()) > limit
    ]
    if not lengths:
        return []
    skipped = set(range(document.text[: document.frontmatter.length].count("\n") + 1))
    for first, last in document.derive("not-prose", lambda: _not_prose(document)):
        skipped.update(range(first, last + 1))
    return [
        row for row in lengths if row[0] not in skipped and not document.suppresses(_ID, row[0])
    ]


def _not_prose(document: Document) -> list[list[int]]:
    blocks = document.tree.of_kind("code", "table", "html")
    return [[block.first_line, block.last_line] for block in blocks]


RULE = Rule(
    id=_ID,
    summary="A startup file has a very long line of prose.",
    default="warning over 1,000 characters",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(ONE_FILE, exact=("lines",)),
)
