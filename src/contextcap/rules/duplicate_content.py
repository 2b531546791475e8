from collections import Counter
from collections.abc import Iterator

from contextcap.findings.model import WARNING, Context, Finding, Related, Rule, import_chain, verb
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
        if not is_suppressed and not survey.is_vendored(copy.path):
            by_files.setdefault((copy.path, original.path), []).append(duplicate)
    yield from map(_finding, by_files.values())
    yield from _loaded_repeatedly(survey)


def _finding(duplicates: list[Duplicate]) -> Finding:
    first = duplicates[0]
    tokens = sum(duplicate.tokens for duplicate in duplicates)
    is_exact = all(duplicate.is_exact for duplicate in duplicates)
    what = "this passage repeats" if len(duplicates) == 1 else f"{len(duplicates)} passages repeat"
    where = (
        f"{first.original.path}:{first.original.first_line}"
        if len(duplicates) == 1
        else first.original.path
    )
    if len(duplicates) > 1 and first.copy.path == first.original.path:
        where = "others in this file"
    return Finding(
        WARNING,
        first.copy.path,
        first.copy.first_line,
        f"{what} {where}{'' if is_exact else ', reworded or in part'}; "
        f"{verb(first.agents, 'load')} both, which wastes {counted(tokens, 'token')}",
        "Keep one copy and delete the other.",
        "high" if is_exact else "medium",
        related=tuple(
            Related(
                d.original.path,
                d.original.first_line,
                f"{counted(d.tokens, 'token')}, repeated at line {d.copy.first_line}",
            )
            for d in duplicates[:_PLACES_SHOWN]
        ),
        agents=first.agents,
        subject=first.original.path,
        sizes={"tokens": tokens},
    )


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


RULE = Rule(
    id=_ID,
    summary="An agent loads the same passage twice.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
    groups=("compliance", "duplicates"),
)
