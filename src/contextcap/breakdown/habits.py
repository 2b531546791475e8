"""Puts into words the choices that the agents' models make without leaving a note."""

from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.claude import CLAUDE_FILES, Claude, is_excluded_by_settings
from contextcap.agents.finder import setting
from contextcap.agents.model import STARTUP, Item
from contextcap.agents.skills import SKILL_FILE, Skill
from contextcap.breakdown.subject import Subject
from contextcap.repository import paths

_LOOKS_FOR = {
    "claude": "CLAUDE.md or else AGENTS.md, and .claude/{rules,skills,commands,agents}/",
    "codex": "AGENTS.md, and skills in .agents/skills/ and .codex/skills/",
    "gemini": "GEMINI.md, the names in `context.fileName`, and skills in .gemini/skills/ and "
    ".agents/skills/",
    "cursor": "AGENTS.md, the root's CLAUDE.md and .cursorrules, .cursor/rules/, and skills in the "
    "root's .cursor/, .agents/, .claude/ and .codex/",
    "copilot": ".github/copilot-instructions.md, AGENTS.md, CLAUDE.md, GEMINI.md, "
    ".github/instructions/, and skills in the root's .github/, .claude/ and .agents/",
}


def follows_imports(agent: Agent) -> bool:
    return agent.name not in ("codex", "cursor")


def looks_for(agent: Agent) -> str:
    imports = " None of those imports this file." if follows_imports(agent) else ""
    return f"{agent.title} looks for {_LOOKS_FOR[agent.name]}.{imports}"


def passed_over(agent: Agent, subject: Subject) -> Iterator[str]:
    """Why the agent skips a file in a place where it does look."""
    directory, name = paths.parent(subject.path), paths.basename(subject.path)
    document = agent.library.find(subject.path)
    if document is None:
        return
    if isinstance(agent, Claude):
        yield from _by_claude(agent, subject, Skill(subject.path, document))
    if agent.name == "codex" and name in ("AGENTS.md", "AGENTS.override.md"):
        override = paths.join(directory, "AGENTS.override.md")
        if not document.text.strip():
            yield "It is empty."
        elif name == "AGENTS.md" and agent.repository.is_file(override):
            yield f"{override} takes its place."
        else:
            yield "Codex would have to be launched in a skill or a settings folder to load it."
    for item in agent.every_item:
        if name == SKILL_FILE and agent.name == "gemini" and item.kind == "skill":
            if item.name == Skill(subject.path, document).name:
                yield f"{item.path} has the same name, and Gemini loads one skill by each name."
        elif (
            agent.name in ("cursor", "copilot")
            and item.kind == "instructions"
            and agent.library.open(item.path).text == document.text
        ):
            yield f"It has the same text as {item.path}, which {agent.title} loads once."


def _by_claude(agent: Claude, subject: Subject, file: Skill) -> Iterator[str]:
    directory, name = paths.parent(subject.path), paths.basename(subject.path)
    settings = agent.settings(directory)
    if is_excluded_by_settings(
        Item(subject.real_path, "", STARTUP, 0, link=subject.path), settings
    ):
        yield "It matches `claudeMdExcludes` in Claude's settings."
    if name == "AGENTS.md":
        for above in reversed(paths.lineage(directory)):
            for rival in (paths.join(above, name) for name in CLAUDE_FILES):
                if agent.repository.is_file(rival):
                    yield (
                        f"Claude reads AGENTS.md only where it finds no CLAUDE.md, and {rival} "
                        "exists. To load it, put `@AGENTS.md` in a CLAUDE.md beside it."
                    )
    _, is_command, command = subject.path.partition(".claude/commands/")
    called = command.removesuffix(".md").replace("/", ":") if is_command else file.name
    if (is_command or name == SKILL_FILE) and setting(settings, "skillOverrides", called) == "off":
        yield "`skillOverrides` in Claude's settings turns it off."
    for item in agent.every_item if is_command else ():
        folder = paths.basename(paths.parent(item.link or item.path))
        if item.kind == "skill" and called in (item.name, folder):
            yield f"The skill {item.path} has the same name, and wins."
