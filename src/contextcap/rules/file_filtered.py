from collections.abc import Iterator

from contextcap.agents.wording import some
from contextcap.repo import Repository
from contextcap.rules.agent_notes import faults
from contextcap.rules.rule import WARNING, WHOLE_FILE, Context, Finding, Rule, grouped

DOCUMENTATION = """\
A Git filter, such as git-crypt or Git LFS, stores other bytes than an agent reads, so a comparison
with the base is wrong. contextcap runs no filter; `--staged` measures the work tree's copy, and
fails while that has unstaged changes.

Write `CLAUDE.md !filter` in `.gitattributes`, or check with no base.
"""


def check(context: Context) -> Iterator[Finding]:
    today = context.survey.repository
    # The files that could not be measured count too: encrypted text is binary.
    unreadable = [fault.path for fault, _ in faults(context.survey, "unreadable")]
    filters = today.filters(sorted({*context.survey.documents, *unreadable}))
    affected = [path for path in filters if _uses_stored_bytes(context, today, path)]
    for name, files in grouped(affected, filters.__getitem__).items():
        yield Finding(
            WARNING,
            files[0],
            WHOLE_FILE,
            f"Git stores {some(files)} through the filter `{name}`, so this check counts or "
            "compares with other bytes than an agent reads",
            "Check with no base, or unset `filter` for context in .gitattributes.",
            subject=name,
        )


def _uses_stored_bytes(context: Context, today: Repository, path: str) -> bool:
    if today.is_read_from_git(path):
        return True
    if context.comparison is None:
        return False
    before = context.comparison.base.repository
    return before.is_file(path) and before.read_if_present(path) != today.read_if_present(path)


RULE = Rule(
    id="file-filtered",
    summary="A Git filter stores other bytes for a context file than an agent reads.",
    default="warning, in a change",
    documentation=DOCUMENTATION,
    check=check,
)
