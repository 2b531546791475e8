"""Finds mirrors: copies of one text that a repository keeps for different agents."""

from contextcap.agents.skills import SKILL_FILE
from contextcap.agents.survey import Survey
from contextcap.documents import Document
from contextcap.repo import paths
from contextcap.repo.cache import digest

# Below this, as with a line that imports AGENTS.md, two texts are equal by chance.
_MIN_CHARACTERS = 20


def mirrors(survey: Survey, path: str) -> tuple[str, ...]:
    """The other agents' files with the same text. Frontmatter and spacing may differ."""
    document = survey.documents.get(path)
    if document is None:
        return ()
    by_text = survey.remember("same-text", lambda: _by_text(survey))
    same_text = by_text.get(text_digest(document), [])
    return tuple(other for other in same_text if are_counterparts(path, other))


def text_digest(document: Document) -> str:
    """A fingerprint that is equal for mirrors."""
    return document.derive("words-digest", lambda: digest(_words(document).encode()))


def are_counterparts(one: str, other: str) -> bool:
    """Whether two files lie where different agents look for the same thing."""
    if _agent_place(one) == _agent_place(other):
        return False
    if paths.basename(one) == paths.basename(other) == SKILL_FILE:
        is_same_skill = paths.basename(paths.parent(one)) == paths.basename(paths.parent(other))
        if is_same_skill and _is_published(one) != _is_published(other):
            return True
    return paths.home(one) == paths.home(other)


def _words(document: Document) -> str:
    return " ".join(document.body.split())


def _agent_place(path: str) -> str:
    """`.claude` for `a/.claude/rules/x.md`, and `AGENTS.md` for `a/AGENTS.md`."""
    return path.removeprefix(paths.prefix(paths.home(path))).partition("/")[0]


def _is_published(skill_file: str) -> bool:
    return _agent_place(skill_file) == SKILL_FILE


def _by_text(survey: Survey) -> dict[str, list[str]]:
    by_text: dict[str, list[str]] = {}
    for path, document in survey.documents.items():
        words = _words(document)
        if len(words) >= _MIN_CHARACTERS and " " in words:
            by_text.setdefault(text_digest(document), []).append(path)
    return by_text
