"""Finds shell commands that have neither a fence nor backticks.

Nothing marks where one ends, so it is taken to run to the end of its line.
"""

import re
from collections.abc import Iterator

_PROGRAMS = (
    r"git|gh|npm|npx|pnpm|yarn|bunx?|deno|pip[3x]?|uvx?|poetry|conda|pytest|python3?|ruff|mypy|tox"
    r"|cargo|rustc|mvn|gradle|dotnet|cmake|gcc|docker|kubectl|terraform|aws|gcloud|psql|sudo|apt"
    r"|apt-get|curl|wget|ssh|scp|rsync|grep|rg|sed|awk|jq|xargs|printf|mkdir|rmdir|chmod|chown"
    r"|ls|cd|cp|mv|rm|ln"
)
_ALSO_WORDS = (
    r"make|find|go|just|echo|cat|touch|diff|sort|head|tail|kill|tar|zip|export|source|node|bash|sh"
    r"|brew|helm|bundle|rake|java|ruby|php"
)
_PROGRAM = re.compile(
    rf"""(?<![^\s(*])(?:{_PROGRAMS}|\.{{1,2}}/[\w./-]++|[A-Z_]++=\S*+)(?=[ \t]++\S)
    | (?:\A[ \t>]*+|:\**+[ ]++|\b(?:[Rr]un|[Ee]xecute|[Tt]ype|then)[ ])
      (?P<word>{_ALSO_WORDS})(?=[ \t]++(?!sure\b)\S)
    | \b(?i:run|execute|command|usage)\**+:\**+[ ]++(?P<labelled>[a-z])
    | (?<!\S)\$[ ](?=[a-z])""",
    re.VERBOSE,
)
_SHELL_SYNTAX = re.compile(r"(?<!\S)(?:--?[A-Za-z]|(?:&&|\|\|?|2>&1)(?!\S))|[ ]\\\Z")
_LABEL = re.compile(r"[*_]*+[A-Z][\w ]{0,30}+[*_]*+:[*_]*+ ")


def command_spans(text: str) -> Iterator[tuple[int, int]]:
    """At most one for each line, from where the command may start to the end of the line."""
    offset = 0
    is_continued = False
    for line in text.split("\n"):
        start = 0 if is_continued else _start(line)
        if start is not None:
            yield offset + start, offset + len(line)
        is_continued = start is not None and line.endswith("\\")
        offset += len(line) + 1


def _start(line: str) -> int | None:
    if _SHELL_SYNTAX.search(line):
        # The program may be any word before the flag.
        label = _LABEL.match(line)
        return label.end() if label else 0
    found = _PROGRAM.search(line)
    if found is None:
        return None
    return found.start(found.lastgroup or 0)
