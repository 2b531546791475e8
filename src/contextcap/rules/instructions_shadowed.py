from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.folder_names import is_archived
from contextcap.agents.notes import Overridden
from contextcap.agents.survey import Survey
from contextcap.agents.wording import verb
from contextcap.documents import Document
from contextcap.documents.markdown.edit import Edit
from contextcap.documents.prose.passages import word_pairs
from contextcap.repo import paths
from contextcap.rules.agent_notes import fix_of, gathered
from contextcap.rules.rule import NOTE, WARNING, WHOLE_FILE, Context, Finding, Fix, Related, Rule
from contextcap.wording import counted

DOCUMENTATION = """\
The file looks written for an agent that does not load it:

- It has the wrong extension or letter case, or lies where the agent does not search, such as
  `.claude/rule/` or `.codex/AGENTS.md`.
- An empty AGENTS.override.md masks it, or it is a symlinked SKILL.md, for Codex.
- It is a subagent, Gemini command or Cursor rule that lacks a field or has one that is rejected, or
  has a list under `applyTo`.
- It is an AGENTS.md beside a CLAUDE.md that does not import it: a note, unless CLAUDE.md only
  points to it. `--fix` adds the import if nothing then loads twice or passes a budget.

The finding says what to change, and `contextcap why PATH` explains it. If the file is not meant for
the agent, list it under `exclude`.
"""

_SHARE_THAT_MAKES_A_COPY = 0.5
_SHARE_THAT_WOULD_REPEAT = 0.15
_POINTER_TOKENS = 150
"""A file up to this size that names the other one only points to it."""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for note, agents in gathered(survey, lambda notes: notes.skipped, lambda note: note.path):
        loading = survey.files[note.path].items if note.path in survey.files else {}
        if missing := tuple(agent for agent in agents if agent not in loading):
            message = f"{verb(missing, 'skip')} {note.path}: {note.cause}"
            severity = NOTE if is_archived(note.path) else WARNING
            finding = Finding(severity, note.path, WHOLE_FILE, message, note.advice, agents=missing)
            yield finding._replace(cause=note.folder and f"skip:{note.folder}")
    yield from _misplaced(survey)
    for rule, agents in gathered(survey, lambda notes: notes.unattached):
        severity = NOTE if rule.may_be_meant else WARNING
        yield Finding(
            severity,
            rule.path,
            rule.line,
            rule.cause,
            rule.advice,
            agents=agents,
            subject="scope",
            fix=fix_of(rule),
        )
    yield from _missing_bridges(survey)


def _misplaced(survey: Survey) -> Iterator[Finding]:
    """One finding for a whole folder. A file that another agent finds there is in its place."""
    notes = gathered(survey, lambda notes: notes.misplaced, lambda note: note.folder or note.path)
    for note, agents in notes:
        if survey.agents_loading(note.path) and not _is_main_file(survey, note.path, agents[0]):
            continue
        skipped = f"{note.folder}/" if note.folder else note.path
        message = f"{verb(agents, 'skip')} {skipped}: {note.cause}"
        yield Finding(WARNING, note.path, WHOLE_FILE, message, note.advice, agents=agents)


def _is_main_file(survey: Survey, path: str, agent: str) -> bool:
    """Such as `.codex/AGENTS.md`. Other agents load it only for work inside that folder."""
    return paths.basename(path) in survey.agent(agent).instruction_files


def _missing_bridges(survey: Survey) -> Iterator[Finding]:
    """An AGENTS.md that a CLAUDE.md hides from Claude."""
    for agent in survey.agents:
        for note in agent.overridden_files():
            if finding := _bridge_finding(survey, agent, note):
                yield finding


def _bridge_finding(survey: Survey, agent: Agent, note: Overridden) -> Finding | None:
    library = survey.library
    hidden, winner = library.find(note.path), library.find(note.by)
    if hidden is None or winner is None or agent.name in survey.agents_loading(hidden.path):
        return None
    name = paths.basename(note.path)
    tokens = agent.price(hidden)
    line = _line_naming(winner, name)
    is_pointed_to = line is not None and agent.price(winner) <= _POINTER_TOKENS
    points_back = _line_naming(hidden, paths.basename(note.by)) and tokens <= _POINTER_TOKENS
    is_slight = tokens < survey.config.min_duplicate_tokens or points_back
    if not hidden.text.strip() or (is_slight and not is_pointed_to):
        return None
    shared = _share_in(hidden, _texts_beside(survey, agent, winner))
    if shared >= _SHARE_THAT_MAKES_A_COPY or _is_imported_there(winner, hidden):
        return None

    bridge = f"@{paths.relative(note.path, paths.parent(note.by))}"
    advice = f"To load it, add a line `{bridge}` to {note.by}."
    fix = None
    if repeating := _reading_both(survey, hidden, winner):
        folder = paths.join(paths.parent(note.path), ".claude")
        advice = (
            f"To load it, put `@../{name}` in {folder}/CLAUDE.md. With the import in {note.by}, "
            f"{repeating.title} would load it twice."
        )
    elif shared < _SHARE_THAT_WOULD_REPEAT and _is_safe(survey, agent, note, hidden):
        fix = Fix(f"Import {note.path}", {winner.path: [_bridge_edit(winner, name, bridge)]})
    return Finding(
        WARNING if is_pointed_to else NOTE,
        winner.path,
        line or WHOLE_FILE,
        f"{agent.title} does not load {note.path} ({counted(tokens, 'token')}): {note.by} takes "
        "its place, and does not import it",
        advice,
        related=(Related(hidden.path, 1, "is not loaded"),),
        agents=(agent.name,),
        subject=note.path,
        fix=fix,
    )


def _line_naming(document: Document, name: str) -> int | None:
    for number, line in enumerate(document.lines, 1):
        if name in line:
            return number
    return None


def _texts_beside(survey: Survey, agent: Agent, winner: Document) -> str:
    """What the agent has at startup where that file loads."""
    load = survey.nearest_load(agent.name, paths.parent(winner.path))
    loaded = {item.path for item in load.content if item.is_text} if load else set()
    return "\n".join(survey.library.open(path).text for path in sorted(loaded | {winner.path}))


def _share_in(document: Document, text: str) -> float:
    pairs = word_pairs(document.text)
    return len(pairs & word_pairs(text)) / max(len(pairs), 1)


def _is_imported_there(winner: Document, hidden: Document) -> bool:
    """Then the import is broken, which `import-missing` reports."""
    name = paths.basename(hidden.path).lower()
    return any(name in mention.written.lower() for mention in winner.mentions)


def _reading_both(survey: Survey, hidden: Document, winner: Document) -> Agent | None:
    """An agent that reads the hidden file by itself, and would follow the import too."""
    for agent in survey.agents:
        reads_both = all(agent.name in survey.agents_loading(d.path) for d in (hidden, winner))
        if reads_both and agent.follows_imports:
            return agent
    return None


def _is_safe(survey: Survey, agent: Agent, note: Overridden, hidden: Document) -> bool:
    """Whether the import brings in that one file, and leaves the load within its budget."""
    load = survey.nearest_load(agent.name, paths.parent(note.path))
    if load is None or hidden.mentions or survey.repository.resolve(note.by).link:
        return False
    budget = survey.config.for_directory(load.directory).startup
    return budget.status(load.startup_tokens + agent.price(hidden)) == survey.status(load)


def _bridge_edit(document: Document, name: str, bridge: str) -> Edit:
    """In the place of a bare file name, and otherwise at the top, below any title."""
    start = document.frontmatter.length
    body = document.body
    if body.strip() == name:
        return Edit(start, len(document.text), f"{bridge}\n")
    if not body.strip():
        return Edit(start, start, f"{bridge}\n")
    title, line_end, rest = body.partition("\n")
    if title.startswith("# ") and line_end and rest.startswith("\n") and rest.strip():
        start += len(f"{title}\n\n")
    return Edit(start, start, f"{bridge}\n\n")


RULE = Rule(
    id="instructions-shadowed",
    summary="An agent passes over a file that is meant for it.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
