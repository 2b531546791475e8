import unicodedata
from collections.abc import Iterator

from contextcap.agents import fields, skill_defects
from contextcap.agents.notes import Defect, Problem, SkillReading
from contextcap.agents.skills import MAX_NAME_CHARACTERS, Skill
from contextcap.agents.wording import verb
from contextcap.documents import Document
from contextcap.documents.markdown.frontmatter import Frontmatter
from contextcap.mvtt.layout import is_mvtts_own
from contextcap.rules.agent_notes import fix_of, gathered, ignored_field
from contextcap.rules.rule import ADVICE, ERROR, SOFT, WARNING, Context, Finding, Fix, Rule
from contextcap.rules.size import Size

DOCUMENTATION = """\
An agent chooses a skill by the `name` and `description` in its frontmatter. Claude Code makes do
with almost anything. The others drop a skill, mostly without a word, for a missing field, invalid
YAML, a long name or another encoding; the manual's page on the agents has a table.

That is an error where the skill is known to be for that agent: you named the agent, the skill is
in its own folder, or it is in `.agents/skills` and either the agent has a folder of its own or the
file is no skill by the Agent Skills format. Otherwise it is a warning, as for a Claude skill that
Copilot happens to read. A missing field is an error under `compliance` too.

These are warnings too:

- A description without quotes that holds ` #`, where YAML ends it.
- A field that the agent ignores: a misspelt key such as `disable_model_invocation`, a value of the
  wrong type, or frontmatter below line 1.
- YAML that only lenient loaders accept, most often an unquoted value with `: ` in it.
- A name that the Agent Skills reference validator rejects. A name has at most 64 lowercase
  letters, digits and single hyphens, and equals the name of its folder.
- A description that an agent cuts, as Claude does at 1,536 characters with `when_to_use`, or one
  over 1,024 in `.agents/skills`. Set `limits.AGENT.description_characters` for other versions.

For a skill in an agent's own folder, a missing or invalid name that no agent minds is a note in
`check`. `--fix` quotes the values that need it, corrects keys and moves frontmatter to line 1.
"""

_FORMAT_DESCRIPTION_CHARACTERS = 1024
_LIST_FIELDS = ("paths", "globs", "allowed-tools", "tools")
_REASONS_FOR_A_LACK = ("frontmatter", "name", "description")
_REJECTED = ", so the Agent Skills validator rejects it"

Readings = list[tuple[str, SkillReading]]
Ignored = dict[Problem, tuple[str, ...]]
"""With the agents that ignore it."""


def check(context: Context) -> Iterator[Finding]:
    survey = context.survey
    readings: dict[str, Readings] = {}
    for agent in survey.readers:
        for reading in agent.notes.skills:
            readings.setdefault(reading.path, []).append((agent.name, reading))
    ignored: dict[str, Ignored] = {}
    for note, agents in gathered(survey, lambda notes: notes.ignored):
        ignored.setdefault(note.path, {})[note] = agents
    for path, skill in survey.skills.items():
        readers = readings.get(path, [])
        agents = tuple(dict.fromkeys(agent for agent, _ in readers))
        problems = ignored.get(path, {}) | dict.fromkeys(_for_any_agent(skill.document), agents)
        for finding in _with_ignored(list(_findings(skill, readers)), problems):
            if finding.severity == ERROR or not is_mvtts_own(survey.repository, path):
                finding = finding._replace(agents=finding.agents or agents)
                if _is_formality(finding, skill):
                    finding = finding._replace(severity=ADVICE)
                elif _harms_no_agent(finding, skill, readers):
                    finding = finding._replace(severity=SOFT)
                yield finding


def _is_about_name(finding: Finding, skill: Skill) -> bool:
    return finding.subject == "name" or (finding.subject == "missing" and bool(skill.description))


def _harms_no_agent(finding: Finding, skill: Skill, readers: Readings) -> bool:
    """Agents make do with any name, or with none. A published skill's YAML meets strict ones."""
    if any(reading.defect for _, reading in readers):
        return False
    if finding.subject == "field:comment":  # No agent chooses a manual skill by its description.
        return skill.document.frontmatter.is_on("disable-model-invocation")
    if skill.document.path == "SKILL.md" and not skill.document.frontmatter.length:
        return not readers  # It may be a guide that only has that name.
    is_repaired = finding.subject == "yaml" and finding.help == skill_defects.QUOTE_ADVICE
    return _is_about_name(finding, skill) or (is_repaired and _is_private(finding.path))


def _is_private(path: str) -> bool:
    return any(folder.startswith(".") for folder in path.split("/"))


def _is_formality(finding: Finding, skill: Skill) -> bool:
    """Whether only the validator minds, which nobody runs on a skill in an agent's own folder."""
    is_about_name = _is_about_name(finding, skill)
    return finding.severity == WARNING and is_about_name and _is_private(finding.path)


def _for_any_agent(document: Document) -> Iterator[Problem]:
    required = {"name": fields.ANY, "description": fields.ANY}
    yield from filter(
        None, [fields.late_header(document, required), fields.cut_at_comment(document)]
    )
    yield from fields.misspelt_keys(document, required, {})


def _with_ignored(findings: list[Finding], ignored: Ignored) -> Iterator[Finding]:
    """A late header or a misspelt key is why a field is missing, and so is that finding's cure."""
    reasons = [one for one in ignored if one.edits and one.field in _REASONS_FOR_A_LACK]
    subjects = {finding.subject for finding in findings}
    for finding in findings:
        if finding.subject == "missing" and reasons:
            finding = finding._replace(help=reasons[0].advice, fix=fix_of(reasons[0]))
        yield finding
    for note, agents in ignored.items():
        is_told = f"type:{note.field}" in subjects or ("missing" in subjects and note in reasons)
        if not is_told:
            yield ignored_field(note, agents)


def _findings(skill: Skill, readers: Readings) -> Iterator[Finding]:
    document = skill.document
    if document.frontmatter.status == "past-limit":
        return
    findings = {one.subject: one for one in _against_the_format(skill, readers)}
    for cut in _cut_description(document.path, document.frontmatter, readers):
        findings[cut.subject] = cut
    for drop in _drops(document, readers):
        findings[drop.subject] = drop
    # Broken YAML hides fields, and then one finding is enough.
    lack, invalid = findings.get("missing"), findings.get("yaml")
    if lack and invalid and set(invalid.agents) <= set(lack.agents):
        del findings["yaml"]
    yield from findings.values()


def _against_the_format(skill: Skill, readers: Readings) -> Iterator[Finding]:
    document = skill.document
    if lack := skill_defects.missing(document, "name", "description"):
        yield _finding(document, lack, "")
    if invalid := skill_defects.invalid_yaml(document):
        effect = ", so strict loaders skip the skill"
        if invalid.breaks_format:
            effect = ", so agents may lose its fields"
        yield _finding(document, invalid, effect)
    name = document.frontmatter.text("name")
    folders = {skill.folder_name, *(reading.folder_name for _, reading in readers)}
    if name and (problem := _name_problem(name, None if document.path == "SKILL.md" else folders)):
        yield _finding(document, skill_defects.bad_name(skill, problem), _REJECTED)
    too_long = skill_defects.long_description(skill, _FORMAT_DESCRIPTION_CHARACTERS)
    if too_long and "/.agents/skills/" in f"/{document.path}":
        yield _finding(document, too_long, _REJECTED)


def _drops(document: Document, readers: Readings) -> Iterator[Finding]:
    """One for each defect, with all the agents that drop the skill for it."""
    by_subject: dict[str, tuple[Defect, Readings]] = {}
    for agent, reading in readers:
        if defect := reading.defect:
            _, dropping = by_subject.setdefault(defect.subject, (defect, []))
            dropping.append((agent, reading))
    for subject, (defect, dropping) in by_subject.items():
        if subject == "missing":
            defect = skill_defects.missing(document, "name", "description") or defect
        agents = tuple(dict.fromkeys(agent for agent, _ in dropping))
        finding = _finding(document, defect, f", so {verb(agents, 'drop')} it")
        is_certain = any(reading.is_certain for _, reading in dropping)
        yield finding._replace(severity=ERROR if is_certain else WARNING, agents=agents)


def _finding(document: Document, defect: Defect, effect: str) -> Finding:
    sizes = {}
    if defect.subject == "description":
        sizes["characters"] = len(document.frontmatter.text("description"))
    return Finding(
        WARNING,
        document.path,
        defect.line,
        defect.problem + effect,
        defect.advice,
        subject=defect.subject,
        size=Size(sizes),
        fix=_quoting(document, defect),
    )


def _quoting(document: Document, defect: Defect) -> Fix | None:
    if defect.advice != skill_defects.QUOTE_ADVICE:
        return None
    if defect.subject == "yaml":
        values = skill_defects.unquoted_fields(document)
    else:
        values = [one for one in skill_defects.written_fields(document) if one.line == defect.line]
    if not values or not all(map(_can_be_quoted, values)):
        return None
    return Fix("Quote the value", {document.path: [field.quoted() for field in values]})


def _can_be_quoted(field: skill_defects.Field) -> bool:
    """In quotes, a list that is meant as one would become a string."""
    if field.key in _LIST_FIELDS and field.value.startswith("["):
        return False
    continues_below = field.value.count("[") > field.value.count("]") and field.value[0] == "["
    return bool(field.value) and not continues_below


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
            skill_defects.DESCRIPTION_ADVICE,
            agents=tuple(cutting),
            subject="description",
            size=Size({"characters": length}),
        )


RULE = Rule(
    id="skill-frontmatter",
    summary="A skill's frontmatter is missing, invalid or too long.",
    default="error where an agent in use drops the skill, otherwise warning",
    documentation=DOCUMENTATION,
    check=check,
)
