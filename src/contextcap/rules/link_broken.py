from collections.abc import Iterator

from contextcap.rules.agent_notes import faults
from contextcap.rules.rule import ERROR, WHOLE_FILE, Context, Finding, Rule

DOCUMENTATION = """\
A context file or folder is a symlink that leads nowhere or in a circle, so the agent treats it as
absent. In a hook, an unstaged target is absent too.

Correct the link, or stage its target.
"""


def check(context: Context) -> Iterator[Finding]:
    for fault, agents in faults(context.survey, "dangling"):
        advice = "Point the link at something that is committed, or delete it."
        message = f"{fault.path} {fault.cause}"
        yield Finding(
            ERROR,
            fault.path,
            WHOLE_FILE,
            message,
            advice,
            agents=agents,
            cause=fault.path,
        )


RULE = Rule(
    id="link-broken",
    summary="A context file is a symlink that leads nowhere.",
    default="error",
    documentation=DOCUMENTATION,
    check=check,
)
