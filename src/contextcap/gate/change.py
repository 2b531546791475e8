"""The change that a check judges: a branch against its base, or the next commit against HEAD."""

import contextlib
from collections.abc import Iterator, Sequence

from contextcap.agents.comparison import Comparison
from contextcap.agents.mcp import SNAPSHOT_FILE
from contextcap.agents.survey import Survey
from contextcap.errors import ContextcapError, RunError, UsageError
from contextcap.gate.base import Base, require_objects
from contextcap.gate.baseline import Baseline, stable
from contextcap.gate.ceilings import held_to_baseline
from contextcap.gate.findings import (
    collect,
    every_overrun,
    involved_paths,
    is_in_staged_files,
    loads_of,
)
from contextcap.gate.renames import Renames
from contextcap.gate.surveys import survey_another
from contextcap.repo import Location, Repository
from contextcap.results.check import Finding
from contextcap.rules import rule as from_rule
from contextcap.rules.registry import RULES
from contextcap.rules.rule import CHANGE, NOTE, PAST, WARNING, Context, Rule, grouped, is_worse
from contextcap.rules.stale.command_missing import command_manifests
from contextcap.rules.stale.name_missing import names_in_code_style
from contextcap.rules.stale.version_stale import version_manifests


class Change:
    """A plain check has this one, which compares with nothing."""

    comparison: Comparison | None = None

    def running(self, rule: Rule) -> Rule:
        """The rule as it is to run in this change."""
        return rule

    def marked(self, findings: list[Finding]) -> list[Finding]:
        """With those marked that the change causes. What it causes or adds to is not soft."""
        return findings


class BranchChange(Change):
    """Runs the rules on the base too, with today's config so that totals compare."""

    comparison: Comparison

    def __init__(
        self,
        base: Base,
        context: Context,
        rules: Sequence[Rule],
        baseline: Baseline | None,
        renames: Renames,
    ) -> None:
        """`baseline` has today's names."""
        survey = context.survey
        with _errors_blamed_on(base, survey):
            before = context._replace(survey=_base_survey(survey, base.repository))
            self._earlier = collect(before, rules).active + every_overrun(before, rules)
            self.comparison = Comparison(base.ref, base.commit, before.survey, survey)
        self._sizes = Baseline.of(survey.config.tokenizer, self._earlier)
        self._in_base = renames.to_base(self.comparison, self._sizes)
        if baseline:
            # What the baseline accepted in the base and no longer accepts is this change's doing.
            self._earlier, _ = held_to_baseline(self._earlier, baseline.renamed(self._in_base))

    def marked(self, findings: list[Finding]) -> list[Finding]:
        """A finding is new if the base lacks it, or has it at a milder severity."""
        unmatched = grouped(self._earlier, lambda old: stable(old.identity))
        old_lines = {(stable(old.identity), old.source) for old in self._earlier}
        identities = [self._in_base(finding.identity) for finding in findings]

        def is_on_new_line(index: int) -> bool:
            return (identities[index], findings[index].source) not in old_lines

        marked = list(findings)
        # Of several alike, those on a line that the base has too are the old ones.
        for index in sorted(range(len(findings)), key=is_on_new_line):
            finding = findings[index]
            candidates = unmatched.get(identities[index], [])
            match = next((at for at, old in enumerate(candidates) if _covers(old, finding)), None)
            is_soft = finding.is_soft and match is not None and not _has_grown(finding, candidates)
            if match is not None and finding.directory is None:
                del candidates[match]
            marked[index] = finding.replace(new=match is None, is_soft=is_soft)
        return marked

    def sizes_in_base(self, findings: list[Finding]) -> Baseline:
        """The base as a baseline for these findings, under today's names."""
        entries = {}
        for finding in findings:
            if entry := self._sizes.entries.get(self._in_base(finding.identity)):
                entries[stable(finding.identity)] = entry
        return self._sizes._replace(entries=entries)


def _has_grown(finding: Finding, earlier: list[Finding]) -> bool:
    for measure, size in finding.sizes.items():
        if all(size > old.sizes.get(measure, 0) for old in earlier):
            return True
    return False


def _covers(old: Finding, finding: Finding) -> bool:
    """For a finding about several agents' totals, only the first and worst agent decides."""
    if old.is_on_demand and not finding.is_on_demand:
        return False
    is_same_agent = finding.directory is None or set(finding.agents[:1]) <= set(old.agents)
    return is_same_agent and not is_worse(finding.severity, old.severity)


@contextlib.contextmanager
def _errors_blamed_on(base: Base, survey: Survey) -> Iterator[None]:
    """Otherwise an error in the base would read like one in the files being checked."""
    try:
        yield
    except ContextcapError as error:
        require_objects(base, survey.repository)
        message = f"cannot measure the base `{base.ref}`, so check without --base: {error}"
        if isinstance(error, UsageError):
            raise UsageError(message) from error
        raise RunError(message) from error
    require_objects(base, survey.repository)


def _base_survey(survey: Survey, repository: Repository) -> Survey:
    try:
        return survey_another(survey, repository)
    except UsageError:  # The change may be the one that repairs a damaged snapshot.
        return survey_another(survey, repository.edited({SNAPSHOT_FILE: None}))


class StagedFiles(Change):
    """A commit that is not compared with HEAD. Any staged file is taken to have grown."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def marked(self, findings: list[Finding]) -> list[Finding]:
        marked = []
        for finding in findings:
            if finding.is_soft and self._adds_to(finding):
                finding = finding.replace(is_soft=False)
            marked.append(finding)
        return marked

    def _adds_to(self, finding: Finding) -> bool:
        return is_in_staged_files(self._survey, finding)


_ABOUT_CONTENT = ("read", "link_target")
_ABOUT_NAMES = ("kind", "named", "children")


class NextCommit(StagedFiles):
    """What a hook and --staged judge. Only the rules see it: reports show a change for --base.

    Make it before any rule runs, while the view has only been asked what the agents load.
    """

    def __init__(self, location: Location, context: Context, is_hook: bool) -> None:
        survey = context.survey
        super().__init__(survey)
        self._location = location
        self._context = context
        self._is_hook = is_hook
        self._surveyed = dict(survey.repository.observations)
        self._watched = [path for question, path in self._surveyed if question in _ABOUT_CONTENT]
        watched = [*self._watched, *command_manifests(survey), *version_manifests(survey)]
        self._parents = survey.repository.parents_if_changing(watched, names_in_code_style(survey))
        self.comparison = self._compare()
        """None for a commit that touches nothing that the context names, and for the first."""
        self.depends_on_head = False
        """Whether some finding would be different once the commit is made."""

    def running(self, rule: Rule) -> Rule:
        """Notes whether HEAD decided anything, and drops what a merged branch did by itself."""
        if self.comparison is None:
            return rule

        def check(context: Context) -> list[from_rule.Finding]:
            watched = _WatchedContext(*context)
            findings = list(rule.check(watched))
            if not findings or not watched.was_comparison_read:
                return findings
            without_head = context._replace(comparison=None)
            if rule.judges == PAST and findings == list(rule.check(without_head)):
                return findings
            self.depends_on_head = True
            if rule.judges not in (CHANGE, PAST):
                return findings
            inherited = {(old.path, old.subject) for old in self._inherited(rule, context)}
            return [new for new in findings if (new.path, new.subject) not in inherited]

        return rule._replace(check=check)

    def marked(self, findings: list[Finding]) -> list[Finding]:
        """A hook only counts the warnings about unstaged files, except those that HEAD lacks."""
        findings = super().marked(findings)
        if self.comparison is None or not self._is_hook:
            return findings
        elsewhere = [finding for finding in findings if self._is_about_other_files(finding)]
        if not elsewhere:
            return findings
        before = self.comparison.base
        if before is self._survey:
            before = survey_another(self._survey, self.comparison.base_files)
        rules = [RULES[rule] for rule in dict.fromkeys(finding.rule for finding in elsewhere)]
        earlier = collect(self._context._replace(survey=before, history=None), rules).active
        known = {stable(old.identity) for old in earlier if old.severity != NOTE}
        caused = [finding for finding in elsewhere if stable(finding.identity) not in known]
        self.depends_on_head |= bool(caused)
        return [one.replace(is_from_commit=True) if one in caused else one for one in findings]

    def _is_about_other_files(self, finding: Finding) -> bool:
        is_plain_warning = finding.severity == WARNING and not finding.is_soft
        return is_plain_warning and not is_in_staged_files(self._survey, finding)

    def _adds_to(self, finding: Finding) -> bool:
        if self.comparison is None:
            return super()._adds_to(finding)
        adds = self.comparison.base is not self._survey and _grows(self.comparison, finding)
        self.depends_on_head |= adds
        return adds

    def _compare(self) -> Comparison | None:
        if not self._parents:
            return None
        commit = self._parents[0]
        try:
            files = self._location.commit(commit)
            before = self._survey
            if self._changes_context(files):
                before = survey_another(self._survey, files)
        except ContextcapError:  # This may be the commit that repairs HEAD.
            return None
        return Comparison("HEAD", commit, before, self._survey, base_files=files)

    def _changes_context(self, files: Repository) -> bool:
        if self._survey.repository.stages_any(self._watched):
            return True
        for (question, subject), answer in self._surveyed.items():
            if question in _ABOUT_NAMES and files.observe(question, subject) != answer:
                return True
        return False

    def _inherited(self, rule: Rule, context: Context) -> Iterator[from_rule.Finding]:
        head, *merged = self._parents
        for parent in merged:
            fork = self._location.require_git("a merge").ask("merge-base", head, parent)
            if fork is None:
                continue
            try:
                before = survey_another(self._survey, self._location.commit(fork))
                after = survey_another(self._survey, self._location.commit(parent))
            except ContextcapError:
                continue
            comparison = Comparison(fork, fork, before, after)
            yield from rule.check(
                context._replace(survey=after, comparison=comparison, history=None)
            )


def _grows(comparison: Comparison, finding: Finding) -> bool:
    """Whether one of its loads grows, or one of its files is edited and gets no shorter."""
    survey = comparison.head
    if any(comparison.change(load).growth > 0 for load in loads_of(survey, finding)):
        return True
    for path in filter(comparison.is_edited, involved_paths(survey, finding)):
        after = survey.library.open(path)
        before = comparison.base.library.find(comparison.renames.get(path, path))
        if before is None:
            return True
        if len(after.text) >= len(before.text) or after.line_count > before.line_count:
            return True
    return False


class _WatchedContext(Context):
    """Saves running every rule a second time to learn whether it needs the comparison."""

    was_comparison_read = False

    @property
    def comparison(self) -> Comparison | None:
        self.was_comparison_read = True
        return super().comparison
