from collections.abc import Iterator

from contextcap.agents.import_paths import is_document
from contextcap.agents.survey import ContextFile, Survey
from contextcap.rules.rule import ADVICE, Context, Finding, Rule
from contextcap.rules.size import Size
from contextcap.wording import counted, shortened

DOCUMENTATION = """\
Every conversation pays for a procedure that few carry out. As a skill it would cost one line, so
move it to one.

A procedure is four numbered things to do, or three called "Step 1" and so on or named for a rare
job, in English, Spanish, Portuguese, French, Chinese or Japanese. Build commands, principles,
checklists for every task and anything under `min_procedure_tokens` are exempt.
"""

_LISTING_TOKENS = 20
"""About what a skill's name and a short description cost at startup."""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for file in passive_files(survey):
        for procedure in file.document.procedures:
            text = file.document.excerpt(procedure.first_line, procedure.last_line)
            tokens = survey.library.count(text)
            if tokens < survey.config.min_procedure_tokens:
                continue
            saved = max(tokens - _LISTING_TOKENS, 0)
            yield Finding(
                ADVICE,
                file.path,
                procedure.first_line,
                f"a procedure of {procedure.steps} steps loads at startup; as a skill it would "
                f"save about {counted(saved, 'token')}",
                "Move it to a skill, unless every task follows it.",
                "medium",
                agents=tuple(file.at_startup),
                subject=shortened(text.partition("\n")[0].strip(), 80),
                size=Size({"tokens": tokens}, cost=saved),
            )


def passive_files(survey: Survey) -> Iterator[ContextFile]:
    """The prose that loads at startup: imported code and data are left out."""
    for file in survey.files.values():
        if any(i.kind != "import" or is_document(i.path) for i in file.at_startup.values()):
            yield file


RULE = Rule(
    id="passive-has-actions",
    summary="A procedure loads at startup.",
    default="note; warning in `compliance` and its hook",
    documentation=DOCUMENTATION,
    check=check,
)
