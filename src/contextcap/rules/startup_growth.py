import shlex
from collections.abc import Iterator

from contextcap.agents.comparison import Cause, Comparison, LoadChange
from contextcap.agents.installed import PluginLoad
from contextcap.agents.model import Load
from contextcap.agents.survey import Scope, Survey
from contextcap.agents.wording import in_directory, titles
from contextcap.repo import paths
from contextcap.results import check as results
from contextcap.rules.rule import BRANCH, ERROR, Context, Finding, Related, Rule
from contextcap.rules.size import TOTAL, Size, SizeRule, allowance
from contextcap.wording import counted

DOCUMENTATION = """\
The change adds more than `max_growth`, in tokens or as `"5%"`, to a load or a published plugin. A
new one grows from nothing, so it exceeds any percentage. A description counts in full even if the
listing has no room for it. A rename or a first MCP snapshot is no growth.

Move the new text out of startup, or remove as much elsewhere. No baseline covers this rule.
"""

_FILES_SHOWN = 5


def describe(changes: list[LoadChange], cause: Cause) -> str:
    """For loads in one directory that grew through the same edit, the most grown first."""
    growth, directory = changes[0].added, changes[0].load.directory
    agents = titles(change.load.agent for change in changes)
    amount = counted(growth, "token")
    if changes[-1].added != growth:
        amount = f"up to {amount}"
    if overflow := changes[0].overflow:
        amount += f" ({overflow:,} past the full skill listing)"
    if isinstance(load := changes[0].load, PluginLoad):
        others = sum(file.added > 0 for file in changes[0].files) - 1
        through = cause.through + (f" and {counted(others, 'more file')}" if others else "")
        return (
            f"this change adds {amount} to every {agents} session of those who install "
            f"{load.subject}, through {through}"
        )
    place = in_directory(directory)
    return (
        f"this change adds {amount} to every {agents} conversation{place}, through {cause.through}"
    )


def grouped_by_edit(
    comparison: Comparison, changes: list[LoadChange]
) -> list[tuple[Cause, list[LoadChange]]]:
    """Loads that grew, grouped so that an edit is reported where it first takes effect.

    Each plugin is a group of its own, since other people pay for it.
    """
    groups: dict[object, tuple[Cause, list[LoadChange]]] = {}
    grown = filter(_adds_text, changes)
    for change in sorted(grown, key=lambda c: (len(paths.lineage(c.load.launch)), -c.added)):
        load, cause = change.load, comparison.cause(change)
        key = (load.directory, load.name) if isinstance(load, PluginLoad) else cause.through
        _, group = groups.setdefault(key, (cause, []))
        if not group or group[0].load.directory == load.directory:
            group.append(change)
    return list(groups.values())


def _adds_text(change: LoadChange) -> bool:
    has_larger_file = any(file.added > 0 for file in change.files)
    return has_larger_file and change.added > 0 and change.file_growth + change.overflow > 0


def check(context: Context) -> Iterator[Finding]:
    config = context.survey.config
    max_growth = config.max_growth
    if context.comparison is None or max_growth is None:
        return
    changes = map(context.comparison.change, [*context.survey.loads, *context.survey.plugins])

    def excess(change: LoadChange) -> int:
        return change.added - allowance(max_growth, change.before)

    too_much = [change for change in changes if excess(change) > 0]
    for cause, group in grouped_by_edit(context.comparison, too_much):
        largest = max(group, key=excess)  # A percentage allows each agent another amount.
        plugin, room = "", "moving text out of startup"
        if isinstance(largest.load, PluginLoad):
            plugin, room = largest.load.name, "shortening descriptions"
        elif largest.overflow:
            room = "shortening descriptions"
        elif len(group) == 1:
            room += _fit_command(context.survey, largest.load, excess(largest))
        limit = f"{allowance(max_growth, largest.before):,}"
        if isinstance(max_growth, str):
            limit += f" ({max_growth})"
        yield Finding(
            ERROR,
            cause.path,
            cause.line,
            f"{describe(group, cause)}: from {largest.before:,} to {largest.load.startup_tokens:,} "
            f"({config.tokenizer}), {excess(largest):,} over the growth limit of {limit}",
            f"Undo this growth; or make room by {room}; or accept it by raising "
            f"{config.where('max_growth')}.",
            related=tuple(
                Related(file.path, 1, f"{file.added:+,} tokens")
                for file in largest.files[:_FILES_SHOWN]
                if file.added > 0
            ),
            agents=tuple(change.load.agent for change in group),
            subject=plugin,
            size=Size(cost=excess(largest), directory=largest.load.directory, plugin=plugin),
        )


def _fit_command(survey: Survey, load: Load, excess: int) -> str:
    """Only where `--budget` would not also force cuts in the launch directories below."""
    budget = load.startup_tokens - excess
    for other in survey.agent(load.agent).loads:
        is_below = other is not load and paths.is_within(other.directory, load.directory)
        if is_below and other.startup_tokens > budget:
            return ""
    place = [] if load.directory == paths.ROOT else [f"./{load.directory}"]
    words = ["contextcap", "fit", *place, "--agent", load.agent, "--budget", str(budget)]
    return f" (`{shlex.join(words)}` plans that)"


def reaches(scope: Scope, finding: results.Finding) -> bool:
    """One finding stands for every load that grew."""
    return finding.path in scope.startup_paths


RULE = Rule(
    id="startup-growth",
    summary="A change adds too much to the startup context.",
    default="with --base, error over `max_growth`, which is unset",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(TOTAL, reaches=reaches),
    judges=BRANCH,
)
