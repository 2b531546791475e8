"""The paths that a text about this repository puts in a real folder, and that no commit has.

Each is a note. Nothing proves that it was meant to exist, and many are examples.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator

from contextcap.documents.markdown.named_paths import BARE, DRAWN, NamedPath, named_paths
from contextcap.repo import paths
from contextcap.rules.rule import NOTE, Finding
from contextcap.rules.stale.lines import Mention
from contextcap.rules.stale.past import InHistory
from contextcap.rules.stale.places import Place, ending_in

CORRECT_OR_DELETE = "Correct the path, or delete what the text says about it."

_REAL_IN_A_TREE = 2


def invented_paths(place: Place, past: InHistory, told: set[tuple[str, int]]) -> Iterator[Finding]:
    """`told` has the document and the offset of each mention that has a finding already."""
    if place.is_linked or place.is_published or not place.knows_the_repository:
        return
    absent = []
    in_trees: Counter[tuple[int, str]] = Counter()
    for named in named_paths(place.document):
        if reading := place.find(named, place.survey.repository):
            in_trees[named.tree, paths.parent(reading.path)] += 1
        elif (place.path, named.start) not in told and (path := _in_real_folder(place, named)):
            absent.append((named, path))

    for named, path in absent:
        mention = Mention(place, named.line, named.columns)
        may_be_meant = mention.looks_back or mention.allows_absence or mention.is_yet_to_come
        is_stray = in_trees[named.tree, paths.parent(path)] < _REAL_IN_A_TREE * bool(named.tree)
        if not (may_be_meant or is_stray or past.ever_named("/".join(named.names))):
            message = f"{path} does not exist, and no commit has it"
            yield mention.finding(NOTE, path, message, CORRECT_OR_DELETE)._replace(confidence="low")


def _in_real_folder(place: Place, named: NamedPath) -> str | None:
    """One that holds files of its kind. A name alone has a folder only in a tree or a list."""
    files = place.survey.repository
    before = place.document.line(named.line)[: named.column - 1]
    in_pattern = before.endswith(tuple("}])*>/")) or before.count("{") > before.count("}")
    # In running text, a slash as often means "or", and `Node.js` is no file.
    may_be_words = named.style == BARE and not (named.has_extension and len(named.names) > 1)
    is_drawn = named.style == DRAWN and (named.has_extension or named.path.endswith("/"))
    is_checkable = is_drawn or (place.is_checkable(named) and not may_be_words)
    if in_pattern or not is_checkable or ending_in("/".join(named.names), files):
        return None
    for reading in place.readings(named):
        extension = posixpath.splitext(reading.path)[1]
        beside = files.children(paths.parent(reading.path))
        is_placed = len(named.names) > 1 or reading.folder or named.style == DRAWN
        if is_placed and any(one.endswith(extension) for one in beside):
            return None if place.is_ignored(named) else reading.path
    return None
