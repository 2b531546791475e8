"""Tells, for any line of a document, what kind of text it is."""

from contextcap.documents import Document
from contextcap.text.patterns import lazy_pattern

PROSE, SHELL, PLAIN_BLOCK, SOURCE, UNREAD = "prose", "shell", "block", "source", "unread"

CODE_SPAN = lazy_pattern(r"(?<!`)(`++)(?P<code>[^`\n]++)\1(?!`)")

_FENCE = lazy_pattern(r"\s*```+\s*(?P<info>[^`]*)")
_SHELLS = lazy_pattern(r"(?:ba|z|fi)?sh|shell\S*|console|terminal|powershell|pwsh|cmd|bat|!")
_FIELD_WITH_PATHS = lazy_pattern(r"(?:description|allowed-tools):")
# An entry of a drawn tree is relative to the entry above it.
_TREE_BRANCH = lazy_pattern(r"[├└│┣┗]|[|`+]-- ")


def line_kinds(document: Document) -> list[str]:
    """By line number, so the first entry stands for no line. It parses the document."""
    kinds = [UNREAD] + [PROSE] * len(document.lines)
    for number in range(1, document.text.count("\n", 0, document.frontmatter.length) + 1):
        if not _FIELD_WITH_PATHS.match(document.lines[number - 1]):
            kinds[number] = UNREAD
    sample_ends = 0
    for block in document.structure.every_block:
        numbers = range(block.first_line, min(block.last_line + 1, len(kinds)))
        if block.kind == "code":
            if block.first_line <= sample_ends:
                continue
            kind = _kind_of_code(block.detail)
            if block.detail in ("markdown", "md"):
                meant = _end_as_meant(document.lines, block.first_line) or 0
                sample_ends = max(meant, block.last_line)
                numbers = range(block.first_line, min(sample_ends + 1, len(kinds)))
            for number in numbers:
                is_tree = _TREE_BRANCH.search(document.lines[number - 1])
                kinds[number] = UNREAD if is_tree else kind
        elif block.kind == "html" and document.structure.source(block).lstrip().startswith("<!--"):
            for number in numbers:
                kinds[number] = UNREAD
    return kinds


def _end_as_meant(lines: list[str], first_line: int) -> int | None:
    """Authors nest fences of one length in a sample of Markdown, and a parser ends it too soon."""
    depth = 0
    for number, line in enumerate(lines[first_line - 1 :], first_line):
        if fence := _FENCE.fullmatch(line):
            depth += 1 if fence["info"] else -1
            if depth <= 0:
                return number
    return None


def _kind_of_code(info: str) -> str:
    language = info.lower().partition(" ")[0]
    if language in ("", "text", "txt"):
        return PLAIN_BLOCK
    if _SHELLS.fullmatch(language):
        return SHELL
    return SOURCE
