from collections import Counter
from collections.abc import Iterator

from contextcap.findings.model import WARNING, Finding, Related
from contextcap.findings.phrases import import_chain, verb
from contextcap.findings.rule import Context, Rule, Saving
from contextcap.mvtt.installed_skills import is_mvtts_own
from contextcap.repository import paths
from contextcap.rules.advice import as_advice
from contextcap.survey import Survey
from contextcap.survey.duplicates import Duplicate, DuplicateSearch
from contextcap.survey.provenance import is_bystander
from contextcap.wording import counted

DOCUMENTATION = """\
A passage of 40 tokens or more, exact or lightly reworded, that one agent can load twice, at least
once at startup. The second copy wastes tokens, and the two drift apart until they disagree.
Paragraphs, lists, long list items, tables and code blocks are compared, in any language. Each pair
of files gets one finding. Copies kept for different agents are not duplicates, and nor are code
examples that vary one another.

It is a note where code or a paraphrase wastes under 100 tokens, and where a README rewords another
file. `compliance` and its hook keep those as warnings.

Gemini CLI loads a file once for every import that reaches it, which is reported too. So is
Copilot CLI's second copy of an AGENTS.md that CLAUDE.md imports. To cure that, move CLAUDE.md to
`.claude/CLAUDE.md` and write `@../AGENTS.md`: Claude reads that file, and Copilot does not.

Keep the copy that loads at startup and delete the other. If only one file reaches every agent, the
finding says which to keep. `contextcap fit` removes exact copies.
The shortest passage reported is `min_duplicate_tokens`.
"""

_ID = "duplicate-content"
_PLACES_SHOWN = 5
_SLIGHT_TOKENS = 100


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    by_files: dict[tuple[str, str], list[Duplicate]] = {}
    for duplicate in DuplicateSearch(survey).run():
        copy, original = duplicate.copy, duplicate.original
        is_suppressed = any(
            survey.documents[place.path].suppresses(_ID, place.first_line)
            for place in (copy, original)
        )
        is_mvtts = is_mvtts_own(survey.repository, copy.path)
        # The gate passes over a copy in a bystander, and cannot see that the original is in one.
        is_apart = is_bystander(survey, original.path) and not is_bystander(survey, copy.path)
        if not (is_suppressed or is_mvtts or is_apart):
            by_files.setdefault((copy.path, original.path), []).append(duplicate)
    for (copy_path, original_path), duplicates in by_files.items():
        advice = _advice(survey, copy_path, original_path)
        if advice is None:
            continue
        finding = _finding(duplicates, advice)
        yield as_advice(context, finding) if _is_slight(duplicates) else finding
    yield from _loaded_repeatedly(survey)


def _advice(survey: Survey, copy: str, original: str) -> str | None:
    """Which copy can go. None where each is there for an agent of its own."""
    copy_readers = set(survey.agents_loading(copy))
    original_readers = set(survey.agents_loading(original))
    if _are_for_different_agents(survey, copy, original):
        return None
    if copy_readers == original_readers:
        return "Keep one copy and delete the other."
    if copy_readers < original_readers:
        needing = sorted(original_readers - copy_readers)
        return f"Delete it from {copy}. Keep it in {original}, which {verb(needing, 'need')}."
    if original_readers < copy_readers and original_readers <= survey.files[copy].at_startup.keys():
        needing = sorted(copy_readers - original_readers)
        return f"Delete it from {original}. Keep it in {copy}, which {verb(needing, 'need')}."
    return None


def _are_for_different_agents(survey: Survey, one: str, other: str) -> bool:
    """An agent may read another's file as well, but not in each of its editors and services."""
    owners, other_owners = _owners(survey, one), _owners(survey, other)
    return bool(owners and other_owners) and owners.isdisjoint(other_owners)


def _owners(survey: Survey, path: str) -> set[str]:
    """The agents that have a place of their own where the file is found."""
    owners = set()
    for name, item in survey.files[path].items.items():
        place = paths.relative(item.found_at, paths.home(item.found_at))
        if any(paths.is_within(place, own) for own in survey.agent(name).own_files):
            owners.add(name)
    return owners


def _is_slight(duplicates: list[Duplicate]) -> bool:
    """A short example or paraphrase, or a README's summary, lets its page be read alone."""
    first = duplicates[0]
    is_reworded = any(duplicate.is_reworded for duplicate in duplicates)
    is_code = all(duplicate.copy.is_code for duplicate in duplicates)
    names = [paths.basename(place.path).lower() for place in (first.copy, first.original)]
    if is_reworded and any(name.startswith("readme") for name in names):
        return True
    is_short = sum(duplicate.tokens for duplicate in duplicates) < _SLIGHT_TOKENS
    return is_short and (is_code or is_reworded)


def _finding(duplicates: list[Duplicate], advice: str) -> Finding:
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
        advice,
        "high" if is_exact else "medium",
        related=tuple(map(_original, duplicates[:_PLACES_SHOWN])),
        agents=first.agents,
        subject=first.original.path,
        sizes={"tokens": tokens},
        cost=tokens,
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
                survey.agent(load.agent).advice_on_repeat(copies),
                related=tuple(
                    Related(item.via, survey.import_line(item.via, path), import_chain(item))
                    for item in copies[:_PLACES_SHOWN]
                    if item.via
                ),
                agents=(load.agent,),
                is_about_line=False,
                sizes={"tokens": wasted},
                cost=wasted,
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
