"""Words such as "see *Logging* below" that a move leads astray. A person has to reword them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from contextcap.shrink.fit.source import Source
from contextcap.shrink.pointers import name_of

_POINTS = re.compile(r"(?i)\b(?:see|above|below|section|under)\b|参见|详见|参照|上記|下記|後述")
_NAME = re.compile(
    r"""[*"“「『]+ ([^\s*"“”「」『』][^*"“”「」『』\n]{1,80}) [*"”」』]
    | \b(?:[Tt]he|[Ss]ee)\ ([A-Z][\w-]*(?:\ [\w&-]+){0,5}?)\ (?:section|above|below)\b""",
    re.VERBOSE,
)


class CrossReference(NamedTuple):
    path: str
    line: int
    """Before any edit."""
    name: str
    holder: str
    """The file that the line ends up in."""
    destination: str
    """The file that the named text ends up in."""


def separated(source: Source, home_of: Callable[[int], str]) -> Iterator[CrossReference]:
    """A heading that stays above its pointer still leads the reader on, so it is not listed."""
    structure = source.document.structure
    places: dict[str, list[int]] = {}
    for block in structure.blocks:
        places.setdefault(name_of(structure, block), []).append(block.first_line)
    for block in structure.blocks:
        if block.kind == "code" or not _POINTS.search(text := structure.source(block)):
            continue
        holder = home_of(block.first_line)
        for found in _NAME.finditer(text):
            name = found[1] or found[2]
            homes = [home_of(line) for line in places.get(name, ())]
            if homes and holder not in homes:
                line = block.first_line + text.count("\n", 0, found.start())
                yield CrossReference(source.path, line, name, holder, homes[0])
