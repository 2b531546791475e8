"""A check of text that an editor has not saved yet, and what the parts of a file cost."""

from collections.abc import Mapping
from typing import NamedTuple

from contextcap.commands.check import CheckOptions, judge
from contextcap.commands.surveying import SurveyOptions, surveyed
from contextcap.documents import Document, Library
from contextcap.errors import UnreadableFile
from contextcap.gate import Result
from contextcap.markdown.sections import sections
from contextcap.repository import Location
from contextcap.survey import Survey
from contextcap.text.decoding import decode


class Cost(NamedTuple):
    line: int
    tokens: int
    column: int | None = None
    """Of the character after an import. None for a section, with its subsections."""


def check_unsaved(location: Location, texts: Mapping[str, str]) -> Result:
    """`texts` stand in for the files at these real paths."""
    view = location.work_tree()
    changes = {}
    for path, text in texts.items():
        if not view.exists(path) and (view.is_unlisted_on_disk(path) or view.is_ignored(path)):
            continue  # No check counts it.
        data = text.encode("utf-8", "replace")
        if not _says_the_same(view.read_if_present(path), data):
            changes[path] = data
    with surveyed(location, SurveyOptions(), view.edited(changes)) as survey:
        return judge(location, survey, CheckOptions())


def _says_the_same(saved: bytes | None, unsaved: bytes) -> bool:
    """The saved bytes are then checked, since only they show a wrong encoding."""
    try:
        return saved is not None and decode(saved).text == decode(unsaved).text
    except UnreadableFile:
        return False


def costs(survey: Survey, path: str) -> list[Cost]:
    document = survey.documents.get(path)
    if document is None:
        return []
    return [*_section_costs(survey.library, document), *_import_costs(survey, path)]


def _section_costs(library: Library, document: Document) -> list[Cost]:
    titled = [section for section in sections(document.structure) if section.level]
    found = []
    for index, section in enumerate(titled):
        last_line = section.last_line
        for later in titled[index + 1 :]:
            if later.level <= section.level:
                break
            last_line = later.last_line
        tokens = library.count(document.excerpt(section.first_line, last_line))
        found.append(Cost(section.first_line, tokens))
    return found


def _import_costs(survey: Survey, path: str) -> list[Cost]:
    """With whatever the import brings along, for the agent that pays most."""
    by_place: dict[tuple[int, int], int] = {}
    for agent in survey.agents:
        for reference in agent.notes.references:
            if reference.source != path or reference.outcome != "loaded":
                continue
            tokens = 0
            for item in agent.every_item:
                if item.is_text and reference.target in (item.path, *item.chain):
                    tokens += item.tokens
            mention = reference.mention
            place = (mention.line, mention.column + len(mention.written) + 1)
            by_place[place] = max(tokens, by_place.get(place, 0))
    return [Cost(line, tokens, column) for (line, column), tokens in by_place.items()]
