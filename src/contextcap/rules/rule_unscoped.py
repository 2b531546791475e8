from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding
from contextcap.findings.rule import Context, Rule, Saving
from contextcap.rules.notes import at_import, gathered
from contextcap.survey import Survey
from contextcap.wording import counted

DOCUMENTATION = """\
Claude Code scopes a rule in `.claude/rules/` by `paths:` alone. With Cursor's `globs:`, Copilot's
`applyTo:` or frontmatter that does not parse, the rule loads in every conversation, and is counted
so. Rename the key to `paths:`, and give it a list or a comma-separated string.

Users also report that the imports of a scoped rule load at startup. They are counted as on demand,
with a warning. Put the text in the rule itself, or name the file in backticks so that Claude opens
it when the rule applies.
"""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for note, agents in gathered(survey, lambda notes: notes.unscoped):
        if tokens := _tokens(survey, note.path, agents[0]):
            message = f"this rule's {counted(tokens, 'token')} always load: {note.cause}"
            yield Finding(WARNING, note.path, note.line, message, note.advice, agents=agents)
    yield from _escaping_imports(survey)


def _tokens(survey: Survey, path: str, agent: str) -> int:
    if agent not in survey.agents_loading(path):
        return 0
    return survey.files[path].items[agent].tokens


def _escaping_imports(survey: Survey) -> Iterator[Finding]:
    advice = "Put the text in the rule, or name the file in backticks without the @."
    for reference, agents in gathered(survey, lambda notes: notes.scoped_imports):
        file = survey.files.get(reference.target)
        if file and agents[0] in file.items and agents[0] not in file.at_startup:
            size = counted(file.items[agents[0]].tokens, "token")
            message = f"{file.path} ({size}) may load at startup, although this rule is scoped"
            yield at_import(reference, agents, WARNING, message, advice, "medium")


def saving(survey: Survey, finding: Finding) -> Saving | None:
    if finding.columns:
        return None  # A scoped rule's import, which is counted as on demand already.
    message = f"This rule is meant for some files, but always loads. {finding.help}"
    return Saving("scope-rule", _tokens(survey, finding.path, finding.agents[0]), message)


RULE = Rule(
    id="rule-unscoped",
    summary="A Claude rule that is meant for some files loads for all of them.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    saving=saving,
)
