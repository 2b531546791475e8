"""Gemini CLI's commands and subagents. Its first request lists neither."""

import re
from collections.abc import Iterator

from contextcap.agents import fields, skill_defects
from contextcap.agents.base import Agent
from contextcap.agents.fields import COUNT, NUMBER, OBJECT, TEXT, Kind
from contextcap.agents.model import Item
from contextcap.documents import Document
from contextcap.repo import paths

COMMANDS, SUBAGENTS = ".gemini/commands", ".gemini/agents"

_COMMAND_FIELDS = {"prompt": TEXT, "description": TEXT}
_SUBAGENT_FIELDS = {
    "kind": TEXT,
    "name": Kind(
        "lowercase letters, digits, - and _",
        lambda value: isinstance(value, str) and bool(re.fullmatch(r"[a-z0-9_-]+", value)),
    ),
    "description": TEXT,
    "display_name": TEXT,
    # Its own tools' names are in lower case, and Claude's start with a capital.
    "tools": Kind(
        "a list of Gemini's tools, such as read_file",
        lambda value: isinstance(value, list) and not any(str(v)[:1].isupper() for v in value),
    ),
    "mcp_servers": OBJECT,
    "model": TEXT,
    "temperature": NUMBER,
    "max_turns": COUNT,
    "timeout_mins": COUNT,
}
"""It allows no others."""


def commands_in(agent: Agent, directory: str) -> Iterator[Item]:
    """Each sends its `prompt` when a person types its name."""
    finder = agent.finder
    folder = paths.join(directory, COMMANDS)
    for path, document in finder.documents_under(folder, ".toml", (".md",)):
        values = finder.settings(path, advice="Fix it; until then Gemini has no such command.")
        if path not in finder.parsed:
            continue
        clauses = list(fields.wrong_types(values, _COMMAND_FIELDS).values())
        if "prompt" not in values:
            clauses.append("it has no `prompt`")
        if clauses:
            finder.skip(document.path, "; ".join(clauses), "A command needs a `prompt` of text.")
            continue
        name = paths.relative(path, folder).removesuffix(".toml").replace("/", ":")
        command = agent.item(path, document, "command", name).when_used()
        yield command._replace(cost=agent.library.count(values["prompt"]))


def note_subagents(agent: Agent, directory: str) -> None:
    folder = paths.join(directory, SUBAGENTS)
    for path, document in agent.finder.documents_under(folder, ".md"):
        frontmatter = document.frontmatter
        is_notes = frontmatter.status == "absent" and not frontmatter.problem
        is_remote = frontmatter.text("kind") == "remote" or "agent_card_url" in frontmatter.fields
        if is_notes or is_remote or paths.basename(path).startswith("_"):
            continue
        if paths.parent(path) != folder:
            cause = f"it reads no folder inside {folder}/"
            agent.finder.skip(path, cause, f"Move it to {folder}/.")
        elif clauses := list(why_rejected(document)):
            advice = f"Correct the frontmatter. Its fields are {', '.join(_SUBAGENT_FIELDS)}."
            agent.finder.skip(path, "; ".join(clauses), advice)
        elif cut := fields.cut_at_comment(document):
            agent.notes.ignored[cut] = None


def why_rejected(document: Document) -> Iterator[str]:
    if document.frontmatter.status == "absent":
        yield f"it has no frontmatter: {document.frontmatter.problem}"
    elif invalid := skill_defects.invalid_yaml(document):
        yield invalid.problem
    else:
        values = skill_defects.typed_values(document)
        yield from (f"it has no `{key}`" for key in ("name", "description") if key not in values)
        yield from (f"`{key}` is not allowed" for key in values if key not in _SUBAGENT_FIELDS)
        yield from fields.wrong_types(values, _SUBAGENT_FIELDS).values()
