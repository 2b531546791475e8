"""Whether a file is the repository's own context, or material that only looks like it.

`provenance` says what a file is, and `is_bystander` whether that takes it out of the context.
`mirrors.py` finds the copies of one text that are kept for different agents.
"""

from typing import Literal, NamedTuple

from contextcap.agents.skills import SKILL_FILE
from contextcap.repository import Repository, paths
from contextcap.survey.generated import generated_from
from contextcap.survey.survey import Survey
from contextcap.text.patterns import lazy_pattern

Kind = Literal["template", "fixture", "sample", "translation", "generated"]

_TEMPLATES = lazy_pattern(
    r"_*(?:templates?|scaffolds?|boilerplates?|skeletons?|starters)_*|.*\{\{.*"
)
_FIXTURES = lazy_pattern(r"_*(?:(?:test[-_]?)?fixtures?|test[-_]?data|snapshots|goldens?)_*")
# A file directly in one of these tells the agent how to work on the examples or the tests.
_SAMPLES = lazy_pattern(r"_*(?:examples|samples|demos)_*")
_LANGUAGE = lazy_pattern(
    r"(?:ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nl|no|pl|pt|ro|ru|sv|th|tr|uk|ur|vi|zh)"
    r"(?:[-_](?:[a-z]{2}|han[st]))?"
)
_HOMES_OF_TRANSLATIONS = ("docs", "doc", "i18n", "locales", "translations")
_ORIGINAL_LANGUAGES = ("", "en/", "en-US/")


class Provenance(NamedTuple):
    kind: Kind
    source: str | None = None
    """The file or folder that it is generated or translated from, where that is known."""
    folder: str | None = None
    """The folder that makes it what it is, if its place does."""

    @property
    def phrase(self) -> str:
        """Completes "It is ..."."""
        if self.kind == "generated":
            return f"generated from {self.source}" if self.source else "generated"
        if self.source:
            return f"a {self.kind} of {self.source}"
        return f"a {self.kind}, in {self.folder}/"


def provenance(survey: Survey, path: str) -> Provenance | None:
    """What any file is, by its place and its header. None for an ordinary one."""
    return survey.remember(("provenance", path), lambda: _provenance(survey, path))


def is_bystander(survey: Survey, path: str) -> bool:
    """Whether it has a provenance, and no agent that works on this repository loads it.

    An agent that is started inside a template would load it, but that is not what it is for.
    """
    found = provenance(survey, path)
    if found is None:
        return False
    if found.folder is None:
        return path not in survey.files
    return path not in survey.remember("really-loaded", lambda: _really_loaded(survey))


def by_place(repository: Repository, path: str) -> Provenance | None:
    """The provenance that follows from the folders above a file."""
    directory = paths.parent(path)
    # Inside .claude/ and its like, a folder's name is that of a topic or a skill.
    plain_folders = paths.lineage(paths.home(path))[1:]
    for folder in plain_folders:
        name = paths.basename(folder).lower()
        if repository.exists(paths.join(folder, SKILL_FILE)) and _lies_in_skills(folder):
            break
        if _TEMPLATES.fullmatch(name):
            return Provenance("template", folder=folder)
        if _FIXTURES.fullmatch(name):
            return Provenance("fixture", folder=folder)
        if _SAMPLES.fullmatch(name) and folder != paths.home(path):
            return Provenance("sample", folder=folder)
        if _LANGUAGE.fullmatch(name):
            original = _original(repository, folder, path)
            if original or paths.basename(paths.parent(folder)) in _HOMES_OF_TRANSLATIONS:
                return Provenance("translation", original, folder)
    for folder in paths.lineage(directory)[1:]:
        skill_file = paths.join(folder, SKILL_FILE)
        if path != skill_file and repository.exists(skill_file) and _lies_in_skills(folder):
            return Provenance("sample", folder=folder)
    return None


def _provenance(survey: Survey, path: str) -> Provenance | None:
    if found := by_place(survey.repository, path):
        return found
    is_generated, source = generated_from(survey, path)
    if is_generated:
        return Provenance("generated", source)
    return None


def _lies_in_skills(folder: str) -> bool:
    return "skills" in folder.split("/")[:-1]


def _original(repository: Repository, language_folder: str, path: str) -> str | None:
    """`docs/ja/skills/a/SKILL.md` translates `docs/en/skills/a/SKILL.md` or `skills/a/SKILL.md`."""
    rest = path.removeprefix(f"{language_folder}/")
    for above in reversed(paths.lineage(paths.parent(language_folder))):
        for language in _ORIGINAL_LANGUAGES:
            # Any folder, such as `src/it/`, can have a CLAUDE.md, and so can one above it.
            is_telling = language or "/" in rest or len(paths.basename(language_folder)) > 2
            candidate = paths.join(above, language + rest)
            if is_telling and repository.is_file(candidate):
                return candidate
    return None


def _really_loaded(survey: Survey) -> set[str]:
    """What loads at the root, or is linked or imported from an ordinary place."""
    loaded: set[str] = set()
    for agent in survey.agents:
        loaded.update(item.path for item in agent.loads[0].startup)
        for item in agent.every_item:
            if not (item.chain or item.link):
                continue
            entrance = item.chain[0] if item.chain else item.found_at
            if entrance in loaded or by_place(survey.repository, entrance) is None:
                loaded.add(item.path)
    return loaded
