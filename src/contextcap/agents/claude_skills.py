"""Claude Code's skills, commands and subagents."""

from collections.abc import Iterator
from typing import Any

from contextcap.agents import rule_files
from contextcap.agents.base import Agent
from contextcap.agents.finder import number, setting
from contextcap.agents.imports import Importer
from contextcap.agents.model import Item
from contextcap.agents.skills import Listing, Skill, find_skills, scoped
from contextcap.documents import Document
from contextcap.markdown.frontmatter import Frontmatter
from contextcap.repository import paths

_NO_METADATA = Frontmatter("absent", {}, {})
_CHARACTERS_PER_TOKEN = 4


class ClaudeSkills:
    def __init__(self, agent: Agent, importer: Importer) -> None:
        self._agent = agent
        self._finder = agent.finder
        self._importer = importer
        self._listing = Listing(agent)

    def items_in(self, directory: str, settings: dict[str, Any]) -> Iterator[Item]:
        home = paths.join(directory, ".claude")
        limit = int(number(settings.get("skillListingMaxDescChars"), 1536))
        limit = self._agent.config.limit("claude", "description_characters", limit)
        names, seen = set(), set()
        for skill in find_skills(self._finder, f"{home}/skills"):
            if skill.document.path in seen:
                continue
            metadata = _metadata(skill.document)
            name = metadata.text("name") or skill.folder_name
            names |= {name, skill.folder_name}
            seen.add(skill.document.path)
            self._listing.note(skill, length=len(_description(skill.document)), limit=limit)
            patterns = rule_files.patterns(self._finder, skill.document, "paths")
            items = self._invocable(skill, name, "skill", settings, limit)
            yield from scoped(items, directory, patterns if metadata.fields else ())
        for found_at, document in self._finder.documents_under(f"{home}/commands", ".md"):
            name = found_at.removeprefix(f"{home}/commands/")[:-3].replace("/", ":")
            if name not in names:
                yield from self._invocable(
                    Skill(found_at, document), name, "command", settings, limit
                )
        for found_at, document in self._finder.documents_under(f"{home}/agents", ".md"):
            yield from self._subagent(Skill(found_at, document))

    def _invocable(
        self, skill: Skill, name: str, kind: str, settings: dict[str, Any], limit: int
    ) -> list[Item]:
        visibility = setting(settings, "skillOverrides", name)
        if visibility == "off":
            return []
        name_only = f"- {name}\n"
        entry: str | None = f"- {name}: {_description(skill.document)[:limit]}\n"
        if visibility == "name-only":
            entry = name_only
        if visibility == "user-invocable-only" or _metadata(skill.document).is_on(
            "disable-model-invocation"
        ):
            entry = None
        items = self._listing.items(skill, name, entry, kind=kind, shortest=name_only)
        return items + self._importer.attachments(items[-1])

    def _subagent(self, subagent: Skill) -> list[Item]:
        frontmatter, metadata = subagent.document.frontmatter, _metadata(subagent.document)
        name, description = metadata.text("name"), metadata.text("description")
        if frontmatter.status == "absent" and not frontmatter.problem:
            return []  # Notes that sit beside the subagents.
        if frontmatter.status == "absent":
            cause = f"it has no frontmatter: {frontmatter.problem}"
        elif metadata is _NO_METADATA:
            cause = f"its frontmatter is not valid YAML ({frontmatter.problem})"
        elif not name or not description:
            cause = f"it has no `{'description' if name else 'name'}`"
        elif ":" in name or name.startswith("-"):
            cause = "its name holds a colon or starts with a hyphen"
        else:
            return self._listing.items(
                subagent, name, f"- {name}: {description}\n", kind="subagent"
            )
        advice = "A subagent needs valid frontmatter with a plain `name` and a `description`."
        self._finder.shadow(subagent.found_at, cause, advice)
        return []

    def within_budget(self, items: list[Item], launch: str, settings: dict[str, Any]) -> list[Item]:
        config = self._agent.config
        share = number(settings.get("skillListingBudgetFraction"), 0.01)
        limit = config.context_window * share * _CHARACTERS_PER_TOKEN
        limit = number(setting(settings, "env", "SLASH_COMMAND_TOOL_CHAR_BUDGET"), limit)
        limit = config.limit("claude", "listing_characters", round(limit))
        return self._listing.within_budget(
            items, launch, limit, "drops the least-used descriptions"
        )


def _metadata(document: Document) -> Frontmatter:
    """Claude repairs unquoted values, and loads a file with worse YAML as if it had none."""
    is_usable = document.frontmatter.status in ("valid", "repaired")
    return document.frontmatter if is_usable else _NO_METADATA


def _description(document: Document) -> str:
    metadata = _metadata(document)
    description = metadata.text("description")
    description = description or document.body.lstrip().partition("\n")[0].lstrip("# ").rstrip()
    return " ".join(filter(None, (description, metadata.text("when_to_use"))))
