from collections.abc import Iterator

from contextcap.agents.notes import Problem
from contextcap.agents.survey import Survey
from contextcap.rules.agent_notes import at_import, gathered
from contextcap.rules.rule import WARNING, Context, Finding, Fix, Rule
from contextcap.wording import counted

DOCUMENTATION = """\
Claude Code scopes a rule by `paths:` alone. With `globs:`, `applyTo:`, an empty list, a misspelt
key, or frontmatter that is broken or below line 1, it loads in every conversation. `check --fix`
corrects most of those, also for Copilot. With `paths: "**/*"` it loads with the first file read:
narrow the pattern.

What a scoped rule imports loads at startup too. Put the text in the rule, or name the file in
backticks.
"""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for note, agents in gathered(survey, lambda notes: notes.unscoped):
        if tokens := _tokens(survey, note.path, agents[0]):
            message = f"this rule's {counted(tokens, 'token')} always load: {note.cause}"
            finding = Finding(WARNING, note.path, note.line, message, note.advice, agents=agents)
            yield finding._replace(fix=_fix(survey, note))
    yield from _escaping_imports(survey)


def _fix(survey: Survey, note: Problem) -> Fix | None:
    # An agent that reaches the file through a link may need the field as it is.
    is_linked = any(item.link for item in survey.files[note.path].items.values())
    if is_linked or not note.edits:
        return None
    return Fix("Scope the rule", {note.path: note.edits})


def _tokens(survey: Survey, path: str, agent: str) -> int:
    if agent not in survey.agents_loading(path):
        return 0
    return survey.files[path].items[agent].tokens


def _escaping_imports(survey: Survey) -> Iterator[Finding]:
    advice = "Put the text in the rule, or name the file in backticks without the @."
    for reference, agents in gathered(survey, lambda notes: notes.scoped_imports):
        file = survey.files.get(reference.target)
        if file and agents[0] in file.items and file.items[agents[0]].via == reference.source:
            size = counted(file.items[agents[0]].tokens, "token")
            message = f"{file.path} ({size}) loads at startup, although this rule is scoped"
            yield at_import(reference, agents, WARNING, message, advice)


RULE = Rule(
    id="rule-unscoped",
    summary="A Claude rule that is meant for some files loads for all of them.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
