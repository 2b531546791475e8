"""Whether a file is the repository's own context, or a template, sample or generated copy.

Much of this is a guess from a folder's name. Callers may use it to soften a finding or to word its
advice, and never to raise one or to hide a budget's error.
"""

import re
from collections.abc import Iterator

from contextcap.agents.finder import FileFinder
from contextcap.agents.folder_names import Provenance, by_name, by_place
from contextcap.agents.import_paths import is_document
from contextcap.agents.linked import has_conventional_name
from contextcap.agents.model import LINKED
from contextcap.agents.skills import SKILL_FILE
from contextcap.agents.survey import Survey
from contextcap.documents import Document
from contextcap.documents.data import setting
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import Repository, paths

_SKILLS_LOCK = "skills-lock.json"
_FRONT_PAGES = ("README.md", "mkdocs.yml")
_PAGES_OF_A_MANUAL = 2

# Signs that a file is generated.
_HEADER_LINES = 6
_HEADER_CHARACTERS = 4000
_GENERATED = r"(?:auto(?:matically)?[- ]?)?generated"
# A notice about the file itself, and not a rule such as "Do not edit generated files".
_NOTICE = lazy_pattern(
    rf"""@generated\b
    | \bthis[ ](?:file|document|skill)[ ](?:is|was|has[ ]been)[ ]{_GENERATED}\b
    | (?:<!--|^\#(?=.*do[ ]not[ ]edit))\W*(?:do[ ]not[ ]edit\W+)?(?:code[ ])?{_GENERATED}\b
    | ^\W*{_GENERATED}[ ](?:by|from|file\W)[^\n]{{0,200}}do[ ]not[ ](?:edit|modify)
    | (?:[本此该]文件|このファイルは)[^。\n]{{0,60}}自[动動]生成""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_RULER_SOURCE = lazy_pattern(r"<!-- Source: (\S*\.ruler/\S+) -->")
_PATH = lazy_pattern(r"[\w.@/-]*[\w/]", re.ASCII)
_PROGRAM = lazy_pattern(r"\.(?:py|sh|[cm]?[jt]s|go|rb|ps1)$")
_TEMPLATE_SUFFIXES = (".tmpl", ".j2", ".jinja", ".hbs")
# Rulesync writes no notice. Its folder for each one of the agents' folders:
_RULESYNC_FOLDERS = {
    "rules": "rules",
    "instructions": "rules",
    "memories": "rules",
    "commands": "commands",
    "agents": "subagents",
    "skills": "skills",
}


def provenance(survey: Survey, path: str) -> Provenance | None:
    """What a file seems to be, by its folder or its opening lines. None for an ordinary file."""
    return survey.remember(("provenance", path), lambda: _find(survey, path))


def _find(survey: Survey, path: str) -> Provenance | None:
    repository, document = survey.repository, survey.documents_and_linked.get(path)
    if document is None:
        return by_place(repository, path)
    # A linked document is a sample if only a sample leads to it, not for being in a skill.
    source = survey.linked[path].item.chain[0] if path in survey.linked else None
    if source and is_outside_context(survey, source):
        return provenance(survey, source)

    def find() -> Provenance | None:
        found = _away_from(repository, source, path) if source else by_place(repository, path)
        return found or _generated(repository, document)

    row = survey.library.derive(document, "provenance", source, find)
    return Provenance._make(row) if row else None


def _away_from(repository: Repository, source: str, path: str) -> Provenance | None:
    """By the folders that a linked document does not share with the file that leads to it."""
    above_source = paths.lineage(paths.parent(source))
    for folder in paths.lineage(paths.parent(path)):
        if folder not in above_source and (found := by_name(repository, folder, path)):
            return found
    return None


def is_outside_context(survey: Survey, path: str) -> bool:
    """Whether it seems to be a template or the like, and no agent that works here loads it.

    An agent that is started inside a template would load it, but that is not what it is for.
    """
    found = provenance(survey, path)
    if found is None:
        return False
    if found.folder is None or path in survey.linked:
        return path not in survey.files
    return path not in survey.remember("really-loaded", lambda: _really_loaded(survey))


def is_for_people(survey: Survey, path: str) -> bool:
    """Whether a linked document seems to be written for people first, as a manual's page is."""
    if has_conventional_name(path) or survey.library.open(path).frontmatter.text("title"):
        return True
    repository, name = survey.repository, paths.basename(path)
    if any(name.encode() in (repository.read_if_present(one) or b"") for one in _FRONT_PAGES):
        return True
    # The pages of a manual link to each other, also those that no agent is sent to.
    link = re.compile(rf"\]\((?:\./)?{re.escape(name)}[#)]".encode())
    beside = [one for one in repository.children(paths.parent(path)) if is_document(one)]
    others = [one for one in beside if one not in survey.documents_and_linked]
    linking = [one for one in others if link.search(repository.read_if_present(one) or b"")]
    return len(linking) >= _PAGES_OF_A_MANUAL


def is_installed(survey: Survey, path: str) -> bool:
    """Whether it is a skill from another repository, which the next update overwrites."""
    if paths.basename(path) != SKILL_FILE:
        return False
    lock_file = paths.join(paths.home(path), _SKILLS_LOCK)
    finder = FileFinder(survey.library, survey.config)
    lock = survey.remember(lock_file, lambda: finder.settings(lock_file))
    entry = setting(lock, "skills", paths.basename(paths.parent(path)))
    return isinstance(entry, dict) and entry.get("sourceType") != "local"


def _really_loaded(survey: Survey) -> set[str]:
    """What loads at the root, or is linked or imported from an ordinary place."""
    loaded: set[str] = set()
    for agent in survey.agents:
        loaded.update(item.path for item in agent.loads[0].startup)
        for item in agent.every_item:
            if item.kind == LINKED or not (item.chain or item.link):
                continue
            entrance = item.chain[0] if item.chain else item.found_at
            if entrance in loaded or by_place(survey.repository, entrance) is None:
                loaded.add(item.path)
    return loaded


def _generated(repository: Repository, document: Document) -> Provenance | None:
    """A context file is generated if it says so, or if a generator's source for it is there."""
    path, header = document.path, _header(document)
    has_notice = _has_notice(header)
    candidates = [*_RULER_SOURCE.findall(header), *_conventional_sources(path)]
    if has_notice:
        candidates += _named_sources(header, paths.parent(path))
    for candidate in candidates:
        if not repository.observe("has_name", paths.basename(candidate)):  # Most end here.
            continue
        resolved = repository.resolve(candidate)
        is_there = resolved.is_file or resolved.is_folder
        if is_there and not paths.is_within(path, resolved.path):
            return Provenance("generated", resolved.path)
    return Provenance("generated") if has_notice else None


def _has_notice(header: str) -> bool:
    # The pattern is slow to compile and to search with, and every notice has one of these words.
    may_have_notice = "generated" in header.lower() or "生成" in header
    return may_have_notice and bool(_NOTICE.search(header))


def _header(document: Document) -> str:
    """The comments in the frontmatter, and the first lines after it."""
    frontmatter = document.text[: len(document.text) - len(document.body)]
    comments = [line for line in frontmatter.split("\n") if line.startswith("#")]
    opening = document.body[:_HEADER_CHARACTERS].lstrip().split("\n")[:_HEADER_LINES]
    return "\n".join([*comments, *opening])


def _conventional_sources(path: str) -> Iterator[str]:
    for suffix in _TEMPLATE_SUFFIXES:
        yield path + suffix
    home = paths.home(path)
    parts = path.removeprefix(paths.prefix(home)).split("/", 2)
    if len(parts) < 3 or parts[1] not in _RULESYNC_FOLDERS:
        return
    _, folder, name = parts
    if not name.endswith(SKILL_FILE):
        name = re.sub(r"(?:\.instructions|\.agent)?\.mdc?$", ".md", name)
    yield paths.join(home, f".rulesync/{_RULESYNC_FOLDERS[folder]}/{name}")


def _named_sources(header: str, directory: str) -> Iterator[str]:
    """The paths in the notice's paragraph, less the program that does the writing."""
    for paragraph in header.split("\n\n"):
        if not _NOTICE.search(paragraph):
            continue
        for written in _PATH.findall(paragraph):
            if _PROGRAM.search(written) or not {".", "/"} & set(written):
                continue
            for start in (directory, paths.ROOT):
                if candidate := paths.follow(start, written):
                    yield candidate
