"""Everything that `contextcap why` says about one path."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from contextcap.agents import ON_DEMAND, Item, Load
from contextcap.agents.base import Agent
from contextcap.agents.model import distinct
from contextcap.breakdown import why_not
from contextcap.breakdown.subject import Subject
from contextcap.repository import globs, paths
from contextcap.survey import Survey


class Route(NamedTuple):
    directory: str
    """Where the agent is launched. It holds for the directories below too."""
    item: Item


class Answer(NamedTuple):
    agent: str
    loads: list[Route]
    """How the path itself, or a file in the folder, gets into the context."""
    why_not: list[str]
    at_startup: list[Item]
    """The instructions and rules that are in the context before the path is touched."""
    on_touch: list[Item]
    """What touching it adds, for an agent launched at the root."""
    on_launch: list[Route]
    """The further instructions that an agent gets only if launched nearer to it."""


class Explanation(NamedTuple):
    subject: Subject
    tokenizer: str
    is_context: bool
    """Whether it is a file that is loaded, or that looks meant to be."""
    notes: list[str]
    answers: list[Answer]


def explain(survey: Survey, subject: Subject) -> Explanation:
    touched = subject.touched_files(survey.repository)
    answers = [_answer(survey, agent, subject, touched) for agent in survey.agents]
    is_loaded = any(answer.loads for answer in answers)
    is_context = not subject.is_folder and (is_loaded or why_not.looks_meant(survey, subject))
    notes = list(why_not.about_path(survey, subject, is_loaded))
    notes += dict.fromkeys(n for a in survey.agents for n in _surprises(a, subject.real_path))
    if is_context and not is_loaded:
        notes += why_not.other_agents(survey, subject)
    return Explanation(subject, survey.config.tokenizer, is_context, notes, answers)


def _surprises(agent: Agent, path: str) -> Iterator[str]:
    """Where a file loads, but its cost is not what it seems."""
    reported: set[str] = set()
    for cut in agent.notes.cuts:
        if path in (cut.path, *cut.later) and reported.isdisjoint(paths.lineage(cut.directory)):
            reported.add(cut.directory)
            fate = f"cuts it at line {cut.line}" if path == cut.path else "never reaches it"
            launch = "" if cut.directory == paths.ROOT else f" if launched in {cut.directory}/"
            yield f"{agent.title} {fate}{launch}: instructions stop at {cut.limit:,} bytes."
    for priced in agent.mcp.everywhere:
        if priced.server.path == path and priced.recording is None:
            yield (
                f"The MCP server {priced.server.name} has no snapshot, so its cost is unknown. "
                "Record it with `contextcap mcp snapshot`."
            )
    for rule in agent.notes.unscoped:
        if rule.path == path:
            yield f"The rule is not scoped: {rule.cause}. {rule.advice}"


def _answer(survey: Survey, agent: Agent, subject: Subject, touched: list[str]) -> Answer:
    loads = list(_routes(survey, agent, subject.covers))
    root = agent.loads[0]
    present = {item.identity for item in root.startup}
    on_touch = [i for i in distinct(_on_touch(agent, touched)) if i.identity not in present]
    present |= {item.identity for item in on_touch}
    return Answer(
        agent.name,
        loads,
        [] if loads or subject.is_folder else why_not.reasons(survey, agent, subject),
        [item for item in root.startup if item.is_text],
        on_touch,
        list(_on_launch(agent, subject, present)),
    )


def _routes(survey: Survey, agent: Agent, is_wanted: Callable[[Item], bool]) -> Iterator[Route]:
    """From the root, and then from each launch directory where something else happens."""
    known: dict[Load | None, set[tuple[object, str]]] = {None: set()}
    for load in agent.loads:
        wanted = list(filter(is_wanted, load.items))
        known[load] = {(item.identity, when) for item in wanted for when in (item.when, ON_DEMAND)}
        inherited = known[survey.parent_of(load)]
        yield from (
            Route(load.directory, i) for i in wanted if (i.identity, i.when) not in inherited
        )


def _on_touch(agent: Agent, touched: list[str]) -> Iterator[Item]:
    """From the layers, because a load lists a file once however many triggers it has."""
    below: dict[str, list[str]] = {}
    for path in touched:
        for directory in paths.lineage(paths.parent(path)):
            below.setdefault(directory, []).append(path.removeprefix(f"{directory}/"))
    for directory in sorted(below) if agent.loads_deeper_files else ():
        layer = agent.layer(directory, paths.ROOT)
        trigger = f"when a file under {directory}/ is touched"
        for item in layer.startup if directory != paths.ROOT else ():
            if item.kind != "mcp":
                yield item._replace(when=ON_DEMAND, trigger=trigger, scope=directory)
        for item in layer.on_demand:
            if item.scope is not None and (
                not item.globs or any(globs.matches(path, item.globs) for path in below[directory])
            ):
                yield item


def _on_launch(agent: Agent, subject: Subject, present: set[tuple[str, ...]]) -> Iterator[Route]:
    seen = set(present)
    for load in agent.loads:
        if any(paths.is_within(path, load.directory) for path in subject.spellings):
            fresh = [i for i in load.startup if i.is_text and i.identity not in seen]
            seen |= {item.identity for item in fresh}
            yield from (Route(load.directory, item) for item in fresh)
