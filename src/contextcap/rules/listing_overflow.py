from collections.abc import Iterator

from contextcap.agents.model import Load
from contextcap.agents.notes import Overflow
from contextcap.agents.wording import in_directory, titles
from contextcap.repo import paths
from contextcap.rules.rule import WARNING, Anchor, Context, Finding, Related, Rule, grouped
from contextcap.rules.size import OTHER, Size, SizeRule
from contextcap.wording import counted

DOCUMENTATION = """\
An agent lists its skills within a budget. Past that, it drops or shortens descriptions without
notice, and the model no longer knows when to use those skills. Personal skills and plugins share
the budget, so the real overflow can be larger. A published plugin is reported if it overflows
alone.

Shorten the longest descriptions, and unlist skills that only a person starts:
`disable-model-invocation: true` for Claude, or `policy.allow_implicit_invocation: false` in
`agents/openai.yaml` for Codex. Claude's budget follows its model, `skillListingBudgetFraction` and
`env.SLASH_COMMAND_TOOL_CHAR_BUDGET`.
"""

_ENTRIES_SHOWN = 3


def check(context: Context) -> Iterator[Finding]:
    by_longest: dict[tuple[str, str], dict[str, Overflow]] = {}
    for agent in context.survey.agents:
        reported: set[str] = set()
        for overflow in agent.notes.overflows:
            if reported.isdisjoint(paths.lineage(overflow.directory)):
                reported.add(overflow.directory)
                path, _ = overflow.entries[0]
                by_longest.setdefault((overflow.directory, path), {})[agent.name] = overflow
    for (directory, _), overflows in by_longest.items():
        yield _finding(context, overflows, directory, in_directory(directory))

    plugins = filter(context.survey.overflows, context.survey.plugins)
    for (folder, name), loads in grouped(plugins, lambda load: (load.directory, load.name)).items():
        overflows = {load.agent: load.installed.notes.overflows[0] for load in loads}
        yield _finding(context, overflows, folder, f" with only {loads[0].subject} installed", name)


def every_overflow(context: Context) -> Iterator[Finding]:
    """One for each listing that is over its budget, also below another that is."""
    for agent in context.survey.agents:
        for one in agent.notes.overflows:
            yield _finding(context, {agent.name: one}, one.directory, in_directory(one.directory))


def _finding(
    context: Context, overflows: dict[str, Overflow], directory: str, place: str, plugin: str = ""
) -> Finding:
    """`overflows` is by agent, and `place` completes "<agent>'s skill listing ..."."""
    survey = context.survey
    agent, first = next(iter(overflows.items()))
    advice = "Shorten the longest descriptions or unlist some skills."
    if plugin:
        advice += " Or split it into smaller plugins: people's other skills need room too."
    else:
        setting = survey.config.where(f"limits.{agent}.listing_characters")
        advice += f" For a larger window, set {setting}."
    added = _new_entries(context, survey.nearest_load(agent, directory, plugin))
    longest = [
        Related(entry, 1, counted(characters, "character"))
        for entry, characters in first.entries[:_ENTRIES_SHOWN]
    ]
    path = (added or longest)[0].path
    return Finding(
        WARNING,
        path,
        Anchor(survey.library.open(path).frontmatter.line_of("description")),
        "; ".join(_describe(agent, overflow, place) for agent, overflow in overflows.items()),
        advice,
        related=(*added, *longest),
        agents=tuple(overflows),
        subject=plugin,
        size=Size(
            {agent: overflow.characters for agent, overflow in overflows.items()},
            directory=directory,
            plugin=plugin,
        ),
    )


def _new_entries(context: Context, load: Load | None) -> list[Related]:
    """In a change: what it adds to the listing, the largest first."""
    comparison = context.comparison
    if comparison is None or load is None:
        return []
    listed = {item.path for item in load.startup if item.is_listing}
    added = []
    for file in comparison.change(load).files:
        if file.path in listed and not file.before:
            added.append(Related(file.path, 1, "is new in this change"))
    return added[:_ENTRIES_SHOWN]


def _describe(agent: str, overflow: Overflow, place: str) -> str:
    return (
        f"{titles([agent])}'s skill listing{place} is {overflow.characters:,} characters, "
        f"{overflow.characters - overflow.limit:,} over its budget of {overflow.limit:,}, "
        f"so it {overflow.consequence}"
    )


RULE = Rule(
    id="listing-overflow",
    summary="Skill descriptions together pass an agent's listing budget.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(OTHER, loses_text=True, every_overrun=every_overflow),
)
