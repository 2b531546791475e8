"""The paths that a text about this repository puts in a real folder, and that no commit has."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from contextcap.documents.markdown.named_paths import BARE, DRAWN, NamedPath, named_paths
from contextcap.documents.markdown.regions import SHELL
from contextcap.repo import Repository, paths
from contextcap.rules.rule import NOTE, WARNING, Finding
from contextcap.rules.stale.lines import Mention
from contextcap.rules.stale.past import InHistory
from contextcap.rules.stale.places import Place, ending_in

CORRECT_OR_DELETE = "Correct the path, or delete what the text says about it."

_REAL_IN_A_TREE = 2
_NEARLY_THE_SAME = 0.75
_MOST_COMPARED = 200


def invented_paths(place: Place, past: InHistory, told: set[tuple[str, int]]) -> Iterator[Finding]:
    """`told` has the document and the offset of each mention that has a finding already."""
    files = place.survey.repository
    if place.is_linked or place.is_published or not place.knows_the_repository:
        return
    absent = []
    real_lines = set()
    in_trees: Counter[tuple[int, str]] = Counter()
    for named in named_paths(place.document):
        if reading := place.find(named, files):
            real_lines.add(named.line)
            in_trees[named.tree, paths.parent(reading.path)] += 1
        elif (place.path, named.start) not in told and (path := _in_real_folder(place, named)):
            absent.append((named, path))

    for named, path in absent:
        mention = Mention(place, named.line, named.columns)
        may_be_meant = mention.looks_back or mention.allows_absence or mention.is_yet_to_come
        if may_be_meant or past.ever_named("/".join(named.names)):
            continue
        if named.style == DRAWN:
            is_among_real = in_trees[named.tree, paths.parent(path)] >= _REAL_IN_A_TREE
        else:
            has_neighbour = not real_lines.isdisjoint((named.line - 1, named.line + 1))
            is_among_real = has_neighbour and named.style != SHELL and mention.is_entry
        alike = _nearly_named(path, files)
        # A skill often makes up the files of its examples.
        is_sure = place.is_instructions and (is_among_real or alike is not None)
        if is_sure or (len(named.names) > 1 and named.has_extension):
            severity = WARNING if is_sure and not place.is_left_alone else NOTE
            advice = f"Did you mean {alike}?" if alike else CORRECT_OR_DELETE
            message = f"{path} does not exist, and no commit has it"
            finding = mention.finding(severity, path, message, advice)
            yield finding._replace(confidence="medium" if is_sure else "low")


def _nearly_named(path: str, files: Repository) -> str | None:
    """A file of that name one folder down, or one beside it with nearly that name."""
    from difflib import get_close_matches

    folder = paths.parent(path)
    for namesake in ending_in(paths.basename(path), files):
        if paths.parent(paths.parent(namesake)) == folder and files.is_file(namesake):
            return namesake
    kin = {_letters(one): one for one in islice(_of_its_kind(path, files), _MOST_COMPARED)}
    close = get_close_matches(_letters(path), kin, 1, _NEARLY_THE_SAME)
    return kin[close[0]] if close and close[0] else None


def _of_its_kind(path: str, files: Repository) -> Iterator[str]:
    """What its folder holds with the same extension. For a folder, that is everything."""
    extension = posixpath.splitext(path)[1]
    beside = files.children(paths.parent(path))
    return (one for one in beside if one.endswith(extension))


def _letters(path: str) -> str:
    """Of a file's name before its first dot. Dates and serial numbers would make names alike."""
    return "".join(filter(str.isalpha, paths.basename(path).partition(".")[0]))


def _in_real_folder(place: Place, named: NamedPath) -> str | None:
    """A file's name alone has a folder only in a command, a tree or a list that gives one."""
    files = place.survey.repository
    before = place.document.line(named.line)[: named.column - 1]
    in_pattern = before.endswith(tuple("}])*>/")) or before.count("{") > before.count("}")
    is_drawn = named.style == DRAWN and (named.has_extension or named.path.endswith("/"))
    # In running text, a slash as often means "or".
    may_be_words = named.style == BARE and not named.has_extension
    is_checkable = is_drawn or (place.is_checkable(named) and not may_be_words)
    if in_pattern or not is_checkable or ending_in("/".join(named.names), files):
        return None
    for reading in place.readings(named):
        is_placed = len(named.names) > 1 or reading.folder or named.style in (SHELL, DRAWN)
        if is_placed and any(_of_its_kind(reading.path, files)):
            return None if place.is_ignored(named) else reading.path
    return None
