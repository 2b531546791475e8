"""What is over which limit."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from contextcap.agents.model import Load
from contextcap.agents.survey import Scope, Survey
from contextcap.agents.wording import in_directory
from contextcap.gate.findings import collect, concerns
from contextcap.gate.templates import about_context, is_real_launch
from contextcap.repo import paths
from contextcap.results.check import Finding
from contextcap.rules.registry import RULES, limits_tokens
from contextcap.rules.rule import ERROR, Context

Unit = Literal["token", "line", "byte"]
Limit = tuple[str, Unit, int]

SIZE_RULES = ("file-budget", "line-count", "instructions-truncated")


class Goal(NamedTuple):
    """What the user asks for."""

    budget: int | None = None
    """Startup tokens. By default, each directory's warning level."""
    scope: str = paths.ROOT
    is_strict: bool = False
    """Whether the size warnings of startup files must go too."""
    detail_folder: str | None = None
    kept_headings: tuple[str, ...] = ()

    @property
    def is_forced(self) -> bool:
        """Whether the limits must hold even if needed text has to move."""
        return self.budget is not None


class Size(NamedTuple):
    tokens: int = 0
    lines: int = 0
    bytes: int = 0

    def of(self, unit: Unit) -> int:
        return {"token": self.tokens, "line": self.lines, "byte": self.bytes}[unit]

    def plus(self, other: "Size") -> "Size":
        return Size(self.tokens + other.tokens, self.lines + other.lines, self.bytes + other.bytes)

    def less(self, other: "Size") -> "Size":
        return Size(self.tokens - other.tokens, self.lines - other.lines, self.bytes - other.bytes)


class Overage(NamedTuple):
    """One limit that is exceeded."""

    subject: str
    """A file's path, or a load's title."""
    unit: Unit
    size: int
    limit: int
    files: tuple[str, ...]
    """Those whose text counts towards it."""
    load: Load | None = None
    """For a startup budget."""
    repeats: tuple[str, ...] = ()
    """The files that the agent loads more than once, listed for each extra time."""

    @property
    def key(self) -> Limit:
        """The same before and after an edit."""
        return self.subject, self.unit, self.limit


def is_token_limit(finding: Finding) -> bool:
    """Also of those that no plan aims for, such as a plugin's budget."""
    return limits_tokens(finding.rule)


def overages(survey: Survey, goal: Goal) -> list[Overage]:
    """The limits of files come first, since meeting them may meet the startup budget too."""
    scope = Scope(survey, goal.scope)
    at_startup = {item.path for load in scope.loads for item in load.content if item.is_text}
    findings = collect(Context(survey), [RULES[name] for name in SIZE_RULES]).active
    findings = [finding for finding in findings if concerns(scope, finding)]
    found: list[Overage] = []
    findings = list(about_context(survey, findings, goal.scope))
    failing = {finding.path for finding in findings if finding.severity == ERROR}
    for finding in findings:
        # A file that must shrink anyway should end up whole for every agent that may read it.
        is_cut = finding.rule == "instructions-truncated" and finding.path in failing
        is_at_startup = finding.path in at_startup or finding.rule == "instructions-truncated"
        if finding.severity == ERROR or (goal.is_strict and is_at_startup):
            found += _overages_of(finding, survey, goal)
        elif is_cut:
            cuts = _overages_of(finding, survey, goal)
            found += [one for one in cuts if one.files == (finding.path,)]
    loads = [load for load in scope.loads if is_real_launch(survey, load, goal.scope)]
    loads.sort(key=lambda load: (load.directory != goal.scope, -load.startup_tokens))
    for load in loads:
        times = Counter(item.path for item in load.startup if item.is_text)
        files = tuple(times)
        repeats = tuple((times - Counter(files)).elements())
        size = load.startup_tokens
        # Where the warning level is out of reach, the error may still be cleared.
        fail = None if goal.is_forced else survey.config.for_directory(load.directory).startup.fail
        for limit in _passed(size, budget_of(load, survey, goal), fail):
            found.append(Overage(load.title, "token", size, limit, files, load, repeats))
    return found


def _passed(size: int, *limits: int | None) -> list[int]:
    return sorted({limit for limit in limits if limit is not None and size > limit})


def budget_of(load: Load, survey: Survey, goal: Goal) -> int:
    configured = survey.config.for_directory(load.directory).startup
    usual = configured.warn if configured.fail is None else min(configured.warn, configured.fail)
    return usual if goal.budget is None else goal.budget


def file_tokens(survey: Survey, path: str) -> int:
    """As `file-budget` counts them, but with the part that an agent cuts off."""
    if file := survey.files.get(path):
        loaded = max(item.tokens for item in (file.at_startup or file.items).values())
        return max(loaded, _uncut(survey, path))
    document = survey.library.open(path)
    is_prompt = path in survey.skills or path in survey.plugin_prompts
    return survey.library.count(document.body if is_prompt else document.text)


def _uncut(survey: Survey, path: str) -> int:
    """The tokens of a whole file that an agent reads only in part. Zero for any other file."""
    is_cut = any(cut.path == path for agent in survey.agents for cut in agent.notes.cuts)
    return survey.library.count(survey.library.open(path).text) if is_cut else 0


def _overages_of(finding: Finding, survey: Survey, goal: Goal) -> Iterator[Overage]:
    path, settings = finding.path, survey.config.for_path(finding.path)
    if finding.rule == "file-budget":
        budget = settings.on_demand if finding.is_on_demand else settings.file
        tokens = finding.sizes["tokens"]
        warn = budget.warn if goal.is_strict else None
        for limit in _passed(tokens, warn, budget.level_passed(tokens)[1]):
            yield Overage(path, "token", max(tokens, _uncut(survey, path)), limit, (path,))
    elif finding.rule == "line-count":
        limit = settings.max_skill_lines if path in survey.skills else settings.max_lines
        yield Overage(path, "line", finding.sizes["lines"], int(limit), (path,))
    else:
        for agent in survey.agents:
            for cut in agent.notes.cuts:
                if cut.path == path:
                    subject = agent.title + in_directory(cut.directory)
                    files = (*cut.earlier, cut.path, *cut.later)
                    yield Overage(subject, "byte", cut.chain_bytes, cut.limit, files)
