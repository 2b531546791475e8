"""Claude Code's skills and commands."""

from collections.abc import Iterator

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.claude import built_ins
from contextcap.agents.claude.header import body, header
from contextcap.agents.claude.listing import ClaudeListing, Entry
from contextcap.agents.claude.rules import scope_of
from contextcap.agents.claude.settings import Settings
from contextcap.agents.imports import Importer
from contextcap.agents.listing import Listing
from contextcap.agents.model import Item
from contextcap.agents.references import ReferenceReader
from contextcap.agents.skills import SKILL_FILE, Skill, find_skills
from contextcap.documents import Document
from contextcap.repository import paths
from contextcap.text.patterns import lazy_pattern
from contextcap.text.settings import number, setting

_COMMANDS = ".claude/commands/"
_RESERVED_FOLDERS = ("synced", "anthropic-skills")
_FIRST_LINE_CHARACTERS = 100
_HEADING_MARK = lazy_pattern(r"^#+\s+")
_ALIAS = lazy_pattern(r"[\w.:-]+")


class ClaudeSkills:
    def __init__(self, agent: Agent, listing: ClaudeListing) -> None:
        self._agent = agent
        self._finder = agent.finder
        self._listing = listing
        self._attacher = Importer(agent.finder, ReferenceReader(agent.finder), agent.price)

    def items_in(self, directory: str, settings: Settings) -> Iterator[Item]:
        skills, commands = self._skills_in(directory), self._commands_in(directory)
        taken = {*skills, *commands, *built_ins.SKILLS}
        for key, skill in skills.items():
            length = len(_description(skill.document))
            Listing(self._agent).note(skill, length=length, limit=self._longest(settings))
            name = header(skill.document).text("name") or key
            label = key
            if name not in taken and _ALIAS.fullmatch(name):
                taken.add(name)
                label = f"{key} ({name})"
            file = self._agent.item(skill.found_at, skill.document, "skill")._replace(name=name)
            items = self._invocable(file, key, label, settings)
            yield from rule_files.scoped(items, directory, scope_of(self._finder, skill.document))
        for key, command in commands.items():
            if key not in skills:
                file = self._agent.item(command.found_at, command.document, "command")
                yield from self._invocable(file._replace(name=key), key, key, settings)

    def _skills_in(self, directory: str) -> dict[str, Skill]:
        """By the name of the folder, which is what Claude calls a skill."""
        by_path: dict[str, Skill] = {}
        for skill in find_skills(self._finder, paths.join(directory, ".claude/skills")):
            if skill.folder_name in _RESERVED_FOLDERS:
                cause = f"the folder name `{skill.folder_name}` is reserved"
                self._finder.shadow(skill.found_at, cause, "Rename the folder.")
            else:
                by_path.setdefault(skill.document.path, skill)
        return {skill.folder_name: skill for skill in by_path.values()}

    def _commands_in(self, directory: str) -> dict[str, Skill]:
        folder = paths.join(directory, ".claude/commands")
        documents = dict(self._finder.documents_under(folder, ".md"))
        commands = {}
        for found_at, document in documents.items():
            skill_file = paths.join(paths.parent(found_at), SKILL_FILE)
            # Beside a SKILL.md, the other files are that skill's own.
            if found_at == skill_file or skill_file not in documents:
                name = _command_name(found_at.removeprefix(f"{folder}/"))
                commands[name] = Skill(found_at, document)
        return commands

    def _longest(self, settings: Settings) -> int:
        default = self._agent.limit("description_characters")
        chosen = int(number(settings.get("skillListingMaxDescChars"), default))
        return self._agent.limit("description_characters", chosen)

    def _invocable(self, file: Item, key: str, label: str, settings: Settings) -> list[Item]:
        visibility = setting(settings, "skillOverrides", key)
        if visibility == "off":
            return []
        used = file.deferred(f"when the {file.kind} is used")
        items = [used, *self._attacher.attachments(used)]
        document = self._agent.library.open(file.path)
        is_hidden = header(document).is_on("disable-model-invocation")
        if is_hidden or visibility == "user-invocable-only":
            return items
        line = name_only = f"- {label}\n"
        if visibility != "name-only":
            description = _description(document)[: self._longest(settings)]
            escaped = description.replace("<", "&lt;").replace(">", "&gt;")
            line = f"- {label}: {escaped}\n"
        return [self._listing.add(file, Entry(key, line, name_only)), *items]

    def why_skipped(self, path: str, settings: Settings) -> Iterator[str]:
        is_command = _COMMANDS in path
        if is_command:
            name = _command_name(path.partition(_COMMANDS)[2])
        elif paths.basename(path) == SKILL_FILE:
            name = paths.basename(paths.parent(path))
        else:
            return
        if setting(settings, "skillOverrides", name) == "off":
            yield "`skillOverrides` in Claude's settings turns it off."
        if not is_command:
            return
        for item in self._agent.every_item:
            if item.kind == "skill" and paths.basename(paths.parent(item.found_at)) == name:
                yield f"The skill {item.path} has the same name, and wins."


def _command_name(path_in_folder: str) -> str:
    return path_in_folder.removesuffix(f"/{SKILL_FILE}").removesuffix(".md").replace("/", ":")


def _description(document: Document) -> str:
    fields = header(document)
    description = fields.text("description") or _first_line(document)
    if when_to_use := fields.text("when_to_use"):
        description += f" - {when_to_use}"
    return " ".join(description.split())


def _first_line(document: Document) -> str:
    line = _HEADING_MARK.sub("", body(document).lstrip().partition("\n")[0]).rstrip()
    if len(line) > _FIRST_LINE_CHARACTERS:
        return line[: _FIRST_LINE_CHARACTERS - 3] + "..."
    return line
