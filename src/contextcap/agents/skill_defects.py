"""What can be wrong with a skill's file. Each agent picks those that make it drop the skill.

Every function returns None where the skill is free of its defect.
"""

from collections.abc import Callable, Iterable

from contextcap.agents import strict_yaml
from contextcap.agents.base import Agent
from contextcap.agents.notes import Defect, SkillReading
from contextcap.agents.skills import MAX_NAME_CHARACTERS, Skill
from contextcap.documents import Document

NAME_ADVICE = "Use at most 64 lowercase letters, digits and single hyphens, the same as the folder."
DESCRIPTION_ADVICE = "Say what the skill does and when to use it, and move the rest to its body."
QUOTE_ADVICE = "To fix it, quote the value."

_ADD_FIELDS = "Start the file with `---`, a `name:` line, a `description:` line and `---`."
_TYPE_NAMES: dict[type, str] = {list: "a list", dict: "a mapping"}
_SHARED_FOLDER = "/.agents/skills/"


def missing(document: Document, *fields: str) -> Defect | None:
    """No frontmatter, or none with all these fields."""
    frontmatter = document.frontmatter
    lacking = [f"`{field}`" for field in fields if not _has(document, field)]
    if frontmatter.status == "absent" and frontmatter.problem:
        lack = f"no frontmatter ({frontmatter.problem})"
    elif frontmatter.status == "absent":
        lack = "no frontmatter"
    elif lacking:
        lack = f"no {' and no '.join(lacking)}"
    else:
        return None
    return Defect("missing", 1, f"this skill has {lack}", _ADD_FIELDS, breaks_format=True)


def _has(document: Document, field: str) -> bool:
    value = document.frontmatter.fields.get(field)
    return isinstance(value, list | dict) or bool(document.frontmatter.text(field))


def invalid_yaml(
    document: Document, repairs: Callable[[strict_yaml.Field], bool] = lambda field: False
) -> Defect | None:
    frontmatter = document.frontmatter
    if frontmatter.status == "absent" or strict_yaml.parses(document, repairs):
        return None
    problem = f"the frontmatter is not valid YAML ({frontmatter.problem})"
    if frontmatter.status == "repaired":
        return Defect("yaml", frontmatter.problem_line, problem, QUOTE_ADVICE)
    advice = "Fix the YAML: quote the value, or indent the lines that continue it."
    return Defect("yaml", frontmatter.problem_line, problem, advice, breaks_format=True)


def repeated_field(document: Document, *only: str) -> Defect | None:
    for field in strict_yaml.repeated_fields(document):
        if field.key in only or not only:
            problem = f"`{field.key}` is set a second time"
            return Defect("repeated", field.line, problem, "Keep one of the two.")
    return None


def not_text(document: Document, key: str) -> Defect | None:
    """A field that is there, and that YAML reads as something other than a string."""
    if key not in document.frontmatter.fields or strict_yaml.is_text(document, key):
        return None
    value = document.frontmatter.fields[key]
    if value == "":
        return Defect(f"type:{key}", _line(document, key), f"`{key}` has no value", "Remove it.")
    reading = _TYPE_NAMES.get(type(value), "a number or a switch")
    problem = f"YAML reads `{key}` as {reading}, not as text"
    return Defect(f"type:{key}", _line(document, key), problem, QUOTE_ADVICE)


def not_scalar(document: Document, key: str) -> Defect | None:
    """As `not_text`, for an agent that makes text of a number."""
    if isinstance(document.frontmatter.fields.get(key), list | dict):
        return not_text(document, key)
    return None


def bad_name(skill: Skill, problem: str) -> Defect:
    problem = f"the name `{skill.name[:80]}` {problem}"
    return Defect("name", _line(skill.document, "name"), problem, NAME_ADVICE, breaks_format=True)


def long_name(skill: Skill) -> Defect | None:
    if len(skill.name) <= MAX_NAME_CHARACTERS:
        return None
    return bad_name(skill, f"is longer than {MAX_NAME_CHARACTERS} characters")


def long_description(skill: Skill, limit: int) -> Defect | None:
    length = len(skill.description)
    if length <= limit:
        return None
    problem = f"the description has {length:,} characters, over the limit of {limit:,}"
    return Defect("description", _line(skill.document, "description"), problem, DESCRIPTION_ADVICE)


def unreadable_encoding(encoding: str) -> Defect:
    problem = f"this skill is saved as {encoding}"
    return Defect("encoding", 1, problem, "Save it as UTF-8, without a byte order mark.")


def wide_encoding(document: Document) -> Defect | None:
    encoding = document.decoded.encoding.upper()
    if encoding.startswith(("UTF-16", "UTF-32")):
        return unreadable_encoding(encoding[: len("UTF-16")])
    return None


def _line(document: Document, key: str) -> int:
    return document.frontmatter.line_of(key)


def drops(agent: Agent, skill: Skill, defects: Iterable[Defect | None], own_folder: str) -> bool:
    """Notes each of the defects, and tells whether there was one.

    `own_folder` is read by no other agent, so it shows that the team uses this one's skills.
    """
    found = [defect for defect in defects if defect]
    place = f"/{skill.found_at}"
    for defect in found:
        matters = agent.name in agent.config.agents or f"/{own_folder}/" in place
        if _SHARED_FOLDER in place:
            matters = matters or defect.breaks_format or bool(agent.finder.holders(own_folder))
        because = f"rejects it because {defect.problem}"
        reading = SkillReading(skill.document.path, skill.folder_name, because)
        agent.notes.skills[reading._replace(defect=defect, is_certain=matters)] = None
    return bool(found)
