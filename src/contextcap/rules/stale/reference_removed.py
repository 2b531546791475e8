"""The paths that led somewhere when their line was written, and lead nowhere now."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.folder_names import by_place
from contextcap.agents.linked import folders_above
from contextcap.agents.notes import Reference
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
from contextcap.documents.markdown.regions import SHELL, SOURCE
from contextcap.repo import Repository, paths
from contextcap.rules.agent_notes import references
from contextcap.rules.rule import CHANGE, ERROR, WARNING, Context, Finding, Fix, Rule
from contextcap.rules.stale.lines import HAS_BOTH_NAMES, Mention
from contextcap.rules.stale.moves import Step
from contextcap.rules.stale.past import InHistory, Past, Then, in_change
from contextcap.rules.stale.places import Place, Reading, ending_in, places

DOCUMENTATION = """\
A change deletes or moves a file or folder, and the context still names it: by link, in backticks,
in a code block, in a drawn tree, or under a heading or list item that names its folder. The agent
then searches for it, or acts on a description of code that is gone. The hook stops that commit
although it touches no context file. The rule runs with `--base`, and against HEAD in a hook and
with `--staged`.

In a linked document it is an error only if startup text names that document directly. In the
others, and in a README or the like, it is a warning. A changelog is not checked.

After a move, `contextcap check --fix` writes the new path in the style of the old one. Give it the
same `--staged` or `--base`. In a line about the past it changes only a link or an import. After a
deletion, rewrite or delete the line.

Exempt are lines that the change itself wrote, a name that still resolves from another folder, a
path that Git now ignores, and paths in the project that a published skill will be used on. So is a
lone name in a list of others that the repository never had, such as the lock files of several
package managers. A file's name alone, such as `dates.ts` for `src/utils/dates.ts`, is a warning
when the last file of that name goes. So is a deleted file that the line has the agent create, or
read "if present". An `@` import is left to `import-missing`, which gets the same fix, and to
`import-local`.
"""

_SHORT_PATH = 2
_MODULE_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".py", ".rs")


class Removed(NamedTuple):
    place: Place
    named: NamedPath
    old: str
    new: str | None
    step: Step
    edit: Edit | None
    is_certain: bool
    """False where the line may mean another file."""
    is_late: bool
    """Whether the line was written after the path had gone."""

    @property
    def mention(self) -> Mention:
        return Mention(self.place, self.named.line, self.named.columns)

    @property
    def may_be_deliberate(self) -> bool:
        """A sentence may well name what its author knew to be gone. An entry or a command won't."""
        place, named = self.place, self.named
        if not self.is_late or named.style == LINK:
            return False
        if place.is_linked or named.style == DRAWN:
            return place.is_linked
        if named.style == SHELL:
            return "#" in place.document.line(named.line)[: named.column]
        knows_new_name = self.new is not None and paths.basename(self.new) in place.document.text
        is_pointer = place.is_instructions and named.has_extension and len(named.names) > 1
        return not self.mention.is_entry and (knows_new_name or not is_pointer)

    @property
    def may_be_absent(self) -> bool:
        return self.new is None and self.named.style != LINK and self.mention.allows_absence


def check(context: Context) -> Iterator[Finding]:
    assert context.comparison
    for spellings in removed_by_line(context.survey, in_change(context.comparison)):
        is_error = any(one.is_certain and not one.may_be_absent for one in spellings)
        is_error = is_error and spellings[0].place.can_fail
        yield as_finding(spellings, ERROR if is_error else WARNING)


def moved_import_fix(context: Context, reference: Reference) -> Fix | None:
    """For `import-missing`, which reports an import whose target the change moved."""
    if context.comparison is None:
        return None
    after_the_at_sign = (reference.source, reference.mention.line, reference.mention.column + 1)
    for removed in _removed(context.survey, in_change(context.comparison)):
        if (removed.place.path, removed.named.line, removed.named.column) == after_the_at_sign:
            return as_finding([removed], ERROR).fix
    return None


def removed_by_line(survey: Survey, past: Past) -> list[list[Removed]]:
    """A link often spells its path twice. Broken imports have a rule of their own."""
    by_line: dict[tuple[str, int, str | None], list[Removed]] = {}
    for removed in _removed(survey, past):
        key = (removed.place.path, removed.named.line, removed.old)
        by_line.setdefault(key, []).append(removed)
    for reference, _ in references(survey, "missing", "local"):
        by_line.pop((reference.source, reference.mention.line, reference.target), None)
    return list(by_line.values())


def as_finding(spellings: list[Removed], severity: str) -> Finding:
    first = max(spellings, key=lambda removed: removed.is_certain)
    place, named = first.place, first.named
    message = f"{first.step.does('delete')} {first.old}, which this line still names"
    advice = "Rewrite or delete the line."
    if first.new:
        message = (
            f"{first.step.does('move')} {first.old} to {first.new}, and this line has the old path"
        )
        advice = "Write the new path."
    fix = None
    edits = [removed.edit for removed in spellings if removed.edit]
    if twin := _entry_with_new_path(first):
        advice = f"Line {twin} already has the new path: merge this line into it."
    elif first.edit and named.style != LINK and first.mention.stands_beside(first.edit.text):
        advice = HAS_BOTH_NAMES
    elif first.edit and len(edits) == len(spellings):
        advice = f"Write {first.edit.text}."
        fix = Fix(f"Replace {named.written} with {first.edit.text}", {place.path: edits})
    target = next((removed for removed in spellings if removed.named.style == LINK), first)
    return first.mention.finding(severity, first.old, message, advice)._replace(
        confidence="high" if first.is_certain and not first.may_be_absent else "medium",
        cause=f"{place.path}:{named.line}:{named.names[-1]}",
        fix=target.mention.safe_fix(fix, severity, first.step.commit),
        commit=first.step.commit,
    )


def _entry_with_new_path(removed: Removed) -> int | None:
    """The next line above or below that starts as this one would after the fix."""
    document, named = removed.place.document, removed.named
    if removed.edit is None:
        return None
    line = document.line(named.line)
    start = line[: named.column - 1] + removed.edit.text
    closing = line[named.columns[1] - 1 :][:1]
    for number in (named.line - 1, named.line + 1):
        other = document.line(number) if 1 <= number <= len(document.lines) else ""
        if other[: len(start) + 1] == start + closing:
            return number
    return None


def _removed(survey: Survey, past: Past) -> list[Removed]:
    def find() -> list[Removed]:
        return [removed for place in places(survey) for removed in _Search(place, past)]

    return survey.remember(("removed-paths", past), find)


class _Search:
    def __init__(self, place: Place, past: Past) -> None:
        self._place = place
        self._past = past
        self._now = place.survey.repository
        self._named = named_paths(place.document)
        self._own_trees: dict[tuple[int, str], bool] = {}

    def __iter__(self) -> Iterator[Removed]:
        place = self._place
        drawn: set[tuple[int, str]] = set()
        for named in self._named:
            may_be_gone = any(map(self._past.may_have_changed, named.names))
            if not may_be_gone or place.find(named, self._now):
                continue
            then = self._past.when_written(place, named.line, named.written)
            if then is None:
                continue
            last_seen = self._last_seen(named, then)
            then = last_seen or then
            direct = place.find(named, then.files, self._bases(then))
            reading = (
                self._if_meant(named, direct, then) if direct else self._by_ending(named, then)
            )
            if reading is None or place.ignores(named, reading.path):
                continue
            if named.style == DRAWN:  # A folder that is gone speaks for the entries below it.
                if any((named.tree, above) in drawn for above in paths.lineage(reading.path)):
                    continue
                drawn.add((named.tree, reading.path))
            step, new = self._fate(reading.path)
            if step:
                edit = place.respelled(named, reading, new) if new else None
                is_certain = bool(direct) or len(named.names) > 1 or named.style == DRAWN
                yield Removed(
                    place, named, reading.path, new, step, edit, is_certain, bool(last_seen)
                )

    def _last_seen(self, named: NamedPath, then: Then) -> Then | None:
        """For a line that was written from an older text, after the path had gone."""
        history, ending = self._past, _ending(named)
        if not isinstance(history, InHistory) or not (_is_whole(named) or len(named.names) > 1):
            return None
        formerly = history.ever_named(ending)
        if not formerly or ending_in(ending, self._now) or self._was_there(named, then):
            return None
        mention = Mention(self._place, named.line, named.columns)
        if named.style not in (LINK, DRAWN) and (mention.looks_back or mention.allows_absence):
            return None
        direct = [one.path for one in self._place.readings(named) if one.path in formerly]
        is_telling = "/" in ending or (mention.is_entry and named.style in (CODE, DRAWN))
        for path in direct or formerly[:1] * is_telling:
            # Whoever removes a path and writes it in one commit knows that it is gone.
            if (step := self._removal(path)) and step.commit not in (None, then.commit):
                return Then(step.before, then.path, f"{step.commit}^")
        return None

    def _bases(self, then: Then) -> list[str]:
        if then.path == self._place.path:
            return self._place.bases
        return [*folders_above([then.path]), *self._place.bases]

    def _if_meant(self, named: NamedPath, reading: Reading, then: Then) -> Reading | None:
        """None if the text only happens to spell that path."""
        old = then.files.resolve(reading.path)
        # If it is still there, it is the document that moved.
        if self._now.exists(reading.path) or not (old.is_file or old.is_folder):
            return None
        if named.style == DRAWN and not self._is_own_tree(named, then):
            return None
        if named.style != LINK and self._means_another(named, reading, then):
            return None
        if reading.base not in self._place.bases and not named.folders:
            reading = reading._replace(base=self._place.folder)
        return reading._replace(path=old.path)

    def _means_another(self, named: NamedPath, reading: Reading, then: Then) -> bool:
        if not self._place.is_own(reading.path):
            return True
        is_lone = "/" not in named.written.rstrip("/") and named.style != DRAWN
        if is_lone and not reading.folder:
            # `package.json` or `src/` may mean any of that name.
            if any(map(then.files.exists, ending_in(named.names[0], self._now))):
                return True
            if self._is_among_strangers(named, then):
                return True
        if named.has_extension or named.written.endswith("/"):
            return False
        # An import is relative to the sample's file, and a folder that became a module keeps it.
        if named.style == SOURCE and named.written.startswith(("./", "../")):
            return True
        return any(self._now.is_file(reading.path + ending) for ending in _MODULE_ENDINGS)

    def _is_among_strangers(self, named: NamedPath, then: Then) -> bool:
        """As in "`yarn.lock` means Yarn, `bun.lock` means Bun", or in a list of branch prefixes."""
        had, lacked = 0, 0
        for line in range(named.line - 1, named.line + 2):
            for other in self._lone_names.get(line, ()):
                if other.written != named.written and other.has_extension == named.has_extension:
                    is_known = bool(then.files.named(other.names[0]))
                    had += is_known
                    lacked += not is_known and not self._place.is_ignored(other)
        return lacked > had

    @cached_property
    def _lone_names(self) -> dict[int, list[NamedPath]]:
        by_line: dict[int, list[NamedPath]] = {}
        for named in self._named:
            if named.style == CODE and len(named.names) == 1 and not named.is_partial:
                by_line.setdefault(named.line, []).append(named)
        return by_line

    def _is_own_tree(self, named: NamedPath, then: Then) -> bool:
        """A tree of which half was never here shows some other project."""
        key = (named.tree, then.commit)
        if key not in self._own_trees:
            entries = [one for one in self._named if one.tree == named.tree]
            found = [one for one in entries if self._was_there(one, then)]
            self._own_trees[key] = 2 * len(found) > len(entries)
        return self._own_trees[key]

    def _was_there(self, named: NamedPath, then: Then) -> bool:
        reading = self._place.find(named, then.files, self._bases(then))
        return bool(reading or ending_in(_ending(named), then.files))

    def _by_ending(self, named: NamedPath, then: Then) -> Reading | None:
        """A text about one package may write `utils/dates.ts` for `web/src/utils/dates.ts`."""
        ending = _ending(named)
        is_short = named.style in (CODE, BARE, DRAWN, SHELL) and named.written[0] not in "./"
        if not (is_short and _is_whole(named)) or self._place.is_published:
            return None
        matches = ending_in(ending, then.files)
        if len(matches) != 1 or ending_in(ending, self._now):
            return None
        (old,) = matches
        # A sample project shares a short path with the text by chance, and a long one does not.
        if len(named.names) <= _SHORT_PATH and by_place(then.files, old):
            return None
        if named.style == DRAWN and not self._is_own_tree(named, then):
            return None
        if "/" not in ending and self._is_among_strangers(named, then):
            return None
        return Reading(old.removesuffix("/".join(named.names)).rstrip("/") or paths.ROOT, old)

    def _fate(self, path: str) -> tuple[Step | None, str | None]:
        """The step that removed a path, and where the path is today after any number of moves."""
        first = step = self._removal(path)
        visited = {path}
        while step and (new := step.destination(path)) and new not in visited:
            if self._now.exists(new):
                return first, new
            visited.add(new)
            path, step = new, self._removal(new)
        return step or first, None

    def _removal(self, path: str) -> Step | None:
        def holds(files: Repository) -> bool:
            return files.exists(path)

        return self._past.ending([path], holds)


def _is_whole(named: NamedPath) -> bool:
    """Whether its spelling shows that it is a file or a folder, as that of `and/or` does not."""
    is_marked = named.has_extension or named.written.endswith("/") or named.style == DRAWN
    return is_marked and not named.is_partial


def _ending(named: NamedPath) -> str:
    folder = named.folders[0] if named.style == DRAWN else ""
    return "/".join([*filter(None, folder.split("/")), *named.names])


RULE = Rule(
    id="reference-removed",
    summary="A change deletes or moves a path that a context file still names.",
    default="error, in a change",
    documentation=DOCUMENTATION,
    check=check,
    judges=CHANGE,
)
