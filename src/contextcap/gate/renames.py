"""Finds where the files and directories that a baseline names have moved to.

In the change that renames, the old text is at hand, and content decides. Afterwards a check has no
history, so a file takes over old entries only if it alone has most of them, at their size.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from contextcap.agents.comparison import Comparison
from contextcap.agents.renames import Pieces, are_alike, is_bridge, paired, pieces_of_file
from contextcap.agents.survey import Survey
from contextcap.gate.base import Base
from contextcap.gate.baseline import BASELINE_FILE, Baseline, Identity, stable, todays_findings
from contextcap.gate.baseline_file import rewriting_fix
from contextcap.repo import Location, Repository, paths
from contextcap.results.check import Finding
from contextcap.rules.baseline_renamed import Move
from contextcap.rules.registry import ABOUT_TWO_FILES, RULES

_MIN_SHARE_OF_SIZE = 0.95

_Recorded = dict[tuple[str, str], dict[str, int]]
"""What is recorded about one place: sizes by rule and subject."""


class Renames:
    """Follows a baseline's entries to their new places.

    That costs next to nothing while every recorded file is still in its place.
    """

    def __init__(self, survey: Survey, location: Location | None, base: Base | None = None) -> None:
        self._survey = survey
        self._location = location
        self._base = base

    def follow(self, baseline: Baseline | None) -> tuple[Baseline | None, list[Move]]:
        """The baseline under today's names, and the moves with a fix that stores those."""
        moves = self.moves(baseline) if baseline else []
        if baseline is None or not moves:
            return baseline, []
        baseline = _followed(baseline, moves)
        fix = rewriting_fix(self._survey.library, baseline, "Write the new name into")
        return baseline, [move._replace(fix=fix) for move in moves]

    def applied_to(self, baseline: Baseline) -> Baseline:
        return _followed(baseline, self.moves(baseline))

    def to_base(self, comparison: Comparison, in_base: Baseline) -> Callable[[Identity], Identity]:
        """Gives a finding's identity in the base, whose findings `in_base` holds.

        The comparison knows only of renamed context files. `moves` finds the others.
        """
        old_names = {move.new: move.old for move in self.moves(in_base)}

        def old_identity(identity: Identity) -> Identity:
            old = identity_in_base(identity, comparison)
            return old if old != stable(identity) else stable(_renamed(identity, old_names))

        return old_identity

    def moves(self, baseline: Baseline) -> list[Move]:
        """Pairs recorded places that are gone with places whose findings are not recorded."""
        recorded = _recorded_by_place(baseline)
        vacated = [place for place in recorded if self._is_vacated(place)]
        if not vacated:
            return []
        vacated = [place for place in vacated if place not in self._today]
        arrived = [place for place in self._today if place not in recorded]
        if not arrived:
            return []
        lookalikes = self._lookalikes({place: recorded[place] for place in vacated}, arrived)
        found: dict[str, str] = {}
        for view in self._earlier_views:
            old_places = [place for place in vacated if place not in found]
            taken = set(found.values())
            new_places = [place for place in arrived if place not in taken]
            found |= self._by_content(view, old_places, new_places)
        for old, new in lookalikes.items():
            is_free = old not in found and new not in found.values()
            if is_free and self._predates_change(old, new):
                found[old] = new
        moves = []
        for old, new in sorted(found.items()):
            moves.append(Move(old, new, self._shown_at.get(new, new), lookalikes.get(old) == new))
        return moves

    @cached_property
    def _findings(self) -> list[Finding]:
        findings, overruns = todays_findings(self._survey)
        return findings + overruns

    @cached_property
    def _earlier_views(self) -> list[Repository]:
        """The last commit, which knows a rename that is not yet committed, and the base."""
        views = []
        if self._location and (commit := self._survey.repository.head_commit()):
            views.append(self._location.commit(commit))
        if self._base:
            views.append(self._base.repository)
        return views

    @cached_property
    def _today(self) -> dict[str, _Recorded]:
        return _recorded_by_place(Baseline.of(self._survey.config.tokenizer, self._findings))

    @cached_property
    def _shown_at(self) -> dict[str, str]:
        """For each directory with a finding, the file at which that is reported."""
        return {finding.directory: finding.path for finding in self._findings if finding.directory}

    def _is_vacated(self, place: str) -> bool:
        return not _holds(self._survey.repository, place) or is_bridge(self._survey, place)

    def _by_content(self, view: Repository, old: list[str], new: list[str]) -> dict[str, str]:
        today = self._survey.repository
        old = [place for place in old if _holds(view, place)]
        new = [place for place in new if not _holds(view, place) or self._is_replaced(view, place)]
        renames = paired(_contents(view, old), _contents(today, new))
        found = {was: now for now, was in renames.items()}
        for directory in filter(self._shown_at.__contains__, new):
            file = self._shown_at[directory]
            content = pieces_of_file(today, file)
            for was in old:
                counterpart = paths.join(was, paths.relative(file, directory))
                if was not in found and are_alike(content, pieces_of_file(view, counterpart)):
                    found[was] = directory
                    break
        return found

    def _is_replaced(self, view: Repository, place: str) -> bool:
        """A file can be renamed over another, such as the bridge that imported it."""
        content = pieces_of_file(self._survey.repository, place)
        return bool(content) and not are_alike(content, pieces_of_file(view, place))

    def _lookalikes(self, vacated: dict[str, _Recorded], arrived: list[str]) -> dict[str, str]:
        """Pairs in which each is the other's only match."""
        matches = {}
        for old, sizes in vacated.items():
            candidates = [new for new in arrived if _resembles(self._today[new], sizes)]
            if len(candidates) == 1:
                matches[old] = candidates[0]
        claimed = list(matches.values())
        return {old: new for old, new in matches.items() if claimed.count(new) == 1}

    def _predates_change(self, old: str, new: str) -> bool:
        """A file that the change adds or fills is new, since its content matched nothing."""
        file = self._shown_at.get(new, new)
        size = self._survey.repository.size(file) or 0
        for view in self._earlier_views:
            if not view.exists(BASELINE_FILE):
                continue
            is_removed_now = _holds(view, old) and not _holds(self._survey.repository, old)
            size_before = view.size(file)
            if is_removed_now or size_before is None or size_before < size * _MIN_SHARE_OF_SIZE:
                return False
        return True


def identity_in_base(identity: Identity, comparison: Comparison) -> Identity:
    rule, place, subject = identity
    place = comparison.renames.get(place) or comparison.old_directory(place)
    return stable((rule, place, comparison.renames.get(subject, subject)))


def _renamed(identity: Identity, names: dict[str, str]) -> Identity:
    rule, place, subject = identity
    if rule in ABOUT_TWO_FILES:
        subject = names.get(subject, subject)
    return rule, names.get(place, place), subject


def _followed(baseline: Baseline, moves: Sequence[Move]) -> Baseline:
    names = {move.old: move.new for move in moves}
    return baseline.renamed(lambda identity: _renamed(identity, names))


def _holds(view: Repository, place: str) -> bool:
    """A link that is left in a file's place does not count."""
    found = view.resolve(place)
    return found.path == place and (found.is_file or found.is_folder)


def _contents(view: Repository, places: list[str]) -> dict[str, Pieces]:
    contents = {}
    for place in places:
        if pieces := pieces_of_file(view, place):
            contents[place] = pieces
    return contents


def _recorded_by_place(baseline: Baseline) -> dict[str, _Recorded]:
    sizes: dict[str, _Recorded] = {}
    for identity, entry in baseline.entries.items():
        for place, key in _sides(identity):
            sizes.setdefault(place, {})[key] = entry.ceilings
    return sizes


def _sides(identity: Identity) -> Iterator[tuple[str, tuple[str, str]]]:
    """A finding about two files counts for each, without the other's name, which may change too."""
    rule, place, subject = identity
    if rule not in RULES:
        return
    if rule not in ABOUT_TWO_FILES:
        yield place, (rule, subject)
        return
    for side in filter(None, (place, subject)):
        yield side, (rule, "")


def _resembles(today: _Recorded, recorded: _Recorded) -> bool:
    """A new name can end some findings, such as those of an agent that no longer reads the file."""
    shared = today.keys() & recorded.keys()
    for key in shared:
        for measure, ceiling in recorded[key].items():
            if today[key].get(measure, 0) < ceiling * _MIN_SHARE_OF_SIZE:
                return False
    return 2 * len(shared) > len(recorded)
