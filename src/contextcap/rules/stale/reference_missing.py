"""The paths that lead nowhere, whether or not anything proves that they should."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from contextcap.agents.import_paths import is_document
from contextcap.agents.survey import Survey
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.markdown.named_paths import (
    BARE,
    CODE,
    DRAWN,
    LINK,
    NamedPath,
    named_paths,
)
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths
from contextcap.rules.agent_notes import gathered, references
from contextcap.rules.rule import NOTE, PAST, SOFT, WARNING, Context, Finding, Fix, Rule
from contextcap.rules.stale.invented import CORRECT_OR_DELETE, invented_paths
from contextcap.rules.stale.lines import Mention
from contextcap.rules.stale.past import InHistory, Past, pasts
from contextcap.rules.stale.places import Place, each_ending_in, ending_in, once_per_file, places
from contextcap.rules.stale.reference_removed import Removed, as_finding, removed_by_line

MISSING_DOCUMENTATION = """\
A context file sends the agent to something that is provably not there: a relative link that is
broken, a path in the wrong letter case, `.yml` for `.yaml`, or a file that one of a skill's own
folders lacks. A path may be relative to the file, its skill or package, any folder above it, or the
root. Each is reported once in a file. So is a path in a plugin's manifest or marketplace entry.

With `--history` it also reports each path that existed and is gone now, and names the commit that
removed it. That is a note where the line tells of the past or has the agent create the file, and in
a sample, an installed skill, an archive, or a linked document that neither startup text names nor a
skill holds. A path that never existed is a note, if its folder does. A file's name alone is
soft if the file kept it when it moved.

Correct the path or delete the line. `contextcap check --fix` corrects the letter case, which works
on macOS and Windows but not on Linux, and the extension. With `--history` it follows a move,
except in a note or a soft finding.
"""

UNPROVEN_DOCUMENTATION = """\
A path leads nowhere, and nothing shows that it ever existed. It may be stale, or it may be an
example, a file to be created, or a path in another project. Each is reported once in a file.

`contextcap check --history` asks Git. It makes each `reference-missing` or drops it, unless the
clone is shallow or partial.

Paths that Git ignores, patterns, and the paths of a published skill are passed over.
"""

_LAST_WORD = lazy_pattern(r"(?<![\w-])([\w-]++)\\? $")  # An import escapes the space.
_LONGEST_WORD = 100
_SKILL_FOLDERS = ("scripts", "references", "assets")  # Those of the Agent Skills specification.
_A_FEW = 2
_YAML_TWINS = {"yml": "yaml", "yaml": "yml"}


class Missing(NamedTuple):
    named: NamedPath
    is_proven: bool
    edit: Edit | None = None
    """For a path that is only misspelt."""
    is_on_disk: bool = False
    """For a proven one that is only not in Git."""


class _Gaps(NamedTuple):
    """The missing paths of one document."""

    place: Place
    proven: list[list[Missing]]
    """Each path's mentions, of which at least one is proven."""
    unproven: list[NamedPath]
    """The first mention of each other path."""


def check_missing(context: Context) -> Iterator[Finding]:
    yield from _in_manifests(context)
    survey = context.survey
    told = _told_by(survey, pasts(context))
    history = next((past for past in pasts(context) if isinstance(past, InHistory)), None)
    every_proven = [(gaps.place, one) for gaps in _missing(survey) for one in gaps.proven]
    for place, mentions in every_proven:
        proven = [one for one in mentions if one.is_proven]
        if (place.path, proven[0].named.start) not in told:
            told.update((place.path, one.named.start) for one in mentions)
            findings = [_proven(place, one) for one in proven]
            if _is_not_ours_to_mend(place, proven[0], history):
                findings = [finding._replace(severity=NOTE) for finding in findings]
            yield from _as_one(findings)
    if history:
        yield from once_per_file(_stale(context, history))
    if history and context.history and not context.history.limit:
        for place in places(survey):
            yield from once_per_file(invented_paths(place, history, told))


def _is_not_ours_to_mend(place: Place, missing: Missing, history: InHistory | None) -> bool:
    """Whether the fault is in a record, or came with a text that was copied in."""
    if place.is_installed or (history and place.is_left_alone):
        return True
    if history is None or place.is_main or place.is_skill or place.is_linked:
        return False
    return not (place.knows_the_repository or history.ever_named("/".join(missing.named.names)))


def _stale(context: Context, history: InHistory) -> Iterator[Finding]:
    """Without what `reference-removed` reports."""
    told = _told_by(context.survey, pasts(context)[:-1])
    by_line = removed_by_line(context.survey, history)
    optional = {(one.place, one.old) for line in by_line for one in line if one.may_be_absent}
    for spellings in by_line:
        place, named, old, _, step, *_ = first = spellings[0]
        is_lone = len(named.names) == 1 and not named.folders
        severity = first.mention.severity_of_gone(step.commit, may_be_chance=is_lone)
        is_sample = named.style != DRAWN and first.mention.is_in_sample
        if any(one.named.style == LINK for one in spellings):
            severity = NOTE if place.is_left_alone else WARNING
        elif (place, old) in optional or first.may_be_deliberate or is_sample:
            severity = NOTE
        elif severity == WARNING and _still_finds_it(first):
            severity = SOFT
        if (place.path, named.start) not in told:
            yield as_finding(spellings, severity)


def _still_finds_it(removed: Removed) -> bool:
    """Whether the line gives only a name, which the file kept when it moved."""
    named, new = removed.named, removed.new
    is_name = named.style in (CODE, BARE) and len(named.names) == 1 and named.has_extension
    return is_name and new is not None and paths.basename(new) == named.names[0]


def _as_one(findings: list[Finding]) -> Iterator[Finding]:
    """`./a.md` and `a.md` are one path."""
    return once_per_file(one._replace(subject=findings[0].subject) for one in findings)


def check_unproven(context: Context) -> Iterator[Finding]:
    told = _told_by(context.survey, pasts(context))
    if context.history and not context.history.limit:
        return
    advice = "`contextcap check --history` can tell whether it is stale."
    if context.history:
        advice = context.history.limit
    for place, _, unproven in _missing(context.survey):
        for named in unproven:
            if (place.path, named.start) not in told:
                message = f"{named.path} does not exist, and may never have"
                yield _finding(NOTE, place, named, message, advice, "low")


def _told_by(survey: Survey, evidence: list[Past]) -> set[tuple[str, int]]:
    told: set[tuple[str, int]] = set()
    for past in evidence:
        for spellings in removed_by_line(survey, past):
            told.update((removed.place.path, removed.named.start) for removed in spellings)
    return told


def _proven(place: Place, missing: Missing) -> Finding:
    named, _, edit, is_on_disk = missing
    if edit:
        fault = "has the wrong extension"
        if named.names[-1].lower() == paths.basename(edit.text).lower() or not named.has_extension:
            fault = "is in the wrong letter case, which fails on Linux"
        fix = Fix(f"Replace {named.written} with {edit.text}", {place.path: [edit]})
        message, advice = f"{named.path} {fault}", f"Write {edit.text}."
        return _finding(WARNING, place, named, message, advice, "high")._replace(fix=fix)
    if is_on_disk:
        message, advice = f"{named.path} is not in Git", "Stage it with `git add`."
    else:
        message = f"{named.path} does not exist"
        advice = CORRECT_OR_DELETE
    return _finding(WARNING, place, named, message, advice, "medium")


def _in_manifests(context: Context) -> Iterator[Finding]:
    for note, agents in gathered(context.survey, lambda notes: notes.missing_paths):
        loss = "cannot be installed" if note.field == "source" else "is installed without it"
        yield Finding(
            WARNING,
            note.path,
            note.line,
            f"{note.target} does not exist, so the plugin {note.plugin} {loss}",
            f"Correct the path in `{note.field}`, or remove it.",
            agents=agents,
            subject=note.target,
        )


def _finding(
    severity: str, place: Place, named: NamedPath, message: str, advice: str, confidence: str
) -> Finding:
    return Finding(
        severity,
        place.path,
        named.line,
        message,
        advice,
        confidence,
        agents=place.survey.agents_loading(place.path),
        columns=named.columns,
        subject=named.path,
        cause=f"{place.path}:{named.line}:{named.names[-1]}",
    )


def _missing(survey: Survey) -> list[_Gaps]:
    """Broken imports have a rule of their own."""

    def find() -> list[_Gaps]:
        imports: dict[str, list[tuple[int, int]]] = {}
        for reference, _ in references(survey, "missing", "doubtful", "punctuation", "local"):
            # The path starts after the `@`.
            start = (reference.mention.line, reference.mention.column + 1)
            imports.setdefault(reference.source, []).append(start)
        return [_cached_gaps(place, imports.get(place.path, [])) for place in places(survey)]

    return survey.remember("missing-paths", find)


def _cached_gaps(place: Place, imports: list[tuple[int, int]]) -> _Gaps:
    inputs = (place.bases, place.is_published, place.is_linked, imports)
    find = partial(_find_gaps, place, set(imports))
    proven, unproven = place.survey.library.derive(place.document, "missing-paths", inputs, find)
    mentions = [list(map(_restored, rows)) for rows in proven]
    return _Gaps(place, mentions, list(map(NamedPath._make, unproven)))


def _restored(row: Missing) -> Missing:
    named, is_proven, edit, is_on_disk = row
    return Missing(NamedPath._make(named), is_proven, edit and Edit._make(edit), is_on_disk)


def _find_gaps(
    place: Place, imports: set[tuple[int, int]]
) -> tuple[list[list[Missing]], list[NamedPath]]:
    by_name: dict[tuple[str, ...], list[Missing]] = {}
    for missing in _not_found(place):
        if (missing.named.line, missing.named.column) not in imports:
            by_name.setdefault(tuple(missing.named.names), []).append(missing)
    proven, unproven = [], []
    for mentions in by_name.values():
        if any(one.is_proven for one in mentions):
            proven.append([_looked_for_on_disk(place, one) for one in mentions])
        else:
            unproven.append(mentions[0].named)
    return proven, unproven


def _looked_for_on_disk(place: Place, missing: Missing) -> Missing:
    if missing.edit or not missing.is_proven:
        return missing
    readings = [reading.path for reading in place.readings(missing.named)]
    is_on_disk = any(map(place.survey.repository.is_unlisted_on_disk, readings))
    return missing._replace(is_on_disk=is_on_disk)


def _not_found(place: Place) -> list[Missing]:
    every_path = [named for named in named_paths(place.document) if place.is_checkable(named)]
    own = _skills_own(place, every_path)
    if place.is_published:  # Its other paths are those of the project that installs it.
        every_path = [one for one in every_path if one.style == LINK or one.start in own]
    found = []
    for mentions in _by_meaning(every_path):
        if place.find(mentions[0], place.survey.repository):
            continue
        judged = (_judge(place, named, named.start in own) for named in mentions)
        missing = list(filter(None, judged))
        if missing and not place.is_ignored(mentions[0]):
            found += missing
    return sorted(found, key=lambda missing: missing.named.start)


def _by_meaning(every_path: list[NamedPath]) -> Iterable[list[NamedPath]]:
    """Mentions that have the same readings, and so are looked up once."""
    alike: dict[tuple[str, ...], list[NamedPath]] = {}
    for named in every_path:
        alike.setdefault((named.written, named.style, *named.folders), []).append(named)
    return alike.values()


def _judge(place: Place, named: NamedPath, is_own: bool) -> Missing | None:
    """A mention of a path that was not found."""
    repository = place.survey.repository
    if named.style == LINK:
        return Missing(named, not _may_be_sample_or_route(place, named), _correction(place, named))
    names = named.names
    ending = "/".join(names)
    edit = None
    # Most missing paths are like no other, and their ending settles that for all their readings.
    sought = names[-1] if ".." in named.path else ending
    if repository.observe("named", sought) or repository.observe("named", _yaml_twin(sought)):
        # A text about one package may leave out the folders above it.
        if not is_own and any(each_ending_in(ending, repository)):
            return None
        edit = _correction(place, named)
    is_proven = (is_own or bool(edit)) and not Mention(
        place, named.line, named.columns
    ).allows_absence
    if not is_proven and len(names) == 1 and not _is_whole_file_name(place, named):
        return None
    return Missing(named, is_proven, edit)


def _is_whole_file_name(place: Place, named: NamedPath) -> bool:
    """`Node.js`, `.md` and `me@example.sh` are no files, and `User Notes.md` is one name."""
    if not named.path[1:].endswith((".md", ".sh")) or "@" in named.path:
        return False
    end = named.column - 1
    before = place.document.line(named.line)[max(end - _LONGEST_WORD, 0) : end]
    if not before.endswith(" "):
        return True
    if named.style == CODE:
        return False
    word = _LAST_WORD.search(before)
    return not (word and ending_in(f"{word[1]} {named.path}", place.survey.repository))


def _may_be_sample_or_route(place: Place, link: NamedPath) -> bool:
    """A linked document may be a site's page, or show how to write a link to some other code."""
    if not place.is_linked or is_document(link.path):
        return False
    folders = [paths.parent(reading.path) for reading in place.readings(link)]
    return not link.has_extension or not any(map(place.survey.repository.is_folder, folders))


def _skills_own(place: Place, every_path: list[NamedPath]) -> set[int]:
    """Where the text names files of its own. If most are missing, they are examples."""
    own = [named for named in every_path if _is_skills_own(place, named)]
    is_there = {named.path: bool(place.find(named, place.survey.repository)) for named in own}
    present = sum(is_there.values())
    if len(is_there) - present > max(present, _A_FEW):
        own = [named for named in own if named.variable]
    return {named.start for named in own}


def _is_skills_own(place: Place, named: NamedPath) -> bool:
    """Whether a variable says so, or the path starts in a folder that is the skill's."""
    if "PLUGIN" in named.variable:
        repository = place.survey.repository
        plugins = [base for base in place.bases if repository.exists(f"{base}/.claude-plugin")]
        return bool(place.folders_starting(named, plugins))
    if not place.is_skill or not named.has_extension:
        return False
    if "SKILL" in named.variable or "baseDir" in named.variable:
        return True
    if place.folders_starting(named, [place.folder]):
        # A folder for what the skill writes holds nothing but a file such as `.gitkeep`.
        inside = place.survey.repository.children(paths.join(place.folder, named.names[0]))
        return not all(paths.basename(path).startswith(".") for path in inside)
    is_usual = len(named.names) > 1 and named.names[0] in _SKILL_FOLDERS
    return is_usual and not place.folders_starting(named, place.bases)


def _correction(place: Place, named: NamedPath) -> Edit | None:
    """To the one path that differs only in letter case, or in how it spells YAML's extension."""
    repository = place.survey.repository
    if len(named.names) == 1 and named.style != LINK:
        # One of a row of names, as in "`api.md`, `security.md`", is like SECURITY.md by chance.
        extension = named.path[named.path.rfind(".") :]
        is_in_a_row = place.document.line(named.line).count(extension) > 1
        # A lone folder such as `Scripts/` may lie in any other.
        if named.style == BARE or is_in_a_row or not named.has_extension:
            return None
    for reading in place.readings(named):
        spellings = [reading.path]
        twin = _yaml_twin(reading.path)
        # A text that has both spellings offers a choice.
        if twin != reading.path and paths.basename(twin) not in place.document.text:
            spellings.append(twin)
        for wanted in spellings:
            matches = [path for path in repository.named(wanted) if len(path) == len(wanted)]
            if len(matches) == 1:
                return place.respelled(named, reading, matches[0])
    return None


def _yaml_twin(path: str) -> str:
    """`a.yaml` for `a.yml` and the reverse. Any other path stays as it is."""
    stem, _, extension = path.rpartition(".")
    return f"{stem}.{_YAML_TWINS[extension]}" if extension in _YAML_TWINS else path


RULES = (
    Rule(
        id="reference-missing",
        summary="A link or a path provably leads nowhere.",
        default="warning",
        documentation=MISSING_DOCUMENTATION,
        check=check_missing,
        judges=PAST,
    ),
    Rule(
        id="reference-unproven",
        summary="A path leads nowhere, and nothing shows that it ever existed.",
        default="note",
        documentation=UNPROVEN_DOCUMENTATION,
        check=check_unproven,
        judges=PAST,
    ),
)
