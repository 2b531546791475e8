"""What a folder's name suggests that it holds, such as a template, a fixture or a vendored copy.

This is a guess. It may soften a finding, and never raises one or hides a budget's error.
"""

from typing import Literal, NamedTuple

from contextcap.agents.skills import SKILL_FILE
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository, paths

# Names of folders that hold no context of the repository's own.
_TEMPLATES = lazy_pattern(
    r"_*(?:templates?|scaffolds?|boilerplates?|skeletons?|starters)_*|.*\{\{.*"
)
_FIXTURES = lazy_pattern(r"_*(?:(?:test[-_]?)?fixtures?|test[-_]?data|snapshots|goldens?)_*")
_SAMPLES = lazy_pattern(r"_*(?:examples|samples|demos)_*")
_VENDORED = lazy_pattern(r"_*(?:vendor(?:ed)?|third[-_]?party|node_modules)_*")
_ARCHIVE = lazy_pattern(r"(?i)(?:^|/)[_.]?(?:archive[ds]?|deprecated)/")
_LANGUAGE = lazy_pattern(
    r"(?:ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nl|no|pl|pt|ro|ru|sv|th|tr|uk|ur|vi|zh)"
    r"(?:[-_](?:[a-z]{2}|han[st]))?"
)
_HOMES_OF_TRANSLATIONS = ("docs", "doc", "i18n", "locales", "translations")
_ORIGINAL_LANGUAGES = ("", "en/", "en-US/")


class Provenance(NamedTuple):
    kind: Literal["template", "fixture", "sample", "vendored copy", "translation", "generated"]
    source: str | None = None
    """The file or folder that it is generated or translated from, where that is known."""
    folder: str | None = None
    """The folder whose name suggests it, unless the file is generated."""

    @property
    def phrase(self) -> str:
        """Completes "It is ..."."""
        if self.kind == "generated":
            return f"generated from {self.source}" if self.source else "generated"
        if self.source:
            return f"a {self.kind} of {self.source}"
        return f"a {self.kind}, in {self.folder}/"


def by_place(repository: Repository, path: str) -> Provenance | None:
    """What the names of the folders above a file suggest that it is."""
    directory = paths.parent(path)
    # Inside .claude/ and its like, a folder's name is that of a topic or a skill.
    plain_folders = paths.lineage(paths.home(path))[1:]
    for folder in plain_folders:
        if repository.exists(paths.join(folder, SKILL_FILE)) and _lies_in_skills(folder):
            break
        found = by_name(repository, folder, path)
        # A file directly in examples/ tells the agent how to work on the examples.
        if found and (found.kind, folder) != ("sample", paths.home(path)):
            return found
    for folder in paths.lineage(directory)[1:]:
        skill_file = paths.join(folder, SKILL_FILE)
        if path != skill_file and repository.exists(skill_file) and _lies_in_skills(folder):
            return Provenance("sample", folder=folder)
    return None


def by_name(repository: Repository, folder: str, path: str) -> Provenance | None:
    name = paths.basename(folder).lower()
    if _TEMPLATES.fullmatch(name):
        return Provenance("template", folder=folder)
    if _FIXTURES.fullmatch(name):
        return Provenance("fixture", folder=folder)
    if _VENDORED.fullmatch(name):
        return Provenance("vendored copy", folder=folder)
    if _SAMPLES.fullmatch(name):
        return Provenance("sample", folder=folder)
    if _LANGUAGE.fullmatch(name):
        original = _original(repository, folder, path)
        if original or paths.basename(paths.parent(folder)) in _HOMES_OF_TRANSLATIONS:
            return Provenance("translation", original, folder)
    return None


def is_archived(path: str) -> bool:
    """Whether it seems to be kept only for the record."""
    return _ARCHIVE.search(path) is not None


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


def of_directory(repository: Repository, directory: str) -> Provenance | None:
    """What a launch directory seems to be."""
    return by_place(repository, paths.join(directory, "AGENTS.md"))
