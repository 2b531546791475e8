"""OpenCode's skills and subagents."""

import re
from collections.abc import Iterator

from contextcap.agents import skill_defects
from contextcap.agents.base import Agent
from contextcap.agents.fields import ANY, Fields, note_fields, wrong_types
from contextcap.agents.model import STARTUP, Item
from contextcap.agents.notes import Defect
from contextcap.agents.opencode.settings import (
    COMMAND_FIELDS,
    REFUSAL,
    SUBAGENT_FIELDS,
    Settings,
    configured_agents,
    is_denied,
)
from contextcap.agents.skills import (
    Namespace,
    SearchFolder,
    Skill,
    find_skills,
    note_offered,
    skill_directly_in,
    skill_items,
    tagged_entry,
)
from contextcap.documents import Document
from contextcap.documents.data import MalformedData, parse_yaml, setting, strings
from contextcap.repo import paths

SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".opencode/skill", ".opencode/skills")
"""Of two skills with one name, we count the later one."""
NAMESPACE = Namespace(
    tuple(SearchFolder(folder, "skill", depth=3) for folder in reversed(SKILL_FOLDERS)),
    is_ordered=False,  # The real agent's choice between two skills follows no order of paths.
)

_SUBAGENT_FOLDERS = (".opencode/agent", ".opencode/agents")
_COMMAND_FOLDERS = (".opencode/command", ".opencode/commands")
_SCAN_DEPTH = 32
_BUILT_IN_AGENTS = ("build", "plan", "general", "explore", "title", "summary", "compaction")
_NO_DESCRIPTION_TOKENS = 12
"""The sentence that stands in for a subagent's description."""


def skills_in(agent: Agent, directory: str, settings: Settings, is_launch: bool) -> Iterator[Item]:
    folders = [paths.join(directory, name) for name in SKILL_FOLDERS]
    if is_launch:
        for written in strings(setting(settings, "skills", "paths")):
            if folder := paths.follow(directory, written):
                folders.append(folder)
    for folder in folders:
        nested = find_skills(agent.finder, folder, _SCAN_DEPTH, nested=True)
        for skill in (*skill_directly_in(agent.finder, folder), *nested):
            if skill_defects.is_dropped(agent, skill, _defects(skill), ".opencode"):
                continue
            note_offered(agent, skill)
            if not is_denied(settings, "skill", skill.name):
                yield from skill_items(agent, skill, skill.name, tagged_entry(skill))


def _defects(skill: Skill) -> list[Defect | None]:
    document = skill.document
    is_described = "description" in document.frontmatter.fields  # `""` will do.
    invalid = skill_defects.invalid_yaml(document, _is_repaired)
    return [
        skill_defects.wide_encoding(document),
        skill_defects.missing(document, "name", *([] if is_described else ["description"])),
        None if invalid and _has_only_stray_tabs(document) else invalid,
        skill_defects.repeated_field(document),
        skill_defects.not_text(document, "name"),
        skill_defects.not_text(document, "description"),
    ]


def _has_only_stray_tabs(document: Document) -> bool:
    """Its YAML parser passes over the tabs before a key."""
    lines = document.text[: document.frontmatter.length].strip().split("\n")[1:-1]
    untabbed = [line.lstrip("\t") for line in lines]
    try:
        return untabbed != lines and isinstance(parse_yaml("\n".join(untabbed)), dict)
    except MalformedData:
        return False


def _is_repaired(field: skill_defects.Field) -> bool:
    return not field.indent and ":" in field.value and field.value[0] not in "\"'"


def subagents_in(agent: Agent, directory: str, settings: Settings) -> Iterator[Item]:
    for folder in (paths.join(directory, name) for name in _SUBAGENT_FOLDERS):
        for found_at, document in agent.finder.documents_under(folder, ".md"):
            if _is_rejected(agent, document, SUBAGENT_FIELDS):
                continue
            fields = {}
            if skill_defects.parses(document, _is_repaired):
                fields = document.frontmatter.fields
            name = str(fields.get("name") or paths.relative(found_at, folder).removesuffix(".md"))
            subagent = Skill(found_at, document)
            (body,) = skill_items(agent, subagent, name, None, kind="subagent")
            yield from _entry(agent, body, fields, settings)
            if name == _primary(settings) and document.body.strip():
                yield _prompt(agent, document.path, document.body.strip())
            else:
                yield body


def note_commands(agent: Agent, directory: str) -> None:
    """The model is not told of them, so they are only checked."""
    for folder in _COMMAND_FOLDERS:
        for _, document in agent.finder.documents_under(paths.join(directory, folder), ".md"):
            _is_rejected(agent, document, COMMAND_FIELDS)


def _is_rejected(agent: Agent, document: Document, known: Fields) -> bool:
    """Whether a field's type stops OpenCode. Otherwise notes the fields that it ignores."""
    if skill_defects.parses(document, _is_repaired):
        wrong = wrong_types(skill_defects.typed_values(document), known)
        if wrong:
            line = min(map(document.frontmatter.line_of, wrong))
            agent.finder.reject(document.path, REFUSAL, wrong, line)
            return True
    note_fields(agent, document, dict.fromkeys(known, ANY))
    return False


def configured_subagents(agent: Agent, path: str, settings: Settings) -> Iterator[Item]:
    """Those that the config file at `path` defines. `settings` has all files merged."""
    for name, fields in configured_agents(agent.finder.settings(path)).items():
        if isinstance(fields, dict):
            source = Item(agent.repository.resolve(path).path, "subagent", STARTUP, 0, name=name)
            yield from _entry(agent, source, fields, settings)
            if name == _primary(settings) and isinstance(fields.get("prompt"), str):
                yield _configured_prompt(agent, source.path, fields["prompt"])


def _primary(settings: Settings) -> str:
    """The agent that a session starts with. Its prompt takes the place of OpenCode's own."""
    return str(settings.get("default_agent", "build"))


def _configured_prompt(agent: Agent, config: str, prompt: str) -> Item:
    """The prompt with its `{file:...}` filled in, as an item of the largest such file."""
    sizes = {config: 0}

    def filled_in(found: re.Match[str]) -> str:
        path = paths.follow(paths.parent(config), found[1])
        if not path or not (document := agent.finder.open(path)):
            return ""
        sizes[document.path] = len(document.text)
        return document.text.strip()

    text = re.sub(r"\{file:([^}]+)\}", filled_in, prompt)
    return _prompt(agent, max(sizes, key=sizes.__getitem__), text)


def _prompt(agent: Agent, path: str, text: str) -> Item:
    return Item(path, "setting", STARTUP, agent.library.count(text), name="prompt")


def _entry(agent: Agent, source: Item, fields: Settings, settings: Settings) -> Iterator[Item]:
    is_off = str(fields.get("disable")).lower() == "true" or fields.get("mode") == "primary"
    if is_off or source.name in _BUILT_IN_AGENTS or is_denied(settings, "task", source.name):
        return
    description = fields.get("description")
    tokens = agent.library.count(f"- {source.name}: {description or ''}\n")
    if not description:
        tokens += _NO_DESCRIPTION_TOKENS
    yield source.listed(tokens)
