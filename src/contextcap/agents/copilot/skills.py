"""Copilot CLI's skills, commands and subagents, and the defects for which it drops one."""

from collections.abc import Iterator
from typing import NamedTuple

from contextcap.agents import fields, skill_defects
from contextcap.agents.base import Agent
from contextcap.agents.model import Item, distinct
from contextcap.agents.notes import Defect, ListingSize
from contextcap.agents.skills import (
    SKILL_FILE,
    Namespace,
    SearchFolder,
    Skill,
    find_skills,
    note_offered,
    skill_directly_in,
    skill_items,
)
from contextcap.documents import Document
from contextcap.documents.data import mapping, mappings
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths

_NAME = lazy_pattern(r"[A-Za-z0-9][A-Za-z0-9._: -]*")
_SWITCHES = ("user-invocable", "disable-model-invocation")
_FIELDS = {
    "description": fields.ANY,
    "disable-model-invocation": fields.OFF_UNLESS_SET,
    "user-invocable": fields.ON_UNLESS_SET,
}
_SUBAGENT_FIELDS = _FIELDS | {"tools": fields.ANY}

_OWN_SKILLS = ".github/skills"
_SKILL_FOLDERS = (_OWN_SKILLS, ".agents/skills", ".claude/skills")
_COMMAND_FOLDER = ".claude/commands"
_SUBAGENT_FOLDERS = (".github/agents", ".claude/agents")
FOLDERS = (*_SKILL_FOLDERS, _COMMAND_FOLDER, *_SUBAGENT_FOLDERS)
"""Of two files with one name, that of the earlier folder wins."""
NAMESPACE = Namespace(tuple(SearchFolder(folder, "skill", depth=3) for folder in _SKILL_FOLDERS))

_SCAN_DEPTH = 32
_OPENING_LINES = 3

_TAG_CHARACTERS = 95
_TAG_TOKENS = 26
_NAME_LIST_CHARACTERS = 4950
_NAME_LIST_TOKENS = 9
_SUBAGENT_HEADING_TOKENS = 6
_BUILT_IN_SKILLS = ((471, 98), (325, 70))
"""The characters of each, and the tokens that go when only its name is left."""


class _Entry(NamedTuple):
    key: tuple[bool, str]
    """Whether it is a subagent, and its name. Of entries with one key, only one is listed."""
    rank: int
    home: str
    characters: int = 0


class Fitted(NamedTuple):
    items: list[Item]
    framing: int


class CopilotSkills:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._entries: dict[Item, _Entry] = {}
        self.skipped: dict[str, str] = {}
        """Why a command or subagent is not listed, by its path."""

    def items_in(self, directory: str) -> Iterator[Item]:
        for folder in _SKILL_FOLDERS:
            yield from self._skills(self._find(paths.join(directory, folder)), directory, folder)
        yield from self._commands(paths.join(directory, _COMMAND_FOLDER), directory)
        for folder in _SUBAGENT_FOLDERS:
            files = self._agent.finder.documents_under(paths.join(directory, folder), ".md")
            for found_at, document in files:
                yield from self._subagent(Skill(found_at, document), directory, folder)

    def of_plugin(
        self, plugin: str, skills: list[str], commands: list[str], subagents: list[str]
    ) -> Iterator[Item]:
        """From these files and folders. Only a subagent has the plugin's name before its own."""
        for place in skills:
            yield from self._skills(self._find(place), paths.ROOT, _OWN_SKILLS)
        for place in commands:
            yield from self._commands(place, paths.ROOT)
        for place in subagents:
            for found_at, document in self._agent.finder.documents_at(place, ".md"):
                subagent = Skill(found_at, document)
                yield from self._subagent(subagent, paths.ROOT, _SUBAGENT_FOLDERS[1], plugin)

    def _skills(self, skills: list[Skill], home: str, folder: str) -> Iterator[Item]:
        for skill in skills:
            found = _skill_defects(skill, self._agent.limit("description_characters"))
            if not skill_defects.is_dropped(self._agent, skill, found, _OWN_SKILLS):
                note_offered(self._agent, skill)
                if folder == _OWN_SKILLS:
                    fields.note_fields(self._agent, skill.document, _FIELDS)
                yield from self._invocable(skill, skill.name, "skill", home, folder)

    def _find(self, folder: str) -> list[Skill]:
        finder = self._agent.finder
        skills = list(find_skills(finder, folder, _SCAN_DEPTH, hidden=False))
        whole = skill_directly_in(finder, folder)
        if not whole:
            return skills
        for skill in skills:
            cause = f"{folder}/{SKILL_FILE} makes the whole folder one skill"
            finder.skip(skill.found_at, cause, "Move that file into a folder of its own.")
        return whole

    def _commands(self, folder: str, directory: str) -> Iterator[Item]:
        for found_at, document in self._agent.finder.documents_at(folder, ".md"):
            command = Skill(found_at, document)
            found = _command_defects(command, self._agent.limit("description_characters"))
            if folder not in (found_at, paths.parent(found_at)):
                self.skipped[document.path] = f"it reads no folder inside {_COMMAND_FOLDER}/"
            elif defect := next(filter(None, found), None):
                self.skipped[document.path] = defect.problem
            else:
                name = document.frontmatter.text("name") or _stem(found_at)
                yield from self._invocable(command, name, "command", directory, _COMMAND_FOLDER)

    def _invocable(self, skill: Skill, name: str, kind: str, home: str, folder: str) -> list[Item]:
        name = name.replace(" ", "-")
        if skill.document.frontmatter.is_on("disable-model-invocation"):
            return skill_items(self._agent, skill, name, None, kind=kind)
        description = skill.description
        if "description" not in skill.document.frontmatter.fields:
            description = _opening(skill.document)[: self._agent.limit("description_characters")]
        import html

        description = html.escape(description).replace("&#x27;", "&apos;")
        items = skill_items(self._agent, skill, name, f"{name}\n{description}", kind=kind)
        characters = _TAG_CHARACTERS + len(name) + len(description)
        self._entries[items[0]] = _Entry((False, name), FOLDERS.index(folder), home, characters)
        return items

    def _subagent(self, subagent: Skill, home: str, folder: str, plugin: str = "") -> list[Item]:
        document = subagent.document
        frontmatter = document.frontmatter
        if defect := next(filter(None, _subagent_defects(document)), None):
            self.skipped[document.path] = defect.problem
            has_header = frontmatter.status != "absent" or bool(frontmatter.problem)
            is_meant = has_header or subagent.found_at.endswith(".agent.md")
            if is_meant and folder == _SUBAGENT_FOLDERS[0]:
                self._agent.finder.skip(subagent.found_at, defect.problem, defect.advice)
            return []
        if folder == _SUBAGENT_FOLDERS[0]:
            fields.note_fields(self._agent, document, _SUBAGENT_FIELDS)
        stem = _stem(subagent.found_at)
        name = f"{plugin}:{stem}" if plugin else frontmatter.text("name") or stem
        if frontmatter.is_on("disable-model-invocation") or frontmatter.text("infer") == "false":
            return skill_items(self._agent, subagent, name, None, kind="subagent")
        # The name stands once more among the choices of the tool that starts a subagent.
        entry = f'- **{name}**: {subagent.description}\n\n,"{name}'
        items = skill_items(self._agent, subagent, name, entry, kind="subagent")
        self._entries[items[0]] = _Entry((True, stem), FOLDERS.index(folder), home)
        return items

    def is_entry(self, item: Item) -> bool:
        return item in self._entries

    def fit(self, items: list[Item], launch: str) -> Fitted:
        """The entries that are listed, some by name alone, and the tokens around them."""
        winners: dict[tuple[bool, str], Item] = {}
        for item in sorted(items, key=self._precedence):
            winners.setdefault(self._entries[item].key, item)
        listed = sorted(distinct(winners.values()), key=lambda item: self._position(item, launch))
        subagents = [item for item in listed if item.kind == "subagent-listing"]
        skills = [item for item in listed if item.kind == "skill-listing"]
        commands = [item for item in listed if item.kind == "command-listing"]

        limit = self._agent.limit("listing_characters")
        characters = sum(self._entries[item].characters for item in skills + commands)
        room = limit - sum(size for size, _ in _BUILT_IN_SKILLS)
        self._agent.notes.listing = ListingSize(characters, room)
        whole, names_only, framing = self._within(limit, skills, commands)
        if names_only:
            self._note_overflow(skills + commands, launch, limit)
        if subagents:
            framing += _SUBAGENT_HEADING_TOKENS
        return Fitted([*whole, *self._names(names_only), *subagents], framing)

    def _within(
        self, room: int, skills: list[Item], commands: list[Item]
    ) -> tuple[list[Item], list[Item], int]:
        """The entries that keep their descriptions, those that do not, and the framing.

        Copilot lists skills, then its built-in ones, then commands. From the first entry that
        does not fit, all are listed by name alone.
        """
        whole, names_only = [], []
        framing = 0
        for group, built_in in ((skills, _BUILT_IN_SKILLS), (commands, ())):
            for item in group:
                room -= self._entries[item].characters
                if room >= 0:
                    whole.append(item)
                else:
                    names_only.append(item)
            for characters, saving in built_in:
                room -= characters
                if room < 0:
                    framing -= saving
        if room < 0:
            framing += _NAME_LIST_TOKENS
        return whole, names_only, framing + _TAG_TOKENS * len(whole)

    def _names(self, items: list[Item]) -> Iterator[Item]:
        room = _NAME_LIST_CHARACTERS
        for item in items:
            room -= len(f", {item.name}")
            if room < 0:
                return
            yield item._replace(cost=self._agent.library.count(f", {item.name}"))

    def _note_overflow(self, items: list[Item], launch: str, limit: int) -> None:
        sizes = [(item.path, self._entries[item].characters) for item in items]
        total = sum(size for _, size in sizes) + sum(size for size, _ in _BUILT_IN_SKILLS)
        notes = self._agent.notes
        if all(overflow.directory != launch for overflow in notes.overflows):
            notes.add_overflow(launch, total, limit, sizes, "lists the last skills by name alone")

    def _precedence(self, item: Item) -> tuple[int, int]:
        entry = self._entries[item]
        return entry.rank, -len(paths.lineage(entry.home))

    def _position(self, item: Item, launch: str) -> tuple[bool, str]:
        return self._entries[item].home != launch, item.name


def _skill_defects(skill: Skill, description_limit: int) -> list[Defect | None]:
    defects = [skill_defects.missing(skill.document), skill_defects.long_name(skill)]
    if not _NAME.fullmatch(skill.name):
        problem = "is not ASCII letters and digits, with only . _ : - and spaces after the first"
        defects.append(skill_defects.bad_name(skill, problem)._replace(breaks_format=False))
    return defects + _command_defects(skill, description_limit)


def _command_defects(command: Skill, description_limit: int) -> list[Defect | None]:
    document = command.document
    defects = [*_yaml_defects(document), skill_defects.long_description(command, description_limit)]
    if document.frontmatter.status == "valid":
        defects += [skill_defects.not_text(document, key) for key in ("name", "description")]
        if document.frontmatter.fields.get("argument-hint"):
            defects.append(skill_defects.not_text(document, "argument-hint"))
        if document.frontmatter.fields.get("allowed-tools") == "":
            defects.append(skill_defects.not_text(document, "allowed-tools"))
        defects += [_not_a_switch(document, key) for key in _SWITCHES]
        defects.append(_mapping_of_tools(document, "allowed-tools"))
    return defects


def _subagent_defects(document: Document) -> list[Defect | None]:
    lack = skill_defects.missing(document, "description")
    if lack:
        advice = "Start the file with `---`, a `description:` line and `---`."
        problem = "it has no `description` in frontmatter"
        if document.frontmatter.status == "absent" and document.frontmatter.problem:
            problem = f"it has no frontmatter: {document.frontmatter.problem}"
        lack = lack._replace(problem=problem, advice=advice)
    return [
        *_yaml_defects(document),
        lack,
        _mapping_of_tools(document, "tools"),
        _model_hook(document),
    ]


def _model_hook(document: Document) -> Defect | None:
    """Claude Code's hooks that ask a model."""
    for groups in mapping(document.frontmatter.fields.get("hooks")).values():
        for group in mappings(groups):
            for hook in mappings(group.get("hooks")):
                if hook.get("type") in ("prompt", "agent"):
                    line = document.frontmatter.line_of("hooks")
                    problem = f"it has a hook of the type `{hook['type']}`"
                    return Defect("type:hooks", line, problem, "Make it a `command` hook.")
    return None


def _yaml_defects(document: Document) -> list[Defect | None]:
    return [
        skill_defects.wide_encoding(document),
        skill_defects.invalid_yaml(document),
        skill_defects.repeated_field(document),
    ]


def _not_a_switch(document: Document, key: str) -> Defect | None:
    if key not in document.frontmatter.fields:
        return None
    is_plain = not skill_defects.is_text(document, key)
    if is_plain and document.frontmatter.text(key).lower() in ("true", "false"):
        return None
    line = document.frontmatter.line_of(key)
    return Defect(f"type:{key}", line, f"`{key}` is not true or false", "Write one, unquoted.")


def _mapping_of_tools(document: Document, key: str) -> Defect | None:
    if not isinstance(document.frontmatter.fields.get(key), dict):
        return None
    line = document.frontmatter.line_of(key)
    return Defect(f"type:{key}", line, f"`{key}` is a mapping", "Write a list of the tools' names.")


def _stem(path: str) -> str:
    return paths.basename(path).removesuffix(".md").removesuffix(".agent")


def _opening(document: Document) -> str:
    lines = [line.strip() for line in document.body.split("\n")]
    prose = [line for line in lines if line and not line.startswith("#")]
    return " ".join(prose[:_OPENING_LINES])
