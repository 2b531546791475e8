"""`contextcap why` explains which agents load a file, when, and at what cost."""

import argparse
import os
from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.model import LINKED, ON_DEMAND, Item, Load
from contextcap.agents.survey import Survey
from contextcap.commands import options
from contextcap.commands.surveying import surveyed
from contextcap.commands.why import reasons, text
from contextcap.commands.why.asked_path import AskedPath, locate_path
from contextcap.gate.options import AnyPath, Names, Options
from contextcap.output import blocks, terminal
from contextcap.output.json_report import item_fields
from contextcap.output.style import Style
from contextcap.repo import paths
from contextcap.repo.sources import MISSING
from contextcap.results.why import Answer, Pointer, Route, TracedItem, WhyResult

SCHEMA_VERSION = 1


def why(
    path: AnyPath,
    *,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> WhyResult:
    """Explains which agents load `path`, when, and at what cost."""
    typed = os.fspath(path)
    location, from_root = locate_path(typed)
    survey_options = Options(agent=agent, tokenizer=tokenizer, config=config, no_cache=no_cache)
    with surveyed(location, survey_options) as survey:
        as_folder = typed.endswith(("/", os.sep)) or os.path.isdir(typed)
        asked = AskedPath.at(survey.repository, from_root, as_folder=as_folder)
        result = _explain(survey, asked)
        # Reports spell paths from the root, and people paste them wherever they are.
        if asked.kind == MISSING and survey.repository.is_file(paths.from_system(typed)):
            meant = os.path.relpath(os.path.join(location.root, typed))
            result.notes.append(f"PATH is relative to this directory. Did you mean {meant}?")
    return result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a context file, a source file or a folder; it need not exist"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options.add_survey_flags(parser)


def run(args: argparse.Namespace) -> int:
    result = why(args.path, **options.keywords(args, why))
    if args.format == "json":
        terminal.emit_json(result.as_dict())
    else:
        terminal.show(blocks.render("text", text.outline(result), Style(terminal.wants_colour())))
    return 0


def _explain(survey: Survey, asked: AskedPath) -> WhyResult:
    touched = asked.touched_files(survey.repository)
    answers = [_answer(survey, agent, asked, touched) for agent in survey.agents]
    kinds = {route.kind for answer in answers for route in answer.loads}
    is_loaded = bool(kinds - {LINKED})
    is_context = not asked.is_folder and (is_loaded or reasons.looks_like_context(survey, asked))
    return WhyResult(
        schema_version=SCHEMA_VERSION,
        tokenizer=survey.config.tokenizer,
        path=asked.path,
        real_path=asked.real_path,
        type=asked.kind,
        loaded=bool(kinds),
        notes=reasons.notes(survey, asked, is_loaded, is_context),
        agents=answers,
        is_folder=asked.is_folder,
        is_context=is_context,
    )


def _answer(survey: Survey, agent: Agent, asked: AskedPath, touched: list[str]) -> Answer:
    routes = list(_routes(survey, agent, asked))
    why_not = []
    pointers = []
    if all(route.kind == LINKED for route in routes) and not asked.is_folder:
        why_not = reasons.why_not(survey, agent, asked, is_linked=bool(routes))
        for source, line in agent.pointers.leading_to(asked.real_path, agent.every_item).items():
            pointers.append(Pointer(path=source, line=line))
    root = agent.loads[0]
    present = {item.identity for item in root.startup}
    on_touch = agent.triggers.set_off_by(touched, root)
    present.update(item.identity for item in on_touch)
    return Answer(
        agent=agent.name,
        loads=routes,
        why_not=why_not,
        pointers=pointers,
        at_startup=[_traced(item) for item in root.startup if item.is_text],
        on_touch=[_traced(item) for item in on_touch],
        on_touch_tokens=sum(item.tokens for item in on_touch),
        on_launch=_on_launch(agent, asked, present),
    )


def _routes(survey: Survey, agent: Agent, asked: AskedPath) -> Iterator[Route]:
    """From the root, and then from each launch directory where something else happens."""
    known: dict[Load | None, set[tuple[object, str]]] = {None: set()}
    for load in agent.loads:
        inherited = known[survey.parent_of(load)]
        known[load] = set()
        for item in (*load.content, *load.on_demand):
            if not asked.covers(item):
                continue
            known[load].add((item.identity, item.when))
            # Below a directory where it loads at startup, loading on demand needs no mention.
            known[load].add((item.identity, ON_DEMAND))
            if (item.identity, item.when) not in inherited:
                yield _route(load, item)


def _on_launch(agent: Agent, asked: AskedPath, present: set[tuple[str, ...]]) -> list[Route]:
    routes = []
    seen = set(present)
    for load in agent.loads:
        if not any(paths.is_within(path, load.directory) for path in asked.spellings):
            continue
        fresh = [item for item in load.startup if item.is_text and item.identity not in seen]
        seen.update(item.identity for item in fresh)
        routes += [_route(load, item) for item in fresh]
    return routes


def _traced(item: Item) -> TracedItem:
    return TracedItem(
        **item_fields(item),
        chain=list(item.chain),
        link=item.link,
        trigger=item.trigger or None,
        identity=item.identity,
        is_text=item.is_text,
        parts=list(item.parts),
    )


def _route(load: Load, item: Item) -> Route:
    return Route(**vars(_traced(item)), directory=load.directory)
