from collections.abc import Iterator

from contextcap.agents.notes import TooDeep
from contextcap.findings.model import ERROR, Finding, Related
from contextcap.findings.phrases import titles
from contextcap.findings.rule import Context, Rule
from contextcap.rules.notes import at_import, place
from contextcap.survey import Survey

DOCUMENTATION = """\
Claude Code follows imports for four hops and Gemini CLI for five. A file that is further away by
its shortest path never loads, and nothing says so.

Import the file from one that is closer to the instruction file. For other versions of the agents,
set `limits.claude.import_hops` or `limits.gemini.import_hops`.
"""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    by_place: dict[tuple[str, int, int], dict[str, TooDeep]] = {}
    for agent in survey.agents:
        loaded: dict[str, set[str]] = {}
        for note in agent.notes.too_deep:
            if note.directory not in loaded:
                loaded[note.directory] = _loaded_at(survey, agent.name, note.directory)
            if note.reference.target not in loaded[note.directory]:
                by_place.setdefault(place(note.reference), {}).setdefault(agent.name, note)
    for notes in by_place.values():
        note = next(iter(notes.values()))
        target = note.reference.target
        limits = ", ".join(f"{titles([agent])} follows {n.hops}" for agent, n in notes.items())
        message = f"{target} never loads: it is {len(note.chain)} imports away, and {limits}"
        advice = f"Import it from {note.chain[0]}, or from another file earlier in the chain."
        start = Related(note.chain[0], 1, " -> ".join((*note.chain, target)))
        yield at_import(note.reference, tuple(notes), ERROR, message, advice)._replace(
            related=(start,)
        )


def _loaded_at(survey: Survey, agent: str, directory: str) -> set[str]:
    load = survey.nearest_load(agent, directory)
    return {item.path for item in load.startup if item.is_text} if load else set()


RULE = Rule(
    id="import-depth",
    summary="An import is too many hops away to load.",
    default="error",
    documentation=DOCUMENTATION,
    check=check,
    severities=(ERROR,),
    groups=("imports",),
)
