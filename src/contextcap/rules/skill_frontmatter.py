import unicodedata
from collections.abc import Iterator

from contextcap.agents.notes import SkillReading
from contextcap.agents.skills import MAX_NAME_CHARACTERS, Skill
from contextcap.findings.model import ERROR, WARNING, Finding
from contextcap.findings.phrases import verb
from contextcap.findings.rule import Context, Rule
from contextcap.markdown.frontmatter import Frontmatter
from contextcap.mvtt.installed_skills import is_mvtts_own
from contextcap.rules.advice import as_advice

DOCUMENTATION = """\
An agent chooses a skill by the `name` and `description` in its frontmatter. Claude Code makes do
without them. Codex drops a skill that has no description, a name over 64 characters or YAML beyond
repair, and Gemini CLI one that lacks either field. That is an error where such an agent reads the
skill. A missing field is an error under `compliance` too, and otherwise a warning.

These are warnings too:

- YAML that only lenient loaders accept, most often an unquoted value with `: ` in it. Quote it.
- A name that the Agent Skills reference validator rejects. A name has at most 64 lowercase
  letters, digits and single hyphens, and equals the name of its folder.
- A description that an agent cuts: Claude at 1,536 characters, with `when_to_use`, and Codex at
  1,024. Set `limits.AGENT.description_characters` for other versions.

For a skill in an agent's own folder, a missing or invalid name that no agent minds is a note in
`check`.
"""

_ADD_FIELDS = "Start the file with `---`, a `name:` line, a `description:` line and `---`."

Readings = list[tuple[str, SkillReading]]


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    readings: dict[str, Readings] = {}
    for agent in survey.agents:
        for reading in agent.notes.skills:
            readings.setdefault(reading.path, []).append((agent.name, reading))
    for path, skill in survey.skills.items():
        readers = readings.get(path, [])
        agents = tuple(dict.fromkeys(agent for agent, _ in readers))
        for finding in _findings(skill, readers, context.is_compliance):
            if finding.severity == ERROR or not is_mvtts_own(survey.repository, path):
                finding = finding._replace(
                    agents=finding.agents or agents, is_promoted=context.is_compliance
                )
                yield as_advice(context, finding) if _is_formality(finding, skill) else finding


def _is_formality(finding: Finding, skill: Skill) -> bool:
    """Whether only the validator minds, which nobody runs on a skill in an agent's own folder."""
    is_about_name = finding.subject == "name" or (
        finding.subject == "missing" and skill.description
    )
    is_private = any(folder.startswith(".") for folder in finding.path.split("/"))
    return finding.severity == WARNING and bool(is_about_name) and is_private


def _findings(skill: Skill, readers: Readings, is_compliance: bool) -> Iterator[Finding]:
    path, frontmatter = skill.document.path, skill.document.frontmatter
    if frontmatter.status == "past-limit":
        return
    dropping = tuple(dict.fromkeys(agent for agent, reading in readers if reading.dropped_because))
    consequence = f", so {verb(dropping, 'drop')} it" if dropping else ""
    if lack := _what_is_missing(frontmatter):
        severity = ERROR if dropping or is_compliance else WARNING
        yield Finding(
            severity,
            path,
            1,
            f"this skill has {lack}{consequence}",
            _ADD_FIELDS,
            agents=dropping,
            subject="missing",
        )
    elif frontmatter.status == "broken":
        yield _invalid_yaml(path, frontmatter, dropping, consequence)
    elif frontmatter.status == "repaired":
        yield _invalid_yaml(path, frontmatter, (), "")
    name = frontmatter.text("name")
    folders = {skill.folder_name, *(reading.folder_name for _, reading in readers)}
    if name and (problem := _name_problem(name, None if path == "SKILL.md" else folders)):
        advice = (
            "Use at most 64 lowercase letters, digits and single hyphens, the same as the folder."
        )
        # With sound YAML and both fields, only a long name makes an agent drop the skill.
        is_fatal = bool(dropping) and not lack and frontmatter.status != "broken"
        effect = consequence if is_fatal else ", so the Agent Skills validator rejects it"
        message = f"the name `{name[:80]}` {problem}{effect}"
        line = frontmatter.line_of("name")
        yield Finding(ERROR if is_fatal else WARNING, path, line, message, advice, subject="name")
    yield from _cut_description(path, frontmatter, readers)


def _what_is_missing(frontmatter: Frontmatter) -> str:
    if frontmatter.status == "absent" and frontmatter.problem:
        return f"no frontmatter ({frontmatter.problem})"
    if frontmatter.status == "absent":
        return "no frontmatter"
    missing = [f"`{field}`" for field in ("name", "description") if not frontmatter.text(field)]
    return f"no {' and no '.join(missing)}" if missing else ""


def _invalid_yaml(
    path: str, frontmatter: Frontmatter, dropping: tuple[str, ...], consequence: str
) -> Finding:
    if frontmatter.status == "repaired":
        effect = ", so strict loaders skip the skill"
        advice = "To fix it, quote the value."
    else:
        effect = ", so agents may lose its fields"
        advice = "Fix the YAML: quote the value, or indent the lines that continue it."
    return Finding(
        ERROR if dropping else WARNING,
        path,
        frontmatter.problem_line,
        f"the frontmatter is not valid YAML ({frontmatter.problem}){consequence or effect}",
        advice,
        agents=dropping,
        subject="yaml",
    )


def _name_problem(name: str, folders: set[str] | None) -> str:
    name = unicodedata.normalize("NFKC", name)
    if len(name) > MAX_NAME_CHARACTERS:
        return f"is longer than {MAX_NAME_CHARACTERS} characters"
    if name != name.lower():
        return "has capital letters"
    if not all(character.isalnum() or character == "-" for character in name):
        return "has characters other than letters, digits and hyphens"
    if not all(name.split("-")):
        return "has a leading, trailing or doubled hyphen"
    if folders and name not in (unicodedata.normalize("NFKC", folder) for folder in folders):
        return f"differs from its folder's, `{min(folders)}`"
    return ""


def _cut_description(path: str, frontmatter: Frontmatter, readers: Readings) -> Iterator[Finding]:
    cutting = {
        agent: (reading.description_characters, reading.description_limit)
        for agent, reading in readers
        if reading.description_limit and reading.description_characters > reading.description_limit
    }
    if cutting and frontmatter.text("description"):
        length = max(length for length, _ in cutting.values())
        cuts = " and ".join(
            f"{verb([agent], 'cut')} it at {limit:,}" for agent, (_, limit) in cutting.items()
        )
        yield Finding(
            WARNING,
            path,
            frontmatter.line_of("description"),
            f"the description has {length:,} characters; {cuts}",
            "Say what the skill does and when to use it, and move the rest to its body.",
            agents=tuple(cutting),
            subject="description",
            sizes={"characters": length},
        )


RULE = Rule(
    id="skill-frontmatter",
    summary="A skill's frontmatter is missing, invalid or too long.",
    default="error where an agent drops the skill, otherwise warning",
    documentation=DOCUMENTATION,
    check=check,
    severities=(ERROR, WARNING),
    groups=("compliance",),
)
