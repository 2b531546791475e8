from collections import Counter
from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding, Related
from contextcap.findings.phrases import import_chain, verb
from contextcap.findings.rule import Context, Rule, Saving
from contextcap.mvtt.installed_skills import is_mvtts_own
from contextcap.survey import Survey
from contextcap.survey.duplicates import Duplicate, DuplicateSearch
from contextcap.wording import counted

DOCUMENTATION = """\
A passage of 40 tokens or more, exact or lightly reworded, that one agent can load twice, at least
once at startup. The second copy wastes tokens, and the two drift apart until they disagree.
Paragraphs, lists, long list items, tables and code blocks are compared, in any language. Each pair
of files gets one finding. Copies kept for different agents are not duplicates, and nor are code
examples that vary one another.

Gemini CLI loads a file once for every import that reaches it, which is reported too.

Keep the copy that loads at startup and delete the other; `contextcap fit` removes exact copies.
The shortest passage reported is `min_duplicate_tokens`.
"""

_ID = "duplicate-content"
_PLACES_SHOWN = 5


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    by_files: dict[tuple[str, str], list[Duplicate]] = {}
    for duplicate in DuplicateSearch(survey).run():
        copy, original = duplicate.copy, duplicate.original
        is_suppressed = any(
            survey.documents[place.path].suppresses(_ID, place.first_line)
            for place in (copy, original)
        )
        if not is_suppressed and not is_mvtts_own(survey.repository, copy.path):
            by_files.setdefault((copy.path, original.path), []).append(duplicate)
    yield from map(_finding, by_files.values())
    yield from _loaded_repeatedly(survey)


def _finding(duplicates: list[Duplicate]) -> Finding:
    first = duplicates[0]
    tokens = sum(duplicate.tokens for duplicate in duplicates)
    is_exact = all(duplicate.is_exact for duplicate in duplicates)
    if len(duplicates) == 1:
        repeat = f"this passage repeats {first.original.path}:{first.original.first_line}"
    elif first.copy.path == first.original.path:
        repeat = f"{len(duplicates)} passages repeat others in this file"
    else:
        repeat = f"{len(duplicates)} passages repeat {first.original.path}"
    if not is_exact:
        repeat += ", reworded or in part"
    return Finding(
        WARNING,
        first.copy.path,
        first.copy.first_line,
        f"{repeat}; {verb(first.agents, 'load')} both, which wastes {counted(tokens, 'token')}",
        "Keep one copy and delete the other.",
        "high" if is_exact else "medium",
        related=tuple(map(_original, duplicates[:_PLACES_SHOWN])),
        agents=first.agents,
        subject=first.original.path,
        sizes={"tokens": tokens},
    )


def _original(duplicate: Duplicate) -> Related:
    message = f"{counted(duplicate.tokens, 'token')}, repeated at line {duplicate.copy.first_line}"
    return Related(duplicate.original.path, duplicate.original.first_line, message)


def _loaded_repeatedly(survey: Survey) -> Iterator[Finding]:
    reported = set()
    for load in survey.loads:
        for path, times in Counter(item.path for item in load.startup if item.is_text).items():
            if times == 1 or path in reported:
                continue
            copies = [item for item in load.startup if item.path == path and item.is_text]
            if copies[0].tokens < survey.config.min_duplicate_tokens:
                continue
            reported.add(path)
            wasted = sum(item.tokens for item in copies[1:])
            yield Finding(
                WARNING,
                path,
                1,
                f"{load.title} loads {path} {times} times, which wastes {counted(wasted, 'token')}",
                "Import or link it once.",
                related=tuple(
                    Related(item.via, survey.import_line(item.via, path), import_chain(item))
                    for item in copies[:_PLACES_SHOWN]
                    if item.via
                ),
                agents=(load.agent,),
                is_about_line=False,
                sizes={"tokens": wasted},
            )


def saving(survey: Survey, finding: Finding) -> Saving:
    return Saving("remove-duplicate", finding.sizes["tokens"], f"Keep one copy: {finding.message}.")


RULE = Rule(
    id=_ID,
    summary="An agent loads the same passage twice.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    groups=("compliance", "duplicates"),
    is_symmetric=True,
    saving=saving,
)
