from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.phrases import verb
from contextcap.findings.rule import Context, Rule
from contextcap.rules.notes import gathered

DOCUMENTATION = """\
The file looks written for an agent that does not load it:

- an AGENTS.md beside an empty AGENTS.override.md, which masks it for Codex
- a rule with the wrong extension: Cursor reads `.mdc`, Claude `.md`, Copilot `.instructions.md`
- `claude.md`, `agents.md`, `gemini.md` or `skill.md` in the wrong letter case, which Linux does
  not find
- a skill outside a folder of its own, or deeper than the agent searches
- a Claude subagent without a usable `name` and `description`

The finding says what to rename or move. If the file is not meant for the agent, list it under
`exclude`. `contextcap why PATH` explains any one file.
"""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for note, agents in gathered(survey, lambda notes: notes.shadowed, lambda note: note.path):
        loading = survey.files[note.path].items if note.path in survey.files else {}
        if missing := tuple(agent for agent in agents if agent not in loading):
            message = f"{verb(missing, 'skip')} {note.path}: {note.cause}"
            yield Finding(
                WARNING, note.path, 1, message, note.advice, agents=missing, is_about_line=False
            )


RULE = Rule(
    id="instructions-shadowed",
    summary="An agent passes over a file that is meant for it.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
