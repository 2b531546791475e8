"""OpenCode's skills and subagents."""

from collections.abc import Iterator

from contextcap.agents import skill_defects, strict_yaml
from contextcap.agents.base import Agent
from contextcap.agents.listing import Listing, tagged_entry
from contextcap.agents.model import STARTUP, Item
from contextcap.agents.notes import Defect
from contextcap.agents.opencode.settings import Settings, configured_agents, is_denied
from contextcap.agents.skills import Skill, find_skills, skill_directly_in
from contextcap.repository import paths
from contextcap.text.settings import setting, strings

SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".opencode/skill", ".opencode/skills")
"""Of two skills with one name, the later one wins."""

_SUBAGENT_FOLDERS = (".opencode/agent", ".opencode/agents")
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
    listing = Listing(agent)
    for folder in folders:
        nested = find_skills(agent.finder, folder, _SCAN_DEPTH, nested=True, hidden=True)
        for skill in (*skill_directly_in(agent.finder, folder), *nested):
            if skill_defects.drops(agent, skill, _defects(skill), ".opencode"):
                continue
            listing.note(skill)
            if not is_denied(settings, "skill", skill.name):
                yield from listing.items(skill, skill.name, tagged_entry(skill))


def _defects(skill: Skill) -> list[Defect | None]:
    document = skill.document
    return [
        skill_defects.wide_encoding(document),
        skill_defects.missing(document, "name", "description"),
        skill_defects.invalid_yaml(document, _is_repaired),
        skill_defects.repeated_field(document),
        skill_defects.not_text(document, "name"),
        skill_defects.not_text(document, "description"),
    ]


def _is_repaired(field: strict_yaml.Field) -> bool:
    return not field.indent and ":" in field.value and field.value[0] not in "\"'"


def subagents_in(agent: Agent, directory: str, settings: Settings) -> Iterator[Item]:
    listing = Listing(agent)
    for folder in (paths.join(directory, name) for name in _SUBAGENT_FOLDERS):
        for found_at, document in agent.finder.documents_under(folder, ".md"):
            fields = {}
            if strict_yaml.parses(document, _is_repaired):
                fields = document.frontmatter.fields
            name = str(fields.get("name") or paths.relative(found_at, folder).removesuffix(".md"))
            subagent = Skill(found_at, document)
            (body,) = listing.items(subagent, name, None, kind="subagent")
            yield from _entry(agent, body, fields, settings)
            yield body


def configured_subagents(agent: Agent, path: str, settings: Settings) -> Iterator[Item]:
    """Those that the config file at `path` defines. `settings` has all files merged."""
    for name, fields in configured_agents(agent.finder.settings(path)).items():
        if isinstance(fields, dict):
            source = Item(agent.repository.resolve(path).path, "subagent", STARTUP, 0, name=name)
            yield from _entry(agent, source, fields, settings)


def _entry(agent: Agent, source: Item, fields: Settings, settings: Settings) -> Iterator[Item]:
    is_off = str(fields.get("disable")).lower() == "true" or fields.get("mode") == "primary"
    if is_off or source.name in _BUILT_IN_AGENTS or is_denied(settings, "task", source.name):
        return
    description = fields.get("description")
    tokens = agent.library.count(f"- {source.name}: {description or ''}\n")
    if not description:
        tokens += _NO_DESCRIPTION_TOKENS
    yield source._replace(kind="subagent-listing", when=STARTUP, tokens=tokens, trigger="")
