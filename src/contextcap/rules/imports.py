"""The `import-*` rules: an `@` import that does not load, or not for everyone."""

from collections.abc import Iterator

from contextcap.agents.notes import IS_SUBMODULE, TooDeep
from contextcap.agents.survey import Survey
from contextcap.agents.wording import titles, verb
from contextcap.repo.git import NOT_FETCHED
from contextcap.rules.agent_notes import at_import, faults, gathered, place, references, respelled
from contextcap.rules.rule import (
    ERROR,
    NOTE,
    WARNING,
    WHOLE_FILE,
    Context,
    Finding,
    Related,
    Rule,
    grouped,
)
from contextcap.rules.stale.reference_removed import moved_import_fix


def _missing(context: Context) -> Iterator[Finding]:
    for reference, agents in references(context.survey, "missing", "doubtful"):
        if reference.cause == NOT_FETCHED:  # `file-unreadable` blames the clone, once.
            continue
        message = f"{reference.target} {reference.cause}"
        fix = respelled(context.survey, reference)
        if reference.outcome == "missing":
            finding = at_import(reference, agents, ERROR, message, reference.advice)
            fix = fix or moved_import_fix(context, reference)
            yield finding._replace(cause=reference.target, fix=fix)
        else:
            finding = at_import(reference, agents, WARNING, message, reference.advice, "medium")
            yield finding._replace(fix=fix)
    for reference, agents in references(context.survey, "prose"):
        reading = f"{verb(agents, 'read')} @{reference.target} as an import"
        message = f"{reading}, and replaces it with an error"
        yield at_import(reference, agents, WARNING, message, "Put it in backticks.")
    yield from _unfollowed(context.survey)


def _unfollowed(survey: Survey) -> Iterator[Finding]:
    """One finding for each file."""
    unfollowed = gathered(survey, lambda notes: notes.unfollowed, place)
    for found in grouped(unfollowed, lambda pair: pair[0].source).values():
        found.sort(key=lambda pair: not pair[0].mention.stands_alone)
        (first, agents), *others = found
        message = f"{first.target} does not load: {verb(agents, 'follow')} no imports in this file"
        advice = "Put its text here, or say in words when to read it."
        related = [
            Related(one.source, one.mention.line, f"nor does {one.target}") for one, _ in others
        ]
        finding = at_import(first, agents, WARNING, message, advice)
        yield finding._replace(related=tuple(related), subject="unfollowed")


MISSING = Rule(
    id="import-missing",
    summary="An @ import names a file that cannot be loaded.",
    default="error",
    documentation="""\
An agent skips an import that it cannot read, and tells nobody. Paths are relative to the importing
file, and the wrong letter case counts as missing, as on Linux. `check --fix` corrects case,
backslashes, spaces and a missing `./`.

Only a token that can be nothing but a path is an error; `@alice` and `@types/node` are not imports.
These are warnings:

- a missing target with a `#fragment`, or in quotes, bold or a link
- a binary file, folder or pattern; for Claude, also a type such as `.mdc` or `.mdx`, a first
  character outside ASCII, or a path that works only from a symlink
- any bare `@word` for Gemini, which replaces it with an error: put it in backticks
- an import that an agent in use does not follow, such as Codex in AGENTS.md, unless it gets the
  target another way
""",
    check=_missing,
)


def _depth(context: Context) -> Iterator[Finding]:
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


DEPTH = Rule(
    id="import-depth",
    summary="An import is too many hops away to load.",
    default="error",
    documentation="""\
Claude Code follows imports for four hops, Gemini CLI for five and Copilot CLI for eight.

Import the file from nearer the instruction file, or set `limits.AGENT.import_hops` for another
version.
""",
    check=_depth,
)


def _cycle(context: Context) -> Iterator[Finding]:
    cycles = gathered(context.survey, lambda notes: notes.cycles, lambda c: frozenset(c.files))
    for cycle, agents in cycles:
        message = f"this import closes a cycle: {' -> '.join((*cycle.files, cycle.files[0]))}"
        advice = "Remove it, or put the path in backticks to mention the file without loading it."
        yield at_import(cycle.reference, agents, WARNING, message, advice)


CYCLE = Rule(
    id="import-cycle",
    summary="Imports lead back to where they started.",
    default="warning",
    documentation="""\
A file imports one that leads back to it, so whatever loads one of them loads them all.

Remove the import. To mention a file without loading it, put its path in backticks.
""",
    check=_cycle,
)


def _punctuation(context: Context) -> Iterator[Finding]:
    for reference, agents in references(context.survey, "punctuation"):
        message = f"{reference.target} does not load: the punctuation is read as part of its path"
        finding = at_import(reference, agents, WARNING, message, reference.advice, "medium")
        yield finding._replace(fix=respelled(context.survey, reference))


PUNCTUATION = Rule(
    id="import-punctuation",
    summary="Punctuation next to an import stops it from loading.",
    default="warning",
    documentation="""\
Only whitespace ends an import's path, so for `@style.md, then` Gemini CLI loads nothing. Claude
Code forgives `.,:;?!)]}` at the very end, and nothing else.

`check --fix` adds a space after the path, or removes quotes around it.
""",
    check=_punctuation,
)


_LOCAL_ADVICE = (
    "Nothing to do if it is personal. If everyone needs it, commit it to this repository."
)


def _local(context: Context) -> Iterator[Finding]:
    for reference, agents in references(context.survey, "local"):
        verdict = _local_wording(context, reference.target, reference.cause)
        yield at_import(reference, agents, *verdict)
    for reference, agents in references(context.survey, "absolute"):
        is_personal = reference.source.endswith(".local.md")
        message = f"{reference.target} {reference.cause}"
        yield at_import(
            reference, agents, NOTE if is_personal else WARNING, message, reference.advice
        )
    for fault, agents in faults(context.survey, "local"):
        severity, message, advice = _local_wording(context, fault.path, fault.cause)
        if fault.cause == IS_SUBMODULE:
            message += " and the totals are a lower bound"
            advice = "Check it in its own repository, or commit its files to this one."
        yield Finding(severity, fault.path, WHOLE_FILE, message, advice, agents=agents)


def _local_wording(context: Context, path: str, cause: str) -> tuple[str, str, str]:
    """Severity, message and help."""
    if context.comparison:
        before = context.comparison.base_files.resolve(path)
        if before.is_file or before.is_folder:
            message = f"{path} {cause}: this change takes it from other checkouts, and the count"
            return WARNING, message, "Keep it in this repository, or remove what loads it."
    return NOTE, f"{path} {cause}, so it is not counted", _LOCAL_ADVICE


LOCAL = Rule(
    id="import-local",
    summary="An import or link leads to a file that only some machines have.",
    default="note; warning for an absolute path, and in the change that causes it",
    documentation="""\
An import, symlink or folder leads under `~`, outside the repository, into a submodule or to an
ignored file. That differs between machines, so it is not counted.

That is right for personal preferences, and for an absolute path in CLAUDE.local.md. If everyone
needs the text, commit it.
""",
    check=_local,
)

RULES = (MISSING, DEPTH, CYCLE, PUNCTUATION, LOCAL)
