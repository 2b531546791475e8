from collections.abc import Iterator

from contextcap.agents import STARTUP
from contextcap.findings.model import WARNING, Context, Finding, Rule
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
        if note.path in survey.files and (item := survey.files[note.path].items.get("claude")):
            message = f"this rule's {counted(item.tokens, 'token')} always load: {note.cause}"
            yield Finding(WARNING, note.path, note.line, message, note.advice, agents=agents)
    yield from _escaping_imports(survey)


def _escaping_imports(survey: Survey) -> Iterator[Finding]:
    for agent in (agent for agent in survey.agents if agent.name == "claude"):
        for reference in agent.notes.references:
            if (
                reference.outcome != "loaded"
                or not {reference.source, reference.target} <= survey.files.keys()
            ):
                continue
            rule = survey.files[reference.source].items.get("claude")
            target = survey.files[reference.target].items.get("claude")
            if rule and target and rule.kind == "rule" and rule.globs and target.when != STARTUP:
                size = counted(target.tokens, "token")
                message = (
                    f"{target.path} ({size}) may load at startup, although this rule is scoped"
                )
                advice = "Put the text in the rule, or name the file in backticks without the @."
                yield at_import(reference, ("claude",), WARNING, message, advice, "medium")


RULE = Rule(
    id="rule-unscoped",
    summary="A Claude rule that is meant for some files loads for all of them.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
