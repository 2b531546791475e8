from collections.abc import Iterator

from contextcap.findings.model import ERROR, WARNING, Finding
from contextcap.findings.phrases import verb
from contextcap.findings.rule import Context, Rule
from contextcap.repository.git import NOT_FETCHED
from contextcap.rules.notes import at_import, references, respelled
from contextcap.rules.reference_removed import moved_import_fix

DOCUMENTATION = """\
An agent skips an import that it cannot read and tells nobody, so a renamed file drops its rules
from every conversation. Paths are relative to the importing file: `.claude/CLAUDE.md` reaches the
root with `@../`. A path in the wrong letter case works on macOS and Windows but not on Linux, and
counts as missing.

A token is an error only if it can be nothing but a path. `@alice`, `@types/node`, addresses and
anything in code are not imports. A missing target with a `#fragment`, in quotes, or in bold or a
link, is a warning. So is a target that exists and does not load: a binary file, a folder or a
pattern, and for Claude Code a file type that it skips (such as `.mdc` or `.mdx`), a path that
starts with a character outside ASCII, and one that works only from the place of a symlink.

`check --fix` corrects letter case, backslashes, unescaped spaces and a missing `./`. It never
guesses at a file.

Gemini CLI tries to import every bare `@word` outside backticks, and puts an error comment in its
place. That is a warning: put the word in backticks.
"""


def check(context: Context) -> Iterator[Finding]:
    for reference, agents in references(context.survey, "missing", "doubtful"):
        if reference.cause == NOT_FETCHED:  # `file-unreadable` blames the clone, once.
            continue
        message = f"{reference.target} {reference.cause}"
        fix = respelled(context.survey, reference)
        if reference.outcome == "missing":
            finding = at_import(reference, agents, ERROR, message, reference.advice)
            fix = fix or moved_import_fix(context, reference)
            yield finding._replace(cause=reference.target, fix=fix)
        else:
            finding = at_import(reference, agents, WARNING, message, reference.advice, "medium")
            yield finding._replace(fix=fix)
    for reference, agents in references(context.survey, "prose"):
        reading = f"{verb(agents, 'read')} @{reference.target} as an import"
        message = f"{reading}, and replaces it with an error"
        yield at_import(reference, agents, WARNING, message, "Put it in backticks.")


RULE = Rule(
    id="import-missing",
    summary="An @ import names a file that cannot be loaded.",
    default="error",
    documentation=DOCUMENTATION,
    check=check,
    severities=(ERROR,),
    groups=("compliance", "imports"),
)
