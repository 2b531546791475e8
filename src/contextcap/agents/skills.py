"""Finds skills, in an agent's folders or published for others, and makes items of them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from contextcap.agents.finder import FileFinder
from contextcap.agents.loader import Loader
from contextcap.agents.model import Item
from contextcap.agents.notes import SkillReading
from contextcap.documents import Document
from contextcap.repo import paths
from contextcap.repo.view import MAX_FOLDER_DEPTH

SKILL_FILE = "SKILL.md"
PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
COLLECTION = "skills"
"""The folder in which installers of skills look, where a repository has no manifest."""
MAX_NAME_CHARACTERS = 64
_NOT_PUBLISHED = frozenset(
    {
        "node_modules",
        "fixtures",
        "__fixtures__",
        "testdata",
        "test-data",
        "__tests__",
        "test",
        "tests",
    }
)


class SearchFolder(NamedTuple):
    """Where an agent looks for one kind of file, and how it names what it finds."""

    folder: str
    kind: Literal["skill", "command", "subagent"]
    named_by: Literal["frontmatter", "path"] = "frontmatter"
    depth: int = 1
    """How many folders down a skill is found."""


class Namespace(NamedTuple):
    """Folders whose files share one set of names. Where two claim a name, the earlier one wins."""

    places: tuple[SearchFolder, ...]
    consequence: str = "offers only one of them"
    """Completes "<agent> ..."."""
    is_ordered: bool = True
    """False where it is not known which place wins."""


class Skill(NamedTuple):
    """A SKILL.md, or a command or subagent that an agent lists in the same way."""

    found_at: str
    """The path by which the agent reaches it. `document.path` is where any symlinks lead."""
    document: Document

    @property
    def folder_name(self) -> str:
        return paths.basename(paths.parent(self.found_at))

    @property
    def name(self) -> str:
        return self.document.frontmatter.text("name") or self.folder_name

    @property
    def description(self) -> str:
        return self.document.frontmatter.text("description")


def find_skills(
    finder: FileFinder,
    folder: str,
    depth: int = 1,
    *,
    nested: bool = False,
    hidden: bool = True,
) -> Iterator[Skill]:
    """Skills at most `depth` folders down. Those that the agent would miss are noted as skipped.

    `nested` also looks for skills inside skills, and `hidden` in folders that start with a dot.
    """
    finder.searched[folder] = SKILL_FILE
    if not finder.leads_somewhere(folder):
        return
    pending = [(folder, 0)]
    entered = set()
    for current, level in pending:
        for path in finder.repository.children(current):
            is_hidden = not hidden and paths.basename(path).startswith(".")
            if is_hidden or finder.config.is_excluded(path):
                continue
            # Deeper down, a link that leads nowhere is most likely one of a skill's own files.
            if not level and not finder.leads_somewhere(path):
                continue
            resolved = finder.repository.resolve(path)
            if not resolved.is_folder:
                _note_misplaced(finder, path, level)
                continue
            skill_file = paths.join(path, SKILL_FILE)
            is_skill = finder.repository.exists(skill_file)
            if is_skill and level >= depth:
                cause = f"it lies deeper than skills are searched for in {folder}/"
                group = paths.join(folder, paths.relative(path, folder).partition("/")[0])
                finder.skip(skill_file, cause, f"Move its folder directly into {folder}/.", group)
            elif is_skill and (document := finder.open(skill_file)):
                yield Skill(skill_file, document)
            # Past the depth, the search goes on only to tell of the skills that are lost there.
            is_worth_entering = not is_skill or (nested and level < depth)
            if level + 1 == depth and finder.repository.is_file(paths.join(path, PLUGIN_MANIFEST)):
                continue  # Its manifest says where a plugin's skills are.
            if is_worth_entering and level < MAX_FOLDER_DEPTH and resolved.path not in entered:
                entered.add(resolved.path)
                pending.append((path, level + 1))


def skill_directly_in(finder: FileFinder, folder: str) -> list[Skill]:
    """The SKILL.md in `folder` itself, which some agents take as a skill too."""
    path = paths.join(folder, SKILL_FILE)
    if finder.repository.is_file(path) and (document := finder.open(path)):
        return [Skill(path, document)]
    return []


def published_skills(finder: FileFinder) -> Iterator[Skill]:
    """Skills kept for others to install: in a `skills` folder, at the root, or a plugin's own."""
    for directory in sorted(finder.directories_with(SKILL_FILE)):
        path = paths.join(directory, SKILL_FILE)
        if _is_published(finder, directory) and (document := finder.open(path)):
            yield Skill(path, document)


def collected_skills(finder: FileFinder) -> Iterator[Skill]:
    """The skills under skills/, at any depth. One inside another is only that skill's file."""
    folders = finder.directories_with(SKILL_FILE)
    for folder in sorted(folders):
        is_outermost = folders.isdisjoint(paths.lineage(folder)[1:-1])
        if folder.startswith(f"{COLLECTION}/") and is_outermost and _is_published(finder, folder):
            yield from skill_directly_in(finder, folder)


def note_offered(agent: Loader, skill: Skill, *, length: int = 0, limit: int | None = None) -> None:
    """Records a skill that the agent accepts, with its description's length and limit."""
    reading = SkillReading(skill.document.path, skill.folder_name, "", length, limit)
    agent.notes.skills[reading] = None


def skill_items(
    agent: Loader, skill: Skill, name: str, entry: str | None, *, kind: str = "skill"
) -> list[Item]:
    """Its `entry` in the listing, unless that is None, and then its body, which loads on demand."""
    file = agent.item(skill.found_at, skill.document, kind, name)
    if entry is None:
        return [file.when_used()]
    return [file.listed(agent.library.count(entry)), file.when_used()]


def tagged_entry(skill: Skill) -> str:
    """A skill as XML, the form that the Agent Skills specification suggests."""
    return (
        f"<skill>\n<name>{skill.name}</name>\n<description>{skill.description}</description>\n"
        f"<location>{skill.found_at}</location>\n</skill>\n"
    )


def explain_same_name(agent: Loader, path: str, document: Document) -> Iterator[str]:
    """For `why`, from an agent that loads only one of several skills with the same name."""
    if paths.basename(path) != SKILL_FILE:
        return
    name = Skill(path, document).name
    for item in agent.every_item:
        if item.kind == "skill" and item.name == name:
            yield f"{item.path} has the same name, and {agent.title} loads one skill by each name."


def _note_misplaced(finder: FileFinder, path: str, level: int) -> None:
    name = paths.basename(path)
    if level and name != SKILL_FILE and name.lower() == SKILL_FILE.lower():
        finder.skip(path, f"a skill's file is named {SKILL_FILE}", "Rename it with `git mv`.")
    elif not level and name.endswith(".md"):
        document = finder.library.find(path)
        if document and document.frontmatter.text("description"):
            cause = "a skill needs a folder of its own"
            finder.skip(path, cause, f"Move it to {paths.parent(path)}/NAME/{SKILL_FILE}.")


def _is_published(finder: FileFinder, directory: str) -> bool:
    folders = directory.split("/")
    if not _NOT_PUBLISHED.isdisjoint(folders[:-1]):
        return False
    if "skills" in folders or directory == paths.ROOT:
        return True
    manifests = [paths.join(above, ".claude-plugin") for above in paths.lineage(directory)]
    return any(map(finder.repository.exists, manifests))
