from collections.abc import Iterator

from contextcap.agents.notes import Problem
from contextcap.agents.survey import Survey
from contextcap.rules.agent_notes import at_import, gathered
from contextcap.rules.rule import WARNING, Context, Finding, Fix, Rule
from contextcap.wording import counted

DOCUMENTATION = """\
Claude Code scopes a rule in `.claude/rules/` by `paths:` alone. With Cursor's `globs:`, Copilot's
`applyTo:`, an empty list or frontmatter that it cannot repair, the rule loads in every
conversation, and is counted so. Rename the key to `paths:`, and give it a list or a comma-separated
string. `check --fix` does that, and quotes a glob that breaks the YAML.

The same happens to a Claude or Copilot rule whose key is misspelt, or whose frontmatter is not on
line 1, as below a comment. `--fix` corrects both.

With `paths: "**/*"` a rule is outside the startup total, and still loads with the first file that
Claude reads. Narrow the pattern, or remove it.

What a scoped rule imports loads at startup, and is counted so. Put the text in the rule itself, or
name the file in backticks so that Claude opens it when the rule applies.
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
