"""Judges the base too, to tell what a change is answerable for."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial

from contextcap.config import Config, load_config
from contextcap.errors import ContextcapError, RunError, UsageError
from contextcap.findings.model import Finding, Identity
from contextcap.findings.rule import Context, Loosening, Rule
from contextcap.gate.base import Base, require_objects
from contextcap.gate.baseline import Baseline, stable
from contextcap.gate.baseline_file import read_baseline
from contextcap.gate.config_loosening import config_loosenings
from contextcap.gate.findings import collect
from contextcap.gate.following import Follower, followed, renamed
from contextcap.gate.hidden import hidden_findings
from contextcap.gate.loosening import baseline_loosenings, comment_loosenings
from contextcap.gate.novelty import identity_in_base, marked_new
from contextcap.gate.session import known_names, survey_another
from contextcap.mcp import SNAPSHOT_FILE
from contextcap.repository import Repository
from contextcap.rules import RULES
from contextcap.survey import Survey
from contextcap.survey.comparison import Comparison


class Change:
    """The base is measured with today's config, so that totals compare."""

    def __init__(
        self,
        base: Base,
        context: Context,
        rules: Sequence[Rule],
        baseline: Baseline | None,
        follower: Follower,
    ) -> None:
        """`baseline` has today's names."""
        survey = context.survey
        self._follower = follower
        self._guards = [rule for rule in rules if rule.guards_gate]
        with _reading(base, survey):
            before = context._replace(survey=_base_survey(survey, base.repository))
            self._earlier, self._suppressed_earlier = collect(before, rules)
            self._earlier += hidden_findings(before, rules)
            self.comparison = Comparison(base.ref, base.commit, before.survey, survey)
            self._old_config: Config | None = None
            self._loosenings = list(self._loosenings_in_files(baseline))
        self._sizes = Baseline.of(self._earlier, [], survey.config.tokenizer)
        self._old_names = {move.new: move.old for move in follower.moves(self._sizes)}
        if baseline:
            # What the baseline accepted in the base and no longer accepts is this change's doing.
            self._earlier, _ = baseline.renamed(self._in_base).split(self._earlier)

    def guard_findings(self, context: Context, suppressed: list[Finding]) -> list[Finding]:
        """`suppressed` is what inline comments hide from the other rules today."""
        by_comment = comment_loosenings(self._suppressed_earlier, suppressed, self.comparison)
        context = context._replace(loosenings=(*self._loosenings, *by_comment))
        return collect(context, self._guards, self._old_config).active

    def marked_new(self, findings: list[Finding]) -> list[Finding]:
        return marked_new(findings, self._earlier, self._in_base)

    def sizes_in_base(self, findings: list[Finding]) -> Baseline:
        """The base as a baseline for these findings, under today's names."""
        entries = {}
        for finding in findings:
            if entry := self._sizes.entries.get(self._in_base(finding.identity)):
                entries[stable(finding.identity)] = entry
        return self._sizes._replace(entries=entries)

    def _in_base(self, identity: Identity) -> Identity:
        """The comparison knows renamed context files; the follower knows other moves too."""
        in_base = identity_in_base(identity, self.comparison)
        if in_base == stable(identity):
            return stable(renamed(identity, self._old_names))
        return in_base

    def _loosenings_in_files(self, baseline: Baseline | None) -> Iterator[Loosening]:
        """The change may be the one that repairs a damaged config or baseline."""
        base, head = self.comparison.base, self.comparison.head
        old_baseline = None
        with contextlib.suppress(UsageError):
            old_baseline = read_baseline(base.library)
        if old_baseline:
            old_baseline = followed(old_baseline, self._follower.moves(old_baseline))
        yield from baseline_loosenings(old_baseline, baseline, self.comparison)

        for rule in RULES.values():
            if rule.loosenings:
                yield from rule.loosenings(self.comparison)

        # A --config from elsewhere has no history here, and sets the repository's own aside.
        if head.config.path and not head.repository.is_file(head.config.path):
            return
        with contextlib.suppress(UsageError):
            self._old_config = _stored_config(head, base.repository)
            new_config = _stored_config(head, head.repository)
            yield from config_loosenings(self._old_config, new_config, head)


@contextlib.contextmanager
def _reading(base: Base, survey: Survey) -> Iterator[None]:
    """Keeps a fault of the base from reading like one of the files being checked."""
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


def _stored_config(survey: Survey, repository: Repository) -> Config:
    """A view's copy of the config in use, without the flags of this run."""
    path = survey.config.path
    chosen = None
    if path and survey.config.is_chosen:
        data = repository.read_if_present(path)
        if data is not None:
            chosen = (path, data)
    load = partial(load_config, repository, survey.library.cache, known_names(), chosen)
    try:
        return load()
    except UsageError:  # The base may extend a package that is no longer installed.
        return load(follows_extends=False)
