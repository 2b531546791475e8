"""Claude Code's skills, commands and subagents."""

from collections.abc import Iterator

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.claude.settings import Settings
from contextcap.agents.imports import Importer
from contextcap.agents.listing import Listing
from contextcap.agents.model import Item
from contextcap.agents.skills import SKILL_FILE, Skill, find_skills
from contextcap.documents import Document
from contextcap.markdown.frontmatter import Frontmatter
from contextcap.repository import paths
from contextcap.text.settings import number, setting

_NO_METADATA = Frontmatter("absent", {}, {})
_CHARACTERS_PER_TOKEN = 4
_COMMANDS = ".claude/commands/"


class ClaudeSkills:
    def __init__(self, agent: Agent, importer: Importer) -> None:
        self._agent = agent
        self._finder = agent.finder
        self._importer = importer
        self._listing = Listing(agent)

    def items_in(self, directory: str, settings: Settings) -> Iterator[Item]:
        home = paths.join(directory, ".claude")
        taken_names: set[str] = set()
        seen_paths = set()
        for skill in find_skills(self._finder, f"{home}/skills"):
            if skill.document.path not in seen_paths:
                seen_paths.add(skill.document.path)
                taken_names |= {_name(skill), skill.folder_name}
                yield from self._skill(skill, directory, settings)
        for found_at, document in self._finder.documents_under(f"{home}/commands", ".md"):
            name = _command_name(found_at.removeprefix(f"{home}/commands/"))
            if name not in taken_names:
                yield from self._invocable(Skill(found_at, document), name, "command", settings)
        for found_at, document in self._finder.documents_under(f"{home}/agents", ".md"):
            yield from self._subagent(Skill(found_at, document))

    def _description_limit(self, settings: Settings) -> int:
        default = self._agent.limit("description_characters")
        chosen = int(number(settings.get("skillListingMaxDescChars"), default))
        return self._agent.limit("description_characters", chosen)

    def _skill(self, skill: Skill, directory: str, settings: Settings) -> list[Item]:
        length = len(_description(skill.document))
        self._listing.note(skill, length=length, limit=self._description_limit(settings))
        patterns = rule_files.patterns(self._finder, skill.document, "paths")
        items = self._invocable(skill, _name(skill), "skill", settings)
        if not _metadata(skill.document).fields:
            return items
        return rule_files.scoped(items, directory, patterns)

    def _invocable(self, skill: Skill, name: str, kind: str, settings: Settings) -> list[Item]:
        visibility = setting(settings, "skillOverrides", name)
        if visibility == "off":
            return []
        name_only = f"- {name}\n"
        is_hidden = _metadata(skill.document).is_on("disable-model-invocation")
        if is_hidden or visibility == "user-invocable-only":
            entry = None
        elif visibility == "name-only":
            entry = name_only
        else:
            description = _description(skill.document)[: self._description_limit(settings)]
            entry = f"- {name}: {description}\n"
        items = self._listing.items(skill, name, entry, kind=kind, shortest=name_only)
        body = items[-1]
        return items + self._importer.attachments(body)

    def _subagent(self, subagent: Skill) -> list[Item]:
        frontmatter = subagent.document.frontmatter
        if frontmatter.status == "absent" and not frontmatter.problem:
            return []  # Notes that sit beside the subagents.
        if cause := _why_no_subagent(subagent.document):
            advice = "A subagent needs valid frontmatter with a plain `name` and a `description`."
            self._finder.shadow(subagent.found_at, cause, advice)
            return []
        entry = f"- {subagent.name}: {subagent.description}\n"
        return self._listing.items(subagent, subagent.name, entry, kind="subagent")

    def within_budget(self, items: list[Item], launch: str, settings: Settings) -> list[Item]:
        share = number(settings.get("skillListingBudgetFraction"), 0.01)
        characters = self._agent.config.context_window * share * _CHARACTERS_PER_TOKEN
        characters = number(setting(settings, "env", "SLASH_COMMAND_TOOL_CHAR_BUDGET"), characters)
        limit = self._agent.limit("listing_characters", round(characters))
        consequence = "drops the least-used descriptions"
        return self._listing.within_budget(items, launch, limit, consequence)

    def why_skipped(self, path: str, document: Document, settings: Settings) -> Iterator[str]:
        is_command = _COMMANDS in path
        if is_command:
            name = _command_name(path.partition(_COMMANDS)[2])
        elif paths.basename(path) == SKILL_FILE:
            name = Skill(path, document).name
        else:
            return
        if setting(settings, "skillOverrides", name) == "off":
            yield "`skillOverrides` in Claude's settings turns it off."
        if not is_command:
            return
        for item in self._agent.every_item:
            folder_name = paths.basename(paths.parent(item.found_at))
            if item.kind == "skill" and name in (item.name, folder_name):
                yield f"The skill {item.path} has the same name, and wins."


def _metadata(document: Document) -> Frontmatter:
    """Claude repairs unquoted values, and loads a file with worse YAML as if it had none."""
    if document.frontmatter.status in ("valid", "repaired"):
        return document.frontmatter
    return _NO_METADATA


def _name(skill: Skill) -> str:
    return _metadata(skill.document).text("name") or skill.folder_name


def _command_name(path_in_folder: str) -> str:
    return path_in_folder.removesuffix(".md").replace("/", ":")


def _description(document: Document) -> str:
    metadata = _metadata(document)
    description = metadata.text("description")
    if not description:
        first_line = document.body.lstrip().partition("\n")[0]
        description = first_line.lstrip("# ").rstrip()
    return " ".join(filter(None, (description, metadata.text("when_to_use"))))


def _why_no_subagent(document: Document) -> str | None:
    frontmatter = document.frontmatter
    if frontmatter.status == "absent":
        return f"it has no frontmatter: {frontmatter.problem}"
    if _metadata(document) is _NO_METADATA:
        return f"its frontmatter is not valid YAML ({frontmatter.problem})"
    for field in ("name", "description"):
        if not frontmatter.text(field):
            return f"it has no `{field}`"
    name = frontmatter.text("name")
    if ":" in name or name.startswith("-"):
        return "its name holds a colon or starts with a hyphen"
    return None
