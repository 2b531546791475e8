from collections.abc import Iterator

from contextcap.agents.model import Item
from contextcap.agents.survey import Survey
from contextcap.agents.wording import in_directory, some, verb
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import globs, paths
from contextcap.repo.sources import SUBMODULE
from contextcap.rules.rule import NOTE, WARNING, Context, Finding, Rule, grouped

DOCUMENTATION = """\
No file matches a rule's or skill's `paths`, `globs` or `applyTo`, so it never loads. Patterns for
ignored files or submodules, or with `@(a|b)`, are taken to match. Three or more such rules for
kinds of file, such as `**/*.rb`, are notes.

Correct the pattern, or suppress the finding until the files exist.
"""

_WILDCARD = lazy_pattern(r"\*+|\?|\[[^\]]*\]")
_EXTENDED = lazy_pattern(r"[@!+*?]\(|\|")
_KIND_OF_FILE = lazy_pattern(r"(?:\*\*/)?\*\.[^/]+")
_RULES_IN_A_PACK = 3
"""So many rules for kinds of file that do not exist were copied in together, and cost nothing."""


def check(context: Context) -> Iterator[Finding]:
    unmatched = list(_unmatched(context.survey))
    for_kinds = [finding.path for finding, item in unmatched if _is_for_kind_of_file(item)]
    packs = grouped(for_kinds, lambda path: tuple(path.split("/")[:2])).values()
    in_packs = {path for pack in packs if len(pack) >= _RULES_IN_A_PACK for path in pack}
    for finding, _ in unmatched:
        yield finding._replace(severity=NOTE) if finding.path in in_packs else finding


def _is_for_kind_of_file(item: Item) -> bool:
    return any(map(_KIND_OF_FILE.fullmatch, item.globs))


def _unmatched(survey: Survey) -> Iterator[tuple[Finding, Item]]:
    for file in survey.files.values():
        unused = {}
        for agent, item in file.items.items():
            # An import has the patterns of the rule that names it.
            if item.globs and not item.chain and not _can_match(survey, item):
                unused[agent] = item
        if not unused:
            continue
        agent, item = next(iter(unused.items()))
        patterns = some([f"`{pattern}`" for pattern in item.globs])
        place = in_directory(item.scope or paths.ROOT)
        rule_format = survey.agent(agent).rule_format
        fields = (rule_format.scope_field if rule_format else "", "paths")
        lines = [file.document.frontmatter.line_of(field) for field in fields]
        finding = Finding(
            WARNING,
            file.path,
            next((line for line in lines if line > 1), 1),
            f"no file{place} matches {patterns}, so {verb(unused, 'never load')} this {item.kind}",
            f"Correct the pattern, or delete the {item.kind}.",
            agents=tuple(unused),
        )
        yield finding, item


def _can_match(survey: Survey, item: Item) -> bool:
    wanted = [pattern for pattern in item.globs if not pattern.startswith("!")]
    if not wanted or any(map(_EXTENDED.search, wanted)):
        return True
    directory = item.scope or paths.ROOT
    try:
        alternatives = [one for pattern in wanted for one in globs.expanded(pattern)]
    except globs.GlobTooLarge:  # Another rule reports that.
        return True
    alternatives = [one.removeprefix("./").strip("/") for one in alternatives]
    if any(survey.repository.has_match(directory, one) for one in alternatives):
        return True
    return any(_may_match_unlisted(survey, directory, one) for one in alternatives)


def _may_match_unlisted(survey: Survey, directory: str, pattern: str) -> bool:
    """Whether a file that matches would lie where Git does not list it, or behind a link."""
    example = paths.follow(directory, _WILDCARD.sub("x", pattern))
    if example is None:
        return True
    resolved = survey.repository.resolve(example)
    if resolved.kind == SUBMODULE or resolved.link:
        return True
    return any(map(survey.library.is_ignored, (example, f"{example}/x")))


RULE = Rule(
    id="glob-unmatched",
    summary="A scoped rule matches no file, so it never loads.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
