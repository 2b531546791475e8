"""Blocks as GitHub's Markdown, escaped so that text from a repository stays text."""

import html
import re
from collections.abc import Iterable

from contextcap.output.blocks.model import (
    Block,
    Bullets,
    Code,
    Fold,
    Group,
    Heading,
    Message,
    Numbers,
    Paragraph,
    Quote,
    Ranking,
    Shares,
    Span,
    Sparkline,
    Strong,
    Table,
    Text,
    Tree,
    plain,
    spans,
)
from contextcap.output.blocks.text import bars
from contextcap.wording import printable, without_workflow_commands

_FOLD = "<details>"
_UNFOLD = "</details>"

# GitHub finds mentions, addresses, issue numbers and emoji after it has undone backslash escapes.
# Only a code span stops that, and unlike an invisible character it survives copy and paste.
_LIVE = re.compile(r"@|://|www\.|#\d|gh-\d|:[\w+-]+:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?=[-+](?![^\s-])|[=:])|^\d{1,9}(?=[.)](?!\S))")
_OWN_CODE = re.compile(r"(?<!\S)(\(?)`([^`]+)`([.,;:?!)]*)(?!\S)|\S+")


def render(blocks: Iterable[Block]) -> str:
    return "\n".join(_spaced(blocks)) + "\n"


def render_within(blocks: Iterable[Block], max_bytes: int, notice: Text) -> str:
    """A page that is too long ends with `notice`, after a whole line: no code span stays open."""
    page = render(blocks)
    if len(page.encode()) <= max_bytes:
        return page
    closing = f"\n{_inline(notice)}\n"
    unfold = f"\n{_UNFOLD}\n"
    room = max_bytes - len(closing.encode())
    kept = []
    open_folds = 0
    for line in page.split("\n"):
        folds_after = open_folds
        if line.startswith(_FOLD):
            folds_after += 1
        elif line == _UNFOLD:
            folds_after -= 1
        room -= len(line.encode()) + 1
        if room < len(unfold) * max(folds_after, 1):
            break
        kept.append(f"{line}\n")
        open_folds = folds_after
    return "".join(kept) + unfold * open_folds + closing


def prose(text: str) -> str:
    """A line of our own words, escaped. What they put in backticks shows as code."""
    return _as_line(_OWN_CODE.sub(_code_or_word, printable(text)))


def code(text: str) -> str:
    """A code span. A pipe goes between two spans, where it reads the same in a table and out."""
    parts = printable(text).split("|")
    return "\\|".join(_code_span(part) for part in parts)


def _spaced(blocks: Iterable[Block]) -> list[str]:
    lines: list[str] = []
    for block in blocks:
        block_lines = _lines(block)
        if lines and block_lines:
            lines.append("")
        lines += block_lines
    return lines


def _lines(block: Block) -> list[str]:
    match block:
        case Heading(text, level):
            return [f"{'#' * level} {_inline(text)}"]
        case Paragraph(text):
            return [_inline(text)]
        case Quote(text):
            return [f"> {_inline(text)}"]
        case Table():
            return _table(block)
        case Bullets():
            return _bullets(block)
        case Tree(nodes):
            return [f"{'  ' * depth}- {_inline(text)}" for depth, text in nodes]
        case Ranking():
            return _bullets(block.bullets)
        case Sparkline():
            return [_inline([Code(bars(block)), " ", block.caption]).rstrip()]
        case Shares():
            return _table(block.table)
        case Group(blocks):
            return _spaced(blocks)
        case Fold():
            return _fold(block)


def _inline(text: Text) -> str:
    line = "".join(_span(span) for span in spans(text))
    return _as_line(line)


def _span(span: Span) -> str:
    match span:
        case Code(text):
            return code(text)
        case Message(text):
            return prose(text)
        case Strong(text):
            return f"**{_escape(text)}**"
    return _escape(plain(span))


def _table(table: Table) -> list[str]:
    titles = []
    ruler = []
    for column in table.header:
        if isinstance(column, Numbers):
            titles.append(_inline(column.title))
            ruler.append("---:")
        else:
            titles.append(_inline(column))
            ruler.append("---")
    rows = [titles, ruler]
    for row in table.rows:
        rows.append([_inline(cell) for cell in row])
    return [f"| {' | '.join(cells)} |" for cells in rows]


def _bullets(bullets: Bullets) -> list[str]:
    lines = []
    for number, item in enumerate(bullets.items, 1):
        marker = f"{number}." if bullets.is_numbered else "-"
        lines.append(f"{marker} {_inline(item)}")
    return lines


def _fold(fold: Fold) -> list[str]:
    # The summary is in an HTML block, where Markdown's escapes mean nothing.
    summary = html.escape(printable(fold.summary))
    opening = without_workflow_commands(f"{_FOLD}<summary>{summary}</summary>")
    return [opening, "", *_spaced(fold.blocks), "", _UNFOLD]


def _escape(text: str) -> str:
    """Part of a line that shows as `text`: no markup, HTML, table break, link or mention."""
    return re.sub(r"\S+", lambda word: _word(word[0]), printable(text))


def _as_line(escaped: str) -> str:
    """At the start of a line, it opens no list, rule, code block or workflow command."""
    return _BLOCK_START.sub(r"\g<0>\\", escaped.lstrip(), count=1)


def _code_or_word(found: re.Match[str]) -> str:
    opening, own_code, punctuation = found.groups()
    if own_code:
        return f"{opening}{code(own_code)}{punctuation}"
    return _word(found[0])


def _word(word: str) -> str:
    if _LIVE.search(word):
        core = word.rstrip(".,;:?!)")
        return code(core) + word[len(core) :]
    escaped = _MARKUP.sub(r"\\\g<0>", word)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _code_span(text: str) -> str:
    if not text:
        return ""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    # A parser drops one space from each end of a span that has both, unless it is all spaces.
    has_fragile_end = text[0] in "` " or text[-1] in "` "
    if has_fragile_end and text.strip(" "):
        text = f" {text} "
    return without_workflow_commands(f"{fence}{text}{fence}")
