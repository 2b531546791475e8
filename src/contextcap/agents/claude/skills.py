"""Claude Code's skills, commands and workflows, which share one listing."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.claude.frontmatter import body_of, frontmatter_of
from contextcap.agents.claude.instructions import scope_of
from contextcap.agents.claude.listing import BUILT_IN_SKILLS, ClaudeListing, Entry
from contextcap.agents.claude.plugins import Component, Plugin, command_name, commands_among
from contextcap.agents.claude.settings import Settings
from contextcap.agents.fields import ANY, NAMES, OFF_UNLESS_SET, ON_UNLESS_SET, SCALAR, note_fields
from contextcap.agents.finder import FileFinder
from contextcap.agents.imports import Importer, ReferenceReader
from contextcap.agents.model import Item
from contextcap.agents.skills import SKILL_FILE, Skill, find_skills, note_offered
from contextcap.documents import Document
from contextcap.documents.data import MalformedData, number, parse_json, setting
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths

_LARGEST_WORKFLOW_BYTES = 512 * 1024
_SCRIPT_TOKEN = lazy_pattern(
    r"""(?P<blank>\s+|(?://|\A\#!)[^\n]*|/\*.*?\*/)
    |(?P<text>'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|\$(?!\{)|[^`\\$])*`)
    |(?P<number>-?\.?\d[\w.]*)
    |(?P<word>[\w$]+)
    |[{}\[\]:,=]""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = lazy_pattern(r"(?s)\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_META_OPENING = ['"export"', '"const"', '"meta"', "=", "{"]

_FIELDS = {
    "description": SCALAR,
    "when_to_use": SCALAR,
    "argument-hint": ANY,
    "allowed-tools": NAMES,
    "disable-model-invocation": OFF_UNLESS_SET,
    "user-invocable": ON_UNLESS_SET,
    "paths": NAMES,
}
"""The fields of a skill or command that are checked for spelling and type.

Short names such as `model` are left out: a near miss of one may be another tool's field.
"""

_COMMANDS = ".claude/commands/"
_RESERVED_FOLDERS = ("synced", "anthropic-skills")
_FIRST_LINE_CHARACTERS = 100
_HEADING_MARK = lazy_pattern(r"^#+\s+")
_SKILL, _COMMAND, _WORKFLOW, _PLUGIN_WORKFLOW, _PLUGIN_COMMAND, _PLUGIN_SKILL = range(6)
_ALIAS = lazy_pattern(r"[\w.:-]+")


class Workflow(NamedTuple):
    name: str
    description: str


class ClaudeSkills:
    def __init__(self, agent: Agent, listing: ClaudeListing) -> None:
        self._agent = agent
        self._finder = agent.finder
        self._listing = listing
        self._attacher = Importer(agent, ReferenceReader(agent.finder))

    def items_in(self, directory: str, settings: Settings) -> Iterator[Item]:
        skills, commands = self._skills_in(directory), self._commands_in(directory)
        yield from self.offered(skills, commands, directory, settings)
        yield from self._workflows(_workflow_scripts(self._finder, directory), "", settings)

    def offered(
        self,
        skills: dict[str, Skill],
        commands: dict[str, Skill],
        directory: str,
        settings: Settings,
    ) -> Iterator[Item]:
        """The items of skills and commands that belong to no plugin, each given by its name."""
        taken = {*skills, *commands, *BUILT_IN_SKILLS}
        for key, skill in skills.items():
            length = len(_description(skill.document))
            note_offered(self._agent, skill, length=length, limit=self._longest(settings))
            name = frontmatter_of(skill.document).text("name") or key
            label = key
            if name not in taken and _ALIAS.fullmatch(name):
                taken.add(name)
                label = f"{key} ({name})"
            file = self._agent.item(skill.found_at, skill.document, "skill", name)
            items = self._invocable(file, key, label, settings)
            yield from rule_files.scoped(items, directory, scope_of(self._finder, skill.document))
        for key, command in commands.items():
            if key not in skills:
                file = self._agent.item(command.found_at, command.document, "command", key)
                yield from self._invocable(file, key, key, settings)

    def of_plugin(self, plugin: Plugin, settings: Settings) -> Iterator[Item]:
        settings = settings | {"skillOverrides": {}}  # It does not reach into a plugin.
        yield from self._workflows(plugin.workflows, f"{plugin.name}:", settings)
        for command in plugin.commands:
            yield from self._component(command, "command", _PLUGIN_COMMAND, settings)
        for part in plugin.skills:
            skill, length = Skill(part.found_at, part.document), len(_description(part.document))
            note_offered(self._agent, skill, length=length, limit=self._longest(settings))
            yield from self._component(part, "skill", _PLUGIN_SKILL, settings)

    def _component(
        self, part: Component, kind: str, rank: int, settings: Settings
    ) -> Iterator[Item]:
        """In a plugin `paths` does not delay the listing, and a first line is no description."""
        fields = frontmatter_of(part.document)
        note_fields(self._agent, part.document, _FIELDS)
        file = self._agent.item(part.found_at, part.document, kind, part.name)
        is_described = part.description or fields.text("description") or fields.text("when_to_use")
        if is_described and not fields.is_on("disable-model-invocation"):
            prefix, _, own_name = part.name.rpartition(":")
            alias = fields.text("name").removeprefix(f"{prefix}:")
            label = part.name
            if alias != own_name and _ALIAS.fullmatch(alias):
                label += f" ({prefix}:{alias})"
            description = part.description or _description(part.document)
            yield self._listed(file, Entry(part.name, label, rank=rank), description, settings)
        if not part.found_at.endswith(".json"):  # A manifest can hold a command's text itself.
            yield from self._when_used(file)

    def _workflows(
        self, scripts: Iterable[tuple[str, Document]], prefix: str, settings: Settings
    ) -> Iterable[Item]:
        """Only the listing: a script is run, and its text is not sent."""
        if settings.get("disableWorkflows") or settings.get("enableWorkflows") is False:
            return []
        listed = {}
        for found_at, document in scripts:
            workflow = read_workflow(document.text)
            if workflow is None or (name := prefix + workflow.name) in BUILT_IN_SKILLS:
                continue
            if setting(settings, "skillOverrides", name) not in ("off", "user-invocable-only"):
                file = self._agent.item(found_at, document, "command", name)
                entry = Entry(name, name, rank=_PLUGIN_WORKFLOW if prefix else _WORKFLOW)
                listed[name] = self._listed(file, entry, workflow.description, settings)
        return listed.values()

    def _skills_in(self, directory: str) -> dict[str, Skill]:
        """By the name of the folder, which is what Claude calls a skill."""
        by_path: dict[str, Skill] = {}
        for skill in find_skills(self._finder, paths.join(directory, ".claude/skills")):
            if skill.folder_name in _RESERVED_FOLDERS:
                cause = f"the folder name `{skill.folder_name}` is reserved"
                self._finder.skip(skill.found_at, cause, "Rename the folder.")
            else:
                by_path.setdefault(skill.document.path, skill)
        return {skill.folder_name: skill for skill in by_path.values()}

    def _commands_in(self, directory: str) -> dict[str, Skill]:
        folder = paths.join(directory, ".claude/commands")
        files = [
            (paths.relative(found_at, folder), found_at, document)
            for found_at, document in self._finder.documents_under(folder, ".md")
        ]
        return {name: Skill(path, document) for name, path, document in commands_among(files)}

    def _longest(self, settings: Settings) -> int:
        default = self._agent.limit("description_characters")
        chosen = int(number(settings.get("skillListingMaxDescChars"), default))
        return self._agent.limit("description_characters", chosen)

    def _invocable(self, file: Item, key: str, label: str, settings: Settings) -> list[Item]:
        visibility = setting(settings, "skillOverrides", key)
        if visibility == "off":
            return []
        items = self._when_used(file)
        document = self._agent.library.open(file.path)
        note_fields(self._agent, document, _FIELDS)
        is_hidden = frontmatter_of(document).is_on("disable-model-invocation")
        if is_hidden or visibility == "user-invocable-only":
            return items
        entry = Entry(key, label, rank=_SKILL if file.kind == "skill" else _COMMAND)
        return [self._listed(file, entry, _description(document), settings), *items]

    def _when_used(self, file: Item) -> list[Item]:
        used = file.when_used()
        return [used, *self._attacher.attachments(used)]

    def _listed(self, file: Item, entry: Entry, description: str, settings: Settings) -> Item:
        """`entry` comes with just the label as its line."""
        line = name_only = f"- {entry.line}\n"
        if setting(settings, "skillOverrides", entry.key) != "name-only":
            description = description[: self._longest(settings)]
            if entry.rank not in (_WORKFLOW, _PLUGIN_WORKFLOW):
                description = description.replace("<", "&lt;").replace(">", "&gt;")
            line = f"- {entry.line}: {description}\n"
        return self._listing.add(file, entry._replace(line=line, name_only=name_only))

    def why_skipped(self, path: str, settings: Settings) -> Iterator[str]:
        is_command = _COMMANDS in path
        if is_command:
            name = command_name(path.partition(_COMMANDS)[2])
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


def read_workflow(script: str) -> Workflow | None:
    """Claude lists a workflow by the `meta` at the top of its script, and runs nothing for it."""
    if len(script.encode()) > _LARGEST_WORKFLOW_BYTES:
        return None
    try:
        meta = parse_json(_meta_as_json(script))
    except MalformedData:
        return None
    name, description = meta.get("name"), meta.get("description")
    if not (name and description and isinstance(name, str) and isinstance(description, str)):
        return None
    if when_to_use := meta.get("whenToUse"):
        description += f" - {when_to_use}"
    return Workflow(name, description)


def _workflow_scripts(finder: FileFinder, directory: str) -> list[tuple[str, Document]]:
    folder = paths.join(directory, ".claude/workflows")
    if not finder.leads_somewhere(folder):
        return []
    scripts = [path for path in finder.repository.children(folder) if path.endswith(".js")]
    return [(path, document) for path in scripts if (document := finder.open(path))]


def _meta_as_json(script: str) -> str:
    """Empty unless the first statement is `export const meta = {...}`, with nothing computed."""
    tokens: list[str] = []
    position = depth = 0
    while found := _SCRIPT_TOKEN.match(script, position):
        position, token = found.end(), found[0]
        if found["blank"]:
            continue
        if found["text"]:
            token = json.dumps(_ESCAPE.sub(_unescaped, token[1:-1]))
        elif found["number"]:
            token = "0"
        elif found["word"] and (not depth or (tokens[-1] in "{," and _is_key(script, position))):
            token = json.dumps(token)
        elif token in "}]" and tokens[-1:] == [","]:
            tokens.pop()
        tokens.append(token)
        depth += (token == "{") - (token == "}")
        if token == "}" and not depth:
            return "".join(tokens[4:]) if tokens[:5] == _META_OPENING else ""
    return ""


def _is_key(script: str, end: int) -> bool:
    return script[end : end + 80].lstrip().startswith(":")


def _unescaped(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        # Half of a surrogate pair cannot be encoded.
        return chr(int(code, 16)).encode(errors="replace").decode()
    return _ESCAPED.get(escape[3], escape[3])


def _description(document: Document) -> str:
    fields = frontmatter_of(document)
    description = fields.text("description") or _first_line(document)
    if when_to_use := fields.text("when_to_use"):
        description += f" - {when_to_use}"
    return " ".join(description.split())


def _first_line(document: Document) -> str:
    line = _HEADING_MARK.sub("", body_of(document).lstrip().partition("\n")[0]).rstrip()
    if len(line) > _FIRST_LINE_CHARACTERS:
        return line[: _FIRST_LINE_CHARACTERS - 3] + "..."
    return line
