"""Which documents are checked, and what a path that one of them writes may mean."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from contextcap.agents.folder_names import is_archived
from contextcap.agents.linked import folders_above, has_conventional_name, is_changelog
from contextcap.agents.provenance import is_installed, is_outside_context
from contextcap.agents.skills import SKILL_FILE
from contextcap.agents.survey import Survey
from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.markdown.named_paths import (
    BARE,
    CODE,
    DRAWN,
    LINK,
    NamedPath,
    named_paths,
)
from contextcap.documents.markdown.regions import SHELL
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository, paths
from contextcap.repo.sources import MISSING
from contextcap.rules.rule import NOTE, Finding, Related

_PATTERN = lazy_pattern(r"[{}<>$*|\[\]…]|\.\.\.")
_SAMPLES_OR_PLANS = lazy_pattern(r"(?i)examples?\.md$|(?<![a-z])plans?(?:/|\.md$)")
_ENDS_A_PATH = lazy_pattern(r"[\s()<>`'\"#?|]")


def places(survey: Survey) -> list["Place"]:
    """The documents that the stale rules check: the repository's own context, and what it links.

    A changelog is left out, since it tells of the past on purpose.
    """

    def find() -> list[Place]:
        linked = [path for path in survey.linked if not is_changelog(path)]
        read = [path for path in (*survey.documents, *linked) if path not in survey.library.refused]
        return [Place(survey, path) for path in read if not is_outside_context(survey, path)]

    return survey.remember("places", find)


def once_per_file(findings: Iterable[Finding]) -> Iterator[Finding]:
    """The surest mention of each thing. The others become its related places, and join its fix."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.path, finding.subject), []).append(finding)
    for (path, _), group in groups.items():
        first = min(group, key=lambda one: (one.severity == NOTE, one.confidence != "high"))
        lines = sorted({one.line for one in group if one.severity == first.severity} - {first.line})
        first = first._replace(related=tuple(Related(path, line, "names it too") for line in lines))
        if first.fix:
            edits = {edit for one in group if one.fix for edit in one.fix.edits[path]}
            first = first._replace(fix=first.fix._replace(edits={path: sorted(edits)}))
        yield first


class Reading(NamedTuple):
    """One way to take a written path."""

    base: str
    path: str
    folder: str = ""
    """The one of the path's `folders` that is part of `base`."""


class Place:
    """Where a document stands."""

    def __init__(self, survey: Survey, path: str) -> None:
        self.survey = survey
        self.path = path
        self.document: Document = survey.documents_and_linked[path]
        self.folder = paths.parent(path)
        self._home = paths.home(path)
        self.is_skill = paths.basename(path) == SKILL_FILE
        self.is_published = not survey.agents_loading(path)
        """Whether it belongs to a skill for other projects, which no agent loads in this one."""
        linked = survey.linked.get(path)
        self.is_linked = linked is not None
        self.can_fail = linked is None or (
            linked.is_named_at_startup and not has_conventional_name(path)
        )
        """Of the linked documents, only one that startup text names can have an error."""
        self._linked = linked
        items = list(survey.files[path].items.values()) if path in survey.files else []
        self.is_instructions = any(item.kind in ("instructions", "rule") for item in items)
        self.is_main = any(item.kind == "instructions" for item in items)
        if linked:
            items = [linked.item]
        entrances = [path]
        for item in items:
            entrances += [item.found_at, *item.chain]
        self.bases = folders_above(entrances)
        """What its paths may be relative to, the nearest first."""

    def readings(
        self, named: NamedPath, bases: Sequence[str] = (), files: Repository | None = None
    ) -> Iterator[Reading]:
        """With `files`, those whose first name is missing there are left out, which is quick."""
        written, bases = named.path, bases or self.bases
        if written.startswith("/"):
            # Without an extension it is more likely a route or a slash command.
            is_path = named.style == LINK or (named.has_extension and len(named.names) > 1)
            if not is_path:
                return
            written, bases = written[1:], [paths.ROOT]
        for folder in named.folders if named.style == DRAWN else (*named.folders, ""):
            whole = f"{folder}/{written}" if folder else written
            for base in files.may_start_in(bases, whole) if files else bases:
                start = paths.follow(base, folder) if folder else base
                if start and (path := paths.follow(start, written)):
                    yield Reading(start, path, folder)

    def find(
        self, named: NamedPath, files: Repository, bases: Sequence[str] = ()
    ) -> Reading | None:
        """A path into a submodule, or through a link that leaves the repository, may be there."""
        for reading in self.readings(named, bases, files):
            if files.resolve(reading.path).kind != MISSING:
                return reading
        return None

    def is_checkable(self, named: NamedPath) -> bool:
        """By its spelling alone."""
        if named.is_partial or named.style not in (LINK, CODE, BARE, SHELL):
            return False
        path = named.path
        if not (path.endswith("/") or named.has_extension) or _PATTERN.search(path):
            return False
        names = named.names
        may_leave = ".." in path or ":" in path or "\\" in path
        if not names or (may_leave and paths.follow(self.folder, path.lstrip("/")) is None):
            return False
        if named.style == LINK:
            # A site's generator makes the pages and gives the root its meaning.
            return not path.endswith(".html") and (path.endswith(".md") or not path.startswith("/"))
        is_package = self.document.text[named.start - 1 : named.start] == "@"  # `@types/chart.js`
        is_host = len(names) > 1 and "." in names[0][1:]
        return not (path.startswith("/") or is_host or (is_package and not path.endswith(".md")))

    def is_ignored(self, named: NamedPath) -> bool:
        """A skill's folder may ignore all but SKILL.md, which says nothing of `src/app.py`."""
        if not self.survey.repository.observe("has_name", ".gitignore"):
            return False
        readings = self.readings(named)
        likely = {start: path for start, path, _ in readings if self._is_likely(start)}
        anchored = self.folders_starting(named, list(likely))
        return any(self.ignores(named, likely[start]) for start in anchored or likely)

    def ignores(self, named: NamedPath, path: str) -> bool:
        """A pattern such as `build/` names the path only if that is a folder."""
        is_ignored = self.survey.library.is_ignored
        return is_ignored(path) or (not named.has_extension and is_ignored(f"{path}/-"))

    def folders_starting(self, named: NamedPath, bases: Sequence[str]) -> list[str]:
        """The bases in which its first name is a folder."""
        first, *others = named.names
        files = self.survey.repository
        candidates = files.may_start_in(bases, first) if others else ()
        return [base for base in candidates if files.is_folder(paths.join(base, first))]

    def _is_likely(self, start: str) -> bool:
        """`.claude/*` with exceptions would otherwise ignore every path that a skill names."""
        return start in (self._home, self.folder, paths.ROOT) or "/." not in f"/{start}"

    def is_own(self, path: str) -> bool:
        """Whether a path is this repository's, and not one of a project that uses the skill."""
        if not self.is_published or self.folder == paths.ROOT:
            return True
        return path.partition("/")[0] == self.folder.partition("/")[0]

    @property
    def is_installed(self) -> bool:
        """Whether it belongs to a skill that the next update overwrites."""
        owner = self._linked.item.chain[0] if self._linked and self._linked.is_reference else None
        return is_installed(self.survey, owner or self.path)

    @property
    def is_left_alone(self) -> bool:
        """Whether nobody updates it: it is installed, or may be samples, a decision or a plan."""
        linked = self._linked
        is_remote = linked is not None and not (linked.is_named_at_startup or linked.is_reference)
        is_record = linked is not None and _SAMPLES_OR_PLANS.search(self.path) is not None
        return is_remote or is_record or is_archived(self.path) or self.is_installed

    @cached_property
    def knows_the_repository(self) -> bool:
        """Whether it names a path of this project. A text that was copied in names none."""
        for named in named_paths(self.document):
            if len(named.names) > 1 and not named.names[0].startswith("."):
                found = self.find(named, self.survey.repository)
                if found and found.base in (self._home, paths.ROOT):
                    return True
        return False

    def respelled(self, named: NamedPath, reading: Reading, path: str) -> Edit | None:
        """Another path, in the style of this one. None where no spelling would be safe."""
        from urllib.parse import quote

        base, text = reading.base, self.document.text
        if named.style == DRAWN and paths.parent(path) != paths.parent(reading.path):
            return None  # The entry belongs on another branch.
        around = text[named.start - 1 : named.start] + text[named.end : named.end + 1]
        is_import = around.startswith("@")
        is_relative_to_file = named.style == LINK or is_import or named.written.startswith("../")
        if not (paths.is_within(path, base) or is_relative_to_file or named.variable):
            base = paths.ROOT
        written = paths.relative(path, base)
        if named.written.startswith("/"):
            written = f"/{written}"
        elif named.written.startswith("./") and not written.startswith("../"):
            written = f"./{written}"
        if named.written.endswith("/"):
            written += "/"

        if named.style == LINK and "%" in named.written:
            written = quote(written)
        elif named.style == LINK and not around.startswith("<"):
            written = _ENDS_A_PATH.sub(lambda mark: quote(mark[0]), written)
        elif _ENDS_A_PATH.search(written):
            fills_span = named.style == CODE and around == "``" and "`" not in written
            if not (fills_span or named.style == LINK):
                return None
        return Edit(named.start, named.end, written)


def ending_in(ending: str, files: Repository) -> list[str]:
    """The files and folders anywhere whose last names are these."""
    return list(each_ending_in(ending, files))


def each_ending_in(ending: str, files: Repository) -> Iterator[str]:
    """A name such as `index.ts` has thousands, and each is confirmed on disk."""
    alike: list[str] = files.observe("named", ending)
    return (path for path in alike if path.endswith(ending) and files.exists(path))
