from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents.base import Agent
from contextcap.agents.finder import FileFinder
from contextcap.agents.mirrors import text_digest
from contextcap.agents.skills import Namespace, SearchFolder, Skill, find_skills
from contextcap.agents.survey import Survey
from contextcap.repo import paths
from contextcap.rules.rule import NOTE, WARNING, WHOLE_FILE, Context, Finding, Related, Rule

DOCUMENTATION = """\
Two skills, commands or subagents claim one name, and the agent silently keeps one. Codex lists
both. For Claude a skill beats a command; Gemini prefers `.agents/`, and Copilot `.github/`. Links,
equal copies, and variants for different agents are exempt, and a short command that only calls its
skill is a note.

Rename one, or delete the one that is out of date.
"""

_FORWARDING_CHARACTERS = 1000


class _Claim(NamedTuple):
    name: str
    file: Skill
    place: SearchFolder

    @property
    def path(self) -> str:
        return self.file.document.path


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    # A finder of its own, so that the faults of these files are not noted a second time.
    finder = FileFinder(survey.library, survey.config)
    by_pair: dict[frozenset[str], Finding] = {}
    for agent in survey.agents:
        for namespace in agent.namespaces:
            for first, second in _collisions(finder, namespace):
                if _is_deliberate(survey, agent, first, second):
                    continue
                pair = frozenset((first.path, second.path))
                finding = by_pair.get(pair) or _finding(agent, namespace, first, second)
                agents = dict.fromkeys((*finding.agents, agent.name))
                by_pair[pair] = finding._replace(agents=tuple(agents))
    yield from by_pair.values()


def _collisions(finder: FileFinder, namespace: Namespace) -> Iterator[tuple[_Claim, _Claim]]:
    for directory in sorted(finder.directories_with(*(place.folder for place in namespace.places))):
        taken: dict[str, _Claim] = {}
        seen_paths = set()
        for place in namespace.places:
            for claim in _claims(finder, directory, place):
                first = taken.setdefault(claim.name, claim)
                if claim.path != first.path and claim.path not in seen_paths:
                    yield first, claim
                seen_paths.add(claim.path)


def _claims(finder: FileFinder, directory: str, place: SearchFolder) -> Iterator[_Claim]:
    folder = paths.join(directory, place.folder)
    if place.kind == "skill":
        for skill in find_skills(finder, folder, place.depth):
            yield _Claim(
                skill.folder_name if place.named_by == "path" else skill.name, skill, place
            )
        return
    for found_at, document in finder.documents_under(folder, ".md"):
        name = document.frontmatter.text("name")
        if place.named_by == "path":
            name = paths.relative(found_at, folder).removesuffix(".md").replace("/", ":")
        if name:
            yield _Claim(name, Skill(found_at, document), place)


def _is_deliberate(survey: Survey, agent: Agent, first: _Claim, second: _Claim) -> bool:
    """Whether the two are one skill, kept in the folders of different agents."""
    if paths.parent(first.place.folder) == paths.parent(second.place.folder):
        return False
    if text_digest(first.file.document) == text_digest(second.file.document):
        return True
    other_readers = set(survey.agents_loading(second.path)) - {agent.name}
    return bool(other_readers) and first.file.folder_name == second.file.folder_name


def _finding(agent: Agent, namespace: Namespace, first: _Claim, second: _Claim) -> Finding:
    consequence = namespace.consequence
    if first.place != second.place and namespace.is_ordered:
        consequence = f"never offers this {second.place.kind}"
    return Finding(
        NOTE if _only_forwards(second) else WARNING,
        second.path,
        _line(second),
        f"the {first.place.kind} {first.path} is named `{first.name}` too, so {agent.title} "
        f"{consequence}",
        "Rename one of them, or delete the one that is out of date.",
        related=(Related(first.path, _line(first), "has the same name"),),
        subject=first.path,
    )


def _only_forwards(claim: _Claim) -> bool:
    """Nothing is lost with a short command that calls the skill of its name."""
    body = claim.file.document.body
    if claim.place.kind != "command" or len(body) > _FORWARDING_CHARACTERS:
        return False
    return any(claim.name in line and "skill" in line.lower() for line in body.split("\n"))


def _line(claim: _Claim) -> int:
    if claim.place.named_by == "path":
        return WHOLE_FILE
    return claim.file.document.frontmatter.line_of("name")


RULE = Rule(
    id="name-collision",
    summary="Two skills, commands or subagents have one name, and one is lost.",
    default="warning",
    documentation=DOCUMENTATION,
    check=check,
)
