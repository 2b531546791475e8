from collections.abc import Iterator

from contextcap.agents.notes import IS_SUBMODULE
from contextcap.findings.model import NOTE, Finding
from contextcap.findings.rule import Context, Rule
from contextcap.rules.notes import at_import, faults, references

DOCUMENTATION = """\
The target of an import or a symlink is under `~`, outside the repository, in a submodule, or
ignored by Git. It differs from one machine to the next, so it is never opened or counted, and the
real total can be higher than the one reported. The same holds for a folder of rules, skills or
settings that is itself a submodule.

That is right for personal preferences. If the whole team needs the text, commit it.
"""

_ADVICE = "Nothing to do if it is personal. If everyone needs it, commit it to this repository."


def check(context: Context) -> Iterator[Finding]:
    for reference, agents in references(context.survey, "local"):
        message = f"{reference.target} {reference.cause}, so it is not counted"
        yield at_import(reference, agents, NOTE, message, _ADVICE)
    for fault, agents in faults(context.survey, "local"):
        message = f"{fault.path} {fault.cause}, so it is not counted"
        advice = _ADVICE
        if fault.cause == IS_SUBMODULE:
            message += " and the totals are a lower bound"
            advice = "Check it in its own repository, or commit its files to this one."
        yield Finding(NOTE, fault.path, 1, message, advice, agents=agents, is_about_line=False)


RULE = Rule(
    id="import-local",
    summary="An import or link leads to a file that only some machines have.",
    default="note",
    documentation=DOCUMENTATION,
    check=check,
    severities=(NOTE,),
    groups=("imports",),
)
