"""Tells a file that a program writes, and finds what it is written from."""

import re
from collections.abc import Iterator

from contextcap.agents.finder import Finder
from contextcap.agents.notes import Notes
from contextcap.agents.skills import SKILL_FILE
from contextcap.documents import Document
from contextcap.repository import paths
from contextcap.survey.survey import Survey
from contextcap.text.patterns import lazy_pattern
from contextcap.text.settings import setting

_SKILLS_LOCK = "skills-lock.json"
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


def generated_from(survey: Survey, path: str) -> tuple[bool, str | None]:
    """Whether a context file is generated, and its source where that is known."""
    document = survey.documents.get(path)
    if document is None:
        return False, None
    has_notice, ruler_sources = document.derive("generated", lambda: _notices(_header(document)))
    candidates = [*ruler_sources, *_conventional_sources(path)]
    if has_notice:
        candidates += _named_sources(_header(document), paths.parent(path))
    for candidate in candidates:
        resolved = survey.repository.resolve(candidate)
        is_there = resolved.is_file or resolved.is_folder
        if is_there and not paths.is_within(path, resolved.path):
            return True, resolved.path
    return has_notice, None


def is_installed(survey: Survey, path: str) -> bool:
    """Whether it is a skill from another repository, which the next update overwrites."""
    if paths.basename(path) != SKILL_FILE:
        return False
    lock_file = paths.join(paths.home(path), _SKILLS_LOCK)
    finder = Finder(survey.library, survey.config, Notes())
    lock = survey.remember(lock_file, lambda: finder.settings(lock_file))
    entry = setting(lock, "skills", paths.basename(paths.parent(path)))
    return isinstance(entry, dict) and entry.get("sourceType") != "local"


def _notices(header: str) -> tuple[bool, list[str]]:
    return bool(_NOTICE.search(header)), _RULER_SOURCE.findall(header)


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
    parts = paths.relative(path, home).split("/", 2)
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
