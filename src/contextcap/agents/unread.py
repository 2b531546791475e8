"""What lies where an agent almost looks, found by comparing the tree with where it did look."""

import re
from collections.abc import Iterator
from functools import cache, partial

from contextcap.agents.base import Agent
from contextcap.agents.fields import respelled
from contextcap.agents.notes import Problem, Reference
from contextcap.agents.skills import SKILL_FILE
from contextcap.documents import Document
from contextcap.documents.markdown.named_paths import named_paths
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths

_NOT_FOR_AN_AGENT = lazy_pattern(r"readme\.|\.", re.IGNORECASE)
_SENTENCE_END = ".,:;?!)"


def note_unread(agent: Agent) -> None:
    """Call it once the agent's loads are worked out."""
    agent.notes.unfollowed |= dict.fromkeys(_unfollowed_imports(agent))
    # A file inside a settings folder loads only for someone who edits those settings.
    reached = set()
    for item in agent.every_item:
        if item.chain or item.kind != "instructions" or not _is_in_own_folder(agent, item.found_at):
            reached.add(item.path)
    is_named = cache(partial(_is_named, agent))
    for problem in (*_in_lookalike_folders(agent), *_strays(agent), *_misplaced_files(agent)):
        path = agent.repository.resolve(problem.path).path
        if path in reached or agent.config.is_excluded(problem.path):
            continue
        is_for_agent = agent.has_own_file(paths.home(problem.path))
        if is_for_agent and not is_named(problem.folder or problem.path):
            agent.notes.misplaced[problem._replace(path=path)] = None


def _unfollowed_imports(agent: Agent) -> Iterator[Reference]:
    for item in filter(agent.ignores_imports_in, agent.every_item):
        home = paths.home(item.found_at)
        mentions = agent.library.open(item.path).mentions if agent.has_own_file(home) else []
        if not mentions:
            continue
        layers = [agent.layer(directory, home) for directory in paths.lineage(home)]
        loaded = {one.path for layer in layers for one in layer.startup if one.is_text}
        for mention in mentions:
            written = mention.written.rstrip(_SENTENCE_END)
            places = [paths.follow(start, written) for start in (paths.parent(item.found_at), home)]
            found = [agent.library.find(place) for place in places if place]
            target = next(filter(None, found), None)
            if target is None or target.path in loaded:
                continue
            if not any(_points_to(agent.library.open(one), target.path) for one in sorted(loaded)):
                yield Reference(item.path, mention, "doubtful", target.path)


def _points_to(document: Document, target: str) -> bool:
    """In words or by a link, which the model can follow where an import does nothing."""
    starts = (paths.parent(document.path), paths.home(document.path), paths.ROOT)
    for named in named_paths(document):
        is_import = document.text[named.start - 1 : named.start] == "@"
        if not is_import and any(paths.follow(start, named.path) == target for start in starts):
            return True
    return False


def _in_lookalike_folders(agent: Agent) -> Iterator[Problem]:
    """Such as `.claude/skill/`, where it searched `.claude/skills/`."""
    searched = agent.finder.searched
    for folder, ending in list(searched.items()):
        if not paths.basename(paths.parent(folder)).startswith("."):
            continue
        for other in agent.repository.children(paths.parent(folder)):
            # A mark before the name, as in `_skills`, turns a folder off on purpose.
            is_alike = respelled(other, [folder]) and paths.basename(other)[0].isalpha()
            if other in searched or not is_alike:
                continue
            cause = f"the folder that is read is {folder}/"
            for path in _files_in(agent, other, ending):
                yield Problem(path, cause, f"Move what it holds to {folder}/.", folder=other)


def _strays(agent: Agent) -> Iterator[Problem]:
    """A skill or rule that lies beside the folder for its kind, and rules where it has none."""
    searched = agent.finder.searched
    for folder, ending in list(searched.items()):
        parent = paths.parent(folder)
        if not paths.basename(parent).startswith("."):
            continue
        for other in agent.repository.children(parent):
            if other in searched:
                continue
            skill = paths.join(other, SKILL_FILE)
            cause, advice = f"it is not inside {folder}/", f"Move it into {folder}/."
            if ending == SKILL_FILE and agent.repository.is_file(skill):
                yield Problem(skill, cause, f"Move its folder into {folder}/.")
            elif ending.count(".") > 1 and other.endswith(ending):  # As in `.instructions.md`.
                yield Problem(other, cause, advice)
    if agent.rule_format is None:
        for own in _own_folders(agent):
            folder = paths.join(own, "rules")
            advice = f"Put the text in {agent.instruction_files[0]}, or name the files there."
            for path in _files_in(agent, folder, ".md"):
                yield Problem(path, "it has no folder of Markdown rules", advice, folder=folder)


def _misplaced_files(agent: Agent) -> Iterator[Problem]:
    """Instruction files in the wrong folder, such as a root copilot-instructions.md."""
    right = agent.instruction_files[0]
    # The loader tells of a name in the wrong letter case.
    read = [path.lower() for path in agent.instruction_files]
    for folder in sorted({paths.parent(right), paths.ROOT, *agent.settings_folders[:1]}):
        for name in _spellings(paths.basename(right)):
            path = paths.join(folder, name)
            document = agent.library.find(path) if path.lower() not in read else None
            if document and document.text.strip() and not _is_at_startup(agent, document):
                yield Problem(path, f"the file that is read is {right}", "Move its text there.")


def _spellings(name: str) -> list[str]:
    """Named outright, since a listing of the root would tie a cached result to every new file."""
    return list(dict.fromkeys([name, name.replace("-", "_")]))


def _is_at_startup(agent: Agent, document: Document) -> bool:
    """The file itself, or a copy."""
    files = [item.path for item in agent.loads[0].startup if item.is_text]
    return any(agent.library.open(path).text == document.text for path in files)


def _own_folders(agent: Agent) -> list[str]:
    names = agent.settings_folders[:1]
    homes = sorted(agent.finder.directories_with(*names))
    return [paths.join(home, name) for home in homes for name in names]


def _is_in_own_folder(agent: Agent, path: str) -> bool:
    return paths.parent(path) in agent.settings_folders[:1]


def _files_in(agent: Agent, folder: str, ending: str) -> Iterator[str]:
    if not agent.repository.is_folder(folder) or agent.repository.resolve(folder).link:
        return
    for path in agent.repository.walk(folder):
        if path.endswith(ending) and not _NOT_FOR_AN_AGENT.match(paths.basename(path)):
            yield path


def _is_named(agent: Agent, path: str) -> bool:
    """Whether something that the agent loads sends it there, so that the place is meant."""
    written = paths.relative(path, paths.home(path))
    mention = re.compile(rf"{re.escape(written)}(?![\w-])")
    files = {item.path for item in agent.every_item if item.is_text} - {path}
    return any(mention.search(agent.library.open(file).text) for file in sorted(files))
